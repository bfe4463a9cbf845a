"""Reading the store's dataset. Names are resolved on reading, so a new alias corrects all history."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from monitor import clock
from monitor.catalog import SETTINGS, BenchmarkCatalog, ModelCatalog, ModelFacts, Sighting, StatedFacts
from monitor.dataset import Dataset, build, counted_name, group_checkpoints, model_facts
from monitor.errors import NotFoundError, UnknownNameError, close_matches
from monitor.population import Scope
from monitor.scoring import Method
from monitor.settings import Settings
from monitor.store import Decision, Store, Transaction, notes, observations, reviews, sources

STATED_FACTS = TypeAdapter(list[StatedFacts])
MODEL_ALIAS, BENCHMARK_ALIAS = "model alias", "benchmark alias"
EDITION = "edition"  # Its subject has the ids `older` and `newer`.
CEILING, BY_AUDIT = "ceiling", "your question audit"


@dataclass(frozen=True)
class Names:
    """What the store knows of names, read in one transaction."""

    benchmarks_seen: list[str]
    facts: list[StatedFacts]
    model_groups: dict[str, str]
    openness: list[ModelFacts]
    decisions: list[Decision]

    @classmethod
    def read(cls, transaction: Transaction, known_at: datetime | None = None) -> "Names":
        by_source = {name: one.content for name, one in sources.statements(transaction, known_at).items()}
        statements = by_source.values()
        return cls(
            benchmarks_seen=observations.benchmark_names(transaction, known_at),
            facts=[
                facts if facts.publisher else replace(facts, publisher=f"the source “{source}”")
                for source, said in by_source.items()
                for facts in STATED_FACTS.validate_python(said["facts"])
            ],
            model_groups={name: group for said in statements for name, group in said["model_groups"].items()},
            openness=[
                ModelFacts(name, source, open_weights=flag)
                for source, said in by_source.items()
                for name, flag in said["open_weights"].items()
            ],
            decisions=reviews.decisions(transaction),
        )

    def benchmark_catalog(self, settings: Settings) -> BenchmarkCatalog:
        """It has guessed no editions yet, which takes the scores."""
        aliases = self._aliases(BENCHMARK_ALIAS, settings.aliases.benchmarks)
        pairs = [one for one in self.decisions if one.kind == EDITION]
        decided = {(one.subject["older"], one.subject["newer"]): one.accepted for one in pairs}
        return BenchmarkCatalog(self._overrides(settings), aliases, self.facts, self.benchmarks_seen, decided)

    def model_catalog(self, settings: Settings, shown: pd.DataFrame) -> ModelCatalog:
        aliases = self._aliases(MODEL_ALIAS, settings.aliases.models)
        own = [
            ModelFacts(name, SETTINGS, one.params, one.open_weights) for name, one in settings.models.items()
        ]
        facts = [*own, *self.openness, *model_facts(shown)]
        base = {name: one.base for name, one in settings.models.items() if one.base is not None}
        return ModelCatalog(_sightings(shown), aliases, self.model_groups, facts, base)

    def _overrides(self, settings: Settings) -> dict[str, Mapping[str, Any]]:
        """The user's facts about benchmarks. A ceiling in the settings comes before an accepted one."""
        overrides: dict[str, Mapping[str, Any]] = {}
        for one in self.decisions:
            if one.kind == CEILING:
                ceiling, source = one.subject["ceiling"], one.subject["source"]
                overrides[one.subject["benchmark"]] = {
                    "ceiling": ceiling,
                    "ceiling_source": source,
                    "ceiling_by": BY_AUDIT,
                }
        for name, facts in settings.benchmarks.items():
            overrides[name] = facts if "ceiling" in facts else {**overrides.get(name, {}), **facts}
        return overrides

    def _aliases(self, kind: str, written: Mapping[str, str]) -> dict[str, str]:
        accepted = [one.subject for one in self.decisions if one.kind == kind and one.accepted]
        return {alias["name"]: alias["means"] for alias in accepted} | dict(written)


def _sightings(shown: pd.DataFrame) -> Iterable[Sighting]:
    distinct = ["name", "source", "released", "organization"]
    rows = shown[distinct[1:]].assign(
        name=counted_name(shown),
        measured=pd.to_datetime(shown["evaluated"]),
        seen=pd.to_datetime(shown["first_seen"], utc=True),
    )
    firsts = rows.groupby(distinct, dropna=False, sort=False, as_index=False)[["measured", "seen"]].min()
    for name, source, released, organization, measured, seen in firsts.itertuples(index=False):
        yield Sighting(
            name=name,
            source=source,
            released=None if pd.isna(released) else released,
            first_measured=None if pd.isna(measured) else measured.date(),
            first_seen=seen.date(),
            organization=organization,
        )


def find_benchmark(
    catalog: BenchmarkCatalog, name: str, among: Collection[str], offered: Collection[str] | None = None
) -> str:
    """The id that a user means by any alias, or an error with suggestions: from `offered`, if given."""
    if name in among:
        return name
    if not name.strip():
        raise NotFoundError("The benchmark's name is empty.")
    found = catalog.resolve(name).id
    if found in among:
        return found
    if not among:
        raise NotFoundError(f"No scores for {name!r}, nor for any other benchmark. Try `bhi collect` first.")
    suggestions = catalog.suggest(name, among if offered is None else offered)
    advice = "" if suggestions else " `bhi rank` lists the benchmarks."
    raise UnknownNameError(f"No counted scores for the benchmark {name!r}.{advice}", name, suggestions)


def not_among(kind: str, name: str, known: Collection[str], typed: str = "") -> UnknownNameError:
    """For an unknown id. It suggests those that begin with it, such as its snapshots, or else near ones."""
    stem = name[:300].casefold()
    longer = sorted(one for one in known if one.casefold().startswith(f"{stem}-"))
    close = longer[:5] or close_matches(stem, known)
    return UnknownNameError(f"No scores for the {kind} {name!r}.", typed or name, close)


def load_dataset(
    store: Store, settings: Settings, known_at: datetime | None = None, scope: Scope = Scope.ALL
) -> Dataset:
    with store.read() as transaction:
        revision, imports = notes.revision(transaction), sources.imports(transaction)
        names = Names.read(transaction, known_at)
        shown = observations.shown(transaction, known_at)
    return replace(dataset_from(shown, names, imports, settings, scope), revision=revision)


def dataset_from(
    shown: pd.DataFrame, names: Names, imports: dict[str, bool], settings: Settings, scope: Scope = Scope.ALL
) -> Dataset:
    shown = group_checkpoints(shown, imports)
    benchmarks, models = names.benchmark_catalog(settings), names.model_catalog(settings, shown)
    method, today = _method(settings, benchmarks), clock.today()
    return build(
        shown, benchmarks, models, method, today, imports=imports, decisions=names.decisions, scope=scope
    )


def _method(settings: Settings, benchmarks: BenchmarkCatalog) -> Method:
    method = settings.scoring_method()
    own = {
        benchmarks.resolve(name).id: changed.over(method.thresholds)
        for name, changed in settings.watch.thresholds.items()
    }
    return replace(method, benchmark_thresholds=own)

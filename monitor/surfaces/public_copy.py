"""The store as it would be without the user's own scores, for readers who must not learn of them.

What is answered from a copy that never held them cannot reveal them, whatever the question.
"""

import re
from collections.abc import Mapping
from itertools import starmap
from pathlib import Path
from typing import Any

from monitor.catalog import BenchmarkCatalog
from monitor.dataset import SCORE, TABLE, TABLE_KEY, score_id, table_id
from monitor.records import digest
from monitor.refresh.rescore import refresh_if_stale
from monitor.service import Service
from monitor.settings import CohortSettings, Settings
from monitor.state.current import State, per_state
from monitor.state.loading import BENCHMARK_ALIAS, CEILING, EDITION, MODEL_ALIAS
from monitor.state.watching import save_watch_list
from monitor.store import Decision, Store, published, reviews, sources

_LINKS = ("successor", "part_of", "confused_with", "twins", "harder", "relatives")  # To other benchmarks.
_TEXTS = ("description", "caveats", "notices")


class PublicCopy:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copy: Service | None = None
        self._state_id = ""

    def of(self, service: Service) -> Service:
        """The service itself if it holds nothing private, since only it has a recorded past."""
        state = service.state()
        public = _public(state)
        if public.is_everything:
            return service
        # Once more is private, what the last copy has recorded may show it. So that takes a new file.
        name = digest(sorted(public.private_sources), public.settings.model_dump_json())
        if self._copy is None or self._copy.store.sqlite_file != self._folder / name:
            store = Store(f"sqlite:///{self._folder / name}")
            store.migrate()
            self._copy, self._state_id = Service(public.settings, store), ""
        if self._state_id != state.id:
            for domain in public.watch.saved_domains:  # Their benchmarks are in the settings' list.
                save_watch_list(self._copy.store, [], domain)
            with state.store.read() as whole, self._copy.store.write() as copy:
                published.copy_published(whole, copy, public.private_sources, public.decisions)
            if not self._state_id:  # So `changes` scores the past again, from what was known at the time.
                refresh_if_stale(self._copy)
                with state.store.read() as whole, self._copy.store.write() as copy:
                    published.copy_refresh_times(whole, copy)
            self._state_id = state.id
        return self._copy


class _Public:
    """The sources, decisions and settings that are about published scores alone."""

    def __init__(self, state: State) -> None:
        settings, dataset = state.settings, state.dataset
        with state.store.read() as transaction:
            own = sources.with_own_scores(transaction, settings.own_sources) | settings.own_sources
            imports, decisions = sources.imports(transaction), reviews.decisions(transaction)
        # A source that has given no score yet may still name a model's file in its error.
        self.private_sources = own | {name for name, is_public in imports.items() if not is_public}
        is_private = dataset.scores["source"].isin(self.private_sources)
        self._scores, private = dataset.scores[~is_private], dataset.scores[is_private]
        self._models, self._benchmarks = dataset.models, dataset.benchmarks
        self._model_ids = set(self._scores["model"])
        self._benchmark_ids = {*self._scores["benchmark"], *BenchmarkCatalog().known}
        names = ("model", "printed_model", "family", "benchmark", "printed_benchmark")
        public_words, private_words = (
            {word for column in names for name in rows[column].unique() for word in _words(name)}
            for rows in (self._scores, private)
        )
        own_models = {*private["model"], *private["printed_model"], *private["family"], *settings.models}
        own_models.update(*(one.models for one in settings.cohorts.values()))
        unpublished = sorted(
            (name for name in own_models - {"", *self._scores["family"]} if not self._is_model(name)),
            key=lambda name: -len(name),
        )
        any_name = "|".join(map(re.escape, unpublished)) or "(?!)"
        self._own_model = re.compile(rf"(?<![^\W_])({any_name})(?![^\W_])", re.IGNORECASE)
        private_words |= _words(" ".join(unpublished))
        self._private_words = private_words - public_words - _words(" ".join(self._benchmark_ids))
        self.watch = state.watch_list(dataset.benchmarks)
        self.decisions = self._decisions(decisions)
        kept = self._named(settings)
        self.is_everything = (
            not self.private_sources
            and all(map(self._is_benchmark, self.watch.benchmarks))
            and all(value == getattr(settings, group) for group, value in kept.items())
        )
        watch = {
            "benchmarks": tuple(sorted(filter(self._is_benchmark, self.watch.benchmarks))),
            "replace": not self.watch.with_default,
            "thresholds": {
                name: one for name, one in settings.watch.thresholds.items() if self._is_benchmark(name)
            },
        }
        self.settings = settings.model_copy(update=kept | {"watch": settings.watch.model_copy(update=watch)})

    def _is_model(self, name: str) -> bool:
        return self._models.resolve(name).id in self._model_ids

    def _is_benchmark(self, name: str) -> bool:
        return self._benchmarks.resolve(name).id in self._benchmark_ids

    def _is_harmless(self, label: str) -> bool:
        """Whether a name that the user gave to something public has no own model, nor a word of theirs."""
        return self._private_words.isdisjoint(_words(label)) and not self._own_model.search(label)

    def _unnamed(self, written: Any) -> Any:
        """Text, or lists and tables of it, without the names of own models."""
        if isinstance(written, dict):
            return {key: self._unnamed(one) for key, one in written.items()}
        if isinstance(written, list):
            return list(map(self._unnamed, written))
        return self._own_model.sub("(an own model)", written) if isinstance(written, str) else written

    def _decisions(self, decisions: list[Decision]) -> list[Decision]:
        rows = self._scores[["source", "key", "value"]].itertuples(index=False)
        tables = self._scores[TABLE_KEY].drop_duplicates().itertuples(index=False)
        ids = {*starmap(score_id, rows), *starmap(table_id, tables)} if decisions else set()

        def is_public(one: Decision) -> bool:
            about = one.subject
            if one.kind in (SCORE, TABLE):
                return not ids.isdisjoint([one.id, *about.get("scores", ())])
            if one.kind in (MODEL_ALIAS, BENCHMARK_ALIAS, EDITION):
                is_known = self._is_model if one.kind == MODEL_ALIAS else self._is_benchmark
                return all(is_known(name) and self._is_harmless(name) for name in about.values())
            return one.kind == CEILING and self._is_benchmark(about["benchmark"])

        return list(filter(is_public, decisions))

    def _named(self, settings: Settings) -> dict[str, Any]:
        """The groups of settings that name sources, models or benchmarks."""
        aliases = {
            kind: {name: to for name, to in written.items() if is_known(to) and self._is_harmless(name)}
            for (kind, written), is_known in zip(
                settings.aliases, (self._is_model, self._is_benchmark), strict=True
            )
        }
        cohorts = {
            name if self._is_harmless(name) else f"cohort-{place}": cohort
            for place, (name, written) in enumerate(settings.cohorts.items(), 1)
            if (cohort := self._cohort(written))
        }
        return {
            "aliases": settings.aliases.model_copy(update=aliases),
            "cohorts": cohorts,
            "sources": {
                name: one for name, one in settings.sources.items() if name not in self.private_sources
            },
            "models": {name: one for name, one in settings.models.items() if self._is_model(name)},
            "benchmarks": {
                name: self._facts(one)
                for name, one in settings.benchmarks.items()
                if self._is_benchmark(name)
            },
        }

    def _cohort(self, written: CohortSettings) -> CohortSettings | None:
        """With its public members, if it can have any."""
        models = tuple(filter(self._is_model, written.models))
        if written.own:  # Its filters choose among own models alone.
            return CohortSettings(models=models, default=written.default) if models else None
        cohort = written.model_copy(update={"models": models})
        return cohort if cohort.population("").is_cohort else None

    def _facts(self, written: Mapping[str, Any]) -> dict[str, Any]:
        facts = {key: self._unnamed(one) if key in _TEXTS else one for key, one in written.items()}
        for field in facts.keys() & {"aliases", *_LINKS}:
            is_kept = self._is_harmless if field == "aliases" else self._is_benchmark
            if not isinstance(names := facts[field], str):
                facts[field] = names and list(filter(is_kept, names))
            elif names and not is_kept(names):
                del facts[field]
        return facts


_public = per_state()(_Public)


def _words(name: object) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", str(name).casefold()))

"""What to run: relating benchmarks, choosing a suite, predicting scores, replacements and novelty.

Every use case takes a `Pool`, from `pool_of_store` or `pool_of_file`, and gives dataclasses.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np

from monitor import clock
from monitor.analysis.fill import Prediction, fill
from monitor.analysis.novelty import Novelty, novelty
from monitor.analysis.replacements import Replacement, replacements
from monitor.analysis.table import Table, TooFewScoresError
from monitor.catalog import BenchmarkFacts
from monitor.dataset import Dataset, build_from_parts
from monitor.errors import NotFoundError, UserError
from monitor.population import FIELD, Population
from monitor.records import figures_of, with_dates
from monitor.scoring import Figures, Method, Panel, assess, in_window
from monitor.state.current import State
from monitor.state.names import find_benchmark, not_among
from monitor.state.standings import Standing
from monitor.state.views import View, dataset_of, in_domain, rank
from monitor.suites.extrapolate import PredictorError, prediction_errors
from monitor.suites.relate import Relation, relate
from monitor.suites.select import Constraints, Pick, Selection, select
from monitor.wording import points, saturation_odds

_SPENT = {
    "saturated": "saturated",
    "superseded": "superseded by a newer edition",
    "outgrown": "today's best models would probably saturate it",
    "too_hard": "too hard for these models",
    "imminent": "very close to saturation",
    "dormant": "no recent model has a score on it",
    "insufficient": "too few models have a score on it",
    "low_discrimination": "it no longer tells the best models apart",
}


@dataclass(frozen=True, eq=False)
class Pool:
    """Scores, and the benchmarks among them that a question is about."""

    panel: Panel
    method: Method
    scope: Collection[str]
    dataset: Dataset | None = None  # None for a file, which has no catalogue.
    ranked: Sequence[Standing] | None = None  # The store's verdicts. None for a file and for parts.

    @cached_property
    def table(self) -> Table:
        return Table.of(self.panel)

    @cached_property
    def figures(self) -> Mapping[str, Figures]:
        rows = self.ranked or figures_of(with_dates(assess(self.panel, self.method, date.max.toordinal())))
        return {row.benchmark: row for row in rows}

    @property
    def health(self) -> dict[str, float]:
        return {name: row.bhi for name, row in self.figures.items() if row.bhi is not None}

    def within(self, scope: Collection[str]) -> "Pool":
        return replace(self, scope=scope)

    def facts(self, name: str) -> BenchmarkFacts:
        return self.dataset.benchmarks.facts(name) if self.dataset else BenchmarkFacts(id=name, name=name)

    def benchmark(self, name: str) -> str:
        if self.dataset:
            return find_benchmark(self.dataset.benchmarks, name, self.panel.benchmarks)
        return _among("benchmark", name, self.panel.benchmarks)

    def fraction_benchmark(self, name: str) -> str:
        found = self.benchmark(name)
        if found not in self.table.benchmarks:
            raise UserError(f"{found} has only ratings, amounts or scores with optional tools to compare.")
        return found

    def model(self, name: str) -> str:
        if self.dataset and name.strip() and name not in self.table.models:
            name = self.dataset.models.resolve(name).id
        return _among("model", name, self.table.models)


def pool_of_file(panel: Panel, method: Method) -> Pool:
    return Pool(panel, method, panel.benchmarks)


def pool_of_store(
    state: State,
    *,
    domain: str | None = None,
    watched: bool = False,
    parts: str | None = None,
    population: Population = FIELD,
) -> Pool:
    view = View(population=population)
    dataset = dataset_of(state, view)
    if parts is not None:
        if domain or watched:
            raise UserError("A benchmark's parts cannot be narrowed by domain or watch list.")
        panel = _parts_panel(dataset, parts)
        return Pool(panel, dataset.method, panel.benchmarks, dataset)
    ranked = rank(state, view)
    if not ranked:
        raise TooFewScoresError("No scores yet. Run `bhi collect`, or add your own with `bhi import FILE`.")
    rows = in_domain(state, view, domain)
    scope = {row.benchmark for row in rows if row.watched or not watched}
    if not scope:
        raise NotFoundError("None of those benchmarks is on the watch list.")
    return Pool(dataset.panel, dataset.method, scope, dataset, ranked)


def relations(pool: Pool, names: Sequence[str] = (), *, models: bool = False) -> list[Relation]:
    found = [pool.model(name) if models else pool.fraction_benchmark(name) for name in names]
    if len(set(found)) < len(found):
        raise UserError(f"{', '.join(names)}: two of these names mean the same thing.")
    columns = [name in pool.scope or name in found for name in pool.table.benchmarks]
    return relate(pool.table.take(columns=np.array(columns, bool)), found, models=models)


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteRequest:
    """The constraints on a suite. Benchmarks may go by any of their names."""

    coverage: float = 0.95
    method: str = "coverage"
    require: Sequence[str] = ()
    exclude: Sequence[str] = ()
    costs: Mapping[str, float] = field(default_factory=dict)  # They replace those of the catalogue.
    keep_worn: bool | None = None  # Default: only for a file or a benchmark's parts.
    keep_private: bool = False


def parse_costs(texts: Sequence[str], option: str) -> dict[str, float]:
    """Each `BENCHMARK=COST` as a name and a number."""
    costs = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        with suppress(ValueError):
            if name.strip() and 0 < float(number) < np.inf:
                costs[name.strip()] = float(number)
                continue
        raise UserError(f"{option} needs a benchmark and a number above 0, as in mmlu=12.5, not {text!r}.")
    return costs


def choose_suite(pool: Pool, request: SuiteRequest) -> Selection:
    table, constraints, spent = _candidates(pool, request)
    selection = select(table, constraints, pool.health)
    picks = [_with_outlook(pick, pool) for pick in selection.picks]
    return replace(selection, picks=picks, left_out=dict(sorted((selection.left_out | spent).items())))


def predictor_errors(pool: Pool, request: SuiteRequest) -> list[PredictorError]:
    table, constraints, _ = _candidates(pool, request)
    return prediction_errors(table, constraints)


def predictions(pool: Pool, models: Sequence[str] = (), benchmarks: Sequence[str] = ()) -> list[Prediction]:
    """Predicted scores, from all known scores, also those outside the pool's scope."""
    wanted = {pool.fraction_benchmark(name) for name in benchmarks} or pool.scope
    return fill(pool.table, {pool.model(name) for name in models} or None, wanted, pool.panel.twins)


def replacements_for(pool: Pool, names: Sequence[str] = ()) -> dict[str, list[Replacement]]:
    """For every worn benchmark in scope, from all; or for the named ones, from those in scope."""
    asked = [pool.benchmark(name) for name in names]
    verdicts = {name: row.verdict for name, row in pool.figures.items() if not asked or name in pool.scope}
    found = replacements(pool.panel, verdicts, pool.facts, pool.health, of=asked or None)
    return {name: offers for name, offers in found.items() if asked or name in pool.scope}


def novelty_of(pool: Pool, name: str, items: int | None = None) -> Novelty:
    """What a benchmark adds to those in scope."""
    benchmark = pool.fraction_benchmark(name)
    return novelty(pool.table.only([*pool.scope, benchmark]), benchmark, items or pool.facts(benchmark).items)


def _among(kind: str, name: str, known: Collection[str]) -> str:
    if name in known:
        return name
    raise not_among(kind, name, known)


def _parts_panel(dataset: Dataset, name: str) -> Panel:
    wholes = sorted(set(dataset.scores["part_of"]) - {""})
    whole = dataset.benchmarks.resolve(name).id if name.strip() and name not in wholes else name
    if whole not in wholes:
        raise NotFoundError(
            f"No scores for parts of {name!r}. These have some: {', '.join(wholes) or 'none'}."
        )
    return build_from_parts(dataset, whole).panel


def _candidates(pool: Pool, request: SuiteRequest) -> tuple[Table, Constraints, dict[str, str]]:
    """The whole that the suite has to represent, the constraints, and what was dropped from the whole."""
    require = [pool.benchmark(name) for name in request.require]
    free = sorted(set(pool.scope) - set(require))
    keep_worn = pool.ranked is None if request.keep_worn is None else request.keep_worn
    spent = {name: why for name in free if (why := _why_spent(pool, name, keep_worn))}
    live = [name for name in free if name not in spent]
    exclude = {name: why for name in live if (why := _why_unfit(pool, name, request))}
    exclude |= {pool.benchmark(name): "excluded by you" for name in request.exclude}
    costs = {name: cost for name in (*live, *require) if (cost := pool.facts(name).cost)}
    costs |= {pool.benchmark(name): cost for name, cost in request.costs.items()}
    constraints = Constraints(
        coverage=request.coverage, method=request.method, require=require, exclude=exclude, costs=costs
    )
    table = pool.table
    if pool.ranked is not None:
        # Next quarter's models are more like this year's than like those of all time.
        recent = in_window(pool.panel, clock.today().toordinal(), pool.method.window_days)
        table = Table.of(pool.panel.keep(recent[pool.panel.model]))
    table = table.only([*live, *require])
    unscored = {name: "no recent model has a score on it" for name in live if name not in table.benchmarks}
    return table, constraints, unscored | spent


def _why_spent(pool: Pool, name: str, keep_worn: bool) -> str | None:
    if name not in pool.table.benchmarks:
        return "its scores are not fractions, or all used optional tools"
    if pool.facts(name).aggregate:
        return "an index over other benchmarks"
    return None if keep_worn else _SPENT.get(pool.figures[name].verdict)


def _why_unfit(pool: Pool, name: str, request: SuiteRequest) -> str | None:
    if pool.facts(name).access == "private" and not request.keep_private:
        return "its items are private, so you cannot run it"
    return None


def _with_outlook(pick: Pick, pool: Pool) -> Pick:
    """The pick with its verdict, odds and access added to its reason."""
    row, facts = pool.figures[pick.benchmark], pool.facts(pick.benchmark)
    notes = [pick.reason]
    if row.progress is not None:
        notes.append(f"Verdict: {row.verdict.replace('_', ' ')}, best score {points(row.frontier)}.")
    if row.p_saturated_90 is not None:
        notes.append(f"Chance of saturating within 90 days: {saturation_odds(row, row.p_saturated_90)}.")
    if pool.ranked is not None:
        notes.append(f"Access: {facts.access or 'unknown'}.")
    return replace(pick, reason=" ".join(notes))

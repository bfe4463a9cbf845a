"""The scores that a question about suites draws on, and which benchmarks a suite may hold."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from monitor import clock
from monitor.analysis.table import Table, TooFewScoresError
from monitor.catalog import BenchmarkFacts
from monitor.dataset import Dataset, build_from_parts
from monitor.errors import NotFoundError, UserError, errors_about
from monitor.population import FIELD, Population
from monitor.scoring import Figures, Method, Panel, assess, figures_of, in_window, with_dates
from monitor.state.current import State
from monitor.state.loading import find_benchmark, not_among
from monitor.state.standings import Standing
from monitor.state.views import View, dataset_of, in_domain, rank
from monitor.suites.select import Constraints, Pick, Selection, select
from monitor.wording import NO_SCORES, points, saturation_odds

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

    def benchmarks(self, names: Iterable[str], parameter: str) -> list[str]:
        with errors_about(parameter):
            return list(map(self.benchmark, names))

    def fraction_benchmark(self, name: str) -> str:
        found = self.benchmark(name)
        if found not in self.table.benchmarks:
            raise UserError(f"{found} has only ratings, amounts or scores with optional tools to compare.")
        return found

    def model(self, name: str) -> str:
        if self.dataset and name.strip() and name not in self.table.models:
            name = self.dataset.models.resolve(name).id
        return _among("model", name, self.table.models)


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
            raise UserError("A benchmark's parts cannot be narrowed by domain or watch list.", "parts")
        with errors_about("parts"):
            panel = _parts_panel(dataset, parts)
        return Pool(panel, dataset.method, panel.benchmarks, dataset)
    ranked = rank(state, view)
    if not ranked:
        raise TooFewScoresError(NO_SCORES)
    rows = in_domain(state, view, domain)
    scope = {row.benchmark for row in rows if row.watched or not watched}
    if not scope:
        raise NotFoundError("None of those benchmarks is on the watch list.", "watched")
    return Pool(dataset.panel, dataset.method, scope, dataset, ranked)


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteRules:
    """The constraints on a suite. Benchmarks may go by any of their names."""

    coverage: float = 0.95
    method: str = "coverage"
    require: Sequence[str] = ()
    exclude: Sequence[str] = ()
    costs: Mapping[str, float] = field(default_factory=dict)  # They replace those of the catalogue.
    keep_worn: bool | None = None  # Default: only for a file or a benchmark's parts.
    keep_private: bool = False


def choose_suite(pool: Pool, rules: SuiteRules) -> Selection:
    table, constraints, spent = candidates(pool, rules)
    selection = select(table, constraints, pool.health)
    picks = [_with_outlook(pick, pool) for pick in selection.picks]
    return replace(selection, picks=picks, left_out=dict(sorted((selection.left_out | spent).items())))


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


def candidates(pool: Pool, rules: SuiteRules) -> tuple[Table, Constraints, dict[str, str]]:
    """The whole that the suite has to represent, the constraints, and what was dropped from the whole."""
    require = pool.benchmarks(rules.require, "require")
    free = sorted(set(pool.scope) - set(require))
    keep_worn = pool.ranked is None if rules.keep_worn is None else rules.keep_worn
    spent = {name: why for name in free if (why := _why_spent(pool, name, keep_worn))}
    live = [name for name in free if name not in spent]
    exclude = {name: why for name in live if (why := _why_unfit(pool, name, rules))}
    exclude |= dict.fromkeys(pool.benchmarks(rules.exclude, "exclude"), "excluded by you")
    costs = {name: cost for name in (*live, *require) if (cost := pool.facts(name).cost)}
    costs |= dict(zip(pool.benchmarks(rules.costs, "cost"), rules.costs.values(), strict=True))
    constraints = Constraints(
        coverage=rules.coverage, method=rules.method, require=require, exclude=exclude, costs=costs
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


def _why_unfit(pool: Pool, name: str, rules: SuiteRules) -> str | None:
    if pool.facts(name).access == "private" and not rules.keep_private:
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

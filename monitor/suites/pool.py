"""The scores that a question about suites draws on, and which benchmarks a suite may hold."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Annotated

from pydantic import Field

from monitor import clock
from monitor.analysis.replacements import advised_against
from monitor.analysis.reported import Labs
from monitor.analysis.table import Table, TooFewScoresError
from monitor.catalog import BenchmarkFacts
from monitor.dataset import Dataset, build_from_parts
from monitor.errors import NotFoundError, UserError, errors_about
from monitor.population import FIELD, Population
from monitor.scoring import Figures, Method, Panel, assess, figures_of, in_window, with_dates
from monitor.state.current import State
from monitor.state.loading import find_benchmark, not_among
from monitor.state.standings import Standing
from monitor.state.views import View, dataset_of, in_domain, rank, reported_now
from monitor.suites.select import Constraints, Pick, Selection, select
from monitor.wording import NO_SCORES, odds, points, words

KeepPrivate = Annotated[bool, Field(description="Allow private test sets.")]


@dataclass(frozen=True, eq=False)
class Pool:
    """Scores, and the benchmarks among them that a question is about."""

    panel: Panel
    method: Method
    scope: Collection[str]
    dataset: Dataset | None = None  # None for a file, which has no catalogue.
    ranked: Sequence[Standing] | None = None  # The store's verdicts. None for a file and for parts.
    labs: Mapping[str, Labs] = field(default_factory=dict)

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
            return _among("model", self.dataset.models.resolve(name).id, self.table.models, name)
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
    return Pool(dataset.panel, dataset.method, scope, dataset, ranked, reported_now(state, view).labs)


def choose_suite(
    pool: Pool, asked: Constraints, *, keep_worn: bool | None = None, keep_private: bool = False
) -> Selection:
    table, constraints, dropped = candidates(pool, asked, keep_worn=keep_worn, keep_private=keep_private)
    selection = select(table, constraints, pool.health)
    picks = [_with_outlook(pick, pool) for pick in selection.picks]
    return replace(selection, picks=picks, left_out=dict(sorted((selection.left_out | dropped).items())))


def _among(kind: str, name: str, known: Collection[str], typed: str = "") -> str:
    if name in known:
        return name
    raise not_among(kind, name, known, typed)


def _parts_panel(dataset: Dataset, name: str) -> Panel:
    wholes = sorted(set(dataset.scores["part_of"]) - {""})
    whole = dataset.benchmarks.resolve(name).id if name.strip() and name not in wholes else name
    if whole not in wholes:
        raise NotFoundError(
            f"No scores for parts of {name!r}. These have some: {', '.join(wholes) or 'none'}."
        )
    return build_from_parts(dataset, whole).panel


def candidates(
    pool: Pool, asked: Constraints, *, keep_worn: bool | None = None, keep_private: bool = False
) -> tuple[Table, Constraints, dict[str, str]]:
    """The whole that the suite has to represent, all constraints, and what was dropped from the whole.

    Worn benchmarks are kept by default only for a file or a benchmark's parts.
    """
    free = sorted(set(pool.scope) - set(asked.require))
    keep_worn = pool.ranked is None if keep_worn is None else keep_worn
    dropped = {name: why for name in free if (why := _why_dropped(pool, name, keep_worn))}
    live = [name for name in free if name not in dropped]
    private = [name for name in live if pool.facts(name).access == "private" and not keep_private]
    exclude = dict.fromkeys(private, "its items are private, so you cannot run it")
    costs = {name: cost for name in (*live, *asked.require) if (cost := pool.facts(name).cost)}
    constraints = replace(asked, exclude={**exclude, **asked.exclude}, costs={**costs, **asked.costs})
    table = pool.table
    if pool.ranked is not None:
        # Next quarter's models are more like this year's than like those of all time.
        recent = in_window(pool.panel, clock.today().toordinal(), pool.method.window_days)
        table = Table.of(pool.panel.keep(recent[pool.panel.model]))
    table = table.only([*live, *asked.require])
    unscored = {name: "no recent model has a score on it" for name in live if name not in table.benchmarks}
    return table, constraints, unscored | dropped


def _why_dropped(pool: Pool, name: str, keep_worn: bool) -> str:
    if name not in pool.table.benchmarks:
        return "its scores are not fractions, or all used optional tools"
    if pool.facts(name).aggregate:
        return "an index over other benchmarks"
    return "" if keep_worn else advised_against(pool.figures[name])


def _with_outlook(pick: Pick, pool: Pool) -> Pick:
    """The pick with its verdict, odds and access added to its reason."""
    row, facts = pool.figures[pick.benchmark], pool.facts(pick.benchmark)
    notes = [pick.reason]
    if row.progress is not None:
        notes.append(f"Verdict: {words(row.verdict)}, best score {points(row.frontier)}.")
    if row.p_lasts_90 is not None:
        notes.append(f"Chance that it lasts 90 days: {odds(row.p_lasts_90)}.")
    if pool.ranked is not None:
        notes.append(f"Access: {facts.access or 'unknown'}.")
    return replace(pick, reason=" ".join(notes))

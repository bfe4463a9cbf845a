"""Young benchmarks that several publishers have taken up, and what each would add to the user's suite."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import timedelta

from monitor.analysis.novelty import novelty
from monitor.analysis.table import MIN_SHARED, Table
from monitor.conditions import ADVICE
from monitor.dataset import Dataset
from monitor.population import FIELD
from monitor.rising.listing import Announced, announced, uptake_sentence, uptakes
from monitor.rising.uptake import Uptake
from monitor.state.current import State, per_state
from monitor.state.names import find_benchmark
from monitor.state.standings import Standing
from monitor.state.views import NOW, View, dataset_of, in_domain, rank
from monitor.state.watching import OwnSuite, assumed_suite
from monitor.wording import stale_warning

ANNOUNCED_DAYS = 90
NO_ANNOUNCEMENTS = (
    f"No benchmark was announced in the last {ANNOUNCED_DAYS} days, as far as the sources `arxiv` and "
    "`model-cards` have read."
)


@dataclass(frozen=True, kw_only=True)
class Rising(Uptake):
    name: str
    domain: str | None
    stopped: list[str]
    summary: str
    verdict: str | None  # None if these models have no counted score on it.
    frontier: float | None
    headroom: float | None  # The share of the way from chance to the ceiling that the best score leaves.
    adds: str | None  # A verdict of `novelty`, or "in_suite". None if it was not judged.
    adds_reason: str
    announcements: list[Announced]


@dataclass(frozen=True)
class RisingList:
    rows: list[Rising]
    notes: list[str]


def rising(
    state: State,
    view: View = NOW,
    *,
    running: Sequence[str] = (),
    domain: str | None = None,
    everything: bool = False,
) -> RisingList:
    """Most publishers first, but worn ones last; or `everything`, rising or not. The result is shared."""
    return _listed(state, view, tuple(running), domain, everything)


def recent_announcements(state: State, view: View = NOW) -> list[Announced]:
    """Newest first."""
    leads = announced(state, _field(state, view), view.day, view.known_at)
    return [one for one in leads if one.day >= view.day - timedelta(ANNOUNCED_DAYS)]


def none_rising(state: State) -> str:
    watch = state.settings.watch
    return (
        f"No benchmark that appeared in the last {watch.rising_days} days is reported by "
        f"{watch.rising_publishers} or more makers of models."
    )


def _field(state: State, view: View) -> Dataset:
    return dataset_of(state, replace(view, population=FIELD))


@per_state()
def _listed(
    state: State, view: View, running: Sequence[str], domain: str | None, everything: bool
) -> RisingList:
    """Uptake is the whole field's. Headroom and novelty are those of the view's population."""
    whole, ranked = _field(state, view), rank(state, view)
    if not ranked:
        return RisingList([], [])
    leads = announced(state, whole, view.day, view.known_at)
    found = uptakes(state, whole, leads, view.day)
    chosen = found.every() if everything else found.rising()
    if domain:
        among = {row.benchmark for row in in_domain(state, replace(view, population=FIELD), domain)}
        chosen = [one for one in chosen if one.benchmark in among]
    suite = (
        _named_suite(whole, running)
        if running
        else assumed_suite(state.watch_list(whole.benchmarks), whole, ranked)
    )
    table = Table.of(dataset_of(state, view).panel.until(view.day.toordinal()))
    standings = {row.benchmark: row for row in ranked}
    rows = [_row(one, whole, standings.get(one.benchmark), leads, table, suite) for one in chosen]
    if not everything:
        rows.sort(key=lambda row: row.verdict is not None and ADVICE[row.verdict] == "retire")
    notes = [
        ranked[0].background.population,
        f"What each adds is judged against {suite.basis}." if rows else "",
        stale_warning(ranked),
    ]
    return RisingList(rows, list(filter(None, notes)))


def _named_suite(dataset: Dataset, names: Sequence[str]) -> OwnSuite:
    known = {*dataset.panel.benchmarks, *dataset.benchmarks.known}
    ids = {find_benchmark(dataset.benchmarks, name, known) for name in names}
    return OwnSuite(ids, "the benchmarks that you named", is_users=True)


def _adds(
    uptake: Uptake, items: int | None, table: Table, suite: OwnSuite, scored: bool
) -> tuple[str | None, str]:
    name = uptake.benchmark
    if name in suite.benchmarks and suite.is_users:
        return "in_suite", "It is in your suite already."
    if not uptake.rising:
        return None, "Only rising benchmarks are judged here."
    if not scored:
        return None, "These models have no counted score on it."
    if name not in table.benchmarks:
        return None, "It has only ratings, amounts or scores with optional tools to compare."
    if (models := table.known[:, table.benchmarks.index(name)].sum()) < MIN_SHARED:
        return None, f"It needs scores of {MIN_SHARED} models, and has {models}."
    found = novelty(table.only([*suite.benchmarks, name]), name, items)
    return found.verdict, found.reason


def _row(
    uptake: Uptake,
    dataset: Dataset,
    row: Standing | None,
    leads: Sequence[Announced],
    table: Table,
    suite: OwnSuite,
) -> Rising:
    facts = dataset.benchmarks.facts(uptake.benchmark)
    adds, adds_reason = _adds(uptake, facts.items, table, suite, scored=row is not None)
    return Rising(
        **{field.name: getattr(uptake, field.name) for field in fields(Uptake)},
        name=facts.name,
        domain=facts.domain,
        stopped=[one.publisher for one in uptake.adoptions if one.stopped],
        summary=uptake_sentence(uptake),
        verdict=row.verdict if row else None,
        frontier=row.frontier if row else None,
        headroom=None if row is None or row.progress is None else min(max(1 - row.progress, 0), 1),
        adds=adds,
        adds_reason=adds_reason,
        announcements=[one for one in leads if one.benchmark == uptake.benchmark],
    )

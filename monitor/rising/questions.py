"""Young benchmarks that several publishers have taken up, and what each would add to the user's suite."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from monitor.analysis.novelty import novelty
from monitor.analysis.table import MIN_SHARED, Table
from monitor.conditions import Advice
from monitor.dataset import Dataset
from monitor.errors import UserError, errors_about
from monitor.population import DEFAULT, FIELD
from monitor.rising.reported import LabReport, ReportedRequest, reported
from monitor.rising.uptake import Announced, Uptake, announced, uptake_sentence, uptakes
from monitor.state.current import State, per_state
from monitor.state.loading import find_benchmark
from monitor.state.standings import Standing
from monitor.state.views import View, cohort_in_words, dataset_of, in_domain, rank
from monitor.state.watching import OwnSuite, assumed_suite
from monitor.surfaces.parameters import COMMAND_ONLY, OfDayAndEvidence, Running
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, Hint, TextTable, columns
from monitor.wording import stale_warning, words

ANNOUNCED_DAYS = 90
_COLUMNS = (
    *columns("benchmark", "first_seen", "publishers", "listed_on", "advice", "verdict"),
    Column("headroom", show="{:.0%}".format),
    Column("adds", show=words),
    Column("stopped"),
)


@dataclass(frozen=True, kw_only=True)
class Rising(Uptake):
    name: str
    domain: str | None
    stopped: list[str]
    summary: str
    verdict: str | None  # None if these models have no counted score on it.
    advice: Advice
    frontier: float | None
    headroom: float | None  # The share of the way from chance to the ceiling that the best score leaves.
    adds: str | None  # A verdict of `novelty`, or "in_suite". None if it was not judged.
    adds_reason: str
    announcements: list[Announced]


class RisingRequest(ReportedRequest):
    running: Running = []
    all: bool = Field(False, description="Also old and little reported benchmarks.")
    announced: Annotated[bool, COMMAND_ONLY] = Field(
        False, description="Instead, what arXiv and Hugging Face have announced."
    )
    reported: Annotated[bool, COMMAND_ONLY] = Field(
        False, description="Instead, what each lab reports now, took up and dropped."
    )


@question("rising", "/rising", gives=list[Rising])
def rising(context: Context, request: RisingRequest) -> Answer[Rising | Announced | LabReport]:
    """Young benchmarks that several publishers have taken up. Most publishers first, but worn ones last."""
    if request.reported:
        if request.running or request.all or request.announced:
            raise UserError("--reported does not go with --running, --all or --announced.")
        return reported(context, request)
    if request.announced:
        if request.running or request.domain or request.all or request.population != DEFAULT:
            raise UserError("--announced goes only with --as-of, --known-at and --format.")
        return announcements(context, request)
    rows, notes = _listed(context.state, request.view, tuple(request.running), request.domain, request.all)
    watch = context.settings.watch
    empty = (
        f"No benchmark that appeared in the last {watch.rising_days} days is reported by "
        f"{watch.rising_publishers} or more makers of models."
    )
    unjudged = (row for row in rows if row.rising and row.adds is None)
    display: list[Block] = [TextTable(rows, _COLUMNS, empty)]
    display += (Hint(f"Not judged, {row.benchmark}: {row.adds_reason}") for row in unjudged)
    return Answer(Rising, rows, notes=notes, empty=empty, display=display)


@question(route="/announcements", gives=list[Announced])
def announcements(context: Context, request: OfDayAndEvidence) -> Answer[Announced]:
    """Papers and datasets that say they are new benchmarks, newest first. Nobody has checked them."""
    state, view = context.state, request.view
    leads = announced(state, _field(state, view), view.day, view.known_at)
    return Answer(
        Announced,
        [one for one in leads if one.day >= view.day - timedelta(ANNOUNCED_DAYS)],
        columns=[*columns("day", "name", "url"), Column("benchmark", "has scores as")],
        empty=f"No benchmark was announced in the last {ANNOUNCED_DAYS} days, as far as the sources `arxiv` "
        "and `model-cards` have read.",
    )


def _field(state: State, view: View) -> Dataset:
    return dataset_of(state, replace(view, population=FIELD))


@per_state()
def _listed(
    state: State, view: View, running: Sequence[str], domain: str | None, everything: bool
) -> tuple[list[Rising], list[str]]:
    """Uptake is the whole field's. Headroom and novelty are those of the view's population."""
    whole, ranked = _field(state, view), rank(state, view)
    if not ranked:
        return [], []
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
        rows.sort(key=lambda row: row.advice == "retire")
    notes = [
        cohort_in_words(state, view),
        f"What each adds is judged against {suite.basis}." if rows else "",
        stale_warning(ranked),
    ]
    return rows, notes


@errors_about("running")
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
        advice=row.advice if row else "unjudged",
        frontier=row.frontier if row else None,
        headroom=None if row is None or row.progress is None else min(max(1 - row.progress, 0), 1),
        adds=adds,
        adds_reason=adds_reason,
        announcements=[one for one in leads if one.benchmark == uptake.benchmark],
    )

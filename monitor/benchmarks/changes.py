"""What moved between two moments, and why."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, datetime, timedelta
from typing import Annotated

import pandas as pd
from pydantic import BaseModel, Field

from monitor import clock
from monitor.benchmarks.causes import Causes
from monitor.benchmarks.moved_scores import UNDATED, moved_scores
from monitor.benchmarks.notices import has_undated_edition
from monitor.benchmarks.period_ends import PeriodEnd, Place, period_end, places
from monitor.catalog import normalise_domain
from monitor.conditions import ADVICE, CONDITIONS, gave_way_to
from monitor.errors import UserError, errors_about
from monitor.records import Record
from monitor.scoring import Figures, Verdict, split_change
from monitor.state.current import State, per_state
from monitor.state.loading import find_benchmark
from monitor.state.sentences import verdict_sentence
from monitor.state.standings import Background, NewerEdition, Standing
from monitor.state.views import NOW, no_such_domain
from monitor.store import snapshots
from monitor.store.snapshots import Basis
from monitor.surfaces.parameters import Day, InDomain, Moment, NameOrBlank, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, Hint, TextTable, columns, signed_points
from monitor.wording import points, words

_DEFAULT_DAYS = 7
_NAMED_MODELS = 3
_DECIDED_BY_LEADERS = {"saturated", "imminent", "nearing"}
_DECIDED_BY_OTHERS = {"superseded", "withdrawn", "reissued", "flawed"}
_GRAVEST_FIRST = ("retire", "watch", "keep", "unjudged")
_PERIODS_KEPT = 8
_ROWS_PRINTED = 25
_COLUMNS = (
    Column("benchmark"),
    Column("bhi_after", "BHI", points),
    Column("change", show=signed_points),
    Column("discrimination", "discr.", signed_points),
    Column("anti_saturation", "anti-sat.", signed_points),
    *columns("impact", "weights", show=signed_points),
    Column("verdict_before", "was"),
    Column("verdict_after", "is"),
    Column("why"),
)


class Change(BaseModel):
    """A row of `bhi changes`."""

    benchmark: str
    name: str
    since: date
    until: date
    basis: Basis
    bhi_before: float | None
    bhi_after: float | None
    frontier_before: float | None
    frontier_after: float | None
    verdict_before: Verdict | None
    verdict_after: Verdict | None
    leader_before: str | None
    leader_after: str | None
    change: float | None = Field(None, description="In BHI. The three axes and `weights` add up to it.")
    discrimination: float | None = None
    anti_saturation: float | None = None
    impact: float | None = None
    weights: float | None = None
    why: str
    causes: list[Record]
    rule: str | None = Field(None, description="For a change of verdict: what decided it, in words.")
    models: list[str] = Field(
        [], description="For a change of verdict: the models whose moved scores bear on it."
    )


class ChangesRequest(InDomain):
    benchmark: Annotated[NameOrBlank, argument("[BENCHMARK]")] = Field(None, description="Default: all.")
    since: Moment | None = Field(None, description="Default: a week before the end, or the first refresh.")
    until: Moment | None = Field(None, description="Default: now.")
    as_of: Day | None = Field(None, description="End the period with this day, if no other end is given.")


@question("changes", "/changes", gives=list[Change])
def changes(context: Context, request: ChangesRequest) -> Answer[Change]:
    """What moved and why: changes of verdict first, then the largest changes in BHI, split into its axes."""
    state, name, domain = context.state, request.benchmark, request.domain
    rows = _changes(state, *places(state, *_period(state, request)))
    if name:
        known = {*(row.benchmark for row in rows), *state.dataset.panel.benchmarks}
        with errors_about("benchmark"):
            wanted = find_benchmark(state.catalog, name, known)
        rows = [row for row in rows if row.benchmark == wanted]
    if domain:
        rows = [row for row in rows if state.catalog.facts(row.benchmark).domain == normalise_domain(domain)]
    rows = [row for row in rows if row.causes]
    return Answer(Change, rows, display=_in_words(state, request, rows))


@per_state(_PERIODS_KEPT)
def _changes(state: State, start: Place, end: Place) -> list[Change]:
    """One for each benchmark, also for those that did not move."""
    before, after = period_end(state, start), period_end(state, end)
    moved = moved_scores(before.dataset, before.scored_on, after.dataset, after.scored_on)
    causes, ids = Causes(state, before, after, moved), sorted({*before.figures, *after.figures})
    return sorted((_change(one, before, after, causes.of(one), moved) for one in ids), key=_importance)


def _in_words(state: State, request: ChangesRequest, rows: list[Change]) -> Iterator[Block]:
    yield period_in_words(state, request)
    turns = [row for row in rows if row.rule]
    for row in turns:
        models = f" Models involved: {', '.join(row.models)}." if row.models else ""
        was = f"{words(row.verdict_before or '')}, with a best score of {points(row.frontier_before)}"
        yield f"- {row.rule} Before: {was}.{models}"
    shown = rows[: max(_ROWS_PRINTED, len(turns))]
    still = "Nothing moved in that period. --since DAY looks further back."
    yield from ("", TextTable(shown, _COLUMNS, no_such_domain(state, NOW, request.domain) or still))
    if len(shown) < len(rows):
        yield Hint(f"\n{len(rows) - len(shown)} smaller changes are left out; --format csv has them all.")


def _period(state: State, request: ChangesRequest) -> tuple[datetime, datetime]:
    """The two moments that `changes` compares. A day means its end, but the last day as `since` its start."""
    since, last = request.since, request.until or clock.end_of(request.as_of or clock.today())
    end = min(last, _now(state))
    if since and since > last:
        raise UserError(f"The period starts, on {since:%Y-%m-%d}, after it ends.", "since")
    if since and since != clock.end_of(end.date()):
        return since, end
    start = clock.end_of(end.date() - timedelta(1 if since else _DEFAULT_DAYS))
    with state.store.read() as transaction:
        first = snapshots.first_refresh_with_scores(transaction)
    return (first.finished if first and start < first.finished <= end else start), end


def _now(state: State) -> datetime:
    """Never before the last refresh, which a machine whose clock is ahead may have stored."""
    return max(clock.now(), state.refresh.finished) if state.refresh else clock.now()


def period_in_words(state: State, request: ChangesRequest) -> str:
    """The period, and whether each end of it was recorded or is reconstructed."""
    start, end = _period(state, request)
    first, last = places(state, start, end)
    start_words, end_words = (
        f"the end of {one:%Y-%m-%d}" if one == clock.end_of(one.date()) else f"{one:%Y-%m-%d %H:%M}"
        for one in (start, end)
    )
    if state.score:
        basis = "Both ends are computed with your settings."
    elif last.is_before_record:
        basis = "Both ends are reconstructed from today's scores, by release date."
    elif first.is_before_record and first.refresh:
        basis = (
            f"The record begins on {first.refresh.day}, so the start is reconstructed, by release date, from "
            "the scores that were known then."
        )
    else:
        basis = "Both ends are as recorded." if first.is_recorded and last.is_recorded else ""
    for which, place in (("start", first), ("end", last)):
        if not (state.score or place.is_recorded or place.is_before_record):
            basis += f" The {which} is reconstructed, since its figures were not kept."
    has_ended = end < _now(state) and (request.until or request.as_of)
    return f"From {start_words} to {end_words if has_ended else 'now'}. {basis.strip()}"


def _change(
    benchmark: str, before: PeriodEnd, after: PeriodEnd, causes: list[Record], moved: pd.DataFrame
) -> Change:
    was, now = (defaultdict(lambda: None, end.figures.get(benchmark, {})) for end in (before, after))
    split = split_change(was, now)
    return Change(
        benchmark=benchmark,
        name=after.dataset.benchmarks.facts(benchmark).name,
        since=before.place.day,
        until=after.place.day,
        basis=Basis.RECORDED if before.place.is_recorded and after.place.is_recorded else Basis.RECONSTRUCTED,
        **{
            f"{figure}_{when}": row[figure]
            for figure in ("bhi", "frontier", "verdict", "leader")
            for when, row in (("before", was), ("after", now))
        },
        **(asdict(split) if split else {}),
        why="; ".join(cause["text"] for cause in causes),
        causes=causes,
        **_turn(benchmark, before, after, moved),
    )


def _turn(benchmark: str, before: PeriodEnd, after: PeriodEnd, moved: pd.DataFrame) -> Record:
    """For a change of verdict: the `rule` that decided it, in words, and the `models` involved."""
    was, now = before.figures.get(benchmark), after.figures.get(benchmark)
    if was is None or now is None or was.verdict == now.verdict:
        return {}
    row = now if isinstance(now, Standing) else _with_facts(now, after)
    rule = verdict_sentence(row)
    if (
        was.verdict in CONDITIONS
        and was.verdict not in now.conditions
        and not gave_way_to(was.verdict, now.conditions)
    ):
        rule = f"{row.name} {CONDITIONS[was.verdict].ends or 'now has enough models to be judged'}. {rule}"
    moved = moved[moved["benchmark"] == benchmark]
    is_undated = moved["cause"].eq(UNDATED).any() or has_undated_edition(row, after.dataset.benchmarks)
    if is_undated and before.place.is_before_record:
        rule += (
            " The change may be older than this period, since scores or an edition behind it have no date."
        )
    return {"rule": rule, "models": _involved(was, now, moved)}


def _with_facts(row: Figures, end: PeriodEnd) -> Standing:
    facts = end.dataset.benchmarks.facts
    newer = row.successor and NewerEdition(
        name=facts(row.successor).name, verdict=getattr(end.figures.get(row.successor), "verdict", None)
    )
    thresholds = asdict(end.dataset.method.thresholds_of(row.benchmark))
    return Standing(
        **dict(row),
        name=facts(row.benchmark).name,
        notices=list(facts(row.benchmark).notices_until(end.scored_on)),
        background=Background(newer=newer or None, thresholds=thresholds),
    )


def _involved(was: Figures, now: Figures, moved: pd.DataFrame) -> list[str]:
    """The models whose moved scores bear on the condition that started or ended."""
    started = now.verdict in {*now.conditions} - {*was.conditions} and was.verdict != "insufficient"
    condition = now.verdict if started else was.verdict
    if condition in _DECIDED_BY_OTHERS or (started and condition in ("outgrown", "dormant")):
        return []  # These come with time, a notice, or the scores of other benchmarks.
    own = moved[moved["cause"].str.endswith("scores") & ~moved["tools"]]
    own = own[own["leads"]] if condition in _DECIDED_BY_LEADERS else own
    return list(own["model"].head(_NAMED_MODELS))


def _importance(row: Change) -> tuple[int, float]:
    gravity = (
        _GRAVEST_FIRST.index(ADVICE[row.verdict_after])
        if row.rule and row.verdict_after
        else len(_GRAVEST_FIRST)
    )
    return gravity, -abs(row.change or 0)

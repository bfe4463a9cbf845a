"""What moved between two moments, and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from typing import Annotated

import pandas as pd
from pydantic import BaseModel, Field

from monitor import clock
from monitor.benchmarks.moved_scores import causes_of, moved_scores
from monitor.catalog import normalise_domain
from monitor.conditions import ADVICE, CONDITIONS, gave_way_to
from monitor.dataset import Dataset
from monitor.errors import UserError, errors_about
from monitor.records import Record
from monitor.scoring import Figures, Verdict, assess, figures_of, split_change, with_dates
from monitor.state.current import State
from monitor.state.loading import find_benchmark
from monitor.state.sentences import verdict_sentence
from monitor.state.standings import Standing
from monitor.state.views import NOW, View, dataset_of, no_such_domain, rank
from monitor.store import Refresh, snapshots
from monitor.store.snapshots import Basis
from monitor.surfaces.parameters import Day, InDomain, Moment, NameOrBlank, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, Hint, TextTable, columns, signed_points
from monitor.wording import points, words

_DEFAULT_DAYS = 7
_NAMED_MODELS = 3
_DECIDED_BY_LEADERS = {"saturated", "imminent", "nearing"}
_GRAVEST_FIRST = ("retire", "watch", "keep", "unjudged")
_UNMOVED = 1e-9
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


@dataclass(frozen=True, eq=False)
class _PeriodEnd:
    day: date
    refresh: Refresh | None  # None for reconstructed history.
    figures: dict[str, Figures]
    dataset: Dataset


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
    start, end = _period(state, request)
    first = _first_refresh(state)
    spans_both = first is not None and start < first.finished <= end
    before = (
        _as_first_known(state, start.date(), first) if first and spans_both else _figures_at(state, start)
    )
    after = _figures_at(state, end)
    ids = sorted({*before.figures, *after.figures})
    if name:
        with errors_about("benchmark"):
            ids = [find_benchmark(after.dataset.benchmarks, name, {*ids, *state.dataset.panel.benchmarks})]
    if domain:
        ids = [one for one in ids if after.dataset.benchmarks.facts(one).domain == normalise_domain(domain)]
    moved = moved_scores(before.dataset, before.day, after.dataset, after.day)
    causes = causes_of(moved)
    for benchmark, cause in _setting_causes(before, after).items():
        causes[benchmark].append(cause)
    found = (_change(benchmark, before, after, causes[benchmark], moved) for benchmark in ids)
    rows = sorted((row for row in found if row.causes), key=_importance)
    return Answer(Change, rows, display=_in_words(state, request, rows))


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
    end = min(last, clock.now())
    if since and since > last:
        raise UserError(f"The period starts, on {since:%Y-%m-%d}, after it ends.", "since")
    if since and since != clock.end_of(end.date()):
        return since, end
    start, first = (
        clock.end_of(end.date() - timedelta(1 if since else _DEFAULT_DAYS)),
        _first_refresh(state),
    )
    return (first.finished if first and start < first.finished <= end else start), end


def period_in_words(state: State, request: ChangesRequest) -> str:
    """The period, and whether each end of it was recorded or is reconstructed."""
    (start, end), first = _period(state, request), _first_refresh(state)
    start_words, end_words = (
        f"the end of {one:%Y-%m-%d}" if one == clock.end_of(one.date()) else f"{one:%Y-%m-%d %H:%M}"
        for one in (start, end)
    )
    if state.score:
        basis = "Both ends are computed with your settings."
    elif first is None or end < first.finished:
        basis = "Both ends are reconstructed from today's scores, by release date."
    elif start < first.finished:
        basis = (
            f"The record begins on {first.day}, so the start is reconstructed, by release date, from the "
            "scores that were known then."
        )
    else:
        basis = "Both ends are as recorded."
    has_ended = end < clock.now() and (request.until or request.as_of)
    return f"From {start_words} to {end_words if has_ended else 'now'}. {basis}"


def _first_refresh(state: State) -> Refresh | None:
    with state.store.read() as transaction:
        return snapshots.first_refresh_with_scores(transaction)


def _as_first_known(state: State, day: date, first: Refresh) -> _PeriodEnd:
    """A day before the record began. Today's reconstruction of it would hide what has come in since."""
    latest = state.refresh
    if latest is None or latest.id == first.id:
        return _figures_at(state, min(clock.end_of(day), first.finished - timedelta(microseconds=1)))
    view = View(as_of=day, known_at=first.finished)
    return _PeriodEnd(day, None, _by_id(rank(state, view)), dataset_of(state, view))


def _figures_at(state: State, moment: datetime) -> _PeriodEnd:
    """What `history` shows for that day, and the evidence behind it.

    With a reader's own settings nothing stored is used, since the other settings would read as a change.
    """
    latest, first = state.refresh, _first_refresh(state)
    with state.store.read() as transaction:
        refresh = snapshots.last_refresh(transaction, moment)
        if refresh is None or first is None or moment < first.finished:
            refresh, rows = None, snapshots.standing_on(transaction, moment.date(), Basis.RECONSTRUCTED)
        else:
            rows = snapshots.standing_on(transaction, refresh.day, Basis.RECORDED)
            last_of_day = snapshots.last_refresh(transaction, clock.end_of(refresh.day))
    figures = _by_id(rows)
    if refresh is None or latest is None:
        if state.score:
            figures = _by_id(rank(state, View(as_of=moment.date())))
        return _PeriodEnd(moment.date(), refresh, figures, state.dataset)
    if refresh.id == latest.id:
        return _PeriodEnd(moment.date(), refresh, _by_id(rank(state)), state.dataset)
    if state.score or (last_of_day and last_of_day.id != refresh.id):  # A later refresh replaced the day's.
        figures = _by_id(rank(state, View(known_at=refresh.finished)))
    return _PeriodEnd(moment.date(), refresh, figures, dataset_of(state, View(known_at=refresh.finished)))


def _by_id(rows: Iterable[Record | Figures]) -> dict[str, Figures]:
    return {row.benchmark: row for row in map(Figures.model_validate, rows)}


def _setting_causes(before: _PeriodEnd, after: _PeriodEnd) -> dict[str, Record]:
    """The benchmarks whose old scores give other figures under today's names and settings."""
    if before.refresh is None or after.refresh is None:
        return {}
    groups = [
        name for name, was in before.refresh.settings.items() if after.refresh.settings.get(name) != was
    ]
    kind = "changed aliases or settings"
    text = (
        f"{kind} ({', '.join(groups)})"
        if groups
        else "review decisions, or scores imported with an earlier date"
    )
    dataset = before.dataset
    again = _by_id(figures_of(with_dates(assess(dataset.panel, dataset.method, before.day.toordinal()))))
    own = ("models", "counted_models", "edr", "rcv", "projected_headroom", "progress", "saturation_score")
    return {
        benchmark: {"cause": kind, "count": None, "text": text, "examples": []}
        for benchmark, then in before.figures.items()
        if any(_differs(getattr(then, figure), getattr(again.get(benchmark), figure, None)) for figure in own)
        or (
            {"thresholds", "watch", "benchmarks", "release"} & set(groups)
            and then.verdict != after.figures.get(benchmark, then).verdict
        )
    }


def _differs(first: float | None, second: float | None) -> bool:
    return first != second if first is None or second is None else abs(first - second) > _UNMOVED


def _indirect(before: str, after: str) -> str:
    """How a verdict can change with no change in the benchmark's own scores."""
    changed = {before} ^ {after}
    if "superseded" in changed:
        return "the scores of its newer edition changed"
    if changed & {"outgrown", "imminent", "nearing"}:
        return "its estimates moved, with time or with other benchmarks' scores"
    return ""


def _change(
    benchmark: str, before: _PeriodEnd, after: _PeriodEnd, causes: list[Record], moved: pd.DataFrame
) -> Change:
    was, now = (defaultdict(lambda: None, end.figures.get(benchmark, {})) for end in (before, after))
    if not causes and (_differs(was["bhi"], now["bhi"]) or was["verdict"] != now["verdict"]):
        kind = "only other benchmarks moved"
        causes = [
            {
                "cause": kind,
                "count": None,
                "text": _indirect(was["verdict"], now["verdict"]) or kind,
                "examples": [],
            }
        ]
    split = split_change(was, now)
    return Change(
        benchmark=benchmark,
        name=after.dataset.benchmarks.facts(benchmark).name,
        since=before.day,
        until=after.day,
        basis=Basis.RECORDED if before.refresh else Basis.RECONSTRUCTED,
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


def _turn(benchmark: str, before: _PeriodEnd, after: _PeriodEnd, moved: pd.DataFrame) -> Record:
    """For a change of verdict: the `rule` that decided it, in words, and the `models` involved."""
    was, now = before.figures.get(benchmark), after.figures.get(benchmark)
    if was is None or now is None or was.verdict == now.verdict:
        return {}
    row = (
        now
        if isinstance(now, Standing)
        else Standing(**dict(now), name=after.dataset.benchmarks.facts(benchmark).name)
    )
    rule = verdict_sentence(row)
    if (
        was.verdict in CONDITIONS
        and was.verdict not in now.conditions
        and not gave_way_to(was.verdict, now.conditions)
    ):
        rule = f"{row.name} {CONDITIONS[was.verdict].ends or 'now has enough models to be judged'}. {rule}"
    return {"rule": rule, "models": _involved(was, now, moved[moved["benchmark"] == benchmark])}


def _involved(was: Figures, now: Figures, moved: pd.DataFrame) -> list[str]:
    """The models whose moved scores bear on the condition that started or ended."""
    started = now.verdict in {*now.conditions} - {*was.conditions} and was.verdict != "insufficient"
    condition = now.verdict if started else was.verdict
    if condition == "superseded" or (started and condition in ("outgrown", "dormant")):
        return []  # These come with time, or with the scores of other benchmarks.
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

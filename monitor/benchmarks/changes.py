"""What moved between two moments, and why."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from datetime import date, datetime, timedelta

import pandas as pd

from monitor import clock
from monitor.benchmarks.moved_scores import causes_of, moved_scores
from monitor.catalog import normalise_domain
from monitor.choices import Basis
from monitor.conditions import ADVICE, CONDITIONS, gave_way_to
from monitor.dataset import Dataset
from monitor.errors import UserError
from monitor.records import Record, figures_of, with_dates
from monitor.scoring import Figures, Split, assess, split_change
from monitor.state.current import State
from monitor.state.names import find_benchmark
from monitor.state.sentences import verdict_sentence
from monitor.state.standings import Standing
from monitor.state.views import View, dataset_of, rank
from monitor.store import Refresh, snapshots

_DEFAULT_DAYS = 7
_NAMED_MODELS = 3
_DECIDED_BY_LEADERS = {"saturated", "imminent", "nearing"}
_GRAVEST_FIRST = ("retire", "watch", "keep", "unjudged")
_UNMOVED = 1e-9


@dataclass(frozen=True, eq=False)
class _State:
    day: date
    refresh: Refresh | None  # None for reconstructed history.
    figures: dict[str, Figures]
    dataset: Dataset


def changes(
    state: State,
    name: str | None = None,
    since: datetime | date | None = None,
    until: datetime | date | None = None,
    domain: str | None = None,
) -> list[Record]:
    """Each benchmark that moved: changes of verdict first, then the largest changes in BHI.

    By default over the last week, or the time since the first refresh if the store is younger.
    """
    start, end = period(state, since, until)
    first = _first_refresh(state)
    spans_both = first is not None and start < first.finished <= end
    before = _as_first_known(state, start.date(), first) if first and spans_both else _state(state, start)
    after = _state(state, end)
    ids = sorted({*before.figures, *after.figures})
    if name:
        ids = [find_benchmark(after.dataset.benchmarks, name, {*ids, *state.dataset.panel.benchmarks})]
    if domain:
        ids = [one for one in ids if after.dataset.benchmarks.facts(one).domain == normalise_domain(domain)]
    moved = moved_scores(before.dataset, before.day, after.dataset, after.day)
    causes = causes_of(moved)
    for benchmark, cause in _setting_causes(before, after).items():
        causes[benchmark].append(cause)
    rows = [
        _change(benchmark, before, after, causes[benchmark]) | _turn(benchmark, before, after, moved)
        for benchmark in ids
    ]
    return sorted((row for row in rows if row["causes"]), key=_importance)


def period(
    state: State, since: datetime | date | None, until: datetime | date | None
) -> tuple[datetime, datetime]:
    """The two moments that `changes` compares. A day means its end, but the last day as `since` its start."""
    last = _moment(until) if until else clock.end_of(clock.today())
    end = min(last, clock.now())
    if since and _moment(since) > last:
        raise UserError(f"The period starts, on {since:%Y-%m-%d}, after it ends.")
    if since and _moment(since) != clock.end_of(end.date()):
        return _moment(since), end
    start, first = (
        clock.end_of(end.date() - timedelta(1 if since else _DEFAULT_DAYS)),
        _first_refresh(state),
    )
    return (first.finished if first and start < first.finished <= end else start), end


def period_in_words(state: State, since: datetime | date | None, until: datetime | date | None) -> str:
    """The period, and whether each end of it was recorded or is reconstructed."""
    (start, end), first = period(state, since, until), _first_refresh(state)
    start_words, end_words = (
        f"the end of {one:%Y-%m-%d}" if one == clock.end_of(one.date()) else f"{one:%Y-%m-%d %H:%M}"
        for one in (start, end)
    )
    if first is None or end < first.finished:
        basis = "Both ends are reconstructed from today's scores, by release date."
    elif start < first.finished:
        basis = (
            f"The record begins on {first.day}, so the start is reconstructed, by release date, from the "
            "scores that were known then."
        )
    else:
        basis = "Both ends are as recorded."
    return f"From {start_words} to {end_words if end < clock.now() and until else 'now'}. {basis}"


def _moment(when: datetime | date) -> datetime:
    return when if isinstance(when, datetime) else clock.end_of(when)


def _first_refresh(state: State) -> Refresh | None:
    with state.store.read() as transaction:
        return snapshots.first_refresh_with_scores(transaction)


def _as_first_known(state: State, day: date, first: Refresh) -> _State:
    """A day before the record began. Today's reconstruction of it would hide what has come in since."""
    latest = state.refresh
    if latest is None or latest.id == first.id:
        return _state(state, min(clock.end_of(day), first.finished - timedelta(microseconds=1)))
    view = View(as_of=day, known_at=first.finished)
    return _State(day, None, _by_id(rank(state, view)), dataset_of(state, view))


def _state(state: State, moment: datetime) -> _State:
    """What `history` shows for that day, and the evidence behind it."""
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
        return _State(moment.date(), refresh, figures, state.dataset)
    if refresh.id == latest.id:
        return _State(moment.date(), refresh, _by_id(rank(state)), state.dataset)
    if last_of_day and last_of_day.id != refresh.id:  # A later refresh replaced that day's snapshot.
        figures = _by_id(rank(state, View(known_at=refresh.finished)))
    return _State(moment.date(), refresh, figures, dataset_of(state, View(known_at=refresh.finished)))


def _by_id(rows: Iterable[Record | Figures]) -> dict[str, Figures]:
    return {row.benchmark: row for row in map(Figures.model_validate, rows)}


def _setting_causes(before: _State, after: _State) -> dict[str, Record]:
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


def _change(benchmark: str, before: _State, after: _State, causes: list[Record]) -> Record:
    was, now = (defaultdict(lambda: None, state.figures.get(benchmark, {})) for state in (before, after))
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
    return {
        "benchmark": benchmark,
        "name": after.dataset.benchmarks.facts(benchmark).name,
        "since": before.day.isoformat(),
        "until": after.day.isoformat(),
        "basis": Basis.RECORDED if before.refresh else Basis.RECONSTRUCTED,
        **{
            f"{figure}_{when}": row[figure]
            for figure in ("bhi", "frontier", "verdict", "leader")
            for when, row in (("before", was), ("after", now))
        },
        **(asdict(split) if split else {field.name: None for field in fields(Split)}),
        "why": "; ".join(cause["text"] for cause in causes),
        "causes": causes,
    }


def _turn(benchmark: str, before: _State, after: _State, moved: pd.DataFrame) -> Record:
    """For a change of verdict: the `rule` that decided it, in words, and the `models` involved."""
    was, now = before.figures.get(benchmark), after.figures.get(benchmark)
    if was is None or now is None or was.verdict == now.verdict:
        return {"rule": None, "models": []}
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


def _importance(row: Record) -> tuple[int, float]:
    gravity = _GRAVEST_FIRST.index(ADVICE[row["verdict_after"]]) if row["rule"] else len(_GRAVEST_FIRST)
    return gravity, -abs(row["change"] or 0)

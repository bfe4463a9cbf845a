"""A benchmark's figures day by day."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from enum import StrEnum
from typing import Annotated

import pandas as pd
from pydantic import BaseModel, Field

from monitor.benchmarks.ranking import INDEX_COLUMNS
from monitor.errors import UserError, errors_about
from monitor.records import Record, records_of
from monitor.scoring import SATURATION_DAYS
from monitor.state.current import State
from monitor.state.loading import find_benchmark
from monitor.state.standings import FiguresWithNotices, Named, Standing
from monitor.state.views import (
    View,
    computed_past,
    dataset_of,
    find_standing,
    in_domain,
    rank,
    settled,
)
from monitor.store import snapshots
from monitor.store.snapshots import NOT_RECORDED, Basis
from monitor.surfaces.parameters import (
    Day,
    InDomain,
    InView,
    Name,
    argument,
)
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Column, columns
from monitor.wording import listed


class Every(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


class _Day(BaseModel):
    date: date
    basis: Basis


class HistoryPoint(FiguresWithNotices, Named, _Day):
    """A row of `bhi history`."""

    definition: str = Field("", description="For a cohort: which models it meant in this row, if recorded.")


_MOST_POINTS = 200_000
_EDITED = "The cohort has been edited. `definition` says which models each row is about."

_Past = dict[tuple[str, Basis], list[Record]]  # Each benchmark's stored rows, oldest first.
_Reconstruction = Callable[[State, View, date], pd.DataFrame]


class Period(InView, InDomain):
    benchmark: Annotated[list[Name], argument("[BENCHMARK]...")] = Field(
        [], description="Any of their names. Default: all."
    )
    start: Day | None = Field(None, alias="from", description="The first day.")
    end: Day | None = Field(None, alias="to", description="The last day.")
    basis: Basis | None = Field(None, description="Default: reconstructed, then recorded.")
    every: Every | None = Field(
        None, description="A week or month gives its last day. Default: day; month for a table of all time."
    )


@question("history", ("/history", "/benchmarks/{benchmark}/history"), gives=list[HistoryPoint])
def history(context: Context, request: Period) -> Answer[HistoryPoint]:
    """Benchmarks' figures over time, oldest first."""
    if request.start and request.end and request.start > request.end:
        raise UserError(f"The first day, {request.start}, is after the last, {request.end}.", "from")
    if context.output == "table" and not (request.every or request.start):
        request = Period.part_of(request, every=Every.MONTH)
    rows = points_of(context.state_about(request.view), request)
    shown = columns("benchmark") if request.domain or len(request.benchmark) != 1 else []
    shown += [
        *columns("date", "basis", "advice", "verdict"),
        *INDEX_COLUMNS,
        Column("models", "recent models"),
    ]
    definition = settled(context.state, request.view).population.definition
    others = {row.definition for row in rows} - {definition}
    notes = [_EDITED] if others - {NOT_RECORDED} else []
    notes += _undated_steps(context.state, request.view, rows)
    shown += columns("definition") if others else []
    return Answer(HistoryPoint, rows, notes=notes, columns=shown, empty="No figures in that period.")


def _undated_steps(state: State, view: View, rows: Sequence[HistoryPoint]) -> list[str]:
    """A warning if the figures step, after reconstructed days, because undated models start to count."""
    start = min((row.date for row in rows if row.basis == Basis.RECONSTRUCTED), default=None)
    if start is None:
        return []
    days = map(date.fromordinal, sorted(dataset_of(state, view).panel.first_looks()))
    steps = listed([str(day) for day in days if start < day <= max(row.date for row in rows)])
    said = f"Undated models count only from {steps}, when they were first seen. A step there may be older."
    return [said] if steps else []


@errors_about("benchmark")
def points_of(
    state: State, period: Period, reconstruct: _Reconstruction = computed_past
) -> list[HistoryPoint]:
    """Of the named benchmarks and those of the domain; with neither, of all.

    By default reconstructed up to its first recorded day, and recorded from then on. Recorded history has a
    gap on days when the service did not run. A week or month gives its last day. Other evidence, another
    window or an unsaved cohort has reconstructed days only. The days that an edited cohort recorded under
    an earlier definition are given only when recorded days alone are asked for.

    `reconstruct` gives the days that are not stored. With `computed_index`, only their BHI and axes hold.
    """
    view, names, start = settled(state, period.view), period.benchmark, period.start
    latest = replace(view, as_of=None) if _has_stored_past(state, view) else view
    about = {row.benchmark: row for row in rank(state, latest)}
    ids = _ids(state, names, latest)
    if period.domain or not names:
        ids = list(dict.fromkeys([*ids, *(row.benchmark for row in in_domain(state, latest, period.domain))]))
    end = min(period.end or date.max, view.day)
    past = _past(state, view, ids, period.basis, end, reconstruct)
    chosen: list[tuple[date, Record]] = []
    for benchmark in ids:
        recorded = [(row["day"], row) for row in past[benchmark, Basis.RECORDED]]
        until = recorded[0][0] - timedelta(1) if recorded else end
        days = [*_filled(past[benchmark, Basis.RECONSTRUCTED], until), *recorded]
        wanted = [(day, row) for day, row in days if day >= (start or day)]
        chosen += {
            (_period(day, period.every), row.get("earlier")): (day, row) for day, row in wanted
        }.values()
        if len(chosen) > _MOST_POINTS:
            raise UserError(
                f"That is over {_MOST_POINTS:,} rows. Ask for every week or month, or a shorter period."
            )
    return [_point(row, day, about.get(row["benchmark"])) for day, row in chosen]


def _point(row: Record, day: date, now: Standing | None) -> HistoryPoint:
    """A stored row as it reads on its own or a later day, under today's name."""
    since = (day - row["day"]).days
    waits = {name: row[name] - since for name in SATURATION_DAYS if row.get(name)}
    names = {"name": now.name, "domain": now.domain} if now else {"name": row["benchmark"]}
    point = HistoryPoint.model_validate(row | waits | names | {"date": day})
    point.evidence_age_days = max((day - point.newest_release).days, 0) if point.newest_release else None
    point.notices = [notice for notice in now.notices if notice.date <= day] if now else []
    return point


def _has_stored_past(state: State, view: View) -> bool:
    """Whether the refresh stores its reconstructed days. Those of other views are computed when asked for."""
    return view.has_usual_scores and not view.population.is_cohort and not state.score


def _past(
    state: State, view: View, ids: list[str], basis: Basis | None, end: date, reconstruct: _Reconstruction
) -> _Past:
    """The rows of that basis or of both. `earlier` is an outdated definition."""
    name, definition = view.population.name, view.population.definition
    rows: list[Record] = []
    if basis != Basis.RECORDED and not _has_stored_past(state, view):
        table = reconstruct(state, view, view.day)
        table = table[table["benchmark"].isin(ids) & (table["day"] <= end)]
        computed = {"basis": Basis.RECONSTRUCTED, "definition": definition}
        rows = [
            row | computed | {"day": day} for day, row in zip(table["day"], records_of(table), strict=True)
        ]
        # The outlook moves daily and a reconstructed row stands for days, so the last day is `rank`'s own.
        rows += (
            dict(row) | computed | {"day": view.day} for row in rank(state, view) if row.benchmark in ids
        )
    with state.store.read() as transaction:
        if basis != Basis.RECORDED and _has_stored_past(state, view):
            rows = snapshots.series(transaction, ids, Basis.RECONSTRUCTED, end)
        if basis != Basis.RECONSTRUCTED and name and view.has_usual_scores:
            recorded = snapshots.series(transaction, ids, Basis.RECORDED, end, name)
            own = snapshots.definitions_of(transaction, view.population)
            recorded = [
                row if row["definition"] in own else row | {"earlier": row["definition"]} for row in recorded
            ]
            recorded.sort(key=lambda row: (row["day"], "earlier" not in row))
            # Joined to reconstructed days, an earlier definition would read as the same population.
            rows += (row for row in recorded if basis or "earlier" not in row)
    past: _Past = defaultdict(list)
    for row in rows:
        past[row["benchmark"], row["basis"]].append(row)
    return past


def _ids(state: State, names: Sequence[str], view: View) -> list[str]:
    """The ids that these names mean, including withdrawn benchmarks that have a recorded past."""
    current = {row.benchmark for row in rank(state, view)}
    if view.population.is_cohort:
        with state.store.read() as transaction:
            recorded = snapshots.benchmarks_with_history(transaction, view.population.name or "")
        asked = [(name, state.catalog.resolve(name).id) for name in names]
        names = [
            id_ if id_ in recorded else find_standing(state, name, view).benchmark for name, id_ in asked
        ]
    elif not current.issuperset(names):
        with state.store.read() as transaction:
            ever = current | snapshots.benchmarks_with_history(transaction)
        catalog = state.catalog
        names = [find_benchmark(catalog, name, ever) for name in names]
    return list(dict.fromkeys(names))


def _filled(rows: list[Record], end: date) -> Iterator[tuple[date, Record]]:
    """Each row on every day until the next."""
    for row, following in zip(rows, [*(row["day"] for row in rows[1:]), date.max], strict=False):
        for day in range(row["day"].toordinal(), min(following.toordinal(), end.toordinal() + 1)):
            yield date.fromordinal(day), row


def _period(day: date, every: Every | None) -> object:
    return {Every.WEEK: day.isocalendar()[:2], Every.MONTH: (day.year, day.month)}.get(
        every or Every.DAY, day
    )

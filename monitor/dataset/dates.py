"""The range in which a date is possible. A score with a date outside it counts as if it had none."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from operator import attrgetter

import pandas as pd

from collectors.rows import Reject, ScoreRow
from monitor.catalog import EARLIEST_DAY, EARLY_ACCESS_DAYS

_DATE_FIELDS = ("released", "evaluated", "benchmark_released")
_SLACK = timedelta(days=EARLY_ACCESS_DAYS)


def possible_days(days: pd.Series, today: date, first_seen: pd.Series | None = None) -> pd.Series:
    """The days as timestamps, with NaT for those outside the range. A score never stored is seen today."""
    stamps, now = pd.to_datetime(days), pd.Timestamp(today)
    seen = now if first_seen is None else first_seen.dt.tz_localize(None).fillna(now)
    return stamps.where((stamps >= pd.Timestamp(EARLIEST_DAY)) & (stamps <= seen + _SLACK))


def days_seen(scores: pd.DataFrame) -> pd.Series:
    """The day on which each row was first seen, comparable with its other dates."""
    days: pd.Series = scores["first_seen"].dt.tz_localize(None).dt.floor("D")
    return days


def is_possible(day: date | None, seen: date) -> bool:
    return day is not None and EARLIEST_DAY <= day <= seen + _SLACK


def first_runs(public: pd.DataFrame) -> pd.Series:
    """The day of each benchmark's first run, where most of its public scores say when they were run.

    It stands in for an unknown release, since a new benchmark is soon run on old models too.
    """
    days = public.groupby("benchmark")["evaluated"]
    return days.min()[days.count() > days.size() / 2]


def impossible_dates(rows: Sequence[ScoreRow], seen: date) -> Iterator[Reject]:
    """One report for each date outside the range, naming the first score that has it."""
    last = seen + _SLACK
    for field in _DATE_FIELDS:
        day_of = attrgetter(field)
        wrong = {day for day in set(map(day_of, rows)) if day and not is_possible(day, seen)}
        for row in rows if wrong else ():
            if (day := day_of(row)) in wrong:
                wrong.remove(day)
                yield Reject(
                    f"{row.model} on {row.benchmark}",
                    f"{field}: {day} is outside {EARLIEST_DAY} to {last}; the score is kept without it",
                )

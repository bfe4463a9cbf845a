"""A lasting fall in a benchmark's own figures. BHI would not do: a reshuffle of the others moves it."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

_LOOK_BACK = timedelta(90)
_LASTING = timedelta(14)
_REST = timedelta(30)  # From an end to the next start.
_MIN_MODELS = 10  # With fewer, one new model moves both figures a long way.
REACH = _LOOK_BACK + _LASTING


@dataclass(frozen=True)
class Fall:
    since: date
    before: float
    after: float


class OwnHealth:
    """The mean of `edr` and `static_headroom` in reconstructed history.

    That history is today's knowledge throughout, so a new source, alias or setting leaves no step in it.
    """

    def __init__(self, history: pd.DataFrame) -> None:
        level = (history["edr"].astype(float) + history["static_headroom"].astype(float)) / 2
        history = history.assign(level=level.where(history["models"] >= _MIN_MODELS))
        self._series = {
            name: (rows["day"].tolist(), rows["level"].tolist())
            for name, rows in history.groupby("benchmark")
        }

    def dropped(
        self, benchmark: str, day: date, *, first_seen: date, drop: float, changed: date | None, holds: bool
    ) -> Fall | None:
        """The fall, if the condition holds on `day`. `changed` is when it last started or ended."""
        if not holds and changed and day - changed <= _REST:
            return None
        # What happened before we first saw the benchmark is history, not news.
        since = max(day - _LOOK_BACK, first_seen)
        before, after = self._fortnight(benchmark, since), self._fortnight(benchmark, day)
        if not before or not after or min(before) - max(after) < (drop / 2 if holds else drop):
            return None
        return Fall(since, min(before), max(after))

    def _fortnight(self, benchmark: str, last: date) -> list[float]:
        """The levels of the two weeks up to `last`; empty unless each day had one."""
        days, levels = self._series.get(benchmark, ([], []))
        first = bisect_right(days, last - _LASTING) - 1
        stood: list[float] = levels[first : bisect_right(days, last)] if first >= 0 else []
        return [] if any(level != level for level in stood) else stood

"""Each training run's curves: where they regressed, and whether each benchmark still gives a signal."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
import pandas as pd

from monitor.analysis.regression import judge
from monitor.dataset import Dataset, curve_points

_NEAR_CHANCE = 0.05  # Progress. A model that guesses wanders this far with its liking for one option.
_CLEAR_RISE, _CLEAR_FALL = 2.0, 3.0  # Standard errors of the slope.
_LEAST_CHECKPOINTS, _LEAST_LATE, _MOST_LATE = 3, 4, 20


class Signal(StrEnum):
    FALLING = auto()
    RISING = auto()
    FLAT = auto()
    AT_CHANCE = auto()
    AT_CEILING = auto()
    TOO_EARLY = auto()


class Point(NamedTuple):
    checkpoint: str
    step: int | None
    score: float
    stderr: float | None
    change: float | None  # From the checkpoint before.
    regression: bool
    recent: float | None  # The level that the earlier checkpoints had reached.
    lowest_allowed: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Curve:
    family: str
    benchmark: str
    setting: str
    points: list[Point]
    signal: Signal
    noise: float  # Of one checkpoint's score: sampling error and wobble together.
    chance: float
    is_current: bool  # False for a setting that later checkpoints were not run with.
    updated: date  # When the run's newest score came in.

    @property
    def fall(self) -> list[Point]:
        """The regressed checkpoints at its end. Empty if it is sound or has recovered."""
        sound = max(at for at, point in enumerate(self.points) if not point.regression)
        return self.points[sound + 1 :] if self.is_current else []


def follow_runs(dataset: Dataset) -> list[Curve]:
    """The run that was added to last comes first."""
    runs = [points for _, points in curve_points(dataset.scores).groupby("family")]
    runs.sort(key=lambda points: points["first_seen"].max(), reverse=True)
    return [curve for points in runs for curve in _curves(points, dataset)]


def _curves(points: pd.DataFrame, dataset: Dataset) -> Iterator[Curve]:
    curves = points.groupby(["benchmark", "setting"])
    points = points.assign(
        row=points["position"].rank(method="dense").astype(int) - 1,
        column=curves.ngroup(),
        change=curves["score"].diff().round(12),
        items=_items(points, dataset),
    )
    at = points["row"].to_numpy(), points["column"].to_numpy()
    scores, items = np.full((2, at[0].max() + 1, curves.ngroups), np.nan)
    scores[at], items[at] = points["score"], points["items"]
    firsts = points.drop_duplicates("column")
    facts = [dataset.benchmarks.facts(name) for name in firsts["benchmark"]]
    chance, ceiling = np.array([(one.chance or 0.0, one.ceiling or 1.0) for one in facts]).T
    near = _NEAR_CHANCE * (ceiling - chance)
    judged = judge(scores, items, np.array([chance - near, chance + near]))
    points = points.assign(
        regression=judged.regressed[at], recent=judged.recent[at], lowest_allowed=judged.lowest_allowed[at]
    )
    fields = points[list(Point._fields)].astype(object)
    listed = [Point(*row) for row in fields.where(fields.notna(), None).to_numpy()]
    is_last = (points["row"] == points.groupby("benchmark")["row"].transform("max")).to_numpy()
    family, updated = points["family"].iloc[0], points["first_seen"].max().date()
    for column, (one, setting) in enumerate(zip(facts, firsts["setting"], strict=True)):
        places = np.flatnonzero(at[1] == column)
        own = [listed[place] for place in places]
        saturated = dataset.method.thresholds_of(one.id).saturated
        top = chance[column] + saturated * (ceiling[column] - chance[column])
        yield Curve(
            family=family,
            benchmark=one.id,
            setting=setting,
            points=own,
            signal=_signal(own, judged.noise[column], chance[column], near[column], top),
            noise=float(judged.noise[column]),
            chance=float(chance[column]),
            is_current=bool(is_last[places[-1]]),
            updated=updated,
        )


def _items(points: pd.DataFrame, dataset: Dataset) -> pd.Series:
    """The size of test that each stated error implies; else a neighbour's, or the catalogue's count."""
    stated = points["stderr"].where(points["stderr"] > 0)
    implied = np.maximum(points["score"] * (1 - points["score"]), stated) / stated**2
    curve = [points["benchmark"], points["setting"]]
    implied = implied.groupby(curve).ffill().groupby(curve).bfill()
    listed = {name: dataset.benchmarks.facts(name).items for name in points["benchmark"].unique()}
    items: pd.Series = implied.fillna(points["benchmark"].map(listed).astype("float64"))
    return items


def _signal(points: list[Point], noise: float, chance: float, near: float, top: float) -> Signal:
    if points[-1].regression:
        return Signal.FALLING
    scores = np.array([point.score for point in points if not point.regression])
    late = scores[-min(_MOST_LATE, max(_LEAST_LATE, len(scores) // 2)) :]
    places = np.arange(len(late)) - (len(late) - 1) / 2
    rise = places @ late / (noise * np.sqrt(places @ places)) if len(late) > 1 else 0.0
    last = late[-_LEAST_CHECKPOINTS:]
    error = noise / np.sqrt(len(last))
    level = max(last.mean(), last[-1] - _CLEAR_RISE * noise)
    findings = {
        Signal.AT_CEILING: level >= top,
        Signal.AT_CHANCE: level <= chance + max(_CLEAR_RISE * error, near if rise < _CLEAR_FALL else 0),
        Signal.RISING: rise >= _CLEAR_RISE,
        Signal.FALLING: rise <= -_CLEAR_FALL,
        Signal.TOO_EARLY: len(scores) < _LEAST_CHECKPOINTS,
    }
    return next((signal for signal, holds in findings.items() if holds), Signal.FLAT)

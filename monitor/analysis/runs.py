"""Each training run's curves, with their regressions and signals."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from monitor.analysis.regression import judge
from monitor.analysis.rollbacks import rolled_back
from monitor.analysis.run_curves import as_curves, as_stated, chance_of, upwards
from monitor.analysis.signals import Signal, signal_of
from monitor.catalog import BenchmarkCatalog
from monitor.dataset import CURVE, Dataset, checkpoint_results, curve_points

_USUALLY_SCORED, _USUAL_GAPS = 3, 2


class Point(NamedTuple):
    checkpoint: str
    position: float  # Orders the checkpoints of a run.
    step: int | None
    tokens: int | None
    score: float | None  # None where the evaluation gave NaN.
    stderr: float | None
    change: float | None  # From the checkpoint before.
    regression: bool
    recent: float | None  # The level that the earlier checkpoints had reached.
    lowest_allowed: float | None  # Of a loss, the highest.


@dataclass(frozen=True, slots=True, kw_only=True)
class Curve:
    family: str
    benchmark: str
    loss: str  # Its kind, such as "perplexity". Empty for a score.
    setting: str
    task_version: str
    points: list[Point]
    signal_before: Signal  # Leaving out its regressions.
    noise: float  # Of one checkpoint: sampling error and wobble together. Of a loss, as a share of it.
    chance: float  # Or the score of the commonest answer, if that is higher.
    is_current: bool  # False for a setting or version that later checkpoints were not run with.
    is_overdue: bool  # The run's latest checkpoint lacks it, though the three before had it.

    @property
    def is_loss(self) -> bool:
        return bool(self.loss)

    @property
    def fall(self) -> list[Point]:
        """The regressed checkpoints at its end. Empty if it is sound or has recovered."""
        sound = max((at for at, point in enumerate(self.points) if not point.regression), default=-1)
        return self.points[sound + 1 :] if self.is_current else []

    @property
    def signal(self) -> Signal:
        return Signal.FALLING if self.points[-1].regression else self.signal_before

    @property
    def size_of_fall(self) -> float | None:
        """While it is regressed. Of a loss, the share by which it rose."""
        last = self.points[-1]
        if not last.regression or last.score is None or last.recent is None:
            return None
        return round(last.score / last.recent - 1 if self.is_loss else last.recent - last.score, 9)

    @property
    def level(self) -> float | None:
        """Its last result that is no regression."""
        return next((point.score for point in self.points[::-1] if not point.regression), None)

    @property
    def is_missing(self) -> bool:
        return self.is_overdue or self.points[-1].score is None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    family: str
    curves: list[Curve]
    checkpoint: str  # The latest.
    step: int | None
    tokens: int | None
    fall: list[str]  # The checkpoints at its end, at each of which some curve is down.
    updated: date  # When its newest score came in.

    @property
    def main_curves(self) -> list[Curve]:
        """One for each benchmark's score and loss. Of several settings, a broken one or else the longest."""
        settings = groupby(self.curves, lambda one: (one.benchmark, one.is_loss))
        return [
            max(curves, key=lambda one: (one.is_current, bool(one.fall), one.is_missing, len(one.points)))
            for _, curves in settings
        ]


def follow_runs(dataset: Dataset) -> list[Run]:
    """The run that was added to last comes first."""
    if dataset.scores["position"].isna().all():
        return []
    results = checkpoint_results(dataset.scores, dataset.benchmarks)
    runs = [rows for _, rows in results.groupby("family") if rows["followed"].any()]
    runs.sort(key=lambda rows: rows["first_seen"].max(), reverse=True)
    return [_follow(rows, dataset) for rows in runs]


def _follow(results: pd.DataFrame, dataset: Dataset) -> Run:
    updated, points = results["first_seen"].max().date(), _judged(results, dataset.benchmarks)
    while (discarded := rolled_back(points, results)).any():
        results = results[~discarded]
        points = _judged(results, dataset.benchmarks)
    places = results.sort_values("position").groupby("position")[["printed_model", "step", "tokens"]].first()
    last = points.groupby(["benchmark", "is_loss"])["position"].transform("max")
    points = points.assign(
        tokens=points["position"].map(places["tokens"]), is_last=points["position"] == last
    )
    down = points[points.groupby(CURVE)["is_last"].transform("any")]
    down = down.pivot(index="position", columns=CURVE, values="regression").astype("float64").ffill()
    since = down.index[down.eq(1).any(axis=1)[::-1].cummin()[::-1]]
    checkpoint, step, tokens = _plain(places.tail(1))[0]
    return Run(
        family=points["family"].iloc[0],
        curves=list(_curves(points, _overdue(points, places.index), dataset)),
        checkpoint=checkpoint,
        step=step,
        tokens=tokens,
        fall=list(places.loc[since, "printed_model"]),
        updated=updated,
    )


def _judged(results: pd.DataFrame, catalog: BenchmarkCatalog) -> pd.DataFrame:
    """A NaN at a curve's end is a regression. Where NaN often stands for "not run", it changes nothing."""
    points = curve_points(results)
    curves, at = as_curves(points, catalog)
    judged, curve, is_nan = judge(curves), at[1], points["score"].isna()
    is_gap = is_nan & (points["position"] < points["position"].mask(is_nan).groupby(curve).transform("max"))
    gaps = (is_gap & ~is_gap.groupby(curve).shift(fill_value=False)).groupby(curve).transform("sum")
    was_down = pd.Series(judged.regressed[at], dtype="float64").mask(is_nan).groupby(curve).ffill().eq(1)
    is_sound = upwards(points, "replaced") >= (judged.recent[at] + judged.lowest_allowed[at]) / 2
    points = points.assign(
        upwards=curves.scores[at],
        error=curves.errors[at],
        regression=was_down | (is_nan & (gaps < _USUAL_GAPS)),
        was_regressed=points["is_retested"] & ~is_sound & ~np.isnan(judged.lowest_allowed[at]),
        recent=as_stated(judged.recent[at], points["is_loss"]),
        lowest_allowed=as_stated(judged.lowest_allowed[at], points["is_loss"]),
        noise=np.where(np.isnan(judged.noise[at]), curves.errors[at], judged.noise[at]),
    )[~is_gap]
    return points.assign(change=points.groupby(CURVE)["score"].diff().round(12))


def _overdue(points: pd.DataFrame, positions: pd.Index) -> set[Hashable]:
    """Results come at different intervals, so each one's checkpoints are also taken alone."""
    had = points.groupby(["benchmark", "is_loss"])["position"].agg(set).to_dict()
    latest = {tuple(sorted(places)[-1 - _USUALLY_SCORED :]) for places in (positions, *had.values())}
    return {
        key
        for key, own in had.items()
        for *before, last in latest
        if len(before) == _USUALLY_SCORED and own.issuperset(before) and max(own) < last
    }


def _plain(frame: pd.DataFrame) -> Any:
    return frame.astype(object).where(frame.notna(), None).to_numpy()


def _curves(points: pd.DataFrame, overdue: set[Hashable], dataset: Dataset) -> Iterator[Curve]:
    for _, rows in points.groupby(CURVE):
        last = rows.iloc[-1]
        facts, sound = dataset.benchmarks.facts(last["benchmark"]), rows[~rows["regression"]]
        sound = sound[sound["score"].notna()]
        chance, top = 0.0, np.inf
        if not last["is_loss"]:
            saturated = dataset.method.thresholds_of(facts.id).saturated
            chance = float(np.nan_to_num(chance_of(facts.id, last["setting"], dataset.benchmarks)))
            top = saturated * (facts.ceiling or 1.0) + (1 - saturated) * (facts.chance or 0.0)
        yield Curve(
            **{name: last[name] for name in CURVE if name != "is_loss"},
            loss=last["loss"],
            points=[Point(*row) for row in _plain(rows[list(Point._fields)])],
            signal_before=signal_of(sound["upwards"].to_numpy(), sound["error"].tail(1).sum(), chance, top),
            noise=float(np.nan_to_num(last["noise"])),
            chance=chance,
            is_current=bool(last["is_last"]),
            is_overdue=(last["benchmark"], last["is_loss"]) in overdue,
        )

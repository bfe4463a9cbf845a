"""The BHI paper's checks of how far the ranking depends on the data and on the method's choices."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from monitor.scoring.bhi import AXES, critic, health_index, ranks
from monitor.scoring.ladder import Ladders
from monitor.scoring.method import Method
from monitor.scoring.panel import ROUNDING, Floats, Panel, in_window

_TRIALS = 30
_SEED = 0
_DROPPED = (0.1, 0.2, 0.3, 0.4, 0.5)
_NOISE = (0.01, 0.02, 0.05, 0.1)
_GAPS = (0.005, 0.01, 0.03, 0.05)
_HORIZONS = (0, 60, 90, 180)
_WINDOWS = (180, 365, 730, None)
_MIN_BENCHMARKS = 3
_TOO_FEW = f"Fewer than {_MIN_BENCHMARKS} benchmarks have a BHI to compare."
_CONSTANT = "One of the two figures is the same for every benchmark."
_PAPER = {
    ("baseline", "as configured", "benchmarks"): 106.0,
    ("drop_models", "30%", "spearman"): 0.97,
    ("remove_axis", "anti_saturation", "mean_rank_shift"): 16.18,
    ("known_groups", "saturated", "mean_bhi"): 0.227,
    ("known_groups", "frontier", "mean_bhi"): 0.600,
}


@dataclass(frozen=True, slots=True)
class Check:
    check: str
    setting: str
    measure: str
    value: float | None
    paper: float | None  # What Zhu et al. found on their own data.
    reason: str  # Why there is no value, or "".


def robustness(
    panel: Panel,
    method: Method,
    day: int,
    saturated: Collection[str],
    frontier: Collection[str],
    progress: Callable[[int, int], None] | None = None,
) -> list[Check]:
    """Run the checks. `saturated` and `frontier` are the known groups; `progress` gets (done, total)."""
    study = _Study(panel.until(day), method, day)
    ranked = ~np.isnan(study.index.bhi)
    checks = [_check("baseline", "as configured", "benchmarks", ranked.sum())]
    variations = list(study.variations())
    for done, (name, setting, vary) in enumerate(variations, start=1):
        checks += _agreement(name, setting, study.index.bhi, vary() if ranked.any() else [])
        if progress:
            progress(done, len(variations))
    for (first, x), (second, y) in combinations(zip(AXES, study.index.axes[ranked].T, strict=True), 2):
        reason = _TOO_FEW if len(x) < _MIN_BENCHMARKS else _CONSTANT
        checks.append(_check("axis_correlation", f"{first} and {second}", "pearson", _pearson(x, y), reason))
    for group, names in (("saturated", saturated), ("frontier", frontier)):
        values = study.index.bhi[ranked & np.array([name in names for name in panel.benchmarks], dtype=bool)]
        reason = f"No benchmark named as {group} has a BHI."
        checks.append(_check("known_groups", group, "mean_bhi", _mean(values), reason))
        checks.append(_check("known_groups", group, "benchmarks", len(values)))
    return checks


class _Study:
    """Each variation gives the BHI of every benchmark, once per trial."""

    def __init__(self, panel: Panel, method: Method, day: int) -> None:
        self._method = method
        self._day = day
        self._ladders = Ladders.of(panel).until(day)
        self._window = in_window(panel, day, method.window_days)
        self._random = np.random.default_rng(_SEED)
        self.index = health_index(self._ladders, self._window, method)

    def variations(self) -> Iterator[tuple[str, str, Callable[[], list[Floats]]]]:
        method = self._method
        for share in _DROPPED:
            yield "drop_models", f"{share:.0%}", partial(self._dropping, share)
        for deviation in _NOISE:
            yield "score_noise", f"sd {deviation}", partial(self._with_noise, deviation)
        for place, axis in enumerate(AXES):
            yield "remove_axis", axis, partial(self._without_axis, place)
        for gap in _GAPS:
            yield "gap", str(gap), partial(self._by, replace(method, gap=gap, gap_basis="absolute"))
        yield "gap", "2% of the range", partial(self._by, replace(method, gap=0.02, gap_basis="range"))
        for days in _HORIZONS:
            yield "horizon", f"{days} days", partial(self._by, replace(method, projection_days=days))
        for window in _WINDOWS:
            setting = "all" if window is None else f"{window} days"
            yield "window", setting, partial(self._by, replace(method, window_days=window))

    def _dropping(self, share: float) -> list[Floats]:
        models = self._ladders.tooled.model
        pool = np.unique(models[self._window[models]])
        trials = []
        for _ in range(_TRIALS):
            kept = self._window.copy()
            kept[self._random.choice(pool, round(share * len(pool)), replace=False)] = False
            trials.append(health_index(self._ladders, kept, self._method).bhi)
        return trials

    def _with_noise(self, deviation: float) -> list[Floats]:
        panel = self._ladders.panel
        fractions = np.full((2, len(panel.score)), np.nan)
        for row, ladder in zip(fractions, (self._ladders.plain, self._ladders.tooled), strict=True):
            row[ladder.cell] = ladder.score
        trials = []
        for _ in range(_TRIALS):
            score, tool_score = np.clip(fractions + self._random.normal(0, deviation, len(panel.score)), 0, 1)
            noisy = replace(panel, score=score, tool_score=tool_score).keep(self._window[panel.model])
            trials.append(health_index(Ladders.of(noisy), self._window, self._method).bhi)
        return trials

    def _without_axis(self, place: int) -> list[Floats]:
        axes = np.delete(self.index.axes, place, axis=1)
        weights, _ = critic(axes[~np.isnan(self.index.bhi)])
        return [np.where(np.isnan(self.index.bhi), np.nan, axes @ weights)]

    def _by(self, method: Method) -> list[Floats]:
        window = in_window(self._ladders.panel, self._day, method.window_days)
        return [health_index(self._ladders, window, method).bhi]


def _agreement(name: str, setting: str, baseline: Floats, trials: list[Floats]) -> list[Check]:
    """Means over the trials, each on the benchmarks that have a BHI both ways."""
    correlations, shifts = [], []
    for trial in trials:
        both = ~np.isnan(baseline + trial)
        if both.sum() >= _MIN_BENCHMARKS:
            pair = baseline[both], trial[both]
            places = (np.asarray(pd.Series(bhi.round(12)).rank(), dtype=np.float64) for bhi in pair)
            correlations.append(_pearson(*places))
            shifts.append(np.abs(ranks(pair[0]) - ranks(pair[1])).mean())
    return [
        _check(name, setting, "spearman", _mean(np.array(correlations)), _CONSTANT if shifts else _TOO_FEW),
        _check(name, setting, "mean_rank_shift", _mean(np.array(shifts)), _TOO_FEW),
    ]


def _pearson(x: Floats, y: Floats) -> float:
    if len(x) < _MIN_BENCHMARKS or min(x.std(), y.std()) <= ROUNDING:
        return np.nan
    return float(np.corrcoef(x, y)[0, 1])


def _mean(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def _check(name: str, setting: str, measure: str, value: float, why_undefined: str = "") -> Check:
    paper = _PAPER.get((name, setting, measure))
    if np.isnan(value):
        return Check(name, setting, measure, None, paper, why_undefined)
    return Check(name, setting, measure, float(value), paper, "")

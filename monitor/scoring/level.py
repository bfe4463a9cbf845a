"""Today's level: the best score that each benchmark would have if the best known models were run on it.

The *gap* is how far the best of the field is ahead, in capability, of the best that took the benchmark.
The frontier is carried over that gap along a curve that flattens towards the ceiling. Extending the
benchmark's fitted line instead runs far too low near chance and too high near the ceiling.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, wrightomega

from monitor.scoring.capability import Capability
from monitor.scoring.panel import ROUNDING, Floats, Ints, Panel, Scale, from_logit, highest, to_logit

NAMED_MODELS = 3

_NEAR = 0.2  # A model this far behind another in capability weighs 1/e as much in being the best.
_DOUBT_ERRORS = 2  # Taken off each capability, so that a model with a few lucky scores does not lead.
_LINKING_MODELS = 3
# From stale-board trials; docs/results.md has them.
_PACE, _SPREAD, _LUCK = 2.0, 0.6, 0.35
_FLATTEST = 0.01
_Z_90 = float(ndtri(0.9))


@dataclass(frozen=True, eq=False, kw_only=True)
class Levels:
    """Estimates over the panel's benchmarks, as raw scores. NaN where there is none."""

    level: Floats  # The median.
    low: Floats  # The 10% and 90% points.
    high: Floats
    p_outgrown: Floats  # The chance that the level's progress counts as saturation.
    rests_on: Ints  # Benchmarks by NAMED_MODELS: the best models not run on it, or -1.


def estimate_levels(panel: Panel, fit: Capability, saturated: Floats, min_models: Ints) -> Levels:
    """`fit` is that of the panel's field. The two thresholds are given per benchmark."""
    cells, scale, width = fit.cells, Scale.of(panel), len(panel.benchmarks)
    contenders, linked = cells.main_group()
    weight = np.where(contenders, np.exp((fit.capability - _DOUBT_ERRORS * fit.error) / _NEAR), 0)
    run = cells.per_benchmark(weight[cells.model]) / (weight.sum() or 1)
    unrun = np.where(linked, np.maximum(1 - run, 0).round(12), np.nan)
    # Models that took nothing else tell nothing of how this benchmark relates to the unrun ones.
    links = cells.per_benchmark((cells.per_model() > 1)[cells.model].astype(float))
    known = linked & (cells.per_benchmark() >= min_models) & ((links >= _LINKING_MODELS) | (unrun == 0))

    start = np.where(known, highest(cells.benchmark, cells.logits, width), np.nan)
    gap = -_NEAR * np.log(np.clip(run, 1e-300, 1))
    likely = _carried(start, _PACE * gap * np.sqrt(np.maximum(fit.slope, _FLATTEST)))
    typical = _raised_to_twins(panel, likely, gap) - start
    # The gain is lognormal, shifted so that an unrun model may also fail to beat the frontier.
    shift = _LUCK * unrun
    size = np.maximum(typical + shift, ROUNDING**2)
    frontier = panel.frontier()

    def quantile(z: float) -> Floats:
        gain = size * np.exp(_SPREAD * z) - shift
        reached = np.maximum(scale.score(from_logit(start + gain)), frontier)
        return np.where(gain <= ROUNDING, frontier, reached)

    needed = np.maximum(to_logit(saturated) - start + shift, ROUNDING)
    there = known & (scale.progress(frontier) >= saturated - ROUNDING)
    return Levels(
        level=quantile(0),
        low=quantile(-_Z_90),
        high=quantile(_Z_90),
        p_outgrown=np.where(there, 1.0, ndtr(np.log(size / needed) / _SPREAD)),
        rests_on=np.where(known[:, None], _best_unrun(fit, weight), -1),
    )


def _carried(logit: Floats, distance: Floats) -> Floats:
    """Where a logit gets to if it rises, per unit of distance, by the share of the scale still left.

    That makes logit + exp(logit) rise by the distance, which Wright's omega function inverts.
    """
    reached = logit + np.exp(logit) + distance
    return np.asarray(reached - wrightomega(reached))


def _raised_to_twins(panel: Panel, likely: Floats, gap: Floats) -> Floats:
    """Raises a level to that of its twin, where better models were run on the twin."""
    raised = likely.copy()
    for pair in panel.twins:
        if all(name in panel.benchmarks for name in pair):
            fresh, stale = sorted(map(panel.benchmarks.index, pair), key=lambda place: gap[place])
            if gap[stale] > gap[fresh] + _NEAR and likely[fresh] > raised[stale]:
                raised[stale] = likely[fresh]
    return raised


def _best_unrun(fit: Capability, weight: Floats) -> Ints:
    cells = fit.cells
    best_first = np.argsort(-weight, kind="stable")
    # Column p is the model in place p. The extra columns stand for "no more models".
    taken = np.zeros((cells.shape[1], cells.shape[0] + NAMED_MODELS), bool)
    taken[cells.benchmark, np.argsort(best_first)[cells.model]] = True
    models = np.r_[np.where(weight[best_first] > 0, best_first, -1), [-1] * NAMED_MODELS]
    named = np.empty((cells.shape[1], NAMED_MODELS), np.intp)
    for turn in range(NAMED_MODELS):
        place = taken.argmin(axis=1)
        named[:, turn], taken[np.arange(len(taken)), place] = models[place], True
    return named

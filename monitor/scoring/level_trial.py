"""The stale-board trial: hide recent scores, estimate the level, and compare it with what was hidden."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from monitor.errors import UserError
from monitor.scoring.forecast.backtest import Backtest, Record, dated_scores
from monitor.scoring.forecast.forecaster import Forecaster
from monitor.scoring.method import Method
from monitor.scoring.panel import ROUNDING, Bools, Panel, Scale

HIDDEN_DAYS = 270

_ORIGINS_BACK = (240, 120, 0)  # Days before the newest release.
_FOLDS = 5
_SCORES_LEFT, _SCORES_HIDDEN = 5, 3
_NEARLY = 0.05  # An `outgrown` verdict counts as right if the true progress is this near to saturation.


def level_trial(panel: Panel, method: Method, hidden_days: int = HIDDEN_DAYS) -> Backtest:
    """A fifth of the benchmarks go stale at a time, so the rest still show what the new models can do."""
    dated = dated_scores(panel)
    newest = int(dated.released[dated.model].max())
    scored = panel.keep(panel.field_cells() & ~np.isnan(panel.progress()))
    cases: list[Record] = []
    for origin in (newest - days for days in _ORIGINS_BACK):
        known = scored.keep(~(scored.entered[scored.model] > origin))
        recent = known.released[known.model] > origin - hidden_days
        for fold in range(_FOLDS):
            cases += _cases(known, recent & (known.benchmark % _FOLDS == fold), method, origin)
    if not cases:
        raise UserError(
            f"The trial of levels needs a benchmark with {_SCORES_HIDDEN} models from the last {hidden_days} "
            f"days and {_SCORES_LEFT} older ones, and there is none."
        )
    return Backtest(cases=cases, summary=[_summary(pd.DataFrame(cases))])


def _cases(known: Panel, hidden: Bools, method: Method, origin: int) -> Iterator[Record]:
    """Where there is no level, the stale frontier stands in for it."""
    stale, width, scale = known.keep(~hidden), len(known.benchmarks), Scale.of(known)
    levels = Forecaster(stale, method).levels(date.max.toordinal())
    frontier, outcome = stale.frontier(), known.frontier()
    left, gone = (np.bincount(each, minlength=width) for each in (stale.benchmark, known.benchmark[hidden]))
    level, low, high = np.fmax(frontier, [levels.level, levels.low, levels.high])
    stale_progress, true_progress = scale.progress(frontier), scale.progress(outcome)
    for b in np.flatnonzero((left >= _SCORES_LEFT) & (gone >= _SCORES_HIDDEN)):
        limits, chance = method.thresholds_of(known.benchmarks[b]), float(np.nan_to_num(levels.p_outgrown[b]))
        unsaturated = stale_progress[b] < limits.saturated - ROUNDING
        yield {
            "benchmark": known.benchmarks[b],
            "origin": date.fromordinal(origin),
            "frontier": float(frontier[b]),
            "level": float(level[b]),
            "level_low": float(low[b]),
            "level_high": float(high[b]),
            "p_outgrown": chance,
            "outcome": float(outcome[b]),
            "outgrown": bool(unsaturated and chance >= limits.outgrown_probability),
            "nearly_saturated": bool(true_progress[b] >= limits.saturated - _NEARLY - ROUNDING),
        }


def _summary(cases: pd.DataFrame) -> Record:
    stale_error, error = ((cases["outcome"] - cases[each]).abs().mean() for each in ("frontier", "level"))
    below = cases["outcome"] < cases["level_low"] - ROUNDING
    above = cases["outcome"] > cases["level_high"] + ROUNDING
    return {
        "cases": len(cases),
        "frontier_error": float(stale_error),
        "level_error": float(error),
        "error_cut": float(1 - error / stale_error) if stale_error else None,
        "coverage": float((~below & ~above).mean()),
        "below_low": float(below.mean()),
        "above_high": float(above.mean()),
        "outgrown": int(cases["outgrown"].sum()),
        "outgrown_right": int((cases["outgrown"] & cases["nearly_saturated"]).sum()),
    }

"""The outlook's trial: hide recent scores, and compare the outlook with the frontier that all scores give."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from monitor.errors import UserError
from monitor.records import Record
from monitor.scoring.figures import HORIZONS
from monitor.scoring.forecast.backtest import (
    HELD_OUT_FROM,
    Backtest,
    dated_scores,
    last_day,
    month_starts,
    pinball_loss,
)
from monitor.scoring.forecast.forecaster import LEVELS
from monitor.scoring.method import Method
from monitor.scoring.outlook import Outlook
from monitor.scoring.panel import ROUNDING, Bools, Panel, Scale, highest

_HIDDEN = ((0, 0), (135, 0), (270, 0), (0, 90), (0, 180))  # Days of one board, and of the whole field.
_DAYS = (0, *HORIZONS)
_SHOWN = {"level_low": 0.1, "level": 0.5, "level_high": 0.9}
_FOLDS = 5
_ORIGINS = 24
# The frontier shows what the best would score only on a board that people went on running.
_SCORES_HIDDEN, _RECENT_DAYS = 3, 90
_ROOM_LEFT = 0.01


def outlook_trial(panel: Panel, method: Method, hidden_days: int | None = None) -> Backtest:
    """From the first of each month. `hidden_days` takes the place of the usual spans."""
    dated = dated_scores(panel)
    end = last_day(dated)
    spans = _HIDDEN if hidden_days is None else dict.fromkeys(((hidden_days, 0), (0, hidden_days)))
    scored = panel.keep(panel.field_cells())
    cases = [
        case | {"board_hidden": of_board, "field_hidden": of_field}
        for origin in month_starts(dated, end)[-_ORIGINS:]
        for of_board, of_field in spans
        for boards, seen in _what_is_seen(scored, origin, of_board, of_field)
        for case in _cases(scored, method, boards, seen, origin, end)
    ]
    if not cases:
        raise UserError(
            f"The trial of the outlook needs a benchmark with {method.thresholds.min_models} dated models "
            f"before a month's start or the hidden days, and {_SCORES_HIDDEN} later ones. There is none."
        )
    table = pd.DataFrame(cases)
    later = table["origin"] >= HELD_OUT_FROM
    periods = {"all": table, f"before {HELD_OUT_FROM.year}": table[~later], "later": table[later]}
    return Backtest(cases=cases, summary=[_summary(*one) for one in periods.items() if len(one[1])])


def _what_is_seen(panel: Panel, origin: int, of_board: int, of_field: int) -> Iterator[tuple[Bools, Bools]]:
    """The boards on trial and the cells left. A fifth go stale at a time, so the rest show the new models."""
    folds = _FOLDS if of_board else 1
    is_recent = (panel.released[panel.model] > origin - of_board) & (of_board > 0)
    for fold in range(folds):
        boards = np.arange(len(panel.benchmarks)) % folds == fold
        yield boards, (panel.since <= origin - of_field) & ~(is_recent & boards[panel.benchmark])


def _cases(
    panel: Panel, method: Method, boards: Bools, seen: Bools, origin: int, end: int
) -> Iterator[Record]:
    known, width, scale = panel.keep(seen), len(panel.benchmarks), Scale.of(panel)
    outlook, frontier = Outlook(known, method, origin), known.frontier()
    levels, chances = outlook.levels(_DAYS, LEVELS), outlook.chance(_DAYS)
    boards = boards & ~np.isnan(chances[:, -1]) & (scale.progress(frontier) < 1 - _ROOM_LEFT)
    hidden = panel.keep(~seen & ~np.isnan(panel.released[panel.model] + panel.score))
    for place, days in enumerate(days for days in _DAYS if origin + days <= end):
        new = hidden.until(origin + days)
        outcome = np.fmax(frontier, new.frontier())
        is_run = highest(new.benchmark, new.released[new.model], width) >= origin + days - _RECENT_DAYS
        is_run &= np.bincount(new.benchmark, minlength=width) >= _SCORES_HIDDEN
        before, after = scale.progress(frontier), scale.progress(outcome)
        losses = pinball_loss(outcome, levels[:, place], LEVELS)
        for b in np.flatnonzero(boards & is_run):
            limits = method.thresholds_of(panel.benchmarks[b])
            is_open = before[b] < limits.saturated - ROUNDING
            yield {
                "benchmark": panel.benchmarks[b],
                "origin": date.fromordinal(origin),
                "days": days,
                "frontier": float(frontier[b]),
                **{name: float(levels[b, place, LEVELS.index(share)]) for name, share in _SHOWN.items()},
                "p_outgrown": float(chances[b, place]),
                "outcome": float(outcome[b]),
                "loss": float(losses[b]),
                "outgrown": bool(is_open and not days and chances[b, 0] >= limits.outgrown_probability),
                "saturated": bool(after[b] >= limits.saturated - ROUNDING),
            }


def _summary(period: str, cases: pd.DataFrame) -> Record:
    stale_error, error = ((cases["outcome"] - cases[each]).abs().mean() for each in ("frontier", "level"))
    below = cases["outcome"] < cases["level_low"] - ROUNDING
    above = cases["outcome"] > cases["level_high"] + ROUNDING
    return {
        "period": period,
        "cases": len(cases),
        "loss": float(cases["loss"].mean()),
        "frontier_error": float(stale_error),  # It is also the loss of "nothing changes".
        "level_error": float(error),
        "error_cut": float(1 - error / stale_error) if stale_error else None,
        "coverage": float((~below & ~above).mean()),
        "below_low": float(below.mean()),
        "above_high": float(above.mean()),
        "outgrown": int(cases["outgrown"].sum()),
        "outgrown_right": int((cases["outgrown"] & cases["saturated"]).sum()),
    }

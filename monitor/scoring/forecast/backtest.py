"""Forecasts and warnings set against what followed: replayed from past days, or as they were recorded."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from monitor.errors import UserError
from monitor.records import Record
from monitor.scoring.figures import HORIZONS, QUANTILES, field_at
from monitor.scoring.forecast.forecaster import LEVELS, Forecaster, Forecasts
from monitor.scoring.history import reconstruct
from monitor.scoring.method import Method
from monitor.scoring.panel import ROUNDING, Floats, Panel, Scale, highest

_FIRST_ORIGIN = date(2025, 1, 1)  # The prior rests on what came before.
_LATER_FROM = date(2025, 7, 1)  # Progress sped up around then, so the two periods are also scored apart.
HELD_OUT_FROM = date(2026, 1, 1)  # No constant of the outlook or the warnings was chosen on later origins.
_CASE_MODELS = 5
_CASE_IDLE_DAYS = 180
_STRAY_DAYS = 365
_LATE_DAYS = 10
_RESAMPLES = 2000
_NOTICE_DAYS = 30
_PATIENCE_DAYS = 365


@dataclass(frozen=True, kw_only=True)
class Backtest:
    cases: list[Record]
    summary: list[Record]  # One for each period and horizon that has cases.


def backtest(
    panel: Panel, method: Method, progress: Callable[[int, int], None] | None = None, *, withheld: int = 0
) -> Backtest:
    """Forecast from the first of each month, without the scores of the `withheld` days before it.

    `progress` is told the steps done and their total.
    """
    dated = dated_scores(panel)
    end = last_day(dated)
    origins = _origins(dated, end, withheld)
    forecaster = Forecaster(panel, method)
    cases: list[Record] = []
    for done, origin in enumerate(origins, 1):
        seen = origin - withheld
        cases += _cases(panel, dated, method, (seen, origin, end), forecaster.at(seen, origin))
        if progress:
            progress(done, len(origins))
    return Backtest(cases=cases, summary=_summary(cases))


def dated_scores(panel: Panel) -> Panel:
    """The cells that a trial can place in time."""
    usable = ~np.isnan(panel.progress() + panel.released[panel.model])
    dated = panel.keep(usable & panel.field_cells())
    if not len(dated.since):
        raise UserError("A backtest needs bounded scores of models with release dates, and there are none.")
    return dated


def score_recorded(recorded: pd.DataFrame, today: int) -> list[Record]:
    """One record for each horizon at which some stored forecast has come due.

    `recorded` has a row per benchmark and `day` (an ordinal), with `frontier`, `saturation_score` and, for
    each horizon, the likes of `q10_30`, `q50_30`, `q90_30` and `p_saturated_30`. The outcome is the frontier
    of the first row from the due day on. If nothing was recorded around then, the forecast is not scored.
    """
    if recorded.empty:
        return []
    rows = recorded[recorded["day"] <= today].dropna(subset="frontier").astype({"day": "int64"})
    rows = rows.sort_values("day")
    outcomes = rows[["benchmark", "day", "frontier"]].rename(columns={"day": "due", "frontier": "outcome"})
    records = []
    for days in HORIZONS:
        columns = [field_at(name, days) for name in QUANTILES]
        made = rows.assign(due=rows["day"] + days, p_saturated=rows[field_at("p_saturated", days)])
        due = pd.merge_asof(
            made, outcomes, on="due", by="benchmark", direction="forward", tolerance=_LATE_DAYS
        )
        due = due.dropna(subset=[*columns, "outcome"])
        if due.empty:
            continue
        quantiles = due[columns].to_numpy(float)
        records.append({"days": days, **_scores(due, quantiles, list(QUANTILES.values()))})
    return records


def last_day(dated: Panel) -> int:
    """The last day with a new score. One model dated far past the rest must not add quiet years."""
    last = dated.since.max()
    others = dated.since[~np.isin(dated.model, dated.model[dated.since == last][:1])]
    return int(others.max() if len(others) and last - others.max() > _STRAY_DAYS else last)


def month_starts(dated: Panel, end: int) -> list[int]:
    months = range(date.fromordinal(int(dated.since.min())).year * 12, (date.fromordinal(end).year + 1) * 12)
    return [day for month in months if (day := date(month // 12, month % 12 + 1, 1).toordinal()) <= end]


def pinball_loss(outcome: Floats, quantiles: Floats, levels: Sequence[float]) -> Floats:
    """Doubled, so that for a single value it is the distance from the outcome."""
    error = outcome[:, None] - quantiles
    return np.asarray(2 * (error * (np.array(levels) - (error < 0))).mean(axis=1))


def _origins(dated: Panel, end: int, withheld: int) -> list[int]:
    """The months that have a case: those from _FIRST_ORIGIN, or all of them if the data ends too early."""
    due = month_starts(dated, end - HORIZONS[0])
    usable = [day for day in due if day >= _FIRST_ORIGIN.toordinal() and _live(dated, day - withheld)]
    usable = usable or [day for day in due if _live(dated, day - withheld)]
    if not usable:
        raise UserError(
            f"The scores span too little for a backtest. It needs a month that starts with {_CASE_MODELS} "
            f"dated models on one benchmark, one from the last {_CASE_IDLE_DAYS} days, and a release at "
            f"least {withheld + HORIZONS[0]} days later. The data ends on {date.fromordinal(end)}."
        )
    return usable


def _live(dated: Panel, origin: int) -> list[int]:
    known = dated.until(origin)
    width = len(known.benchmarks)
    enough = np.bincount(known.benchmark, minlength=width) >= _CASE_MODELS
    recent = highest(known.benchmark, known.released[known.model], width) >= origin - _CASE_IDLE_DAYS
    return np.flatnonzero(enough & recent).tolist()


def _cases(
    panel: Panel, dated: Panel, method: Method, when: tuple[int, int, int], forecasts: Forecasts
) -> Iterator[Record]:
    """`when` is the last day whose scores were seen, the origin, and the end of the data."""
    (seen, origin, end), scale = when, Scale.of(panel)
    frontiers, known = panel.until(seen).frontier(), dated.until(seen)
    # An undated score that turns up later says nothing about when the frontier moved.
    outcomes = [np.fmax(frontiers, dated.until(origin + days).frontier()) for days in HORIZONS]
    for b in _live(dated, seen):
        name, frontier, declined = panel.benchmarks[b], float(frontiers[b]), forecasts.declined[b]
        ceiling = float(panel.ceiling[b])
        saturation_score = float(scale[b].score(np.array(method.thresholds_of(name).saturated)))
        own = known.benchmark == b
        pace = _record_pace(known.released[known.model[own]], known.score[own])
        for h, days in enumerate(HORIZONS):
            if origin + days > end:
                break
            yield {
                "benchmark": name,
                "origin": date.fromordinal(origin),
                "days": days,
                "quantiles": [frontier] * len(LEVELS) if declined else forecasts.quantiles[b, h].tolist(),
                "p_saturated": float(
                    frontier >= saturation_score - ROUNDING if declined else forecasts.p_saturated[b, h]
                ),
                "frontier": frontier,
                "outcome": float(outcomes[h][b]),
                "declined": declined,
                "saturation_score": saturation_score,
                "straight_line": max(frontier, min(frontier + pace * (origin - seen + days), ceiling)),
            }


def _record_pace(released: Floats, score: Floats) -> float:
    """The least-squares slope per day through the scores that were the best so far."""
    order = np.lexsort((-score, released))
    record = order[np.diff(np.maximum.accumulate(score[order]), prepend=-np.inf) > 0]
    days = released[record] - released[record].mean()
    return float(days @ score[record] / (days @ days)) if len(record) > 1 else 0.0


def _summary(cases: list[Record]) -> list[Record]:
    table = pd.DataFrame(cases)
    later = table["origin"] >= _LATER_FROM
    periods = {"all": table, f"before {_LATER_FROM:%Y-%m}": table[~later], "later": table[later]}
    return [
        {
            "period": period,
            "days": days,
            **_scores(group, np.array(group["quantiles"].tolist()), LEVELS),
            "declined": int((group["declined"] != "").sum()),
            "straight_line_error": float((group["outcome"] - group["straight_line"]).abs().mean()),
        }
        for period, rows in periods.items()
        for days in HORIZONS
        if len(group := rows[rows["days"] == days])
    ]


def _scores(cases: pd.DataFrame, quantiles: Floats, levels: Sequence[float]) -> Record:
    """Skill and calibration. Skill is None if no frontier moved, the Brier score if all were saturated."""
    frontier, outcome, target, chance = (
        cases[["frontier", "outcome", "saturation_score", "p_saturated"]].to_numpy(float).T
    )
    error, loss = outcome[:, None] - quantiles, pinball_loss(outcome, quantiles, levels)
    unchanged = np.abs(outcome - frontier)
    above, below = error[:, levels.index(0.9)] > ROUNDING, error[:, levels.index(0.1)] < -ROUNDING
    low, high = _skill_interval(cases["benchmark"], loss, unchanged)
    # A benchmark that was saturated already is no test of the probability.
    unsaturated = frontier < target - ROUNDING
    crossed, chance = (outcome >= target - ROUNDING)[unsaturated], chance[unsaturated]
    return {
        "cases": len(cases),
        "loss": float(loss.mean()),
        "no_change_loss": float(unchanged.mean()),
        "skill": float(1 - loss.sum() / unchanged.sum()) if unchanged.any() else None,
        "skill_low": low,
        "skill_high": high,
        "above_q90": float(above.mean()),
        "coverage": float((~above & ~below).mean()),
        "brier": float(((chance - crossed) ** 2).mean()) if len(crossed) else None,
        "no_change_brier": float(crossed.mean()) if len(crossed) else None,
        "saturations_expected": float(chance.sum()),
        "saturations": int(crossed.sum()),
    }


def _skill_interval(
    benchmarks: "pd.Series[str]", loss: Floats, unchanged: Floats
) -> tuple[float, float] | tuple[None, None]:
    """The 95% interval of the skill, from resampling whole benchmarks, whose cases overlap."""
    group, names = pd.factorize(benchmarks, sort=True)
    if len(names) < 2 or not unchanged.any():
        return None, None
    draws = np.random.default_rng(0).integers(len(names), size=(_RESAMPLES, len(names)))
    ours, theirs = (np.bincount(group, each)[draws].sum(axis=1) for each in (loss, unchanged))
    low, high = np.quantile(1 - ours[theirs > 0] / theirs[theirs > 0], [0.025, 0.975])
    return float(low), float(high)


def warning_record(panel: Panel, method: Method) -> list[Record]:
    """How often a warning came ahead of saturation, and how often saturation followed a warning.

    There is a record for the `nearing` condition and one for its threshold of progress alone.
    """
    end = last_day(dated_scores(panel))
    history = reconstruct(panel, method, end, Forecaster(panel, method))
    thresholds = {name: method.thresholds_of(name) for name in history["benchmark"].unique()}

    def reaches(column: str, threshold: str) -> "pd.Series[bool]":
        limits = {name: getattr(each, threshold) for name, each in thresholds.items()}
        return history[column] >= history["benchmark"].map(limits) - ROUNDING

    def first_day(holds: "pd.Series[bool]") -> dict[str, int]:
        return {str(name): day for name, day in history[holds].groupby("benchmark")["day"].min().items()}

    judged = history["verdict"] != "insufficient"
    opened, crossed = first_day(judged), first_day(reaches("progress", "saturated"))
    rules = {
        "nearing": history["conditions"].str.contains("nearing"),
        "level alone": judged & reaches("progress", "nearing"),
    }
    return [
        {"rule": rule, **warning_counts(opened, first_day(holds), crossed, end)}
        for rule, holds in rules.items()
    ]


def warning_counts(
    opened: Mapping[str, int],
    warned: Mapping[str, int],
    crossed: Mapping[str, int],
    end: int,
    period: Container[int] = range(date.max.toordinal()),
) -> dict[str, int]:
    """Counts of the period's warnings and crossings, from each benchmark's first day of either."""
    never = end + _PATIENCE_DAYS + 1
    foreseeable = [
        name
        for name, day in crossed.items()
        if day in period and day - opened.get(name, never) >= _NOTICE_DAYS
    ]
    waits = {name: crossed.get(name, never) - day for name, day in warned.items()}
    early = [name for name, day in warned.items() if day in period and waits[name] > 0]
    settled = [name for name in early if name in crossed or end - warned[name] > _PATIENCE_DAYS]
    return {
        "crossings": len(foreseeable),
        "crossings_warned": sum(waits.get(name, 0) >= _NOTICE_DAYS for name in foreseeable),
        "warnings": len(settled),
        "warnings_true": sum(waits[name] <= _PATIENCE_DAYS for name in settled),
        "unsettled": len(early) - len(settled),
    }

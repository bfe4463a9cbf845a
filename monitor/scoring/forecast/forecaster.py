"""Forecasts of each benchmark's published record, from the scores that count on a given day."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from monitor.scoring.capability import Capability
from monitor.scoring.figures import HORIZONS
from monitor.scoring.forecast.hurdle import PRIOR, Cases, Hurdle, design
from monitor.scoring.forecast.signals import Signals, Timeline
from monitor.scoring.method import Method
from monitor.scoring.outlook import Outlook
from monitor.scoring.panel import (
    ROUNDING,
    Bools,
    Floats,
    Panel,
    Scale,
    dormancy_anchor,
    from_logit,
    highest,
    to_logit,
)

LEVELS = tuple(step / 20 for step in range(1, 20))  # The quantiles that a forecast holds.

_DATE_CHANCES = (0.1, 0.5, 0.9)
_MOST_UNOBSERVED_DAYS = 730  # Evidence that is older still counts as this old.
_DATE_STEPS = np.r_[0, np.geomspace(3, _MOST_UNOBSERVED_DAYS + HORIZONS[-1], 20)]  # Days from the evidence.

_STEP_DAYS = 15  # Between past cases, and between fits.
_CASE_DAYS = (30, 90, 180)
_MEMORY_DAYS = 900
_HALF_LIFE_DAYS = 365
# A past case is used if its board was live and had room to move.
_CASE_MODELS = 5
_CASE_IDLE_DAYS = 270
_CASE_PROGRESS = 0.99


@dataclass(frozen=True, eq=False, kw_only=True)
class Forecasts:
    """Arrays over the panel's benchmarks. The first three are NaN for a declined benchmark."""

    quantiles: Floats  # Benchmarks by HORIZONS by LEVELS, as raw scores.
    p_saturated: Floats  # Benchmarks by HORIZONS.
    # Whole days from today to the 10%, 50% and 90% points; NaN if not within the last horizon.
    # Negative if that day passed unobserved.
    days_to_saturation: Floats
    declined: list[str]  # The reason, or "".
    latest_evidence: float  # The day of the newest evidence in the whole field.
    outlook: Outlook


class Forecaster:
    """Learns from the panel's own past. Keep one for many days: they share their fits."""

    def __init__(self, panel: Panel, method: Method) -> None:
        self._panel, self._method = panel, method
        self._scale = Scale.of(panel)
        self._field = panel.keep(panel.field_cells())
        self._timeline = Timeline(panel)
        thresholds = [method.thresholds_of(name) for name in panel.benchmarks]
        self._saturated = np.array([each.saturated for each in thresholds])
        self._min_models = np.array([each.min_models for each in thresholds])
        self._dormant_days = np.array([each.dormant_days for each in thresholds])
        self._starts: dict[int, tuple[Bools, Floats, Floats]] = {}
        self.cases_by_end: dict[int, Cases] = {}  # Each follows from the scores that count by its day.
        self._fits: dict[int, Hurdle] = {}

    def capability(self, day: int) -> Capability:
        return self._timeline.fit(day)

    def at(self, day: int, today: int | None = None) -> Forecasts:
        """`day` selects the scores. Horizons count from `today`, which is `day` unless given.

        The days from the newest evidence to today have passed unobserved, so they lengthen every horizon.
        """
        known, today = self._panel.until(day), day if today is None else today
        frontier, width = known.frontier(), len(known.benchmarks)
        outlook = Outlook(known, self._method, today)
        signals = self._timeline.signals(day, to_logit(self._scale.progress(frontier)))
        declined = self._declined(day, signals, frontier)
        taken = declined == ""
        quantiles = np.full((width, len(HORIZONS), len(LEVELS)), np.nan)
        p_saturated = np.full((width, len(HORIZONS)), np.nan)
        days = np.full((width, len(_DATE_CHANCES)), np.nan)
        if taken.any():
            unobserved = np.maximum(today - signals.observed_until(), 0)[:, None]
            most = outlook.chance(_DATE_STEPS[1:] - unobserved)
            quantiles[taken], p_saturated[taken], days[taken] = self._forecast(
                signals, taken, frontier[taken], unobserved[taken], most[taken]
            )
        return Forecasts(
            # The published record cannot be above what the best models would score.
            quantiles=np.minimum(quantiles, outlook.levels(HORIZONS, LEVELS)),
            p_saturated=np.minimum(p_saturated, outlook.chance(HORIZONS)),
            days_to_saturation=days,
            declined=declined.tolist(),
            latest_evidence=signals.latest_evidence,
            outlook=outlook,
        )

    def past_cases(self, day: int) -> Cases:
        """The cases that had ended by `day`, the recent ones weighing most."""
        parts = []
        for end in range(day, day - _MEMORY_DAYS, -_STEP_DAYS):
            if end not in self.cases_by_end:
                self.cases_by_end[end] = self._cases_ending(end)
            cases = self.cases_by_end[end]
            parts.append(replace(cases, weight=cases.weight * 0.5 ** ((day - end) / _HALF_LIFE_DAYS)))
        return Cases.join(parts)

    def _forecast(
        self, signals: Signals, taken: Bools, frontier: Floats, unobserved: Floats, most: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The first three fields of `Forecasts`, for those `taken`. `most` caps each step's chance."""
        model, scale = self._fit(signals.latest_evidence), self._scale[taken]
        values = {name: each[taken] for name, each in signals.values.items()}
        progress, saturated = scale.progress(frontier), self._saturated[taken]
        needed = (to_logit(saturated) - to_logit(progress))[:, None]
        there = (progress >= saturated - ROUNDING)[:, None]

        ahead = np.minimum(unobserved, _MOST_UNOBSERVED_DAYS) + HORIZONS
        gains = model.predict(design(values, ahead))
        gain, best = np.maximum.accumulate(gains.quantiles(LEVELS), axis=1), frontier[:, None, None]
        reached = scale[:, None, None].score(from_logit(to_logit(progress)[:, None, None] + gain))
        by_step = model.predict(design(values, np.tile(_DATE_STEPS[1:], (len(needed), 1)))).exceed(needed)
        days = _days_until_likely(np.minimum(by_step, most))
        return (
            np.where(gain > 0, np.maximum(reached, best), best),
            np.where(there, 1.0, np.maximum.accumulate(gains.exceed(needed), axis=1)),
            np.where(there, 0.0, np.where(days <= ahead[:, -1:], days - unobserved, np.nan)),
        )

    def _declined(self, day: int, signals: Signals, frontier: Floats) -> NDArray[np.str_]:
        field = self._field.until(day)
        cutoff = dormancy_anchor(field, day) - self._dormant_days
        last_run = highest(field.benchmark, field.released_or_run[field.model], len(frontier))
        thin = signals.dated < np.maximum(self._min_models, 1)
        reasons = {
            "unbounded scale": np.isnan(self._scale.span),
            "no dates": (signals.dated == 0) & ~np.isnan(frontier),
            "dormant board": ~thin & (last_run < cutoff),
            "thin evidence": thin | (signals.newest < cutoff),  # Or alive through undated models only.
        }
        return np.select(list(reasons.values()), list(reasons), "")

    def _fit(self, latest_evidence: float) -> Hurdle:
        if np.isnan(latest_evidence):  # Only the user's own models have dates.
            return PRIOR
        day = int(latest_evidence) // _STEP_DAYS * _STEP_DAYS
        if day not in self._fits:
            self._fits[day] = PRIOR.updated(self.past_cases(day))
        return self._fits[day]

    def _cases_ending(self, end: int) -> Cases:
        outcome = self._timeline.frontier(end)
        parts = []
        for place, days in enumerate(_CASE_DAYS):
            live, frontier, terms = self._start(end - days)
            # Cases overlap, the long ones most, so each is only a part of an independent one.
            weight = np.full(len(frontier), _STEP_DAYS / np.sqrt(_CASE_DAYS[0] * days))
            parts.append(Cases(terms[:, place], outcome[live] - frontier, weight))
        return Cases.join(parts)

    def _start(self, day: int) -> tuple[Bools, Floats, Floats]:
        """The benchmarks that were live on `day`, their frontiers as logits, and their terms by horizon."""
        if day not in self._starts:
            frontier = self._timeline.frontier(day)
            signals = self._timeline.signals(day, frontier)
            live = (
                signals.in_field
                & (signals.dated >= _CASE_MODELS)
                & (signals.newest >= day - _CASE_IDLE_DAYS)
                & (from_logit(frontier) < _CASE_PROGRESS)
            )
            ahead = np.full((live.sum(), 1), day - signals.latest_evidence) + _CASE_DAYS
            terms = design({name: values[live] for name, values in signals.values.items()}, ahead)
            self._starts[day] = live, frontier[live], terms
        return self._starts[day]


def _days_until_likely(chances: Floats) -> Floats:
    """Whole days from the evidence until the chance gets to each of _DATE_CHANCES, from its value by step."""
    chances = np.maximum.accumulate(chances, axis=1)
    before = np.column_stack([np.zeros(len(chances)), chances[:, :-1]])
    wanted = np.array(_DATE_CHANCES)[:, None, None]
    # The share of each step that passes before the chance gets to the wanted one.
    passed = ((wanted - before) / np.maximum(chances - before, ROUNDING)).clip(0, 1)
    return np.where(chances[:, -1:] >= _DATE_CHANCES, np.ceil(passed @ np.diff(_DATE_STEPS)).T, np.nan)

"""What the scores that count on a day say about each benchmark, as the signals that the model reads."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from monitor.scoring.capability import Capability, fit_field
from monitor.scoring.panel import (
    PADDING,
    Bools,
    Floats,
    Ints,
    Panel,
    from_logit,
    highest,
    lowest,
    to_logit,
)

_STRAY_DAYS = 30  # The newest release counts as at most this much later than the second-newest.


@dataclass(frozen=True, eq=False, kw_only=True)
class Signals:
    """Arrays over benchmarks. The signals of one without dated scores mean nothing."""

    latest_evidence: float  # The day of the field's newest evidence. NaN without dates.
    dated: Ints  # The number of dated models.
    newest: Floats  # The release day of the newest.
    in_field: Bools  # False if only the user's own models were run on it.
    values: dict[str, Floats]

    def observed_until(self) -> Floats:
        """The day up to which each benchmark was watched. Only a private one can be ahead of the field."""
        return np.where(self.in_field, self.latest_evidence, np.fmax(self.latest_evidence, self.newest))


class Timeline:
    """The dated scores that forecasts rest on, in the order in which they come to count."""

    def __init__(self, panel: Panel) -> None:
        self._arrivals = np.unique(panel.since)
        logits = to_logit(panel.progress())
        usable = np.flatnonzero(np.isfinite(logits + panel.released[panel.model]) & panel.field_cells())
        order = usable[np.argsort(panel.since[usable], kind="stable")]
        self._cells, self._logits = panel.keep(order), logits[order]
        # While other models came out, a cohort without a new one was observed and did not move.
        self._latest_evidence = [_LatestEvidence(each) for each in (panel, panel.chosen_from) if each]
        self._fit_until = lru_cache(2)(lambda day: fit_field(panel.until(day)))

    def fit(self, day: float) -> Capability:
        """The field's capability, from the scores that count by `day`."""
        return self._fit_until(self._arrivals[self._arrivals <= day].max(initial=-np.inf))

    def frontier(self, day: float) -> Floats:
        """Each benchmark's best dated score by `day`, as a logit."""
        count = self._count(day)
        return self._highest(self._cells.benchmark[:count], self._logits[:count])

    def signals(self, day: float, frontier: Floats) -> Signals:
        """`frontier` is a logit, which an undated score may hold."""
        cells, count, fit = self._cells, self._count(day), self.fit(day)
        model, benchmark, logits = cells.model[:count], cells.benchmark[:count], self._logits[:count]
        width, public = len(cells.benchmarks), cells.in_field[model]
        in_field = np.bincount(benchmark, public, width) > 0
        field = np.flatnonzero(np.bincount(model[public]))
        latest_evidence = float(np.fmax.reduce([each.on(day) for each in self._latest_evidence]))
        age = np.maximum(latest_evidence - cells.released, 0)

        capability = fit.capability
        prominence = np.exp(2 * capability - age / 180)
        leaders = np.bincount(benchmark, prominence[model], width) / (prominence[field].sum() or 1)
        of_fit = {
            "leaders": np.log(leaders + 0.05),
            "steepness": np.log(np.maximum(fit.slope, 0.1)),
            "surprise": (frontier - fit.line(self._highest(benchmark, capability[model]))).clip(-1, 1),
        }
        record = logits == self._highest(benchmark, logits)[benchmark]
        beaten = logits < frontier[benchmark]
        headroom = 1 + PADDING - from_logit(frontier)
        lead = np.nan_to_num(frontier - self._highest(benchmark[beaten], logits[beaten]))
        return Signals(
            latest_evidence=latest_evidence,
            dated=np.bincount(benchmark, minlength=width),
            newest=self._highest(benchmark, cells.released[model]),
            in_field=in_field,
            values={
                "headroom": np.log(headroom),
                "room": np.log(np.minimum(headroom, 0.5)),
                "record_lead": lead.clip(0, 1.5),
                "record_age": np.minimum(self._highest(benchmark[record], age[model[record]]) / 365, 2),
                "youth": np.exp(-self._highest(benchmark, age[model]) / 365),
                **{name: np.where(in_field, values, np.nan) for name, values in of_fit.items()},
            },
        )

    def _count(self, day: float) -> int:
        return int(np.searchsorted(self._cells.since, day, side="right"))

    def _highest(self, benchmark: Ints, values: Floats) -> Floats:
        return highest(benchmark, values, len(self._cells.benchmarks))


class _LatestEvidence:
    """The day up to which the field of a panel was observed, as known on each day."""

    def __init__(self, panel: Panel) -> None:
        dated = panel.in_field[panel.model] & ~np.isnan(panel.released[panel.model])
        field = panel.keep(dated & ~np.isnan(panel.progress()))
        self._released, self._arrivals = panel.released, np.unique(field.since)
        self._first_scored = lowest(field.model, field.since, len(panel.models))

    def on(self, day: float) -> float:
        newest = np.sort(self._released[self._first_scored <= day])[-2:]
        if not len(newest):
            return np.nan
        # Never past the last arrival, or a fit on that day would see scores that do not count yet.
        return float(min(newest[-1], newest[0] + _STRAY_DAYS, self._arrivals[self._arrivals <= day][-1]))

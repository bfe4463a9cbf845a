"""Cells sorted by benchmark and then score, so that pair counts and percentiles need no loop."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from monitor.scoring.panel import Bools, Floats, Ints, Panel, of_field

_UNBOUNDED_STRETCH = 1.25


@dataclass(frozen=True, eq=False)
class Ladder:
    """Cells sorted by benchmark and score. Subsets stay sorted, so one sort serves every day."""

    width: int  # The number of benchmarks in the panel.
    cell: Ints  # Positions in the panel.
    model: Ints
    benchmark: Ints
    score: Floats

    @classmethod
    def of(cls, panel: Panel, score: Floats) -> Self:
        # Among equal scores the earliest model stands highest: it set the record.
        order = np.lexsort((-panel.model, -panel.since, score, panel.benchmark))
        cell = order[~np.isnan(score[order])]
        return cls(len(panel.benchmarks), cell, panel.model[cell], panel.benchmark[cell], score[cell])

    def keep(self, wanted: Bools) -> Self:
        at = np.flatnonzero(wanted)
        return type(self)(self.width, self.cell[at], self.model[at], self.benchmark[at], self.score[at])

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.benchmark, minlength=self.width)

    @cached_property
    def ends(self) -> Ints:
        return np.cumsum(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        return self.ends - self.sizes

    def total(self, values: NDArray[Any]) -> Floats:
        """The sum of one value per cell, for each benchmark."""
        return np.bincount(self.benchmark, values, self.width).astype(np.float64, copy=False)

    def top(self, values: NDArray[Any], places: int) -> Floats:
        """One value per cell, laid out as benchmarks by their best `places` cells; NaN where they run out."""
        place = np.arange(places)
        filled = place < self.sizes[:, None]
        table = np.full((self.width, places), np.nan)
        table[filled] = values[(self.ends[:, None] - 1 - place)[filled]]
        return table

    def extremes(self) -> tuple[Floats, Floats]:
        """Each benchmark's lowest and highest score."""
        scores = np.append(self.score, np.nan)
        filled = self.sizes > 0
        return scores[np.where(filled, self.starts, -1)], scores[np.where(filled, self.ends - 1, -1)]

    def first_above(self, offset: Floats | float) -> Ints:
        """For each cell, the position of the first on its benchmark to exceed its score plus `offset`."""
        position = np.searchsorted(self._keys, self._keys + offset, side="right")
        return np.minimum(position, self.ends[self.benchmark])

    @cached_property
    def _keys(self) -> Floats:
        stride = 1 + self.score.max(initial=0) - self.score.min(initial=0)
        keys: Floats = self.benchmark * stride + self.score
        return keys


@dataclass(frozen=True, eq=False)
class Ladders:
    """A panel's sorted cells twice: `plain` without optional tools, and `tooled` with them."""

    panel: Panel
    plain: Ladder
    tooled: Ladder

    @classmethod
    def of(cls, panel: Panel) -> Self:
        return cls(panel, Ladder.of(panel, panel.score), Ladder.of(panel, panel.tool_score))

    def until(self, day: float) -> Self:
        """The cells that count on `day`, with unbounded scores turned into fractions of that day's best."""
        counts = self.panel.since <= day
        plain, tooled = (ladder.keep(counts[ladder.cell]) for ladder in (self.plain, self.tooled))
        if not self.panel.bounded.all():
            lows, highs = zip(plain.extremes(), tooled.extremes(), strict=True)
            # Dividing by a negative best would turn the order round, so such scales start at their lowest.
            zero = np.where(self.panel.bounded, 0.0, np.fmin(np.fmin(*lows), 0.0))
            span = _UNBOUNDED_STRETCH * (np.fmax(*highs) - zero)
            unit = np.where(self.panel.bounded | ~(span > 0), 1.0, span)
            plain, tooled = (
                replace(ladder, score=(ladder.score - zero[ladder.benchmark]) / unit[ladder.benchmark])
                for ladder in (plain, tooled)
            )
        return type(self)(self.panel, plain, tooled)

    def field_cells(self, ladder: Ladder) -> Bools:
        return of_field(
            self.panel.in_field[ladder.model] | self.panel.is_cohort, ladder.benchmark, ladder.width
        )

    @property  # Not cached: a reference to itself would keep each day's arrays until garbage collection.
    def field(self) -> "Ladders":
        """Without the user's own models, on the benchmarks that the field was run on."""
        if self.panel.is_cohort or self.panel.in_field.all():
            return self
        tooled = self.tooled.keep(self.field_cells(self.tooled))
        return Ladders(self.panel, self.plain.keep(np.isin(self.plain.cell, tooled.cell)), tooled)

    @property
    def judged(self) -> "Ladders":
        """The cells that decide a verdict: the field's, and own scores above the field's runner-up."""
        field = self.field
        if field is self:
            return self
        runner_up = np.fmin.reduce(field.plain.top(field.plain.score, 2), axis=1)
        leads = self.plain.score > runner_up[self.plain.benchmark]
        cells = np.union1d(field.tooled.cell, self.plain.cell[leads])
        return Ladders(self.panel, *(one.keep(np.isin(one.cell, cells)) for one in (self.plain, self.tooled)))


def ratio(above: NDArray[Any], below: NDArray[Any], otherwise: float = np.nan) -> Floats:
    """Division that gives `otherwise` wherever the divisor is not positive."""
    result = np.full(np.broadcast(above, below).shape, otherwise)
    np.divide(above, below, out=result, where=below > 0)
    return result

"""One score per model and benchmark, as arrays, with their scale and the window of recent models.

Days are `date.toordinal()` numbers, NaN when unknown.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

ROUNDING = 1e-9  # Two figures this close are the same figure.
_UNIX_EPOCH_ORDINAL = 719163
PADDING = 0.02  # Keeps the logits of chance and of the ceiling finite.
_ANCHOR_PLACE = 5  # So that a few stray dates cannot move the window.


class Edition(NamedTuple):
    """A later issue of the same task. It need not have scores."""

    of: str
    id: str
    released: float
    reported: tuple[float, ...] = ()  # The day on which each publisher first did.
    unknown_until: float = -np.inf  # Before this day its scores say nothing of the older edition.


class Noticed(NamedTuple):
    """The days on which a notice makes a condition hold."""

    benchmark: str
    condition: str
    start: float
    end: float = np.inf  # The first day on which it no longer does.
    is_about_frontier: bool = False  # It then says nothing of a cohort.


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel:
    """A sparse matrix. A model or benchmark may have no cells left after `keep` or `until`."""

    models: tuple[str, ...]
    released: Floats  # Stated and unflagged. Only these days move the anchor, a slope or a forecast.
    released_or_run: Floats  # `released`, or else the day of its first run. These keep a board alive.
    entered: Floats  # For the window: `released_or_run`, or else the day it appeared in this store.
    in_field: Bools  # False for the user's own models, which no public source knows.

    benchmarks: tuple[str, ...]
    benchmark_released: Floats
    chance: Floats
    ceiling: Floats
    items: Floats
    bounded: Bools  # False for ratings and dollars, whose cells keep their own scale.

    model: Ints
    benchmark: Ints
    score: Floats  # Without tools where they are optional; NaN if the model only has a score with them.
    tool_score: Floats  # With tools if there is such a score, else `score`. Never NaN.
    stderr: Floats
    wobble: Floats  # The spread of a training run's late checkpoints; NaN for any other model.
    since: Floats  # The day from which the cell counts in reconstructed history; -inf for always.

    editions: tuple[Edition, ...] = ()  # Those of one benchmark come oldest first.
    notices: tuple[Noticed, ...] = ()
    twins: tuple[tuple[str, str], ...] = ()  # Pairs that set the same task with other items.
    is_cohort: bool = False  # Whether the models are a chosen set, and not all that are known.
    chosen_from: "Panel | None" = None  # The panel of all models, if this one is a cohort's.

    @classmethod
    def from_cells(cls, cells: pd.DataFrame, facts: pd.DataFrame | None = None) -> Self:
        """Build from one row per model and benchmark.

        `cells` needs `model`, `benchmark` and `score`, and may have `tool_score`, `stderr`, `wobble`,
        `in_field` and the dates `released`, `run`, `appeared`, `benchmark_released` and `known` (first seen).
        `facts`, indexed by benchmark, may have `chance`, `ceiling`, `items` and `bounded`.
        """
        model, models = pd.factorize(cells["model"], sort=True)
        benchmark, benchmarks = pd.factorize(cells["benchmark"], sort=True)
        facts = (pd.DataFrame() if facts is None else facts).reindex(benchmarks)
        released, run, appeared = (
            lowest(model, day_numbers(cells, name), len(models)) for name in ("released", "run", "appeared")
        )
        released_or_run = np.where(np.isnan(released), run, released)
        entered = np.where(np.isnan(released_or_run), appeared, released_or_run)
        benchmark_released = lowest(benchmark, day_numbers(cells, "benchmark_released"), len(benchmarks))
        start = np.where(np.isnan(entered[model]), day_numbers(cells, "known"), entered[model])
        score = _numbers(cells, "score")
        tool_score = _numbers(cells, "tool_score")
        since = np.fmax(start, benchmark_released[benchmark])
        return cls(
            models=tuple(map(str, models)),
            released=released,
            released_or_run=released_or_run,
            entered=entered,
            in_field=np.bincount(model, _numbers(cells, "in_field", 1.0), len(models)) > 0,
            benchmarks=tuple(map(str, benchmarks)),
            benchmark_released=benchmark_released,
            chance=_numbers(facts, "chance", 0.0),
            ceiling=_numbers(facts, "ceiling", 1.0),
            items=_numbers(facts, "items"),
            bounded=_numbers(facts, "bounded", 1.0).astype(bool),
            model=model,
            benchmark=benchmark,
            score=score,
            tool_score=np.where(np.isnan(tool_score), score, tool_score),
            wobble=_numbers(cells, "wobble"),
            stderr=_numbers(cells, "stderr"),
            since=np.where(np.isnan(since), -np.inf, since),
        )

    def keep(self, cells: Bools | Ints) -> Self:
        """The same models and benchmarks with only these cells."""
        return replace(
            self,
            model=self.model[cells],
            benchmark=self.benchmark[cells],
            score=self.score[cells],
            tool_score=self.tool_score[cells],
            wobble=self.wobble[cells],
            stderr=self.stderr[cells],
            since=self.since[cells],
        )

    def until(self, day: float) -> Self:
        return self.keep(self.since <= day)

    def field_cells(self) -> Bools:
        """The cells of the field's models, and all cells of a benchmark that only own models were run on.

        In a cohort, every cell.
        """
        return of_field(self.in_field[self.model] | self.is_cohort, self.benchmark, len(self.benchmarks))

    def progress(self) -> Floats:
        """Each cell's `score` as progress. NaN for ratings and dollars."""
        return Scale.of(self)[self.benchmark].progress(self.score)

    def frontier(self) -> Floats:
        """Each benchmark's best `score`; NaN without one."""
        return highest(self.benchmark, self.score, len(self.benchmarks))

    def first_scores(self) -> dict[str, float]:
        """The day from which each benchmark has a score, for those that have any."""
        days = lowest(self.benchmark, self.since, len(self.benchmarks)).tolist()
        return {name: day for name, day in zip(self.benchmarks, days, strict=True) if not np.isnan(day)}

    def undated_cells(self) -> Bools:
        """Those of models of any age, which count only from the day on which they were first seen."""
        return np.isnan(self.entered)[self.model] & np.isfinite(self.since)

    def first_looks(self) -> set[int]:
        """The days on which such models were first seen. What is known changed then, and not the world."""
        cells = self.keep(self.undated_cells())
        days = lowest(cells.model, cells.since, len(self.models))
        return set(map(int, days[~np.isnan(days)]))

    def matrix(self) -> Floats:
        """`score` as models by benchmarks, NaN where there is none."""
        matrix = np.full((len(self.models), len(self.benchmarks)), np.nan)
        matrix[self.model, self.benchmark] = self.score
        return matrix


def of_field(in_field: Bools, benchmark: Ints, benchmarks: int) -> Bools:
    """`Panel.field_cells` for any selection of cells."""
    wanted: Bools = in_field | (np.bincount(benchmark, in_field, benchmarks) == 0)[benchmark]
    return wanted


def _numbers(frame: pd.DataFrame, column: str, default: float = np.nan) -> Floats:
    if column not in frame:
        return np.full(len(frame), default)
    values: Floats = np.asarray(frame[column].astype("float64"), dtype=np.float64)
    return np.where(np.isnan(values), default, values)


def day_numbers(frame: pd.DataFrame, column: str) -> Floats:
    """A column of dates as ordinals; all NaN if the frame lacks it."""
    if column not in frame:
        return np.full(len(frame), np.nan)
    days = pd.to_datetime(frame[column]).to_numpy("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.astype("int64") + _UNIX_EPOCH_ORDINAL)


def highest(group: Ints, values: Floats, groups: int) -> Floats:
    """The largest value of each group; NaN for a group without one."""
    largest = np.full(groups, np.nan)
    np.fmax.at(largest, group, values)
    return largest


def lowest(group: Ints, values: Floats, groups: int) -> Floats:
    return -highest(group, -values, groups)


@dataclass(frozen=True, eq=False)
class Scale:
    """Converts between scores and progress, which runs from chance to the ceiling.

    Verdicts, forecasts and analyses all use it. Index it as an array to pick or reshape its benchmarks.
    """

    chance: Floats
    span: Floats  # From chance to the ceiling. NaN for ratings and dollars, and where there is no range.

    @classmethod
    def of(cls, panel: Panel) -> Self:
        span = panel.ceiling - panel.chance
        return cls(panel.chance, np.where(panel.bounded & (span > 0), span, np.nan))

    def __getitem__(self, index: object) -> Self:
        return type(self)(self.chance[index], self.span[index])  # type: ignore[call-overload]

    def progress(self, scores: Floats) -> Floats:
        """0 at chance, negative below it, and 1 at the ceiling or above."""
        return np.minimum((scores - self.chance) / self.span, 1.0)

    def score(self, progress: Floats) -> Floats:
        return self.chance + progress * self.span


def to_logit(progress: Floats) -> Floats:
    """Progress below 0 counts as 0."""
    return np.asarray(logit(PADDING + (1 - 2 * PADDING) * np.clip(progress, 0, 1)))


def from_logit(logits: Floats) -> Floats:
    """Progress, from 0 to 1."""
    return np.asarray(np.clip((expit(logits) - PADDING) / (1 - 2 * PADDING), 0, 1))


def anchor(panel: Panel, day: float, released_by: float = np.inf) -> float:
    """The fifth-newest release day (the oldest, if fewer) of the field's models scored by `day`, or NaN."""
    scored = np.zeros(len(panel.models), dtype=bool)
    scored[panel.model[panel.since <= day]] = True
    days = panel.released[scored & panel.in_field & (panel.released <= min(day, released_by))]
    if not len(days):
        return np.nan
    place = max(len(days) - _ANCHOR_PLACE, 0)
    return float(np.partition(days, place)[place])


def dormancy_anchor(panel: Panel, day: float) -> float:
    """The anchor without models newer than all that hold a record, so that middling ones age no board."""
    whole = panel.chosen_from or panel
    cells = whole.keep((whole.since <= day) & (whole.in_field & (whole.released <= day))[whole.model])
    best = highest(cells.benchmark, cells.tool_score, len(cells.benchmarks))
    holders = cells.model[cells.tool_score == best[cells.benchmark]]
    return anchor(panel, day, cells.released[holders].max() if len(holders) else np.inf)


def in_window(panel: Panel, day: float, window_days: int | None) -> Bools:
    """Whether each model is in the window. Without a window or an anchor, all are."""
    start = np.nan if window_days is None else anchor(panel, day) - window_days
    if np.isnan(start):
        return np.ones(len(panel.models), dtype=bool)
    return panel.entered >= start

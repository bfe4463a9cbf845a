"""How well a few benchmarks rank models as the whole set does, and the order in which to add them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from monitor.analysis.similarity import similarity
from monitor.analysis.table import MIN_SHARED, Table, completed
from monitor.scoring import Floats, Ints

BY_COVERAGE = "coverage"
_MIN_FILLED = 0.6
_MODELS_WANTED = 20
_FOLDS = 5


def overlapping(table: Table) -> Table:
    """The part of a sparse table that is full enough to compare benchmarks on. It may be empty.

    The emptiest model or benchmark is dropped until 60% of the cells are known. Models go first while there
    are plenty, because every dropped benchmark is one that cannot be chosen.
    """
    table = table.trimmed(2, MIN_SHARED)
    known = table.known
    rows, columns = np.ones(len(table.models), bool), np.ones(len(table.benchmarks), bool)
    taken, takers = known.sum(axis=1), known.sum(axis=0)
    while taken[rows].sum() < _MIN_FILLED * rows.sum() * columns.sum():
        row, column = np.where(rows, taken, np.inf).argmin(), np.where(columns, takers, np.inf).argmin()
        sparser_row = taken[row] / columns.sum() < takers[column] / rows.sum()
        if takers[column] >= MIN_SHARED and (sparser_row or rows.sum() > _MODELS_WANTED):
            rows[row], takers = False, takers - known[row]
        else:
            columns[column], taken = False, taken - known[:, column]
    return table.take(rows, columns).trimmed(2, MIN_SHARED)


def splits(models: int, repeats: int) -> Iterator[list[tuple[Ints, Ints]]]:
    """Per repeat, five 80/20 splits in which every model is held out once."""
    for seed in range(repeats):
        fold = np.random.default_rng(seed).permutation(models) % _FOLDS
        yield [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(_FOLDS)]


def area(sizes: Sequence[int], values: Sequence[float]) -> float:
    """The area under a curve whose sizes are scaled to run from 0 to 1."""
    return float(np.trapezoid(values, sizes) / (sizes[-1] - sizes[0])) if len(sizes) > 1 else values[0]


def correlations(columns: Floats, target: Floats) -> Floats:
    """Pearson's r of each column with the target; 0 for one that does not vary."""
    columns, target = columns - columns.mean(axis=0), target - target.mean()
    spread = np.linalg.norm(columns, axis=0) * np.linalg.norm(target)
    r: Floats = np.clip(target @ columns / np.where(spread > 1e-12, spread, np.inf), -1, 1)
    return r


class Coverage:
    """Pearson's r between models' mean win rates on some columns and on all.

    In a sparse table, a known score is ranked against every model, with estimates standing in for the rivals
    that did not take the benchmark: otherwise one that only strong models took would make them look average.
    Estimates are never averaged in. A model with no score in the subset gets one half, which lowers coverage.
    """

    def __init__(self, progress: Floats) -> None:
        self.progress = progress
        self._known = (~np.isnan(progress)).astype(float)
        self._wins = (
            (scipy.stats.rankdata(completed(progress, skills=1), axis=0) - 1)
            / (len(progress) - 1)
            * self._known
        )
        self.whole = self.win_rates(range(progress.shape[1]))

    def win_rates(self, columns: Sequence[int]) -> Floats:
        return _rates(self._wins[:, columns].sum(axis=1), self._known[:, columns].sum(axis=1))

    def of(self, columns: Sequence[int]) -> float:
        return float(correlations(self.win_rates(columns)[:, None], self.whole)[0])

    def curve(self, order: Sequence[int]) -> Floats:
        rates = _rates(self._wins[:, order].cumsum(axis=1), self._known[:, order].cumsum(axis=1))
        return correlations(rates, self.whole)

    def with_each(self, columns: Sequence[int]) -> Floats:
        """Per column, the coverage of `columns` and that one."""
        wins = self._wins + self._wins[:, columns].sum(axis=1, keepdims=True)
        taken = self._known + self._known[:, columns].sum(axis=1, keepdims=True)
        return correlations(_rates(wins, taken), self.whole)


def _rates(wins: Floats, taken: Floats) -> Floats:
    return np.where(taken > 0, wins / np.maximum(taken, 1), 0.5)


@dataclass(frozen=True, eq=False)
class Search:
    """Greedy search: add the column that gains most for its cost."""

    coverage: Coverage
    method: str
    target: float
    required: Sequence[int]
    optional: Sequence[int]
    costs: Floats

    def subset(self) -> list[int]:
        """The first to reach the target, or the last that any column improves. No pick lowers coverage."""
        chosen = list(self.required)
        while not self._reaches(chosen) and len(better := self._improving(chosen)):
            chosen.append(self._next(chosen, better))
        if self.method == BY_COVERAGE:
            # Later picks can make an earlier one needless.
            for column in sorted(chosen[len(self.required) :], key=lambda column: -self.costs[column]):
                rest = [other for other in chosen if other != column]
                chosen = rest if self._reaches(rest) and self._only_rises(rest) else chosen
        return chosen

    def order(self) -> list[int]:
        """Every column that may be chosen, the subset first."""
        chosen = self.subset()
        while len(chosen) < len(self.required) + len(self.optional):
            chosen.append(self._next(chosen, np.setdiff1d(self.optional, chosen).astype(int)))
        return chosen

    def _improving(self, chosen: Sequence[int]) -> Ints:
        left = np.setdiff1d(self.optional, chosen).astype(int)
        return left[self.coverage.with_each(chosen)[left] > self.coverage.of(chosen)] if chosen else left

    def _only_rises(self, chosen: Sequence[int]) -> bool:
        return bool((np.diff(self.coverage.curve(chosen)[max(len(self.required), 1) - 1 :]) > 0).all())

    def _reaches(self, chosen: Sequence[int]) -> bool:
        return bool(chosen) and self.coverage.of(chosen) >= self.target - 1e-12

    def _next(self, chosen: Sequence[int], left: Ints) -> int:
        if self.method == BY_COVERAGE:
            now, after = self.coverage.of(chosen), self.coverage.with_each(chosen)[left]
            # Halving the shortfall counts the same at any level. Passing the target earns nothing more.
            useful = np.minimum(after, self.target) if now < self.target else after
            gain = np.log((1.001 - now) / (1.001 - useful))
        else:
            best = self._similarity[:, chosen].max(axis=1, initial=self._similarity.min())[:, None]
            gain = after = (np.maximum(self._similarity[:, left], best) - best).mean(axis=0)
        value = np.where(gain > 0, gain / self.costs[left], gain)
        return int(left[np.lexsort((-after.round(12), -value.round(12)))[0]])

    @cached_property
    def _similarity(self) -> Floats:
        return similarity(self.method, self.coverage.progress)

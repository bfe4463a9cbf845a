"""How alike two benchmarks are: their correlation, and what is left of it without general capability.

Nearly all benchmarks correlate, because strong models do well on all of them. Two measure the same *skill*
when the models that do better than expected on one also do better than expected on the other.
"""

from dataclasses import dataclass

import numpy as np

from monitor.analysis.table import MIN_SHARED, Table, beyond_capability
from monitor.scoring import Floats

_FLAT = 1e-10
_SCORES_FOR_CAPABILITY = 4
_DOUBT_MODELS = 15  # A correlation over this many models counts for half.


@dataclass(frozen=True, eq=False)
class Pairs:
    """Entry [i, j] describes column i over the rows that it shares with column j."""

    shared: Floats
    mean: Floats
    variance: Floats
    covariance: Floats

    @property
    def correlation(self) -> Floats:
        """Pearson's r; NaN where a column does not vary."""
        varies = (self.variance > _FLAT) & (self.variance.T > _FLAT)
        spread = np.sqrt(np.where(varies, self.variance * self.variance.T, np.nan))
        return np.clip(self.covariance / spread, -1, 1)


def pairs_of(values: Floats) -> Pairs:
    known = (~np.isnan(values)).astype(float)
    filled = np.nan_to_num(values)
    shared = known.T @ known
    count = np.maximum(shared, 1)
    mean = filled.T @ known / count
    variance = np.maximum((filled**2).T @ known / count - mean**2, 0)
    return Pairs(shared, mean, variance, filled.T @ filled / count - mean * mean.T)


def correlation_interval(correlation: float, shared: float, z: float = 1.96) -> tuple[float, float]:
    """Fisher's interval, 95% by default. Needs over three points."""
    centre, reach = np.arctanh(np.clip(correlation, -0.9999, 0.9999)), z / np.sqrt(shared - 3)
    return float(np.tanh(centre - reach)), float(np.tanh(centre + reach))


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    shared_models: int
    similarity: float | None = None  # None when too few models are shared.
    low: float | None = None  # The 95% interval.
    high: float | None = None

    @property
    def credited(self) -> float:
        """The similarity, shrunk towards 0 the fewer models it rests on."""
        return (self.similarity or 0.0) * self.shared_models / (self.shared_models + _DOUBT_MODELS)


class Likeness:
    def __init__(self, table: Table) -> None:
        table = table.trimmed(_SCORES_FOR_CAPABILITY, 3)
        self._place = {name: place for place, name in enumerate(table.benchmarks)}
        pairs = pairs_of(beyond_capability(table.progress) if table.benchmarks else table.progress)
        self._shared, self._correlation = pairs.shared, pairs.correlation

    def between(self, first: str, second: str) -> Link:
        """The likeness of every pair, over the shared models whose capability other scores show."""
        if first not in self._place or second not in self._place:
            return Link(shared_models=0)
        pair = self._place[first], self._place[second]
        shared, similarity = int(self._shared[pair]), float(self._correlation[pair])
        if shared < MIN_SHARED or np.isnan(similarity):
            return Link(shared_models=shared)
        low, high = correlation_interval(similarity, shared - 1)  # Capability takes one degree of freedom.
        return Link(shared_models=shared, similarity=similarity, low=low, high=high)

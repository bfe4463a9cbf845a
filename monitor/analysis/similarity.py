"""SimBA's nine similarities between benchmarks, each over the models that a pair shares. Higher is closer."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from monitor.analysis.likeness import pairs_of
from monitor.scoring import Floats

_MIN_PAIR = 4
_TINY = 1e-12


def similarity(name: str, progress: Floats) -> Floats:
    """Benchmarks by benchmarks. A pair that cannot be compared counts as the least alike."""
    values = np.where(pairs_of(progress).shared >= _MIN_PAIR, _MEASURES[name](progress), np.nan)
    np.fill_diagonal(values, 1)
    return np.where(np.isnan(values), min(np.nanmin(values), 0), values)


def _kendall(progress: Floats) -> Floats:
    """Tau-b for all pairs at once, which is far quicker than one library call a pair."""
    agreement, untied = np.zeros((2, progress.shape[1], progress.shape[1]))
    for row in range(len(progress) - 1):
        order = np.sign(progress[row + 1 :] - progress[row])
        signs = np.nan_to_num(order)
        agreement += signs.T @ signs
        untied += np.abs(signs).T @ ~np.isnan(order)
    tau: Floats = agreement / np.sqrt(np.where(untied * untied.T > 0, untied * untied.T, np.nan))
    return tau


def _closeness(distance: Callable[[Floats, Floats, Floats], Floats], progress: Floats) -> Floats:
    """1 − distance. Rows that a pair does not share are zeroed on both sides, where they add nothing."""
    known = ~np.isnan(progress)
    rows = []
    for column in range(progress.shape[1]):
        both = known & known[:, [column]]
        x, y = np.where(both, progress[:, [column]], 0), np.where(both, progress, 0)
        rows.append(1 - distance(x, y, np.maximum(both.sum(axis=0), 1.0)))
    return np.array(rows)


def _minkowski(power: int, x: Floats, y: Floats, count: Floats) -> Floats:
    distance: Floats = ((np.abs(x - y) ** power).sum(axis=0) / count) ** (1 / power)
    return distance


def _cosine(x: Floats, y: Floats, _count: Floats) -> Floats:
    distance: Floats = 1 - (x * y).sum(axis=0) / (
        np.linalg.norm(x, axis=0) * np.linalg.norm(y, axis=0) + _TINY
    )
    return distance


def _wasserstein(x: Floats, y: Floats, count: Floats) -> Floats:
    return _minkowski(1, np.sort(x, axis=0), np.sort(y, axis=0), count)


def _jensen_shannon(x: Floats, y: Floats, _count: Floats) -> Floats:
    p, q = x / (x.sum(axis=0) + _TINY), y / (y.sum(axis=0) + _TINY)
    divergence = (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)).sum(axis=0) / (2 * np.log(2))
    distance: Floats = np.sqrt(np.maximum(divergence, 0))
    return distance


_MEASURES: dict[str, Callable[[Floats], Floats]] = {
    "pearson": lambda progress: pairs_of(progress).correlation,
    "spearman": lambda progress: pd.DataFrame(progress).corr("spearman").to_numpy(),
    "kendall": _kendall,
    "cosine": partial(_closeness, _cosine),
    "manhattan": partial(_closeness, partial(_minkowski, 1)),
    "euclidean": partial(_closeness, partial(_minkowski, 2)),
    "minkowski": partial(_closeness, partial(_minkowski, 3)),
    "wasserstein": partial(_closeness, _wasserstein),
    "jensen-shannon": partial(_closeness, _jensen_shannon),
}
SIMILARITIES = tuple(_MEASURES)

"""How two benchmarks, or two models, relate: the curve that best turns one's scores into the other's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.analysis.table import MIN_SHARED, Table
from monitor.scoring import Floats

_CURVES = ("linear", "exponential", "power")  # On a tie the simplest wins.
_MIN_R2 = 0.5
_LEAST_SHARE = 0.005  # Stands in for 0 under a logarithm.


@dataclass(frozen=True, slots=True, kw_only=True)
class Relation:
    """y = a + b·x, a·exp(b·x) or a·x^b, where x is the progress of `given` and y the other's."""

    first: str
    second: str
    shared: int
    relation: str | None  # A curve, or "none" when the best explains under half. None when not judged.
    r2: float | None = None
    given: str | None = None
    a: float | None = None
    b: float | None = None
    reason: str | None = None


def relate(table: Table, names: Sequence[str] = (), *, models: bool = False) -> list[Relation]:
    """Closest first: all pairs that can be judged, those of one name, or the pairs among several names.

    A pair that was asked for by name is returned even when it cannot be judged, with the reason.
    """
    values, labels = (table.progress.T, table.models) if models else (table.progress, table.benchmarks)
    place = {label: index for index, label in enumerate(labels)}
    asked = [place[name] for name in dict.fromkeys(names)]
    known = (~np.isnan(values)).astype(np.float32)
    relations = []
    for turn, first in enumerate(asked or range(len(labels))):
        shared = (known[:, first] @ known).astype(int)
        if len(asked) > 1:
            others = np.array(asked[turn + 1 :], int)
        else:
            others = np.flatnonzero(shared >= MIN_SHARED)
            others = others[others != first] if asked else others[others > first]
        rows = known[:, first] > 0
        fits = _fit_curves(values[rows, first, None], values[np.ix_(rows, others)])
        relations += [
            _best(labels[first], labels[other], int(shared[other]), fit, "benchmarks" if models else "models")
            for other, fit in zip(others, fits, strict=True)
        ]
    return sorted(relations, key=lambda relation: np.inf if relation.r2 is None else -relation.r2)


def _fit_curves(one: Floats, others: Floats) -> Floats:
    """R², a and b, by other column, then by curve and direction."""
    one = np.where(np.isnan(others), np.nan, one)
    fits = [_fit(curve, x, y) for curve in _CURVES for x, y in ((one, others), (others, one))]
    return np.array(fits).transpose(2, 0, 1)


def _fit(curve: str, x: Floats, y: Floats) -> Floats:
    """A straight line through the logarithms, judged on the scores' own scale so that curves compare."""
    u = np.log(np.maximum(x, _LEAST_SHARE)) if curve == "power" else x
    v = y if curve == "linear" else np.log(np.maximum(y, _LEAST_SHARE))
    u_mean, v_mean = _mean(u), _mean(v)
    b = _mean((u - u_mean) * (v - v_mean)) / _variance(u)
    a = v_mean - b * u_mean
    fitted = a + b * u
    if curve != "linear":
        with np.errstate(over="ignore"):  # A nearly constant x gives a wild curve, which then loses.
            fitted, a = np.exp(np.minimum(fitted, 50)), np.exp(a)
    r2 = 1 - _mean((y - fitted) ** 2) / _variance(y)
    return np.array([np.where(np.isfinite(a), r2, np.nan), a, b])


def _mean(values: Floats) -> Floats:
    mean: Floats = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return mean


def _variance(values: Floats) -> Floats:
    variance = _mean((values - _mean(values)) ** 2)
    return np.where(variance > 1e-12, variance, np.nan)


def _best(first: str, second: str, shared: int, fits: Floats, unit: str) -> Relation:
    if shared < MIN_SHARED or np.isnan(fits[:, 0]).all():
        too_few = f"they share {shared} {unit}, and {MIN_SHARED} are needed"
        reason = too_few if shared < MIN_SHARED else "the scores of one of them do not vary"
        return Relation(first=first, second=second, shared=shared, relation=None, reason=reason)
    best = int(np.nanargmax(fits[:, 0].round(9)))
    r2, a, b = fits[best].tolist()
    if r2 < _MIN_R2:
        return Relation(first=first, second=second, shared=shared, relation="none", r2=r2)
    given = second if best % 2 else first
    curve = _CURVES[best // 2]
    return Relation(first=first, second=second, shared=shared, relation=curve, r2=r2, given=given, a=a, b=b)

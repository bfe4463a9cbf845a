"""The leading models, and which of them differ by paired tests on the questions that they share."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from monitor.items.audit.answers import Floats, well_covered

SIGNIFICANCE = 0.05
_SOLVED = 0.5  # A pass rate counts as solved when at least half of the attempts passed.


@dataclass(frozen=True, slots=True)
class Leader:
    model: str
    score: float


@dataclass(frozen=True, slots=True)
class PairedTest:
    better: str
    worse: str
    gap: float
    low: float
    high: float
    p_value: float
    p_adjusted: float
    differs: bool
    test: str


@dataclass(frozen=True, slots=True)
class Leaders:
    results: str
    models: int
    items: int  # Those with a result for every leader. All figures here use only these.
    leaders: list[Leader]
    all_solve: float | None = None
    none_solve: float | None = None
    pairs: tuple[PairedTest, ...] = ()
    reason: str = ""


def compare_leaders(name: str, scores: pd.DataFrame, count: int) -> Leaders:
    full = scores[well_covered(scores)]
    names, values = full.columns.tolist(), full.to_numpy(float)
    # Chosen on common items where there are enough, so that skipping the hard ones is no advantage.
    common = _complete(values)
    ranked = np.nanmean(common if 2 * len(common) >= len(values) else values, axis=0)
    best = np.argsort(-ranked, kind="stable")[:count]
    shared = _complete(values[:, best])
    if len(shared) < 2:
        reason = "fewer than two items have a result for every leader"
        return Leaders(name, scores.shape[1], len(shared), [], reason=reason)
    order = np.argsort(-shared.mean(axis=0), kind="stable")
    by_model = {names[best[place]]: shared[:, place] for place in order}
    solved = shared >= _SOLVED
    return Leaders(
        name,
        scores.shape[1],
        len(shared),
        [Leader(model, float(its.mean())) for model, its in by_model.items()],
        all_solve=float(solved.all(axis=1).mean()),
        none_solve=float((~solved).all(axis=1).mean()),
        pairs=_paired_tests(by_model, len(shared)),
    )


def _complete(values: Floats) -> Floats:
    return np.asarray(values[np.isfinite(values).all(axis=1)])


def _paired_tests(by_model: dict[str, Floats], questions: int) -> tuple[PairedTest, ...]:
    binary = all(((each == 0) | (each == 1)).all() for each in by_model.values())
    pairs = list(combinations(by_model, 2))
    gaps = [by_model[better] - by_model[worse] for better, worse in pairs]
    p_values = np.array([_mcnemar(gap) if binary else _paired_t(gap) for gap in gaps])
    quantile = float(special.stdtrit(questions - 1, 1 - SIGNIFICANCE / 2))
    tests = []
    for (better, worse), gap, p, adjusted in zip(pairs, gaps, p_values, _holm(p_values), strict=True):
        mean, margin = float(gap.mean()), quantile * _standard_error(gap)
        low, high = max(mean - margin, -1), min(mean + margin, 1)
        differs, test = bool(adjusted < SIGNIFICANCE), "mcnemar" if binary else "paired-t"
        tests.append(PairedTest(better, worse, mean, low, high, float(p), float(adjusted), differs, test))
    return tuple(tests)


def _mcnemar(gaps: Floats) -> float:
    wins, decided = int((gaps > 0).sum()), int((gaps != 0).sum())
    return min(1.0, 2 * float(special.bdtr(min(wins, decided - wins), decided, 0.5)))


def _paired_t(gaps: Floats) -> float:
    if (error := _standard_error(gaps)) < 1e-12:
        return _mcnemar(gaps)  # With no spread there is no t, but the signs can still be counted.
    return float(2 * special.stdtr(len(gaps) - 1, -abs(gaps.mean()) / error))


def _standard_error(gaps: Floats) -> float:
    return float(gaps.std(ddof=1) / np.sqrt(len(gaps)))


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted

"""The best models: which of them differ by paired tests, and a shorter test that separates them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from monitor.items.answers import kendall, well_covered
from monitor.scoring import Bools, Floats, Ints

SIGNIFICANCE = 0.05
_SOLVED = 0.5  # A pass rate counts as solved when at least half of the attempts passed.

MODELS_FOR_SHORTER = 6
_FEWEST_OF_A_LARGE_FIELD, _MOST_MODELS = 12, 100
_DEFAULT_SHARE = 0.2
_SPLITS = 40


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


@dataclass(frozen=True, slots=True)
class ShorterTest:
    item_ids: list[str]
    models: int  # The strongest half, which stands for today's models.
    held_out: int  # Of those, in each split.
    tau: float  # Mean Kendall τ between the held-out models' order on the chosen questions and on all.
    tau_random: float  # The same for as many questions drawn at random.


def shorter_test(scores: pd.DataFrame, broken: Bools, size: int | None = None) -> ShorterTest | None:
    """At most `size` questions, by default a fifth. None with too few full runs, or none that differ."""
    full = scores[well_covered(scores)].to_numpy()
    complete = np.isfinite(full).all(axis=1) & ~broken
    if full.shape[1] < MODELS_FOR_SHORTER or not complete.any():
        return None
    count = min(max(full.shape[1] // 2, _FEWEST_OF_A_LARGE_FIELD), _MOST_MODELS)
    full = full[complete]
    by_model = full.T[np.argsort(-full.mean(axis=0), kind="stable")[:count]]
    length = size or max(1, round(_DEFAULT_SHARE * len(scores)))
    [chosen] = _most_separating(by_model, np.ones((1, len(by_model))), length)
    if not chosen.any():
        return None
    held_out = max(3, len(by_model) // 3)
    tau, tau_random = _held_out_agreement(by_model, int(chosen.sum()), held_out)
    ids = scores.index[np.flatnonzero(complete)[chosen]].tolist()
    return ShorterTest(ids, len(by_model), held_out, tau, tau_random)


def _most_separating(by_model: Floats, groups: Floats, size: int) -> Bools:
    """For each group of models, a row of ones and zeros, the questions on which its results vary most.

    A question that all its models answer alike is never chosen.
    """
    shares = groups / groups.sum(axis=1, keepdims=True)
    variance = (shares @ by_model**2 - (shares @ by_model) ** 2).round(9)
    # Ties are many, and taking them in order would favour the first subjects.
    tie_break = 1e-10 * np.random.default_rng(1).random(by_model.shape[1])
    return np.asarray(_highest(variance + tie_break, np.full(len(groups), size)) & (variance > 0))


def _highest(values: Floats, counts: Ints) -> Bools:
    """In each row, that row's count of the highest values."""
    chosen = np.zeros(values.shape, bool)
    for row, count in enumerate(np.minimum(counts, values.shape[1]).tolist()):
        chosen[row, np.argpartition(-values[row], count - 1)[:count]] = True
    return chosen


def _held_out_agreement(by_model: Floats, size: int, held_out: int) -> tuple[float, float]:
    """Each split chooses the questions afresh, without the models that it is measured on."""
    random = np.random.default_rng(0)
    unseen = random.random((_SPLITS, len(by_model))).argsort(axis=1)[:, :held_out]
    seen = np.ones((_SPLITS, len(by_model)))
    np.put_along_axis(seen, unseen, 0, axis=1)
    chosen = _most_separating(by_model, seen, size)
    drawn = _highest(random.random(chosen.shape), chosen.sum(axis=1))
    whole = by_model.sum(axis=1)[unseen]
    tau, tau_random = (
        float(kendall(whole, np.take_along_axis(subsets @ by_model.T, unseen, axis=1)).mean())
        for subsets in (chosen, drawn)
    )
    return tau, tau_random

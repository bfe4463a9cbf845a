"""A shorter test: the questions that separate today's models, checked on models that were held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.items.audit.answers import Floats, Mask, kendall, well_covered

MIN_MODELS = 6
_FEWEST_OF_A_LARGE_FIELD, _MOST_MODELS = 12, 100
_DEFAULT_SHARE = 0.2
_SPLITS = 40


@dataclass(frozen=True, slots=True)
class ShorterTest:
    item_ids: list[str]
    models: int  # The strongest half, which stands for today's models.
    held_out: int  # Of those, in each split.
    tau: float  # Mean Kendall τ between the held-out models' order on the chosen questions and on all.
    tau_random: float  # The same for as many questions drawn at random.


def shorter_test(scores: pd.DataFrame, broken: Mask, size: int | None = None) -> ShorterTest | None:
    """At most `size` questions, by default a fifth. None with too few full runs, or none that differ."""
    full = scores[well_covered(scores)].to_numpy()
    complete = np.isfinite(full).all(axis=1) & ~broken
    if full.shape[1] < MIN_MODELS or not complete.any():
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


def _most_separating(by_model: Floats, groups: Floats, size: int) -> Mask:
    """For each group of models, a row of ones and zeros, the questions on which its results vary most.

    A question that all its models answer alike is never chosen.
    """
    shares = groups / groups.sum(axis=1, keepdims=True)
    variance = (shares @ by_model**2 - (shares @ by_model) ** 2).round(9)
    # Ties are many, and taking them in order would favour the first subjects.
    tie_break = 1e-10 * np.random.default_rng(1).random(by_model.shape[1])
    return np.asarray(_highest(variance + tie_break, np.full(len(groups), size)) & (variance > 0))


def _highest(values: Floats, counts: NDArray[np.intp]) -> Mask:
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

"""Whether two sets of items rank models alike (BenchBrowser's convergent validity, arXiv 2603.18019)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from monitor.errors import UserError
from monitor.items.audit.answers import Floats, kendall, well_covered
from monitor.items.audit.leaders import SIGNIFICANCE

_DRAWS = 50
_SHUFFLES = 999
_MIN_MODELS = 3
_MIN_ITEMS = 10


@dataclass(frozen=True, slots=True)
class Agreement:
    delta: float
    low: float  # The middle 95% of the draws' own differences.
    high: float
    tau_gold: float
    tau_retrieved: float
    p_value: float | None  # None when the trusted set has too few items besides the retrieved ones.
    differs: bool | None
    models: int
    retrieved: int
    trusted: int
    overlap: int
    notes: tuple[str, ...] = ()


def measure_agreement(retrieved: pd.DataFrame, trusted: pd.DataFrame, seed: int = 0) -> Agreement:
    """Compare two tables of items by models, on the items that every common model answered."""
    models = well_covered(retrieved).intersection(well_covered(trusted))
    if len(models) < _MIN_MODELS:
        raise UserError(
            f"Agreement needs {_MIN_MODELS} models with results on both sets of items, under the same "
            f"names, and there are {len(models)}."
        )
    retrieved, trusted = retrieved[models].dropna(), trusted[models].dropna()
    size = min(len(retrieved), len(trusted))
    if size < _MIN_ITEMS:
        raise UserError(
            f"Agreement needs {_MIN_ITEMS} items with results in each set. There are {len(retrieved)} "
            f"retrieved and {len(trusted)} trusted ones."
        )
    random = np.random.default_rng(seed)
    found, gold = retrieved.to_numpy(), trusted.to_numpy()
    if np.ptp(gold.mean(axis=0)) == 0:
        raise UserError("Every model has the same score on the trusted items, so they give no ranking.")
    draws = _draw(gold, size, _DRAWS, random)
    tau_gold = kendall(gold.mean(axis=0), draws)
    tau_retrieved = kendall(_draw(found, size, _DRAWS, random), draws)
    low, high = np.quantile(tau_gold - tau_retrieved, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2])
    others = gold[~trusted.index.isin(retrieved.index)]
    p_value = _shuffle_test(found, others, random) if len(others) >= _MIN_ITEMS else None
    crowded = (
        "The draws hold over half of the trusted items. That inflates Δ, but not the test for a difference."
    )
    return Agreement(
        delta=float(tau_gold.mean() - tau_retrieved.mean()),
        low=float(low),
        high=float(high),
        tau_gold=float(tau_gold.mean()),
        tau_retrieved=float(tau_retrieved.mean()),
        p_value=p_value,
        differs=None if p_value is None else p_value < SIGNIFICANCE,
        models=len(models),
        retrieved=len(found),
        trusted=len(gold),
        overlap=len(gold) - len(others),
        notes=(crowded,) if 2 * size > len(gold) and p_value is not None else (),
    )


def _draw(scores: Floats, size: int, draws: int, random: np.random.Generator) -> Floats:
    """Each model's mean on each of several random subsets."""
    return np.array([random.choice(scores, size, replace=False).mean(axis=0) for _ in range(draws)])


def _shuffle_test(one: Floats, other: Floats, random: np.random.Generator) -> float:
    """How often the same items, dealt at random into sets of these sizes, disagree as much.

    Δ cannot say that by itself: it is a little above zero even for a random draw, because τ_retrieved
    carries the noise of two samples and τ_gold that of one.
    """
    pool, size = np.vstack([one, other]), min(len(one), len(other))
    dealt = _draw(pool, size, _SHUFFLES, random)
    rest = (pool.sum(axis=0) - size * dealt) / (len(pool) - size)
    seen = _discord(one.mean(axis=0), other.mean(axis=0))
    as_much = sum(_discord(*pair) >= seen - 1e-12 for pair in zip(dealt, rest, strict=True))
    return (1 + as_much) / (1 + _SHUFFLES)


def _discord(one: Floats, other: Floats) -> float:
    """The pairs of models that swap places, weighted by both gaps: swaps of near ties are mostly noise."""
    return float(-np.minimum(np.subtract.outer(one, one) * np.subtract.outer(other, other), 0).sum())

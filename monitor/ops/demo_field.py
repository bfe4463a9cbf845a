"""Invented labs, models and benchmarks. The same seed always gives the same scores."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

YEARS = 3
_SEED = 7
_ABILITY_PER_YEAR = 1.25  # In logits.
_DAYS_BETWEEN_MODELS = 9
_LABS = ("Alder", "Brine", "Cinder", "Dunlin", "Ember", "Fathom")


class Invented(NamedTuple):
    name: str
    domain: str
    items: int
    difficulty: float  # The ability at which a model solves half.
    slope: float = 1.0
    plateau: float = 1.0  # The share of items that can be solved at all.
    born: float = 0.0  # In years from the field's start.
    abandoned: float = YEARS


BENCHMARKS = (
    Invented("Pebble Sums", "math", 1300, -1.0),
    Invented("Lantern Proofs", "math", 500, 1.55, born=0.4),
    Invented("Obsidian Olympiad", "math", 300, 4.4, 1.1, born=1.6),
    Invented("Tiny Functions", "coding", 400, -0.4, 1.1),
    Invented("Harbour Patches", "coding", 500, 2.0, born=0.8),
    Invented("Monolith Rewrite", "coding", 700, 4.0, 0.9, born=1.7),
    Invented("Almanac Quiz", "knowledge", 9000, -2.2, 0.9, plateau=0.72),
    Invented("Deep Stacks", "knowledge", 2500, 4.6, 0.7, born=1.2),
    Invented("Riddle Box", "reasoning", 800, 2.0, 0.8, abandoned=1.1),
    Invented("Maze Garden", "reasoning", 400, 3.4, 1.2, born=1.0),
    Invented("Errand Runner", "agents", 350, 3.6, 0.9, born=1.4),
    Invented("Night Shift", "agents", 200, 5.2, born=2.0),
    Invented("Bench Chemistry", "science", 450, 2.7, 0.9, born=0.6),
    Invented("Chart Reader", "multimodal", 1000, 1.6, 0.8, born=0.5),
)


def benchmark_release(benchmark: Invented, last_day: date) -> date:
    return last_day - timedelta(round(365 * (YEARS - benchmark.born)))


def simulate(last_day: date) -> pd.DataFrame:
    """A long table of scores, of models released in the years up to `last_day`."""
    random = np.random.default_rng(_SEED)
    generation = dict.fromkeys(_LABS, 0)
    rows = []
    for age in range(365 * YEARS, -1, -_DAYS_BETWEEN_MODELS):
        years, lab = YEARS - age / 365, _LABS[random.integers(len(_LABS))]
        generation[lab] += 1
        ability = _ABILITY_PER_YEAR * years + 0.3 - random.exponential(0.7)
        talent = {domain: random.normal(0, 0.2) for domain in sorted({one.domain for one in BENCHMARKS})}
        for one in BENCHMARKS:
            solved = one.plateau * expit(one.slope * (ability + talent[one.domain] - one.difficulty))
            score = random.binomial(one.items, solved) / one.items
            if one.born - 0.3 <= years <= one.abandoned and random.random() < 0.8:
                rows.append(
                    (f"{lab} {generation[lab]}", one.name, round(score, 4), last_day - timedelta(age), lab)
                )
    return pd.DataFrame(rows, columns=["model", "benchmark", "score", "released", "organization"])

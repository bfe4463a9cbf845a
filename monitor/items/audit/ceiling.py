"""The range of the share of a benchmark's questions that can be answered."""

from dataclasses import dataclass

import numpy as np

from monitor.items.audit.answers import Floats, Mask

# Until the best model passes this, an unsolved question is most likely just hard.
NEAR_THE_TOP = 2 / 3
_GENERATIONS = 2


@dataclass(frozen=True, slots=True)
class Ceiling:
    low: float  # If every doubtful question is broken.
    high: float  # If only the confirmed ones are, and those unsolved that stronger models will not solve.


def lasting_share(scores: Floats, strength: Floats) -> float:
    """The share of today's unsolved questions that is expected to stay unsolved.

    The stronger half of the models solved some share of what the weaker half left. Each of the next two
    generations is taken to do as well again.
    """
    solved = scores > 0
    weaker = np.argsort(strength, kind="stable")[: len(strength) // 2]
    left_by_weaker = ~solved[:, weaker].any(axis=1)
    # One more fall than was seen, so that a handful of questions is never taken as sure to stay.
    return float((~solved.any(axis=1)).sum() / (left_by_weaker.sum() + 1)) ** _GENERATIONS


def ceiling_range(
    doubtful: Mask, unsolved: Mask, lasting: float, confirmed: Mask, dismissed: Mask
) -> Ceiling:
    """A person's decision on a question replaces what the results suggest."""
    undecided = ~(confirmed | dismissed)
    most_broken = confirmed.sum() + (doubtful & undecided).sum()
    fewest_broken = confirmed.sum() + int(lasting * (unsolved & undecided).sum())
    return Ceiling(float(1 - most_broken / len(doubtful)), float(1 - fewest_broken / len(doubtful)))

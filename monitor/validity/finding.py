"""What every validity signal gives back, and the control of false discoveries that they share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import scipy

from monitor.scoring import Floats

FALSE_DISCOVERY_RATE = 0.05
MIN_MODELS = 5

Signal = Literal[
    "contamination",
    "narrow_tuning",
    "self_reported",
    "selective_reporting",
    "domain_agreement",
    "arena_agreement",
    "drift",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class CitedScore:
    """One of the scores that a finding rests on."""

    model: str
    benchmark: str
    score: float | None  # None where its absence is the point.
    compared: float | None = None  # What the finding's `compared_with` names.
    gap: float | None = None  # As it enters the effect.
    note: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Measurement:
    signal: Signal
    benchmark: str | None  # None for a publisher across benchmarks.
    against: str | None = None  # The twin, relative, domain or rating that it was compared with.
    model: str | None = None
    publisher: str | None = None
    effect: float
    low: float  # The 95% interval.
    high: float
    sample_size: int
    lead: bool = False  # Whether it stands out. The rest are measurements, kept for context.
    sentence: str
    compared_with: str | None = None  # In words.


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding(Measurement):
    """With the scores behind it."""

    rows: tuple[CitedScore, ...] = ()


@dataclass(frozen=True, slots=True)
class Candidate:
    """A finding that `screen` may make a lead."""

    finding: Finding
    p_value: float
    large: bool  # Enough to matter, however certain it is.
    advice: str


def screen(candidates: Sequence[Candidate], *, leads_only: bool = False) -> list[Finding]:
    """Benjamini-Hochberg over one family of tests. Leads come first, the most certain at the top."""
    candidates = sorted(candidates, key=lambda candidate: candidate.p_value)
    passed = discoveries(np.array([candidate.p_value for candidate in candidates]))
    leads, others = [], []
    for candidate, certain in zip(candidates, passed, strict=True):
        if certain and candidate.large:
            leads.append(
                replace(
                    candidate.finding, lead=True, sentence=f"{candidate.finding.sentence} {candidate.advice}"
                )
            )
        elif not leads_only:
            others.append(candidate.finding)
    return leads + others


def discoveries(p_values: Floats) -> list[bool]:
    if not len(p_values):
        return []
    adjusted = scipy.stats.false_discovery_control(np.nan_to_num(p_values, nan=1.0))
    return [bool(value <= FALSE_DISCOVERY_RATE) for value in np.atleast_1d(adjusted)]


@dataclass(frozen=True, slots=True)
class MeanGap:
    mean: float
    low: float
    high: float
    p_value: float  # One-sided: that the mean is above 0.

    def __str__(self) -> str:
        return f"{100 * self.mean:+.1f} points ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


def mean_gap(gaps: Floats) -> MeanGap:
    mean, degrees = float(gaps.mean()), len(gaps) - 1
    error = max(float(gaps.std(ddof=1)) / np.sqrt(len(gaps)), 1e-4)
    reach = float(scipy.stats.t.ppf(0.975, degrees)) * error
    return MeanGap(mean, mean - reach, mean + reach, float(scipy.stats.t.sf(mean / error, degrees)))


def comparable(scores: pd.DataFrame) -> pd.DataFrame:
    """Valid fractions, also those that a more trusted tier or a better variant kept out of the panel."""
    return scores[scores["eligible"].astype(bool) & scores["bounded"].astype(bool)]


def joined_names(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names)))

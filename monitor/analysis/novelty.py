"""Whether a benchmark says anything about models that the others do not."""

from dataclasses import dataclass, field

import numpy as np

from monitor.analysis.coverage import correlations, splits
from monitor.analysis.likeness import Likeness, pairs_of
from monitor.analysis.table import MIN_SHARED, Table, completed, standardise
from monitor.scoring import Floats, from_logit, to_logit

_REDUNDANT = 0.85  # The share of its variance that the others must predict.
_MOST_PREDICTORS = 3
_RESAMPLES = 1000
_NEIGHBOURS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Neighbour:
    benchmark: str
    correlation: float
    similarity: float | None  # Beyond general capability.
    shared_models: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Novelty:
    benchmark: str
    verdict: str | None  # "adds", "redundant", "noise" or "unclear"; None when too few models are shared.
    reason: str
    shared_models: int
    explained: float | None = None  # The share of its variance that the others predict, on held-out models.
    low: float | None = None  # The 95% interval.
    high: float | None = None
    noise: float | None = None  # The share that sampling its items would cause, if their count is known.
    nearest: list[Neighbour] = field(default_factory=list)


def novelty(table: Table, benchmark: str, items: float | None = None) -> Novelty:
    column = table.benchmarks.index(benchmark)
    takers = table.take(rows=table.known[:, column])
    # Only benchmarks that enough of its models took can vouch for it.
    useful = takers.known.sum(axis=0) >= MIN_SHARED // 2
    useful[column] = False
    rows = table.known[:, column] & table.known[:, useful].any(axis=1)
    actual, count = table.progress[rows, column], int(rows.sum())
    if count < MIN_SHARED or np.ptp(actual) == 0:
        too_few = f"Only {count} of its models have scores on comparable benchmarks; {MIN_SHARED} are needed."
        reason = too_few if count < MIN_SHARED else "Every model has the same score on it."
        return Novelty(benchmark=benchmark, verdict=None, reason=reason, shared_models=count)

    informed = np.flatnonzero(table.known[:, useful].sum(axis=1))
    others = to_logit(completed(table.take(informed, useful).progress, skills=3))[rows[informed]]
    others = standardise(others)[0]
    misses = np.zeros(count)
    for train, test in next(splits(count, 1)):
        misses[test] = (
            from_logit(_predict(others[train], to_logit(actual[train]), others[test])) - actual[test]
        )
    draws = np.vstack([np.arange(count), np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))])
    resampled = np.clip(
        1 - (misses[draws] ** 2).mean(axis=1) / np.maximum(actual[draws].var(axis=1), 1e-12), 0, 1
    )
    explained, (low, high) = float(resampled[0]), np.quantile(resampled[1:], [0.025, 0.975]).tolist()
    noise = None
    if items:
        scores = table.scale[column].score(actual)
        noise = min(float((scores * (1 - scores)).mean() / items / scores.var()), 1.0)
    verdict, reading = _judge(low, high, noise)
    return Novelty(
        benchmark=benchmark,
        verdict=verdict,
        reason=(
            f"The other benchmarks predict {explained:.0%} ({low:.0%} to {high:.0%}) of the differences "
            f"between its {count} shared models. {reading}"
        ),
        shared_models=count,
        explained=explained,
        low=low,
        high=high,
        noise=noise,
        nearest=_nearest(table, column),
    )


def _predict(seen: Floats, target: Floats, unseen: Floats) -> Floats:
    """Least squares on general capability, and on the few benchmarks that clearly help beyond it."""
    both = np.vstack([seen, unseen])
    design = np.c_[np.ones(len(both)), both.mean(axis=1)]
    count = len(seen)
    for _ in range(min(_MOST_PREDICTORS, count // 5)):
        basis = design[:count]
        left = np.c_[seen, target] - basis @ np.linalg.lstsq(basis, np.c_[seen, target])[0]
        helps = correlations(left[:, :-1], left[:, -1]) ** 2
        # The best of many columns helps a little by luck, so the bar rises with their number.
        if -count * np.log(1 - min(helps.max(), 1 - 1e-12)) < np.log(count) + 2 * np.log(len(helps)):
            break
        design = np.c_[design, both[:, helps.argmax()]]
    predicted: Floats = design[count:] @ np.linalg.lstsq(design[:count], target)[0]
    return predicted


def _judge(low: float, high: float, noise: float | None) -> tuple[str, str]:
    if low >= _REDUNDANT:
        return "redundant", "It ranks these models much as they do; it may still have more headroom."
    if noise is not None and noise >= 0.5:
        return (
            "noise",
            f"Sampling its items would cause {noise:.0%} of them: it needs more items to add much.",
        )
    if high + (noise or 0.0) < _REDUNDANT:
        if noise is None:
            return "adds", "It adds something, unless the rest is noise: give its item count to tell."
        return "adds", f"Sampling its items explains only {noise:.0%} more, so it adds something of its own."
    if noise is not None and low + noise >= _REDUNDANT:
        return "redundant", f"Sampling its items would cause most of the rest ({noise:.0%})."
    return "unclear", "More shared models are needed to say whether it adds anything."


def _nearest(table: Table, column: int) -> list[Neighbour]:
    pairs, likeness = pairs_of(table.progress), Likeness(table)
    correlation, shared = pairs.correlation[column], pairs.shared[column]
    others = [
        other for other in np.flatnonzero((shared >= MIN_SHARED) & ~np.isnan(correlation)) if other != column
    ]
    # By the low end of each interval, so that a few lucky models do not lead the list.
    others.sort(key=lambda other: 2 / np.sqrt(shared[other] - 3) - np.arctanh(0.999 * correlation[other]))
    return [
        Neighbour(
            benchmark=table.benchmarks[other],
            correlation=float(correlation[other]),
            similarity=likeness.between(table.benchmarks[column], table.benchmarks[other]).similarity,
            shared_models=int(shared[other]),
        )
        for other in others[:_NEIGHBOURS]
    ]

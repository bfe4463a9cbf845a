"""Missing scores, with 90% intervals.

Several predictors are blended. The blend's weights and the intervals' width both come from hiding the table's
own known scores a fifth at a time, so nothing is tuned on the cells that are asked for.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from monitor.analysis.likeness import pairs_of
from monitor.analysis.table import MIN_SHARED, Table, TooFewScoresError, standardise
from monitor.scoring import (
    Bools,
    Capability,
    Cells,
    Floats,
    Ints,
    Scale,
    fit_capability,
    from_logit,
    to_logit,
)

_COVERED = 0.90  # The share of scores that the intervals should hold.
_FOLDS = 5
_SKILLS = 4
_PREDICTORS = 3
_EXTRAPOLATION_SPREAD = 0.6  # Logits of spread for each unit of capability beyond a benchmark's takers.
_MIN_SCORES = 20
_MIN_TAKERS = 2
_MIN_LINE_POINTS = 5
_MOST_PAIRED_COLUMNS = 1500  # Memory grows with the square of this.
# Before any model has taken both, twins are held to be equally hard, give or take this many logits.
_TWIN_SPREAD = 0.4
_TWIN_PRIOR_MODELS = 2
_TWIN_EXTRAPOLATION = 0.2  # For each logit beyond the scores of the models that took both.
# Within this many logits of those scores, the other predictors have learnt the pair well enough.
_TWIN_NEAR = 0.5
# Logits have no room at the ends of the scale, where scores still stray: by this much on any benchmark, and
# among models that guess by a share of the chance score. This share serves a table with few of those.
_LEAST_STRAY, _GUESSERS_STRAY = 0.015, 0.3


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    model: str
    benchmark: str
    predicted: float | None
    low: float | None
    high: float | None
    model_scores: int  # The known scores that it rests on.
    benchmark_models: int
    extrapolated: bool  # The model is stronger or weaker than all that took it, so the interval is wider.
    twin: str | None = None  # The twin benchmark, if the prediction uses the model's score there.
    reason: str | None = None  # Why there is no prediction.


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each known cell, predicted while it was hidden. All on the logit scale."""

    rows: Ints
    columns: Ints
    actual: Floats
    expected: Floats
    spread: Floats
    weights: Floats

    def reach(self) -> float:
        """How many spreads an interval must extend to hold _COVERED of the scores: the conformal quantile."""
        misses = np.sort(np.abs(self.actual - self.expected) / self.spread)
        return float(misses[min(int(np.ceil(_COVERED * (len(misses) + 1))), len(misses)) - 1])


def fill(
    table: Table,
    models: Collection[str] | None = None,
    benchmarks: Collection[str] | None = None,
    twins: Iterable[tuple[str, str]] = (),
) -> list[Prediction]:
    """A record for every empty cell of these models and benchmarks (default: all).

    The most widely run benchmarks come first, each with its best model first. Cells without a prediction
    come last. `twins` are pairs of benchmarks that set the same task with other items.
    """
    wanted = ~table.known
    if models is not None:
        wanted &= np.array([name in models for name in table.models], bool)[:, None]
    if benchmarks is not None:
        wanted &= np.array([name in benchmarks for name in table.benchmarks], bool)
    if not wanted.any():
        return []

    found = _estimates(table, twins)
    rows, columns = np.nonzero(wanted)
    taken, takers = table.known.sum(axis=1), table.known.sum(axis=0)
    order = np.lexsort((-found.bands[wanted][:, 0], columns, -takers[columns], found.reasons[wanted] != ""))
    predictions = []
    for cell in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        predicted, low, high = [None] * 3 if found.reasons[cell] else found.bands[cell].tolist()
        predictions.append(
            Prediction(
                model=table.models[cell[0]],
                benchmark=table.benchmarks[cell[1]],
                predicted=predicted,
                low=low,
                high=high,
                model_scores=int(taken[cell[0]]),
                benchmark_models=int(takers[cell[1]]),
                extrapolated=bool(found.extrapolated[cell]),
                twin=table.benchmarks[found.twin[cell]] if found.twin[cell] >= 0 else None,
                reason=found.reasons[cell] or None,
            )
        )
    return predictions


@dataclass(frozen=True, eq=False)
class _Estimates:
    """Models by benchmarks."""

    bands: Floats  # The predicted, low and high score along a last axis.
    extrapolated: Bools
    twin: Ints  # Its column, or -1.
    reasons: NDArray[np.object_]


def _estimates(table: Table, twins: Iterable[tuple[str, str]]) -> _Estimates:
    logits, checked, carried = to_logit(table.progress), held_out(table), _from_twins(table, twins)
    # Scores carried from a twin also show how the benchmark treats models unlike its own takers.
    informed = np.where(table.known, logits, carried.logits)
    guesses, spread, fit = _guesses(informed)
    expected, spread = _blend(guesses, spread, checked.weights)
    twinned = carried.source >= 0
    expected = np.where(twinned, (expected + carried.logits) / 2, expected)
    margin = checked.reach() * np.where(twinned, np.hypot(spread, carried.spread), spread)

    # However far a model is ahead of all takers, its interval need not reach below that of the best of them.
    beyond, usual = _beyond_takers(informed, fit.capability), checked.reach() * fit.spread
    at_edge = expected - np.maximum(fit.slope, 0) * beyond
    low = np.where(beyond > 0, np.maximum(expected - margin, at_edge - usual), expected - margin)
    high = np.where(beyond < 0, np.minimum(expected + margin, at_edge + usual), expected + margin)
    return _Estimates(
        bands=_as_scores(table.scale, _guessers_stray(table, checked), expected, low, high),
        extrapolated=_beyond_takers(logits, fit.capability) != 0,
        twin=carried.source,
        reasons=_reasons(table, fit.cells),
    )


def _as_scores(scale: Scale, share: float, expected: Floats, low: Floats, high: Floats) -> Floats:
    """From logits. The interval may pass chance and the ceiling, as real scores do."""
    progress = from_logit(expected)
    score, stray = scale.score(progress), _LEAST_STRAY + share * scale.chance * (1 - progress) ** 4
    below, above = (np.hypot(scale.score(from_logit(end)) - score, stray) for end in (low, high))
    return np.stack([score, score - below, score + above], axis=-1).clip(0, 1)


def _guessers_stray(table: Table, checked: HeldOut) -> float:
    """The least share with which intervals hold _COVERED of the hidden scores that were put near chance."""
    guessed = (from_logit(checked.expected) < 0.1) & (table.scale.chance[checked.columns] > 0.05)
    if guessed.sum() < _MIN_SCORES:
        return _GUESSERS_STRAY
    rows, columns, expected = checked.rows[guessed], checked.columns[guessed], checked.expected[guessed]
    actual, margin = table.scores[rows, columns], checked.reach() * checked.spread[guessed]
    for share in np.linspace(0, 1, 51).tolist():
        _, low, high = _as_scores(
            table.scale[columns], share, expected, expected - margin, expected + margin
        ).T
        if ((low <= actual) & (actual <= high)).mean() >= _COVERED:
            break
    return float(share)


def held_out(table: Table) -> HeldOut:
    logits, known = to_logit(table.progress), table.known
    rows, columns = np.nonzero(known)
    # Dealt out within each benchmark, so that none loses all its scores at once.
    fold = np.empty(len(rows), int)
    fold[np.lexsort((np.random.default_rng(0).random(len(rows)), columns))] = np.arange(len(rows)) % _FOLDS
    testable = (known.sum(axis=1)[rows] > 1) & (known.sum(axis=0)[columns] > _MIN_TAKERS)
    if testable.sum() < _MIN_SCORES:
        raise TooFewScoresError(
            f"Predicting needs {_MIN_SCORES} scores of models with several benchmarks, on benchmarks with "
            f"over {_MIN_TAKERS} models, to measure its own error. There are {testable.sum()}."
        )
    rows, columns, fold = rows[testable], columns[testable], fold[testable]
    guesses, spread = np.empty((len(rows), _PREDICTORS)), np.empty(len(rows))
    for number in range(_FOLDS):
        hidden = rows[fold == number], columns[fold == number]
        visible = logits.copy()
        visible[hidden] = np.nan
        all_guesses, all_spread, _ = _guesses(visible)
        guesses[fold == number], spread[fold == number] = all_guesses[hidden], all_spread[hidden]
    actual = logits[rows, columns]
    weights = _best_weights((guesses - actual[:, None]) / spread[:, None])
    return HeldOut(rows, columns, actual, *_blend(guesses, spread, weights), weights)


def _guesses(logits: Floats) -> tuple[Floats, Floats, Capability]:
    """The predictors' matrices along a last axis, the likely size of a miss, and the fit."""
    fit = fit_capability(Cells.of_matrix(logits), _SKILLS)
    standard, centre, scale = standardise(logits)
    lines = [_from_like_columns(standard) * scale + centre, _from_like_columns(standard.T).T * scale + centre]
    lines = [np.where(np.isnan(line), fit.expected, line) for line in lines]
    # A flat line is the least safe to extend: its takers may all have been too weak to get off the floor.
    doubt = _EXTRAPOLATION_SPREAD + np.maximum(1 - fit.slope, 0)
    spread = np.hypot(fit.spread, doubt * _beyond_takers(logits, fit.capability))
    return np.stack([fit.expected, *lines], axis=-1), spread, fit


def _from_like_columns(values: Floats) -> Floats:
    """Each cell from a straight line on every other column of its row, trusting the tightest lines most."""
    if values.shape[1] > _MOST_PAIRED_COLUMNS:
        return np.full(values.shape, np.nan)
    pairs = pairs_of(values)
    shared, correlation = pairs.shared, np.nan_to_num(pairs.correlation)
    slope = pairs.covariance / np.maximum(pairs.variance, 1e-9)
    # A line through few points looks tighter than it is.
    miss = (pairs.variance.T * (1 - correlation**2) * shared + 0.3) / (shared + 1)
    miss *= 1 + 3 / np.maximum(shared - 3, 1)
    trust = np.where((shared >= _MIN_LINE_POINTS) & (correlation > 0), miss**-3, 0)
    np.fill_diagonal(trust, 0)
    known = (~np.isnan(values)).astype(float)
    total = np.nan_to_num(values) @ (trust * slope) + known @ (trust * (pairs.mean.T - slope * pairs.mean))
    support = known @ trust
    guesses: Floats = total / np.where(support > 0, support, np.nan)
    return guesses


def _best_weights(errors: Floats) -> Floats:
    """The weights, summing to 1, that give the least absolute error. Found by reweighted least squares."""
    count, predictors = errors.shape
    weights = np.full(predictors, 1 / predictors)
    for _ in range(10):
        emphasis = 1 / np.sqrt(np.maximum(np.abs(errors @ weights), 0.1))
        # The identity rows draw the weights together; the last row rules out all of them being 0.
        system = np.vstack([errors * emphasis[:, None], 2 * np.eye(predictors), np.full(predictors, count)])
        weights = scipy.optimize.nnls(system, np.r_[np.zeros(count + predictors), count])[0]
        weights /= weights.sum()
    return weights


def _blend(guesses: Floats, spread: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weighted mean of the predictors, with an interval that widens where they disagree."""
    return guesses @ weights, np.sqrt(spread**2 + guesses.var(axis=-1))


def _beyond_takers(logits: Floats, capability: Floats) -> Floats:
    """Per cell, how far the model's capability lies above (or below) that of all who took the benchmark."""
    known, each = ~np.isnan(logits), capability[:, None]
    weakest = np.where(known, each, each.max()).min(axis=0)
    strongest = np.where(known, each, each.min()).max(axis=0)
    return np.asarray(each - np.clip(each, weakest, strongest))


def _reasons(table: Table, cells: Cells) -> NDArray[np.object_]:
    """Per cell, why it cannot be predicted, or ""."""
    model_group, benchmark_group = cells.linked_groups()
    reasons = np.full(table.progress.shape, "", object)
    unlinked = model_group[:, None] != benchmark_group
    reasons[unlinked] = "no chain of shared scores links this model to this benchmark"
    reasons[:, cells.per_benchmark() < _MIN_TAKERS] = "only one model has a score on this benchmark"
    return reasons


@dataclass(frozen=True, eq=False)
class _FromTwins:
    """Scores carried over from twins, as models by benchmarks. Elsewhere NaN, with a `source` of -1."""

    logits: Floats
    spread: Floats
    source: Ints  # The twin's column.


def _from_twins(table: Table, twins: Iterable[tuple[str, str]]) -> _FromTwins:
    """Empty cells whose model took a twin, unless enough models like it took both.

    Of several twins, the one that agrees best is used.
    """
    logits, place = to_logit(table.progress), {name: column for column, name in enumerate(table.benchmarks)}
    carried = _FromTwins(
        np.full_like(logits, np.nan), np.full_like(logits, np.nan), np.full(logits.shape, -1)
    )
    pairs = {(place[one], place[other]) for one, other in twins if one in place and other in place}
    for column, twin in sorted(pairs | {pair[::-1] for pair in pairs}):
        expected, spread = _from_twin(logits[:, column], logits[:, twin])
        better = np.isnan(logits[:, column]) & (spread < np.nan_to_num(carried.spread[:, column], nan=np.inf))
        cells = better, column
        carried.logits[cells], carried.spread[cells], carried.source[cells] = (
            expected[better],
            spread[better],
            twin,
        )
    return carried


def _from_twin(own: Floats, twin: Floats) -> tuple[Floats, Floats]:
    """The twin's logits moved by the mean difference of the models that took both, and the likely miss."""
    both = ~np.isnan(own + twin)
    gaps, count = (own - twin)[both], both.sum()
    shift = gaps.sum() / (count + 1)
    variance = (((gaps - shift) ** 2).sum() + _TWIN_PRIOR_MODELS * _TWIN_SPREAD**2) / (
        count + _TWIN_PRIOR_MODELS
    )
    beyond = np.abs(twin - twin.clip(twin[both].min(), twin[both].max())) if count else 0 * twin
    spread = np.sqrt(variance * (1 + 1 / (count + 1)) + (_TWIN_EXTRAPOLATION * beyond) ** 2)
    needed = (count < MIN_SHARED) | (beyond > _TWIN_NEAR)
    return to_logit(from_logit(twin + shift)), np.where(needed, spread, np.nan)

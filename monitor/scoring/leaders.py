"""What the best models of all time say about each benchmark."""

from dataclasses import dataclass

import numpy as np

from monitor.scoring.ladder import Ladder, Ladders, ratio
from monitor.scoring.panel import ROUNDING, Floats, Ints
from monitor.scoring.reasons import Reason

_LEADERS = 10
_BETTER, _WORSE = np.triu_indices(_LEADERS, 1)
_NOISE_PLACE = 5
_Z_95 = 1.959964


@dataclass(frozen=True, eq=False, kw_only=True)
class Leaders:
    """Arrays over the panel's benchmarks, from scores without tools; NaN where undefined."""

    models: Ints
    leader: Floats  # A position in the panel's models.
    frontier: Floats
    runner_up: Floats
    median: Floats
    ninth_decile: Floats  # The lowest score that nine in ten do not pass.
    separation: Floats
    noise_index: Floats
    detectable_gap: Floats
    tied: Floats
    signal_to_noise: Floats
    reasons: Ints


def leaders(ladders: Ladders, gap: float) -> Leaders:
    panel, ladder = ladders.panel, ladders.plain
    # A rating's zero is arbitrary, so neither its level nor a gap of two points in a hundred means anything.
    best = np.where(panel.bounded[:, None], ladder.top(ladder.score, _LEADERS), np.nan)
    frontier = best[:, 0]
    apart = (best[:, _BETTER] - best[:, _WORSE] > gap + ROUNDING).mean(axis=1)
    errors = ladder.top(panel.stderr[ladder.cell], _LEADERS)
    detectable = _Z_95 * np.sqrt(2) * _standard_error(frontier, errors, panel.items)
    median, ninth = (np.where(panel.bounded, _quantile(ladder, share), np.nan) for share in (0.5, 0.9))
    tied = ladder.total(ladder.score >= (frontier - detectable - ROUNDING)[ladder.benchmark])
    wobble = np.nan_to_num(panel.wobble[ladder.cell])
    wobble = np.sqrt(ratio(ladder.total(wobble**2), ladder.total(wobble > 0)))
    noise = np.where(np.isnan(wobble), _standard_error((median + ninth) / 2, errors, panel.items), wobble)
    no_noise = np.select(
        [panel.items > 0, np.isnan(detectable)],
        [(ladder.sizes < _NOISE_PLACE) * Reason.FEW_FOR_NOISE.value, Reason.NO_ERRORS.value],
        Reason.NO_ITEMS.value,
    )
    reasons = no_noise | (ladder.sizes < _LEADERS) * Reason.FEW_LEADERS.value
    reasons |= (panel.ceiling <= panel.chance) * Reason.NO_RANGE.value
    return Leaders(
        models=ladder.sizes,
        leader=ladder.top(ladder.model, 1)[:, 0],
        frontier=frontier,
        runner_up=best[:, 1],
        median=median,
        ninth_decile=ninth,
        separation=np.where(np.isnan(best[:, -1]), np.nan, apart),
        noise_index=noise_index(frontier, best[:, _NOISE_PLACE - 1], panel.items),
        detectable_gap=detectable,
        tied=np.where(np.isnan(detectable), np.nan, tied),
        signal_to_noise=ratio(ninth - median, noise),
        reasons=np.where(panel.bounded, reasons, Reason.UNBOUNDED.value),
    )


def noise_index(first: Floats, fifth: Floats, items: Floats) -> Floats:
    """EvalEval's index (arXiv 2602.16763): near 1 when the five best are within noise of each other."""
    variance = ratio(first * (1 - first) + fifth * (1 - fifth), np.sqrt(np.maximum(items, 0)))
    squared = np.where(first == fifth, 0.0, ratio((first - fifth) ** 2, variance, np.inf))
    return np.where(np.isnan(variance), np.nan, np.exp(-squared))


def _quantile(ladder: Ladder, share: float) -> Floats:
    """The lowest score that this share of a benchmark's models do not pass."""
    place = ladder.starts + np.ceil(share * ladder.sizes - ROUNDING).astype(np.intp) - 1
    return np.append(ladder.score, np.nan)[np.where(ladder.sizes > 0, place, -1)]


def _standard_error(score: Floats, errors: Floats, items: Floats) -> Floats:
    """Of one score: from the leaders' stated `errors`, or else the binomial one at `score`."""
    stated = errors > 0
    measured = ratio(np.where(stated, errors**2, 0.0).sum(axis=1), stated.sum(axis=1))
    # Two more right and two more wrong answers (Agresti and Coull), or a perfect score would have no noise.
    padded = np.where(items > 0, items + 4, np.nan)
    share = (np.clip(score, 0, 1) * items + 2) / padded
    variance = np.where(np.isnan(measured), share * (1 - share) / padded, measured)
    return np.where(np.isnan(score), np.nan, np.sqrt(variance))

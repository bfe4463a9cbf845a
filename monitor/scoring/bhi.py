"""The Benchmark Health Index (Zhu et al., arXiv 2602.11674) of every benchmark at once.

Also its 90% intervals, and the split of a change in it by axis.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.scoring.ladder import Ladder, Ladders, ratio
from monitor.scoring.method import Method
from monitor.scoring.panel import ROUNDING, Bools, Floats, Ints
from monitor.scoring.reasons import Reason

AXES = ("discrimination", "anti_saturation", "impact")
_MIN_MODELS = 3
_STATIC_SHARE = 0.8
_FLAT = 1e-6  # Min-max scaling can blow rounding up to about 1e-7.
INTERVAL_COLUMNS = ("bhi_low", "bhi_high", "rank_low", "rank_high")
_TAIL = 0.05
_SEED = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Index:
    """Arrays over the panel's benchmarks, NaN where undefined."""

    models: Ints
    edr: Floats
    rcv: Floats
    discrimination: Floats
    static_headroom: Floats
    projected_headroom: Floats
    anti_saturation: Floats
    impact: Floats
    bhi: Floats
    weights: Floats  # One per axis.
    reasons: Ints

    @property
    def axes(self) -> Floats:
        return np.column_stack([getattr(self, axis) for axis in AXES])


def health_index(ladders: Ladders, draws: Ints | Bools, method: Method) -> Index:
    """BHI and its parts. `draws` is how often each model counts: 0 or 1, or more in a resample.

    Copies of one model are never compared with each other, which would pass for ties.
    """
    times = draws.astype(np.float64)
    tooled = ladders.tooled.keep(times[ladders.tooled.model] > 0)
    models = tooled.sizes
    ranked = _enough(tooled, times)
    tooled = tooled.keep(ranked[tooled.benchmark])

    plain = ladders.plain.keep((times[ladders.plain.model] > 0) & ranked[ladders.plain.benchmark])
    edr, rcv = _spread(plain, times, method)
    needs_tools = ranked & ~_enough(plain, times)
    if needs_tools.any():
        fallback = _spread(tooled.keep(needs_tools[tooled.benchmark]), times, method)
        edr, rcv = np.where(needs_tools, fallback, (edr, rcv))

    field = ladders.field_cells(tooled)
    static, impact, reasons = _headroom_and_impact(tooled, times, field)
    projected = _projected_headroom(tooled, times, ladders.panel.released, field, method.projection_days)
    projected = np.where(np.isnan(projected), static, projected)
    anti_saturation = _STATIC_SHARE * static + (1 - _STATIC_SHARE) * projected

    discrimination = np.full(tooled.width, np.nan)
    weights = np.full(len(AXES), np.nan)
    if ranked.sum() > 1:
        discrimination[ranked] = _discrimination(edr[ranked], rcv[ranked])
        weights, equal = critic(np.column_stack([discrimination, anti_saturation, impact])[ranked])
        reasons |= equal * Reason.EQUAL_AXES.value
    else:
        reasons = reasons & Reason.EQUAL_MODELS.value | Reason.ALONE.value
    reasons |= needs_tools * Reason.TOOLS_DISCRIMINATE.value
    return Index(
        models=models,
        edr=edr,
        rcv=rcv,
        discrimination=discrimination,
        static_headroom=static,
        projected_headroom=projected,
        anti_saturation=anti_saturation,
        impact=impact,
        bhi=weights[0] * discrimination + weights[1] * anti_saturation + weights[2] * impact,
        weights=weights,
        reasons=np.where(ranked, reasons, Reason.FEW_IN_WINDOW.value),
    )


def critic(axes: Floats) -> tuple[Floats, bool]:
    """Weights for the columns of `axes`, and whether equal ones had to stand in."""
    spread = axes.std(axis=0)
    if spread.min() > _FLAT:
        standard = (axes - axes.mean(axis=0)) / spread
        conflict = (1 - standard.T @ standard / len(axes)).sum(axis=0)
        if conflict.sum() > _FLAT:
            information = spread * conflict
            return information / information.sum(), False
    return np.full(axes.shape[1], 1 / axes.shape[1]), True


def ranks(values: Floats) -> Floats:
    """1 for the highest. Equal values share the better rank, and NaN has none."""
    falling = -np.round(values, 12)
    return np.where(np.isnan(values), np.nan, np.searchsorted(np.sort(falling), falling) + 1)


def _enough(ladder: Ladder, times: Floats) -> Bools:
    return (ladder.total(times[ladder.model]) >= _MIN_MODELS) & (ladder.sizes > 1)


def _running(count: Floats) -> Floats:
    return np.concatenate(([0.0], np.cumsum(count)))


def _spread(ladder: Ladder, times: Floats, method: Method) -> tuple[Floats, Floats]:
    """The share of pairs told apart, and the 90th minus the 10th percentile."""
    count = times[ladder.model]
    before = _running(count)
    size = ladder.total(count)
    gap: Floats | float = method.gap
    if method.gap_basis == "range":
        lowest, highest = ladder.extremes()
        gap = method.gap * (highest - lowest)[ladder.benchmark]
    clear_above = before[ladder.ends][ladder.benchmark] - before[ladder.first_above(gap + ROUNDING)]
    edr = ratio(ladder.total(count * clear_above), (size**2 - ladder.total(count**2)) / 2)

    filled = size > 0
    scores = np.repeat(ladder.score, count.astype(np.intp))
    within = np.array([[0.1], [0.9]]) * (size[filled] - 1)
    start = before[ladder.starts[filled]]
    below, above = (scores[(start + place).astype(np.intp)] for place in (np.floor(within), np.ceil(within)))
    low, high = below + (above - below) * (within % 1)
    rcv = np.full(ladder.width, np.nan)
    rcv[filled] = high - low
    return edr, rcv


def _discrimination(edr: Floats, rcv: Floats) -> Floats:
    scaled = np.array([(figure - figure.min()) / (np.ptp(figure) + ROUNDING) for figure in (edr, rcv)])
    spread = scaled.std(axis=1)
    shares = spread / spread.sum() if spread.sum() > _FLAT else np.full(2, 0.5)
    blend: Floats = shares[0] * scaled[0] + shares[1] * scaled[1]
    return blend


def _headroom_and_impact(ladder: Ladder, times: Floats, field: Bools) -> tuple[Floats, Floats, Ints]:
    """Both weigh a model by its capability on the other benchmarks, which leaves this one's wins out.

    Only cells of the `field` are opponents, so that a user's own model changes no other model's capability.
    """
    count = times[ladder.model]
    rivals = count * field
    before = _running(rivals)
    floor = before[ladder.starts][ladder.benchmark]
    beaten, not_lost_to = (before[ladder.first_above(edge)] - floor for edge in (-ROUNDING, ROUNDING))
    wins = (beaten + not_lost_to - rivals) / 2
    size = ladder.total(count)
    opponents = ladder.total(rivals)[ladder.benchmark] - rivals

    entries = np.bincount(ladder.model, minlength=len(times))
    all_wins, all_opponents = (np.bincount(ladder.model, part, len(times)) for part in (wins, opponents))
    benchmarks = max(int(np.count_nonzero(ladder.sizes)), 2)
    breadth = (np.log1p(np.arange(entries.max(initial=0) + 1)) / np.log(benchmarks)) ** 0.25
    others = entries[ladder.model] - 1
    overall = times * ratio(all_wins, all_opponents, 0.0) * breadth[entries]
    win_rate = ratio(all_wins[ladder.model] - wins, all_opponents[ladder.model] - opponents, 0.0)
    theta = count * win_rate * breadth[others]

    present = ladder.total(theta)
    absent = overall.sum() - ladder.total(overall[ladder.model])
    everyone = present + np.where(absent > ROUNDING, absent, 0.0)
    mean = np.where(
        present > 0,
        ratio(ladder.total(theta * ladder.score), present),
        ratio(ladder.total(count * ladder.score), size),
    )
    share = np.where(everyone > 0, ratio(present, everyone), ratio(size, times[entries > 0].sum()))
    reasons = (present == 0) * Reason.EQUAL_MODELS.value
    reasons |= (ladder.total(others > 0) < _MIN_MODELS) * Reason.FEW_SHARED.value
    return 1 - mean, np.where(size > 0, np.sqrt(share), np.nan), reasons


def _projected_headroom(ladder: Ladder, times: Floats, released: Floats, field: Bools, days: int) -> Floats:
    """From the dated models of the `field`; NaN with under two."""
    dated = ladder.keep(field & ~np.isnan(released[ladder.model]))
    count, day = times[dated.model], released[dated.model]
    size = dated.total(count)
    mean = ratio(dated.total(count * dated.score), size)
    offset = day - ratio(dated.total(count * day), size)[dated.benchmark]
    covariance = dated.total(count * offset * (dated.score - mean[dated.benchmark]))
    slope = ratio(covariance, dated.total(count * offset**2), 0.0)
    return np.where(dated.sizes > 1, np.clip(1 - (mean + days * slope), 0, 1), np.nan)


def resampled(ladders: Ladders, window: Bools, bhi: Floats, method: Method) -> dict[str, Floats]:
    """90% intervals from drawing the window's models with replacement; `rank_low` is the better rank."""
    ranked = ~np.isnan(bhi)
    if not ranked.any() or method.resamples < 1:
        return {}
    # A benchmark must not enter the ranking merely because one of its two models was drawn twice.
    plain, tooled = (
        ladder.keep(window[ladder.model] & ranked[ladder.benchmark])
        for ladder in (ladders.plain, ladders.tooled)
    )
    ladders = Ladders(ladders.panel, plain, tooled)
    pool = np.unique(tooled.model)
    random = np.random.default_rng(_SEED)
    samples = np.empty((method.resamples, int(ranked.sum())))
    for sample in samples:
        draws = np.bincount(random.choice(pool, len(pool)), minlength=len(window))
        sample[:] = health_index(ladders, draws, method).bhi[ranked]

    # One that a draw leaves with too few models keeps its place, or all below it would seem to climb.
    missing = np.isnan(samples)
    places = np.array([ranks(sample) for sample in np.where(missing, bhi[ranked], samples)])
    places[missing] = np.nan
    bounds = np.full((len(INTERVAL_COLUMNS), len(bhi)), np.nan)
    bounds[:, ranked] = (*_bounds(samples, bhi[ranked]), *_bounds(places, ranks(bhi[ranked])))
    return dict(zip(INTERVAL_COLUMNS, bounds, strict=True))


def _bounds(samples: Floats, estimate: Floats) -> tuple[Floats, Floats]:
    """Each column's tails among its defined samples, widened to hold the estimate."""
    last = np.maximum((~np.isnan(samples)).sum(axis=0) - 1, 0)
    tail = (last * _TAIL).astype(np.intp)
    low, high = np.take_along_axis(np.sort(samples, axis=0), np.array([tail, last - tail]), axis=0)
    return np.fmin(low, estimate), np.fmax(high, estimate)


@dataclass(frozen=True, slots=True, kw_only=True)
class Split:
    """A change in BHI, and four parts that add up to it."""

    change: float
    discrimination: float
    anti_saturation: float
    impact: float
    weights: float


def split_change(before: Mapping[str, Any], after: Mapping[str, Any]) -> Split | None:
    """Split the change between two rows of `assess`; None unless both have a BHI.

    Each axis moves at the mean of its two weights, so swapping the rows only changes the signs.
    """
    if any(row["bhi"] is None or math.isnan(row["bhi"]) for row in (before, after)):
        return None
    change = float(after["bhi"] - before["bhi"])
    axes = {
        axis: float((after[axis] - before[axis]) * (after[f"weight_{axis}"] + before[f"weight_{axis}"]) / 2)
        for axis in AXES
    }
    # What is left equals each weight's change times its axis's mean, and takes the rounding too.
    return Split(change=change, weights=change - sum(axes.values()), **axes)

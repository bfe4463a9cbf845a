"""The smallest set of benchmarks that ranks models as the whole set does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from monitor.analysis.coverage import BY_COVERAGE, Coverage, Search, area, correlations, overlapping, splits
from monitor.analysis.similarity import SIMILARITIES
from monitor.analysis.table import MIN_SHARED, Table, TooFewScoresError
from monitor.errors import UserError

METHODS = (BY_COVERAGE, *SIMILARITIES)
_SHORTLIST = 5
_REPEATS = 4
_RANDOM_ORDERS = 200
_CLEAR_LEAD = 0.01  # In coverage, over a random choice.


@dataclass(frozen=True, slots=True, kw_only=True)
class Constraints:
    coverage: float = 0.95
    method: str = BY_COVERAGE
    require: Sequence[str] = ()
    # Name to reason. These cannot be chosen, but stay in the whole that the suite has to represent.
    exclude: Mapping[str, str] = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)  # One that is not given costs the median.

    def __post_init__(self) -> None:
        for name in self.require:
            if name in self.exclude:
                raise UserError(f"{name} is both required and excluded.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Pick:
    benchmark: str
    coverage: float | None  # Of the suite up to and with this one.
    models: int
    cost: float | None
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CurvePoint:
    size: int
    benchmark: str
    coverage: float
    random: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    subset: list[str]
    coverage: float | None = None  # None for a shortlist.
    target: float
    method: str  # Or "shortlist", when too few models are shared to measure coverage.
    reason: str
    held_out_coverage: float | None = None  # Of models that had no part in the choice.
    random_coverage: float | None = None  # The mean of random subsets of the same size.
    scauc: float | None = None
    random_scauc: float | None = None
    shared_models: int = 0
    compared: list[str] = field(default_factory=list)  # The whole that coverage refers to.
    picks: list[Pick]
    left_out: dict[str, str]
    curve: list[CurvePoint] = field(default_factory=list)
    costs: dict[str, float] = field(default_factory=dict)  # Of every candidate whose cost is known.
    near_random: bool = False  # Whether there was a choice to make, and chance would have done about as well.


def near_random_warning(selection: Selection) -> str:
    """Empty unless the selection is `near_random`."""
    if not selection.near_random:
        return ""
    figures = f"{selection.coverage:.3f} against {selection.random_coverage:.3f}"
    return f"This choice hardly beats a random one of as many benchmarks (coverage {figures})."


def select(table: Table, constraints: Constraints, health: Mapping[str, float]) -> Selection:
    """Choose a suite. `health` orders the shortlist given when the benchmarks share too few models."""
    if not constraints.require and all(name in constraints.exclude for name in table.benchmarks):
        raise TooFewScoresError("No benchmark with scores is left to choose from.")
    block = overlapping(table)
    if all(name in constraints.exclude for name in block.benchmarks):
        return _shortlist(table, constraints, health)
    search = search_in(block, constraints)
    if np.ptp(search.coverage.whole) < 1e-9:
        raise TooFewScoresError(
            "All models have the same mean win rate, so there is no ranking to reproduce."
        )

    order, size = search.order(), len(search.subset())
    curve = search.coverage.curve(order).tolist()
    random = np.random.default_rng(0)
    orders = [
        [*search.required, *random.permutation(search.optional).tolist()] for _ in range(_RANDOM_ORDERS)
    ]
    chance = np.mean([search.coverage.curve(one) for one in orders], axis=0).tolist()
    picks = [_pick(block, search, order[: turn + 1], constraints) for turn in range(size)]
    picks += [
        _unmeasured(table, name, constraints, "Required. It shares too few models to count towards coverage.")
        for name in dict.fromkeys(constraints.require)
        if name not in block.benchmarks
    ]
    subset, sizes = [pick.benchmark for pick in picks], range(1, len(order) + 1)
    thin = dict.fromkeys(table.benchmarks, "shares too few models with the others")
    thin = {name: why for name, why in thin.items() if name not in block.benchmarks and name not in subset}
    met = curve[size - 1] >= constraints.coverage - 1e-12
    outcome = "meets the target" if met else "falls short of the target"
    spare = [block.benchmarks[column] for column in order[size:]]
    unneeded = dict.fromkeys(spare, "not needed for the target" if met else "would not raise coverage")
    selection = Selection(
        subset=subset,
        coverage=curve[size - 1],
        target=constraints.coverage,
        method=constraints.method,
        reason=(
            f"Coverage {curve[size - 1]:.3f} {outcome} with {size} of {len(block.benchmarks)} benchmarks, "
            f"judged on {len(block.models)} models with {block.known.mean():.0%} of their scores known."
        ),
        held_out_coverage=_held_out(search),
        random_coverage=chance[size - 1],
        scauc=area(sizes, curve),
        random_scauc=area(sizes, chance),
        shared_models=len(block.models),
        compared=list(block.benchmarks),
        picks=picks,
        left_out=thin | unneeded | dict(constraints.exclude),
        curve=[
            CurvePoint(size=number, benchmark=block.benchmarks[column], coverage=value, random=by_chance)
            for number, column, value, by_chance in zip(sizes, order, curve, chance, strict=True)
        ],
        costs=dict(constraints.costs),
        near_random=len(search.required) < size < len(order)
        and curve[size - 1] - chance[size - 1] < _CLEAR_LEAD,
    )
    return replace(selection, reason=f"{selection.reason} {near_random_warning(selection)}".strip())


def search_in(block: Table, constraints: Constraints) -> Search:
    place = {name: column for column, name in enumerate(block.benchmarks)}
    usual = median(constraints.costs.values()) if constraints.costs else 1.0
    return Search(
        coverage=Coverage(block.progress),
        method=constraints.method,
        target=constraints.coverage,
        required=[place[name] for name in dict.fromkeys(constraints.require) if name in place],
        optional=[
            place[name]
            for name in place
            if name not in constraints.require and name not in constraints.exclude
        ],
        costs=np.array([constraints.costs.get(name, usual) / usual for name in place]),
    )


def _held_out(search: Search) -> float:
    """Coverage when each model's win rate comes from a suite that was chosen without it."""
    everyone = search.coverage
    rates = np.empty((len(everyone.progress), _REPEATS))
    for repeat, folds in enumerate(splits(len(rates), _REPEATS)):
        for train, test in folds:
            subset = replace(search, coverage=Coverage(everyone.progress[train])).subset()
            rates[test, repeat] = everyone.win_rates(subset)[test]
    return float(correlations(rates, everyone.whole).mean())


def _pick(block: Table, search: Search, chosen: list[int], constraints: Constraints) -> Pick:
    name, takers = block.benchmarks[chosen[-1]], int(block.known[:, chosen[-1]].sum())
    before, after = search.coverage.of(chosen[:-1]), search.coverage.of(chosen)
    if len(chosen) == 1:
        effect = f"Alone it follows the whole set's ranking with r = {after:.3f}"
    elif after < before:
        effect = f"With it, coverage is {after:.3f}"
    else:
        effect = f"Takes coverage from {before:.3f} to {after:.3f}"
    return Pick(
        benchmark=name,
        coverage=after,
        models=takers,
        cost=constraints.costs.get(name),
        reason=f"{'Required. ' * (name in constraints.require)}{effect}; {takers} of the models took it.",
    )


def _unmeasured(table: Table, name: str, constraints: Constraints, reason: str) -> Pick:
    takers = len(table.only([name]).models)
    return Pick(benchmark=name, coverage=None, models=takers, cost=constraints.costs.get(name), reason=reason)


def _shortlist(table: Table, constraints: Constraints, health: Mapping[str, float]) -> Selection:
    picks = [
        _unmeasured(table, name, constraints, "Required.") for name in dict.fromkeys(constraints.require)
    ]
    takers = dict(zip(table.benchmarks, table.known.sum(axis=0).tolist(), strict=True))
    free = [
        name
        for name in table.benchmarks
        if name not in constraints.exclude and name not in constraints.require
    ]
    free.sort(key=lambda name: (-health.get(name, -1.0), -takers[name]))
    room = max(_SHORTLIST - len(picks), 0)
    for name in free[:room]:
        index = f"BHI {100 * health[name]:.1f}" if name in health else "no BHI"
        picks.append(_unmeasured(table, name, constraints, f"Listed by health ({index}), not by coverage."))
    return Selection(
        subset=[pick.benchmark for pick in picks],
        target=constraints.coverage,
        method="shortlist",
        reason=(
            "This is a shortlist by health. The overlap is too thin to measure coverage, which needs "
            f"benchmarks that share {MIN_SHARED} models."
        ),
        picks=picks,
        left_out=dict.fromkeys(free[room:], "has a lower BHI than those listed") | dict(constraints.exclude),
        costs=dict(constraints.costs),
    )

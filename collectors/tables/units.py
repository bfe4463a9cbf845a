"""The unit of a table that declares none, and the cells that may be in the other unit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from collectors.rows import SourceError, Unit
from monitor.errors import option

# docs/importing.md gives the rules in words.
_TYPO_SHARE, _STRAY_SHARE = 0.05, 0.10
_FEW_PERCENT, _LOW_BEST, _SEVERAL = 10, 30, 3


class Figure(NamedTuple):
    row: int
    column: int
    model: str
    benchmark: str
    value: float
    signed: bool  # With a % sign, in the cell or its heading.


def judge_unit(
    figures: Iterable[Figure], where: Callable[[int], str]
) -> tuple[Unit, dict[tuple[int, int], ValueError]]:
    """The unit, and by row and column the reason why a cell cannot be read in it."""
    low: list[Figure] = []
    high: list[Figure] = []
    zeros: list[Figure] = []
    for one in figures:
        if one.signed or 1 < one.value <= 100:
            high.append(one)
        elif 0 <= one.value <= 1:
            (low if one.value else zeros).append(one)
    total = len(low) + len(high)
    if len(high) <= _TYPO_SHARE * total:
        unit, doubtful = Unit.FRACTION, _possible_percentages(low, high)
        is_mixed = 2 * len(doubtful) > len(low)
    else:
        unit, doubtful = Unit.PERCENT, list(_possible_fractions(low, high, zeros))
        is_mixed = (
            len(low) > len(high) or len(doubtful) > _STRAY_SHARE * total or _is_a_pattern(doubtful, high)
        )
    if is_mixed:
        first = (doubtful or low)[0]
        raise SourceError(
            f"the scores seem to mix fractions ({first.value:g} on {where(first.row)}) and percentages "
            f"({high[0].value:g} on {where(high[0].row)}); give them one unit, or declare the scale as "
            f"fraction or percent ({option('scale')})"
        )
    return unit, {(one.row, one.column): _ambiguous(one.value, unit) for one in doubtful}


def _ambiguous(value: float, unit: Unit) -> ValueError:
    return ValueError(
        f"{value:g} could be {value:g}% or {100 * value:g}%; write it with a % sign, or give "
        f"{option('scale', unit)} if it is {value if unit is Unit.PERCENT else 100 * value:g}%"
    )


def _possible_percentages(low: Sequence[Figure], high: Sequence[Figure]) -> list[Figure]:
    """Among fractions, the values up to 1 of each benchmark that may be in percent as a whole."""
    over: dict[str, list[float]] = defaultdict(list)
    for one in high:
        if not one.signed:
            over[one.benchmark].append(one.value)
    under = Counter(one.benchmark for one in low) if over else Counter()
    # A lone 79 is a slip for 0.79, but 1.4 may be the best score on a very hard benchmark.
    in_percent = {
        name for name, values in over.items() if max(values) <= _FEW_PERCENT or len(values) >= under[name]
    }
    return [one for one in low if one.benchmark in in_percent]


def _possible_fractions(
    low: Sequence[Figure], high: Sequence[Figure], zeros: Sequence[Figure]
) -> Iterator[Figure]:
    """Among percentages, the values up to 1 that the other scores do not show to be honest low ones."""
    if not low:
        return
    others: dict[str, list[float]] = defaultdict(list)
    for one in sorted(high, key=lambda one: one.value):
        others[one.benchmark].append(one.value)
    failures = [one for one in (*high, *zeros) if one.value <= _FEW_PERCENT]
    on_benchmark = Counter(one.benchmark for one in failures)
    of_model = Counter(one.model for one in failures)
    for one in low:
        scores, failed = others[one.benchmark], on_benchmark[one.benchmark]
        # One weak model, or a few crashed runs, do not make a benchmark hard.
        scores_reach_down = min(scores[:1], default=100) <= _FEW_PERCENT and (
            failed >= _SEVERAL or scores[len(scores) // 4] <= _FEW_PERCENT
        )
        too_good_as_fraction = len(scores) >= _SEVERAL and scores[-1] <= min(_LOW_BEST, 50 * one.value)
        model_often_fails = failed and of_model[one.model] >= _SEVERAL
        if not (scores_reach_down or too_good_as_fraction or model_often_fails):
            yield one


def _is_a_pattern(doubtful: Sequence[Figure], high: Sequence[Figure]) -> bool:
    """Whether a whole model or benchmark seems to be in fractions."""
    if not doubtful:
        return False
    models, benchmarks = {one.model for one in high}, {one.benchmark for one in high}
    by_model = Counter(one.model for one in doubtful if one.model not in models)
    by_benchmark = Counter(one.benchmark for one in doubtful if one.benchmark not in benchmarks)
    return max(by_model.values(), default=0) >= _SEVERAL or max(by_benchmark.values(), default=0) > 1

"""The unit of a benchmark's numbers, judged from its whole row or column."""

from typing import NamedTuple

from collectors.reports import vocabulary
from collectors.reports.labels import Figure
from collectors.rows import Unit
from monitor.catalog import has_trait


class Scale(NamedTuple):
    unit: Unit = Unit.PERCENT
    lower_is_better: bool = False
    doubt: str = ""


def judge_scale(label: str, figures: list[Figure], *, known: bool, among_fractions: bool) -> Scale:
    """`label` is the benchmark with its metric. `among_fractions` says that most of the table is 0 to 1."""
    if vocabulary.LOSS.search(label):
        return Scale(Unit.UNBOUNDED, lower_is_better=True)
    unit, doubt = _unit(label, figures, known, among_fractions)
    return Scale(unit, bool(vocabulary.LOWER_IS_BETTER.search(label)), doubt)


def _unit(label: str, figures: list[Figure], known: bool, among_fractions: bool) -> tuple[Unit, str]:
    high = max(figure.value for figure in figures)
    if high > 100:
        return Unit.UNBOUNDED, "" if has_trait(label, "over_100") else "some values are over 100"
    if any(figure.printed.endswith("%") for figure in figures):
        return Unit.PERCENT, ""
    if high <= 1:
        is_clear = among_fractions or vocabulary.FRACTION.search(label)
        return Unit.FRACTION, "" if is_clear else "the values may be fractions or small percentages"
    if high <= 10 and has_trait(label, "out_of_ten"):
        return Unit.OUT_OF_TEN, ""
    if among_fractions or (high > 20 and any(_like_a_fraction(figure) for figure in figures)):
        return Unit.PERCENT, "fractions and percentages seem to be mixed"
    if high <= 10 and not (known or vocabulary.LOWER_IS_BETTER.search(label)):
        return Unit.PERCENT, "the values may be marks out of five or ten, or error rates"
    return Unit.PERCENT, ""


def _like_a_fraction(figure: Figure) -> bool:
    return 0.2 < figure.value < 1 and len(figure.printed.partition(".")[2]) >= 3

"""Whose scores a verdict is about: the field, or a cohort of models."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from monitor.records import digest

FIELD_NAME = "field"

_LONGEST_LIST = 100
_SIZE = r"(\d+(?:\.\d+)?|\.\d+) ?(?:([mbt])(?:n|r?illion)?\b)?"
_BILLIONS = {"m": 0.001, "b": 1, "t": 1000}
_ABOUT = 0.25  # Models that are called 7B have from 6.5 to 8.5 billion parameters.
_LEAST_STEP = 0.001  # Both ends of a range are included, so "under 8" stops this far short.
# How sizes are written, with # for each, and the range that they then mean.
_SIZE_FORMS: dict[str, Callable[..., tuple[float, float]]] = {
    r"(~|about)? ?#": lambda size: (size * (1 - _ABOUT), size * (1 + _ABOUT)),
    r"# ?(…|-|\u2013|to) ?#": lambda low, high: (low, high),
    r"(…|<=|≤|up to|at most) ?#": lambda high: (0, high),
    r"(<|under|below) ?#": lambda high: (0, max(high - _LEAST_STEP, 0)),
    r"# ?(…|\+)|(>=|≥|at least) ?#": lambda low: (low, math.inf),
    r"(>|over|above) ?#": lambda low: (low + _LEAST_STEP, math.inf),
}


class Scope(StrEnum):
    """Whose scores count."""

    ALL = "all"
    PUBLIC = "public"
    REPORTED = "reported"
    INDEPENDENT = "independent"


@dataclass(frozen=True)
class Population:
    """The models that meet every filter, and those listed. With nothing set, the user's default."""

    name: str | None = None  # Of a saved cohort, or FIELD_NAME.
    params: tuple[float, float] | None = None  # Total parameters in billions, both ends included.
    open: bool = False
    own: bool = False
    models: tuple[str, ...] = ()
    base: bool = False  # With no instruction tuning.

    @property
    def has_filters(self) -> bool:
        return self.params is not None or self.open or self.own or self.base

    @property
    def is_cohort(self) -> bool:
        return self.has_filters or bool(self.models)

    @property
    def definition(self) -> str:
        """Which models it means, in words that differ if the cohort does. Empty for the field.

        Recorded days are stored under these words, so a change of wording needs a migration.
        """
        names = ", ".join(sorted(set(self.models)))
        if len(names) > _LONGEST_LIST:
            names = f"{names[:_LONGEST_LIST]}… (list {digest(names, length=8)})"
        return self._in_words(f"the models {names}")

    def __str__(self) -> str:
        if not self.is_cohort:
            return "the field"
        words = self._in_words("the listed models")
        return f"the cohort {self.name} ({words})" if self.name else words

    def _in_words(self, listed: str) -> str:
        kind = "your own " * self.own + "open-weight " * self.open + "base " * self.base
        parts = [f"{kind}models{_size_in_words(self.params)}"] if self.has_filters else []
        return " and ".join([*parts, listed] if self.models else parts)


DEFAULT, FIELD = Population(), Population(FIELD_NAME)


def parse_params(text: str) -> tuple[float, float]:
    """The two ends, in billions, of a range or a bound. One size means the models of about that size."""
    written = " ".join(text.lower().replace("..", " … ").split())  # Or "..4" would be four tenths.
    shape = re.sub(_SIZE, "#", written)
    ends = next((ends for form, ends in _SIZE_FORMS.items() if re.fullmatch(form, shape)), None)
    if ends is None or "#" in written or len(written) > 100:
        raise ValueError(f"it needs billions of parameters, such as 1..4, 7B or <8B, not {text[:100]!r}")
    found = re.findall(_SIZE, written)
    sizes = [float(number) * _BILLIONS[unit or "b"] for number, unit in found]
    if sizes[0] > sizes[-1] and not found[0][1] and found[-1][1]:  # In "100-500M", both are millions.
        sizes[0] *= _BILLIONS[found[-1][1]]
    low, high = (round(float(end), 9) for end in ends(*sizes))
    if low > high:
        raise ValueError(f"it is reversed: {low:g} is more than {high:g}. Write {high:g}..{low:g}")
    return low, high


def _size_in_words(params: tuple[float, float] | None) -> str:
    if params is None:
        return ""
    low, high = params
    size = f"at least {low:g}" if high == math.inf else f"{low:g} to {high:g}" if low else f"up to {high:g}"
    return f" of {size} billion parameters"

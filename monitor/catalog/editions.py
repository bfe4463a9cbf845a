"""Which benchmarks are editions of one another, going by their names and the dates of their models."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple

from monitor.catalog import shipped
from monitor.catalog.benchmark_names import spelling_key
from monitor.catalog.stamps import MONTH_ENDING, MONTHS

_MONTH = rf"(?:{'|'.join(MONTHS)}){MONTH_ENDING}"
_ENDS = r"(?![^\W_]|[.,]\d|[%/])"  # Not "128k", "4D", "1,000" or "24/7".
# The first that matches says which edition a name is.
_MARKS = {
    "version": rf"(?:(?<![a-z])v(?:ersion |\.)?|(?<=[a-z]{{3}})v)(\d\d?(?:\.\d\d?|-\d$)*){_ENDS}",
    "date": rf"(?<![\d.])v?(20[1-3]\d(?:[-./]?[01]\d(?:[-./]?[0-3]\d)?)?){_ENDS}",
    "decimal": rf"(?<![\d.])(\d\d?(?:\.\d\d?)+|\d-\d$){_ENDS}",
    "short year": r"(?<![\d.])['’]?([23]\d)\)?$",
    "number": r"(?<![\d.])([1-9])(?=$|[ -]bench)|(?<=^tau)([1-9])\b",
}
# A number names a part or a setting after one of these words, a single letter, another number or a sign,
# and at the end of a remark in brackets.
_NO_EDITION_AFTER = re.compile(
    r"(?i)(?:\b(?:level|lvl|tier|part|phase|round|stage|track|task|subtask|set|split|subset|fold|shard|day"
    r"|grade|class|div|division|type|category|group|section|paper|problem|step|depth|difficulty|top|pass|seed"
    r"|run|temp|temperature|size|length|hop|turn|shot|needle|since|after|before|until|from|to|of|python|java"
    r"|lean|gpt|rouge|bleu)s?[ -]*|\b(?:[a-z]|\d+)[ -]*|[@^=<>≤≥#&~] ?)$|\([^)]*[a-z][^)]*$"
)
_REPAIRED = re.compile(r"(?i)[ (-]+(verified|revised|corrected)\b\)?")
_STRAGGLER_DAYS = 90  # For so long, a lab may still report the old edition after the last use of the new.
_CLEARLY_LATER_DAYS = 30


class EditionGuess(NamedTuple):
    older: str
    newer: str
    reason: str  # In whole sentences.
    sure: bool  # If not, it decides nothing until a person accepts it.


class EditionName(NamedTuple):
    """What a name says of its place in a family."""

    stem: str  # The same for all editions of one benchmark.
    label: str = ""  # As printed.
    number: tuple[int, ...] = (1,)  # A version, or a year with any month and day.
    repaired: bool = False  # "Verified": after the same number, and before the next.
    is_bare: bool = False  # A number with no "v", point or century could also count parts.

    @property
    def order(self) -> tuple[tuple[int, ...], bool]:
        return self.number, self.repaired

    @property
    def is_dated(self) -> bool:
        return self.number[0] >= 2000

    def follows(self, other: "EditionName") -> bool:
        """A name with no label may stand for any version up to 1, so it follows nothing."""
        return self.stem == other.stem and bool(self.label) and self.order > other.order


class Dates(NamedTuple):
    """When a benchmark was in use."""

    released: date | None
    models: Sequence[date]  # The release of each model that has a score, or a card that reports it.


@lru_cache(maxsize=16384)
def read_edition(name: str) -> EditionName:
    """`X v1.1`, `X 2.0`, `X-Verified` and `X 2026` have the stem of `X`. `X-Pro` and `X Level 2` do not."""
    text = re.sub(r"(?<=\d)_(?=\d)", "-", unicodedata.normalize("NFKC", name))
    text = text.replace("_", " ").replace("τ", "tau").strip()
    repair = _REPAIRED.search(text)
    text = _REPAIRED.sub("", text)
    found = _numbered(text) or EditionName(spelling_key(text))
    return found._replace(label=f"{found.label} {repair[1]}".strip(), repaired=True) if repair else found


def _numbered(text: str) -> EditionName | None:
    is_contest = re.split(r"[^a-z]", text.casefold())[0] in shipped.rules("benchmarks")["contests"]
    for kind, pattern in _MARKS.items():
        marks = list(re.finditer(pattern, text, re.IGNORECASE))
        # Two dates are a range of questions, and "AIME 2" is a year's second paper.
        if len(marks) != 1 or (kind == "number" and is_contest):
            continue
        start, end = marks[0].span()
        number = _number(kind, marks[0][marks[0].lastindex or 0])
        month = re.search(rf"(?i)\b{_MONTH}[. -]*$", text[:start]) if number[0] >= 2000 else None
        if month and not is_contest:  # A contest's February and November are two contests.
            number, start = (number[0], MONTHS.index(month[0][:3].lower()) + 1), month.start()
        before = text[:start]
        if before.strip(" -([") and (kind == "version" or month or not _NO_EDITION_AFTER.search(before)):
            is_bare = kind in ("number", "short year") and not (is_contest or month)
            return EditionName(
                spelling_key(f"{before} {text[end:]}"), text[start:end], number, False, is_bare
            )
    return None


def _number(kind: str, digits: str) -> tuple[int, ...]:
    if kind == "short year":
        return (2000 + int(digits),)
    if kind == "date":
        return tuple(map(int, re.findall(r"^\d{4}|\d\d", digits)))
    return tuple(map(int, re.findall(r"\d+", re.sub(r"(?:[.-]0)+$", "", digits))))


def edition_in(setting: str) -> str:
    """A version or month that opens a setting, where a report printed it in brackets after the name."""
    found = re.match(rf"(?i)(?:v\d[\d.]*|{_MONTH}\.?)(?=[;, ]|$)", setting)
    return found[0] if found else ""


def weigh(older: EditionName, newer: EditionName, then: Dates, now: Dates) -> tuple[bool, str]:
    """Whether names and dates leave no doubt that `newer` follows `older`, and why."""
    named = (
        f"“{newer.label}” comes after “{older.label}”" if older.label else f"The name adds “{newer.label}”"
    )
    if doubt := _doubt(older, newer, then, now):
        return False, f"{named}, but {doubt}."
    agree, dated = _compare(then, now, is_bare=newer.is_bare)
    return agree, f"{named}, {'and' if agree else 'but'} {dated}."


def _doubt(older: EditionName, newer: EditionName, then: Dates, now: Dates) -> str | None:
    first, second = older.number[0], newer.number[0]
    if older.number != (1,) and older.is_dated != newer.is_dated:
        return "one is a version and the other a date"
    if second > first + (1 if newer.is_bare else 9) and (newer.is_bare or not newer.is_dated):
        return "that number may be a size or a part"
    if newer.is_dated and now.models and second > max(now.models).year + 1:
        return "that year is later than any of its models"
    if newer.is_dated and not older.is_dated and then.models and second < median_low(then.models).year:
        return "most of the other's models are of a later year"
    return None


def _compare(then: Dates, now: Dates, *, is_bare: bool) -> tuple[bool, str]:
    if then.released and now.released:
        return now.released > then.released, f"it came out on {now.released}, against {then.released}"
    old, new = then.models, now.models
    if now.released and old and not new:
        day = median_low(old)
        return now.released > day, f"it came out on {now.released}, and the other's median model on {day}"
    if then.released and new and not old:
        which, day = ("median", median_low(new)) if is_bare else ("newest", max(new))
        return (
            day > then.released,
            f"its {which} model is of {day}, and the other came out on {then.released}",
        )
    if not old or not new:
        return False, "there are no dates to compare"
    newest = f"(newest {max(new)}, against {max(old)})"
    if (max(old) - max(new)).days > (0 if is_bare else _STRAGGLER_DAYS):
        return False, f"the other has newer models {newest}"
    middle = f"(median release {median_low(new)}, against {median_low(old)})"
    if (median_low(new) - median_low(old)).days >= (_CLEARLY_LATER_DAYS if is_bare else 1):
        return True, f"its models are newer {middle}"
    # A new edition is often run on old models too, so under a plain label one newer model is enough.
    if max(new) > max(old) and not is_bare:
        return True, f"it has a newer model {newest}"
    return False, f"its models are {'not clearly' if is_bare else 'no'} newer {middle}"

"""Bytes to text, and text to dates and numbers, as people write them."""

import math
import re
import unicodedata
from datetime import UTC, date, datetime, time
from functools import lru_cache

from dateutil import parser as dateutil

from collectors.rows import SourceError
from monitor.errors import option

# What Windows and spreadsheets save. With every encoding allowed, a few accents fit dozens equally well.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "cp949"),
)
NOT_UTF_8 = "The text is not UTF-8"  # How the note on a guessed encoding begins.
_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "\\n"}
    | {"missing", "unknown", "tbd", "tba", "pending", "nd", "n.d.", "nr", "not available", "not reported"}
)
_FILLER = "-‐‑‒–—―−_.?/…% "
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/._年년] ?(\d{1,2}) ?[-/._月월] ?(\d{1,2})(?!\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/. ] ?(\d{1,2})[-/. ] ?(\d{4}|\d{2})(?![\d/-])")
_LONGEST_DATE = 64


def decode(data: bytes, encoding: str | None = None) -> str:
    return decode_with_notes(data, encoding)[0]


def decode_with_notes(data: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text in `data`, and a note if its encoding was guessed among the legacy ones.

    A given `encoding` must fit every byte. In a detected one, a bad byte becomes U+FFFD.
    """
    if encoding:
        return _decode_as(data, encoding).lstrip("\ufeff"), []
    import chardet  # Slow to import, and most commands decode nothing.

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    guess = found["encoding"] or "utf-8"
    note = f"{NOT_UTF_8} and was read as {guess}. If names look wrong, give its {option('encoding')}."
    is_certain = guess.startswith("utf") or data.isascii()
    return data.decode(guess, "replace").lstrip("\ufeff"), [] if is_certain else [note]


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise SourceError(
            f"the content is not {encoding} ({error}); give another {option('encoding')}"
        ) from None
    except (LookupError, ValueError):
        raise SourceError(
            f"{encoding!r} is not an encoding; {option('encoding')} takes a name such as cp1250"
        ) from None


def printable(text: str) -> str:
    """The text without lone surrogates, which JSON can spell and no encoder or database takes."""
    return text.encode(errors="replace").decode()


def letters(name: str) -> str:
    """The letters and digits of a name, in lower case."""
    return re.sub(r"[\W_]", "", name).casefold()


def is_missing(value: object) -> bool:
    """Whether a cell holds one of the many ways to say that there is no value."""
    if isinstance(value, str):
        text = value.strip().casefold()
        return text in _MISSING or not text.strip(_FILLER)
    return value is None or (isinstance(value, float) and math.isnan(value))


def parse_number(value: object) -> float | None:
    """A finite number, or None if it is missing. A trailing % is dropped. Other text is a ValueError."""
    if is_missing(value):
        return None
    text = unicodedata.normalize("NFKC", str(value)).replace("−", "-").strip().removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        raise ValueError(f"{str(value)[:40]!r} is not a number")
    return number


def parse_date(value: object, *, day_first: bool | None = None) -> date | None:
    """A full date, or None if it is missing, partial or unreadable.

    `03/04/2025` needs `day_first`, and is None without it.
    """
    if isinstance(value, datetime):
        return _day_of(value)
    if isinstance(value, date):
        return value
    if isinstance(value, str | int) and len(text := str(value).strip()) <= _LONGEST_DATE:
        return _date_in(text, day_first)
    return None


def _day_of(moment: datetime) -> date:
    # Local midnight stands for a plain date, and must not slip to the day before.
    if moment.tzinfo is None or moment.time() == time():
        return moment.date()
    return moment.astimezone(UTC).date()


@lru_cache(maxsize=16384)
def _date_in(text: str, day_first: bool | None) -> date | None:
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    try:
        if re.match(r"\d{4}-\d\d-\d\d|(19|20)\d{6}($|T)", text):
            return _iso_date(text)
        if found := _YEAR_FIRST.match(text):
            return date(*map(int, found.groups()))
        if found := _YEAR_LAST.match(text):
            return _year_last_date(*found.groups(), day_first=day_first)
        return _worded_date(text)
    except (ValueError, OverflowError):
        return None


def _iso_date(text: str) -> date:
    try:
        return _day_of(datetime.fromisoformat(text))
    except ValueError:
        return date.fromisoformat(text[:10])


def _year_last_date(first: str, second: str, year: str, *, day_first: bool | None) -> date | None:
    day, month = int(first), int(second)
    if day_first is None:
        if day != month and max(day, month) <= 12:
            return None
        day_first = day > 12
    if not day_first:
        day, month = month, day
    return date(int(year) + (2000 if len(year) == 2 else 0), month, day)


def _worded_date(text: str) -> date | None:
    if not re.search(r"[A-Za-z]{3}", text):
        return None
    # The parser fills gaps from its default, so a full date is one on which two defaults agree.
    one, other = (
        dateutil.parse(text, default=datetime(year, month, month, tzinfo=UTC), ignoretz=True).date()
        for year, month in ((2000, 1), (2004, 3))
    )
    return one if one == other else None

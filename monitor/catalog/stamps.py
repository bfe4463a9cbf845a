"""The dates that makers put in models' names: 20250219, 2024-05-13, 0528, 2507, 09-2025, Aug 2024."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>20[23]\d)"
_SHORT_YEAR = r"(?P<year>2[2-9])"
_MONTH = r"(?P<month>0[1-9]|1[0-2])"
_DAY = r"(?P<day>0[1-9]|[12]\d|3[01])"
MONTH_ENDING = "(?:r?uary|ch|il|e|y|ust|t|tember|ober|ember)?"
_MONTH_NAME = rf"(?P<month>{'|'.join(MONTHS)}){MONTH_ENDING}"
_FORMS = tuple(
    re.compile(rf"-{form}(?=-|$)")
    for form in (
        rf"{_YEAR}-?{_MONTH}-?{_DAY}",
        rf"{_MONTH}-{_DAY}-{_YEAR}",
        rf"{_MONTH}-{_YEAR}",
        rf"{_YEAR}-{_MONTH}",
        rf"{_MONTH_NAME}-(?:20)?{_SHORT_YEAR}",
        rf"{_SHORT_YEAR}{_MONTH}{_DAY}",
        rf"{_MONTH}-?{_DAY}",
        rf"{_SHORT_YEAR}\.?{_MONTH}",
    )
)
_COUNTERS = ("step", "steps", "ckpt", "checkpoint", "iter", "iteration", "epoch", "run", "seed")
_TWO_DIGITS = re.compile(r"-\d\d")
# A snapshot is often cut some weeks before it is announced, and seldom after.
_LEAD = timedelta(days=31)
_LAG = timedelta(days=10)
_ONE_LAUNCH_DAYS = 3


class Stamp(NamedTuple):
    """A date in a model's name. Zero stands for a year or a day that the name leaves out."""

    year: int
    month: int
    day: int

    @classmethod
    def of(cls, day: date) -> "Stamp":
        return cls(day.year, day.month, day.day)

    def span(self, near: date) -> tuple[date, date]:
        """Its first and last day. A missing year is the one that brings it closest to `near`."""
        year = self.year or near.year + round((near.month - self.month) / 12)
        year = min(max(year, 1900), 9000)
        last = calendar.monthrange(year, self.month)[1]
        return date(year, self.month, min(self.day or 1, last)), date(
            year, self.month, min(self.day or last, last)
        )

    def fits(self, released: date) -> bool:
        """Whether a model with this stamp can have come out on that day."""
        first, last = self.span(released)
        return first - _LAG <= released <= last + (_LEAD if self.day else _LAG)

    def days_from(self, day: date) -> int:
        first, last = self.span(day)
        return max((first - day).days, (day - last).days, 0)

    def abbreviates(self, full: "Stamp") -> bool:
        return self.month == full.month and self.year in (0, full.year) and self.day in (0, full.day)

    def agrees_with(self, other: "Stamp") -> bool:
        return self.abbreviates(other) or other.abbreviates(self)

    def is_beside(self, other: "Stamp") -> bool:
        """Whether both are full dates so close that they are one launch, announced and then served."""
        return all((*self, *other)) and self.days_from(other.span(date.min)[0]) <= _ONE_LAUNCH_DAYS

    def text(self, *, short: bool = False) -> str:
        if not self.day:
            return f"{self.year % 100}{self.month:02}"
        if short or not self.year:
            return f"{self.month:02}{self.day:02}"
        return f"{self.year}-{self.month:02}-{self.day:02}"


def take_stamp(slug: str) -> tuple[str, Stamp | None]:
    """The hyphenated name without its date stamp, and the stamp."""
    if _TWO_DIGITS.search(slug):
        for form in _FORMS:
            if (match := form.search(slug)) and not slug.endswith(_COUNTERS, 0, match.start()):
                found = match.groupdict()
                year, month = int(found.get("year", 0)), found["month"]
                stamp = Stamp(
                    year + 2000 if 0 < year < 100 else year,
                    int(month) if month.isdigit() else MONTHS.index(month) + 1,
                    int(found.get("day", 0)),
                )
                return slug[: match.start()] + slug[match.end() :], stamp
    return slug, None

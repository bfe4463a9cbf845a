"""The time, and times as users write them. Everything is UTC."""

from contextlib import suppress
from datetime import UTC, date, datetime, time

_FIRST_YEAR, _LAST_YEAR = 1900, 2999


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().date()


def end_of(day: date) -> datetime:
    return datetime.combine(day, time.max, UTC)


def parse_day(text: str) -> date:
    try:
        return _plausible(date.fromisoformat(text.strip()))
    except ValueError:
        raise ValueError(f"it needs a day such as 2026-03-31, not {text!r}") from None


def parse_moment(text: str) -> datetime:
    """A timestamp, or a day, which means its end."""
    with suppress(ValueError):
        return end_of(parse_day(text))
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip())
        _plausible(moment.date())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    raise ValueError(f"it needs a day or a timestamp such as 2026-03-31T12:00:00Z, not {text!r}")


def _plausible(day: date) -> date:
    if not _FIRST_YEAR <= day.year <= _LAST_YEAR:
        raise ValueError(day)
    return day

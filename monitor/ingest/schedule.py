"""When each source is next due."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger

from monitor import clock
from monitor.errors import UserError
from monitor.ingest.sources import ConfiguredSource
from monitor.store import SourceState

_MOST_JITTER = timedelta(minutes=10)
_CRON_JITTER_SECONDS = 30
_FIRST_RETRY = timedelta(minutes=5)
_CLOCK_SKEW = timedelta(minutes=1)  # Between replicas.
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_WEEKDAY = "|".join([*_WEEKDAYS, "[0-7]"])
_WEEKDAY_RANGE = re.compile(f"(?P<first>{_WEEKDAY})(-(?P<last>{_WEEKDAY}))?(/(?P<step>[1-7]))?")


def trigger_of(configured: ConfiguredSource) -> BaseTrigger:
    """The source's trigger, with jitter so that installations do not all call at once."""
    if not configured.cron:
        period = timedelta(hours=configured.every_hours)
        jitter = min(period / 20, _MOST_JITTER).total_seconds()
        return IntervalTrigger(seconds=period.total_seconds(), jitter=jitter, timezone=UTC)
    try:
        trigger = _cron_trigger(configured.cron)
        if trigger.get_next_fire_time(None, clock.now()) is None:
            raise ValueError("there is no such day")
    except ValueError as error:
        raise UserError(
            f"[sources.{configured.source.name}] has a bad cron, {configured.cron!r}: {error}"
        ) from None
    trigger.jitter = _CRON_JITTER_SECONDS
    return trigger


def _cron_trigger(line: str) -> BaseTrigger:
    """Cron fires when either day field matches, unless one starts with `*`. APScheduler needs both."""
    if len(fields := line.split()) != 5:
        raise ValueError("it needs five fields: minute, hour, day, month and weekday")
    minute, hour, day, month, weekday = fields
    on = partial(CronTrigger, minute=minute, hour=hour, month=month, timezone=UTC)
    names = ",".join(_weekday_names(weekday.lower()))
    if day.startswith("*") or weekday.startswith("*"):
        return on(day=day, day_of_week=names)
    return OrTrigger([on(day=day), on(day_of_week=names)])


def _weekday_names(field: str) -> Iterator[str]:
    """APScheduler's week starts on Monday and cron's on Sunday, so numbers and ranges are spelt out."""
    for part in field.replace("*", "0-6").split(","):
        if not (found := _WEEKDAY_RANGE.fullmatch(part)):
            raise ValueError(f"{part!r} is no weekday, such as mon or 1, and no range of them")
        ends = found["first"], found["last"] or ("6" if found["step"] else found["first"])
        first, last = (int(end) if end.isdigit() else _WEEKDAYS.index(end) for end in ends)
        numbers = range(first, last + 7 * (last < first) + 1, int(found["step"] or 1))
        yield from (_WEEKDAYS[number % 7] for number in numbers)


def lies_ahead(moment: datetime | None, now: datetime) -> bool:
    """Whether a recorded moment is in the future, which means that the clock was set back."""
    return moment is not None and moment > now + _CLOCK_SKEW


def next_run(trigger: BaseTrigger, state: SourceState, now: datetime) -> datetime:
    """When the source is next due. Any number of missed runs make one, now."""
    last = state.last_attempt
    if last is None or lies_ahead(last, now):
        return now
    due: datetime = trigger.get_next_fire_time(last, last + timedelta(microseconds=1))
    if state.failures_in_a_row:
        due = min(due, last + _FIRST_RETRY * 2 ** min(state.failures_in_a_row - 1, 10))
    return max(due, now)

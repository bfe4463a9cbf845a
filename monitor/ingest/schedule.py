"""When each source is next due."""

import random
from datetime import datetime, timedelta

from cronsim import CronSim, CronSimError

from monitor.errors import UserError
from monitor.ingest.sources import ConfiguredSource
from monitor.store import SourceState

_MOST_JITTER, _CRON_JITTER = timedelta(minutes=10), timedelta(seconds=30)
_FIRST_RETRY = timedelta(minutes=5)
_CLOCK_SKEW = timedelta(minutes=1)  # Between replicas.


def scheduled_after(configured: ConfiguredSource, moment: datetime) -> datetime:
    """The source's next time by its schedule. A bad cron line is an error."""
    if not configured.cron:
        return moment + timedelta(hours=configured.every_hours)
    bad = f"[sources.{configured.source.name}] has a bad cron, {configured.cron!r}"
    if len(configured.cron.split()) != 5:
        raise UserError(f"{bad}: it needs five fields: minute, hour, day, month and weekday")
    try:
        return next(CronSim(configured.cron, moment))
    except CronSimError as error:
        raise UserError(f"{bad}: {str(error).lower()}. A range runs upwards, and Sunday is 0 or 7.") from None
    except StopIteration:
        raise UserError(f"{bad}: there is no such day") from None


def lies_ahead(moment: datetime | None, now: datetime) -> bool:
    """Whether a recorded moment is in the future, which means that the clock was set back."""
    return moment is not None and moment > now + _CLOCK_SKEW


def next_attempt(configured: ConfiguredSource, state: SourceState, now: datetime) -> datetime:
    """When the source is next due. Any number of missed attempts make one, now."""
    last = state.last_attempt
    if last is None or lies_ahead(last, now):
        return now
    # So that installations do not all call at once.
    jitter = (
        _CRON_JITTER if configured.cron else min(timedelta(hours=configured.every_hours) / 20, _MOST_JITTER)
    )
    due = scheduled_after(configured, last) + jitter * random.random()
    if state.failures_in_a_row:
        due = min(due, last + _FIRST_RETRY * 2 ** min(state.failures_in_a_row - 1, 10))
    return max(due, now)

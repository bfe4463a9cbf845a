"""APScheduler, set up for jobs that repeat within seconds while the clock may jump."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

from monitor import clock
from monitor.errors import UserError

log = logging.getLogger(__name__)

TICK = timedelta(seconds=1)
RETRY = timedelta(seconds=15)


class _After(IntervalTrigger):  # type: ignore[misc]
    """Counts from now. Its base class would list every second that a suspended machine missed."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> Any:
        return now + self.interval


class Scheduler(BackgroundScheduler):  # type: ignore[misc]
    """A late job still runs, and no job overlaps itself."""

    def __init__(self) -> None:
        super().__init__(job_defaults={"misfire_grace_time": None}, timezone=UTC)
        self._last_round = clock.now()
        logging.getLogger("apscheduler").setLevel(logging.ERROR)  # It warns of each tick that a job outlasts.

    def repeat(self, name: str, work: Callable[[], object], pause: timedelta, **options: Any) -> None:
        """Adds or replaces a job. An error is logged once, however often it comes again."""
        last_error = ""

        def run() -> None:
            nonlocal last_error
            try:
                work()
                last_error = ""
            except Exception as error:
                if last_error != (last_error := repr(error)):
                    log.error("%s: %s", name, error, exc_info=not isinstance(error, UserError))

        self.add_job(run, _After(seconds=pause.total_seconds()), id=name, replace_existing=True, **options)

    def _process_jobs(self) -> Any:
        """APScheduler's hook for how long to sleep. A clock set back would else stall every job."""
        if self._last_round > (now := clock.now()):
            for job in self.get_jobs():
                job.modify(next_run_time=now)
        self._last_round = now
        return min(super()._process_jobs() or 0, TICK.total_seconds())

"""APScheduler, set up for jobs that repeat within seconds while the clock may jump."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

from monitor import clock
from monitor.errors import UserError

log = logging.getLogger(__name__)

TICK = timedelta(seconds=1)
RETRY = timedelta(seconds=15)
WRITE_CHECK = timedelta(seconds=30)


class _After(IntervalTrigger):  # type: ignore[misc]
    """Counts from now. Its base class would list every second that a suspended machine missed."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> Any:
        return now + self.interval


class Scheduler(BackgroundScheduler):  # type: ignore[misc]
    """A late job still runs, and no job overlaps itself."""

    def __init__(self) -> None:
        super().__init__(job_defaults={"misfire_grace_time": None}, timezone=UTC)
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

    def start(self) -> None:
        super().start()
        threading.Thread(target=self._follow_the_clock, args=(clock.now(),), daemon=True).start()

    def _follow_the_clock(self, last: datetime) -> None:
        """Jobs are planned by the wall clock, so all are brought forward when that is set back."""
        while self.running:
            if last > (last := clock.now()):
                for job in self.get_jobs():
                    with suppress(JobLookupError):  # It was removed meanwhile.
                        job.modify(next_run_time=last)
            time.sleep(TICK.total_seconds())

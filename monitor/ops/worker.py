"""The jobs that repeat: following bhi.toml, checking the store, taking the lead, refreshing, and chores."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from math import inf

from collectors.child import Child
from monitor import clock
from monitor.errors import UserError
from monitor.ingest.sources import check_settings
from monitor.ops import timing
from monitor.ops.source_jobs import SourceJobs
from monitor.service import Service, open_service
from monitor.settings import Settings, load_settings
from monitor.store import StoreError, check_writing, leadership, notes, remedy_for, scoring_lock

log = logging.getLogger(__name__)

Chore = Callable[[Service], object]


class Worker:
    """Of several services on one store, only the one that leads collects, refreshes and does the chores."""

    def __init__(self, service: Service, **chores: Chore) -> None:
        check_settings(service.settings)
        self.refresh_error = self.settings_error = ""
        self._service, self._chores = service, chores
        self._scheduler, self._child = timing.Scheduler(), Child()
        self._leadership, self._leadership_lock = leadership(service.store), threading.Lock()
        self._sources: SourceJobs | None = None
        self._settings_read = self._settings_seen = self._settings_content()
        self._unwritable_from = inf  # By the monotonic clock.

    @property
    def store_writable(self) -> bool:
        """False if the last check failed, or the one under way has waited too long."""
        return time.monotonic() < self._unwritable_from

    @property
    def leading(self) -> bool:
        return self._sources is not None

    @property
    def unstored_downloads(self) -> int:
        """Downloads that wait because the store does not take them."""
        return len(sources.unstored) if (sources := self._sources) else 0

    def start(self) -> None:
        repeat = partial(self._scheduler.repeat, pause=timing.TICK, next_run_time=clock.now())
        repeat("settings", self._follow_settings)
        repeat("store", self._check_writing, pause=timing.WRITE_CHECK)
        repeat("planning", self._lead)
        repeat("refresh", self._refresh_if_stale)
        for name, chore in self._chores.items():
            repeat(name, partial(self._do, chore))
        self._scheduler.start()

    def stop(self) -> None:
        """A download or refresh under way is dropped; it had committed nothing."""
        with self._leadership_lock:
            self._step_down()
            self._scheduler.shutdown(wait=False)
            self._leadership.close()

    def _do(self, chore: Chore) -> None:
        if self.leading:
            chore(self._service)

    def _check_writing(self) -> None:
        """Hours can pass with nothing else to write. Followers check too, as they take uploads."""
        settings = self._service.state().settings  # A store that cannot be read is another fault.
        deadline = time.monotonic() + 2 * timing.WRITE_CHECK.total_seconds()
        self._unwritable_from = min(self._unwritable_from, deadline)
        try:
            check_writing(settings.store_url)
        except StoreError as error:
            self._unwritable_from = -inf
            raise UserError(f"{str(error).rstrip('.')}. {remedy_for(error)}") from None
        self._unwritable_from = inf

    def _lead(self) -> None:
        with self._leadership_lock:
            if self._scheduler.running and self._leadership.claim():
                if self._sources is None:
                    log.info("This service runs the jobs.")
                    self._sources = SourceJobs(self._service, self._scheduler)
                self._sources.plan()
            elif self.leading:
                log.warning("Lost the lead; another replica runs the jobs, or the database is away.")
                self._step_down()

    def _step_down(self) -> None:
        sources, self._sources, self.refresh_error = self._sources, None, ""
        if sources:
            sources.stop()
        self._child.kill()

    def _refresh_in_child(self, settings: Settings) -> None:
        """So that pages stay quick. It gets the service's settings, as bhi.toml may be broken just now."""
        self._child.call(_refresh_store, settings)

    def _settings_content(self) -> bytes | None:
        """Not its time, which a file that is swapped in may keep."""
        with suppress(OSError):
            return self._service.settings.file.read_bytes()
        return None

    def _follow_settings(self) -> None:
        before, self._settings_seen = self._settings_seen, self._settings_content()
        # An editor empties or removes the file before it writes, so the content has to last for a tick.
        if self._settings_seen != before or before == self._settings_read:
            return
        self._settings_read, old = before, self._service.settings
        try:
            settings = load_settings()
            check_settings(settings)
            if settings.store_url != old.store_url:
                raise UserError(f"database_url changed in {old.file}, which takes a restart.")
        except Exception as error:
            self.settings_error = repr(error)
            raise UserError(f"{error} The service goes on with the settings that it had.") from None
        self._service.settings, self.settings_error = settings, ""
        log.info("Read %s again. %s", settings.file, settings.who_has_access)

    def _refresh_if_stale(self) -> None:
        if (sources := self._sources) is None:
            return
        state = self._service.state()
        notes.set_service_digests(state.store, state.scoring_digests)
        if sources.collecting:
            return
        if state.is_fresh():
            self.refresh_error = ""
            return
        with closing(scoring_lock(self._service.store)) as lock:
            if not lock.claim():  # A command is doing it.
                return
        log.info("Rescoring")
        began = time.monotonic()
        try:
            self._refresh_in_child(state.settings)
        except Exception as error:
            self.refresh_error = f"The refresh failed: {error}"
            log.error("%s", self.refresh_error)
            self._scheduler.modify_job("refresh", "default", next_run_time=clock.now() + timing.RETRY)
            return
        self.refresh_error = ""
        if self._service.state().refresh != state.refresh:
            log.info("Rescored in %.1f s", time.monotonic() - began)
        elif sources is self._sources:
            log.warning("Nothing to rescore. If bhi-monitor was upgraded under this service, restart it.")
            self._scheduler.modify_job("refresh", "default", next_run_time=clock.now() + 4 * timing.RETRY)


def _refresh_store(settings: Settings) -> None:
    from monitor.refresh.rescore import refresh_if_stale  # Slow to import, and only the child needs it.

    refresh_if_stale(open_service(settings))

"""One job for each enabled source, timed from the last attempt that the store records."""

import logging
import threading
from datetime import UTC, datetime, timedelta
from functools import partial

from monitor import clock
from monitor.ingest.attempts import Outcome
from monitor.ingest.collect import PARALLEL_SOURCES, Download, commit, download
from monitor.ingest.sources import (
    ConfiguredSource,
    choose_sources,
    frozen_reason,
    next_attempt,
    no_source_advice,
)
from monitor.ops import timing
from monitor.service import Service
from monitor.settings import Settings
from monitor.store import Attempt, SourceState, sources

log = logging.getLogger(__name__)

_OWN = "sources"  # A job store and threads apart from the other jobs, which downloads must not hold up.
_KEEP_DOWNLOAD = timedelta(hours=1)
_REFRESH_WAITS = timedelta(seconds=30)  # So that sources that are due together cause one refresh.
_NEVER = datetime.max.replace(tzinfo=UTC)
_NOT_REACHED = (Outcome.FAILED, Outcome.SKIPPED)


class SourceJobs:
    """Lasts while this service leads. A job repeats until its attempt is stored, and is then planned anew."""

    def __init__(self, service: Service, scheduler: timing.Scheduler) -> None:
        self.unstored: dict[str, Download] = {}  # Downloads that the store did not take.
        self._service, self._scheduler, self._stopped = service, scheduler, threading.Event()
        self._settings: Settings | None = None
        self._enabled: dict[str, ConfiguredSource] = {}
        self._due: dict[str, datetime] = {}
        self._planned_from: dict[str, object] = {}
        self._advised, self._lock = False, threading.RLock()
        scheduler.add_jobstore("memory", _OWN)
        scheduler.add_executor("threadpool", _OWN, max_workers=PARALLEL_SOURCES)

    @property
    def collecting(self) -> bool:
        """Whether attempts are about to be stored: nothing is planned yet, or a source just fell due."""
        with self._lock:
            waited = (clock.now() - due for due in self._due.values())
            return self._settings is None or any(timedelta(0) <= one < _REFRESH_WAITS for one in waited)

    def stop(self) -> None:
        """A download under way is dropped; it had committed nothing."""
        self._stopped.set()
        with self._lock:
            self._scheduler.remove_jobstore(_OWN)
            self._scheduler.remove_executor(_OWN, shutdown=False)

    def plan(self) -> None:
        """Bring the jobs in line with the store and the settings. Cheap if neither has changed."""
        with self._lock, self._service.store.read() as transaction:
            if self._stopped.is_set():
                return
            stored, settings = sources.states(transaction), self._service.settings
            if new_settings := settings is not self._settings:
                self._scheduler.remove_all_jobs(_OWN)
                self._enabled = {one.source.name: one for one in choose_sources(settings, ())}
                self.unstored = {name: kept for name, kept in self.unstored.items() if name in self._enabled}
                self._settings, self._due = settings, {}
            states = [stored.get(name) or SourceState(name=name) for name in self._enabled]
            for state in states:
                if state.name not in self._due or self._planned_from[state.name] != _timing_of(state):
                    # Whoever restarts the service or edits its settings may have mended the source.
                    self._add_job(state, at_once=new_settings and state.outcome in _NOT_REACHED)
            none_reached = all(one.outcome in _NOT_REACHED and not one.last_success for one in states)
            if states and none_reached and not (self.collecting or self._advised):
                self._advised = True
                log.warning(no_source_advice(settings))

    def _add_job(self, state: SourceState, at_once: bool) -> None:
        name, configured, now = state.name, self._enabled[state.name].paced(state), clock.now()
        due = now if at_once or name in self.unstored else next_attempt(configured, state, now)
        self._due[name], self._planned_from[name] = due, _timing_of(state)
        work = partial(self._collect, configured)
        self._scheduler.repeat(name, work, timing.RETRY, next_run_time=due, jobstore=_OWN, executor=_OWN)

    def _collect(self, configured: ConfiguredSource) -> None:
        name = configured.source.name
        with self._lock:
            self.plan()  # A command may have collected it while this job waited for a thread.
            if self._stopped.is_set() or (due := self._due.pop(name, _NEVER)) > clock.now():
                return
            self._due[name] = due if name in self.unstored else clock.now()
        # Trouble with the store is no reason to call the source again, so the download is kept.
        fetched = self.unstored.get(name)
        if fetched is None or clock.now() - fetched.started > _KEEP_DOWNLOAD:
            fetched = download(self._service, configured, self._stopped)
        if self._stopped.is_set():
            return
        try:
            _log_attempt(commit(self._service, fetched), is_own=name in self._service.settings.own_sources)
        except Exception:
            self.unstored[name] = fetched
            raise
        with self._lock:
            if self.unstored.pop(name, None):  # A tick since the commit would have planned it for at once.
                self._due.pop(name, None)
            self.plan()


def _timing_of(state: SourceState) -> object:
    """What the next attempt's time follows from, beside the settings."""
    return state.last_attempt, bool(frozen_reason(state))


def _log_attempt(attempt: Attempt, *, is_own: bool) -> None:
    level = logging.WARNING if attempt.outcome in (Outcome.FAILED, Outcome.HELD) else logging.INFO
    changes = f"{attempt.added} added, {attempt.corrected} corrected, {attempt.removed} removed"
    said = attempt.error or f"{attempt.rows} rows: {changes}"
    if is_own and attempt.error:  # It can quote a private name or score, and logs are passed on.
        said = "`bhi sources` says why."
    log.log(level, "%s: %s. %s", attempt.source, attempt.outcome, said, extra={"source": attempt.source})

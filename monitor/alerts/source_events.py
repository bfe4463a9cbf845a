"""Conditions of the sources and of the service itself. They follow the clock, not a refresh."""

from datetime import datetime, timedelta

from monitor import clock
from monitor.alerts.recording import Subject, new_events
from monitor.conditions import EVIDENCE_STALE, HELD, REFRESH_STALE, SERVICE, STALE
from monitor.ingest.attempts import Outcome
from monitor.ingest.schedule import trigger_of
from monitor.ingest.sources import ConfiguredSource, choose_sources
from monitor.records import Record
from monitor.service import Service
from monitor.settings import Settings, StalenessSettings
from monitor.store import Event, SourceState, Transaction, events, reviews, snapshots, sources

# The conditions that hold for each subject, each with its evidence.
_Found = dict[str, dict[str, Record]]


def record_source_events(service: Service, *, catching_up: bool) -> None:
    """Log the conditions that started or ended. While `catching_up`, age alone starts none."""
    with service.store.read() as transaction:
        if not _changes(transaction, service.settings, catching_up):
            return
    with service.store.write() as transaction:
        transaction.add_all(_changes(transaction, service.settings, catching_up))


def _changes(transaction: Transaction, settings: Settings, catching_up: bool) -> list[Event]:
    changes = []
    for about, found in _judge(transaction, settings, catching_up).items():
        subjects = {
            name: Subject({"name": name, "conditions": sorted(own)}, own) for name, own in found.items()
        }
        changes += new_events(transaction, about, subjects)
    return changes


def _judge(transaction: Transaction, settings: Settings, catching_up: bool) -> dict[events.About, _Found]:
    now, limits = clock.now(), settings.staleness
    states, holds = sources.states(transaction), reviews.pending_holds(transaction)
    before = events.holding(transaction, "source")
    found: _Found = {}
    for configured in choose_sources(settings, ()):
        state = states.get(configured.source.name)
        if state is None or state.last_attempt is None or state.outcome == Outcome.SKIPPED:
            continue
        found[state.name] = {}
        if holds[state.name]:
            found[state.name][HELD] = {"held": holds[state.name], "reason": state.error}
        paced = configured.paced(state)
        deadline = stale_from(paced, _good_until(transaction, state), limits)
        certain = state.failures_in_a_row > limits.missed_runs or STALE in before.get(state.name, ())
        if now >= deadline and (certain or not catching_up):
            found[state.name][STALE] = {
                "last_success": state.last_success,
                "failures_in_a_row": state.failures_in_a_row,
                "schedule": paced.schedule,
                "reason": state.error,
            }

    held = events.holding(transaction, "service").get(SERVICE, frozenset())
    own: dict[str, Record] = {}
    changed = max(filter(None, (states[name].last_change for name in found)), default=None)
    fetching = any(states[name].outcome != Outcome.FAILED and STALE not in found[name] for name in found)
    is_old = changed and now - changed >= timedelta(days=limits.evidence_days)
    if is_old and (EVIDENCE_STALE in held or (fetching and not catching_up)):
        own[EVIDENCE_STALE] = {"last_change": changed}
    refresh = snapshots.last_refresh(transaction)
    is_late = refresh and now - refresh.finished >= timedelta(hours=limits.refresh_hours)
    if refresh and is_late and (REFRESH_STALE in held or not catching_up):
        own[REFRESH_STALE] = {"last_refresh": refresh.finished}
    return {"source": found, "service": {SERVICE: own}}


def _good_until(transaction: Transaction, state: SourceState) -> datetime:
    """The last success; for a source that never had one, the first of its failures."""
    if state.last_success:
        return state.last_success
    return sources.runs(transaction, state.name, max(state.failures_in_a_row, 1))[-1].started


def stale_from(configured: ConfiguredSource, success: datetime, limits: StalenessSettings) -> datetime:
    """When the source has missed one run more than it may, by its own schedule."""
    trigger, due = trigger_of(configured), success
    trigger.jitter = None
    for _ in range(limits.missed_runs + 1):
        due = trigger.get_next_fire_time(due, due + timedelta(microseconds=1))
    return due + timedelta(hours=limits.grace_hours)

"""Keeping conditions current and messages moving: as the service's chore, or once from the command line."""

import logging
import uuid
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from monitor import clock
from monitor.alerts import channel
from monitor.alerts.messages import DEFAULT_ADDRESS, Writer
from monitor.alerts.outbox import queue_messages
from monitor.alerts.source_events import judge_sources
from monitor.errors import NotFoundError, UserError
from monitor.records import Record
from monitor.service import Service
from monitor.settings import Settings
from monitor.store import Delivery, Transaction, deliveries, events, leadership, notes, snapshots

log = logging.getLogger(__name__)

_JUDGE_EVERY = timedelta(seconds=5)
_CATCH_UP = timedelta(minutes=30)  # For overdue collections and the refresh after them.
_PAUSE = timedelta(minutes=15)  # So long between ticks means a suspended machine, or time without the lead.
_LONGEST_WAIT = timedelta(hours=1)
_FAILURES_TO_PASS = 5  # A message that failed this often may itself be the trouble, so later ones pass it.


def writer_of(settings: Settings, address: str = DEFAULT_ADDRESS) -> Writer:
    return Writer(settings.public_url or address, settings.simulated)


class Notifier:
    """The worker's chore. An idle tick is a few small reads, and none when there is no target."""

    def __init__(self, address: str = DEFAULT_ADDRESS) -> None:
        """`address` is for links when no public one is set."""
        self._address = address
        self._settings: Settings | None = None
        self._judged = self._awake_since = clock.now()
        self._planned: object = None

    def __call__(self, service: Service) -> None:
        now, settings = clock.now(), service.settings
        resumed = settings is not self._settings or not timedelta(0) <= now - self._judged < _PAUSE
        if resumed:
            self._settings, self._awake_since, self._planned = settings, now, None
        if resumed or now - self._judged >= _JUDGE_EVERY:
            judge_sources(service, catching_up=now - self._awake_since < _CATCH_UP)
            self._judged = now
        if not settings.notify.targets:
            return
        with service.store.read() as transaction:
            last, mutes = snapshots.last_refresh(transaction), deliveries.mutes(transaction, now.date())
            version = events.last_id(transaction), last and last.id, mutes, now.date()
        if version != self._planned:
            queue_messages(service, writer_of(settings, self._address))
            self._planned = version
        with service.store.read() as transaction:
            due = deliveries.targets_due(transaction, clock.now(), clock.now() + _LONGEST_WAIT)
            # Read in the same moment: a queue read later may hold a message that another replica is sending.
            queues = _queues(transaction, sorted(due & settings.notify.targets.keys()))
        for target, queue in queues.items():
            for attempt in _deliver(service, settings, target, queue):
                if attempt["error"]:
                    log.warning("Not delivered to %s, and kept: %s.", target, attempt["error"])
                else:  # Not by its title, which can name a private run.
                    log.info("Told %s, in the message %s", target, attempt["id"])


def send_now(service: Service) -> list[Record] | None:
    """Queue and try everything, without waiting out a backoff. None if a running service has that job."""
    settings = service.settings
    _require_targets(settings)
    lead = leadership(service.store)
    try:
        if not lead.claim():
            return None
        notes.set_service_digests(service.store, service.state().scoring_digests)
        judge_sources(service, catching_up=False)
        queue_messages(service, writer_of(settings))
        with service.store.read() as transaction:
            queues = _queues(transaction, settings.notify.targets)
        return [one for target, queue in queues.items() for one in _deliver(service, settings, target, queue)]
    finally:
        lead.close()


def send_test(settings: Settings, names: Sequence[str] = ()) -> list[Record]:
    """Send a test message at once. It is not stored, so a failed one does not arrive later."""
    _require_targets(settings)
    targets = settings.notify.targets
    if unknown := [name for name in names if name not in targets]:
        # Not echoed: it may be an address.
        raise NotFoundError(
            f"{len(unknown)} of those names is no target. The targets are {', '.join(targets)}."
        )
    tests = {name: writer_of(settings).test(str(uuid.uuid4()), name) for name in names or targets}
    return [
        _attempt(name, test.uid, test.title, channel.send(targets[name].url, test))
        for name, test in tests.items()
    ]


def _require_targets(settings: Settings) -> None:
    if not settings.notify.targets:
        raise UserError(
            f'No target is set. Add [notify.targets.NAME] with url = "..." to {settings.file}, '
            "or set BHI_NOTIFY__TARGETS__NAME__URL."
        )


def _queues(transaction: Transaction, targets: Iterable[str]) -> dict[str, list[Delivery]]:
    return {target: deliveries.pending(transaction, target) for target in targets}


def _deliver(service: Service, settings: Settings, target: str, queue: list[Delivery]) -> list[Record]:
    """Oldest first. The attempt is stored before the sending and its outcome after, so a crash repeats."""
    attempts = []
    for delivery in queue:
        with service.store.write() as transaction:
            if not deliveries.claim(transaction, delivery, _retry_at(settings, queue[0].attempts)):
                break
        error = channel.send(settings.notify.targets[target].url, delivery)
        with service.store.write() as transaction:
            deliveries.settle(transaction, delivery, error, clock.now())
        attempts.append(_attempt(target, delivery.uid, delivery.title, error))
        if error and delivery.attempts < _FAILURES_TO_PASS:
            break
    return attempts


def _retry_at(settings: Settings, attempts: int) -> datetime:
    wait: timedelta = timedelta(seconds=settings.notify.retry_seconds) * 2 ** min(attempts, 12)
    return clock.now() + min(wait, _LONGEST_WAIT)


def _attempt(target: str, uid: str, title: str, error: str) -> Record:
    return {"target": target, "id": uid, "title": title, "sent": not error, "error": error}

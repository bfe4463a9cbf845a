"""The settings and an open store. Whatever writes takes a `Service`, and whatever reads takes its `State`."""

import logging
import threading

from monitor import clock
from monitor.errors import UserError
from monitor.features import offered
from monitor.settings import Settings, load_settings
from monitor.state.current import State
from monitor.store import Store, notes, read_counters, snapshots

log = logging.getLogger(__name__)

_UNFINISHED = "unfinished upgrade"  # A note that a migration leaves.


class Service:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings  # Replaced when bhi.toml changes under a running service.
        self.store = store
        self._state: State | None = None
        self._replacing = threading.Lock()

    def state(self) -> State:
        """The same object until the store, the settings or the day changes."""
        with self.store.read() as transaction:
            found = self.settings, read_counters(transaction), clock.today()
            with self._replacing:
                state = self._state
                if state is None or (state.settings, state.counters, state.day) != found:
                    state = self._state = State(self.store, *found, snapshots.last_refresh(transaction))
        return state


def open_service(settings: Settings | None = None) -> Service:
    """Creates or migrates the store as needed."""
    settings = settings or load_settings()
    store = Store(settings.store_url)
    store.migrate()
    service = Service(settings, store)
    with store.read() as transaction:
        is_unfinished = notes.read_note(transaction, _UNFINISHED)
    if is_unfinished:
        _finish_upgrade(service)
    return service


def _finish_upgrade(service: Service) -> None:
    """The steps of a migration that need the settings or the home. They are safe to repeat."""
    unworded = f"not recorded (settings {service.state().scoring_digests['cohorts']})"
    with service.store.write() as transaction:
        for name, cohort in service.settings.cohorts.items():
            snapshots.reword_definition(transaction, name, unworded, cohort.population(name).definition)
    try:
        for finish in offered("upgrade", "finish"):
            finish(service)
    except UserError as error:  # A damaged file must not stop every command.
        log.warning("%s", error)
        return
    with service.store.write() as transaction:
        notes.delete_notes(transaction, [_UNFINISHED])

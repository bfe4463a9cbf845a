"""The settings and an open store. Whatever writes takes a `Service`, and whatever reads takes its `State`."""

import threading

from monitor import clock
from monitor.settings import Settings, load_settings
from monitor.state.current import State
from monitor.store import Store, read_counters, snapshots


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
    return Service(settings, store)

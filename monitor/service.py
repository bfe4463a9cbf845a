"""The settings and an open store. Whatever writes takes a `Service`, and whatever reads takes its `State`."""

import logging
import threading
from pathlib import Path

from monitor import clock, private_files
from monitor.errors import UserError
from monitor.features import offered
from monitor.settings import Settings, load_settings
from monitor.state.current import State
from monitor.store import Store, notes, read_counters, snapshots

log = logging.getLogger(__name__)

_OLD_FILES = "files to move in"  # A note that a migration leaves. It waits for the home that has them.


class Service:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings  # Replaced when bhi.toml changes under a running service.
        self.store = store
        self.listens_beyond_loopback = False
        self._state: State | None = None
        self._replacing = threading.Lock()

    @property
    def is_exposed(self) -> bool:
        """Whether anybody on the network can read, and the user has not said that they may."""
        return self.listens_beyond_loopback and not (self.settings.read_token or self.settings.open)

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
    private_files.make_private_unless_chosen(settings.home.expanduser() / "items")
    service = Service(settings, store)
    with store.read() as transaction:
        files = [settings.home.expanduser() / name for name in notes.read_note(transaction, _OLD_FILES, [])]
    if found := [file for file in files if file.exists()]:
        _move_in(service, found)
    return service


def _move_in(service: Service, files: list[Path]) -> None:
    """Safe to repeat."""
    try:
        for move_in in offered("upgrade", "move_in"):
            move_in(service, files)
    except UserError as error:  # A damaged file must not stop every command.
        log.warning("%s", error)
        return
    with service.store.write() as transaction:
        notes.delete_notes(transaction, [_OLD_FILES])

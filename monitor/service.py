"""What every use case needs: the settings and an open store."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from monitor.settings import Settings, load_settings
from monitor.store import Store

T = TypeVar("T")


class Service:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings  # Replaced when bhi.toml changes under a running service.
        self.store = store
        self._remembered: dict[str, list[tuple[object, Settings, Any]]] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def remember(self, name: str, version: object, compute: Callable[[], T], keep: int = 1) -> T:
        """Compute once for each version and settings, however many threads ask. The newest `keep` stay.

        One version of a name is computed at a time, and those that are kept do not wait for it.
        """
        settings = self.settings

        def kept() -> list[T]:
            entries = self._remembered.get(name, [])
            return [value for of, under, value in entries if under is settings and of == version]

        if not (found := kept()):
            with self._locks[name]:
                if not (found := kept()):
                    found = [compute()]
                    newest = version, settings, found[0]
                    self._remembered[name] = [newest, *self._remembered.get(name, [])][:keep]
        return found[0]


def open_service(settings: Settings | None = None) -> Service:
    """Creates or migrates the store as needed."""
    settings = settings or load_settings()
    store = Store(settings.store_url)
    store.migrate()
    return Service(settings, store)

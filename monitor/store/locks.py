"""Locks between the processes on one store. Each dies with its holder, and `claim` never waits."""

import stat
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, NullPool, text
from sqlalchemy.exc import DBAPIError

from monitor.private_files import PRIVATE_FILE
from monitor.store.database import Store, postgres_engine

_LEADER_LOCK, _SCORING_LOCK = 0x6268_6902, 0x6268_6903


class _FileLock:
    def __init__(self, file: Path, ending: str, *, if_unusable: bool) -> None:
        # Whoever may use the store may take its locks.
        mode = PRIVATE_FILE | (stat.S_IMODE(file.stat().st_mode) if file.exists() else 0)
        self._lock = FileLock(f"{file.resolve()}.{ending}", mode=mode, thread_local=False)
        self._if_unusable = if_unusable

    def claim(self) -> bool:
        try:
            return self._lock.is_locked or bool(self._lock.acquire(blocking=False))
        except Timeout:
            return False
        except OSError:
            return self._if_unusable

    def close(self) -> None:
        self._lock.release(force=True)


class _PostgresLock:
    def __init__(self, store: Store, number: int) -> None:
        self._number = number
        # Outside the pool: closing a pooled connection would not release the lock.
        self._engine = postgres_engine(store.url, poolclass=NullPool, isolation_level="AUTOCOMMIT")
        self._connection: Connection | None = None
        self._held = False

    def claim(self) -> bool:
        try:
            if self._connection is None:
                self._connection = self._engine.connect()
            question = "SELECT true" if self._held else f"SELECT pg_try_advisory_lock({self._number})"
            self._held = bool(self._connection.scalar(text(question)))
        except DBAPIError:
            self.close()
        return self._held

    def close(self) -> None:
        if self._connection is not None:
            with suppress(DBAPIError):
                self._connection.close()
        self._connection, self._held = None, False


def leadership(store: Store) -> _FileLock | _PostgresLock:
    """Held by the one service that runs the jobs. `claim()` says whether this process has it now."""
    file = store.sqlite_file
    return _FileLock(file, "leader", if_unusable=False) if file else _PostgresLock(store, _LEADER_LOCK)


def scoring_lock(store: Store) -> _FileLock | _PostgresLock:
    """Held during a refresh. It only saves work, so one that cannot be used counts as claimed."""
    file = store.sqlite_file
    return _FileLock(file, "scoring", if_unusable=True) if file else _PostgresLock(store, _SCORING_LOCK)

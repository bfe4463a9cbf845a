"""Opening the store, its transactions, and what to do when it cannot be used."""

import logging
import re
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError, InterfaceError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlmodel import Session
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from monitor import private_files
from monitor.errors import UserError
from monitor.store import migrations

log = logging.getLogger(__name__)

Transaction = Session

_WRITER_LOCK = 0x6268_6901
_SETUP_STATES = (None, "42501", "3F000")  # A bad option in the URL; no privilege; no such schema.
_BUSY_SECONDS = 60
_FIRST_PRIVATE_SCHEMA = "0012"
_REBUILD_NOTE = "'rebuild due'"  # Committed with a migration, so that a kill cannot skip the rebuild.
_WAL_BYTES_KEPT = 32 * 2**20  # Without a limit the log stays as large as the largest transaction.
# Each side notices within half a minute that the other's host has vanished, and so no lock outlives it.
_POSTGRES_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_POSTGRES_SESSION = (
    "SET timezone='UTC'; "
    "SET tcp_keepalives_idle=15; SET tcp_keepalives_interval=5; SET tcp_keepalives_count=3"
)
_REMEDIES = {
    "malformed|not a database|damaged": (
        "Stop the service, move the file aside with its -wal and -shm files, and `bhi restore` a backup."
    ),
    "is full|no space|disk I/O": "Free space on the database's disk. A lower keep_replies_days needs less.",
    "is locked": "End the other program that holds a write transaction on the file.",
    "readonly|read-only|unable to open|cannot create|permission denied": (
        "Let this user write to the database: its file and folder, or its schema on a primary server."
    ),
    "authentication|password|role ": "Check the user and password in BHI_DATABASE_URL.",
    "database .* does not exist": "Create the database with `createdb`; the tables create themselves.",
}


class StoreError(UserError):
    """The database cannot be used just now: down, full, locked or not a database."""


class Store:
    def __init__(self, url: str) -> None:
        """Connects to nothing until it is used."""
        self.url = _parse(url)
        self.sqlite_file = Path(self.url.database or "") if self.url.get_backend_name() == "sqlite" else None
        self._engine = _sqlite_engine(self.url) if self.sqlite_file else postgres_engine(self.url)
        self._migration_waits = False
        weakref.finalize(self, self._engine.dispose)  # Commands drop a store without closing it.

    @property
    def address(self) -> str:
        """The database's address without its password."""
        return str(self.sqlite_file or self.url.set(query={}).render_as_string(hide_password=True))

    def migrate_when_reached(self) -> None:
        """For a database that is down just now: the first transaction that reaches it migrates it."""
        self._migration_waits = True

    def migrate(self) -> None:
        if self.sqlite_file:
            try:
                private_files.create_folder(self.sqlite_file.parent)
            except OSError as error:
                raise StoreError(f"Cannot create {self.sqlite_file.parent}: {error.strerror}.") from None
        with self._session() as transaction:
            is_current = migrations.is_current(transaction.connection())
        if not is_current:
            with self._write() as transaction:
                connection = transaction.connection()
                if not migrations.is_current(connection):  # Another replica may have been first.
                    self._upgrade(connection)
        if self.sqlite_file:
            self._rebuild_if_due()

    def _upgrade(self, connection: Connection) -> None:
        schema = migrations.schema_of(connection)
        if self.sqlite_file and (schema or "") < _FIRST_PRIVATE_SCHEMA:
            for ending in ("", "-wal", "-shm", ".leader", ".scoring"):
                private_files.make_private_unless_chosen(Path(f"{self.sqlite_file.resolve()}{ending}"))
        migrations.upgrade(connection)
        if self.sqlite_file and schema:
            connection.execute(text(f"INSERT OR IGNORE INTO note VALUES ({_REBUILD_NOTE}, 'true')"))

    def _rebuild_if_due(self) -> None:
        """What a migration removed stays in the file's free space and log until they are written anew."""
        with self._session() as transaction:
            if not transaction.scalar(text(f"SELECT 1 FROM note WHERE name = {_REBUILD_NOTE}")):
                return
        try:
            with closing(self._engine.raw_connection()) as connection:  # Outside any transaction.
                cursor = connection.cursor()
                cursor.execute("VACUUM")
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                if not cursor.fetchall()[0][0]:  # Otherwise a reader still needs the old pages.
                    cursor.execute(f"DELETE FROM note WHERE name = {_REBUILD_NOTE}")
        except sqlite3.Error as error:
            log.warning(
                "Cannot clear old data out of %s: %s. The next start tries again.", self.address, error
            )

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A transaction that sees the store at one moment, and blocks no writer."""
        self._migrate_if_waiting()
        options = {} if self.sqlite_file else {"isolation_level": "REPEATABLE READ"}
        with self._session(**options) as session:
            yield session

    def write(self) -> AbstractContextManager[Transaction]:
        """A transaction that commits whole or not at all. Writers take turns, on both databases."""
        self._migrate_if_waiting()
        return self._write()

    def _migrate_if_waiting(self) -> None:
        if self._migration_waits:
            self.migrate()
            self._migration_waits = False

    @contextmanager
    def _write(self) -> Iterator[Transaction]:
        with self._session(writing=True) as session:
            if not self.sqlite_file:
                session.connection().execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _WRITER_LOCK})
            yield session
            session.commit()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _session(self, **options: Any) -> Iterator[Session]:
        try:
            with Session(self._engine.execution_options(**options), expire_on_commit=False) as session:
                yield session
        except (DatabaseError, InterfaceError, PoolTimeoutError) as error:
            cause = getattr(error, "orig", error)
            misconfigured = getattr(cause, "sqlstate", "") in _SETUP_STATES
            if isinstance(error, IntegrityError | ProgrammingError) and not misconfigured:
                raise  # Our own fault, not the database's.
            said = str(cause).strip().partition("\n")[0]
            raise StoreError(f"Cannot use the database at {self.address}: {said}") from error


def remedy_for(error: StoreError) -> str:
    cause = str(getattr(error.__cause__, "orig", error))
    matching = (remedy for words, remedy in _REMEDIES.items() if re.search(words, cause, re.IGNORECASE))
    return next(matching, "Check that the database is running, and that BHI_DATABASE_URL names it.")


def examine(store: Store) -> str | None:
    """The store's schema, or None if there is no store yet. Raises if it is damaged or cannot be written."""
    if store.sqlite_file and not store.sqlite_file.exists():
        return None
    with store.read() as transaction:
        connection = transaction.connection()
        schema = migrations.schema_of(connection)
        if store.sqlite_file and (found := connection.scalar(text("PRAGMA quick_check(1)"))) != "ok":
            raise StoreError(f"The database at {store.address} is damaged: {' '.join(found.split())}")
    with store.write() as transaction:
        transaction.connection().execute(text("CREATE TABLE bhi_write_check (x INTEGER)"))
        transaction.rollback()
    return schema


def _parse(url: str) -> URL:
    advice = (
        "BHI_DATABASE_URL must look like sqlite:///path/bhi.sqlite or postgresql://user:password@host/name."
    )
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise UserError(advice) from None
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        if "@" in (parsed.host or "") + (parsed.database or ""):  # Messages would show part of the password.
            raise UserError("In BHI_DATABASE_URL, write an @ in the password as %40 and a / as %2F.")
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() != "sqlite" or parsed.database in (None, "", ":memory:"):
        raise UserError(advice)
    return URL.create("sqlite", database=url.partition(":///")[2])  # As written: a path may hold ? or %.


def postgres_engine(url: URL, **options: Any) -> Engine:
    defaults = {name: value for name, value in _POSTGRES_DEFAULTS.items() if name not in url.query}
    engine = create_engine(url, pool_pre_ping=True, connect_args=defaults, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(_POSTGRES_SESSION)
        connection.commit()

    return engine


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS})

    # SQLite would let everybody read a new file. Its -wal and -shm files get the mode that this one has.
    @event.listens_for(engine, "do_connect")
    def create(*_: object) -> None:
        with suppress(OSError):  # SQLite meets the same error next, and reports it.
            private_files.create_file(Path(url.database or ""))

    # Switching to WAL ignores the busy timeout, which two processes opening a new store would hit.
    @event.listens_for(engine, "connect")
    @retry(
        retry=retry_if_exception(lambda error: "locked" in str(error)),
        wait=wait_random(0.01, 0.1),
        stop=stop_after_delay(5),
        reraise=True,
    )
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute(f"PRAGMA journal_size_limit={_WAL_BYTES_KEPT}")

    # The driver would start no transaction for reads or migrations, and would take the write lock late.
    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine

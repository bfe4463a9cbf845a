"""Finding out whether the store takes writes, without changing what it holds."""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile

import sqlalchemy as sa
from sqlmodel import SQLModel

from monitor.store import notes
from monitor.store.database import Store, StoreError

_NOTE = "write check"
# Both databases put a small write in space that they already have, so a full disk has to be asked for more.
_NEW_BYTES = 2**20
_NEW_TABLE = f"CREATE UNLOGGED TABLE bhi_write_check AS SELECT generate_series(1, {_NEW_BYTES // 36})"


def check_writing(url: str) -> None:
    """Raises a `StoreError` if the store is full or read-only, and waits for a lock as any writer does.

    It connects anew, as a refresh does: an open connection keeps the rights that it began with.
    """
    with closing(Store(url)) as store:
        if store.sqlite_file:
            _check_file(store.sqlite_file)
        with store.write() as transaction:
            connection = transaction.connection()
            for table in SQLModel.metadata.sorted_tables:  # Needs each table's lock and the right to it.
                connection.execute(sa.delete(table).where(sa.false()))
            if not store.sqlite_file and _may_create_tables(connection):
                connection.exec_driver_sql(f"{_NEW_TABLE}; DROP TABLE bhi_write_check")
            notes.write_note(transaction, _NOTE, True)
            transaction.flush()
            notes.delete_notes(transaction, [_NOTE])


def _check_file(file: Path) -> None:
    if not os.access(file, os.W_OK):  # SQLite reuses a file that this process has open.
        raise StoreError(f"The database at {file} is read-only or gone")
    try:
        with TemporaryFile(dir=file.resolve().parent) as beside:
            beside.write(os.urandom(_NEW_BYTES))
    except OSError as error:
        raise StoreError(f"Cannot write beside the database at {file}: {error.strerror}") from None


def _may_create_tables(connection: sa.Connection) -> bool:
    """A role that may only change rows is enough between upgrades."""
    return bool(connection.scalar(sa.text("SELECT has_schema_privilege(current_schema(), 'CREATE')")))

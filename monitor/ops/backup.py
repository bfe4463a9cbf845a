"""Backing the store up to one file, and restoring it."""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import BaseModel, Field

from monitor.errors import UserError
from monitor.settings import Settings, load_store_settings
from monitor.store import Counts, Store, StoreError, remedy_for, restore_backup, write_backup
from monitor.surfaces.parameters import Request, argument
from monitor.surfaces.question import Answer, Context, question


class TableCount(BaseModel):
    table: str
    rows: int


class Backup(Request):
    file: Annotated[Path, argument("FILE")] = Field(description="The file to write.")
    overwrite: bool = Field(False, description="Replace the file if it exists.")


@question("backup")
def backup_command(context: Context, request: Backup) -> Answer[TableCount]:
    """Copy the whole store to one file. Safe while the service runs."""
    try:
        settings = context.settings
    except UserError as error:
        settings = load_store_settings()
        context.notes.append(
            f"Warning: {error} The backup goes on, from {Store(settings.store_url).address}."
        )
    context.progress.step("Backing up")
    counts = back_up(settings, request.file, overwrite=request.overwrite)
    lacks = f" It does not hold {settings.file}." if settings.file.exists() else ""
    return _counted(counts, f"Wrote {request.file}.{lacks}")


class Restore(Request):
    file: Annotated[Path, argument("FILE")] = Field(description="A backup, or the file of a SQLite store.")
    replace: bool = Field(False, description="Discard what the store holds now.")


@question("restore")
def restore_command(context: Context, request: Restore) -> Answer[TableCount]:
    """Fill the store from a backup, on either kind of database."""
    context.progress.step("Restoring")
    return _counted(
        restore(context.settings, request.file, replace=request.replace), f"Restored {request.file}."
    )


def _counted(counts: Counts, note: str) -> Answer[TableCount]:
    return Answer(
        TableCount, [TableCount(table=name, rows=counts[name]) for name in sorted(counts)], notes=[note]
    )


def back_up(settings: Settings, file: Path, *, overwrite: bool = False) -> Counts:
    """Write a backup, and return the rows copied from each table. An old store is not migrated."""
    with closing(Store(settings.store_url)) as store:
        try:
            if store.sqlite_file and not store.sqlite_file.exists():
                raise UserError(f"There is no store at {store.address} to back up.")
            _refuse_the_store_itself(store, file)
            _refuse_existing(file, overwrite)
            with TemporaryDirectory(prefix=".bhi-backup-", dir=file.parent) as folder:
                unfinished = Path(folder, "unfinished")
                unfinished.touch(0o600)  # It holds private scores.
                counts = write_backup(store, unfinished, file)
                _sync(unfinished)
                _refuse_existing(file, overwrite)
                unfinished.replace(file)
            if os.name == "posix":
                _sync(file.parent)
        except OSError as error:
            raise UserError(f"Cannot write {file}: {error.strerror}.") from None
    return counts


def restore(settings: Settings, file: Path, *, replace: bool = False) -> Counts:
    """Restore a backup, and return the rows in each table. A failure leaves the store as it was."""
    with closing(Store(settings.store_url)) as store:
        try:
            _refuse_the_store_itself(store, file)
            with TemporaryDirectory(prefix="bhi-restore-") as folder:
                return restore_backup(store, file, Path(folder, "store.sqlite"), replace=replace)
        except OSError as error:
            raise UserError(f"Cannot read {file}: {error.strerror}.") from None
        except StoreError as error:
            raise UserError(f"{error}. Nothing was restored. {remedy_for(error)}") from None


def _refuse_the_store_itself(store: Store, file: Path) -> None:
    own = store.sqlite_file
    if own and file.resolve() in (Path(f"{own.resolve()}{ending}") for ending in ("", "-wal", "-shm")):
        raise UserError(f"{file} is the store itself. Name another file.")


def _refuse_existing(file: Path, overwrite: bool) -> None:
    if file.exists() and not file.is_file():
        raise UserError(f"{file} is a folder or a device. Name a file, such as bhi.backup.")
    if os.path.lexists(file) and not overwrite:
        raise UserError(f"{file} exists. Name another file, or add --overwrite.")


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

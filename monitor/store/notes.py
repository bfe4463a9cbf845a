"""Single values that the service keeps by name, and the counters that show a change to the store."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import sqlalchemy
from sqlmodel import col, delete, func, select

from monitor.store.database import Store, Transaction
from monitor.store.tables import Attempt, Event, Note, Refresh

_SERVICE_DIGESTS, _OVERWRITTEN = "service digests", "overwritten"
_COUNTERS = sqlalchemy.select(
    *(select(func.max(table.id)).scalar_subquery() for table in (Refresh, Attempt, Event)),
    select(col(Note.value)).where(col(Note.name) == "revision").scalar_subquery(),
)


class Counters(NamedTuple):
    """The ids of the last refresh, attempt and event, and the revision of the evidence. 0 for none."""

    refresh: int
    attempt: int
    event: int
    revision: int


def read_counters(transaction: Transaction) -> Counters:
    """Cheap enough for every request."""
    return Counters._make(value or 0 for value in transaction.connection().execute(_COUNTERS).one())


def read_note(transaction: Transaction, name: str, default: Any = None) -> Any:
    note = transaction.get(Note, name)
    return default if note is None else note.value


def write_note(transaction: Transaction, name: str, value: Any) -> None:
    transaction.merge(Note(name=name, value=value))


def names(transaction: Transaction, prefix: str) -> list[str]:
    return list(transaction.exec(select(Note.name).where(col(Note.name).startswith(prefix))))


def delete_notes(transaction: Transaction, unwanted: Collection[str]) -> None:
    transaction.connection().execute(delete(Note).where(col(Note.name).in_(unwanted)))


def revision(transaction: Transaction) -> int:
    """A counter that rises with every change to what the scorer reads."""
    return int(read_note(transaction, "revision", 0))


def mark_changed(transaction: Transaction) -> None:
    write_note(transaction, "revision", revision(transaction) + 1)


def mark_overwritten(transaction: Transaction, affected: Literal["all", "cohorts"] = "all") -> None:
    """`mark_changed` for a change after which the evidence from before it cannot be rebuilt."""
    mark_changed(transaction)
    before = read_note(transaction, _OVERWRITTEN, {})
    write_note(transaction, _OVERWRITTEN, before | {affected: revision(transaction)})


def overwritten_since(transaction: Transaction, earlier_revision: int) -> set[str]:
    """What such changes have affected."""
    revisions = read_note(transaction, _OVERWRITTEN, {})
    return {affected for affected, last in revisions.items() if last > earlier_revision}


def service_digests(store: Store) -> dict[str, str] | None:
    """The `scoring_digests` with which a service, or `bhi alerts send`, works on this store, if any has."""
    with store.read() as transaction:
        digests: dict[str, str] | None = read_note(transaction, _SERVICE_DIGESTS)
    return digests


def set_service_digests(store: Store, digests: dict[str, str]) -> None:
    if service_digests(store) != digests:
        with store.write() as transaction:
            write_note(transaction, _SERVICE_DIGESTS, digests)

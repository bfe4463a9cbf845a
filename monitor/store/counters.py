"""Counters that rise when the store changes, cheap enough to read on every request."""

from typing import NamedTuple

from sqlalchemy import func, select
from sqlmodel import col

from monitor.store.database import Transaction
from monitor.store.tables import Event, Note, Refresh, Run

_COUNTERS = select(
    *(select(func.max(table.id)).scalar_subquery() for table in (Refresh, Run, Event)),
    select(col(Note.value)).where(col(Note.name) == "revision").scalar_subquery(),
)


class Counters(NamedTuple):
    """The ids of the last refresh, attempt and event, and the revision of the evidence. 0 for none."""

    refresh: int
    attempt: int
    event: int
    revision: int


def read_counters(transaction: Transaction) -> Counters:
    return Counters._make(value or 0 for value in transaction.connection().execute(_COUNTERS).one())

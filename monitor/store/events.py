"""The log of conditions starting and ending. Its last entries are the conditions that hold."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy
from sqlalchemy import func
from sqlmodel import select

from monitor.conditions import SERVICE
from monitor.store.database import Transaction
from monitor.store.tables import About, Event, Subject, table_of

_C = table_of(Event).c
_SUBJECT = [_C[name] for name in Subject._fields]
_LAST_IDS = select(func.max(_C.id)).group_by(_C.about, *_SUBJECT, _C.condition)


def holding(transaction: Transaction, about: About) -> dict[Subject, frozenset[str]]:
    """The conditions of each subject of this kind."""
    last = _LAST_IDS.where(_C.about == about)
    query = sqlalchemy.select(*_SUBJECT, _C.condition).where(_C.id.in_(last), _C.started)
    conditions: dict[Subject, frozenset[str]] = {}
    for *names, condition in transaction.connection().execute(query):
        subject = Subject(*names)
        conditions[subject] = conditions.get(subject, frozenset()) | {condition}
    return conditions


def latest(transaction: Transaction, conditions: Collection[str]) -> list[Event]:
    """Each subject's last event of each of these conditions, oldest first."""
    last = _LAST_IDS.where(_C.condition.in_(conditions))
    return list(transaction.exec(select(Event).where(_C.id.in_(last)).order_by(_C.id)))


def first_moment(transaction: Transaction, condition: str) -> datetime | None:
    """When the log first had this condition, for any subject."""
    return transaction.exec(
        select(Event.at).where(_C.condition == condition).order_by(_C.id).limit(1)
    ).first()


def last_id(transaction: Transaction) -> int:
    """The newest event's id. Writers take turns, so no lower id can still appear."""
    return transaction.exec(select(func.max(Event.id))).one() or 0


def after(transaction: Transaction, event_id: int) -> list[Event]:
    """The events after this id, oldest first."""
    return list(transaction.exec(select(Event).where(_C.id > event_id).order_by(_C.id)))


def with_ids(transaction: Transaction, ids: Collection[int]) -> list[Event]:
    return list(transaction.exec(select(Event).where(_C.id.in_(ids))))


def recent(
    transaction: Transaction,
    *,
    subject: str | None = None,
    since: datetime | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Event]:
    """The matching events, newest first. `subject` is a benchmark's id or any subject as users see it.

    A run's event also matches each benchmark that it lists.
    """
    query = select(Event).order_by(_C.id.desc()).limit(limit).offset(offset)
    if subject:
        named = (_C.benchmark == subject) | (_C.source == subject)
        joined = _C.cohort + _C.run + "/" + _C.benchmark == subject
        query = query.where(_C.about == "service" if subject == SERVICE else named | joined | (_C.run != ""))
    if since:
        query = query.where(Event.at >= since)
    return [
        event for event in transaction.exec(query) if not (subject and event.run) or subject in _names(event)
    ]


def _names(of_run: Event) -> set[str]:
    return {str(of_run.subject), of_run.benchmark, *(one["benchmark"] for one in of_run.benchmarks)}

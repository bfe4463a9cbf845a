"""Each source's state, attempts, statements, documents and announcements."""

from collections.abc import Collection
from datetime import date, datetime

from sqlalchemy import func
from sqlmodel import col, select

from collectors.rows import Tier
from monitor.store import notes, observations
from monitor.store.database import Transaction
from monitor.store.tables import Attempt, KeptAnnouncement, Observation, ReadDocument, SourceState, Statement

_PUBLIC_IMPORTS = "public imports"


def state_of(transaction: Transaction, source: str) -> SourceState:
    return transaction.get(SourceState, source) or SourceState(name=source)


def states(transaction: Transaction) -> dict[str, SourceState]:
    return {state.name: state for state in transaction.exec(select(SourceState).order_by(SourceState.name))}


def imports(transaction: Transaction) -> dict[str, bool]:
    """Each imported source, and whether it holds other people's published scores."""
    public = notes.read_note(transaction, _PUBLIC_IMPORTS, [])
    return {name: name in public for name, state in states(transaction).items() if state.imported}


def with_own_scores(transaction: Transaction, configured_as_own: Collection[str]) -> set[str]:
    """The sources that ever showed a score of the user's own. History keeps a withdrawn one."""
    is_public = imports(transaction)
    is_own = (col(Observation.tier) == Tier.OWN) | col(Observation.source).in_(
        [*is_public, *configured_as_own]
    )
    found = transaction.exec(select(Observation.source).where(is_own).distinct())
    return {name for name in found if not is_public.get(name)}


def set_public(transaction: Transaction, source: str, public: bool) -> None:
    before = set(notes.read_note(transaction, _PUBLIC_IMPORTS, []))
    if (source in before) != public:
        notes.write_note(transaction, _PUBLIC_IMPORTS, sorted(before ^ {source}))
        if observations.was_scored(transaction, source):
            notes.mark_overwritten(transaction)
        else:
            notes.mark_changed(transaction)


def last_attempts(transaction: Transaction) -> dict[str, Attempt]:
    newest = select(func.max(Attempt.id)).group_by(Attempt.source)
    return {
        attempt.source: attempt
        for attempt in transaction.exec(select(Attempt).where(col(Attempt.id).in_(newest)))
    }


def attempts(transaction: Transaction, source: str | None = None, limit: int = 100) -> list[Attempt]:
    """The recorded attempts, newest first."""
    query = select(Attempt).order_by(col(Attempt.id).desc()).limit(limit)
    return list(transaction.exec(query.where(Attempt.source == source) if source else query))


def statements(transaction: Transaction, known_at: datetime | None = None) -> dict[str, Statement]:
    newest = select(func.max(Statement.id)).group_by(Statement.source)
    if known_at:
        newest = newest.where(Statement.seen_at <= known_at)
    found = transaction.exec(select(Statement).where(col(Statement.id).in_(newest)))
    return {statement.source: statement for statement in sorted(found, key=lambda found: found.source)}


def documents(transaction: Transaction) -> list[ReadDocument]:
    """The documents that were read, newest first."""
    return list(transaction.exec(select(ReadDocument).order_by(col(ReadDocument.read_at).desc())))


def keep_announcement(transaction: Transaction, announcement: KeptAnnouncement) -> None:
    """A revised one replaces the earlier, but keeps the moment at which that was seen."""
    if earlier := transaction.get(KeptAnnouncement, announcement.url):
        announcement.seen_at = min(announcement.seen_at, earlier.seen_at)
    transaction.merge(announcement)


def announcements(transaction: Transaction, until: date, known_at: datetime | None) -> list[KeptAnnouncement]:
    """Newest first."""
    query = select(KeptAnnouncement).where(KeptAnnouncement.day <= until)
    if known_at:
        query = query.where(KeptAnnouncement.seen_at <= known_at)
    return list(transaction.exec(query.order_by(col(KeptAnnouncement.day).desc(), KeptAnnouncement.url)))

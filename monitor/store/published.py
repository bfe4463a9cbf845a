"""Copying what public sources said into another store."""

from collections.abc import Collection, Iterable

from sqlalchemy import delete, insert, select

from monitor.store import notes, snapshots, sources
from monitor.store.bulk import chunks
from monitor.store.database import Transaction
from monitor.store.tables import (
    Attempt,
    Decision,
    Hold,
    KeptAnnouncement,
    Observation,
    ReadDocument,
    Refresh,
    SourceState,
    Statement,
    table_of,
)

# Named one by one, so that a table which is added later is left out. All that a refresh derives is.
_BY_SOURCE = (SourceState, Attempt, Observation, Statement, ReadDocument, KeptAnnouncement, Hold)


def copy_published(
    whole: Transaction, copy: Transaction, private: Collection[str], decisions: Iterable[Decision]
) -> None:
    """Replaces the copy's evidence with these decisions, and what all but the private sources said."""
    for model in _BY_SOURCE:
        table = table_of(model)
        source = table.c.source if "source" in table.c else table.c.name
        copy.connection().execute(delete(table))
        for rows in chunks(
            whole.connection().execute(select(table).where(source.not_in(private))).mappings()
        ):
            copy.connection().execute(insert(table), list(map(dict, rows)))
    copy.connection().execute(delete(Decision))
    copy.add_all(Decision(**one.model_dump()) for one in decisions)
    for name, is_public in sources.imports(whole).items():
        sources.set_public(copy, name, is_public)
    notes.write_note(copy, "revision", notes.revision(whole))


def copy_refresh_times(whole: Transaction, copy: Transaction) -> None:
    """Puts the store's refreshes before the copy's first, without their figures."""
    first, last = snapshots.first_refresh_with_scores(copy), snapshots.last_refresh(whole)
    if first and last and last.id and first.id and first.id > 0:
        for one in whole.scalars(select(Refresh)):
            moved = {"id": (one.id or 0) - last.id - 1, "settings": first.settings}
            copy.add(Refresh.model_validate(one, update=moved))

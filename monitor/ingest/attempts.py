"""Recording an attempt (one collection of a source, or one import) in the transaction that stores it."""

from collections import Counter
from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, Field

from collectors.rows import Batch, Reject
from monitor import clock
from monitor.catalog import StatedFacts
from monitor.dataset import impossible_dates
from monitor.ingest.reconcile import Changes, storable
from monitor.state.loading import STATED_FACTS
from monitor.store import (
    Attempt,
    KeptAnnouncement,
    ReadDocument,
    SourceState,
    Statement,
    Transaction,
    notes,
    observations,
    snapshots,
    sources,
)

_REJECTS_KEPT = 200


class Outcome(StrEnum):
    OK = "ok"
    UNCHANGED = "unchanged"
    HELD = "held"
    REFUSED = "refused"  # It brought rows that a person has rejected.
    FAILED = "failed"
    SKIPPED = "skipped"


def seen_moment(state: SourceState, asked: datetime | None) -> datetime:
    """When rows count as seen. By default never before the last change, even if the clock was set back."""
    now = clock.now()
    return min(asked, now) if asked else max(now, state.last_change or now)


def start_attempt(source: str, started: datetime, seen_at: datetime, batch: Batch) -> Attempt:
    every = [*batch.rejects, *impossible_dates(batch.rows, seen_at.date())]
    rejects = [asdict(reject) for reject in every[:_REJECTS_KEPT]]
    return Attempt(
        source=source,
        started=started,
        finished=started,
        seen_at=seen_at,
        outcome=Outcome.UNCHANGED,
        rows=len(batch.rows),
        rejected=len(every),
        rejects=[{name: storable(text) for name, text in reject.items()} for reject in rejects],
    )


def record_attempt(transaction: Transaction, state: SourceState, attempt: Attempt, changes: Changes) -> None:
    attempt.finished, attempt.error = clock.now(), storable(attempt.error)
    attempt.added, attempt.corrected, attempt.removed = changes.added, changes.corrected, changes.removed
    record_changes(transaction, state, changes, attempt.seen_at)
    if changes and attempt.outcome == Outcome.UNCHANGED:
        attempt.outcome = Outcome.OK
    transaction.add_all([state, attempt])


def finish_attempt(
    transaction: Transaction, state: SourceState, attempt: Attempt, changes: Changes, *, succeeded: bool
) -> Attempt:
    """Record the attempt, and make its outcome the source's status."""
    record_attempt(transaction, state, attempt, changes)
    if succeeded:
        state.last_success = attempt.finished
    state.last_attempt, state.outcome, state.error = attempt.finished, attempt.outcome, attempt.error
    state.failures_in_a_row = state.failures_in_a_row + 1 if attempt.outcome == Outcome.FAILED else 0
    return attempt


def record_changes(transaction: Transaction, state: SourceState, changes: Changes, moment: datetime) -> None:
    if changes:
        state.last_change = max(moment, state.last_change or moment)
        state.scores = observations.count_current(transaction, state.name)


def statement_content(batch: Batch) -> dict[str, Any]:
    """What the batch says of benchmarks and models, as a `Statement` holds it."""
    return {
        "facts": STATED_FACTS.dump_python(batch.facts, mode="json"),
        "model_groups": batch.model_groups,
        "open_weights": {storable(name): flag for name, flag in batch.open_weights.items()},
    }


def stated_facts(transaction: Transaction, source: str) -> list[StatedFacts]:
    """What the source last said of its benchmarks."""
    last = sources.statements(transaction).get(source)
    return STATED_FACTS.validate_python(last.content["facts"] if last else [])


def store_all_but_scores(transaction: Transaction, attempt: Attempt, batch: Batch) -> None:
    """The batch's facts, model groups, openness, documents and announcements."""
    content = statement_content(batch)
    last = sources.statements(transaction).get(attempt.source)
    if any(content.values()) and (last is None or last.content != content):
        transaction.add(Statement(source=attempt.source, seen_at=attempt.seen_at, content=content))
        refresh = snapshots.last_refresh(transaction)
        if refresh and attempt.seen_at <= refresh.finished:  # It will look as if that refresh had read it.
            notes.mark_overwritten(transaction)
        else:
            notes.mark_changed(transaction)
    scores = Counter(row.document for row in batch.rows)
    for document in batch.documents or ():
        texts = {name: storable(text) for name, text in asdict(document).items()}
        transaction.merge(
            ReadDocument(source=attempt.source, scores=scores[document.url], read_at=attempt.seen_at, **texts)
        )
    for one in batch.announcements:
        texts = {name: storable(getattr(one, name)) for name in ("url", "name", "title")}
        sources.keep_announcement(
            transaction,
            KeptAnnouncement(source=attempt.source, day=one.day, seen_at=attempt.seen_at, **texts),
        )


def replaced_documents(batch: Batch) -> set[str]:
    """The documents whose earlier rows this batch replaces."""
    with_rows = {row.document for row in batch.rows}
    return {storable(one.url) for one in batch.documents or () if one.url in with_rows or not one.unread}


class AttemptRow(BaseModel):
    """A row of `bhi collect`."""

    source: str
    started: datetime
    finished: datetime
    seen_at: datetime
    outcome: str = Field(description="Such as `ok`, or `unchanged` when the store had it all.")
    error: str
    rows: int
    added: int
    corrected: int
    removed: int
    held: int
    rejected: int
    rejects: list[Reject]
    seconds: float

    @classmethod
    def of(cls, attempt: Attempt, **more: Any) -> Self:
        return cls(
            **attempt.model_dump(),
            seconds=round((attempt.finished - attempt.started).total_seconds(), 3),
            **more,
        )

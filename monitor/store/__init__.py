"""The database tables and every query."""

from monitor.store import (
    deliveries,
    events,
    migrations,
    notes,
    observations,
    published,
    question_results,
    replies,
    reviews,
    snapshots,
    sources,
)
from monitor.store.backup import Counts, restore_backup, write_backup
from monitor.store.database import Store, StoreError, Transaction, examine, remedy_for
from monitor.store.deliveries import Tally
from monitor.store.locks import leadership, scoring_lock
from monitor.store.notes import Counters, read_counters
from monitor.store.observations import ROW_FIELDS, Current
from monitor.store.question_results import SavedSet
from monitor.store.reviews import HoldStatus
from monitor.store.tables import (
    About,
    Attempt,
    Decision,
    Delivery,
    Event,
    Hold,
    KeptAnnouncement,
    QuestionRun,
    ReadDocument,
    Recipient,
    Refresh,
    Score,
    SourceState,
    Statement,
    Subject,
)
from monitor.store.write_check import check_writing

__all__ = [
    "ROW_FIELDS",
    "About",
    "Attempt",
    "Counters",
    "Counts",
    "Current",
    "Decision",
    "Delivery",
    "Event",
    "Hold",
    "HoldStatus",
    "KeptAnnouncement",
    "QuestionRun",
    "ReadDocument",
    "Recipient",
    "Refresh",
    "SavedSet",
    "Score",
    "SourceState",
    "Statement",
    "Store",
    "StoreError",
    "Subject",
    "Tally",
    "Transaction",
    "check_writing",
    "deliveries",
    "events",
    "examine",
    "leadership",
    "migrations",
    "notes",
    "observations",
    "published",
    "question_results",
    "read_counters",
    "remedy_for",
    "replies",
    "restore_backup",
    "reviews",
    "scoring_lock",
    "snapshots",
    "sources",
    "write_backup",
]  # fmt: skip

"""The database tables and every query."""

from monitor.store import (
    announcements,
    cohorts,
    deliveries,
    events,
    migrations,
    notes,
    observations,
    question_results,
    replies,
    reviews,
    snapshots,
    sources,
)
from monitor.store.backup import Counts, restore_backup, write_backup
from monitor.store.counters import Counters, read_counters
from monitor.store.database import Store, StoreError, Transaction
from monitor.store.deliveries import Tally
from monitor.store.health import examine, remedy_for
from monitor.store.locks import leadership, scoring_lock
from monitor.store.observations import ROW_FIELDS, Current
from monitor.store.own_figures import own_figures
from monitor.store.question_results import SavedSet
from monitor.store.reviews import HoldStatus
from monitor.store.tables import (
    Decision,
    Delivery,
    Event,
    Hold,
    KeptAnnouncement,
    QuestionRun,
    ReadDocument,
    Recipient,
    Refresh,
    Run,
    Score,
    SourceState,
    Statement,
)
from monitor.store.trends import index_and_verdict

__all__ = [
    "ROW_FIELDS",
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
    "Run",
    "SavedSet",
    "Score",
    "SourceState",
    "Statement",
    "Store",
    "StoreError",
    "Tally",
    "Transaction",
    "announcements",
    "cohorts",
    "deliveries",
    "events",
    "examine",
    "index_and_verdict",
    "leadership",
    "migrations",
    "notes",
    "observations",
    "own_figures",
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

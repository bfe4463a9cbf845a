"""Held runs, and what people decided."""

from collections import Counter
from enum import StrEnum

from sqlmodel import col, select

from monitor.store.database import Transaction
from monitor.store.notes import mark_overwritten
from monitor.store.tables import Decision, Hold

HELD_RUN = "held run"


class HoldStatus(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    LAPSED = "lapsed"  # The source stopped showing what was held.
    PASSED = "passed"  # Rejected, and the source has stopped showing it. It may come back.


def holds(transaction: Transaction, source: str | None = None) -> list[Hold]:
    query = select(Hold).where(Hold.status != HoldStatus.LAPSED).order_by(col(Hold.id))
    return list(transaction.exec(query.where(Hold.source == source) if source else query))


def name_of(hold: Hold) -> str:
    """Its id, as users see it."""
    return f"run-{hold.id}"


def pending_holds(transaction: Transaction) -> Counter[str]:
    """How many wait, by source."""
    return Counter(transaction.exec(select(Hold.source).where(Hold.status == HoldStatus.PENDING)))


def decide(transaction: Transaction, decision: Decision) -> None:
    """It replaces an earlier one with its id."""
    if transaction.get(Decision, decision.id):
        mark_overwritten(transaction)
    transaction.merge(decision)


def decisions(transaction: Transaction) -> list[Decision]:
    return list(transaction.exec(select(Decision).order_by(col(Decision.decided_at), Decision.id)))

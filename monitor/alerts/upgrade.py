"""The first refresh after an upgrade, whose changes make one summary and no alerts of their own."""

from collections.abc import Mapping, Sequence

from monitor.alerts.recording import Subject, new_events
from monitor.conditions import SERVICE, UPGRADED, VERDICT_CONDITIONS
from monitor.state.standings import Standing
from monitor.store import Event, Transaction, events

_MARK = "by_upgrade"


def record_upgrade(
    transaction: Transaction, last_event: int, before: Mapping[str, str], found: Sequence[Standing]
) -> None:
    """Marks the verdicts' events after `last_event`, and adds one that lists the changes from `before`."""
    for event in events.after(transaction, last_event):
        if event.condition in VERDICT_CONDITIONS or event.evidence.get("withdrawn"):
            event.evidence = event.evidence | {_MARK: True}
    changes = [
        (row.name, before[row.benchmark], row.verdict)
        for row in found
        if before.get(row.benchmark, row.verdict) != row.verdict
    ]
    if changes:
        held = events.holding(transaction, "service").get(SERVICE, frozenset())
        evidence = {"name": SERVICE, "conditions": [], "changes": changes}
        service = Subject(evidence, {condition: {} for condition in held}, again=[UPGRADED])
        transaction.add_all(new_events(transaction, "service", {SERVICE: service}))


def is_by_upgrade(event: Event) -> bool:
    return _MARK in event.evidence

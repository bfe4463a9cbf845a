"""The one way from conditions to events: compare what holds with the log, and add what differs."""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from monitor import clock
from monitor.conditions import CONDITIONS
from monitor.records import Record, plain
from monitor.store import Event, Transaction, events


@dataclass(frozen=True)
class Subject:
    """A benchmark, a source or the service, as it was just judged."""

    evidence: Record  # What each of its events says. It needs `name` and `conditions`.
    holding: Mapping[str, Record]  # Its conditions, each with what its own event adds.
    again: Collection[str] = ()  # Conditions that start anew although they held.


def new_events(transaction: Transaction, about: events.About, subjects: Mapping[str, Subject]) -> list[Event]:
    """The events that the log lacks, to be added to it. A subject that is left out has been withdrawn."""
    before, now = events.holding(transaction, about), clock.now()
    found = []
    for name in sorted({*before, *subjects}):
        subject = subjects.get(name) or Subject(
            {about: name, "name": name, "conditions": [], "withdrawn": True}, {}
        )
        held = before.get(name, frozenset())
        started = {one for one in subject.holding.keys() - held if CONDITIONS[one].starts}
        ended = {one for one in held - subject.holding.keys() if CONDITIONS[one].ends}
        found += [
            Event(
                uid=str(uuid.uuid4()),
                at=now,
                about=about,
                subject=name,
                condition=condition,
                started=condition not in ended,
                evidence=plain(subject.evidence | subject.holding.get(condition, {})),
            )
            for condition in sorted({*started, *ended, *subject.again})
        ]
    return found

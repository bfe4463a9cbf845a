"""The log of what started and ended, as people read it."""

from datetime import datetime

from monitor.conditions import CONDITIONS, gave_way_to
from monitor.records import Record
from monitor.service import Service
from monitor.store import Event, events
from monitor.training.standings import place_of


def list_events(
    service: Service,
    *,
    subject: str | None = None,
    since: datetime | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Record]:
    """The events as records, newest first."""
    with service.store.read() as transaction:
        found = events.recent(transaction, subject=subject, since=since, limit=limit, offset=offset)
    return [describe_event(event) for event in found]


def benchmark_of(event: Event) -> str | None:
    """The id of the benchmark that the event is about, for the field, a cohort or a training run."""
    if event.about == "run":
        return str(event.evidence.get("benchmark") or event.subject.rpartition("/")[2])
    if event.about == "cohort":
        return event.subject.partition("/")[2]
    return event.subject if event.about == "benchmark" else None


def cohort_of(event: Event) -> str | None:
    return event.subject.partition("/")[0] if event.about == "cohort" else None


def title_of(event: Event) -> str:
    name = f"The source {event.subject}" if event.about == "source" else event.evidence["name"]
    if event.evidence.get("withdrawn"):
        return f"{name} is no longer tracked"
    condition = CONDITIONS[event.condition]
    whose = f" for the cohort {cohort}" if (cohort := cohort_of(event)) else ""
    if event.about == "run":
        whose = f" at {place_of(event.evidence['step'], event.evidence['checkpoint'])}"
    if not event.started and (worse := gave_way_to(event.condition, event.evidence.get("conditions", ()))):
        return f"{name} went from {event.condition.replace('_', ' ')} to {worse.replace('_', ' ')}{whose}"
    return f"{name} {condition.starts if event.started else condition.ends}{whose}"


def describe_event(event: Event) -> Record:
    return {
        "id": event.uid,
        "at": event.at.isoformat(),
        "about": event.about,
        "subject": event.subject,
        "name": event.evidence["name"],
        "condition": event.condition,
        "started": event.started,
        "title": title_of(event),
        "evidence": event.evidence,
        "benchmark": benchmark_of(event),
        "cohort": cohort_of(event),
    }

"""The events of saved cohorts. Their subject is the cohort's name and a benchmark's id, joined by a slash."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from monitor.alerts.benchmark_events import event_figures
from monitor.alerts.recording import Subject, new_events
from monitor.records import Record
from monitor.state.standings import Standing
from monitor.store import Transaction, events


def by_subject(standings: Mapping[str, Sequence[Standing]]) -> dict[str, Record]:
    """What a message says of each benchmark of each cohort."""
    return {
        f"{cohort}/{row.benchmark}": event_figures(row) for cohort, rows in standings.items() for row in rows
    }


def record_cohort_events(transaction: Transaction, standings: Mapping[str, Sequence[Standing]]) -> None:
    subjects = {
        subject: Subject(figures, {condition: {} for condition in figures["conditions"]})
        for subject, figures in by_subject(standings).items()
    }
    transaction.add_all(new_events(transaction, "cohort", subjects))


def cohort_conditions(transaction: Transaction) -> dict[str, dict[str, frozenset[str]]]:
    """The conditions that hold, by cohort and benchmark."""
    found: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for subject, conditions in events.holding(transaction, "cohort").items():
        cohort, _, benchmark = subject.partition("/")
        found[cohort][benchmark] = conditions
    return found

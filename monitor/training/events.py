"""The events of training runs. Their subject is the run's name and a benchmark's id, joined by a slash."""

from collections.abc import Iterable, Sequence

from monitor.alerts.recording import Subject, new_events
from monitor.conditions import RUN_REGRESSED
from monitor.records import Record
from monitor.store import Transaction, events
from monitor.training.standings import RunStanding


def run_figures(standings: Iterable[RunStanding]) -> dict[str, Record]:
    """What a message says of each run and benchmark, by subject."""
    return {
        f"{row.family}/{row.benchmark}": row.model_dump(mode="json")
        | {"name": f"{row.family} on {row.benchmark_name}", "conditions": [RUN_REGRESSED] * row.regression}
        for row in standings
    }


def record_run_events(transaction: Transaction, standings: Sequence[RunStanding]) -> None:
    last = events.latest(transaction, [RUN_REGRESSED])
    announced = {event.subject: event.evidence["first_regressed"] for event in last if event.started}
    subjects = {}
    for subject, figures in run_figures(standings).items():
        held = figures["conditions"]
        # It may have recovered and fallen anew between two refreshes.
        is_new_fall = announced.get(subject) != figures["first_regressed"]
        subjects[subject] = Subject(figures, {condition: {} for condition in held}, held * is_new_fall)
    transaction.add_all(new_events(transaction, "run", subjects))

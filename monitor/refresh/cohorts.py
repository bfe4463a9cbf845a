"""The saved cohorts' part of a refresh."""

from collections.abc import Mapping
from datetime import date

from monitor.alerts.cohort_events import cohort_conditions, record_cohort_events
from monitor.dataset import Dataset, membership
from monitor.service import Service
from monitor.state.cohorts import cohort_standings
from monitor.state.standings import Standing
from monitor.store import Transaction, cohorts


def score_cohorts(service: Service, dataset: Dataset, day: date) -> dict[str, list[Standing]]:
    """The standings of each saved cohort that has enough models."""
    with service.store.read() as transaction:
        previous = cohort_conditions(transaction)
    saved = {
        name: membership(dataset, one.population(name)) for name, one in service.settings.cohorts.items()
    }
    return {
        name: cohort_standings(service, dataset, cohort, day, previous.get(name, {}))
        for name, cohort in saved.items()
        if cohort.size >= dataset.method.thresholds.min_models
    }


def store_cohorts(transaction: Transaction, today: date, scored: Mapping[str, list[Standing]]) -> None:
    rows = (
        {
            "cohort": name,
            "benchmark": row.benchmark,
            "position": position,
            "figures": row.model_dump(mode="json", exclude_defaults=True),
            "details": row.details,
        }
        for name, standings in scored.items()
        for position, row in enumerate(standings)
    )
    cohorts.record(transaction, today, rows)
    record_cohort_events(transaction, scored)

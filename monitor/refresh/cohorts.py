"""The saved cohorts' part of a refresh."""

from collections.abc import Mapping
from datetime import date

from monitor.alerts.cohort_events import cohort_conditions, record_cohort_events
from monitor.dataset import Dataset, membership, narrowed
from monitor.scoring import Forecaster
from monitor.state.current import State
from monitor.state.standings import Standing, assessed, standings
from monitor.store import Transaction, cohorts


def score_cohorts(state: State, dataset: Dataset, day: date) -> dict[str, list[Standing]]:
    """The standings of each saved cohort that has enough models."""
    with state.store.read() as transaction:
        previous = cohort_conditions(transaction)
    saved = {name: membership(dataset, one.population(name)) for name, one in state.settings.cohorts.items()}
    return {
        name: _scored(state, narrowed(dataset, cohort), day, previous.get(name, {}))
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
            "details": row.background.model_dump(mode="json"),
        }
        for name, standings in scored.items()
        for position, row in enumerate(standings)
    )
    cohorts.record(transaction, today, rows)
    record_cohort_events(transaction, scored)


def _scored(
    state: State, dataset: Dataset, day: date, previous: Mapping[str, frozenset[str]]
) -> list[Standing]:
    table = assessed(dataset, day, previous, Forecaster(dataset.panel, dataset.method))
    return standings(dataset, table, day, state.watch_list(dataset.benchmarks))

"""The training runs' part of a refresh."""

from collections.abc import Sequence

from monitor.dataset import Dataset
from monitor.state.current import State
from monitor.store import Transaction
from monitor.training.curves import follow_runs
from monitor.training.events import record_run_events
from monitor.training.standings import RunStanding, active, run_standings, store_run_standings


def score_runs(state: State, dataset: Dataset) -> list[RunStanding]:
    return active(state, run_standings(state, dataset, follow_runs(dataset)))


def store_runs(transaction: Transaction, standings: Sequence[RunStanding]) -> None:
    store_run_standings(transaction, standings)
    record_run_events(transaction, standings)

"""Scoring the store: today's figures, reconstructed history and the events that follow."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from math import inf

from monitor import clock
from monitor.alerts.benchmark_events import BenchmarkEvents
from monitor.alerts.upgrade import record_upgrade
from monitor.errors import UserError
from monitor.ingest.frozen import record_new_models
from monitor.items.results import move_in_index_results
from monitor.records import Record
from monitor.refresh.cohorts import score_cohorts, store_cohorts
from monitor.refresh.incremental import new_history, store_scores
from monitor.service import Service
from monitor.state.current import State
from monitor.state.standings import Standing, assessed, scoring_day, standings
from monitor.store import Refresh, events, scoring_lock, snapshots
from monitor.training.judge import score_runs, store_runs

_POLL_SECONDS = 0.2
_LONGEST_WAIT_SECONDS = 1800  # A process that holds the lock for longer is taken to be suspended.


def ensure_fresh(service: Service, on_step: Callable[[str], None] = lambda _: None) -> bool:
    """Rescore if anything changed or the day turned, or wait for the process that is doing so.

    Says whether either was needed. Scores that arrive meanwhile are left to the next refresh.
    """
    if service.state().is_fresh():
        return False
    with suppress(UserError):  # A damaged item index is for the `items` commands to report.
        move_in_index_results(service)
    revision, waiting_until = service.state().counters.revision, None
    with closing(scoring_lock(service.store)) as lock:
        while True:
            claimed = lock.claim()
            if service.state().is_fresh(revision):
                return True
            if claimed or time.monotonic() > (waiting_until or inf):
                if refresh(service, on_step):
                    return True
            elif not waiting_until:
                on_step("Waiting for another process to finish scoring")
                waiting_until = time.monotonic() + _LONGEST_WAIT_SECONDS
            time.sleep(_POLL_SECONDS)


def state_for_reading(service: Service, on_step: Callable[[str], None] = lambda _: None) -> State:
    """Today's figures, for a command or data frame that only reads."""
    ensure_fresh(service, on_step)
    return service.state()


def refresh(service: Service, on_step: Callable[[str], None] = lambda _: None) -> bool:
    """False if another process stored a refresh meanwhile; this one is then dropped."""
    began, state = time.monotonic(), service.state()
    with service.store.read() as transaction:
        last, previous = snapshots.last_refresh(transaction), events.holding(transaction, "benchmark")
        known = {row.id: row.figures["verdict"] for row in snapshots.benchmarks(transaction)}
    on_step("Resolving names")
    dataset = state.dataset
    today = state.day
    day = scoring_day(dataset, today)
    on_step("Reconstructing history")
    history = new_history(state, dataset, day)
    # A benchmark that we meet for the first time brings its margins from its reconstructed past.
    previous |= {name: held for name, held in history.conditions.items() if name not in known}
    on_step("Scoring")
    table = assessed(dataset, day, previous, history.forecaster)
    found = standings(dataset, table, day, state.watch_list(dataset.benchmarks))
    cohorts = score_cohorts(state, dataset, day)
    runs = score_runs(state, dataset)
    changes = BenchmarkEvents(state, dataset, today)

    on_step("Storing")
    with service.store.write() as transaction:
        newest = snapshots.last_refresh(transaction)
        if (newest and newest.id) != (last and last.id):
            return False
        history.store(transaction)
        store_scores(transaction, dataset)
        record_new_models(transaction, dataset)
        snapshots.record(transaction, today, table)
        snapshots.replace_benchmarks(transaction, [_benchmark_row(*one) for one in enumerate(found)])
        last_event = events.last_id(transaction)
        changes.record(transaction, found)
        store_cohorts(transaction, today, cohorts)
        store_runs(transaction, runs)
        if last and known and last.settings.get("release") != state.scoring_digests["release"]:
            record_upgrade(transaction, last_event, known, found)
        transaction.add(
            Refresh(
                finished=clock.now(),
                seconds=time.monotonic() - began,
                day=today,
                revision=dataset.revision,
                settings=state.scoring_digests,
            )
        )
    return True


def _benchmark_row(position: int, standing: Standing) -> Record:
    return {
        "id": standing.benchmark,
        "position": position,
        "name": standing.name,
        "domain": standing.domain or "",
        "owner": standing.owner or "",
        "watched": standing.watched,
        "figures": standing.model_dump(mode="json"),
        "details": standing.background.model_dump(mode="json"),
    }

"""Which benchmarks have a model whose score drifted down lately."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

import pandas as pd

from monitor.alerts.benchmark_events import thresholds_of
from monitor.alerts.recording import Finding, Judgement
from monitor.analysis.drift import Drift, find_drift
from monitor.conditions import SCORE_DRIFTED
from monitor.records import digest
from monitor.state.current import State
from monitor.state.standings import Standing
from monitor.store import Subject, events

_DRIFTS_KEPT = 5


def judge(state: State, _: Sequence[Standing]) -> Judgement:
    dataset = state.dataset
    facts = map(dataset.benchmarks.facts, dataset.panel.benchmarks)
    recent: dict[str, list[Drift]] = defaultdict(list)
    for drift in find_drift(dataset.scores, {one.id: one.items for one in facts if one.items}):
        if drift.after > drift.before or _is_of_a_run(drift, dataset.scores):
            continue
        age = state.day - _day_first_known(drift, dataset.scores)
        if age.days <= thresholds_of(state, drift.benchmark).drift_days:
            recent[drift.benchmark].append(drift)
    with state.store.read() as transaction:
        last = events.latest(transaction, [SCORE_DRIFTED])
    announced = {event.benchmark: set(event.evidence["drift_ids"]) for event in last if event.started}
    return Judgement([_finding(name, drifts, announced.get(name, set())) for name, drifts in recent.items()])


def _finding(benchmark: str, drifts: list[Drift], announced: set[str]) -> Finding:
    ids = announced.union(map(_drift_id, drifts))
    new_first = sorted(drifts, key=lambda drift: _drift_id(drift) in announced)
    evidence = {"drifts": new_first[:_DRIFTS_KEPT], "drifted": len(drifts), "drift_ids": sorted(ids)}
    return Finding(Subject(benchmark), SCORE_DRIFTED, evidence, again=ids != announced)


def _is_of_a_run(drift: Drift, scores: pd.DataFrame) -> bool:
    """Checkpoints that share a name and are told apart by their days have an alert of their own."""
    return scores.loc[scores["printed_model"] == drift.printed_model, "position"].nunique() > 1


def _day_first_known(drift: Drift, scores: pd.DataFrame) -> date:
    """When the later run became known. One that was there when we first looked is as old as its date."""
    runs = scores[(scores["printed_model"] == drift.printed_model) & (scores["benchmark"] == drift.benchmark)]
    runs = runs[(runs["source"] == drift.source) & (runs["evaluated"] == pd.Timestamp(drift.after_date))]
    seen = runs.loc[~runs["backfilled"].astype(bool), "first_seen"]
    return drift.after_date if seen.empty else seen.min().date()


def _drift_id(drift: Drift) -> str:
    """An id without the dates, so that a nightly run that stays at its new level drifts once."""
    return digest(
        drift.printed_model, drift.setting, drift.source, bool(drift.after > drift.before), length=12
    )

"""The events that follow from a refresh: the scorer's conditions, falls in health, drift and uptake."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from monitor.alerts.health import REACH, Fall, OwnHealth
from monitor.alerts.recording import Subject, new_events
from monitor.analysis.drift import Drift, find_drift
from monitor.conditions import HEALTH_DROPPED, RANKED, RISING, SCORE_DRIFTED
from monitor.dataset import Dataset
from monitor.digest import digest
from monitor.records import Record, plain
from monitor.rising.judge import rising_alerts, rising_now
from monitor.settings import ThresholdSettings
from monitor.state.current import State
from monitor.state.standings import Standing
from monitor.store import Event, Transaction, events, own_figures

_DRIFTS_KEPT = 5

_Latest = Mapping[tuple[str, str], Event]


def event_figures(standing: Standing) -> Record:
    """What a message says of a benchmark."""
    background = standing.background
    worded = background.model_dump(mode="json", exclude={"sources"}, exclude_defaults=True)
    best = {"leaders": plain(background.leaders[:2]), "replacements": plain(background.replacements[:1])}
    return standing.model_dump(mode="json") | worded | best


class BenchmarkEvents:
    """Finds a refresh's events. Create it before taking the write lock: finding drift is slow."""

    def __init__(self, state: State, dataset: Dataset, today: date) -> None:
        settings, self._rising = state.settings, rising_now(state, dataset, today)
        self._today, self._common = today, settings.thresholds
        self._own = {
            dataset.benchmarks.resolve(name).id: self._common.model_copy(
                update=changed.model_dump(exclude_unset=True)
            )
            for name, changed in settings.watch.thresholds.items()
        }
        facts = map(dataset.benchmarks.facts, dataset.panel.benchmarks)
        self._drifts: dict[str, list[Drift]] = defaultdict(list)
        for drift in find_drift(dataset.scores, {one.id: one.items for one in facts if one.items}):
            if drift.after > drift.before or _is_of_a_run(drift, dataset.scores):
                continue
            if (today - _day_first_known(drift, dataset.scores)).days <= self._limits(
                drift.benchmark
            ).drift_days:
                self._drifts[drift.benchmark].append(drift)

    def record(self, transaction: Transaction, found: Sequence[Standing]) -> None:
        """Add the new events to the log. Call it after the reconstructed history is stored."""
        last = events.latest(transaction, (RANKED, HEALTH_DROPPED, SCORE_DRIFTED))
        latest = {(event.subject, event.condition): event for event in last}
        health = OwnHealth(own_figures(transaction, self._today - REACH))
        rising = rising_alerts(transaction, self._rising, found, self._today)
        subjects = {
            row.benchmark: self._judge(row, health, latest, rising.get(row.benchmark)) for row in found
        }
        transaction.add_all(new_events(transaction, "benchmark", subjects))

    def _judge(self, row: Standing, health: OwnHealth, latest: _Latest, rise: Record | None) -> Subject:
        holding: dict[str, Record] = {condition: {} for condition in row.conditions}
        again = []
        if row.bhi is not None:
            holding[RANKED] = {}
        if rise:
            holding[RISING] = rise
        if fall := self._fall(row, health, latest):
            holding[HEALTH_DROPPED] = {"fall": fall}
        if drifts := self._drifts.get(row.benchmark):
            announced = _announced(row.benchmark, latest)
            holding[SCORE_DRIFTED] = _drift_evidence(drifts, announced)
            again = [] if announced.issuperset(map(_drift_id, drifts)) else [SCORE_DRIFTED]
        return Subject(event_figures(row), holding, again)

    def _limits(self, benchmark: str) -> ThresholdSettings:
        return self._own.get(benchmark, self._common)

    def _fall(self, row: Standing, health: OwnHealth, latest: _Latest) -> Fall | None:
        name = row.benchmark
        ranked, last = latest.get((name, RANKED)), latest.get((name, HEALTH_DROPPED))
        # An unbounded scale is stretched to its best score, so each new record would look like a change.
        if ranked is None or row.progress is None or "dormant" in row.conditions:
            return None
        return health.dropped(
            name,
            self._today,
            first_seen=ranked.at.date(),
            drop=self._limits(name).health_drop,
            changed=last.at.date() if last else None,
            holds=last is not None and last.started,
        )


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


def _announced(benchmark: str, latest: _Latest) -> set[str]:
    last = latest.get((benchmark, SCORE_DRIFTED))
    return set(last.evidence["drift_ids"]) if last and last.started else set()


def _drift_evidence(drifts: list[Drift], announced: set[str]) -> Record:
    new_first = sorted(drifts, key=lambda drift: _drift_id(drift) in announced)
    return {
        "drifts": new_first[:_DRIFTS_KEPT],
        "drifted": len(drifts),
        "drift_ids": sorted(announced.union(map(_drift_id, drifts))),
    }

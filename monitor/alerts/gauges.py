"""What Prometheus needs, beside the figures, to raise the same alerts as the service."""

from dataclasses import dataclass
from datetime import timedelta

from monitor import clock
from monitor.conditions import VERDICT_CONDITIONS, alerts_about
from monitor.records import Record
from monitor.state.current import State
from monitor.store import Subject, Tally, deliveries, events


@dataclass(frozen=True)
class AlertGauges:
    sources: dict[str, frozenset[str]]
    own: frozenset[str]
    mutes: list[tuple[str, str]]
    targets: dict[str, Tally]
    refresh_limit: timedelta


def alert_gauges(state: State) -> AlertGauges:
    """The conditions, mutes and delivery counts, which can change between refreshes."""
    settings = state.settings
    with state.store.read() as transaction:
        tallies = deliveries.tallies(transaction) if settings.notify.targets else {}
        return AlertGauges(
            sources={one.source: held for one, held in events.holding(transaction, "source").items()},
            own=events.holding(transaction, "service").get(Subject(), frozenset()),
            mutes=list(deliveries.mutes(transaction, clock.today())),
            targets={name: tallies.get(name, Tally()) for name in settings.notify.targets},
            refresh_limit=timedelta(hours=settings.staleness.refresh_hours),
        )


def benchmark_alerts(state: State) -> dict[tuple[str, str], Record]:
    """The evidence of each alert that holds and is no part of a verdict, by benchmark and condition."""
    with state.store.read() as transaction:
        found = events.latest(transaction, {*alerts_about("benchmark")} - {*VERDICT_CONDITIONS})
    return {(event.benchmark, event.condition): event.evidence for event in found if event.started}

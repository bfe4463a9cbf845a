"""The Prometheus series of conditions, mutes and deliveries."""

from collections.abc import Iterator, Sequence

from prometheus_client.core import CounterMetricFamily, Metric

from monitor.alerts.gauges import AlertGauges, alert_gauges
from monitor.conditions import EVIDENCE_STALE, alerts_about
from monitor.ingest.sources import SourceStatus, source_report
from monitor.state.current import State
from monitor.surfaces.metrics import exposition, gauge


def metrics(state: State) -> bytes:
    """Mutes and deliveries change while the state stays, so these are read each time."""
    return exposition(_families(alert_gauges(state), source_report(state)))


def _families(found: AlertGauges, report: Sequence[SourceStatus]) -> Iterator[Metric]:
    names = [one.source for one in report if one.enabled and one.status not in ("skipped", "waiting")]
    yield gauge(
        "source_condition",
        "1 while the condition holds",
        ["source", "condition"],
        (
            ([name, condition], condition in found.sources.get(name, ()))
            for name in names
            for condition in reversed(alerts_about("source"))
        ),
    )
    yield gauge(
        "evidence_stale",
        "1 while no source brings anything new",
        [],
        [([], EVIDENCE_STALE in found.own)],
    )
    limit = found.refresh_limit.total_seconds()
    yield gauge("refresh_stale_after_seconds", "Age from which the last refresh is stale", [], [([], limit)])
    for kind in ("benchmark", "source", "condition"):
        muted = (([subject], 1) for about, subject in found.mutes if about == kind)
        yield gauge(f"{kind}_muted", f"1 while the {kind} is muted", [kind], muted)
    for name, meaning, figure in (
        ("pending", "Messages that wait to be delivered", "pending"),
        ("oldest_pending_timestamp_seconds", "When the oldest waiting message was written", "oldest_pending"),
    ):
        samples = (([target], getattr(tally, figure)) for target, tally in found.targets.items())
        yield gauge(f"deliveries_{name}", meaning, ["target"], samples)
    for figure, meaning in (("sent", "Messages delivered."), ("failed_attempts", "Attempts that failed.")):
        counter = CounterMetricFamily(f"bhi_deliveries_{figure}", meaning, labels=["target"])
        for target, tally in found.targets.items():
            counter.add_metric([target], getattr(tally, figure))
        yield counter

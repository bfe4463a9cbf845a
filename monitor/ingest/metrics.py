"""The Prometheus series of the sources."""

from collections.abc import Iterator, Sequence

from prometheus_client.core import Metric

from monitor.ingest.source_health import SourceStatus, source_report
from monitor.state.current import State, per_state
from monitor.surfaces.metrics import exposition, gauge


@per_state()
def metrics(state: State) -> bytes:
    return exposition(_families(source_report(state)))


def _families(report: Sequence[SourceStatus]) -> Iterator[Metric]:
    """Collectors that are off or skipped have none, so they raise no alarm."""
    running = [source for source in report if source.status not in ("off", "skipped", "waiting")]
    collectors = [source for source in running if source.enabled]

    def each(name: str, meaning: str, figure: str, among: Sequence[SourceStatus] = running) -> Metric:
        return gauge(
            f"source_{name}", meaning, ["source"], (([one.source], getattr(one, figure)) for one in among)
        )

    yield each("last_success_timestamp_seconds", "When the source was last read successfully", "last_success")
    yield each("last_change_timestamp_seconds", "When the source last brought something new", "last_change")
    yield each("scores", "Current observations from the source", "scores")
    yield each("held_runs", "Held runs that wait for review", "held", collectors)
    yield each("refused_rows", "Rows that are not stored because a run was rejected", "refused", collectors)
    yield each("run_duration_seconds", "How long the last run took", "seconds", collectors)
    yield each("rejected_rows", "Rows that the last run could not read", "rejected")
    yield each(
        "consecutive_failures",
        "Runs that failed since the last that did not",
        "failures_in_a_row",
        collectors,
    )
    yield each("frozen", "1 if the source answers but has long brought no new model", "frozen", collectors)
    up = (([one.source], one.status != "failed") for one in collectors)
    yield gauge("source_up", "0 if the last run failed", ["source"], up)

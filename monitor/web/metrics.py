"""The Prometheus page. Series are built afresh from what is stored, so none outlives its subject."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from monitor.alerts.gauges import AlertGauges
from monitor.conditions import (
    EVIDENCE_STALE,
    HEALTH_DROPPED,
    SCORE_DRIFTED,
    VERDICT_CONDITIONS,
    VERDICTS,
    alerts_about,
)
from monitor.records import Record
from monitor.scoring import QUANTILES, Figures
from monitor.state.standings import Standing

FIGURES = {
    "index": ("bhi", "Benchmark Health Index, 0 to 1"),
    "discrimination": ("discrimination", "How well the benchmark tells recent models apart, 0 to 1"),
    "anti_saturation": ("anti_saturation", "How much room recent models leave, 0 to 1"),
    "impact": ("impact", "How widely strong recent models report the benchmark, 0 to 1"),
    "frontier_ratio": ("frontier", "Best counted score of all time"),
    "progress_ratio": (
        "progress",
        "Share of the way from chance to the ceiling that the best score has come",
    ),
    "leader_separation_ratio": ("leader_separation", "Share of pairs among the ten best that differ clearly"),
    "projected_headroom_ratio": ("projected_headroom", "Room that the average model is projected to leave"),
    "saturation_line_ratio": ("saturation_score", "Score from which the benchmark counts as saturated"),
    "rank": ("rank", "Place by index, 1 for the best"),
    "models": ("models", "Models in the window"),
    "outgrown_probability": ("p_outgrown", "Estimated chance that today's best models would saturate it"),
    "signal_to_noise_ratio": ("signal_to_noise", "Median to 90th percentile of scores, in standard errors"),
    "tied_leaders": ("tied_leaders", "Models within sampling noise of the best"),
}

Sample = tuple[Sequence[str], float | datetime | None]


@dataclass
class _Families:
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def exposition(families: Iterable[Metric]) -> bytes:
    return generate_latest(_Families(families))


def gauge(name: str, meaning: str, labels: Sequence[str], samples: Iterable[Sample]) -> Metric:
    """An undefined value has no series."""
    family = GaugeMetricFamily(f"bhi_{name}", f"{meaning}.", labels=labels)
    for values, value in samples:
        if value is not None:
            family.add_metric(values, value.timestamp() if isinstance(value, datetime) else float(value))
    return family


def _benchmark_gauge(name: str, meaning: str, labels: Sequence[str], samples: Iterable[Sample]) -> Metric:
    return gauge(f"benchmark_{name}", f"{meaning}, as of the last refresh", ["benchmark", *labels], samples)


def benchmark_metrics(
    rows: Sequence[Figures], conditions: Sequence[str] = VERDICT_CONDITIONS
) -> Iterator[Metric]:
    """The metrics that past days have too."""
    for name, (figure, meaning) in FIGURES.items():
        yield _benchmark_gauge(name, meaning, [], (([row.benchmark], getattr(row, figure)) for row in rows))
    forecasts = [([row.benchmark, f"{one.days}d"], one) for row in rows for one in row.forecasts()]
    yield _benchmark_gauge(
        "forecast_ratio",
        "Forecast of the best score",
        ["horizon", "bound"],
        (([*labels, bound], getattr(one, bound)) for labels, one in forecasts for bound in QUANTILES),
    )
    yield _benchmark_gauge(
        "saturation_probability",
        "Chance of saturation within the horizon",
        ["horizon"],
        ((labels, one.p_saturated) for labels, one in forecasts),
    )
    yield _benchmark_gauge(
        "level_ratio",
        "Estimate of what today's best models would score",
        ["bound"],
        (
            ([row.benchmark, bound], level)
            for row in rows
            for bound, level in zip(QUANTILES, (row.level_low, row.level, row.level_high), strict=True)
        ),
    )
    yield _benchmark_gauge(
        "condition",
        "1 while the condition holds",
        ["condition"],
        (([row.benchmark, name], name in row.conditions) for row in rows for name in conditions),
    )
    yield _benchmark_gauge(
        "verdict",
        "1 for the benchmark's verdict",
        ["verdict"],
        (([row.benchmark, name], name == row.verdict) for row in rows for name in VERDICTS),
    )


def current_benchmark_metrics(
    rows: Sequence[Standing], alerts: Mapping[tuple[str, str], Record]
) -> Iterator[Metric]:
    """With what only the present has. `alerts` are those of `benchmark_alerts`."""
    others = [name for name in alerts_about("benchmark") if name not in VERDICT_CONDITIONS]
    holding = [
        row.model_copy(
            update={
                "conditions": [*row.conditions, *(one for one in others if (row.benchmark, one) in alerts)]
            }
        )
        for row in rows
    ]
    yield from benchmark_metrics(holding, (*VERDICT_CONDITIONS, *others))
    yield from standing_metrics(rows)
    falls = {name: one["fall"] for (name, condition), one in alerts.items() if condition == HEALTH_DROPPED}
    yield gauge(
        "benchmark_health_fall_ratio",
        "How far its own health had fallen when health_dropped started",
        ["benchmark"],
        (([name], fall["before"] - fall["after"]) for name, fall in falls.items()),
    )
    yield gauge(
        "benchmark_drifted_models",
        "Models whose score had drifted when score_drifted last started",
        ["benchmark"],
        (([name], one["drifted"]) for (name, condition), one in alerts.items() if condition == SCORE_DRIFTED),
    )


def standing_metrics(rows: Sequence[Standing]) -> Iterator[Metric]:
    """What is known of each benchmark beside its figures."""
    yield _benchmark_gauge(
        "info",
        "Always 1; the labels describe the benchmark",
        ["name", "domain", "watched", "owner"],
        (
            ([row.benchmark, row.name, row.domain or "", str(row.watched).lower(), row.owner or ""], 1)
            for row in rows
        ),
    )
    yield _benchmark_gauge(
        "newest_release_timestamp_seconds",
        "When its newest model came out",
        [],
        (
            ([row.benchmark], datetime.combine(row.newest_release, time.min, UTC))
            for row in rows
            if row.newest_release
        ),
    )
    yield _benchmark_gauge(
        "successor_info",
        "Always 1; the benchmark's newer edition",
        ["successor"],
        (([row.benchmark, row.successor], 1) for row in rows if row.successor),
    )
    yield _benchmark_gauge(
        "replacement_info",
        "Always 1; the best replacement for a worn benchmark",
        ["replacement"],
        (([row.benchmark, best.benchmark], 1) for row in rows for best in row.background.replacements[:1]),
    )


def alert_metrics(state: AlertGauges, report: Sequence[Record]) -> Iterator[Metric]:
    names = [
        one["source"] for one in report if one["enabled"] and one["status"] not in ("skipped", "waiting")
    ]
    yield gauge(
        "source_condition",
        "1 while the condition holds",
        ["source", "condition"],
        (
            ([name, condition], condition in state.sources.get(name, ()))
            for name in names
            for condition in reversed(alerts_about("source"))
        ),
    )
    yield gauge(
        "evidence_stale",
        "1 while no source brings anything new",
        [],
        [([], EVIDENCE_STALE in state.own)],
    )
    limit = state.refresh_limit.total_seconds()
    yield gauge("refresh_stale_after_seconds", "Age from which the last refresh is stale", [], [([], limit)])
    for kind in ("benchmark", "source", "condition"):
        muted = (([subject], 1) for about, subject in state.mutes if about == kind)
        yield gauge(f"{kind}_muted", f"1 while the {kind} is muted", [kind], muted)
    for name, meaning, figure in (
        ("pending", "Messages that wait to be delivered", "pending"),
        ("oldest_pending_timestamp_seconds", "When the oldest waiting message was written", "oldest_pending"),
    ):
        samples = (([target], getattr(tally, figure)) for target, tally in state.targets.items())
        yield gauge(f"deliveries_{name}", meaning, ["target"], samples)
    for figure, meaning in (("sent", "Messages delivered."), ("failed_attempts", "Attempts that failed.")):
        counter = CounterMetricFamily(f"bhi_deliveries_{figure}", meaning, labels=["target"])
        for target, tally in state.targets.items():
            counter.add_metric([target], getattr(tally, figure))
        yield counter


def source_metrics(report: Sequence[Record]) -> Iterator[Metric]:
    """Collectors that are off or skipped have none, so they raise no alarm."""
    running = [source for source in report if source["status"] not in ("off", "skipped", "waiting")]
    collectors = [source for source in running if source["enabled"]]

    def each(name: str, meaning: str, figure: str, among: Sequence[Record] = running) -> Metric:
        return gauge(f"source_{name}", meaning, ["source"], (([one["source"]], one[figure]) for one in among))

    yield each("last_success_timestamp_seconds", "When the source was last read successfully", "last_success")
    yield each("last_change_timestamp_seconds", "When the source last brought something new", "last_change")
    yield each("scores", "Current observations from the source", "scores")
    yield each("held_runs", "Held runs that wait for review", "held", collectors)
    yield each("run_duration_seconds", "How long the last run took", "seconds", collectors)
    yield each("rejected_rows", "Rows that the last run could not read", "rejected")
    yield each(
        "consecutive_failures",
        "Runs that failed since the last that did not",
        "failures_in_a_row",
        collectors,
    )
    yield each("frozen", "1 if the source answers but has long brought no new model", "frozen", collectors)
    up = (([one["source"]], one["status"] != "failed") for one in collectors)
    yield gauge("source_up", "0 if the last run failed", ["source"], up)

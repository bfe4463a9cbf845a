"""The Prometheus series of benchmarks. Saved cohorts have them as `bhi_cohort_*`, with a `cohort` label."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, time
from textwrap import shorten
from typing import get_args

from prometheus_client.core import GaugeMetricFamily, Metric

from monitor.alerts.events import benchmark_alerts
from monitor.benchmarks.notices import weighed
from monitor.conditions import (
    HEALTH_DROPPED,
    SCORE_DRIFTED,
    VERDICT_CONDITIONS,
    VERDICTS,
    Advice,
    alerts_about,
)
from monitor.population import FIELD_NAME
from monitor.records import Record
from monitor.scoring import HORIZONS, QUANTILES, Figures, level_fields
from monitor.state.current import State, per_state
from monitor.state.sentences import verdict_sentence
from monitor.state.standings import Standing
from monitor.surfaces.metrics import Sample, exposition, gauge

_LONGEST = 1000  # Letters of a notice. Some stores of metrics refuse a label of over 2,048 bytes.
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


@per_state()
def metrics(state: State) -> bytes:
    cohorts = dict(state.standings)
    field = _of_the_field(cohorts.pop(FIELD_NAME), benchmark_alerts(state))
    return exposition([*field, *_of_cohorts(cohorts, state.settings.default_cohort)])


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
        "Forecast of the published record",
        ["horizon", "bound"],
        (([*labels, bound], getattr(one, bound)) for labels, one in forecasts for bound in QUANTILES),
    )
    yield _benchmark_gauge(
        "saturation_probability",
        "Chance that the published record saturates within the horizon",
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
        "outlook_ratio",
        "What the best models at the horizon would score; 0d is today",
        ["horizon", "bound"],
        (
            ([row.benchmark, f"{days}d", bound], getattr(row, name))
            for row in rows
            for days in (0, *HORIZONS)
            for bound, name in zip(QUANTILES, level_fields(days), strict=True)
        ),
    )
    yield _benchmark_gauge(
        "lasts_probability",
        "Chance that the best models at the horizon still fall short of the saturation line",
        ["horizon"],
        (
            ([row.benchmark, f"{days}d"], chance)
            for row in rows
            for days, chance in row.chances_of_lasting().items()
        ),
    )
    yield _benchmark_gauge(
        "advice",
        "1 for what to do with the benchmark",
        ["advice"],
        (([row.benchmark, name], name == row.advice) for row in rows for name in get_args(Advice)),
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


def _of_the_field(rows: Sequence[Standing], alerts: Mapping[tuple[str, str], Record]) -> Iterator[Metric]:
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
    yield from _standing_metrics(rows)
    yield from _in_words(rows)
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


def _standing_metrics(rows: Sequence[Standing]) -> Iterator[Metric]:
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
        "private",
        "1 if its figures show a model or a score of the user's own, so that alerts leave them out",
        [],
        (([row.benchmark], row.background.private) for row in rows),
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


def _in_words(rows: Sequence[Standing]) -> Iterator[Metric]:
    """What the dashboards say of a benchmark."""
    newer = {row.benchmark: row.background.newer.name for row in rows if row.background.newer}
    yield _benchmark_gauge(
        "sentence_info",
        "Always 1; the advice in words, and the name of the newer edition",
        ["sentence", "edition"],
        (([row.benchmark, verdict_sentence(row), newer.get(row.benchmark, "")], 1) for row in rows),
    )
    yield _benchmark_gauge(
        "notice_info",
        "Always 1; a notice, and its weight in the verdict",
        ["date", "who", "text", "url", "weight"],
        dict.fromkeys(
            ((row.benchmark, str(one.date), one.who, shorten(one.text, _LONGEST), one.url or "", weight), 1)
            for row in rows
            for one, weight in weighed(row)
        ),
    )
    yield _benchmark_gauge(
        "candidate_rank",
        "Place of a benchmark to run in its place, 1 for the best",
        ["candidate", "name", "reason"],
        (
            ([row.benchmark, one.benchmark, one.name, one.reason], place)
            for row in rows
            for place, one in enumerate(row.background.replacements, 1)
        ),
    )


def _of_cohorts(cohorts: Mapping[str, Sequence[Standing]], default: str | None) -> Iterator[Metric]:
    merged: dict[str, Metric] = {}
    for cohort, rows in cohorts.items():
        for family in (*benchmark_metrics(rows), *_standing_metrics(rows)):
            name = family.name.replace("bhi_benchmark_", "bhi_cohort_")
            into = merged.setdefault(name, GaugeMetricFamily(name, f"For a cohort: {family.documentation}"))
            for sample in family.samples:
                into.add_sample(name, {"cohort": cohort, **sample.labels}, sample.value)
    yield from merged.values()
    if default:
        yield gauge("cohort_default", "1 for the cohort that is the default", ["cohort"], [([default], 1)])

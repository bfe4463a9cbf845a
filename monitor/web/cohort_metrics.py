"""The Prometheus series of saved cohorts: those of a benchmark, as `bhi_cohort_*` with a `cohort` label."""

from collections.abc import Iterator, Mapping, Sequence

from prometheus_client.core import GaugeMetricFamily, Metric

from monitor.state.standings import Standing
from monitor.web.metrics import benchmark_metrics, gauge, standing_metrics


def cohort_metrics(cohorts: Mapping[str, Sequence[Standing]], default: str | None) -> Iterator[Metric]:
    merged: dict[str, Metric] = {}
    for cohort, rows in cohorts.items():
        for family in (*benchmark_metrics(rows), *standing_metrics(rows)):
            name = family.name.replace("bhi_benchmark_", "bhi_cohort_")
            into = merged.setdefault(name, GaugeMetricFamily(name, f"For a cohort: {family.documentation}"))
            for sample in family.samples:
                into.add_sample(name, {"cohort": cohort, **sample.labels}, sample.value)
    yield from merged.values()
    if default:
        yield gauge("cohort_default", "1 for the cohort that is the default", ["cohort"], [([default], 1)])

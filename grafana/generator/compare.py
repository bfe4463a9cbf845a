"""Several benchmarks' trends side by side."""

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.models.dashboard import VariableOption

from grafana.generator.events import recording_began
from grafana.generator.frame import Panel, benchmark_choice, board, credits
from grafana.generator.panels import chart
from grafana.generator.queries import (
    AXES,
    BHI,
    PROGRESS,
    SEPARATION,
    SEVERAL,
    History,
    latest,
    trends_by_benchmark,
)
from grafana.generator.standings import ranking
from grafana.generator.styles import with_limits

_DISCRIMINATION, _ANTI_SATURATION, _IMPACT = AXES
_CHARTS = {
    BHI: "Relative to all benchmarks. Days before the service first ran are reconstructed by release date.",
    PROGRESS: "How far the best score has come from chance to the ceiling. The dashes are the default levels "
    "for nearing saturation and for saturated.",
    _DISCRIMINATION: "How far apart recent models score, relative to the other benchmarks.",
    _ANTI_SATURATION: "How much room recent models leave, now and projected.",
    _IMPACT: "How many strong recent models report the benchmark.",
    SEPARATION: "The share of pairs among the ten best models whose scores differ clearly.",
}
# Grafana takes the first benchmark on offer if it has none of these.
_AT_FIRST = ["gpqa-diamond", "humanitys-last-exam", "mmlu-pro", "swe-bench-verified"]


def compare(history: History) -> dashboard.Dashboard:
    panels: list[Panel] = [
        ranking("Today", latest("benchmark_info", SEVERAL)).height(7),
        *(
            chart(figure.title, about, trends_by_benchmark(history, figure), with_limits(figure))
            for figure, about in _CHARTS.items()
        ),
        credits(),
    ]
    chosen = benchmark_choice(history).multi(True).current(VariableOption(text=_AT_FIRST, value=_AT_FIRST))
    built = board(history, "Compare", "Several benchmarks' trends.", panels).time("now-3y", "now")
    if history == History.POSTGRESQL:
        built.annotation(recording_began())
    return built.with_variable(chosen.label("Benchmarks"))

"""A training run's benchmarks. PostgreSQL has its curves by step, and Prometheus by the time of import."""

from collections.abc import Callable

from grafana_foundation_sdk.builders import dashboard, table, timeseries, trend
from grafana_foundation_sdk.builders.common import ScaleDistributionConfig
from grafana_foundation_sdk.models.common import ScaleDistribution

from grafana.generator.frame import Panel, all_benchmarks, board, choice, service_link
from grafana.generator.panels import Label, chart, chart_by_number, joined, transformed
from grafana.generator.queries import IS_CHOSEN, SEVERAL, History, Sql, latest, named, over_time
from grafana.generator.styles import (
    BAD,
    COUNT,
    FILTERABLE,
    HIDDEN,
    POINTS,
    SHADED,
    WIDE,
    unit,
    width,
    words,
)
from monitor import wording
from monitor.analysis.signals import Signal

_CHOSEN = 'family="$family"', SEVERAL
_NO_RUN = "No training run has had a new score lately."
_CURVES = {
    "Score": (POINTS, "No score of this run is known."),
    "Loss": (unit("none"), "No loss, perplexity or bits per byte of this run is known."),
}


def runs(history: History) -> dashboard.Dashboard:
    draw: Callable[[str], timeseries.Panel | trend.Panel] = (
        _by_step if history == History.POSTGRESQL else _by_time
    )
    scores, losses = map(draw, _CURVES)
    losses.scale_distribution(ScaleDistributionConfig().type(ScaleDistribution.LOG).log(10))
    panels: list[Panel] = [_latest().height(9), scores.span(24).height(12), losses.span(24)]
    return (
        board(history, "Runs", "Which benchmarks give a training run a signal, and where it fell.", panels)
        .time("now-14d", "now")
        .link(service_link("Open in bhi-monitor", "/runs?family=${family:percentencode}"))
        .with_variable(choice("family", "Run", "label_values(bhi_run_info, family)"))
        .with_variable(all_benchmarks('label_values(bhi_run_info{family="$family"}, benchmark)'))
    )


def _points(figure: str) -> str:
    return f"100 * {latest(f'run_{figure}_ratio', *_CHOSEN)}"


def _by_time(kind: str) -> timeseries.Panel:
    (style, empty), query = (
        _CURVES[kind],
        _points("score") if kind == "Score" else latest("run_loss", *_CHOSEN),
    )
    about = "Of the latest checkpoint at each moment. The service's page has it by step."
    return chart(kind, about, [over_time(named(query), "{{name}}")], style, empty=empty)


def _by_step(kind: str) -> trend.Panel:
    style, empty = _CURVES[kind]
    query = f"""
        SELECT place, name, {"100 * " * (kind == "Score")}score AS result
        FROM bhi_views.checkpoints
        WHERE family = ANY(ARRAY[${{family:sqlstring}}]::text[])
            AND {IS_CHOSEN} AND is_loss = {kind == "Loss"}
        ORDER BY place, name
    """
    about = "A run with no rising steps is drawn by tokens, or else by the number of each checkpoint."
    panel = chart_by_number(f"{kind} by step", about, empty, [Sql(query)], style, {"place\\name": COUNT})
    matrix = {"rowField": "place", "columnField": "name", "valueField": "result", "emptyValue": "null"}
    return transformed(panel, groupingToMatrix=matrix)


def _latest() -> table.Panel:
    signals = {one.value: (wording.words(one), BAD if one == Signal.FALLING else None) for one in Signal}
    return joined(
        "Latest checkpoint",
        "What has regressed comes first. A benchmark at chance, flat or at its ceiling says little of this "
        "run. The fall is in points below the level that the run had reached.",
        _NO_RUN,
        named(f"-{latest('run_condition', *_CHOSEN)}"),
        {
            "Benchmark": (Label("name"), WIDE),
            "ID": (Label("benchmark"), HIDDEN),
            "Signal": (Label("signal"), words(signals) + SHADED + FILTERABLE + width(130)),
            **{title: (_points(title.lower()), POINTS + width(90)) for title in ("Score", "Fall", "Noise")},
            "Loss": (latest("run_loss", *_CHOSEN), unit("none") + width(110)),
            "Step": (latest("run_step", *_CHOSEN), COUNT + width(110)),
            "Tokens": (latest("run_tokens", *_CHOSEN), unit("short") + width(110)),
        },
        [f"topk by (benchmark) (1, {latest('run_signal', *_CHOSEN, by='benchmark, signal')})"],
    )

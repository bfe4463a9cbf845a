"""A training run's benchmarks. PostgreSQL has its curves by step, and Prometheus by the time of import."""

from collections.abc import Callable
from typing import NamedTuple

from grafana_foundation_sdk.builders import dashboard, table, timeseries, trend
from grafana_foundation_sdk.builders.common import ScaleDistributionConfig
from grafana_foundation_sdk.models.common import ScaleDistribution

from grafana.generator.frame import Panel, all_benchmarks, board, choice, service_link
from grafana.generator.panels import Label, chart, chart_by_number, joined, transformed
from grafana.generator.queries import IS_CHOSEN, SEVERAL, History, Sql, latest, named, one_label, over_time
from grafana.generator.styles import (
    BAD,
    COUNT,
    FILTERABLE,
    HIDDEN,
    POINTS,
    SHADED,
    WIDE,
    Style,
    unit,
    width,
    words,
)
from monitor import wording
from monitor.analysis.signals import Signal

_CHOSEN = 'family="$family"', SEVERAL
_NO_RUN = "No training run has had a new score lately."


def _points(figure: str) -> str:
    return f"100 * {latest(f'run_{figure}_ratio', *_CHOSEN)}"


class _Curves(NamedTuple):
    title: str
    style: Style
    empty: str
    latest: str  # PromQL.
    result: str  # SQL.
    is_loss: bool


_SCORES = _Curves("Score", POINTS, "No score of this run is known.", _points("score"), "100 * score", False)
_NO_LOSS = "No loss, perplexity or bits per byte of this run is known."
_LOSSES = _Curves("Loss", unit("none"), _NO_LOSS, latest("run_loss", *_CHOSEN), "score", True)


def runs(history: History) -> dashboard.Dashboard:
    draw: Callable[[_Curves], timeseries.Panel | trend.Panel] = (
        _by_step if history == History.POSTGRESQL else _by_time
    )
    scores, losses = draw(_SCORES), draw(_LOSSES)
    losses.scale_distribution(ScaleDistributionConfig().type(ScaleDistribution.LOG).log(10))
    panels: list[Panel] = [_latest().height(9), scores.span(24).height(12), losses.span(24)]
    return (
        board(history, "Runs", "Which benchmarks give a training run a signal, and where it fell.", panels)
        .time("now-14d", "now")
        .link(service_link("Open in bhi-monitor", "/runs?family=${family:percentencode}"))
        .with_variable(choice("family", "Run", "label_values(bhi_run_info, family)"))
        .with_variable(all_benchmarks('label_values(bhi_run_info{family="$family"}, benchmark)'))
    )


def _by_time(curves: _Curves) -> timeseries.Panel:
    about = "Of the latest checkpoint at each moment. The service's page has it by step."
    query = over_time(named(curves.latest), "{{name}}")
    return chart(curves.title, about, [query], curves.style, empty=curves.empty)


def _by_step(curves: _Curves) -> trend.Panel:
    query = f"""
        SELECT place, name, {curves.result} AS result
        FROM bhi_views.checkpoints
        WHERE family = ANY(ARRAY[${{family:sqlstring}}]::text[])
            AND {IS_CHOSEN} AND is_loss = {curves.is_loss}
        ORDER BY place, name
    """
    about = "A run with no rising steps is drawn by tokens, or else by the number of each checkpoint."
    panel = chart_by_number(
        f"{curves.title} by step", about, curves.empty, [Sql(query)], curves.style, {"place\\name": COUNT}
    )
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
            "Loss": (_LOSSES.latest, _LOSSES.style + width(110)),
            "Step": (latest("run_step", *_CHOSEN), COUNT + width(110)),
            "Tokens": (latest("run_tokens", *_CHOSEN), unit("short") + width(110)),
        },
        [one_label("run_signal", "signal", *_CHOSEN)],
    )

"""PromQL and SQL for the panels.

Replicas all publish what one database holds, so each selector is reduced to its subject's labels.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from inspect import cleandoc
from typing import Literal

from grafana_foundation_sdk.builders import prometheus
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.runtime import UnknownDataquery
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models.common import DataSourceRef
from grafana_foundation_sdk.models.prometheus import PromQueryFormat, QueryEditorMode

from monitor.benchmarks.metrics import FIGURES

PROMETHEUS = DataSourceRef(type_val="prometheus", uid="${prometheus}")
POSTGRESQL = DataSourceRef(type_val="grafana-postgresql-datasource", uid="${postgresql}")

ONE = 'benchmark="$benchmark"'
SEVERAL = 'benchmark=~"$benchmark"'
IS_CHOSEN = "benchmark = ANY(ARRAY[${benchmark:sqlstring}]::text[])"  # Unlike IN, valid with no choice.

_METRICS = {figure: name for name, (figure, _) in FIGURES.items()}


class History(StrEnum):
    POSTGRESQL = "postgresql"
    PROMETHEUS = "prometheus"


@dataclass(frozen=True)
class Figure:
    """A column of `bhi rank`. People read scores and indices from 0 to 100, and shares as percentages."""

    column: str
    title: str
    kind: Literal["points", "share", "count"] = "points"

    def scaled(self, expression: str) -> str:
        return f"100 * {expression}" if self.kind == "points" else expression

    def now(self, *matchers: str, of: str = "benchmark") -> str:
        return self.scaled(latest(f"{of}_{_METRICS[self.column]}", *matchers))

    def then(self, *matchers: str, offset: str = "") -> str:
        return self.scaled(daily(f"benchmark_{_METRICS[self.column]}", *matchers, offset=offset))


BHI = Figure("bhi", "BHI")
AXES = (
    Figure("discrimination", "Discrimination"),
    Figure("anti_saturation", "Anti-saturation"),
    Figure("impact", "Impact"),
)
RANK = Figure("rank", "Rank", "count")
MODELS = Figure("models", "Recent models", "count")
FRONTIER = Figure("frontier", "Best score")
LINE = Figure("saturation_score", "Saturation line")
PROGRESS = Figure("progress", "Progress", "share")
SEPARATION = Figure("leader_separation", "Leader separation", "share")


def at_horizon(days: int) -> str:
    return equal("horizon", f"{days}d")


def equal(label: str, value: str) -> str:
    return f'{label}="{value}"'


def selector(metric: str, *matchers: str) -> str:
    return f"bhi_{metric}{{{', '.join(matchers)}}}" if matchers else f"bhi_{metric}"


def latest(metric: str, *matchers: str, by: str = "benchmark") -> str:
    return f"max by ({by}) ({selector(metric, *matchers)})"


def daily(metric: str, *matchers: str, by: str = "benchmark", offset: str = "") -> str:
    """The scraped value, or else the last of the day before, which is where a backfilled sample lies.

    The look-back alone would let a replica that was replaced hold the old value up for a day.
    """
    series, shift = selector(metric, *matchers), f" offset {offset}" if offset else ""
    return f"(max by ({by}) ({series}{shift}) or max by ({by}) (last_over_time({series}[1d]{shift})))"


def one_label(metric: str, labels: str, *matchers: str) -> str:
    """Replicas are scraped at different moments; just after a refresh, two of them must not make two rows."""
    return f"topk by (benchmark) (1, {latest(metric, *matchers, by=f'benchmark, {labels}')} == 1)"


def relabelled(expression: str, label: str, text: str, source: str = "", pattern: str = "(.*)") -> str:
    """`$1` in the text is what the pattern finds in the label `source`."""
    return f'label_replace({expression}, "{label}", "{text}", "{source}", "{pattern}")'


def named(expression: str) -> str:
    """With the label `name`: a benchmark's name at the end of the time range, or else its id."""
    names = "topk by (benchmark) (1, max by (benchmark, name) (bhi_benchmark_info @ ${__to:date:seconds}))"
    by_id = relabelled(expression, "name", "$1", "benchmark")
    return f"(({expression}) * on (benchmark) group_left (name) {names} or ignoring (name) {by_id})"


def promql(expression: str, legend: str = "__auto") -> prometheus.Dataquery:
    return prometheus.Dataquery().expr(expression).legend_format(legend).editor_mode(QueryEditorMode.CODE)


def instant(expression: str, legend: str = "__auto") -> prometheus.Dataquery:
    return promql(expression, legend).instant()


def over_time(expression: str, legend: str) -> prometheus.Dataquery:
    return promql(expression, legend).range()


def column(expression: str) -> prometheus.Dataquery:
    return instant(expression).format(PromQueryFormat.TABLE)


class Sql(Builder[Dataquery]):
    """The SDK has no builder for PostgreSQL."""

    def __init__(self, query: str, shape: Literal["table", "time_series"] = "table") -> None:
        self._query = {"rawSql": cleandoc(query), "format": shape, "rawQuery": True, "editorMode": "code"}

    def ref_id(self, ref_id: str) -> "Sql":
        self._query["refId"] = ref_id
        return self

    def build(self) -> Dataquery:
        return UnknownDataquery(self._query)


Query = prometheus.Dataquery | Sql


def trends(history: History, *figures: Figure) -> list[Query]:
    """The chosen benchmark, with a series for each figure."""
    if history == History.PROMETHEUS:
        return [over_time(figure.then(ONE), figure.title) for figure in figures]
    return [_from_history({f'"{figure.title}"': figure.scaled(figure.column) for figure in figures})]


def trends_by_benchmark(history: History, figure: Figure) -> list[Query]:
    if history == History.PROMETHEUS:
        return [over_time(named(figure.then(SEVERAL)), "{{name}}")]
    name = "(SELECT name FROM bhi_views.benchmarks WHERE benchmark = history.benchmark)"
    return [_from_history({"metric": name, "value": figure.scaled(figure.column)})]


def _from_history(columns: Mapping[str, str]) -> Sql:
    chosen = ", ".join(f"{expression} AS {name}" for name, expression in columns.items())
    return Sql(
        f"""
        SELECT time, {chosen}
        FROM bhi_views.history
        WHERE {IS_CHOSEN} AND $__timeFilter(time)
        ORDER BY time
        """,
        "time_series",
    )

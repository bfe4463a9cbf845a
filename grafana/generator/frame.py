"""What the dashboards share: data sources by variable, links, and the credit that the data needs."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders import bargauge, dashboard, stat, table, text, timeseries, trend
from grafana_foundation_sdk.models.common import DataSourceRef
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DashboardLinkType,
    VariableOption,
    VariableRefresh,
    VariableSort,
)
from grafana_foundation_sdk.models.text import TextMode

from collectors.registry import available_sources
from grafana.generator.queries import POSTGRESQL, PROMETHEUS, History
from monitor.ops.export import SERVICE_URL

Panel = bargauge.Panel | stat.Panel | table.Panel | text.Panel | timeseries.Panel | trend.Panel

EVERYTHING = VariableOption(text="All", value="$__all")
_TAG = "bhi"
# With no current value, Grafana takes the first source by name instead of its default.
_DEFAULT_SOURCE = VariableOption(text="default", value="default")


def data_sources(history: History) -> dict[str, DataSourceRef]:
    """By label. Each is chosen by a variable, whose name is the label in lower case."""
    return {"Prometheus": PROMETHEUS} | ({"PostgreSQL": POSTGRESQL} if history == History.POSTGRESQL else {})


def board(history: History, name: str, about: str, panels: Sequence[Panel]) -> dashboard.Dashboard:
    others = dashboard.DashboardLink("Benchmark health").type(DashboardLinkType.DASHBOARDS).tags([_TAG])
    built = (
        dashboard.Dashboard(f"Benchmark health / {name}")
        .uid(f"bhi-{name.lower()}")
        .description(about)
        .tags([_TAG])
        .timezone("utc")  # The service's days are UTC days.
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .link(others.include_vars(True))
    )
    for label, source in data_sources(history).items():
        variable = dashboard.DatasourceVariable(label.lower()).label(label).type(source.type_val or "")
        variable.build().refresh = VariableRefresh.ON_DASHBOARD_LOAD
        built.with_variable(variable.allow_custom_value(False).current(_DEFAULT_SOURCE))
    for number, panel in enumerate(panels, 1):
        built.with_panel(panel.id(number))
    return built


def service_link(title: str, path: str) -> dashboard.DashboardLink:
    link = dashboard.DashboardLink(title).type(DashboardLinkType.LINK).icon("external link")
    return link.url(f"{SERVICE_URL}{path}").target_blank(True)


def choice(name: str, label: str, query: str) -> dashboard.QueryVariable:
    """A variable whose options come from Prometheus."""
    return (
        dashboard.QueryVariable(name)
        .label(label)
        .datasource(PROMETHEUS)
        .query(query)
        .refresh(VariableRefresh.ON_DASHBOARD_LOAD)
        .sort(VariableSort.ALPHABETICAL_ASC)
        .allow_custom_value(False)
    )


def filter_by(name: str, label: str, metric: str) -> dashboard.QueryVariable:
    """Its "All" also matches series that lack the label."""
    variable = choice(name, label, f"label_values({metric}, {name})")
    return variable.multi(True).include_all(True).all_value(".*").current(EVERYTHING)


def all_benchmarks(query: str) -> dashboard.QueryVariable:
    """Its "All" lists them, as SQL needs. A link must not bring another dashboard's `benchmark` into it."""
    variable = choice("benchmark", "Benchmarks", query).multi(True).include_all(True).current(EVERYTHING)
    variable.build().skip_url_sync = True
    return variable.refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)


def benchmark_choice(history: History) -> dashboard.QueryVariable:
    if history == History.PROMETHEUS:
        return choice("benchmark", "Benchmark", "label_values(bhi_benchmark_verdict, benchmark)")
    query = "SELECT name AS __text, benchmark AS __value FROM bhi_views.benchmarks ORDER BY position"
    return choice("benchmark", "Benchmark", query).datasource(POSTGRESQL).sort(VariableSort.DISABLED)


def credits() -> text.Panel:
    lines = [
        f"- [{source.title}]({source.homepage}){' (if enabled)' if source.off_because else ''}: "
        f"{source.credit}. Licence: {source.licence}."
        for source in sorted(available_sources().values(), key=lambda one: (bool(one.off_because), one.name))
        if source.credit
    ]
    opening = (
        "The Benchmark Health Index is by Zhu et al. (arXiv 2602.11674). It is computed here from "
        f"scores that others published. [The service]({SERVICE_URL}/sources) lists the sources in use here."
    )
    return (
        text.Panel()
        .title("Sources and licences")
        .description("Keep this credit with any figure or chart that you pass on.")
        .mode(TextMode.MARKDOWN)
        .content("\n".join([opening, "", *lines]))
        .span(24)
        .height(8)
    )

"""The kinds of panel in use, with the SDK's unhelpful defaults replaced.

`empty` is what a panel says when its queries find nothing.
"""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from types import MappingProxyType
from typing import TypeVar

from grafana_foundation_sdk.builders import bargauge, dashboard, stat, table, timeseries, trend
from grafana_foundation_sdk.builders import common as build
from grafana_foundation_sdk.models import common
from grafana_foundation_sdk.models.dashboard import DataTransformerConfig, FieldColorModeId

from grafana.generator.queries import POSTGRESQL, PROMETHEUS, Query, Sql, column
from grafana.generator.styles import CLEAR, DASH, ODDS, Style, sets, steps, width

Styles = Mapping[str, Style]
P = TypeVar("P", bargauge.Panel, stat.Panel, table.Panel, timeseries.Panel, trend.Panel)
Chart = TypeVar("Chart", timeseries.Panel, trend.Panel)

_NONE: Styles = MappingProxyType({})
_LETTER, _PADDING, _ICON, _NUMBER = 8, 20, 22, 64  # In pixels.


class Label(str):
    """A column that comes from this label, and not from a query's value."""


Columns = Mapping[str, tuple[str, Style]]


def _filled(
    panel: P, title: str, about: str, empty: str, queries: Sequence[Query], style: Style, styles: Styles
) -> P:
    panel.title(title).description(about).datasource(
        POSTGRESQL if isinstance(queries[0], Sql) else PROMETHEUS
    )
    for letter, query in zip(ascii_uppercase, queries, strict=False):
        panel.with_target(query.ref_id(letter))
    # Grafana would also put `empty` in each empty cell, and turn everything above 80 red.
    config = panel.no_value(empty).override_by_regexp(".*", DASH).unit("none").build().field_config
    assert config is not None
    for setting in steps(CLEAR, {}) + style:
        name = {"min": "min_val", "max": "max_val"}.get(setting.id_val, setting.id_val)
        assert hasattr(config.defaults, name), f"{name} cannot be a panel's default"
        setattr(config.defaults, name, setting.value)
    for name, own in styles.items():
        panel.override_by_name(name, own)
    return panel


def transformed(panel: P, **transformations: Mapping[str, object]) -> P:
    for name, options in transformations.items():
        panel.with_transformation(DataTransformerConfig(id_val=name, options=options))
    return panel


def numbers(
    title: str,
    about: str,
    queries: Sequence[Query],
    style: Style,
    styles: Styles = _NONE,
    empty: str = "unknown",
    label: str = "",
) -> stat.Panel:
    """With a `label`, it shows that column of a table's one row."""
    is_plain = not styles and not sets(style, "thresholds")
    panel = (
        stat.Panel()
        .reduce_options(build.ReduceDataOptions().calcs(["lastNotNull"]).fields(label and f"/^{label}$/"))
        .graph_mode(common.BigValueGraphMode.NONE)
        .color_mode(common.BigValueColorMode.NONE if is_plain else common.BigValueColorMode.BACKGROUND_SOLID)
        .text(build.VizTextDisplayOptions().title_size(16).value_size(22))
        .span(4)
        .height(3)
    )
    return _filled(panel, title, about, empty, queries, style, styles)


def chances(title: str, about: str, empty: str, queries: Sequence[Query], style: Style) -> bargauge.Panel:
    """A bar for each series, in the order of the replies."""
    panel = (
        bargauge.Panel()
        .reduce_options(build.ReduceDataOptions().calcs(["lastNotNull"]))
        .orientation(common.VizOrientation.HORIZONTAL)
        .display_mode(common.BarGaugeDisplayMode.BASIC)
        .value_mode(common.BarGaugeValueMode.TEXT)
        .name_placement(common.BarGaugeNamePlacement.LEFT)
        .text(build.VizTextDisplayOptions().title_size(12).value_size(14))  # It leaves room for no more.
        .sizing(common.BarGaugeSizing.MANUAL)
        .min_viz_height(16)
        .max_viz_height(40)
    )
    return _filled(panel, title, about, empty, queries, ODDS + style, _NONE)


def _lines(panel: Chart) -> Chart:
    legend = build.VizLegendOptions().show_legend(True).display_mode(common.LegendDisplayMode.LIST)
    return (
        panel.legend(legend.placement(common.LegendPlacement.BOTTOM))
        .tooltip(build.VizTooltipOptions().mode(common.TooltipDisplayMode.MULTI).sort(common.SortOrder.NONE))
        .color_scheme(dashboard.FieldColor().mode(FieldColorModeId.PALETTE_CLASSIC))
        .line_width(2)
        .span(12)
        .height(9)
    )


def chart(
    title: str,
    about: str,
    queries: Sequence[Query],
    style: Style,
    styles: Styles = _NONE,
    empty: str = "There is no such figure in this time range.",
) -> timeseries.Panel:
    panel = _lines(timeseries.Panel()).line_interpolation(common.LineInterpolation.STEP_AFTER)
    if sets(style, "thresholds"):
        dashed = common.GraphThresholdsStyleMode.DASHED
        panel.thresholds_style(build.GraphThresholdsStyleConfig().mode(dashed))
    return _filled(panel, title, about, empty, queries, style, styles)


def chart_by_number(
    title: str, about: str, empty: str, queries: Sequence[Query], style: Style, styles: Styles
) -> trend.Panel:
    """Of one table, along its first column."""
    return _filled(_lines(trend.Panel()).span_nulls(True), title, about, empty, queries, style, styles)


def rows(title: str, about: str, empty: str, queries: Sequence[Query], styles: Styles) -> table.Panel:
    """`styles` has every column. One that is given no width gets that of its heading."""

    def sized(name: str, style: Style) -> Style:
        if sets(style, "custom.width", "custom.minWidth", "custom.hidden"):
            return style
        heading = _LETTER * len(name) + _PADDING + _ICON * sets(style, "custom.filterable")
        return style + width(max(_NUMBER, heading))

    styles = {name: sized(name, style) for name, style in styles.items()}
    return _filled(table.Panel().span(24).height(9), title, about, empty, queries, [], styles)


def merged(panel: P, columns: Columns, queries: int) -> P:
    """Makes one table of the replies to `queries_for`, on the labels that they share."""
    values = (f"Value #{letter}" for letter in ascii_uppercase[1:])
    titles = {one if isinstance(one, Label) else next(values): name for name, (one, _) in columns.items()}
    every = ["Time", "Value", *(f"Value #{letter}" for letter in ascii_uppercase[:queries])]
    organize = {
        "renameByName": titles,
        "excludeByName": {name: True for name in every if name not in titles},
        "indexByName": {name: place for place, name in enumerate(titles)},
    }
    return transformed(panel, merge={}, organize=organize)


def queries_for(order: str, columns: Columns, labelled: Sequence[str] = (), among: str = "") -> list[Query]:
    others = [*(one for one, _ in columns.values() if not isinstance(one, Label)), *labelled]
    only = among and f" and on (benchmark) ({among})"
    return [column(f"sort({order})"), *(column(f"({one}){only}") for one in others)]


def joined(
    title: str,
    about: str,
    empty: str,
    order: str,
    columns: Columns,
    labelled: Sequence[str] = (),
    among: str = "",
) -> table.Panel:
    """A row for each series of the query `order`, from the lowest value.

    `columns` gives each title a query or a label, and a style. The `labelled` queries bring further labels.
    A query `among` limits those others to its benchmarks.
    """
    queries = queries_for(order, columns, labelled, among)
    styles = {name: style for name, (_, style) in columns.items()}
    return merged(rows(title, about, empty, queries, styles), columns, len(queries))


def newest_first(panel: table.Panel, day: str) -> table.Panel:
    return panel.sort_by([build.TableSortByFieldState().display_name(day).desc(True)])

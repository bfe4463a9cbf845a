"""How a column or a series looks. Colour thresholds are the service's defaults."""

from collections.abc import Mapping

from grafana_foundation_sdk.models import common
from grafana_foundation_sdk.models.dashboard import (
    DynamicConfigValue,
    FieldColor,
    FieldColorModeId,
    Threshold,
    ThresholdsConfig,
    ThresholdsMode,
    ValueMap,
    ValueMappingResult,
)

from grafana.generator.queries import PROGRESS, SEPARATION, Figure
from monitor import wording
from monitor.conditions import VERDICTS
from monitor.ops.export import SERVICE_URL
from monitor.scoring import Thresholds

Style = list[DynamicConfigValue]

LIMITS = Thresholds()
CHOSEN_SOURCES = "<data sources>"  # In a link. Replaced by the variables that the dashboard has.
# Grounds for text. No colour of the text itself can be read in both themes.
GOOD, DOUBTFUL, BAD, GREY, CLEAR = "#2b7a3d", "#f2c94c", "#c4343c", "#6e6e6e", "transparent"
ADVICE_COLOURS = {"keep": GOOD, "watch": DOUBTFUL, "retire": BAD, "unjudged": GREY}


def _set(name: str, value: object) -> Style:
    return [DynamicConfigValue(id_val=name, value=value)]


def sets(style: Style, *names: str) -> bool:
    """Whether it sets any of these."""
    return any(setting.id_val in names for setting in style)


def unit(name: str, decimals: int | None = None) -> Style:
    return _set("unit", name) + ([] if decimals is None else _set("decimals", decimals))


def colour(name: str) -> Style:
    return _set("color", FieldColor(mode=FieldColorModeId.FIXED, fixed_color=name))


def steps(base: str, above: Mapping[float, str]) -> Style:
    levels = [Threshold(color=base), *(Threshold(value=level, color=name) for level, name in above.items())]
    return _set("thresholds", ThresholdsConfig(mode=ThresholdsMode.ABSOLUTE, steps=levels))


def words(meanings: Mapping[str, tuple[str, str | None]]) -> Style:
    """Shows each value as a text, in a colour if it has one."""
    results = {
        value: ValueMappingResult(text=text, color=name, index=place)
        for place, (value, (text, name)) in enumerate(meanings.items())
    }
    return _set("mappings", [ValueMap(options=results)])


def _mapped(kind: str, text: str, **options: object) -> dict[str, object]:
    return {"type": kind, "options": options | {"result": {"text": text}}}


def to_benchmark(benchmark: str) -> Style:
    """`benchmark` is the path by which Grafana finds the id of what was clicked."""
    query = f"var-benchmark=${{{benchmark}:percentencode}}&{CHOSEN_SOURCES}"
    return to_dashboard("Open this benchmark", "benchmark", query)


def to_page(benchmark: str) -> Style:
    """Also for a benchmark with no scores, which has no dashboard."""
    url = f"{SERVICE_URL}/benchmarks/${{{benchmark}:percentencode}}"
    return _set("links", [{"title": "Open in bhi-monitor", "url": url, "targetBlank": True}])


def to_dashboard(title: str, name: str, query: str = CHOSEN_SOURCES) -> Style:
    return _set("links", [{"title": title, "url": f"/d/bhi-{name}?{query}"}])


def width(pixels: int) -> Style:
    return _set("custom.width", pixels)


def band_down_to(lower: str) -> Style:
    return _set("custom.fillBelowTo", lower) + _set("custom.fillOpacity", 20)


POINTS, COUNT = unit("none", 1), unit("locale", 0)
_WHOLE = _set("min", 0) + _set("max", 1)
SHARE = unit("percentunit", 0) + _WHOLE
_ENDS = ({"from": 0, "to": 0.01 - 1e-9}, {"from": 0.99 + 1e-9, "to": 1})
ODDS = SHARE + _set("mappings", [_mapped("range", wording.odds(end["from"]), **end) for end in _ENDS])
DASH = _set("noValue", "–")

# Of columns.
WRAPPED = _set("custom.wrapText", True)
WIDE = WRAPPED + _set("custom.minWidth", 130)  # It takes the room that the others leave.
HIDDEN = _set("custom.hideFrom", {"viz": True}) + _set("custom.hidden", True)  # The second, up to Grafana 11.
INSPECTED = _set("custom.inspect", True)  # For an address, which does not wrap.
FILTERABLE = _set("custom.filterable", True)
SHADED = _set(
    "custom.cellOptions",
    common.TableColoredBackgroundCellOptions(common.TableCellBackgroundDisplayMode.BASIC),
)
DAY = unit("time:YYYY-MM-DD") + width(105)
MINUTE = unit("time:YYYY-MM-DD HH:mm") + width(145)
NAME = WIDE + to_benchmark("__data.fields.ID")
ADVICE_WORDS = words({name: (name, shade) for name, shade in ADVICE_COLOURS.items()})
VERDICT_WORDS = words({name: (wording.words(name), None) for name in VERDICTS})
VERDICT = VERDICT_WORDS + width(135)
# Without the format, Grafana would encode the address again and turn each % into %25.
LINK = _set("links", [{"title": "Open the source", "url": "${__value.raw:raw}", "targetBlank": True}]) + _set(
    "mappings", [_mapped("regex", "open", pattern=".+")]
)

# Of series.
DASHED = _set("custom.lineStyle", common.LineStyle(fill="dash", dash=[8, 8]))
NO_LINE = _set("custom.lineWidth", 0)
BOLD = _set("custom.lineWidth", 3)
DOTS = (
    _set("custom.drawStyle", common.GraphDrawStyle.POINTS)
    + _set("custom.pointSize", 6)
    + _set("custom.hideFrom", common.HideSeriesConfig(legend=True))
)

_STEPS = {
    PROGRESS: steps(CLEAR, {LIMITS.nearing: DOUBTFUL, LIMITS.saturated: BAD}),
    SEPARATION: steps(CLEAR, {LIMITS.leader_separation: DOUBTFUL}),
}


def style_of(figure: Figure) -> Style:
    return {"points": POINTS, "share": SHARE, "count": COUNT}[figure.kind]


def with_limits(figure: Figure) -> Style:
    """For a chart, which draws them as dashes. Fixed decimals would leave a share's axis two labels."""
    return unit("percentunit") + _WHOLE + _STEPS[figure] if figure in _STEPS else style_of(figure)

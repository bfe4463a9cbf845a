"""One benchmark: what to do with it and why, where it is heading, and how it got there."""

from grafana_foundation_sdk.builders import bargauge, dashboard, stat, table, timeseries, trend
from grafana_foundation_sdk.builders.common import VizTooltipOptions
from grafana_foundation_sdk.models.common import SortOrder, TooltipDisplayMode, VisibilityMode

from grafana.generator.events import annotations
from grafana.generator.frame import Panel, benchmark_choice, board, credits, service_link
from grafana.generator.panels import (
    Columns,
    Label,
    chances,
    chart,
    chart_by_number,
    joined,
    merged,
    newest_first,
    numbers,
    queries_for,
    transformed,
)
from grafana.generator.queries import (
    AXES,
    BHI,
    FRONTIER,
    LINE,
    MODELS,
    ONE,
    PROGRESS,
    RANK,
    SEPARATION,
    History,
    at_horizon,
    column,
    equal,
    instant,
    latest,
    one_label,
    relabelled,
    trends,
)
from grafana.generator.scores import moves, scores_by_release
from grafana.generator.styles import (
    ADVICE_WORDS,
    BAD,
    BOLD,
    COUNT,
    DASHED,
    DOTS,
    GREY,
    HIDDEN,
    LIMITS,
    LINK,
    NO_LINE,
    POINTS,
    VERDICT_WORDS,
    WIDE,
    WRAPPED,
    Style,
    band_down_to,
    colour,
    steps,
    style_of,
    to_page,
    unit,
    width,
    with_limits,
)
from monitor.scoring import HORIZONS

_RECORD = {FRONTIER.title: colour("blue") + BOLD, LINE.title: colour(BAD) + DASHED}
_NO_OUTLOOK = "It has no outlook. That takes a scale with a ceiling, and dated models."
_UNKNOWN = "Prometheus has nothing on it at the end of this time range."


def benchmark(history: History) -> dashboard.Dashboard:
    panels: list[Panel] = [
        _word("Advice", "What to do with it.", "advice", "advice", ADVICE_WORDS + steps(GREY, {})),
        _why().span(20).height(3),
        _outlook().span(15).height(8),
        _lasts().span(9).height(8),
        _instead().span(10).height(8),
        _notices().span(14).height(8),
        *_standing(),
        _record(history).span(24).height(11),
        chart(
            "Benchmark Health Index (BHI) and its axes",
            "Discrimination: how far apart recent models score. Anti-saturation: how much room they leave. "
            "Impact: how many strong ones report it. Days before the service first ran are reconstructed "
            "from release dates.",
            trends(history, BHI, *AXES),
            POINTS,
            {BHI.title: BOLD},
        ),
        chart(
            SEPARATION.title,
            "The share of pairs among the ten best models whose scores differ clearly. By default, "
            f"discrimination is low under {LIMITS.leader_separation:.0%}.",
            trends(history, SEPARATION),
            with_limits(SEPARATION),
            empty="It needs ten models, and a scale with a ceiling.",
        ).span(6),
        chart(
            MODELS.title,
            "Those that BHI rests on. With few of them, one new score moves it far.",
            trends(history, MODELS),
            COUNT,
        )
        .min(0)
        .span(6),
        *([moves()] if history == History.POSTGRESQL else []),
        credits(),
    ]
    return (
        board(history, "Benchmark", "One benchmark's advice, outlook and past.", panels)
        .time("now-3y", "now")
        .link(service_link("Open in bhi-monitor", "/benchmarks/${benchmark:percentencode}"))
        .with_variable(benchmark_choice(history))
        .annotations([*annotations(history)])
    )


def _word(
    title: str, about: str, metric: str, label: str, style: Style, empty: str = "unknown"
) -> stat.Panel:
    query = column(one_label(f"benchmark_{metric}", label, ONE, f'{label}!=""'))
    return numbers(title, about, [query], style, empty=empty, label=label)


def _why() -> table.Panel:
    said = f"max by (sentence) ({one_label('benchmark_sentence_info', 'sentence', ONE)})"
    about = "The same words as `bhi show` and the service's page."
    return joined("Why", about, _UNKNOWN, said, {"Summary": (Label("sentence"), WIDE)}).show_header(False)


def _outlook() -> trend.Panel:
    def by_day(expression: str) -> str:
        return f"max by (days) ({relabelled(expression, 'days', '$1', 'horizon', '(.+)d')})"

    def bound(name: str) -> str:
        return by_day(f"100 * {latest('benchmark_outlook_ratio', ONE, equal('bound', name), by='horizon')}")

    days, shade = bound("q50"), colour("orange")
    columns: Columns = {
        "Days ahead": (Label("days"), unit("suffix:days", 0)),
        "Outlook": (days, shade + BOLD),
        "Low": (bound("q10"), shade + NO_LINE),
        "High": (bound("q90"), shade + NO_LINE + band_down_to("Low")),
        **{
            one.title: (f"0 * {days} + scalar({one.now(ONE)})", _RECORD[one.title])
            for one in (FRONTIER, LINE)
        },
    }
    queries = queries_for(days, columns)
    panel = chart_by_number(
        "Outlook: what the best models would score, in days from now",
        "With its 10% and 90% points. It counts models that nobody ran on it, so it can start above the "
        "best score. It never enters BHI.",
        _NO_OUTLOOK,
        queries,
        POINTS,
        {name: style for name, (_, style) in columns.items()},
    )
    return transformed(
        merged(panel.show_points(VisibilityMode.NEVER), columns, len(queries)),
        convertFieldType={"conversions": [{"targetField": "Days ahead", "destinationType": "number"}]},
        sortBy={"sort": [{"field": "Days ahead"}]},
    )


def _lasts() -> bargauge.Panel:
    titles = {0: "Today"} | {days: f"In {days} days" for days in HORIZONS}
    return chances(
        "Will it last? The chance that it is unsaturated",
        "That the best models of the day are still under the saturation line.",
        "It has no outlook.",
        [
            instant(latest("benchmark_lasts_probability", ONE, at_horizon(days)), titles[days])
            for days in titles
        ],
        colour("green"),
    )


def _instead() -> table.Panel:
    return joined(
        "Run instead",
        "The best first. `bhi suite replace` takes your own limits.",
        "None is known, or the advice calls for none.",
        latest("benchmark_candidate_rank", ONE, by="candidate, name, reason"),
        {
            "Benchmark": (Label("name"), WRAPPED + width(160) + to_page("__data.fields.ID")),
            "ID": (Label("candidate"), HIDDEN),
            "Why": (Label("reason"), WIDE),
        },
    )


def _notices() -> table.Panel:
    columns = {
        "Date": (Label("date"), width(105)),
        "By": (Label("who"), WRAPPED + width(110)),
        "Notice": (Label("text"), WIDE),
        "Weight": (Label("weight"), WRAPPED + width(95)),
        "Link": (Label("url"), LINK),
    }
    among = latest("benchmark_notice_info", ONE, by=", ".join(label for label, _ in columns.values()))
    about = "Dated statements by its makers and by others."
    return newest_first(joined("Notices", about, "No notice is known.", among, columns), "Date")


def _standing() -> list[stat.Panel]:
    figures = {
        FRONTIER: "The best counted score of all time, without tools where they are optional.",
        PROGRESS: "How far the best score has come from chance to the ceiling.",
        BHI: "The Benchmark Health Index, from 0 to 100. It is relative to the other benchmarks.",
        RANK: "The place by BHI among all benchmarks.",
    }
    verdict = "The first of its conditions that holds. It rests on absolute figures and notices, not on BHI."
    return [
        _word("Verdict", verdict, "verdict", "verdict", VERDICT_WORDS).span(5),
        _word(
            "Newer edition", "The one that succeeds it.", "sentence_info", "edition", [], "none known"
        ).span(7),
        *(
            numbers(
                one.title, about, [instant(one.now(ONE), one.title)], style_of(one), empty="undefined"
            ).span(3)
            for one, about in figures.items()
        ),
    ]


def _record(history: History) -> timeseries.Panel:
    lines = trends(history, FRONTIER, LINE)
    if history == History.PROMETHEUS:
        return chart("Best score over time", "As it stood on each day.", lines, POINTS, _RECORD)
    panel = chart(
        "Each model's score, and the best",
        "A dot is a counted score, on the day its model came out. Point at it for the model. Purple ones "
        "had tools. Ratings, which have no ceiling, get only dots.",
        [*lines, scores_by_release(tools=False), scores_by_release(tools=True)],
        POINTS,
        _RECORD,
    )
    panel.tooltip(VizTooltipOptions().mode(TooltipDisplayMode.SINGLE).sort(SortOrder.NONE))
    return panel.override_by_query("B", colour("#8e8e8e") + DOTS).override_by_query(
        "C", colour("purple") + DOTS
    )

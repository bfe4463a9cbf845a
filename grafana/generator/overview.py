"""Whether anything that is watched is in trouble, what changed this week, and what is next."""

from grafana_foundation_sdk.builders import bargauge, dashboard, stat, table, timeseries
from grafana_foundation_sdk.builders.common import StackingConfig
from grafana_foundation_sdk.models.common import StackingMode, VisibilityMode
from grafana_foundation_sdk.models.dashboard import VariableHide, VariableOption

from grafana.generator.changes import this_week
from grafana.generator.frame import Panel, all_benchmarks, board, credits, filter_by, service_link
from grafana.generator.panels import Label, chances, chart, joined, newest_first, numbers
from grafana.generator.queries import (
    IS_CHOSEN,
    SEVERAL,
    History,
    Query,
    Sql,
    at_horizon,
    column,
    daily,
    equal,
    instant,
    latest,
    named,
    over_time,
    relabelled,
)
from grafana.generator.standings import NAMED, NONE_CHOSEN, ranking
from grafana.generator.styles import (
    ADVICE_COLOURS,
    BAD,
    CLEAR,
    COUNT,
    DOUBTFUL,
    GOOD,
    GREY,
    WRAPPED,
    colour,
    steps,
    to_benchmark,
    to_dashboard,
    unit,
    width,
    words,
)
from monitor import wording
from monitor.conditions import ADVICE, ALERTS

_IN_DOMAIN = 'domain=~"$domain"'
_SHOWN = latest("benchmark_info", _IN_DOMAIN, 'watched=~"$watched"')
_DOWN = "absent(bhi_store_up == 1)"
_BY_ADVICE = {advice: colour(shade) for advice, shade in ADVICE_COLOURS.items()}


def overview(history: History) -> dashboard.Dashboard:
    panels: list[Panel] = [
        _advice().span(12),
        *_trust(),
        _firing().span(12).height(8),
        this_week(history).span(12).height(8),
        _next().span(12).height(8),
        _over_time(history).height(8),
        ranking("All of them", _SHOWN).height(16),
        credits(),
    ]
    # Hands the filters on to history, which has neither label.
    shown = all_benchmarks(f"query_result({_SHOWN})").regex('/benchmark="([^"]+)"/')
    watched = filter_by("watched", "Watched", "bhi_benchmark_info")
    return (
        board(history, "Overview", "Which benchmarks still measure anything.", panels)
        .time("now-1y", "now")
        .refresh("15m")
        .link(service_link("Open in bhi-monitor", "/"))
        .with_variable(filter_by("domain", "Domain", "bhi_benchmark_info"))
        .with_variable(watched.current(VariableOption(text=["true"], value=["true"])))
        .with_variable(shown.hide(VariableHide.HIDE_VARIABLE))
    )


def _advice() -> stat.Panel:
    legend = (
        f"{advice.capitalize()}: "
        f"{wording.listed([wording.words(one) for one in ADVICE if ADVICE[one] == advice])}."
        for advice in ADVICE_COLOURS
    )
    counts = [
        instant(
            f"sum({latest('benchmark_advice', equal('advice', advice))} and on (benchmark) {_SHOWN})", advice
        )
        for advice in ADVICE_COLOURS
    ]
    return numbers("Benchmarks by advice", " ".join(legend), counts, COUNT + steps(GREY, {}), _BY_ADVICE)


def _trust() -> list[stat.Panel]:
    """What decides whether the rest can be relied on."""
    age = "time() - max(bhi_refresh_last_success_timestamp_seconds)"
    states = {
        ("down", BAD): _DOWN,
        ("out of date", BAD): f"{age} > max(bhi_refresh_stale_after_seconds)",
        (
            "needs a look",
            DOUBTFUL,
        ): 'count(ALERTS{domain="monitoring", severity!="none", alertstate="firing"} '
        "or bhi_source_condition == 1 or bhi_evidence_stale == 1)",
        ("working", GOOD): "vector(1)",
    }
    cohort = relabelled("max by (cohort) (bhi_cohort_default)", "models", "all, not your $1", "cohort")
    return [
        numbers(
            "Judged for models",
            "This dashboard is about all models. A default cohort's advice is on the dashboard Cohorts.",
            [column(f"{cohort} or on () {relabelled('vector(1)', 'models', 'all')}")],
            to_dashboard("Open the cohorts", "cohorts"),
            label="models",
        ),
        numbers(
            "Newest model",
            "The time since the newest model with a score came out. No verdict knows of later ones.",
            [instant("floor((time() - max(bhi_benchmark_newest_release_timestamp_seconds)) / 86400)")],
            unit("suffix:days old", 0) + steps(CLEAR, {0: GOOD, wording.STALE_DAYS + 1: DOUBTFUL}),
        ),
        numbers(
            "Service",
            "It needs a look while there is an alert on a source or on the service.",
            [instant(" or ".join(f"0 * ({one}) + {at}" for at, one in enumerate(states.values())))],
            words({str(at): state for at, state in enumerate(states)})
            + steps(GREY, {})
            + to_dashboard("Open operations", "operations"),
        ),
    ]


def _firing() -> table.Panel:
    subject = "benchmark, cohort, family, condition"
    warnings = "|".join(name for name, alert in ALERTS.items() if alert.severity != "info")
    worse, every = (
        f"topk by ({subject}) (1, {latest('alert', _IN_DOMAIN, *only, by=f'{subject}, since')} == 1)"
        for only in ([f'condition=~"{warnings}"'], [])
    )
    dated = relabelled(f"-{worse} or {every}", "since", "$1", "since", "(.+)T.+")
    whose = f'label_join({named(dated)}, "whose", "", "cohort", "family")'
    headings = {name: (wording.words(name), None) for name in ALERTS}
    return newest_first(
        joined(
            "Firing alerts",
            "On benchmarks, cohorts and training runs, as they are sent: none that is unwatched, muted or "
            "silenced by a worse one. Each day's warnings come first.",
            "No alert on a benchmark or a run is firing.",
            f"max by (benchmark, name, condition, whose, since) ({whose}) "
            f"or {relabelled(_DOWN, 'condition', 'Unknown: the service is down')}",
            {
                **NAMED,
                "Alert": (Label("condition"), words(headings) + WRAPPED + width(150)),
                "For": (Label("whose"), WRAPPED + width(120)),
                "Since": (Label("since"), width(105)),
            },
        ),
        "Since",
    )


def _next() -> bargauge.Panel:
    lasts = latest("benchmark_lasts_probability", at_horizon(90))
    in_use = latest("benchmark_advice", 'advice=~"keep|watch"')
    chance = f"1 - {lasts} and on (benchmark) {in_use} == 1 and on (benchmark) {_SHOWN}"
    return chances(
        "Next to saturate: the chance within 90 days",
        "That the best models of that day reach the saturation line, for each benchmark to keep or watch.",
        "None to keep or watch has an outlook.",
        [instant(f"sort_desc({named(chance)})", "{{name}}")],
        colour("orange") + to_benchmark("__field.labels.benchmark"),
    )


def _over_time(history: History) -> timeseries.Panel:
    counts = ", ".join(f"count(*) FILTER (WHERE advice = '{one}') AS {one}" for one in ADVICE_COLOURS)
    query = f"""
        SELECT time, {counts}
        FROM bhi_views.history
        WHERE {IS_CHOSEN} AND $__timeFilter(time)
        GROUP BY time ORDER BY time
    """
    queries: list[Query] = [Sql(query, "time_series")]
    if history == History.PROMETHEUS:
        queries = [
            over_time(
                f"sum({daily('benchmark_advice', SEVERAL, equal('advice', one))}) or vector(0)", one
            ).interval("1d")  # At midnight the look-back finds one day's sample, and at noon two.
            for one in ADVICE_COLOURS
        ]
    about = "The advice that today's chosen benchmarks had on each day."
    panel = chart("Verdicts over time", about, queries, COUNT, _BY_ADVICE, NONE_CHOSEN)
    panel.stacking(StackingConfig().mode(StackingMode.NORMAL)).show_points(VisibilityMode.NEVER)
    return panel.fill_opacity(80).line_width(0).min(0)

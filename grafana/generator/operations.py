"""Whether the service itself works: its sources, refreshes and deliveries."""

from grafana_foundation_sdk.builders import dashboard, stat, table, timeseries

from grafana.generator.frame import Panel, board, filter_by, service_link
from grafana.generator.panels import Label, chart, joined, numbers, rows
from grafana.generator.queries import History, Sql, instant, latest, over_time
from grafana.generator.styles import (
    BAD,
    CLEAR,
    COUNT,
    DOUBTFUL,
    FILTERABLE,
    GOOD,
    GREY,
    INSPECTED,
    MINUTE,
    SHADED,
    WIDE,
    WRAPPED,
    Style,
    steps,
    unit,
    width,
    words,
)
from monitor.settings import StalenessSettings

_REFRESH_HOURS = StalenessSettings().refresh_hours
_NO_TARGET = "No target is set in bhi.toml."
_CHOSEN = 'source=~"$source"'
_SECONDS, _AGE = unit("s", 1), unit("s", 0)
_NONE_IS_GOOD = COUNT + steps(GREY, {0: GOOD, 1: BAD})
_RED_IF_ANY = COUNT + steps(CLEAR, {1: BAD}) + SHADED
_OUTCOMES = {
    "ok": GOOD, "unchanged": GOOD, "held": DOUBTFUL, "refused": DOUBTFUL, "failed": BAD,
    "skipped": None,
}  # fmt: skip


def operations(history: History) -> dashboard.Dashboard:
    panels: list[Panel] = [*_service(), *_faults(), _sources(), *_source_charts(), _targets(), _waiting()]
    if history == History.POSTGRESQL:
        panels += [_runs(), _messages()]
    return (
        board(history, "Operations", "Sources, refreshes and deliveries.", panels)
        .time("now-7d", "now")
        .refresh("1m")
        .link(service_link("Sources and their licences", "/sources"))
        .with_variable(filter_by("source", "Source", "bhi_source_scores"))
    )


def _of_source(metric: str, *matchers: str) -> str:
    return latest(f"source_{metric}", _CHOSEN, *matchers, by="source")


def _since(timestamp: str) -> str:
    return f"time() - {timestamp}"


def _number(title: str, about: str, expression: str, style: Style) -> stat.Panel:
    return numbers(title, about, [instant(expression, title)], style)


def _service() -> list[stat.Panel]:
    return [
        _number(
            "Working replicas",
            "Processes that Prometheus can scrape and that can read their database.",
            "sum(bhi_store_up) or vector(0)",
            COUNT + steps(BAD, {1: GOOD}),
        ),
        _number(
            "Last refresh",
            "The time since the figures were last computed. An idle service refreshes once a day.",
            _since("max(bhi_refresh_last_success_timestamp_seconds)"),
            _AGE + steps(GREY, {0: GOOD, _REFRESH_HOURS * 3600: BAD}),
        ),
        _number(
            "Refresh took", "How long the last refresh ran.", "max(bhi_refresh_duration_seconds)", _SECONDS
        ),
        _number(
            "Evidence",
            "Stale when fetches succeed, but no source has brought anything new for weeks.",
            "max(bhi_evidence_stale)",
            words({"0": ("fresh", GOOD), "1": ("stale", BAD)}) + steps(GREY, {}),
        ),
        _number(
            "Failing sources",
            "Sources whose last run failed. Their earlier scores still count.",
            f"sum(1 - {_of_source('up')})",
            _NONE_IS_GOOD,
        ),
        _number(
            "Held runs",
            "Runs that would change too many scores, and wait for `bhi review`.",
            f"sum({_of_source('held_runs')})",
            _NONE_IS_GOOD,
        ),
    ]


def _faults() -> list[stat.Panel]:
    faults = {
        "Database writes": (
            "Failing while the database is full, read-only or locked. StoreUnwritable follows.",
            "min(bhi_store_writable * (bhi_store_waiting_runs == bool 0) * bhi_store_up)",
        ),
        "Leader": ("Failing while no replica runs the jobs. NoLeader follows.", "max(bhi_scheduler_leading)"),
        "Refreshes": ("Failing if the last one did. RefreshFailing follows.", "min(bhi_refresh_up)"),
        "Settings": ("Failing while bhi.toml is broken. SettingsBroken follows.", "min(bhi_settings_up)"),
    }
    style = words({"0": ("failing", BAD), "1": ("ok", GOOD)}) + steps(GREY, {})
    return [_number(title, about, expression, style).span(6) for title, (about, expression) in faults.items()]


def _sources() -> table.Panel:
    return joined(
        "Sources",
        "Each source's last run. Sources that are off or skipped are left out; `bhi sources` lists them all.",
        "No source has run yet.",
        f"-{_of_source('consecutive_failures')} or 0 * {_of_source('scores')}",
        {
            "Source": (Label("source"), WIDE),
            "Last run": (_of_source("up"), words({"0": ("failed", BAD), "1": ("ok", GOOD)}) + SHADED),
            "Freshness": (
                _of_source("condition", 'condition="stale"'),
                words({"0": ("fresh", GOOD), "1": ("stale", BAD)}) + SHADED,
            ),
            "Last success": (_since(_of_source("last_success_timestamp_seconds")), _AGE),
            "Last change": (_since(_of_source("last_change_timestamp_seconds")), _AGE),
            "Failures in a row": (_of_source("consecutive_failures"), _RED_IF_ANY),
            "Held": (_of_source("held_runs"), _RED_IF_ANY),
            "Refused rows": (_of_source("refused_rows"), _RED_IF_ANY),
            "Duration": (_of_source("run_duration_seconds"), _SECONDS),
            "Scores": (_of_source("scores"), COUNT),
            "Rejected rows": (_of_source("rejected_rows"), COUNT),
        },
    ).height(12)


def _source_charts() -> list[timeseries.Panel]:
    charts = {
        "Time since the last success": (
            "Falls to zero with each good run. A line that keeps rising is a source going stale.",
            _since(_of_source("last_success_timestamp_seconds")),
            _SECONDS,
        ),
        "Failures in a row": (
            "Runs that failed since the last that did not.",
            _of_source("consecutive_failures"),
            COUNT,
        ),
        "Run duration": (
            "How long each source's last run took.",
            _of_source("run_duration_seconds"),
            _SECONDS,
        ),
        "Rejected rows": (
            "Rows that the last run could not read. A jump often means that the source changed its format.",
            _of_source("rejected_rows"),
            COUNT,
        ),
    }
    return [
        chart(title, about, [over_time(expression, "{{source}}")], style).min(0)
        for title, (about, expression, style) in charts.items()
    ]


def _of_target(metric: str) -> str:
    return latest(f"deliveries_{metric}", by="target")


def _targets() -> table.Panel:
    return joined(
        "Deliveries",
        "The service's own notifications, by target in bhi.toml. Alertmanager's are not counted here.",
        _NO_TARGET,
        f"-{_of_target('pending')}",
        {
            "Target": (Label("target"), WIDE),
            "Waiting": (_of_target("pending"), _RED_IF_ANY),
            "Longest wait": (_since(_of_target("oldest_pending_timestamp_seconds")), _AGE),
            "Delivered": (_of_target("sent_total"), COUNT),
            "Failed attempts": (_of_target("failed_attempts_total"), COUNT),
        },
    ).span(12)


def _waiting() -> timeseries.Panel:
    about = "Messages that are tried until their target takes them. DeliveryFailing follows a long wait."
    waiting = over_time(_of_target("pending"), "{{target}}")
    return chart("Waiting messages", about, [waiting], COUNT, empty=_NO_TARGET).min(0)


def _runs() -> table.Panel:
    query = """
        SELECT time AS "Started", source AS "Source", outcome AS "Outcome", seconds AS "Duration",
            added AS "Added", corrected AS "Corrected", removed AS "Removed", rejected AS "Rejected",
            coalesce(nullif(error, ''), first_reject) AS "Error or first reject"
        FROM bhi_views.runs
        WHERE $__timeFilter(time)
        ORDER BY time DESC
        LIMIT 1000
    """
    outcomes = words({outcome: (outcome, shade) for outcome, shade in _OUTCOMES.items()})
    styles = {
        "Started": MINUTE,
        "Source": FILTERABLE + WRAPPED + width(180),
        "Outcome": outcomes + SHADED + FILTERABLE,
        "Duration": _SECONDS,
        **dict.fromkeys(("Added", "Corrected", "Removed", "Rejected"), COUNT),
        "Error or first reject": INSPECTED + WIDE,
    }
    about, empty = "Each attempt and import, newest first.", "There was none in this time range."
    return rows("Runs of all sources", about, empty, [Sql(query)], styles)


def _messages() -> table.Panel:
    query = """
        SELECT time AS "Written", target AS "Target", title AS "Message", sent AS "Delivered",
            attempts AS "Attempts", nullif(error, '') AS "Last error"
        FROM bhi_views.deliveries
        WHERE $__timeFilter(time) OR sent IS NULL
        ORDER BY time DESC
        LIMIT 1000
    """
    about = "Those written in the time range, and all that still wait."
    styles = {
        **dict.fromkeys(("Written", "Delivered"), MINUTE),
        **dict.fromkeys(("Message", "Last error"), INSPECTED + WIDE),
        "Target": FILTERABLE + WRAPPED + width(150),
        "Attempts": COUNT,
    }
    return rows("Messages", about, "None was written in this time range.", [Sql(query)], styles)

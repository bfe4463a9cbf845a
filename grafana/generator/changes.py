"""What is different from a week ago."""

from grafana_foundation_sdk.builders import table

from grafana.generator.panels import Label, joined, rows
from grafana.generator.queries import FRONTIER, IS_CHOSEN, SEVERAL, History, Sql, daily, one_label, relabelled
from grafana.generator.standings import NAMED
from grafana.generator.styles import POINTS, VERDICT, width

_DAYS = 7
_UNMOVED = 0.05  # In points: less would show as 0.0.
_HAS_HISTORY = f"count(last_over_time(bhi_benchmark_models[1d] offset {_DAYS}d))"
_WORDS = (
    "Changed this week",
    "New verdicts first, then the points by which a best score moved. A dash under Was means that there is "
    "no history of the benchmark from a week ago. In the service's first week, an undated edition or "
    "score shows as a change. `bhi changes` gives the causes.",
    "No change of a verdict or a best score is known.",
)
_RISE = "Best score ±"
_STYLES = {"Was": VERDICT, "Is": VERDICT, _RISE: POINTS + width(105)}


def this_week(history: History) -> table.Panel:
    return _from_prometheus() if history == History.PROMETHEUS else _from_postgresql()


def _from_prometheus() -> table.Panel:
    now = one_label("benchmark_verdict", "verdict", SEVERAL)
    then = daily("benchmark_verdict", SEVERAL, by="benchmark, verdict", offset=f"{_DAYS}d")
    before = f"topk by (benchmark) (1, {then} == 1)"
    rise = f"{FRONTIER.now(SEVERAL)} - {FRONTIER.then(SEVERAL, offset=f'{_DAYS}d')}"
    turned = f"max by (benchmark) ({now} unless {before})"
    # In order: other verdicts, other best scores, and benchmarks that are new.
    changed = (
        f"-1000 * {turned} and on (benchmark) {before} or -(abs({rise}) >= {_UNMOVED}) "
        f"or {turned} and on () {_HAS_HISTORY}"
    )
    unknown = relabelled(f"absent({_HAS_HISTORY})", "name", "Unknown: Prometheus has nothing from a week ago")
    was = (
        f"{relabelled(before, 'before', '$1', 'verdict')} or on (benchmark) {relabelled(now, 'before', '–')}"
    )
    sources = Label("before"), Label("verdict"), rise
    return joined(
        *_WORDS,
        f"{changed} or {unknown}",
        {**NAMED, **{name: (one, _STYLES[name]) for name, one in zip(_STYLES, sources, strict=True)}},
        [
            one_label("benchmark_info", "name"),
            now,
            f"max by (benchmark, before) ({was})",
        ],
        among=f"{changed} or {unknown}",
    )


def _from_postgresql() -> table.Panel:
    query = f"""
        WITH earlier AS (
            SELECT DISTINCT ON (benchmark) benchmark, frontier, verdict
            FROM bhi_views.history
            WHERE {IS_CHOSEN} AND time <= now() - interval '{_DAYS} days'
            ORDER BY benchmark, day DESC
        )
        SELECT name AS "Benchmark", benchmark AS "ID", earlier.verdict AS "Was", today.verdict AS "Is",
            rise AS "{_RISE}"
        FROM bhi_views.benchmarks AS today LEFT JOIN earlier USING (benchmark),
            LATERAL (SELECT 100 * (today.frontier - earlier.frontier) AS rise) AS moved
        WHERE {IS_CHOSEN} AND (today.verdict IS DISTINCT FROM earlier.verdict OR abs(rise) >= {_UNMOVED})
        ORDER BY today.verdict <> earlier.verdict DESC NULLS LAST, abs(rise) DESC NULLS LAST, position
    """
    return rows(*_WORDS, [Sql(query)], {name: style for name, (_, style) in NAMED.items()} | _STYLES)

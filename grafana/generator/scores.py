"""What needs single scores, and so PostgreSQL: metrics carry no label per model."""

from grafana_foundation_sdk.builders import table

from grafana.generator.panels import rows
from grafana.generator.queries import IS_CHOSEN, Sql
from grafana.generator.styles import DAY, FILTERABLE, LINK, POINTS, WIDE, WRAPPED, width

# A scale with no ceiling has no saturation line, and keeps its own unit.
_SCORE = "score * CASE WHEN saturation_score IS NULL THEN 1 ELSE 100 END"


def scores_by_release(*, tools: bool) -> Sql:
    """A series for each model. It keeps one value for each moment, so a day's are set a second apart."""
    return Sql(
        f"""
        SELECT timezone('UTC', released::timestamp)
                + interval '1 second' * row_number() OVER (PARTITION BY released ORDER BY score) AS time,
            model{" || ', with tools'" * tools} AS metric, {_SCORE} AS value
        FROM bhi_views.scores JOIN bhi_views.benchmarks USING (benchmark)
        WHERE {IS_CHOSEN} AND counted AND tools = {tools} AND $__timeFilter(released)
        ORDER BY time
        """,
        "time_series",
    )


def moves() -> table.Panel:
    query = f"""
        WITH days AS MATERIALIZED (
            SELECT day, time, basis,
                100 * (bhi - lag(bhi) OVER (ORDER BY day)) AS bhi_change,
                100 * (frontier - lag(frontier) OVER (ORDER BY day)) AS frontier_change
            FROM bhi_views.history
            WHERE {IS_CHOSEN}
        ), counted AS MATERIALIZED (
            SELECT model, {_SCORE} AS score, setting, tier, source, url, counts_from,
                timezone('UTC', seen)::date AS seen, tools
            FROM bhi_views.scores JOIN bhi_views.benchmarks USING (benchmark)
            WHERE {IS_CHOSEN} AND counted
        ), medians AS (
            SELECT model, tools,
                round(percentile_cont(0.5) WITHIN GROUP (ORDER BY score)::numeric, 1) || ', the median of '
                || string_agg(round(score::numeric, 1) || ' (' || source || ')', ', ' ORDER BY score DESC)
                AS median
            FROM counted
            GROUP BY model, tools
            HAVING count(DISTINCT round(score::numeric, 1)) > 1
        ), arrivals AS (
            SELECT counts_from AS day, 'reconstructed' AS basis, * FROM counted
            UNION ALL
            SELECT (
                SELECT min(day) FROM days WHERE basis = 'recorded' AND day >= seen
            ), 'recorded', * FROM counted
            WHERE seen > (SELECT min(day) FROM days WHERE basis = 'recorded')
                OR counts_from > ALL (SELECT day FROM days WHERE basis = 'reconstructed')
        )
        SELECT time AS "Day", bhi_change AS "BHI ±", frontier_change AS "Best score ±",
            model AS "Model", score AS "Score", median AS "Counts as",
            setting AS "Setting", tier AS "Run", source AS "Source",
            CASE WHEN url ~* '^https?://' THEN url END AS "Link", basis AS "Basis"
        FROM arrivals JOIN days USING (day, basis) LEFT JOIN medians USING (model, tools)
        WHERE $__timeFilter(time)
        ORDER BY day DESC, score DESC
        LIMIT 2000
    """
    return rows(
        "Scores behind each move",
        "Each score that counts today, on the day it came in, beside that whole day's changes. BHI also "
        "moves when scores are withdrawn, models leave the window or other benchmarks move; `bhi changes` "
        "tells these apart.",
        "No score came in within this time range.",
        [Sql(query)],
        {
            "Day": DAY,
            "BHI ±": POINTS,
            "Best score ±": POINTS,
            "Model": FILTERABLE + WIDE,
            "Score": POINTS,
            "Counts as": WIDE,
            "Setting": WIDE,
            "Run": width(115),
            "Source": FILTERABLE + WRAPPED + width(115),
            "Link": LINK,
            "Basis": width(115),
        },
    ).height(12)

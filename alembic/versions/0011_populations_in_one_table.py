"""One table of snapshots and one of standings for all populations, and columns for an event's subject.

It also fills in the fields that rows of earlier releases lack.
"""

import hashlib
import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

ROWS_AT_ONCE = 5000
NOT_RECORDED = "not recorded"  # Earlier releases did not store which models a cohort meant.
SUBJECT = ("benchmark", "cohort", "run", "source")
# A cohort's recorded figures were stored without those that had these values.
FIGURE_DEFAULTS = {
    "models": 0,
    "counted_models": 0,
    "judged_models": 0,
    "verdict": "healthy",
    "conditions": [],
    "reason": "",
    "forecast_declined": "",
    "level_models": [],
}
FORECAST = re.compile(r"(q\d0|p_saturated)_\d+|saturation_(earliest|likely|latest)")
# What the digest of an observation covers, each with the value that is left out of it.
CONTENT = {
    **dict.fromkeys(("model", "benchmark", "value", "unit", "stderr", "exclusion", "step")),
    **dict.fromkeys(("released", "benchmark_released", "evaluated")),
    **dict.fromkeys(("setting", "url", "family", "organization", "publisher", "copied_from", "part_of"), ""),
    **dict.fromkeys(("run", "document", "location", "printed", "note"), ""),
    "tier": "reported",
    "lower_is_better": False,
}

# Their columns and values stay, so readers keep their grants.
VIEWS = {
    "benchmarks": """
        SELECT benchmark, CAST(figures ->> 'name' AS varchar) AS name,
            CAST(coalesce(figures ->> 'domain', '') AS varchar) AS domain,
            CAST(coalesce(figures ->> 'owner', '') AS varchar) AS owner,
            CAST(figures ->> 'watched' AS boolean) AS watched, position + 1 AS position,
            figures ->> 'verdict' AS verdict,
            CAST(figures ->> 'bhi' AS float8) AS bhi,
            CAST(figures ->> 'frontier' AS float8) AS frontier,
            figures ->> 'leader' AS leader,
            CAST(figures ->> 'saturation_score' AS float8) AS saturation_score,
            CAST(figures ->> 'level' AS float8) AS level,
            CAST(figures ->> 'p_outgrown' AS float8) AS p_outgrown,
            CAST(figures ->> 'evidence_age_days' AS integer) AS evidence_age_days,
            figures ->> 'successor' AS successor
        FROM standing WHERE population = 'field'
    """,
    "history": """
        SELECT benchmark, dated.day, timezone('UTC', CAST(dated.day AS timestamp)) AS time, basis,
            rank, models, counted_models, edr, rcv, discrimination, static_headroom, projected_headroom,
            anti_saturation, impact, bhi, frontier, leader, progress, saturation_score, leader_separation,
            verdict, string_to_array(conditions, ',') AS conditions,
            level, level_low, level_high, p_outgrown, successor, signal_to_noise
        FROM (
            SELECT *, CASE basis WHEN 'recorded' THEN day + 1 ELSE least(
                lead(day) OVER (PARTITION BY benchmark, basis ORDER BY day),
                (SELECT min(day) FROM snapshot WHERE basis = 'recorded')
            ) END AS replaced
            FROM snapshot WHERE population = 'field'
        ) AS stored
        CROSS JOIN LATERAL (
            SELECT stored.day + later AS day
            FROM generate_series(
                0, least(replaced - 1, CAST(timezone('UTC', now()) AS date)) - stored.day
            ) AS later
        ) AS dated
    """,
    "forecasts": """
        SELECT benchmark, made.day AS made_on, days,
            timezone('UTC', CAST(made.day + days AS timestamp)) AS time,
            CAST(figures ->> ('q10_' || days) AS float8) AS q10,
            CAST(figures ->> ('q50_' || days) AS float8) AS q50,
            CAST(figures ->> ('q90_' || days) AS float8) AS q90,
            CAST(figures ->> ('p_saturated_' || days) AS float8) AS p_saturated
        FROM standing, unnest(ARRAY[30, 90, 180, 365]) AS days,
            (SELECT day FROM refresh ORDER BY id DESC LIMIT 1) AS made
        WHERE population = 'field' AND figures ->> ('q50_' || days) IS NOT NULL
    """,
    "events": """
        SELECT uid AS id, at AS time, about, CAST(CASE about WHEN 'service' THEN 'bhi-monitor' ELSE concat_ws(
            '/', nullif(cohort, ''), nullif(run, ''), nullif(benchmark, ''), nullif(source, '')
        ) END AS varchar) AS subject, condition, started
        FROM event
    """,
}


def upgrade() -> None:
    connection = op.get_bind()
    merge_snapshots()
    merge_standings()
    split_subjects()
    if connection.dialect.name == "postgresql":
        for name, query in VIEWS.items():
            op.execute(f"CREATE OR REPLACE VIEW bhi_views.{name} AS {query}")
    op.drop_table("benchmark")
    op.drop_table("cohort_snapshot")
    with op.batch_alter_table("event") as event:
        event.drop_index("ix_event_subject")
        event.drop_column("subject")
        for name in SUBJECT:
            event.alter_column(name, nullable=False)
        event.create_index("ix_event_subject", ["about", *SUBJECT, "condition"])

    op.execute("UPDATE delivery SET events = '[]' WHERE events IS NULL OR CAST(events AS text) = 'null'")
    with op.batch_alter_table("delivery") as delivery:
        delivery.alter_column("events", nullable=False)
    for rows in pages(statement := table("statement")):
        change(statement, [{"row": one.id, "content": {"open_weights": {}} | one.content} for one in rows])
    for rows in pages(observation := table("observation")):
        current = [{"row": one.id, "digest": digest(one)} for one in rows if one.seen_until is None]
        change(observation, current)

    leave_notes()


def leave_notes() -> None:
    connection, refresh, note = op.get_bind(), table("refresh"), table("note")
    last = connection.execute(sa.select(refresh).order_by(refresh.c.id.desc()).limit(1)).first()
    files = ["items/results.json.gz"]
    # The release of schema 0010, whose refreshes were the first to name cohorts, renamed the file.
    if last and "cohorts" not in last.settings:
        files.append("items/results.json.gz.moved")
    notes: dict[str, Any] = {"files to move in": files}
    if last:
        old = {one.name: one.value for one in connection.execute(sa.select(note))}
        newest = connection.scalar(sa.select(sa.func.max(refresh.c.day)))
        notes["recording"] = f"{old.get('recording', '')} {newest}"  # The days that are still open.
        # Nothing says how the evidence has changed since the last refresh, if it has.
        notes["overwritten"] = {"all": old.get("revision", 0)}
        if connection.scalar(sa.text("SELECT count(*) FROM recipient")):
            notes["service digests"] = last.settings
    op.execute(sa.delete(note).where(note.c.name.in_(notes)))
    op.bulk_insert(note, [{"name": name, "value": value} for name, value in notes.items()])


def table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())


def pages(of: sa.Table) -> Iterator[list[Any]]:
    """All rows in the order of their ids, a part at a time to bound memory."""
    query = sa.select(of).order_by(of.c.id).limit(ROWS_AT_ONCE)
    rows = op.get_bind().execute(query).all()
    while rows:
        yield rows
        rows = op.get_bind().execute(query.where(of.c.id > rows[-1].id)).all()


def change(of: sa.Table, rows: list[dict[str, Any]]) -> None:
    """Each has the id as `row`, and the new values."""
    if rows:
        op.get_bind().execute(sa.update(of).where(of.c.id == sa.bindparam("row")), rows)


def merge_snapshots() -> None:
    connection = op.get_bind()
    op.add_column("snapshot", sa.Column("population", sa.String(), nullable=False, server_default="field"))
    op.add_column("snapshot", sa.Column("definition", sa.String(), nullable=False, server_default=""))
    op.execute("UPDATE snapshot SET judged_models = counted_models WHERE judged_models IS NULL")
    old_key = sa.inspect(connection).get_pk_constraint("snapshot")["name"] or "snapshot_pkey"
    with op.batch_alter_table("snapshot", naming_convention={"pk": "snapshot_pkey"}) as batch:
        batch.drop_constraint(old_key, type_="primary")
        batch.create_primary_key("snapshot_pkey", ["population", "benchmark", "basis", "day", "definition"])
        batch.alter_column("population", server_default=None)
        batch.alter_column("definition", server_default=None)
        batch.alter_column("judged_models", nullable=False)

    snapshot, old = table("snapshot"), table("cohort_snapshot")
    for day in connection.scalars(sa.select(old.c.day).distinct()).all():
        rows = []
        for one in connection.execute(sa.select(old).where(old.c.day == day)):
            row = FIGURE_DEFAULTS | one.figures
            row |= {
                "population": one.cohort,
                "definition": NOT_RECORDED,
                "basis": "recorded",
                "day": day,
                "conditions": ",".join(row["conditions"]),
                "newest_release": (released := row.get("newest_release")) and date.fromisoformat(released),
            }
            rows.append({column.name: row.get(column.name) for column in snapshot.c})
        connection.execute(sa.insert(snapshot), rows)


def merge_standings() -> None:
    standing = op.create_table(
        "standing",
        sa.Column("population", sa.String(), primary_key=True),
        sa.Column("benchmark", sa.String(), primary_key=True),
        sa.Column("definition", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("figures", sa.JSON(), nullable=False),
        sa.Column("background", sa.JSON(), nullable=False),
    )
    connection, cohorts = op.get_bind(), table("cohort_snapshot")
    of_field = sa.select(table("benchmark")).order_by("position")
    of_cohorts = sa.select(cohorts).where(cohorts.c.position.is_not(None)).order_by("cohort", "position")
    found = [("field", "", one.id, one) for one in connection.execute(of_field)]
    found += [(one.cohort, NOT_RECORDED, one.benchmark, one) for one in connection.execute(of_cohorts)]
    rows = [
        {
            "population": population,
            "benchmark": benchmark,
            "definition": words,
            "position": position,
            "figures": without_short_forecast(with_judged_models(one.figures)),
            "background": one.details,
        }
        for position, (population, words, benchmark, one) in enumerate(found)
    ]
    op.bulk_insert(standing, rows)


def with_judged_models(figures: dict[str, Any]) -> dict[str, Any]:
    """Before the field was told apart from the user's own models, every counted model was judged."""
    if "counted_models" in figures and figures.get("judged_models") is None:
        return figures | {"judged_models": figures["counted_models"]}
    return figures


def without_short_forecast(figures: dict[str, Any]) -> dict[str, Any]:
    """A forecast without the year ahead cannot be completed. The day's snapshot keeps it."""
    if figures.get("q50_30") is None or figures.get("q50_365") is not None:
        return figures
    kept = {name: value for name, value in figures.items() if not FORECAST.fullmatch(name)}
    return kept | {"forecast_declined": "The first refresh since the upgrade has yet to make one."}


def split_subjects() -> None:
    for name in SUBJECT:
        op.add_column("event", sa.Column(name, sa.String()))
    runs: dict[str, dict[str, str]] = {}

    def names_in(event: Any) -> dict[str, str]:
        if event.about == "cohort":
            return dict(zip(("cohort", "benchmark"), event.subject.split("/", 1), strict=True))
        if event.about == "run":
            # Either name may hold a slash. A withdrawal gives neither, but follows an event that does.
            if "family" in event.evidence:
                runs[event.subject] = {
                    "run": event.evidence["family"],
                    "benchmark": event.evidence["benchmark"],
                }
            return runs[event.subject]
        return {} if event.about == "service" else {event.about: event.subject}

    blank = dict.fromkeys(SUBJECT, "")
    for rows in pages(event := table("event")):
        change(
            event,
            [
                {"row": one.id, "evidence": with_judged_models(one.evidence)} | blank | names_in(one)
                for one in rows
            ],
        )


def digest(observation: Any) -> str:
    """What `content_digest` gives for the row that the observation was made from."""
    stated = {name: value for name in CONTENT if (value := getattr(observation, name)) != CONTENT[name]}
    for name in stated.keys() & {"value", "stderr"}:
        stated[name] += 0.0
    text = "\n".join(f"{name}={stated[name]}" for name in sorted(stated))
    return hashlib.blake2b(ascii((text,)).encode(), digest_size=12).hexdigest()

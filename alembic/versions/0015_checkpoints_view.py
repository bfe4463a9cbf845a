"""A view of the active training runs' curves, on PostgreSQL only. The next refresh fills it."""

from alembic import op

revision = "0015"
down_revision = "0014"

CHECKPOINTS = """
    SELECT curve.family, curve.benchmark, curve.name, curve.is_loss, curve.axis,
        CAST(point ->> 0 AS bigint) AS place, point ->> 1 AS checkpoint,
        CAST(point ->> 2 AS float8) AS score, CAST(point ->> 3 AS boolean) AS regression
    FROM note,
        json_to_recordset(note.value)
            AS curve (family text, benchmark text, name text, is_loss boolean, axis text, points json),
        json_array_elements(curve.points) AS point
    WHERE note.name = 'training curves'
"""


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(f"CREATE OR REPLACE VIEW bhi_views.checkpoints AS {CHECKPOINTS}")

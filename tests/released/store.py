"""The stores and backups that releases wrote, by schema, and the day on which the tests open each."""

import lzma
import os
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from unittest import mock

import sqlalchemy as sa
import time_machine
from alembic import command
from alembic.config import Config

from tests.support.product import bhi, web_client
from tests.support.servers import Site

STORES = Path(__file__).parent / "stores"
LAST_RECORDED_DAY = {"0003": date(2026, 3, 5), "0010": date(2026, 3, 8)}
# No command shows all that these tables hold. The others are caches, or are read through `kept_facts`.
RECORDS = "observation run reply reply_body document hold decision"


def unpack(schema, name, folder):
    file = folder / name
    file.write_bytes(lzma.decompress((STORES / schema / f"{name}.xz").read_bytes()))
    return file


def copy_to_postgresql(schema, file, url):
    """At the old schema. A restore migrates in SQLite, so only this runs migrations on rows in PostgreSQL."""
    engine = sa.create_engine(url.replace("postgresql", "postgresql+psycopg", 1), poolclass=sa.NullPool)
    with engine.begin() as target, closing(sqlite3.connect(file)) as source:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(Path(__file__).parents[2] / "alembic"))
        command.upgrade(config, schema)
        target.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")
        tables = sa.MetaData()
        tables.reflect(target, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            columns = ", ".join(f'"{column.name}"' for column in table.columns)
            with target.connection.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
                for row in source.execute(f"SELECT {columns} FROM {table.name}"):
                    copy.write_row(row)
            if "id" in table.c and isinstance(table.c.id.type, sa.Integer):
                sequence = sa.func.pg_get_serial_sequence(table.name, "id")
                target.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))


def records_in(file, columns=None):
    """The rows of each table, and the names of its columns."""
    rows, found = {}, {}
    with closing(sqlite3.connect(file)) as store:
        for table in RECORDS.split():
            cursor = store.execute(f"SELECT {columns[table] if columns else '*'} FROM {table}")
            # A digest follows from the other columns, and has its own test.
            found[table] = ", ".join(f'"{one[0]}"' for one in cursor.description if one[0] != "digest")
            rows[table] = set(store.execute(f"SELECT {found[table]} FROM {table}"))
    return rows, found


def webhook(receiver):
    """The variable that makes `receiver` the target named team."""
    receiver.routes["/"] = b""
    return {"BHI_NOTIFY__TARGETS__TEAM__URL": receiver.url.replace("http", "json") + "/"}


@contextmanager
def next_morning(schema, folder, **variables):
    """Makes `folder` the home, with the store's settings, and stops the clock. Gives the target's server."""
    (folder / "bhi.toml").write_bytes((STORES / schema / "bhi.toml").read_bytes())
    (folder / "mirror").mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("BHI_")}
    environment |= {"BHI_HOME": str(folder), "BHI_MIRROR": str(folder / "mirror"), "COLUMNS": "160"}
    morning = datetime.combine(LAST_RECORDED_DAY[schema] + timedelta(1), time(8), UTC)
    with (
        closing(Site()) as receiver,
        mock.patch.dict(os.environ, environment | webhook(receiver) | variables, clear=True),
        time_machine.travel(morning, tick=False),
    ):
        yield receiver


def events(**parameters):
    with web_client() as client:
        return client.get("/api/v1/events", params=parameters).raise_for_status().json()


def only(fields, rows):
    return [{key: row[key] for key in fields.split()} for row in rows]


def kept_facts(schema):
    """What the commands say of the past, which no later method may change."""
    last_day = LAST_RECORDED_DAY[schema]
    recorded = ("--basis", "recorded", "--to", last_day)
    scores = sorted(bhi("scores"), key=lambda row: row["id"])
    facts = {
        "scores": only("id source printed_model printed_benchmark value first_seen", scores),
        "rejected": only("id counted", bhi("scores", "--benchmark", "Compass", "--model", "sable-6")),
        "decisions": bhi("review", "--decided"),
        "held": only("id", [item for item in bhi("review") if item["kind"] == "held run"]),
        "mutes": bhi("alerts", "mutes"),
        "events": only("id at name benchmark cohort condition started evidence", events(as_of=last_day)),
        "deliveries": bhi("alerts", "deliveries"),
    }
    if schema == "0003":
        return facts | {"history": bhi("history", "Abacus", "Helpdesk", "Quill", "Sprout", *recorded)}
    questions = sorted(bhi("items", "audit", "Quill"), key=lambda row: row["item_id"])
    return facts | {
        "history": bhi("history", *recorded),
        "history of small": bhi("history", "--cohort", "small", *recorded),
        "history of open": bhi("history", "--cohort", "open", *recorded),
        "events of small": only("id", events(cohort="small", as_of=last_day)),
        "runs": only("family benchmark checkpoint step score regression", bhi("runs")),
        "public marks": only("source public scores", [row for row in bhi("sources") if row["imported"]]),
        "resolved scores": only("id benchmark model tier", scores),
        "saved results": bhi("items", "suites"),
        "questions": only("item_id models pass_rate other_answer", questions),
        "audit": only("confirmed dismissed", [bhi("items", "audit", "Quill", "--summary")]),
        "ceiling": only("ceiling", [bhi("show", "Quill")["facts"]]),
        "saved suite": sorted(row["benchmark"] for row in bhi("watched")),
        "announcements": bhi("rising", "--announced"),
    }

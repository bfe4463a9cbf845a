"""What users stored under any earlier schema opens in this release."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command

from monitor import clock
from monitor.store import Subject, events, migrations
from monitor.store.database import Store
from tests.operations.watching import dump, execute, store_at, with_older_shapes
from tests.support.product import HEALTHY, SATURATED, bhi, board, home, import_rows, run_bhi, start_with_rows

pytestmark = pytest.mark.usefixtures("real_migrations")
SCHEMAS = migrations.revisions()
SET_BY_0011 = ("overwritten", "recording")


@pytest.fixture(scope="module")
def used():
    """The `rows` and `ranking` of one used store, which the first test that needs them fills in."""
    return {}


@pytest.fixture
def rows(used, board_only):
    """A used store's rows, with a correction, a held run, a decision, events and kept replies among them."""
    if not used:
        for scores in (SATURATED, [*SATURATED[:-1], 0.97], HEALTHY):
            board_only.show(board("quiz", scores))
            bhi("collect")
        import_rows(board("own", HEALTHY))
        used.update(rows=with_older_shapes(dump()), ranking=bhi("rank"))
    return used["rows"]


def assert_holds(stored):
    now = with_older_shapes(dump())
    for table, rows in stored.items():
        found = [{name: row[name] for name in rows[0]} for row in now[table]]
        if table == "note":
            found, rows = ([row for row in one if row["name"] not in SET_BY_0011] for one in (found, rows))
        assert found == rows


def schema_at(url):
    with closing(Store(url)) as store, store.read() as transaction:
        return migrations.schema_of(transaction.connection())


@pytest.mark.parametrize("schema", SCHEMAS)
def test_a_store_of_any_schema_opens_whole_and_matches_the_models(
    rows, used, schema, database_url, monkeypatch
):
    stored = store_at(database_url, schema, rows)
    monkeypatch.setenv("BHI_DATABASE_URL", database_url)
    assert bhi("rank") == used["ranking"]
    assert_holds(stored)
    with closing(Store(database_url)) as store, store.write() as transaction:
        assert migrations.is_current(transaction.connection())
        command.check(migrations._config(transaction.connection()))


@pytest.mark.slow
@pytest.mark.parametrize("schema", SCHEMAS[:-1])
def test_an_old_store_is_backed_up_as_it_is_and_restores_later(rows, used, schema, database_url, monkeypatch):
    stored = store_at(database_url, schema, rows)
    monkeypatch.setenv("BHI_DATABASE_URL", database_url)
    bhi("backup", file := home() / "old.backup")
    written = file.read_bytes()
    with closing(sqlite3.connect(file)) as backup:
        assert backup.execute("SELECT * FROM alembic_version").fetchall() == [(schema,)]
    assert schema_at(database_url) == schema

    monkeypatch.setenv("BHI_DATABASE_URL", f"sqlite:///{home()}/new.sqlite")
    bhi("restore", file)
    assert bhi("rank") == used["ranking"]
    assert_holds(stored)
    assert file.read_bytes() == written


def test_subjects_that_were_joined_by_a_slash_are_split_and_read_as_before(database_url):
    joined = [
        ("run", "acme/orion/mmlu/stem", {"family": "acme/orion", "benchmark": "mmlu/stem"}),
        ("run", "acme/orion/mmlu/stem", {"withdrawn": True}),
        ("cohort", "small/mmlu/stem", {}),
        ("benchmark", "mmlu/stem", {}),
        ("source", "board", {}),
        ("service", "bhi-monitor", {}),
    ]
    common = {"at": clock.now(), "condition": "stale", "started": True}
    rows = [
        common | {"id": at, "uid": str(at), "about": about, "subject": subject, "evidence": evidence}
        for at, (about, subject, evidence) in enumerate(joined, 1)
    ]
    store_at(database_url, "0010", {"event": rows})
    with closing(Store(database_url)) as store:
        store.migrate()
        with store.read() as transaction:
            found = events.after(transaction, 0)
            matches = [len(events.recent(transaction, subject=subject)) for _, subject, _ in joined]
            if not store.sqlite_file:
                viewed = transaction.scalars(sa.text("SELECT subject FROM bhi_views.events ORDER BY id"))
                assert list(viewed) == [row["subject"] for row in rows]
    assert [event.subject for event in found] == [
        *[Subject("mmlu/stem", run="acme/orion")] * 2,
        Subject("mmlu/stem", cohort="small"),
        Subject("mmlu/stem"),
        Subject(source="board"),
        Subject(),
    ]
    assert [(event.subject.about, str(event.subject)) for event in found] == [one[:2] for one in joined]
    assert matches == [2, 2, 1, 4, 1, 1]


def test_a_store_from_a_newer_release_is_refused_and_left_alone(either_database):
    start_with_rows(board("quiz", HEALTHY))
    execute("UPDATE alembic_version SET version_num = '9999'")
    before = dump()
    for arguments in (["rank"], ["collect"], ["backup", home() / "file"]):
        result = run_bhi(*arguments)
        assert result.code == 1
        assert "newer release" in result.err
    assert dump() == before


def test_a_migration_that_fails_leaves_the_old_schema(database_url):
    store_at(database_url, SCHEMAS[0], {})
    execute(
        "CREATE TABLE recipient (x INTEGER)", database_url
    )  # In the way of the last table of schema 0002.
    with closing(Store(database_url)) as store:
        with pytest.raises(Exception, match="already exists"):
            store.migrate()
        with store.read() as transaction:
            assert "delivery" not in sa.inspect(transaction.connection()).get_table_names()
    assert schema_at(database_url) == SCHEMAS[0]


def test_services_that_start_together_migrate_once(database_url):
    def migrate(_):
        with closing(Store(database_url)) as store:
            store.migrate()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(migrate, range(4)))
    assert schema_at(database_url) == SCHEMAS[-1]


def test_any_folder_can_be_the_home(tmp_path, monkeypatch):
    monkeypatch.setenv("BHI_HOME", str(folder := tmp_path / "50%20 of? #1 é"))
    import_rows(board("quiz", HEALTHY))
    assert (folder / "bhi.sqlite").exists()

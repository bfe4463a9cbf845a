"""A fault of an idle service is noticed, and real Prometheus and Alertmanager make one notification of it."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from datetime import timedelta

import psycopg
import pytest

from monitor import clock
from monitor.ops import timing
from monitor.store import Store, check_writing, database, leadership
from tests.operations.watching import dump, execute, metric, only_configured
from tests.support.product import (
    HEALTHY,
    bhi,
    board,
    home,
    serving,
    start_with_replies,
    web_client,
    write_settings,
)
from tests.support.prometheus import alertmanager, prometheus
from tests.support.servers import wait_for


@pytest.fixture
def on_sqlite(small_disk, monkeypatch):
    file = small_disk[0] / "bhi.sqlite"
    monkeypatch.setenv("BHI_DATABASE_URL", f"sqlite:///{file}")
    return file


@pytest.fixture
def on_postgresql(postgres, monkeypatch):
    """The owner's connection."""
    monkeypatch.setenv("BHI_DATABASE_URL", url := postgres.new_database())
    with psycopg.connect(url, autocommit=True) as owner:
        yield owner


@contextmanager
def between(connection, first, last):
    connection.execute(first)
    try:
        yield
    finally:
        connection.execute(last)


@pytest.fixture
def full_disk(on_sqlite, small_disk):
    folder, full = small_disk
    if not os.path.ismount(folder):
        pytest.skip("cannot mount a small disk here")
    return full


@pytest.fixture
def full_tablespace(full_disk, small_disk, on_postgresql):
    name, place = on_postgresql.info.dbname, small_disk[0] / "tables"
    place.mkdir()
    shutil.chown(place, "nobody")
    on_postgresql.execute(f"CREATE TABLESPACE {name} LOCATION '{place}'")
    on_postgresql.execute(f"ALTER DATABASE {name} SET default_tablespace = {name}")
    yield full_disk
    # A checkpoint that misses the disk's files would stop the server.
    on_postgresql.execute("DROP SCHEMA public, bhi_views CASCADE")
    on_postgresql.execute(f"DROP TABLESPACE {name}")


@pytest.fixture
def read_only_file(on_sqlite):
    @contextmanager
    def fault():
        as_root = os.geteuid() == 0  # Whom the mode does not bind.
        tool, on, off = ("chattr", "+i", "-i") if as_root else ("chmod", "-w", "u+w")
        if subprocess.run([tool, on, on_sqlite]).returncode:
            pytest.skip("cannot make a file read-only here")
        try:
            yield
        finally:
            subprocess.run([tool, off, on_sqlite], check=True)

    return fault


@pytest.fixture
def locked_file(on_sqlite, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.2)
    with closing(sqlite3.connect(on_sqlite, timeout=60)) as other:
        yield lambda: between(other, "BEGIN IMMEDIATE", "ROLLBACK")


@pytest.fixture
def read_only_database(on_postgresql):
    setting = f"ALTER DATABASE {on_postgresql.info.dbname} SET default_transaction_read_only"
    return lambda: between(on_postgresql, f"{setting} = on", f"{setting} = off")


@pytest.fixture
def locked_table(on_postgresql):
    return lambda: between(on_postgresql, "BEGIN; LOCK observation IN SHARE MODE", "ROLLBACK")


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault",
    ["full_disk", "read_only_file", "locked_file", "full_tablespace", "read_only_database", "locked_table"],
)
def test_a_store_that_takes_no_writes_is_noticed_with_nothing_due(
    fault, request, board_only, start, monkeypatch
):
    monkeypatch.setattr(timing, "WRITE_CHECK", timedelta(seconds=0.5))
    fault = request.getfixturevalue(fault)
    board_only.show(board("quiz", HEALTHY))
    with start() as running:
        running.wait_for_frontier(0.54)
        with fault():
            wait_for(lambda: running.metric("store_writable") == 0, "the fault to show", 30)
            assert (running.metric("store_up"), running.metric("store_waiting_runs")) == (1, 0)
            assert "does not take new scores" in running.not_ready()
        wait_for(lambda: running.metric("store_writable") and not running.not_ready(), "the recovery")


def test_the_check_leaves_the_store_as_it_was(either_database, board_only):
    start_with_replies(board_only, board("quiz", HEALTHY))
    before = dump()
    check_writing(either_database)
    check_writing(either_database)
    assert dump() == before


def test_a_role_that_may_only_change_rows_can_write(on_postgresql, service):
    role = on_postgresql.info.dbname
    on_postgresql.execute(f"CREATE ROLE {role} LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
    check_writing(url := os.environ["BHI_DATABASE_URL"].replace("postgres@", f"{role}@"))
    on_postgresql.execute(f"REVOKE INSERT, UPDATE, DELETE ON observation FROM {role}")
    with pytest.raises(database.StoreError, match="permission denied for table observation"):
        check_writing(url)


def test_a_fault_is_muted_by_its_alerts_name(board_only):
    bhi("alerts", "mute", "DeliveryFailing", "--until", clock.today() + timedelta(1))
    with web_client() as client:
        assert metric(client.get("/metrics").text, "condition_muted", condition="delivery_failing") == 1


@pytest.fixture
def watched(site, tmp_path):
    """Runs `bhi serve` under Prometheus, whose minutes are seconds. Gives a check of the next message."""
    site.routes |= {f"/{name}": b"" for name in ("tickets", "operations", "watchdog")}
    expected = []

    def told():
        posts = [json.loads(one.body) for one in list(site.requests) if one.path == "/operations"]
        return [(one["labels"]["alertname"], one["status"]) for post in posts for one in post["alerts"]]

    def next_is(alert, status):
        expected.append((alert, status))
        wait_for(lambda: len(told()) >= len(expected), f"{alert} to be {status}")
        assert told() == expected

    @contextmanager
    def watching():
        with (
            serving() as running,
            alertmanager(tmp_path, site.url) as manager,
            prometheus(tmp_path, running.port, alertmanager=manager, hurried=True),
        ):
            yield next_is

    return watching


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["full_disk", "read_only_database"])
def test_a_store_that_takes_no_writes_makes_one_notification(fault, request, board_only, watched):
    fault = request.getfixturevalue(fault)
    start_with_replies(board_only, board("quiz", HEALTHY))
    with watched() as next_is:
        with fault():
            next_is("StoreUnwritable", "firing")
        next_is("StoreUnwritable", "resolved")


@pytest.mark.slow
def test_each_other_fault_makes_one_notification_and_ends(board_only, site, watched):
    target = f'[notify.targets.team]\nurl = "{site.url.replace("http", "json")}/refused"\n'
    start_with_replies(board_only, board("quiz", HEALTHY))
    write_settings(board_only.settings(only_configured() + target))
    with closing(leadership(Store(f"sqlite:///{home()}/bhi.sqlite"))) as lead:
        assert lead.claim()
        with watched() as next_is:
            next_is("NoLeader", "firing")
            lead.close()
            next_is("NoLeader", "resolved")

            next_is("DeliveryFailing", "firing")
            write_settings(board_only.settings(only_configured()))
            next_is("DeliveryFailing", "resolved")

            write_settings("[oops")
            next_is("SettingsBroken", "firing")
            write_settings(board_only.settings(only_configured()))
            next_is("SettingsBroken", "resolved")

            execute("CREATE TRIGGER fails BEFORE INSERT ON refresh BEGIN SELECT raise(ABORT, 'no'); END")
            write_settings(board_only.settings(only_configured() + "[thresholds]\nsaturated = 0.95"))
            next_is("RefreshFailing", "firing")
            execute("DROP TRIGGER fails")
            next_is("RefreshFailing", "resolved")

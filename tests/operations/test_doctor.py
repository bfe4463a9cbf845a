import json
import logging
from datetime import timedelta

import pytest
import time_machine

from monitor import clock
from monitor.alerts.notifier import send_now
from monitor.ops import serve
from monitor.service import open_service
from monitor.store import migrations
from tests.operations.watching import dump, execute, only_configured, store_at
from tests.support.product import HEALTHY, bhi, board, home, run_bhi, write_settings
from tests.support.servers import free_port


def doctor():
    """What is not in order, by check. The exit status says whether any of it is a problem."""
    result = run_bhi("doctor", "--format", "json")
    assert "hunter2" not in result.out + result.err
    findings = [one for one in json.loads(result.out) if one["status"] != "ok" and one["check"] != "disk"]
    assert all(one["remedy"] for one in findings)
    assert result.code == any(one["status"] == "problem" for one in findings)
    return {one["check"]: f"{one['status']}: {one['found']} {one['remedy']}" for one in findings}


@pytest.fixture
def collected(board_only):
    board_only.show(board("quiz", HEALTHY, first=clock.today() - timedelta(days=180)))
    bhi("collect")
    return board_only


def test_a_sound_installation_passes_and_is_left_alone(either_database, collected):
    before = dump()
    assert doctor() == {}
    assert "ok       source board: 12 scores" in run_bhi("doctor").out
    assert (dump(), collected.fetches()) == (before, 1)


def test_before_the_first_run_it_creates_nothing(board_only):
    assert doctor()["database"].startswith("warning: No store")
    assert [file.name for file in home().iterdir()] == ["bhi.toml"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("token = hunter2", "not valid TOML"),
        ("tokne = 'hunter2'", "no such setting"),
        ("[sources.epoch]\ncron = 'often'", "bad cron"),
        ("[benchmarks.quiz]\nchance = 2", "[benchmarks.quiz] chance"),
    ],
)
def test_broken_settings(settings, complaint):
    write_settings(settings)
    assert complaint in doctor()["settings"]


def test_a_misspelt_variable(monkeypatch):
    monkeypatch.setenv("BHI_READ_TOKNE", "hunter2")
    assert "Did you mean BHI_READ_TOKEN?" in doctor()["settings"]


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("postgresql://postgres:hunter2@127.0.0.1:{closed}/bhi", "Check that the database is running"),
        ("postgresql://postgres:hunter2@127.0.0.1:{port}/missing", "createdb"),
        ("postgresql://nobody@127.0.0.1:{port}/postgres?password=hunter2", "user and password"),
        ("postgresql://postgres:hunter2@127.0.0.1:{port}/postgres?colour=red", "colour"),
        ("postgresql://postgres:x@hunter2@127.0.0.1:{port}/postgres", "%40"),
        ("hunter2", "must look like"),
    ],
)
def test_a_database_that_cannot_be_reached(postgres, monkeypatch, url, advice):
    monkeypatch.setenv("BHI_DATABASE_URL", url.format(closed=free_port(), port=postgres.port))
    assert advice in doctor()["database"]


def test_a_user_who_may_not_write(postgres, monkeypatch):
    execute(
        "CREATE ROLE onlooker LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC",
        url := postgres.new_database(),
    )
    monkeypatch.setenv("BHI_DATABASE_URL", url.replace("postgres@", "onlooker@"))
    assert "Let this user write" in doctor()["database"]


def test_an_old_a_newer_and_a_damaged_store():
    file = home() / "bhi.sqlite"
    store_at(f"sqlite:///{file}", migrations.revisions()[0], {})
    assert "bhi backup" in doctor()["database"]
    execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer release" in doctor()["database"]
    execute("UPDATE alembic_version SET version_num = '0001'")
    file.write_bytes(file.read_bytes()[:-4096] + b"x" * 4096)
    assert "`bhi restore` a backup" in doctor()["database"]


@pytest.mark.parametrize("mirror", ["/no/such/folder", "http://me:hunter2@127.0.0.1:{closed}"])
def test_a_mirror_that_cannot_be_read(monkeypatch, mirror):
    monkeypatch.setenv("BHI_MIRROR", mirror.format(closed=free_port()))
    assert doctor()["mirror"].startswith("problem")


def test_sources_that_are_overdue_held_or_failing(collected):
    with time_machine.travel(clock.now() + timedelta(days=2)):
        assert "overdue" in doctor()["source board"]
    collected.show(board("quiz", HEALTHY[:2]))
    bhi("collect")
    assert "bhi review" in doctor()["source board"]
    collected.show((403, {}, b""))
    run_bhi("collect")
    assert "problem: Failed runs in a row: 1. cannot read" in doctor()["source board"]


def test_targets_that_are_misspelt_or_failing(collected, site):
    site.routes["/hunter2"] = (500, {}, b"")
    hook = site.url.replace("http", "json")
    targets = f'[notify.targets]\nodd.url = "nothing://hunter2"\nhook.url = "{hook}/hunter2"'
    write_settings(collected.settings(only_configured()) + targets)
    found = doctor()
    assert (list(found), "does not understand" in found["target odd"]) == (["target odd"], True)
    assert not any(request.method == "POST" for request in site.requests)
    send_now(open_service())
    assert "status 500" in doctor()["target hook"]


def test_text_from_a_source_cannot_forge_a_line_of_the_log():
    record = logging.makeLogRecord({"msg": "a\nERROR \x1b[2Jb", "source": "board"})
    assert serve._PlainLines().format(record) == "a ERROR  [2Jb"
    assert (
        json.loads(serve._JsonLines().format(record)).items()
        >= {"message": record.msg, "source": "board"}.items()
    )

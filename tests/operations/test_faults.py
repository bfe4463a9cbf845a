"""The service recovers by itself, and /readyz and the metrics tell the truth meanwhile."""

import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from functools import partial

import pytest

from collectors.fetch import Fetcher
from collectors.transfer import Limits
from monitor.errors import UserError
from monitor.ingest import collect
from monitor.ops.worker import Worker
from monitor.store import database
from tests.operations.watching import Held, dump, execute, metric, only_configured, outcomes
from tests.support.product import HEALTHY, Board, bhi, board, home, serving, write_settings
from tests.support.servers import wait_for

BETTER = board("quiz", [*HEALTHY, 0.6])


@pytest.fixture
def second_run(board_only):
    """Collects once, and gives the reply to a second run, which falls due at the start."""

    def prepare():
        board_only.show(board("quiz", HEALTHY))
        bhi("collect")
        execute("UPDATE source SET last_attempt = NULL")
        board_only.show(reply := Held(BETTER))
        return reply

    return prepare


def assert_waits_and_says_so(running):
    wait_for(lambda: running.metric("store_waiting_runs") == 1, "the waiting run")
    assert "does not take new scores" in running.not_ready()
    assert running.metric("source_scores") == 12
    assert running.metric("benchmark_frontier_ratio") == 0.54
    assert running.client.get("/healthz").status_code == 200


def assert_recovers_with_no_new_fetch(running, source):
    running.wait_for_frontier(0.6)
    assert running.metric("store_waiting_runs") == 0
    assert (source.fetches(), outcomes()) == (2, ["ok", "ok"])


@pytest.mark.slow
def test_a_full_disk(board_only, second_run, small_disk, start, monkeypatch):
    folder, full = small_disk
    monkeypatch.setenv("BHI_DATABASE_URL", f"sqlite:///{folder}/bhi.sqlite")
    reply = second_run()
    with start() as running:
        wait_for(reply.asked.is_set, "the download")
        with closing(sqlite3.connect(folder / "bhi.sqlite", timeout=60)) as other:
            other.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Leaves no room in the log to write over.
        with full():
            reply.let_go.set()
            assert_waits_and_says_so(running)
        assert_recovers_with_no_new_fetch(running, board_only)


@pytest.mark.slow
def test_sqlite_locked_by_another_program(board_only, second_run, start, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.2)
    reply = second_run()
    holder = (
        "import sqlite3, sys; held = sqlite3.connect(sys.argv[1], timeout=60); "
        "held.execute('BEGIN EXCLUSIVE'); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", holder, home() / "bhi.sqlite"]
    with start() as running:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
            assert other.stdout.readline()
            reply.let_go.set()
            assert_waits_and_says_so(running)
        assert_recovers_with_no_new_fetch(running, board_only)


def test_postgresql_restarted_in_the_middle_of_a_download(
    board_only, second_run, postgres, start, monkeypatch
):
    monkeypatch.setenv("BHI_DATABASE_URL", postgres.new_database())
    reply = second_run()
    with start() as running:
        wait_for(reply.asked.is_set, "the download")
        running.wait_for_frontier(0.54)
        postgres.stop()
        try:
            wait_for(lambda: running.metric("scheduler_leading") == 0, "the lead to be given up")
            assert "database cannot be used" in running.not_ready()
            assert running.metric("store_up") == 0
            assert running.metric("benchmark_frontier_ratio") == 0.54
            assert running.client.get("/healthz").status_code == 200
            reply.let_go.set()
        finally:
            postgres.start()
        running.wait_for_frontier(0.6)
        assert (running.metric("store_up"), running.metric("scheduler_leading")) == (1, 1)
    assert outcomes() == ["ok", "ok"]


def test_a_service_that_starts_before_its_database_waits_for_it(board_only, postgres, monkeypatch):
    monkeypatch.setenv("BHI_DATABASE_URL", postgres.new_database())
    board_only.show(board("quiz", HEALTHY))
    with ExitStack() as stack:
        postgres.stop()
        try:
            running = stack.enter_context(serving(until="/healthz"))
            reply = running.get("/readyz")
            assert (reply.status_code, "waits for it" in reply.json()["reason"]) == (503, True)
            assert (running.get("/").status_code, metric(running.get("/metrics").text, "store_up")) == (
                503,
                0,
            )
        finally:
            postgres.start()
        wait_for(lambda: running.answers("/readyz"), "readiness")
        assert metric(running.get("/metrics").text, "benchmark_frontier_ratio") == 0.54
        assert "Check that the database is running" in running.log()
        assert "Anyone who can connect can read every score" in running.log()
        assert "Traceback" not in running.log()


@pytest.mark.slow
def test_a_source_that_drips_for_ever_fails_alone(board_only, site, start, monkeypatch):
    def drip():
        while True:
            yield b"x"
            time.sleep(0.05)

    monkeypatch.setattr(collect, "Fetcher", partial(Fetcher, limits=Limits(deadline_seconds=3)))
    dripping = Board(site, "dripping")
    write_settings(dripping.settings() + board_only.settings(only_configured()))
    dripping.show(lambda _: (200, {}, drip()))
    board_only.show(board("quiz", HEALTHY))
    with start() as running:
        running.wait_for_frontier(0.54)
        wait_for(lambda: running.metric("source_up", source="dripping") == 0, "the failure")
        assert running.metric("source_last_success_timestamp_seconds", source="dripping") is None
    assert (
        "took over 3 seconds"
        in bhi("sources")[[one["source"] for one in bhi("sources")].index("dripping")]["reason"]
    )


@pytest.mark.slow
def test_a_slow_source_holds_up_no_other_source_upload_or_scrape(
    either_database, board_only, site, start, monkeypatch
):
    monkeypatch.setenv("BHI_TOKEN", "sesame")
    slow = Board(site, "slow")
    write_settings(slow.settings() + board_only.settings(only_configured()))
    slow.show(reply := Held(board("exam", HEALTHY)))
    board_only.show(board("quiz", HEALTHY))
    with start() as running:
        wait_for(reply.asked.is_set, "the slow download")
        wait_for(lambda: running.metric("source_scores", source="board") == 12, "the quick source")
        score = {"model": "ours", "benchmark": "quiz", "score": 0.57}
        upload = running.client.post(
            "/api/v1/scores", json=[score], headers={"Authorization": "Bearer sesame"}
        )
        assert upload.is_success, upload.text
        assert outcomes("slow") == []
        reply.let_go.set()
        running.wait_for_frontier(0.54, "exam")
    assert len(dump()["observation"]) == 25


@pytest.mark.slow
def test_a_refresh_that_fails_is_shown_and_tried_again(board_only, start, monkeypatch):
    def fail(*_):
        raise UserError("its process ended with status -9")

    board_only.show(board("quiz", HEALTHY))
    with start() as running:
        running.wait_for_frontier(0.54)
        with monkeypatch.context() as patch:
            patch.setattr(Worker, "_refresh_in_child", fail)
            write_settings(board_only.settings(only_configured() + "[thresholds]\nsaturated = 0.95"))
            wait_for(lambda: "refresh failed" in running.not_ready(), "the failure to show")
            assert (running.metric("refresh_up"), running.metric("benchmark_frontier_ratio")) == (0, 0.54)
        wait_for(lambda: running.metric("refresh_up") and not running.not_ready(), "the next try")

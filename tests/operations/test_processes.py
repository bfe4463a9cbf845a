"""Real `bhi serve` processes: replicas, signals, and the process that rescores."""

import json
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import pytest

from monitor.ops.worker import Worker
from tests.operations.watching import Held, dump, execute, metric, outcomes
from tests.support.product import (
    HEALTHY,
    Running,
    bhi,
    board,
    home,
    run_bhi,
    serving,
    write_settings,
)
from tests.support.servers import wait_for
from trials import kill

pytestmark = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux")

IN_A_PROCESS = Worker._refresh_in_child


def leads(replica):
    return replica.answers("/healthz") and metric(replica.get("/metrics").text, "scheduler_leading") == 1


def rescorer_of(running):
    """The id of the service's child, once it has one."""

    def children():
        found = (Path("/proc") / str(running.process.pid)).glob("task/*/children")
        with suppress(OSError):
            return [
                pid
                for file in found
                for pid in file.read_text().split()
                if b"collectors.child" in command_of(pid)
            ]
        return []

    return int(wait_for(children, "the process that rescores")[0])


def command_of(pid):
    """Empty once the process has ended."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    return b""


@pytest.mark.slow
def test_replicas_run_each_job_once_and_one_takes_over_from_a_dead_leader(either_database, board_only):
    board_only.show(board("quiz", HEALTHY))
    bhi("collect")
    with ExitStack() as stack:
        replicas = [Running() for _ in range(2 if either_database.startswith("sqlite") else 3)]
        for replica in replicas:
            stack.callback(replica.stop)
        wait_for(
            lambda: all(one.answers("/readyz") for one in replicas) and any(map(leads, replicas)), "all", 300
        )
        for runs in (2, 3):
            (leader,) = wait_for(lambda: list(filter(leads, replicas)), "a leader")
            execute("UPDATE source SET last_attempt = NULL")  # Makes it due.
            wait_for(lambda runs=runs: len(outcomes()) >= runs, "the run")
            leader.process.kill()
            replicas.remove(leader)
    assert (board_only.fetches(), outcomes()) == (3, ["ok", "unchanged", "unchanged"])


def test_sigterm_in_a_download_exits_with_0_and_blames_no_source(board_only, monkeypatch):
    monkeypatch.setenv("BHI_LOG_FORMAT", "json")
    board_only.show(reply := Held(board("quiz", HEALTHY)))
    with serving(until="/healthz") as running:
        wait_for(reply.asked.is_set, "the download")
        assert running.stop() == 0
    reply.let_go.set()
    assert outcomes() == []
    assert {json.loads(line)["level"] for line in running.log().splitlines()} == {"info"}


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)], ids=["TERM", "KILL"]
)
def test_the_process_that_rescores_ends_with_the_service(board_only, sent, status):
    board_only.show(board("quiz", HEALTHY))
    with serving(until="/healthz") as running:
        child = rescorer_of(running)
        running.process.send_signal(sent)
        assert running.process.wait(120) == status
    wait_for(lambda: not command_of(child), "the child's end")
    assert (outcomes(), dump()["refresh"]) == (["ok"], [])
    assert "ERROR" not in running.log()


@pytest.mark.slow
def test_rescoring_goes_on_while_the_settings_file_is_broken(board_only, start, monkeypatch):
    monkeypatch.setattr(Worker, "_refresh_in_child", IN_A_PROCESS)
    board_only.show(reply := Held(board("quiz", HEALTHY)))
    with start() as running:
        write_settings("[oops")
        wait_for(lambda: running.metric("settings_up") == 0, "the complaint")
        reply.let_go.set()
        running.wait_for_frontier(0.54)


@pytest.mark.slow
def test_kills_in_every_phase_lose_nothing():
    # The trial forks, which is not safe beside the threads that other tests leave.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        kills = fresh.submit(kill.run, kills=1, seed=1).result().kills
    assert all(kills[schema, "sqlite", phase] for schema in ("0003", "0010") for phase in kill.PHASES)


def test_a_port_that_is_taken_is_the_only_complaint(site):
    with mock.patch("monitor.ops.serve.start_logging"):  # It would take over the logging of the tests.
        result = run_bhi("serve", "--port", site.url.rpartition(":")[2])
    assert (result.code, "Try another --port" in result.err) == (1, True)
    assert not (home() / "bhi.sqlite").exists()

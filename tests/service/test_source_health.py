"""Sources that stop bringing models, vanish, or cannot be reached."""

import json
from datetime import timedelta

import pytest
import time_machine

from collectors.leaderboards import epoch
from monitor import clock
from monitor.alerts.source_events import judge_sources
from monitor.ops.source_jobs import SourceJobs
from monitor.ops.timing import Scheduler
from monitor.store import Subject, events
from tests.collectors import samples
from tests.support.product import HEALTHY, Board, bhi, board, run_bhi, web_client, write_settings
from tests.support.servers import free_port


def source(name="board"):
    return next(row for row in bhi("sources") if row["source"] == name)


def finding(name="board"):
    found = json.loads(run_bhi("doctor", "--format", "json").out)
    return next(one for one in found if one["check"] == f"source {name}")


def days_ago(days):
    return clock.today() - timedelta(days)


def newest_released(days):
    return board("Quiz", HEALTHY, first=days_ago(days + 14 * (len(HEALTHY) - 1)))


def undated(rows):
    return [row | {"released": ""} for row in rows]


@pytest.mark.parametrize(("days", "frozen"), [(119, False), (120, True)])
def test_on_a_first_collection_release_dates_say_whether_a_source_is_frozen(leaderboard, days, frozen):
    leaderboard.show(newest_released(days))
    bhi("collect", "board")
    assert (source()["frozen"], source()["last_new_model"]) == (frozen, str(days_ago(days)))


@pytest.mark.slow
def test_a_frozen_source_is_shown_everywhere_and_polled_less_until_a_model_arrives(leaderboard):
    leaderboard.show(newest_released(200))
    bhi("collect", "board")
    said = f"no new model for 200 days, since {days_ago(200)}"
    assert (source()["status"], source()["schedule"]) == ("ok", "every 96 h")
    assert said in source()["reason"]
    assert "frozen" in run_bhi("sources").out
    assert (finding()["status"], said in finding()["found"]) == ("warning", True)
    with web_client() as client:
        assert said in client.get("/sources").text
        assert 'bhi_source_frozen{source="board"} 1.0' in client.get("/metrics").text

    leaderboard.show([*newest_released(200), *board("Quiz", [0.05], first=days_ago(900), model="ancient")])
    bhi("collect", "board")
    assert (source()["frozen"], source()["schedule"], finding()["status"]) == (False, "every 24 h", "ok")


def test_a_frozen_source_is_planned_later_and_is_not_stale_meanwhile(leaderboard, service):
    leaderboard.show(newest_released(200))
    bhi("collect", "board")
    scheduler = Scheduler()
    SourceJobs(service, scheduler).plan()
    wait = scheduler.get_job("board").next_run_time - clock.now()
    assert wait / timedelta(hours=1) == pytest.approx(96, abs=1)
    for days, is_stale in ((5, False), (13, True)):
        with time_machine.travel(clock.now() + timedelta(days)):
            judge_sources(service, catching_up=False)
        with service.store.read() as transaction:
            assert (
                "stale" in events.holding(transaction, "source").get(Subject(source="board"), ())
            ) == is_stale


def test_a_schedule_that_the_user_set_is_kept(leaderboard):
    write_settings(leaderboard.settings("every_hours = 2"))
    leaderboard.show(newest_released(200))
    bhi("collect", "board")
    assert (source()["frozen"], source()["schedule"]) == (True, "every 2 h")


@pytest.mark.slow
def test_without_dates_the_days_count_from_the_first_collection_and_corrections_do_not_reset_them(
    leaderboard,
):
    rows = undated(board("Quiz", HEALTHY))
    leaderboard.show(rows)
    bhi("collect", "board", "--seen-at", days_ago(130))
    leaderboard.show([rows[0] | {"score": 0.11}, rows[1] | {"model": "Lumen 2"}, *rows[2:]])
    bhi("collect", "board")
    assert (source()["frozen"], source()["last_new_model"]) == (True, str(days_ago(130)))


@pytest.mark.slow
def test_a_source_without_dates_borrows_those_that_another_gives(leaderboard, site):
    other = Board(site, "other")
    write_settings(leaderboard.settings() + other.settings())
    leaderboard.show(undated(newest_released(300)))
    bhi("collect", "board")
    assert not source()["frozen"]
    other.show(newest_released(300))
    bhi("collect", "other")
    assert source()["frozen"]


@pytest.mark.slow
def test_a_source_that_vanishes_from_the_mirror_has_failed(leaderboard):
    assert bhi("collect", "board")[0]["outcome"] == "skipped"
    leaderboard.show(board("Quiz", HEALTHY))
    bhi("collect", "board")
    leaderboard.show((404, {}, b""))
    for _ in range(2):
        assert run_bhi("collect", "board").code == 1
    assert (source()["status"], source()["scores"], source()["failures_in_a_row"]) == ("failed", 12, 2)
    assert (finding()["status"], "vanished" in finding()["found"]) == ("problem", True)


def test_a_mirror_that_refuses_connections_is_named_in_the_advice(monkeypatch):
    monkeypatch.setenv("BHI_MIRROR", f"http://user:s3cret@127.0.0.1:{free_port()}")
    result = run_bhi("collect")
    assert result.code == 1
    assert "from the mirror that BHI_MIRROR names" in result.err
    assert "set BHI_MIRROR to" not in result.err
    assert "s3cret" not in result.err + result.out


def test_a_run_in_both_of_epochs_files_counts_once(site, monkeypatch):
    monkeypatch.setenv("BHI_MIRROR", site.url)
    runs = samples.SAMPLES["epoch-runs"][1][epoch.RUNS_URL].replace("0.615", "0.62")
    runs += "r2,Quiz,beta,Beta,0.7,,,Success,2025-05-06,,,,Quiz\n"
    samples.serve(site, {epoch.URL: samples.SAMPLES["epoch"][1][epoch.URL], epoch.RUNS_URL: runs})
    bhi("collect", "epoch-runs", "epoch")
    counted = {(row["source"], row["score"]) for row in bhi("scores") if row["counted"]}
    assert counted == {("epoch", 0.615), ("epoch-runs", 0.7)}

import logging
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from monitor.errors import UserError
from monitor.ingest.sources import choose_sources, next_attempt, scheduled_after
from monitor.settings import load_settings
from monitor.store.tables import SourceState
from tests.operations.watching import Held, dump, only_configured, outcomes
from tests.support.product import HEALTHY, bhi, board, start_with_replies, write_settings
from tests.support.servers import wait_for

SUNDAY = datetime(2026, 3, 1, 3, 0, 10, tzinfo=UTC)


def scheduled(leaderboard, schedule):
    write_settings(leaderboard.settings(schedule))
    return choose_sources(load_settings(), ["board"])[0]


@pytest.mark.slow
def test_downtime_is_made_up_for_by_exactly_one_run(board_only, start):
    write_settings(board_only.settings('cron = "0 3 * * *"\n' + only_configured()))
    board_only.show(board("quiz", HEALTHY))
    with time_machine.travel(SUNDAY, tick=False):
        bhi("collect")
    board_only.show(slow := Held(board("quiz", [*HEALTHY, 0.6])))
    with time_machine.travel(SUNDAY + timedelta(days=3, hours=6)), start() as running:
        wait_for(slow.asked.is_set, "the catch-up")
        assert running.metric("source_last_success_timestamp_seconds") == SUNDAY.timestamp()
        slow.let_go.set()
        running.wait_for_frontier(0.6)
        running.let_ticks_pass()
        assert running.metric("source_last_success_timestamp_seconds") > SUNDAY.timestamp() + 3 * 86400
    assert (board_only.fetches(), outcomes()) == (2, ["ok", "ok"])


def test_a_restart_fetches_nothing_that_is_not_due(board_only, start):
    board_only.show(board("quiz", HEALTHY))
    for _ in range(2):
        with start() as running:
            running.wait_for_frontier(0.54)
            running.let_ticks_pass()
    assert board_only.fetches() == 1
    assert len(dump()["refresh"]) == 1


@pytest.mark.slow
def test_a_source_runs_again_and_again_on_its_schedule(board_only, start):
    write_settings(board_only.settings("every_hours = 0.00005\n" + only_configured()))
    board_only.show(board("quiz", HEALTHY))
    with start():
        wait_for(lambda: len(outcomes()) >= 6, "six runs")
    assert outcomes()[:6] == ["ok", *["unchanged"] * 5]


@pytest.mark.slow
def test_it_follows_a_clock_that_is_moved_both_ways(board_only, start):
    def recorded():
        return {row["day"].day: row["frontier"] for row in dump()["snapshot"] if row["basis"] == "recorded"}

    board_only.show(board("quiz", HEALTHY))
    with time_machine.travel(SUNDAY) as clock, start() as running:
        running.wait_for_frontier(0.54)
        for days, best in ((10, [0.6]), (-10, [0.6, 0.62]), (2, [0.6, 0.62, 0.64])):
            board_only.show(board("quiz", HEALTHY + best))
            clock.shift(timedelta(days))
            running.wait_for_frontier(best[-1])
        running.let_ticks_pass()
    assert outcomes() == ["ok"] * 4
    assert recorded() == {1: 0.54, 11: 0.6, 3: 0.64}  # The first day was over, and stays as it was said.


def test_with_no_source_reachable_it_starts_and_says_what_to_do(board_only, start, monkeypatch, caplog):
    monkeypatch.setenv("BHI_MIRROR", "/no/such/folder")
    with start() as running:
        wait_for(lambda: "No source could be reached" in caplog.text, "the advice")
        wait_for(lambda: not running.not_ready(), "readiness")
        running.let_ticks_pass()
        assert running.metric("source_up", source="board") == 0
    assert caplog.text.count("from the mirror that BHI_MIRROR names") == 1
    assert outcomes() == ["failed"]


@pytest.mark.slow
def test_a_skipped_source_waits_for_its_turn_or_a_restart(board_only, start):
    with start() as running:
        wait_for(outcomes, "the first run")
        running.let_ticks_pass()
    board_only.show(board("quiz", HEALTHY))
    with start() as running:
        running.wait_for_frontier(0.54)
    assert outcomes() == ["skipped", "ok"]


def test_a_chore_that_fails_is_logged_once_and_stops_nothing(board_only, start, caplog):
    calls = []

    def chore(service):
        calls.append(service)
        raise RuntimeError("out of order")

    board_only.show(board("quiz", HEALTHY))
    with start(broken=chore) as running:
        running.wait_for_frontier(0.54)
        wait_for(lambda: len(calls) > 3, "more calls")
    assert [record.levelno for record in caplog.records if "out of order" in record.message] == [
        logging.ERROR
    ]


@pytest.mark.slow
def test_changed_settings_are_picked_up(leaderboard, start):
    write_settings(leaderboard.settings("enabled = false\n" + only_configured()))
    leaderboard.show(board("quiz", HEALTHY))
    with start() as running:
        wait_for(lambda: not running.not_ready(), "readiness")
        write_settings(leaderboard.settings(only_configured()))
        running.wait_for_frontier(0.54)
        write_settings(leaderboard.settings(only_configured() + "[benchmarks.quiz]\nceiling = 0.55"))
        wait_for(lambda: running.metric("benchmark_verdict", verdict="saturated"), "the new ceiling")
    assert outcomes() == ["ok"]


@pytest.mark.parametrize(
    "mistake",
    ["[oops", "[thresholds]\nsaturated = 7", "[benchmarks.quiz]\nchance = 'x'", "[sources.x]\nurl = 'x'"],
)
def test_broken_settings_are_reported_and_ignored(board_only, start, mistake, caplog):
    start_with_replies(board_only, board("quiz", HEALTHY))
    with start() as running:
        running.wait_for_frontier(0.54)
        settings = running.service.settings
        write_settings(board_only.settings(only_configured() + mistake))
        wait_for(lambda: "goes on with the settings that it had" in caplog.text, "the complaint")
        assert (running.metric("settings_up"), running.not_ready()) == (0, "")
        assert running.service.settings is settings
        write_settings(board_only.settings(only_configured()))
        wait_for(lambda: running.metric("settings_up"), "the mended settings")


def test_failures_are_retried_ever_later_but_never_later_than_the_schedule(leaderboard):
    daily = scheduled(leaderboard, "every_hours = 24")
    waits = [
        next_attempt(daily, SourceState(name="board", last_attempt=SUNDAY, failures_in_a_row=n), SUNDAY)
        - SUNDAY
        for n in (1, 2, 3, 5000)
    ]
    assert waits[:3] == [timedelta(minutes=minutes) for minutes in (5, 10, 20)]
    assert timedelta(hours=24) <= waits[3] <= timedelta(hours=24, minutes=10)


def test_a_replica_whose_clock_is_a_little_behind_repeats_no_run(leaderboard):
    state = SourceState(name="board", last_attempt=SUNDAY)
    due = next_attempt(scheduled(leaderboard, 'cron = "0 3 * * mon"'), state, SUNDAY - timedelta(seconds=20))
    assert f"{due:%a %d %H:%M}" == "Mon 02 03:00"


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ("4 * mon", [2, 4, 9, 16]),  # Either the day or the weekday.
        ("*/2 * mon", [9, 23]),  # Both, after a star.
        ("* * sun-thu", [2, 3, 4, 5, 8]),
        ("* * FRI-7,mon", [2, 6, 7, 8, 9]),
        ("* * 1", [2, 9]),
        ("* * 0,3", [4, 8]),
        ("* * 6-7", [7, 8, 14]),
        ("* * */2", [3, 5, 7, 8]),
        ("30 2 mon", [1, 8]),  # There is no 30 February, but it has Mondays.
    ],
)
def test_a_cron_line_fires_on_the_days_that_cron_would(leaderboard, days, expected):
    schedule, last, fired = scheduled(leaderboard, f'cron = "0 3 {days}"'), SUNDAY + timedelta(minutes=1), []
    for _ in expected:
        last = next_attempt(schedule, SourceState(name="board", last_attempt=last), last)
        fired.append(last.day)
    assert fired == expected


@pytest.mark.parametrize(
    ("cron", "complaint"),
    [
        ("0 3 * * 8", "bad day-of-week"),
        ("0 3 * * fri-mon", "runs upwards"),
        ("0 3 30 2 *", "bad day-of-month"),
        ("0 3 */30 2 mon#5", "no such day"),
        ("daily", "fields"),
    ],
)
def test_a_schedule_that_would_misfire_is_refused(leaderboard, cron, complaint):
    with pytest.raises(UserError, match=complaint):
        scheduled_after(scheduled(leaderboard, f'cron = "{cron}"'), SUNDAY)

"""A store on which a service works is scored with that service's settings, whoever else opens it."""

import json
from contextlib import closing, contextmanager

import pytest

from monitor import frames
from monitor.refresh.rescore import ensure_fresh, state_for_reading
from monitor.service import open_service
from monitor.state.views import rank
from monitor.store import leadership, notes
from tests.operations.watching import dump, only_configured
from tests.support.product import (
    HEALTHY,
    SATURATED,
    bhi,
    board,
    home,
    import_rows,
    run_bhi,
    serving,
    write_settings,
)
from tests.support.servers import wait_for

STRICT = "[thresholds]\nsaturated = 0.99\nsecond_model = 0.98\n"
WRITTEN = ["refresh", "standing", "snapshot", "event", "delivery", "recipient"]


@pytest.fixture
def titles(site, leaderboard, monkeypatch):
    """Sets up a source with a saturated benchmark, and a webhook. Gives the titles that it has heard."""
    monkeypatch.setenv("BHI_DATABASE_URL", f"sqlite:///{home()}/shared.sqlite")
    site.routes["/hook"] = b""
    target = f'[notify.targets.team]\nurl = "{site.url.replace("http", "json")}/hook"\n'
    write_settings(leaderboard.settings(only_configured()) + target)
    leaderboard.show(board("quiz", SATURATED))
    return lambda: [json.loads(one.body)["title"] for one in site.requests if one.path == "/hook"]


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """`with elsewhere() as other:` opens the same store from a home with other thresholds."""

    @contextmanager
    def opened():
        with monkeypatch.context() as patch:
            patch.setenv("BHI_HOME", str(tmp_path / "elsewhere"))
            write_settings(STRICT)
            with closing((other := open_service()).store):
                yield other

    return opened


def assert_reading_changes_nothing(other):
    before = dump(tables=WRITTEN)
    shown = run_bhi("show", "quiz", "--format", "json")
    assert "saturated" not in json.loads(shown.out)["conditions"]
    assert "differs from you in [thresholds]." in shown.err
    assert "saturated" not in list(frames.ranking()["verdict"])
    assert "saturated" not in list(frames.history("quiz", basis="reconstructed")["verdict"])
    for period in ([], ["--since", "2025-12-31"]):
        ends = {row[end] for row in bhi("changes", *period) for end in ("verdict_before", "verdict_after")}
        assert "saturated" not in ends
    assert "BenchmarkSaturated" in [one["alert"] for one in bhi("alerts")]
    assert rank(other.state())[0].verdict == "saturated"
    assert dump(tables=WRITTEN) == before


def test_other_settings_change_nothing_while_the_service_runs_or_is_stopped(titles, elsewhere):
    with serving() as running:
        wait_for(titles, "the first digest")
        wait_for(lambda: all(one["sent"] for one in dump()["delivery"]), "its receipt")
        with elsewhere() as other:
            assert_reading_changes_nothing(other)
            steps = []
            assert not ensure_fresh(other, on_note=steps.append)
            assert steps == [
                "Rescoring is left to the running service, which differs from you in [thresholds]."
            ]
            import_rows(board("riddle", SATURATED))
        wait_for(lambda: titles()[1:], "the service's own verdict on those scores")
        wait_for(lambda: all(one["sent"] for one in dump()["delivery"]), "its receipt")
        assert running.get("/api/v1/benchmarks/quiz").json()["verdict"] == "saturated"
    with elsewhere() as other:
        assert_reading_changes_nothing(other)
    assert bhi("alerts", "send") == []
    assert titles() == ["Watching 1 benchmark, with 1 alert", "riddle is saturated"]


@pytest.mark.slow
def test_a_write_leaves_a_store_that_sends_alerts_to_its_stopped_service(titles, elsewhere):
    bhi("collect")
    bhi("alerts", "send")
    before = dump(tables=WRITTEN)
    with elsewhere() as other:
        import_rows(board("riddle", SATURATED))
        steps = []
        assert not ensure_fresh(other, on_note=steps.append)
    assert "left to the service that sends this store's alerts" in steps[0]
    assert dump(tables=WRITTEN) == before
    bhi("alerts", "send")
    assert titles() == ["Watching 1 benchmark, with 1 alert", "riddle is saturated"]


@pytest.mark.slow
@pytest.mark.parametrize("command", [("refresh",), ("alerts", "send"), None])
def test_with_no_service_running_the_store_can_be_taken_over(titles, elsewhere, service, command, site):
    """By two commands, or by any write if the store has no recipients."""
    bhi("collect")
    if command:
        bhi("alerts", "send")
    else:
        notes.set_service_digests(service.store, service.state().scoring_digests)
    with elsewhere() as other:
        assert_reading_changes_nothing(other)
        if command:
            write_settings(
                f'{STRICT}[notify.targets.team]\nurl = "{site.url.replace("http", "json")}/hook"\n'
            )
            assert run_bhi(*command).code == 0
        else:
            import_rows(board("quiz", [0.5], model="aster"))
        assert state_for_reading(other).notes == ()
    assert rank(service.state())[0].verdict != "saturated"
    assert rank(own := state_for_reading(service))[0].verdict == "saturated"
    assert own.notes


@pytest.mark.slow
def test_a_reader_stores_its_refresh_where_no_service_has_been(service):
    import_rows(board("quiz", HEALTHY))
    write_settings("[thresholds]\nsaturated = 0.5\nsecond_model = 0.4\n")
    with closing((reader := open_service()).store):
        assert state_for_reading(reader).notes == ()
    assert rank(service.state())[0].verdict == "saturated"


@pytest.mark.slow
def test_listing_alerts_starts_no_source_alert_on_a_services_store(titles, leaderboard, service):
    bhi("collect")
    bhi("alerts", "send")
    leaderboard.show(board("quiz", HEALTHY))
    assert bhi("collect")[0]["outcome"] == "held"
    before = dump(tables=WRITTEN)
    bhi("alerts")
    assert dump(tables=WRITTEN) == before
    bhi("alerts", "send")
    assert titles()[-1] == "The source board has a run held for review"


def test_a_gate_with_other_settings_sees_a_fall_that_the_service_has_not_scored(titles, elsewhere):
    bhi("collect")
    bhi("alerts", "send")
    climb = [0.30, 0.36, 0.42, 0.47, 0.51, 0.54, 0.56, 0.26]
    rows = [
        {
            "model": f"orion-{step}",
            "family": "orion",
            "step": step,
            "benchmark": "quiz",
            "score": score,
            "stderr": 0.01,
        }
        for step, score in enumerate(climb, 1)
    ]
    with elsewhere() as other, closing(leadership(other.store)) as lead:
        assert lead.claim()
        import_rows(rows)
        checked = run_bhi("check", "quiz", "--fail-on", "run_regressed")
    assert (checked.code, "orion: Regressed" in checked.out) == (1, True)

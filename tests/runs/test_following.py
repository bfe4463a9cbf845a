"""`bhi runs`, its routes and page, and the gate."""

import pytest

from tests.runs.training import RISING, checkpoints
from tests.support.product import SATURATED, bhi, board, import_rows, run_bhi, web_client, write_settings


def flagged(**filters):
    rows = [row for row in bhi("runs") if filters.items() <= row.items()]
    return [row["step"] for row in rows if row["regression"]]


def test_each_benchmark_says_whether_it_still_gives_the_run_a_signal():
    write_settings("[benchmarks.guess]\nchance = 0.25")
    steady = [0.0, 0.01, -0.01, 0.005] * 2
    import_rows(
        checkpoints(RISING)
        + checkpoints([0.25 + one for one in steady], "guess")
        + checkpoints([0.5 + one for one in steady], "plateau")
        + checkpoints([0.95 + one for one in steady], "easy")
        + checkpoints([0.5], "new")
    )
    rows = bhi("runs", "Orion")
    assert {row["benchmark"]: row["signal"] for row in rows} == {
        "sums": "rising",
        "guess": "at_chance",
        "plateau": "flat",
        "easy": "at_ceiling",
        "new": "too_early",
    }
    first, second = [row for row in rows if row["benchmark"] == "sums"][:2]
    assert list(first.values())[:6] == ["orion", "sums", 1000, 0.3, None, False]
    assert (second["step"], second["change"]) == (2000, 0.02)
    assert flagged() == []
    assert "Flat within noise: 50.5 at step 8000" in run_bhi("runs", "/ckpt/orion").out


def test_a_collapse_is_caught_with_no_stated_error_at_any_point_and_a_gain_never():
    import_rows(
        checkpoints([0.44, 0.04], "early", stderr=None)
        + checkpoints([*RISING, 0.04, 0.05, 0.45], "late", stderr=None)
        + checkpoints([0.04, 0.44, 0.9], "leap", stderr=None)
        + checkpoints([0.44, 0.40], "dip", stderr=None)
    )
    assert (flagged(benchmark="early"), flagged(benchmark="late")) == ([2000], [9000, 10000])
    assert len(flagged()) == 3


@pytest.mark.slow
def test_a_slow_slide_is_caught_but_not_wandering_at_chance_or_another_setting():
    write_settings("[benchmarks.guess]\nchance = 0.25")
    slide = [0.44] * 6 + [0.44 - 0.01 * at for at in range(1, 12)]
    import_rows(
        checkpoints(slide, "slide")
        + checkpoints([0.27] * 6 + [0.23], "guess", stderr=0.004)
        + [
            row | {"setting": "0-shot" if row["score"] < 0.2 else "5-shot"}
            for row in checkpoints([*RISING, 0.1])
        ]
    )
    assert flagged(benchmark="slide")[-1] == 17000
    assert flagged(benchmark="guess") == flagged(benchmark="sums") == []


@pytest.mark.slow
def test_a_newer_evaluation_of_a_checkpoint_replaces_a_broken_one():
    rows = checkpoints([*RISING, 0.04])
    import_rows([row | {"evaluated": "2026-03-01"} for row in rows])
    assert flagged() == [9000]
    import_rows([rows[-1] | {"score": 0.45, "evaluated": "2026-03-02"}])
    assert flagged() == []


def test_a_stated_family_without_steps_is_followed_by_its_days_and_raises_one_alert():
    rows = checkpoints([0.4, 0.44, 0.04])
    import_rows(
        [row | {"model": "latest", "evaluated": f"2026-03-0{day}"} for day, row in enumerate(rows, 1)],
        *("--family", "nightly"),
    )
    assert [(row["step"], row["regression"]) for row in bhi("runs", "nightly")][1:] == [
        (None, False),
        (None, True),
    ]
    assert [alert["alert"] for alert in bhi("alerts", "list")] == ["RunRegressed"]


def test_a_family_of_sizes_is_one_model_but_no_run():
    rows = [
        {"model": name, "benchmark": "sums", "score": score, "evaluated": day}
        for name, score, day in (("coil-70b", 0.8, "2026-01-01"), ("coil-7b", 0.2, "2026-02-01"))
    ]
    import_rows(rows, "--family", "coil")
    assert bhi("runs") == []
    assert "counts as one model" in run_bhi("runs", "coil").err


@pytest.mark.essential
def test_the_gate_fails_on_a_regression_and_can_ignore_the_fields_verdicts():
    import_rows(board("sums", SATURATED), "--public")
    import_rows(checkpoints(RISING) + checkpoints(RISING, "private"))
    only_runs = ["--fail-on", "run_regressed"]
    gates = (["--run", "orion"], only_runs, ["private", *only_runs], ["sums", "--run", "orion"])
    assert [run_bhi("check", *gate).code for gate in gates] == [0, 0, 0, 0]
    assert {row["benchmark"] for row in bhi("watched")} == {"sums", "private"}
    import_rows(checkpoints([*RISING, 0.04], "private") + checkpoints([*RISING, 0.46]))
    assert [run_bhi("check", *gate).code for gate in gates] == [1, 1, 1, 0]
    assert "orion: Regressed: 4.0 at step 9000" in run_bhi("check", "--run", "orion").out
    assert "The runs are orion." in run_bhi("check", "--run", "oroin").err


def test_the_route_and_the_page_give_what_the_command_does():
    odd = "<b>orion</b>"
    import_rows(checkpoints([*RISING, 0.04]) + checkpoints(RISING, "spelling"), "--family", odd)
    with web_client() as client:
        assert client.get("/api/v1/runs", params={"family": odd}).json() == bhi("runs")
        fallen = client.get("/api/v1/run-signals").json()[1]
        page = client.get("/runs", params={"family": odd}).text
        assert (
            client.get("/runs?family=x").status_code == client.get("/api/v1/runs?family=x").status_code == 404
        )
    assert (fallen["benchmark"], fallen["fall"]) == ("sums", pytest.approx(0.4, abs=0.01))
    assert page.count("data-figure") == 2
    assert "Regressed: 4.0 at step 9000" in page
    assert odd not in page

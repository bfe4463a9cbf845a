"""`bhi runs`, its routes and page, and the gate."""

from datetime import timedelta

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


def test_the_page_of_a_run_that_recovered_does_not_say_that_it_never_fell():
    import_rows(checkpoints([*RISING, 0.04, 0.45]))
    assert flagged() == [9000]
    with web_client() as client:
        assert "No benchmark is down at step 10000, the latest checkpoint." in client.get("/runs").text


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
        + checkpoints(slide[:13], "decay")
        + checkpoints([0.27] * 6 + [0.23], "guess", stderr=0.004)
        + [
            row | {"setting": "0-shot" if row["score"] < 0.2 else "5-shot"}
            for row in checkpoints([*RISING, 0.1])
        ]
    )
    assert flagged(benchmark="slide")[-1] == 17000
    assert {row["signal"] for row in bhi("runs") if row["benchmark"] == "decay"} == {"falling"}
    assert flagged(benchmark="decay") == []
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


def table(scores, benchmark="HellaSwag", run="orion", **more):
    return [
        {"family": run, "step": 1000 * at, "benchmark": benchmark, "score": score, **more}
        for at, score in enumerate(scores, 1)
    ]


def gate():
    result = run_bhi("check", "--run", "orion")
    return result.code, " ".join(result.out.split())


def test_an_error_far_above_what_the_items_allow_excuses_no_fall():
    import_rows(table([*RISING, 0.38], stderr=0.2) + table([*RISING, 0.2], "private", stderr=0.5))
    assert flagged() == [9000, 9000]


def test_a_loss_is_followed_on_a_log_scale_with_lower_as_better():
    falling = [900, 90, 40, 30, 26, 24, 23]
    rows = table([*falling, 40], "LAMBADA", metric="ppl") + table([*RISING], "LAMBADA", metric="acc")
    import_rows(rows[:7] + rows[8:15])
    assert {(row["is_loss"], row["signal"]) for row in bhi("runs")} == {(True, "rising"), (False, "rising")}
    import_rows(rows)
    assert flagged(is_loss=True) == flagged() == [8000]
    assert "perplexity 40 at step 8000, 73.9% above the 23 that" in gate()[1]
    with web_client() as client:
        metrics, page = client.get("/metrics").text, client.get("/runs").text
    assert 'bhi_run_loss{benchmark="lambada",family="orion"} 40.0' in metrics
    assert 'bhi_run_score_ratio{benchmark="lambada",family="orion"} 0.44' in metrics
    assert metrics.count("bhi_run_condition{") == 1
    assert "was improving" in page


@pytest.mark.parametrize("others", [[], table([*RISING, 0.46], "SciQ")])
def test_a_nan_fails_the_gate_and_raises_the_alert_until_it_is_mended(others):
    import_rows(table([*RISING, "NaN"]) + others)
    assert gate()[0] == 1
    assert "The score at step 9000 is not a number" in gate()[1]
    assert [alert["alert"] for alert in bhi("alerts", "list")] == ["RunRegressed"]
    with web_client() as client:
        assert client.get("/runs").status_code == client.get("/metrics").status_code == 200
    import_rows(table([*RISING, 0.46]))
    assert (gate()[0], bhi("alerts", "list")) == (0, [])


def test_a_missing_benchmark_fails_the_gate_unless_it_is_seldom_run():
    seldom = table([*RISING, 0.46], "SciQ")[1::2]
    import_rows(table(RISING) + table([*RISING, 0.46], "private") + seldom)
    assert [row["benchmark"] for row in bhi("runs") if row["step"] == 9000] == ["private"]
    code, said = gate()
    assert (code, "hellaswag" in said, "sciq" in said) == (1, True, False)
    assert run_bhi("check", "--fail-on", "run_regressed").code == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("later", "still_fails"),
    [
        ({8500: 0.45, 9000: 0.46}, False),
        ({9000: 0.46}, False),
        ({9500: 0.47}, False),
        ({8000: 0.441}, True),  # The last sound checkpoint, tested again.
        ({8500: 0.45}, True),  # A search for where it fell.
        ({9000: 0.11}, True),
    ],
)
def test_only_a_rollback_discards_later_steps(later, still_fails):
    rows = table([*RISING, 0.1, 0.1])
    import_rows([row | {"evaluated": "2026-03-01"} for row in rows])
    import_rows(
        [rows[0] | {"step": step, "score": x, "evaluated": "2026-03-02"} for step, x in later.items()]
    )
    assert gate()[0] == still_fails


@pytest.mark.slow
def test_a_rollback_is_seen_in_a_table_without_dates(calendar):
    rows = table([*RISING, 0.1, 0.1])
    import_rows(rows)
    calendar.shift(timedelta(hours=1))
    import_rows([rows[0] | {"step": 8500, "score": 0.45}, rows[8] | {"score": 0.46}])
    assert (gate()[0], bhi("runs")[-1]["step"]) == (0, 9000)


def test_two_runs_are_compared_at_equal_tokens():
    def with_tokens(rows, each):
        return [row | {"tokens": row["step"] * each} for row in rows]

    import_rows(
        with_tokens(table([0.3, 0.4, 0.45]), 3e6) + with_tokens(table([0.3, 0.34, 0.42], run="vega"), 2.5e6)
    )
    rows = bhi("runs", "orion", "--against", "vega")
    assert [(row["tokens"], row["against"]) for row in rows] == [(3e9, 0.308), (6e9, 0.372), (9e9, None)]
    with web_client() as client:
        assert client.get("/api/v1/runs?family=orion&against=vega").json() == rows
        assert "against=vega" in client.get("/runs?family=orion").text
        assert "7500000000" in client.get("/runs?family=orion&against=vega").text
    import_rows(table(RISING, run="lyra"))
    assert "lyra states no tokens" in run_bhi("runs", "orion", "--against", "lyra").err


def test_a_bias_score_is_not_judged():
    import_rows(table([*RISING, 0.04], "crows_pairs_english") + table([*RISING, 0.46]))
    assert {row["benchmark"] for row in bhi("runs")} == {"hellaswag"}
    assert "a bias score has no better direction: crows-pairs" in run_bhi("runs").err


def test_the_error_of_a_true_sample_of_a_benchmark_is_believed():
    scores = [right / 30 for right in (9, 10, 11, 10, 12, 11, 6)]
    sample = [
        row | {"stderr": (row["score"] * (1 - row["score"]) / 29) ** 0.5} for row in table(scores, "GSM8K")
    ]
    import_rows(sample + table(scores, "GSM8K", run="vega", stderr=0.085))
    assert (flagged(family="orion"), flagged(family="vega")) == ([], [7000])


@pytest.mark.slow
def test_the_collapse_of_a_fine_tune_is_caught_at_once_and_lasts():
    curves = {
        "IFEval": [0.62],
        "HumanEval": [0.6, 0.61, 0.6, 0.61],
        "GPQA Diamond": [0.48, 0.49, 0.47, 0.48],
        "learnt": [0.12, 0.8, 0.81],
        "known": [0.8, 0.81, 0.8],
    }
    lows = {"GPQA Diamond": 0.25, "learnt": 0.43, "known": 0.45}
    import_rows(
        [
            row
            for at, (name, high) in enumerate(curves.items())
            for row in table([*high, *[lows.get(name, 0.33)] * 8], name, run=f"tune{at}")
        ]
    )
    for at, high in enumerate(curves.values()):
        assert flagged(family=f"tune{at}") == [1000 * (len(high) + one) for one in range(1, 9)], high


def test_a_small_loss_is_reported_as_it_is_and_the_noise_of_a_batch_is_no_regression():
    batches = [1.31, 1.29, 1.53, 1.2, 1.45, 1.1, 1.3]
    import_rows(table([0.09, 0.05, 0.03, 0.02, 0.02, 0.02, 0.5], "val_loss") + table(batches, "train/loss"))
    assert flagged() == [7000]
    assert "loss 0.5 at step 7000, far above the 0.02 that" in gate()[1]


def test_a_sparse_loss_is_missed_beside_a_dense_one():
    dense = table([3 - at / 100 for at in range(25)], "train/loss")
    sparse = [table([3 - at / 100 for at in range(25)], name)[::5] for name in ("val_loss", "wikitext_ppl")]
    import_rows(dense + sparse[0] + sparse[1][:-1])
    code, said = gate()
    assert (code, "wikitext" in said, "validation" in said) == (1, True, False)


def dated(rows, day):
    return [row | {"evaluated": f"2026-03-0{day}"} for row in rows]


def test_a_rollback_from_nan_is_seen():
    import_rows(dated(table([3, 2.9, 2.8, 2.7, *["NaN"] * 4], "val_loss"), 1))
    import_rows(dated(table([3, 2.9, 2.8, 2.7, 2.6, 2.5], "val_loss")[4:], 2))
    assert (gate()[0], bhi("runs")[-1]["step"]) == (0, 6000)


def test_a_retest_of_one_benchmark_discards_no_fall_of_another():
    rows = table([0.4, 0.43, 0.45, 0.47, 0.3, 0.26, 0.26])
    import_rows(dated(rows + table([0.7, 0.71, 0.72, 0.72, 0.72, 0.72, 0.5], "PIQA"), 1))
    import_rows(dated([rows[4] | {"score": 0.48}], 2))
    assert flagged(benchmark="piqa") == [7000]

"""Verdicts for a chosen set of models, on every surface."""

import pandas as pd
import pytest

from monitor import frames
from monitor.population import parse_params
from tests.cohorts.world import import_field, large, models, small
from tests.support.product import (
    HEALTHY,
    as_csv,
    bhi,
    board,
    by_benchmark,
    home,
    import_rows,
    run_bhi,
    web_client,
    write_settings,
)

SMALL = {"sums": 0.54, "proofs": 0.055, "spelling": 0.54}


def frontiers(rows):
    return {row["benchmark"]: row["frontier"] for row in rows}


@pytest.mark.slow
def test_a_cohort_has_its_own_frontier_and_verdict_in_every_command():
    import_field()
    write_settings('[cohorts.small]\nparams = "1..2"\n')
    assert bhi("show", "sums")["verdict"] == "saturated"
    assert run_bhi("check", "sums").code == 1
    for options in (["--params", "1..2"], ["--params", "..2B"], ["--open"], ["--cohort", "small"]):
        assert frontiers(bhi("rank", *options)) == SMALL
        assert bhi("show", "sums", *options)["verdict"] == "healthy"
        assert run_bhi("check", "sums", *options).code == 0
        assert bhi("history", "sums", "--every", "month", *options)[-1]["frontier"] == 0.54
    assert "essays" not in bhi("suite", "select", "--open")["subset"]
    assert "sums" in bhi("suite", "select", "--open")["compared"]


@pytest.mark.essential
def test_the_api_a_file_and_data_frames_give_the_same_cohort():
    import_field()
    rows = small() + large()
    (home() / "table.csv").write_bytes(as_csv(rows))
    with web_client() as client:
        answers = [client.get("/api/v1/benchmarks?params=1..2").json()]
        assert client.get("/api/v1/benchmarks/sums/history?open=true").json()[-1]["frontier"] == 0.54
        assert "12 models" in client.get("/api/v1/benchmarks/sums?open=true").json()["population"]
        assert client.get("/api/v1/benchmarks?params=2..1").json()["parameter"] == "params"
    answers += [
        bhi("rank", "--file", home() / "table.csv", "--params", "1..2"),
        frames.rank(pd.DataFrame(rows), params=(1, 2)).to_dict("records"),
        frames.ranking(open=True).to_dict("records"),
    ]
    assert list(map(frontiers, answers)) == [SMALL] * 4


@pytest.mark.slow
def test_own_models_and_listed_models_are_cohorts():
    import_field()
    import_rows(models("ours", "", "", sums=HEALTHY[:6]))
    write_settings('[cohorts.rivals]\nown = true\nmodels = ["Titan 1", "titan-99"]\n')
    assert frontiers(bhi("rank", "--own")) == {"sums": 0.30}
    shown = bhi("show", "sums", "--cohort", "rivals")
    assert (shown["counted_models"], shown["frontier"]) == (7, 0.52)
    assert "titan-99" in shown["population"]


@pytest.mark.slow
def test_a_model_of_unknown_size_is_in_no_range_and_the_result_says_so():
    import_rows(small() + board("sums", [0.99] * 3, model="mystery"), "--public")
    result = run_bhi("rank", "--params", "0..1000")
    assert "12 models. Left out: 3 of unknown size." in result.err
    assert frontiers(bhi("rank", "--params", "0..1000")) == SMALL


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--params", "9..1"], "reversed"),
        (["--params", "small"], "such as 1..4"),
        (["--cohort", "tiny"], "No cohort is called 'tiny'"),
        (
            ["--params", "5..6"],
            "Too few models: a verdict needs 5. For models of 5 to 6 billion parameters: 0",
        ),
        (["--own"], "bhi runs"),
    ],
)
def test_a_cohort_that_cannot_be_judged_names_the_cause(options, cause):
    import_field()
    for command in (["rank"], ["show", "sums"], ["history", "sums"], ["check"], ["suite", "select"]):
        result = run_bhi(*command, *options)
        assert (result.code, cause in result.err) == (1, True), result.err


def test_a_benchmark_that_the_cohort_never_ran_says_so():
    import_field()
    assert "no counted score on essays" in run_bhi("show", "essays", "--open").err


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        *((text, (5.25, 8.75)) for text in ("7", "7B", "7b", " 7 B", "~7bn", "7 billion", "7000M")),
        *((text, (1, 8)) for text in ("1..8", "1-8B", "1B - 8B", "1\u20138", "1 to 8b")),
        *((text, (0, 4)) for text in ("..4", "<=4B", "≤ 4", "up to 4B")),
        *((text, (70, float("inf"))) for text in ("70..", "70B+", ">=70", "at least 70")),
        ("500M", (0.375, 0.625)),
        ("0.1..0.6", (0.1, 0.6)),
        (".1...6", (0.1, 0.6)),
        (" 500M .. 2b ", (0.5, 2)),
        ("100-500M", (0.1, 0.5)),
        ("0.1..500M", (0.1, 0.5)),
        ("100..1T", (100, 1000)),
        ("<8B", (0, 7.999)),
        ("over 8", (8.001, float("inf"))),
    ],
)
def test_a_range_is_read_in_billions(text, ends):
    assert parse_params(text) == ends


@pytest.mark.parametrize("text", ["", "..", "#", "-4", "8x7B", "7 8", "7GB", "1,5..4", "nan..4", "-1..4"])
def test_anything_else_is_no_range(text):
    with pytest.raises(ValueError, match="needs billions"):
        parse_params(text)


@pytest.mark.slow
def test_history_takes_a_domain_or_all_benchmarks_and_frames_read_the_store():
    import_field()
    write_settings('[benchmarks.sums]\ndomain = "math"\n[benchmarks.proofs]\ndomain = "math"\n')
    assert set(by_benchmark(bhi("history", "--domain", "maths", "--every", "month"))) == {"sums", "proofs"}
    assert set(frames.history(every="month")["benchmark"]) == {"sums", "proofs", "spelling", "essays"}
    assert frames.ranking().to_dict("list")["benchmark"] == [row["benchmark"] for row in bhi("rank")]
    assert list(frames.scores(benchmark="sums", open=True)["score"]) == HEALTHY[::-1]
    moved = frames.changes("sums", since=small()[0]["released"])
    assert moved[["frontier_before", "frontier_after"]].to_numpy().tolist() == [[0.52, 0.96]]

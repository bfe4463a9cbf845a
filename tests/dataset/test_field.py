"""The user's own models beside the field."""

from datetime import timedelta

import pytest

from monitor import clock
from tests.support.product import HEALTHY, NEARING, SATURATED, bhi, board, by_benchmark, import_rows, run_bhi

FIRST = clock.today() - timedelta(500)
FIELD = [
    *board("quiz", HEALTHY, FIRST),
    *board("riddles", NEARING, FIRST),
    *board("sums", SATURATED, FIRST),
    *board("few", [0.3, 0.5, 0.7], FIRST),
    *board("seven", HEALTHY[:7], FIRST),
    *board("abandoned", HEALTHY, FIRST - timedelta(600), "elder"),
]
JUDGED = ("verdict", "conditions", "frontier", "leader_separation", "q50_90", "p_saturated_90", "level")


def weak(benchmarks, **more):
    day = clock.today().replace(day=1)
    return [
        {"model": f"ours-{number}", "benchmark": name, "score": 0.01 + number / 1000, "released": day, **more}
        for name in benchmarks
        for number in range(6)
    ]


def judged():
    return {row["benchmark"]: {name: row[name] for name in JUDGED} for row in bhi("rank")}


@pytest.mark.slow
def test_weak_own_models_change_no_verdict_or_forecast_of_the_field():
    import_rows(FIELD, "--public")
    before = judged()
    assert {row["verdict"] for row in before.values()} >= {"healthy", "saturated", "insufficient", "dormant"}
    import_rows(weak([*before, "private quiz"]))
    after = judged()
    assert after.pop("private-quiz")["frontier"] == 0.015
    assert after == before
    assert by_benchmark(bhi("rank"))["quiz"]["counted_models"] == 18


@pytest.mark.slow
def test_private_frontier_models_can_saturate_a_benchmark():
    import_rows(FIELD, "--public")
    import_rows(board("quiz", [0.93, 0.95], model="ours"))
    shown = bhi("show", "quiz")
    assert (shown["verdict"], shown["leader"]) == ("saturated", "ours-2")


@pytest.mark.slow
def test_an_earlier_import_can_be_marked_public_and_back():
    import_rows(FIELD, "--public")
    import_rows(weak(["few"]), "--source", "survey")
    seen = [bhi("show", "few")["verdict"] == "insufficient"]
    for option in ("--public", "--own"):
        marked = {row["source"]: row["public"] for row in bhi("sources", option, "survey")}
        assert (marked["survey"], marked["public"]) == (option == "--public", True)
        seen.append(bhi("show", "few")["verdict"] == "insufficient")
    assert seen == [True, False, True]
    assert "The imports are: public, survey" in run_bhi("sources", "--public", "epoch").err


def test_published_scores_do_not_outrank_an_independent_run():
    import_rows([FIELD[0] | {"score": 0.2, "tier": "independent"}], "--source", "lab", "--public")
    import_rows([FIELD[0]], "--public")
    assert {row["tier"]: row["counted"] for row in bhi("scores")} == {"independent": True, "reported": False}


@pytest.mark.usefixtures("mirror_home")
def test_six_weak_models_change_no_verdict_on_the_mirror():
    before = {row["benchmark"]: row["conditions"] for row in bhi("rank")}
    import_rows(weak(before))
    after = {row["benchmark"]: row["conditions"] for row in bhi("rank")}
    assert {name: after[name] for name in before} == before

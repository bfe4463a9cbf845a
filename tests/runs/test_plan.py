"""`plan --run`."""

import pytest

from tests.support.product import bhi, import_rows, run_bhi, web_client


def run(family, **curves):
    return [
        {"family": family, "step": 1000 * at, "benchmark": benchmark, "score": score}
        for benchmark, scores in curves.items()
        for at, score in enumerate(scores, 1)
    ]


def actions(*options):
    return {row["benchmark"]: row["action"] for row in bhi("plan", "--run", *options)}


@pytest.fixture
def two_runs():
    own = run("orion", hellaswag=[0.3, 0.35, 0.4], piqa=[0.6, 0.63, 0.66], logiqa=[0.22] * 3, sciq=[0.97] * 3)
    other = run(
        "vega",
        hellaswag=[0.3, 0.42, 0.6, 0.75],
        piqa=[0.6, 0.67, 0.75, 0.8],
        lambada=[0.02, 0.2, 0.5, 0.7],
        mmlu=[0.25, 0.25, 0.45, 0.6],
    )
    import_rows(own + other)


def test_it_keeps_signals_drops_the_rest_and_adds_what_moves_at_this_level_and_not_later(two_runs):
    assert actions("orion") == {
        "hellaswag": "keep",
        "piqa": "keep",
        "lambada": "add",
        "logiqa": "drop",
        "sciq": "drop",
    }
    assert run_bhi("plan", "--run", "orion", "--format", "lm-eval").out == "hellaswag,piqa,lambada_openai\n"
    with web_client() as client:
        assert client.get("/api/v1/plan?run=orion").json()["steps"] == bhi("plan", "--run", "orion")
        assert "in 1 other run, most scores are 20.0 or more" in client.get("/plan?run=orion").text


def test_it_keeps_to_a_budget_and_refuses_what_it_would_ignore(two_runs):
    within = actions(
        "orion", "--budget", "3", "--cost", "piqa=5", "--cost", "hellaswag=1", "--cost", "lambada=2"
    )
    assert (within["hellaswag"], within["piqa"], within["lambada"]) == ("keep", "drop", "add")
    assert "takes no cohort" in run_bhi("plan", "--run", "orion", "--params", "1..4").err
    assert "The runs are" in run_bhi("plan", "--run", "oroin").err


@pytest.mark.slow
def test_a_real_run_is_not_given_what_only_specialists_of_its_level_can_do(mirror_home, shared):
    bhi("import", *(shared / f"data/training-runs/{project}.csv" for project in ("tinyllama", "bigscience")))
    plan = actions("TinyLlama-1.1B-pt")
    assert (plan["hellaswag"], plan["boolq"]) == ("keep", "drop")
    # Its makers measured it at chance on MMLU, and under 10 on HumanEval.
    assert not {"mmlu", "humaneval", "mbpp"} & plan.keys()


@pytest.mark.slow
def test_a_model_far_ahead_where_a_real_run_still_guesses_is_not_its_peer(mirror_home, shared):
    bhi("import", shared / "data/training-runs/as-published/pythia-v1")
    plan = actions("pythia-v1.1-1.4b")
    # Models for code match it on WinoGrande and solve GSM8K, where even Pythia 6.9B has under 2.
    assert (plan["mmlu"], plan["hellaswag"], plan.get("gsm8k")) == ("drop", "add", None)

"""`bhi check` fails on what the advice says to retire, and when it cannot tell."""

import json
from datetime import date

import pytest

from tests.alerts.test_todays_verdicts import EDITIONS, OUTGROWN
from tests.support.product import HEALTHY, NEARING, bhi, board, run_bhi, start_with_rows, write_settings

FIELD = [
    *OUTGROWN,
    *board("quiz", HEALTHY),
    *board("quiz-2", HEALTHY),
    *board("perfect", [1.0] * 4),
    *board("forgotten", HEALTHY, date(2021, 1, 4), model="elder"),
    *board("sums", NEARING),
]


@pytest.fixture(autouse=True)
def field():
    write_settings(EDITIONS)
    start_with_rows(FIELD, "--public")


def check(*arguments):
    result = run_bhi("check", *arguments, "--format", "json")
    rows = {row["benchmark"]: row for row in json.loads(result.out)}
    assert result.code == any(row["fails"] for row in rows.values())
    return rows


def failing(*arguments):
    return {name for name, row in check(*arguments).items() if row["fails"]}


@pytest.mark.essential
def test_by_default_it_fails_on_just_what_the_advice_says_to_retire():
    to_retire = {row["benchmark"]: row["verdict"] for row in bhi("rank", "--verdict", "retire")}
    assert to_retire == {"quiz": "superseded", "relic": "outgrown"}
    assert failing() == set(to_retire)
    assert failing("quiz", "relic", "sums", "quiz-2") == set(to_retire)
    assert failing("--fail-on", "saturated") == set()


@pytest.mark.parametrize("level", [[], ["--fail-on", "saturated"], ["--fail-on", "low_discrimination"]])
def test_a_named_benchmark_that_cannot_be_judged_fails_and_says_why(level):
    rows = check("perfect", "forgotten", "quiz-2", *level)
    assert [row["fails"] for row in rows.values()] == [True, True, False]
    assert "too few comparable scores to judge (models: 4)" in rows["perfect"]["summary"]
    assert "no recent model has a score" in rows["forgotten"]["summary"]
    assert rows["forgotten"]["summary"].endswith("It fails because it cannot be judged.")


@pytest.mark.slow
def test_naming_it_in_the_settings_is_naming_it():
    write_settings(f'[watch]\nbenchmarks = ["perfect", "quizz"]\n{EDITIONS}')
    assert failing("--fail-on", "saturated") == {"perfect", "quizz"}
    assert failing("quiz-2") == set()


@pytest.mark.slow
def test_a_watched_domain_may_hold_unjudged_benchmarks_but_not_only_those():
    settings = '[watch]\nreplace = true\ndomains = ["math"]\n[benchmarks.perfect]\ndomain = "math"\n'
    write_settings(settings)
    assert failing() == {"perfect"}
    write_settings(f'{settings}[benchmarks.quiz-2]\ndomain = "math"\n')
    assert failing() == set()
    assert "Too little evidence to judge 1 of them." in run_bhi("check").err

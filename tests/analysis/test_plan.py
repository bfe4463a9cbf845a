"""What to keep, add and drop, and suites that explain every candidate."""

import html
import re
import shlex
from datetime import timedelta

import numpy as np
import pytest

from monitor import clock
from monitor.analysis.table import Table
from monitor.suites.select import METHODS, Constraints, select
from tests.cohorts.world import import_field, models
from tests.support.product import (
    HEALTHY,
    bhi,
    by_benchmark,
    import_rows,
    run_bhi,
    web_client,
    write_settings,
)

FACTS = """
[benchmarks.sums]
domain = "math"
harness_task = "sums_cot"
[benchmarks.proofs]
domain = "math"
harness_task = "proofs"
inspect_task = "evals/proofs"
[benchmarks.essays]
domain = "writing"
name = "Essays | <b>"
[benchmarks.spelling]
domain = "language"
"""


@pytest.fixture
def until():
    write_settings(FACTS)
    import_field()
    return "--until", clock.today() + timedelta(30)


def actions(*options):
    return {row["benchmark"]: row["action"] for row in bhi("plan", *options)}


def test_the_field_drops_what_small_models_keep(until):
    running = "--running", "sums", "--running", "proofs"
    field = by_benchmark(bhi("plan", *until, *running))
    assert actions(*until, *running) == {"proofs": "keep", "essays": "add", "spelling": "add", "sums": "drop"}
    assert field["sums"]["p_lasts"] == 0
    outlook = bhi("show", "proofs", "--by", until[1])["by"]
    assert field["proofs"]["p_lasts"] == pytest.approx(1 - outlook["p_saturated"])
    assert actions(*until, *running, "--open") == {"sums": "keep", "spelling": "add", "proofs": "drop"}


def test_a_budget_is_never_passed_and_says_what_it_cut(until):
    options = (
        *until,
        "--running",
        "proofs",
        "--cost",
        "proofs=2",
        "--cost",
        "essays=9",
        "--cost",
        "spelling=3",
    )
    assert actions(*options, "--budget", "5") == {"proofs": "keep", "spelling": "add"}
    assert "The plan costs 2 of 4." in run_bhi("plan", *options, "--budget", "4").err
    assert actions(*options, "--budget", "1") == {"proofs": "drop"}


def test_by_default_it_starts_from_the_users_own_runs(until):
    import_rows(models("ours", "", "", sums=[0.2]))
    assert actions(*until, "--domain", "math") == {"proofs": "add", "sums": "drop"}


def test_exports_name_the_tasks_and_keep_names_as_text(until):
    tasks = run_bhi("plan", *until, "--running", "sums", "--format", "lm-eval")
    assert (tasks.out, "essays" in tasks.err.splitlines()[-1]) == ("proofs\n", True)
    assert run_bhi("plan", *until, "--format", "inspect").out == "evals/proofs\n"
    assert r"| Essays \| \<b\> | writing |" in run_bhi("plan", *until, "--format", "markdown").out
    with web_client() as client:
        page = client.get("/plan?running=sums")
        link = html.unescape(re.search(r'href="([^"]+format=lm-eval)"', page.text)[1])
        assert client.get(link).text == "proofs\n"
        assert "Essays | &lt;b&gt;" in page.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--until", "2020-01-01"], "is over"),
        (["--budget", "0"], "--budget: should be greater than 0"),
        (["--running", "sumz"], "Did you mean sums"),
        (["--cost", "sums"], "needs a benchmark and a number"),
    ],
)
def test_a_plan_that_cannot_be_made_names_the_cause(until, options, cause):
    result = run_bhi("plan", *until, *options)
    assert (result.code, cause in result.err) == (1, True), result.err


@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize("seed", range(4))
def test_every_candidate_is_chosen_or_explained_and_no_pick_lowers_coverage(world, method, seed):
    table = Table.of(world(seed, models=24, filled=0.7).panel())
    found = select(table, Constraints(coverage=0.999, method=method), {})
    assert sorted([*found.subset, *found.left_out]) == sorted(table.benchmarks)
    assert (np.diff([pick.coverage for pick in found.picks]) > 0).all()


def test_a_choice_among_equals_says_that_it_hardly_beats_chance(world):
    alike = world(noise=0.01)
    alike.wide = alike.wide.filter(like="math")
    assert "hardly beats a random one" in select(Table.of(alike.panel()), Constraints(), {}).reason
    assert not select(Table.of(world().panel()), Constraints(), {}).near_random


@pytest.mark.slow
def test_the_pages_hint_saves_the_suite_shown_and_leaves_other_domains_watched(until):
    write_settings(f'{FACTS}[benchmarks.riddles]\ndomain = "math"\n')
    import_rows(models("titan", 400, "false", riddles=HEALTHY), "--public")
    with web_client() as client:
        page = client.get("/suites?domain=math&exclude=proofs&cost=riddles=7").text
    assert "cost 7" in page
    command = shlex.split(html.unescape(re.search(r"<code>(bhi suite select.*?)</code>", page)[1]))
    assert bhi(*command[1:])["subset"] == ["riddles"]
    assert set(by_benchmark(bhi("watched"))) == {"riddles", "essays", "spelling"}

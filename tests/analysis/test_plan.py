"""What to keep, add and drop, and suites that explain every candidate."""

import html
import re
import shlex
from datetime import timedelta
from urllib.parse import unquote

import numpy as np
import pytest

from monitor import clock
from monitor.analysis.table import Table
from monitor.suites.select import METHODS, Constraints, select
from tests.cohorts.world import import_field, models
from tests.support.product import (
    HEALTHY,
    NEARING,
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
unsafe_code = true
inspect_task = "evals/proofs"
[benchmarks.essays]
domain = "writing"
name = "Essays | <b>"
repository = "https://example.org/essays|<i>"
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


def test_it_drops_nothing_that_the_user_is_not_known_to_run(until):
    assert actions(*until) == dict.fromkeys(("proofs", "essays", "spelling"), "add")


@pytest.mark.slow
def test_a_private_benchmark_is_picked_only_if_the_user_runs_it_or_asks(until):
    write_settings(f'{FACTS}access = "private"\n')
    assert "spelling" not in actions(*until)
    assert "spelling" not in actions(*until, "--budget", "9")
    assert actions(*until, "--keep-private")["spelling"] == "add"
    assert actions(*until, "--running", "spelling")["spelling"] == "keep"
    import_rows(models("ours", "", "", spelling=[0.2]))
    assert actions(*until)["spelling"] == "keep"


def test_a_named_benchmark_of_another_domain_gets_its_own_verdict(until):
    steps = by_benchmark(bhi("plan", *until, "--domain", "writing", "--running", "sums"))
    assert list(steps) == ["essays", "sums"]
    told = [steps["sums"][key] for key in ("action", "verdict", "advice", "replacement")]
    assert told == ["drop", "saturated", "retire", "proofs"]


@pytest.mark.slow
def test_poor_odds_drop_only_what_has_a_lasting_replacement_and_say_so():
    write_settings('[benchmarks.worn]\ndomain = "math"\n[benchmarks.fresh]\ndomain = "math"\n')
    import_rows(models("titan", 400, "false", worn=[*NEARING[:-1], 0.89]), "--public")
    (alone,) = bhi("plan", "--running", "worn")
    assert (alone["action"], alone["advice"], alone["p_lasts"] < 0.5) == ("keep", "watch", True)
    assert "No replacement is likely to last" in alone["reason"]
    import_rows(models("titan", 400, "false", fresh=[score / 3 for score in HEALTHY]), "--public")
    added, dropped = bhi("plan", "--running", "worn")
    assert (added["benchmark"], dropped["action"], dropped["replacement"]) == ("fresh", "drop", "fresh")
    assert dropped["reason"].startswith("The chance that it lasts until")


def test_every_export_says_what_it_left_out_and_what_the_tool_needs(until):
    needs = "For proofs, lm-eval runs the model's unsafe code"
    left_out = "Left out, with no lm-eval task: Essays | <b>. https://example.org/essays|<i>"
    tasks = run_bhi("plan", *until, "--running", "sums", "--format", "lm-eval")
    assert (tasks.out, left_out in tasks.err, needs in tasks.err) == ("proofs\n", True, True)
    tasks = run_bhi("plan", *until, "--format", "inspect")
    assert (tasks.out, tasks.err.count("Left out"), "unsafe" in tasks.err) == ("evals/proofs\n", 2, False)
    with web_client() as client:
        page = html.unescape(client.get("/plan?running=sums").text)
        links = {kind: link for link, kind in re.findall(r'href="(/api[^"]+format=([\w-]+))"', page)}
        reply = client.get(links["lm-eval"])
        notes = " ".join(map(unquote, reply.headers.get_list("X-BHI-Note")))
        assert (reply.text, left_out in notes, needs in notes) == ("proofs\n", True, True)
        for text in (page, *(html.unescape(client.get(links[kind]).text) for kind in ("html", "markdown"))):
            assert needs in text
            assert "The task list for lm-eval leaves out all but proofs, and that for inspect" in text
            assert "https://example.org/essays" in text


def test_a_task_that_runs_only_a_part_comes_with_its_options(until):
    write_settings(f'{FACTS}inspect_task = "evals/spelling"\ninspect_options = "-T all=true"\n')
    tasks = run_bhi("plan", *until, "--domain", "language", "--format", "inspect")
    assert (tasks.out, "give evals/spelling -T all=true" in tasks.err) == ("evals/spelling\n", True)
    assert "inspect eval evals/spelling -T all=true" in run_bhi("plan", *until, "--format", "html").out


def test_the_brief_keeps_names_and_addresses_as_text_and_stands_alone(until):
    written = run_bhi("plan", *until, "--format", "markdown").out
    assert r"| Essays \| \<b\> (writing) | Add |" in written
    assert "<https://example.org/essays%7C%3Ci%3E> |" in written
    with web_client() as client:
        reply, page = client.get("/api/v1/plan?format=html"), client.get("/plan")
    assert reply.headers["Content-Type"].startswith("text/html")
    assert reply.text.strip() == run_bhi("plan", "--format", "html").out.strip()
    assert not re.search("<script|<link|src=", reply.text)
    for text in (reply.text, page.text):
        assert "Essays | &lt;b&gt;" in text
        assert not re.search("<[bi]>", text.partition("<h1>")[2])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--until", "2020-01-01"], "is over"),
        (["--budget", "0"], "--budget: should be greater than 0"),
        (["--cost", "sumz=2"], "Did you mean sums"),
        (["--running", " "], "--running"),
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


def test_every_surface_names_a_newer_edition_that_has_no_scores(until):
    write_settings(f'{FACTS}successor = "spelling-2"\n[benchmarks.spelling-2]\nname = "Spelling 2"\n')
    assert bhi("suite", "replace", "spelling")[0]["benchmark"] == "spelling-2"
    assert bhi("show", "spelling")["summary"].endswith("Plan a move to Spelling 2.")
    steps = by_benchmark(bhi("plan", *until, "--running", "spelling"))
    assert (steps["spelling"]["action"], steps["spelling"]["replacement"]) == ("drop", "spelling-2")
    assert steps["spelling-2"]["reason"].endswith("nothing is known of it yet.")
    with web_client() as client:
        for path in ("/benchmarks/spelling", "/suites/replace?benchmark=spelling", "/plan?running=spelling"):
            page = client.get(path).text
            assert "Spelling 2" in page, path


def test_a_private_edition_is_recommended_only_on_request(until):
    write_settings(f'{FACTS}successor = "spelling-2"\n[benchmarks.spelling-2]\naccess = "private"\n')
    assert "move" not in bhi("show", "spelling")["summary"].lower()
    assert "(--keep-private), it would be spelling-2." in run_bhi("suite", "replace", "spelling").err
    with web_client() as client:
        said = client.get("/suites/replace?benchmark=spelling").text
        assert "If you allow private ones (<code>keep_private</code>)" in said
    assert actions(*until, "--running", "spelling")["spelling"] == "keep"
    assert actions(*until, "--running", "spelling", "--keep-private")["spelling-2"] == "add"


def test_a_budget_goes_first_to_what_the_user_runs_and_is_sound(until):
    write_settings(f'{FACTS}[benchmarks.riddles]\ndomain = "math"\n')
    import_rows(models("titan", 400, "false", riddles=HEALTHY), "--public")
    running = "--running", "proofs", "--running", "riddles"
    assert actions(*until, *running, "--budget", 2) == {"proofs": "keep", "riddles": "keep"}


def test_one_whose_record_is_past_its_line_gets_no_place_and_its_domain_is_named(until):
    write_settings(f'{FACTS}[benchmarks.locks]\ndomain = "security"\nitems = 40\n')
    import_rows(models("titan", 400, "false", locks=[*NEARING[:-1], 0.93]), "--public")
    options = *until, "--running", "locks", "--budget", 2
    locks = by_benchmark(bhi("plan", *options))["locks"]
    assert (locks["advice"], locks["action"]) == ("watch", "drop")
    assert "known to last in security" in run_bhi("plan", *options).err


def test_a_name_that_nobody_knows_is_kept_with_near_names(until):
    options = *until, "--running", "Sumz", "--cost", "Sumz=2"
    step = by_benchmark(bhi("plan", *options))["sumz"]
    assert (step["action"], step["advice"], step["cost"]) == ("keep", "unjudged", 2)
    assert (
        "Nothing is known of 'Sumz', so the plan keeps it unjudged. Did you mean sums?"
        in run_bhi("plan", *options).err
    )


@pytest.mark.slow
def test_what_several_labs_report_comes_first_and_other_domains_are_owed_no_place(until):
    write_settings(f'{FACTS}[benchmarks.riddles]\ndomain = "math"\n')
    rows = models("giant", 400, "false", riddles=HEALTHY)
    makers = ({"organization": f"Lab {place % 3}", "tier": "reported"} for place in range(len(rows)))
    import_rows([row | maker for row, maker in zip(rows, makers, strict=True)], "--public")
    [step] = bhi("plan", *until)
    assert (step["benchmark"], step["reason"].startswith("3 labs report it.")) == ("riddles", True)
    assert bhi("suite", "replace", "sums")[0]["benchmark"] == "riddles"
    assert actions(*until, "--domain", "writing") == {"essays": "add"}


def test_whoever_runs_a_private_benchmark_is_offered_its_private_edition(until):
    write_settings(f'{FACTS}access = "private"\nsuccessor = "spelling-2"\n[benchmarks.spelling-2]\n')
    steps = by_benchmark(bhi("plan", *until, "--running", "spelling"))
    assert (steps["spelling"]["action"], steps["spelling-2"]["access"]) == ("drop", "private")
    assert not {"spelling", "spelling-2"} & set(actions(*until))


def test_a_reissued_benchmark_is_not_added_and_one_without_scores_gives_way(until):
    editions = 'successor = "spelling-2"\n[benchmarks.spelling-2]\nsuccessor = "spelling-3"\n'
    write_settings(f"{FACTS}{editions}[benchmarks.spelling-3]\n")
    assert actions(*until, "--domain", "language") == {"spelling-3": "add"}
    running = "--domain", "language", "--running", "spelling-2"
    assert actions(*until, *running) == {"spelling-3": "add", "spelling-2": "drop"}

"""A table gives the same scores however it comes in, and its repeated runs can be corrected."""

import io
import json
import warnings

import pandas as pd
import pytest

from monitor import frames
from tests.support.product import bhi, home, run_bhi, web_client, write_settings

LONG = "model,benchmark,score\n"
TOKEN = "a-token-for-writes"
REPEATS = LONG + "alpha,Quiz,54\nalpha,Quiz,55\nAlpha,Quiz,56\nalpha,Quiz,5\nbeta,Quiz,30\n"


def save(text, name="scores.csv"):
    (file := home() / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def imported(text, *options):
    return bhi("import", save(text), *options)[0]


def scores():
    return sorted(row["score"] for row in bhi("scores") if row["counted"])


@pytest.fixture(params=["import", "upload", "file", "frame", "address", "folder"])
def ranked(request, monkeypatch):
    """Gives a table's ranking, and what the user is told of rows that do not count."""

    def rank(text):
        file = save(text, "mirror/lab.example/scores.csv")
        if request.param == "file":
            result = run_bhi("rank", "--file", file, "--format", "json")
            return json.loads(result.out), result.err
        if request.param == "frame":
            with warnings.catch_warnings(record=True) as warned:
                warnings.simplefilter("always")
                rows = frames.rank(pd.read_csv(file)).to_dict("records")
            return rows, " ".join(str(one.message) for one in warned)
        if request.param == "import":
            [receipt] = bhi("import", file)
        elif request.param == "upload":
            monkeypatch.setenv("BHI_TOKEN", TOKEN)
            with web_client() as client:
                headers = {"Authorization": f"Bearer {TOKEN}"}
                receipt = client.post("/api/v1/scores", content=text, headers=headers).json()
        else:
            monkeypatch.setenv("BHI_MIRROR", str(home() / "mirror"))
            place = (
                f"folder = '{file.parent}'"
                if request.param == "folder"
                else "url = 'https://lab.example/scores.csv'"
            )
            write_settings(f"[sources.lab]\n{place}")
            [receipt] = bhi("collect", "lab")
        return bhi("rank"), str(receipt["rejects"])

    return rank


def test_a_word_in_a_heading_costs_no_benchmark_and_an_unclear_column_is_named(ranked):
    rows, told = ranked(
        "model,Legal Records,CI Fixing,Prefill Cost,Total Cost\na,90.5,30.5,3.5,4\nb,80.5,20.5,2.5,5"
    )
    assert sorted(row["frontier"] for row in rows) == [0.305, 0.905]
    assert ("column Prefill Cost" in told, "column Total Cost" in told) == (True, False)


def test_a_lone_fraction_is_named_and_does_not_count(ranked):
    [row], told = ranked(LONG + "".join(f"m{score},Quiz,{score}\n" for score in (*range(60, 82, 2), 0.93)))
    assert (row["counted_models"], "0.93% or 93%" in told) == (11, True)


def test_repeated_rows_count_as_their_median(ranked):
    [row], _ = ranked(REPEATS)
    assert (row["frontier"], row["counted_models"]) == (pytest.approx(0.545), 2)


def test_a_file_and_a_frame_take_the_column_that_they_ask_for():
    text = "model,Quiz,Prefill Cost\na,50.5,30.5\nb,40.5,20.5"
    from_file = bhi("rank", "--file", save(text), "--column", "Prefill Cost=Prefill Cost")
    from_frame = frames.rank(pd.read_csv(io.StringIO(text)), column=["Prefill Cost=Prefill Cost"])
    assert sorted(row["frontier"] for row in from_file) == sorted(from_frame["frontier"]) == [0.305, 0.505]


@pytest.mark.parametrize("options", [(), ("--replace",)])
def test_repeated_rows_in_any_order_change_nothing_the_second_time(options):
    imported(REPEATS)
    again = LONG + "\n".join(reversed(REPEATS.splitlines()[1:]))
    assert imported(again, *options)["outcome"] == "unchanged"


@pytest.mark.parametrize("source", [(), ("--source", "nightly")], ids=["same source", "source left out"])
@pytest.mark.parametrize("later", [[70], [70, 71], [70, 71, 72, 73]], ids=len)
@pytest.mark.slow
def test_a_later_file_replaces_all_the_runs_and_keeps_their_date(later, source):
    rows = "".join(f"alpha,Quiz,{score},2026-01-05\n" for score in (54, 55, 5))
    imported(f"model,benchmark,score,evaluated\n{rows}beta,Quiz,30,2026-01-05", *source)
    correction = LONG + "".join(f"alpha,Quiz,{score}\n" for score in later)
    imported(correction)
    assert scores() == [score / 100 for score in (30, *later)]
    assert {row["evaluated"] for row in bhi("scores")} == {"2026-01-05"}
    assert imported(correction)["outcome"] == "unchanged"


def test_of_files_imported_together_the_later_corrects_the_earlier():
    bhi("import", save(REPEATS, "first.csv"), save(LONG + "alpha,Quiz,70", "second.csv"))
    assert scores() == [0.3, 0.7]


def test_an_unreadable_run_leaves_no_other_run_twice():
    imported(REPEATS)
    imported(REPEATS.replace("Quiz,5\n", "Quiz,#REF!\n"), "--replace")
    assert scores() == [0.3, 0.54, 0.55, 0.56]


def test_results_that_were_stored_under_an_overlap_score_count_once_when_imported_again():
    metrics = {"bleu_max,none": 25.0, "bleu_acc,none": 0.45}
    results = save(
        json.dumps({"results": {"own": metrics}, "config": {"model_args": "pretrained=a"}}), "r.json"
    )
    write_settings('[benchmarks.own]\nmetrics = ["bleu_max"]')
    bhi("import", results)
    assert scores() == [0.25]
    write_settings("")
    assert (bhi("import", results)[0]["added"], scores()) == (0, [0.45])


def test_a_maker_before_a_dot_stays_in_the_models_name(shared):
    bhi("import", shared / "faults/tables/dotted-maker.csv")
    models = {row["score"]: row["model"] for row in bhi("scores")}
    assert models[0.78] == models[0.77] == "deepseek-v3.2"
    assert len(set(models.values())) == 4

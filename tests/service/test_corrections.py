"""Corrections, replacements, dates and the receipt of an import."""

from datetime import date

import pytest

from tests.support.product import bhi, filled_once, home, run_bhi, web_client, write_settings

FIRST = (
    "model,benchmark,score,released,organization,url,evaluated\n"
    "alpha,Quiz,97,2025-03-14,Acme,https://a.example/1,2026-01-05\n"
    "beta,Quiz,55,2025-04-01,Bolt,https://a.example/2,2026-01-05\n"
)
BARE = "model,benchmark,score\n"


def save(content, name="scores.csv"):
    file = home() / name
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def imported(content, *options):
    return bhi("import", save(content), *options)[0]


start_with = filled_once(imported)


def scores():
    return sorted((row["model"], row["score"]) for row in bhi("scores"))


@pytest.mark.parametrize("source", [(), ("--source", "nightly")], ids=["same source", "source left out"])
def test_a_bare_correction_replaces_the_score_and_keeps_all_else(source):
    start_with(FIRST, *source)
    receipt = imported(BARE + "Alpha,quiz,67")
    assert (receipt["added"], receipt["corrected"], receipt["source"]) == (
        0,
        1,
        source[-1] if source else "import",
    )
    alpha, beta = bhi("scores")
    assert (alpha["score"], beta["score"]) == (0.67, 0.55)
    assert [alpha[key] for key in ("released", "organization", "url", "evaluated")] == [
        *("2025-03-14", "Acme", "https://a.example/1", "2026-01-05")
    ]
    assert imported(BARE + "Alpha,quiz,67")["outcome"] == "unchanged"


def test_a_correction_keeps_the_direction_and_tier_of_its_score():
    imported("model,benchmark,score,lower_is_better,tier\nalpha,Errors,20,true,independent")
    imported(BARE + "alpha,Errors,10")
    assert [(row["score"], row["tier"]) for row in bhi("scores")] == [(0.9, "independent")]


@pytest.mark.slow
def test_a_row_that_could_correct_several_stands_beside_them_and_the_receipt_says_how_to_replace():
    start_with(FIRST + "alpha,Quiz,95,,,,2026-02-05\n")
    receipt = imported(BARE + "alpha,Quiz,67")
    assert (receipt["added"], len(scores())) == (1, 4)
    [note] = [note for note in receipt["notes"] if "stands beside" in note]
    assert all(text in note for text in ("97 (2026-01-05)", "95 (2026-02-05)", "evaluated date"))


def test_a_row_under_another_source_is_no_correction_and_the_receipt_names_the_first():
    start_with(FIRST, "--source", "nightly")
    receipt = imported(BARE + "alpha,Quiz,67", "--source", "mine")
    assert (receipt["added"], "--source nightly" in " ".join(receipt["notes"])) == (1, True)


def test_ones_own_run_never_corrects_a_published_score():
    start_with(FIRST, "--public")
    assert imported(BARE + "alpha,Quiz,67")["added"] == 1


def test_a_lone_fraction_for_a_table_in_percent_is_refused_until_it_has_a_unit():
    start_with(FIRST)
    refused = run_bhi("import", save(BARE + "beta,Quiz,0.9"))
    assert (refused.code, "--scale percent" in refused.err) == (1, True)
    assert scores() == [("alpha", 0.97), ("beta", 0.55)]
    imported(BARE + "beta,Quiz,0.9", "--scale", "percent")
    assert scores() == [("alpha", 0.97), ("beta", 0.009)]


@pytest.mark.slow
def test_a_correction_to_ratings_is_a_rating():
    imported(BARE + "alpha,Minutes,240\nbeta,Minutes,120", "--scale", "unbounded")
    imported(BARE + "beta,Minutes,85")
    assert scores() == [("alpha", 240), ("beta", 85)]


@pytest.mark.parametrize(
    ("table", "left"),
    [
        (BARE + "a,Quiz,#REF!\nb,Quiz,700\nc,Quiz,\nd,Quiz,41", "abcd"),
        ("model,Quiz\na,#REF!\nb,700\nc,#N/A\nd,41\ne,\nf,1\ng,2\nh,3", "abcdfgh"),
        (BARE + "a,Quiz,1,5\nd,Quiz,41", "abcde"),
        (BARE + "#REF!,Quiz,15\nd,Quiz,41", "abcde"),
    ],
    ids=["long", "wide", "a broken line", "a broken name"],
)
def test_an_unreadable_row_withdraws_nothing(table, left):
    start_with(BARE + "\n".join(f"{model},Quiz,{10 * place}" for place, model in enumerate("abcde", 1)))
    receipt = imported(table, "--replace", "--scale", "percent")
    assert "".join(model for model, _ in scores()) == left
    assert scores()[:4] == [("a", 0.1), ("b", 0.2), ("c", 0.3), ("d", 0.41)]
    assert "Not withdrawn" in " ".join(receipt["notes"])


def test_a_dry_run_gives_the_receipt_and_stores_nothing():
    table = "who,Records,MMLU,Suport QA\ngpt-4o,40,71,44\norion-1,90,64,51"
    receipt = imported(table, "--dry-run", "--column", "model=who")
    assert (receipt["added"], receipt["dry_run"], bhi("scores")) == (4, True, [])
    assert (receipt["unknown_models"], receipt["unknown_benchmarks"]) == (["orion-1"], ["Suport QA"])
    said = run_bhi("import", save(table), "--dry-run", "--column", "model=who").err
    assert all(text in said for text in ("left out: Records", "percent", "MMLU (benchmark)", "Suport QA"))
    assert "import" not in {row["source"] for row in bhi("sources")}


def test_the_upload_route_takes_the_same_options(monkeypatch):
    monkeypatch.setenv("BHI_TOKEN", token := "a-token-that-is-long-enough")
    table = "exam,points\nŁoś,71".encode("cp1250")
    query = {"model": "alpha", "column": ["benchmark=exam", "score=points"], "encoding": "cp1250"}
    with web_client() as client:

        def post(**more):
            headers = {"Authorization": f"Bearer {token}"}
            return client.post("/api/v1/scores", params=query | more, content=table, headers=headers)

        trial = post(dry_run=True)
        assert (trial.status_code, trial.json()["unknown_benchmarks"], bhi("scores")) == (200, ["Łoś"], [])
        assert post(column="exam").json()["parameter"] == "column"
        assert post().json()["added"] == 1
    assert scores() == [("alpha", 0.71)]


@pytest.mark.parametrize("command", [["rank"], ["robustness"], ["suite", "relate"]], ids=" ".join)
def test_file_commands_name_a_guessed_encoding_and_take_another(command):
    file = save((BARE + "a,£oœ,50\nb,£oœ,60").encode("cp1252"))
    assert "--encoding" in run_bhi(*command, "--file", file).err
    assert "is not utf-8" in run_bhi(*command, "--file", file, "--encoding", "utf-8").err


def test_a_given_model_renames_one_and_never_merges_several():
    assert "stored as beta" in " ".join(imported(BARE + "/tmp/out,Quiz,50", "--model", "beta")["notes"])
    refused = run_bhi("import", save(FIRST), "--model", "gamma")
    assert (refused.code, scores()) == (1, [("beta", 0.5)])


def test_a_given_model_names_only_the_files_that_name_none():
    files = save(BARE + "alpha,Quiz,50", "named.csv"), save("benchmark,score\nQuiz,60", "unnamed.csv")
    bhi("import", *files, "--model", "beta")
    assert scores() == [("alpha", 0.5), ("beta", 0.6)]


def test_a_watched_folder_names_a_guessed_encoding_and_keeps_the_score_of_an_unreadable_row():
    (home() / "evals").mkdir()
    write_settings(f"[sources.nightly]\nfolder = '{home() / 'evals'}'")
    for cell in ("50", "#REF!"):
        save((BARE + f"Łoś,Quiz,{cell}\nbeta,Quiz,60\n").encode("cp1250"), "evals/a.csv")
        [run] = bhi("collect", "nightly")
    assert (scores(), "cp1250" in run["rejects"][-1]["reason"]) == ([("beta", 0.6), ("łoś", 0.5)], True)


def test_a_file_ranked_on_its_own_ignores_impossible_dates():
    table = "model,released,Quiz\na,2025-06-01,50\nb,9999-12-31,60\nc,0001-01-01,70"
    [row] = bhi("rank", "--file", save(table))
    assert (row["newest_release"], row["counted_models"]) == ("2025-06-01", 3)


def test_harness_output_counts_by_the_catalogue_and_builds_stay_apart(shared):
    folders = ("quantised-run", "local-checkpoint", "group-without-total.json", "strict-filter-zero.json")
    bhi("import", *(shared / "faults" / name for name in folders))
    counted = [row for row in bhi("scores") if row["counted"]]
    hellaswag = {row["model"]: round(row["score"], 2) for row in counted if row["benchmark"] == "hellaswag"}
    assert sorted(hellaswag.values()) == [0.58, 0.68, 0.79]
    orion = {row["benchmark"]: row["score"] for row in counted if row["model"] == "acme/orion-7b"}
    assert orion == {"musr": 0.45, "gsm8k": 0.74, "gpqa-diamond": 0.46}


def test_a_tasks_losses_do_not_change_the_scale_of_its_accuracy():
    metrics = '"acc,none": 0.6, "perplexity,none": 3.5, "bits_per_byte,none": 0.9'
    results = f'{{"results": {{"own": {{{metrics}}}}}, "config": {{"model_args": "pretrained=alpha"}}}}'
    bhi("import", save(results, "results.json"))
    assert [row["score"] for row in bhi("scores") if row["counted"]] == [0.6]


@pytest.mark.parametrize("field", ["evaluated", "released", "benchmark_released"])
def test_an_impossible_date_is_reported_and_its_score_counts_without_it(field):
    days = ("0001-01-01", "1970-01-01", "9999-12-31", "2025-06-01")
    rows = "\n".join(f"m{place},Quiz,{50 + place},{day}" for place, day in enumerate(days))
    receipt = imported(f"model,benchmark,score,{field}\n{rows}")
    assert [reject["reason"].split()[1] for reject in receipt["rejects"]] == list(days[:3])
    stored = sorted(bhi("scores"), key=lambda row: row["model"])
    assert [(row["counted"], row.get(field)) for row in stored[:3]] == [(True, None)] * 3
    assert date.fromisoformat(bhi("history", "Quiz", "--every", "month")[0]["date"]) >= date(2025, 6, 1)


@pytest.mark.parametrize(("field", "day"), [("evaluated", "1970-01-01"), ("released", "9999-12-31")])
def test_a_correction_with_an_impossible_date_is_one_without_that_date(field, day):
    start_with(FIRST)
    assert imported(f"model,benchmark,score,{field}\nalpha,Quiz,67,{day}")["rejected"] == 1
    alpha, _ = bhi("scores")
    assert (alpha["score"], alpha["released"], alpha["evaluated"]) == (0.67, "2025-03-14", "2026-01-05")


@pytest.mark.parametrize("unreadable", ["Big_Alpha,quiz,700", "big alpha,Quiz,6,7"])
def test_replacing_spares_only_the_score_of_the_unreadable_row(unreadable):
    start_with(FIRST.replace("alpha", "big alpha"))
    imported(f"{BARE}{unreadable}\nbeta,Quiz,81", "--replace")
    assert scores() == [("beta", 0.81), ("big-alpha", 0.97)]


def test_a_bare_fraction_beside_a_new_model_is_as_ambiguous_as_alone():
    start_with(FIRST, "--source", "nightly")
    assert "ambiguous" in run_bhi("import", save(BARE + "alpha,Quiz,0.9\ngamma,Quiz,0.8")).err

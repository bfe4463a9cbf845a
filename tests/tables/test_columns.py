"""Which columns of a table are scores, and what the others say."""

import pytest

from collectors.rows import Exclusion, SourceError
from collectors.tables.scores import read_file
from tests.tables.reading import counted, read_text

EXPECTED = {("a", "MMLU"): 0.5, ("a", "GSM8K"): 0.6, ("b", "MMLU"): 0.7, ("b", "GSM8K"): 0.8}
ROWS = "a,MMLU,50\na,GSM8K,60\nb,MMLU,70\nb,GSM8K,80"


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (f"model,task,acc\n{ROWS}", {}),
        (f"model,task,Exact Match (%)\n{ROWS}", {}),
        (f"Our results\nwho,exam,points\n{ROWS}", {"model": "who", "benchmark": "exam", "score": "points"}),
        ("model,task,f1,acc\na,MMLU,1,50\na,GSM8K,2,60\nb,MMLU,3,70\nb,GSM8K,4,80", {}),
        ("Model,model,MMLU,GSM8K\nA 1,a,50,60\nB 1,b,70,80", {}),
        ("model,Model,MMLU,GSM8K\nA 1,a,50,60\nB 1,b,70,80", {"model": "Model"}),
        ("Results, May\nBenchmark,a,b\nMMLU,50,70\nGSM8K,60,80\nAverage,55,75", {}),
        ("Category,Benchmark,Shots,a,b\nKnowledge,MMLU,5,50,70\nMath,GSM8K,8,60,80", {}),
        (",a,b\nMMLU,50,70\nGSM8K,60,80", {}),
        ("Model,a,b\nMMLU,50,70\nGSM8K,60,80", {}),
        (
            "model,MMLU,GSM8K,Likes,n_samples,Size (GB),Questions\na,50,60,3,90,14,40\nb,70,80,9,90,28,40",
            {},
        ),
        ("model,MMLU,GSM8K,Elo\na,.5,.6,1200.5\nb,.7,.8,1300", {}),
        ("model,MMLU,GSM8K,Coding Average,Mean\na,50,60,1,55\nb,70,80,2,75", {}),
        ("model,MMLU Raw,MMLU,GSM8K Raw,GSM8K,Average\na,.5,33,.6,60,46\nb,.7,60,.8,80,70", {}),
        ("model,MMLU,count\n[a](https://a.example),50,60\n<a href='x'>b</a> 📑,70,80", {"GSM8K": "count"}),
    ],
)
def test_tables_of_many_shapes_give_the_same_scores(text, columns):
    batch = read_text(text, columns=columns)
    assert (counted(batch), batch.rejects) == (EXPECTED, [])


def test_a_table_of_one_model_or_one_benchmark_asks_for_its_name():
    for text, option, name in (("task,acc\nMMLU,50", "model", "a"), ("model,acc\na,50", "benchmark", "MMLU")):
        with pytest.raises(SourceError, match=f"--{option}"):
            read_text(text)
        assert counted(read_text(text, **{option: name})) == {("a", "MMLU"): 0.5}
    assert counted(read_text('{"MMLU": 0.5}', model="a")) == {("a", "MMLU"): 0.5}


@pytest.mark.parametrize(
    ("columns", "cause"), [({"model": "nobody"}, "no 'nobody' column"), ({"modle": "who"}, "none of model, ")]
)
def test_a_wrong_mapping_is_refused(columns, cause):
    with pytest.raises(SourceError, match=cause):
        read_text("who,MMLU\na,50", columns=columns)


def test_ratings_ask_for_their_scale():
    with pytest.raises(SourceError, match="--scale unbounded"):
        read_text("model,ECI\na,99.5\nb,150\nc,160")


def test_shares_of_failures_are_kept_and_not_counted(shared):
    batch = read_file(shared / "faults/three-metrics.csv")
    assert counted(batch) == {("orion-1", "SimpleQA"): 0.05, ("orion-2", "SimpleQA"): 0.7}
    assert len(batch.rows) == 6


def test_another_metric_does_not_decide_the_unit():
    batch = read_text("model,benchmark,metric,score\na,Q,latency,35\na,Q,accuracy,0.5\nb,Q,is_incorrect,0.9")
    assert (counted(batch), batch.rejects) == ({("a", "Q"): 0.5}, [])


def test_a_count_is_left_out_and_named_and_standard_errors_find_their_column(shared):
    batch = read_file(shared / "faults/count-column.csv")
    assert len(counted(batch)) == len(batch.rows) == 6
    assert [(row.value, row.stderr) for row in batch.rows[:2]] == [(71, 2.1), (44, 3)]
    assert "Columns left out: Records." in batch.notes


def test_the_subsets_of_a_benchmark_are_its_parts():
    batch = read_text(
        "model,dataset,subset,score\na,Exam,law,20\na,Exam,art,40\na,Exam,OVERALL,35\na,GPQA,diamond,50"
    )
    assert counted(batch) == {("a", "Exam"): 0.35, ("a", "GPQA diamond"): 0.5}


def test_a_quantised_row_is_another_model_and_another_precision_another_run():
    rows = read_text("model,precision,MMLU\na,float16,50\na,bfloat16,51\na,4bit,40").rows
    assert [row.model for row in rows] == ["a", "a", "a (4bit)"]
    assert rows[0].run != rows[1].run


@pytest.mark.parametrize(
    ("heading", "cell", "billions"),
    [
        *(
            ("params", cell, 7)
            for cell in ("7", "7.0", "7B", "7 b", "7000M", "7000000000", "7e9", '"7,000,000,000"')
        ),
        ("#Params (B)", "235B-A22B", 235),
        ("Parameters (M)", "350", 0.35),
        ("params", '"0,5"', 0.5),
        *(("params", cell, None) for cell in ("", "0", "-1", "unknown")),
    ],
)
def test_a_size_is_read_in_billions(heading, cell, billions):
    batch = read_text(f"model,{heading},MMLU\na,{cell},50")
    assert ([(row.benchmark, row.params) for row in batch.rows], batch.rejects) == ([("MMLU", billions)], [])


def test_facts_about_a_checkpoint_never_become_benchmarks():
    batch = read_text("family,step,params,open_weights,MMLU\nrun,2k,3,yes,30\nrun,4000,huge,Closed,35")
    assert [(r.model, r.family, r.step, r.params, r.open_weights, r.benchmark) for r in batch.rows] == [
        ("run@step2k", "run", 2000, 3, True, "MMLU"),
        ("run@step4000", "run", 4000, None, False, "MMLU"),
    ]
    assert [reject.where for reject in batch.rejects] == ["line 3"]


def test_a_table_of_open_models_has_every_size(shared):
    batch = read_file(shared / "reference/cohorts/open_models.csv")
    assert (len(counted(batch)), batch.rejects, batch.rows[0].params) == (5400, [], 34.389)
    assert all(row.params for row in batch.rows)


@pytest.mark.parametrize("name", ["contents_official_2025-02-12", "huggingface_v2_2025-03-21"])
def test_the_open_llm_leaderboard_gives_its_six_raw_scores(shared, name):
    batch = read_file(shared / f"data/leaderboards/open-llm-leaderboard/{name}.csv")
    rows = [row for row in batch.rows if row.exclusion is not Exclusion.AGGREGATE]
    assert (len({row.benchmark for row in rows}), batch.rejects) == (6, [])
    [gpqa] = [row for row in rows if (row.model, row.benchmark) == ("01-ai/Yi-1.5-34B", "GPQA")]
    assert (gpqa.value, gpqa.params) == (pytest.approx(0.3658, abs=1e-4), 34.389)


def test_likes_and_sizes_of_the_first_open_llm_leaderboard_are_no_benchmarks(shared):
    batch = read_file(shared / "data/leaderboards/open-llm-leaderboard/huggingface_v1_2024-07-13.csv")
    names = {row.benchmark for row in batch.rows if not row.exclusion}
    assert names == {"arc", "hellaswag", "mmlu", "truthfulqa", "winogrande", "gsm8k"}


def test_epochs_index_file_is_read(shared):
    batch = read_file(shared / "data/leaderboards/epoch/eci_benchmarks_2026-08-11.csv")
    assert (len(batch.rows), batch.rejects) == (2249, [])
    assert (batch.rows[1].model, batch.rows[1].benchmark, batch.rows[1].value) == (
        "Amazon Nova Pro",
        "MMLU",
        pytest.approx(0.76),
    )


@pytest.mark.parametrize(
    "heading", ["Citations", "Team members", "errors_seen", "TTFT", "Tok/s", "$/1M", "MMLU ±", "mmlu/n"]
)
def test_a_count_or_amount_under_100_is_no_benchmark(heading):
    batch = read_text(f"model,MMLU,{heading}\na,71.2,12.0\nb,61.5,40\n")
    assert counted(batch) == {("a", "MMLU"): 0.712, ("b", "MMLU"): 0.615}


def beside_mmlu(heading, first="12.5", second="40.5"):
    batch = read_text(f"model,MMLU,{heading}\na,71.2,{first}\nb,61.5,{second}\n")
    return {row.benchmark for row in batch.rows}, [reject.where for reject in batch.rejects]


@pytest.mark.parametrize(
    "heading",
    [
        *("Medical Records", "CI Repair", "Letter Count", "Price Extraction", "Passage Rank", "n_queens"),
        *("Token Counting", "Time Reasoning", "Speed Test", "Size Estimation", "Code Samples", "Home Runs"),
    ],
)
def test_one_word_of_a_heading_does_not_leave_a_benchmark_out(heading):
    assert beside_mmlu(heading) == ({"MMLU", heading}, [])


@pytest.mark.parametrize(
    "heading",
    [
        *("Total Cost", "Cost per task", "costPerToken", "Latency p95", "Avg Output Tokens", "num_questions"),
        *("MMLU cost", "MMLU std", "latency_mmlu", "Score 95% CI low", "Prefill (ms)", "Active Params (B)"),
        *("Cost/Task", "Std. dev.", "Runtime (h)", "Tokens (T)", "Cost (cents)", "Params (non-embedding)"),
    ],
)
def test_a_known_non_score_is_left_out_without_a_question(heading):
    assert beside_mmlu(heading) == ({"MMLU"}, [])


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        *((heading, ()) for heading in ("Meeting Minutes", "Prefill Cost", "Latency Triage", "Avg Elo Rank")),
        *(
            (heading, ())
            for heading in ("Agentic SE", "Swedish QA (SE)", "Winograd (S)", "Cost EUR", "CI width")
        ),
        *(
            (heading, ())
            for heading in ("Price blended", "Tokens generated", "Seconds elapsed", "Steps taken")
        ),
        *((heading, ("12", "40")) for heading in ("Letter Count", "Passage Rank", "Tickets")),
    ],
)
def test_an_unclear_column_is_asked_about(heading, cells):
    assert beside_mmlu(heading, *cells) == ({"MMLU"}, [f"column {heading}"])


def test_an_unclear_column_counts_once_it_is_named():
    batch = read_text("model,Quiz,Agentic SE\na,71.2,12.5", columns={"Agentic SE": "Agentic SE"})
    assert counted(batch) == {("a", "Quiz"): 0.712, ("a", "Agentic SE"): 0.125}


def test_a_table_of_only_unclear_columns_asks_too():
    with pytest.raises(SourceError, match="--column 'Letter Count=Letter Count'"):
        read_text("model,Letter Count\na,12\nb,40")


def test_a_model_is_not_left_out_for_a_word_in_its_name():
    batch = read_text("benchmark,orion speed mix,gpt-4o 128k ctx,orion latency\nMMLU,50.5,70.5,3.5")
    assert [row.model for row in batch.rows] == ["orion speed mix", "gpt-4o 128k ctx"]
    assert [reject.where for reject in batch.rejects] == ["column orion latency"]


def test_whole_scores_of_ones_own_count_and_a_plural_heading_can_be_asked_for():
    text = "model,MMLU,Physics,Refunds\na,71.2,50,12\nb,61.5,60,40\n"
    assert {row.benchmark for row in read_text(text).rows} == {"MMLU", "Physics"}
    assert "--column Refunds=Refunds" in read_text(text).rejects[0].reason
    assert counted(read_text(text, columns={"Refunds": "Refunds"}))["b", "Refunds"] == 0.4


@pytest.mark.parametrize(
    "text",
    [
        "MMLU,GPQA,\n71.2,33,a\n",
        "model,MMLU,GPQA,\na,71.2,33,0\n",
        "model,MMLU,GPQA,,\na,71.2,33,,\n",
        "model,MMLU,GPQA,MMLU (normalized)\na,71.2,33,61.6\n",
    ],
)
def test_an_index_in_the_last_column_or_a_rescaled_copy_changes_nothing(text):
    assert counted(read_text(text)) == {("a", "MMLU"): 0.712, ("a", "GPQA"): 0.33}


def test_of_the_filters_in_a_table_one_counts():
    rows = "a,gsm8k,strict-match,exact_match,0.0\na,gsm8k,flexible-extract,exact_match,0.71\n"
    assert counted(read_text(f"model,task,filter,metric,value\n{rows}")) == {("a", "gsm8k"): 0.71}


@pytest.mark.parametrize(
    ("heading", "build"), [("quant", "Q4_K_M"), ("Adapter", "sql-2"), ("gguf_file", "x.gguf")]
)
def test_a_build_named_in_a_column_is_another_model(heading, build):
    batch = read_text(f"model,benchmark,score,{heading}\na,MMLU,70,none\na,MMLU,60,{build}\n")
    assert counted(batch) == {("a", "MMLU"): 0.7, (f"a ({build})", "MMLU"): 0.6}

import json
from datetime import date
from io import BytesIO

import pytest

from collectors.rows import Batch, Exclusion, SourceError, Tier, Unit
from collectors.tables.content import zipfile
from collectors.tables.scores import read_bytes, read_file
from collectors.tools.every_eval_ever import read_record
from collectors.unpack import tar_members
from monitor.catalog import BenchmarkCatalog
from monitor.catalog.settings import read_setting
from tests.tables.reading import counted, read_json


def rows_of(document):
    """The first row of each benchmark that is not another metric."""
    rows = [row for row in read_json(document).rows if row.exclusion is not Exclusion.OTHER_METRIC]
    return {row.benchmark: row for row in rows}


def harness(results, config=None, **more):
    config = {"model": "hf", "model_args": "pretrained=acme/alpha,dtype=float16", **(config or {})}
    return {"results": results, "config": config, **more}


QUIZ = {name: {"acc,none": 0.5, "acc_stderr,none": 0.01} for name in ("quiz", "quiz_arts", "quiz_arts_music")}


@pytest.mark.parametrize(
    "grouping",
    [
        {"group_subtasks": {"quiz": ["quiz_arts"], "quiz_arts": ["quiz_arts_music"]}},
        {"groups": {"quiz": {}, "quiz_arts": {}}},
    ],
)
def test_a_group_counts_once(grouping):
    rows = rows_of(harness(QUIZ, date=1741297282.5, **grouping, **{"n-shot": {"quiz_arts_music": 5}}))
    assert [(row.exclusion, row.part_of) for row in rows.values()] == [
        (None, ""),
        *[(Exclusion.PART, "quiz")] * 2,
    ]
    quiz = rows["quiz"]
    assert (quiz.model, quiz.setting, quiz.stderr) == ("acme/alpha", "5-shot; acc", 0.01)
    assert quiz.evaluated == date(2025, 3, 6)


def test_a_suite_does_not_swallow_its_benchmarks():
    results = {"openllm": {"acc,none": 0.4}, "quiz": {"acc,none": 0.5}}
    rows = rows_of(harness(results, group_subtasks={"openllm": ["quiz"]}))
    assert [row.exclusion for row in rows.values()] == [Exclusion.AGGREGATE, None]


def test_a_trial_is_another_run_than_the_full_one_of_that_day():
    assert rows_of(harness(QUIZ, {"limit": 10}))["quiz"].run != rows_of(harness(QUIZ))["quiz"].run
    assert rows_of(inspect_log(limit=3))["quiz"].run != rows_of(inspect_log())["quiz"].run


def test_a_limited_run_is_partial():
    assert {row.exclusion for row in rows_of(harness(QUIZ, {"limit": 10})).values()} == {Exclusion.PARTIAL}


@pytest.mark.parametrize(("subjects", "exclusion"), [(57, None), (56, Exclusion.PARTIAL)])
def test_mmlu_needs_all_its_subjects(subjects, exclusion):
    results = {f"hendrycksTest-{n}": {"acc": n / 100, "acc_norm": 1} for n in range(subjects)}
    mmlu = rows_of(harness(results))["mmlu"]
    assert (mmlu.value, mmlu.exclusion) == (pytest.approx((subjects - 1) / 200), exclusion)


def test_perplexity_is_unbounded_and_lower_is_better():
    row = rows_of(harness({"text": {"bits_per_byte,none": 0.9, "word_perplexity,none": 17.5}}))["text"]
    assert (row.value, row.unit, row.lower_is_better) == (17.5, Unit.UNBOUNDED, True)


@pytest.mark.parametrize(
    ("arguments", "model"),
    [
        ("pretrained=acme/alpha,revision=step100", "acme/alpha@step100"),
        ({"pretrained": "acme/alpha", "revision": "main"}, "acme/alpha"),
        ("pretrained=acme/alpha,peft=me/tuned", "me/tuned"),
    ],
)
def test_checkpoints_and_adapters_are_models_of_their_own(arguments, model):
    assert rows_of(harness(QUIZ, {"model_args": arguments}))["quiz"].model == model


def test_the_flexible_filter_counts_and_the_strict_one_is_kept(shared):
    batch = read_file(shared / "faults/strict-filter-zero.json")
    assert list(counted(batch).values()) == [0.74, 0.46]
    strict = [(row.value, row.exclusion) for row in batch.rows if "strict" in row.setting]
    assert strict == [(0, Exclusion.OTHER_METRIC)] * 2


@pytest.mark.parametrize(
    ("task", "metrics", "score"),
    [
        ("hellaswag", {"acc,none": 0.5, "acc_norm,none": 0.7}, 0.7),
        ("sciq", {"acc_norm,none": 0.5, "acc,none": 0.7}, 0.7),
        ("drop", {"em,none": 0.1, "f1,none": 0.6}, 0.6),
        ("minerva_math", {"exact_match,none": 0.0, "math_verify,none": 0.4}, 0.4),
        ("humaneval", {"pass@10,create_test": 0.9, "pass@1,create_test": 0.5}, 0.5),
        ("gsm8k", {"exact_match,maj@64": 0.9, "exact_match,score-first": 0.6}, 0.6),
        ("niah", {"4096,none": -1, "8192,none": 0.8}, 0.8),
        ("quiz", {"num_tokens,none": 412, "judged,none": 0.3}, 0.3),
    ],
)
def test_one_metric_stands_for_a_benchmark(task, metrics, score):
    batch = read_json(harness({task: metrics}))
    assert (list(counted(batch).values()), batch.rejects) == ([score], [])


def test_a_benchmarks_metric_and_filter_can_be_set():
    catalog = BenchmarkCatalog({"gsm8k": {"metrics": "exact_match,strict-match"}})
    results = {"gsm8k": {"exact_match,flexible-extract": 0.5, "exact_match,strict-match": 0.4}}
    assert list(counted(read_json(harness(results), catalog=catalog)).values()) == [0.4]


def test_a_group_without_a_total_is_the_mean_of_its_parts(shared):
    batch = read_file(shared / "faults/group-without-total.json")
    assert counted(batch) == {("acme/orion-7b", "leaderboard_musr"): 0.45}
    assert [row.exclusion for row in batch.rows].count(Exclusion.PART) == 3


@pytest.mark.parametrize(
    ("results", "members", "expected"),
    [
        ({"exam_a": 0.2, "exam_b": 0.4}, ["exam_a", "exam_b"], {"exam": 0.3}),
        ({"exam_a": 0.2}, ["exam_a", "exam_b"], {}),
        ({"sql": 0.2, "support": 0.4}, ["sql", "support"], {"sql": 0.2, "support": 0.4}),
        ({"exam": 0.3, "gsm8k": 0.2, "sql": 0.4}, ["gsm8k", "sql"], {"gsm8k": 0.2, "sql": 0.4}),
    ],
    ids=["parts", "a part missing", "a list of tasks", "an average over benchmarks"],
)
def test_only_a_whole_benchmark_counts(results, members, expected):
    document = harness({k: {"acc,none": v} for k, v in results.items()}, group_subtasks={"exam": members})
    assert {name: score for (_, name), score in counted(read_json(document)).items()} == expected


def test_a_limit_above_the_datasets_size_is_a_full_run():
    sizes = {"n-samples": {"quiz": {"original": 200, "effective": 200}}}
    assert rows_of(harness(QUIZ, {"limit": 1000}, **sizes))["quiz"].exclusion is None
    assert rows_of(inspect_log(limit=1000))["quiz"].exclusion is None


@pytest.mark.parametrize(
    ("arguments", "model"),
    [
        ("load_in_4bit=True", "acme/alpha (4bit)"),
        ("load_in_8bit=False,dtype=bfloat16", "acme/alpha"),
        ("quantization=awq", "acme/alpha (awq)"),
        ("gguf_file=alpha-Q4_K_M.gguf", "acme/alpha (alpha-Q4_K_M.gguf)"),
        ("subfolder=checkpoint-200", "acme/alpha (checkpoint-200)"),
        ("lora_local_path=/runs/sql/global_step2000/", "/runs/sql/global_step2000"),
    ],
)
def test_another_build_is_another_model(arguments, model):
    assert rows_of(harness(QUIZ, {"model_args": f"pretrained=acme/alpha,{arguments}"}))["quiz"].model == model


@pytest.mark.parametrize(
    ("config", "effort"),
    [
        ({"gen_kwargs": "temperature=1,reasoning_effort=high"}, "high effort"),
        ({"gen_kwargs": {"reasoning_effort": "low"}}, "low effort"),
        ({"model_args": 'pretrained=a,chat_template_args={"x":1,"reasoning_effort":"high"}'}, "high effort"),
        ({"model_args": {"pretrained": "a", "enable_thinking": False}}, "no thinking"),
    ],
)
def test_effort_is_a_variant(config, effort):
    assert read_setting(rows_of(harness(QUIZ, config))["quiz"].setting).variant == effort


def test_runs_that_differ_in_an_unknown_argument_stay_apart_and_reruns_do_not():
    def run_of(arguments):
        return rows_of(harness(QUIZ, {"model_args": f"pretrained=a,{arguments}"}))["quiz"].run

    assert run_of("rope_scaling=2") != run_of("rope_scaling=4")
    assert run_of("batch_size=2,api_key=x") == run_of("tensor_parallel_size=4") == ""


def test_a_model_passed_in_as_an_object_is_not_named_at_random():
    def document(model):
        return harness(QUIZ, {"model": model, "model_args": None}, model_name="k3x9q0zt", versions={})

    assert rows_of(document("acme/alpha"))["quiz"].model == "acme/alpha"
    with pytest.raises(SourceError, match="--model"):
        read_json(document("HFLM"))
    assert read_json(document("HFLM"), model="beta").rows[0].model == "beta"


def test_a_local_checkpoint_is_found_and_has_its_size(shared):
    batch = read_file(shared / "faults/local-checkpoint")
    assert len(counted(batch)) == 8
    assert {(r.model, round(r.params, 2)) for r in batch.rows} == {("/ckpt/orion-3b/checkpoint-2000", 3.21)}


def inspect_log(status="success", total=200, completed=200, reducer=None, **config):
    metrics = {"stderr": {"value": 0.03}, "accuracy": {"value": 0.75}}
    spec = {"task": "evals/quiz", "model": "acme/alpha", "created": "2025-10-21T01:12:03+02:00"}
    return {
        "status": status,
        "eval": {**spec, "dataset": {"samples": 200}, "config": config},
        "results": {
            "total_samples": total,
            "completed_samples": completed,
            "scores": [{"reducer": reducer, "metrics": metrics}],
        },
    }


def archive(name, log, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := BytesIO(), "w", method) as writer:
        writer.writestr("samples/1_epoch_1.json", "{}")
        writer.writestr(name, json.dumps(log))
    return packed.getvalue()


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_eval_archive_reads_as_its_json_form(tmp_path, method):
    (tmp_path / "run.eval").write_bytes(archive("header.json", inspect_log(), method))
    (row,) = read_file(tmp_path / "run.eval").rows
    assert row == rows_of(inspect_log())["quiz"]
    assert (row.value, row.stderr, row.evaluated, row.exclusion) == (0.75, 0.03, date(2025, 10, 20), None)


@pytest.mark.parametrize(
    ("log", "exclusion"),
    [
        (inspect_log(limit=3), Exclusion.PARTIAL),
        (inspect_log(total=3, completed=3), Exclusion.PARTIAL),
        (inspect_log(completed=100), Exclusion.PARTIAL),
        (inspect_log(total=800, completed=800, epochs=4, reducer="pass_at_4"), Exclusion.ATTEMPTS),
    ],
)
def test_trials_and_several_attempts_do_not_count(log, exclusion):
    assert rows_of(log)["quiz"].exclusion is exclusion


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(inspect_log("error")).encode(),
        archive("_journal/start.json", {"eval": inspect_log()["eval"]}),
    ],
    ids=["failed", "running"],
)
def test_an_unfinished_run_is_refused(data):
    with pytest.raises(SourceError, match="did not finish"):
        read_bytes(data)


def test_ungraded_samples_make_a_run_partial(shared):
    (row,) = read_file(shared / "faults/unscored-samples.json").rows
    assert (row.value, row.exclusion) == (0.95, Exclusion.PARTIAL)


def inspect_row(top=None, **spec):
    log = inspect_log()
    return rows_of({**log, "eval": log["eval"] | spec, **(top or {})})["quiz"]


def test_an_invalidated_log_or_a_chosen_subset_is_partial():
    assert inspect_row({"invalidated": True}).exclusion is Exclusion.PARTIAL
    subset = inspect_row(task_args={"subjects": ["law", "art"]})
    assert (subset.exclusion, subset.setting) == (Exclusion.PARTIAL, "subjects=law,art")
    assert inspect_row(task_args={"subjects": [], "cot": True}).exclusion is None


def test_a_local_inspect_model_is_named_for_its_path_and_a_budget_is_a_variant():
    row = inspect_row(
        model="hf/local",
        model_args={"model_path": "/runs/a/step_200"},
        model_generate_config={"reasoning_tokens": 16000},
    )
    assert (row.model, read_setting(row.setting).variant) == ("/runs/a/step_200", "thinking 16k")


def test_an_inspect_task_is_of_the_edition_that_its_dataset_names():
    log = inspect_log()
    log["eval"] |= {
        "task": "inspect_evals/swe_bench",
        "dataset": {"name": "princeton-nlp/SWE-bench_Verified"},
    }
    assert list(rows_of(log)) == ["SWE-bench_Verified"]
    for dataset, benchmark in (("", "swe-bench-verified"), ("princeton-nlp/SWE-bench", "swe_bench")):
        log["eval"]["dataset"] = {"name": dataset}
        assert list(rows_of(log)) == [benchmark]


def record(*results):
    return {
        "retrieved_timestamp": "1770834614.18",
        "source_metadata": {"source_name": "Board", "evaluator_relationship": "third_party"},
        "model_info": {"id": "acme/alpha"},
        "evaluation_results": [
            {
                "evaluation_name": name,
                "source_data": {"dataset_name": dataset},
                "metric_config": {"min_score": 0, "max_score": 1},
                "score_details": {"score": score},
            }
            for name, dataset, score in results
        ],
    }


def test_a_record_counts_only_whole_benchmarks():
    results = [
        ("Mean score", "Board", 0.5),
        ("Score", "Quiz", 0.6),
        ("Math", "Quiz", 0.7),
        ("Exam", "Exam", -1),
    ]
    read_record(record(*results), batch := Batch(), "a.json")
    assert [(row.benchmark, row.exclusion) for row in batch.rows] == [
        ("Board Mean score", Exclusion.AGGREGATE),
        ("Quiz", None),
        ("Quiz - Math", Exclusion.PART),
    ]
    assert ({(row.tier, row.evaluated) for row in batch.rows}, batch.rejects) == (
        {(Tier.INDEPENDENT, None)},
        [],
    )


def test_an_imported_record_is_the_users_own():
    assert rows_of(record(("Quiz", "Quiz", 0.0)))["Quiz"].tier is Tier.OWN


def test_recorded_logs_load_as_a_folder(shared):
    batch = read_file(shared / "data/leaderboards/eval-logs")
    assert (sum(row.exclusion is not Exclusion.OTHER_METRIC for row in batch.rows), batch.rejects) == (
        305,
        [],
    )
    assert sum(row.exclusion is Exclusion.PARTIAL for row in batch.rows) == 2
    assert {row.model for row in batch.rows if row.benchmark == "mmlu" and not row.exclusion} == {
        "Qwen/Qwen2.5-7B",
        "facebook/opt-125m",
        "EleutherAI/pythia-v1.1-160m@step143000",
    }


def test_recorded_agent_runs_stay_apart(shared):
    data = (shared / "data/leaderboards/every-eval-ever/records_2026-05-13.tar.gz").read_bytes()
    batch = Batch()
    for name, member in tar_members(data, lambda name: name.endswith(".json")).items():
        read_record(json.loads(member), batch, name)
    assert (
        len({(row.model, row.benchmark, row.setting, row.run) for row in batch.rows if not row.exclusion})
        == 246
    )

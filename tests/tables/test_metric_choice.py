"""On a task that the catalogue lacks, an accuracy counts before a raw overlap score."""

import pytest

from collectors.rows import SourceError
from collectors.tables.metrics import best_metric
from tests.tables.reading import counted, read_json, read_text


@pytest.mark.parametrize(
    "names",
    [
        ["bleu_max,none", "bleu_diff,none", "bleu_acc,none"],
        ["rougeL", "bleu_acc", "judge_accuracy"],
        ["format_accuracy", "strict_acc", "f1"],
        ["rougeL", "baseline_acc", "train_acc", "top5_acc", "top10_acc", "accuracy_drop", "top1_acc"],
        ["rougeL", "correctness"],
        ["bleu", "success_rate"],
        ["best_f1", "HasAns_exact"],
        ["judge_accuracy", "acc"],
        ["bleu_acc_stderr", "chrf"],
    ],
)
def test_the_last_of_these_counts(names):
    assert best_metric(names) == names[-1]


def test_the_catalogues_choice_still_comes_first():
    assert best_metric(["bleu_acc", "bleu_max"], ["bleu_max"]) == "bleu_max"


def inspect_log(*scores):
    listed = [
        {"name": name, "metrics": {metric: {"value": value} for metric, value in metrics.items()}}
        for name, metrics in scores
    ]
    return {"status": "success", "eval": {"task": "own", "model": "a"}, "results": {"scores": listed}}


def record(**scores):
    results = [
        {
            "evaluation_name": "own",
            "metric_config": {"metric_name": name, "max_score": 1},
            "score_details": {"score": score},
        }
        for name, score in scores.items()
    ]
    return {"model_info": {"id": "a"}, "evaluation_results": results}


@pytest.mark.parametrize(
    "content",
    [
        {
            "results": {"own": {"bleu_max,none": 25, "bleu_acc,none": 0.45}},
            "config": {"model_args": "pretrained=a"},
        },
        {"results": {"own|0": {"rouge1": 0.25, "judge_acc": 0.45}}, "config_general": {"model_name": "a"}},
        inspect_log(("f1", {"mean": 0.25}), ("exact", {"mean": 0.45})),
        inspect_log(("text", {"bleu": 0.25, "bleu_acc": 0.45})),
        record(rouge=0.25, accuracy=0.45),
        "dataset,version,metric,mode,a\nown,1a,bleu_max,gen,25\nown,1a,bleu_acc,gen,45",
        "model,task,metric,value\na,own,bleu_max,25\na,own,bleu_acc,0.45",
        "model,task,bleu_max,bleu_acc\na,own,25,0.45",
        "model,task,f1,baseline_accuracy\na,own,0.45,0.5",
        {
            "results": {"own": {"chrf,none": 25, "term_accuracy,none": 45}},
            "config": {"model_args": "pretrained=a"},
        },
    ],
    ids=[
        "harness",
        "lighteval",
        "scorers",
        "metrics",
        "record",
        "OpenCompass",
        "rows",
        "columns",
        "beside a baseline",
        "in percent",
    ],
)
def test_every_reader_takes_the_accuracy(content):
    assert counted(read_text(content) if isinstance(content, str) else read_json(content)) == {
        ("a", "own"): 0.45
    }


def test_several_columns_of_unknown_accuracies_are_asked_about():
    with pytest.raises(SourceError, match="--column score="):
        read_text("model,task,bleu,law_acc,art_acc\na,own,0.25,0.45,0.55")

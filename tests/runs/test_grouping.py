"""Which scores are the checkpoints of one training run."""

import pandas as pd
import pytest

from collectors.rows import ScoreRow, Tier, Unit
from monitor import clock, frames
from monitor.dataset.build import build_from_rows
from monitor.scoring.method import Method
from tests.support.product import HEALTHY, as_csv, bhi, board, by_benchmark, home, import_rows


def grouped(names, **shared):
    rows = [
        ScoreRow(model=name, benchmark="sums", value=0.3, unit=Unit.FRACTION, tier=Tier.OWN, **shared)
        for name in names
    ]
    scores = build_from_rows(rows, Method(), clock.today()).scores.sort_values("position")
    return [(row.family, None if pd.isna(row.step) else row.step) for row in scores.itertuples()]


@pytest.mark.parametrize(
    ("form", "family"),
    [
        ("/ckpt/orion-3b/checkpoint-{}", "orion-3b"),
        ("C:\\runs\\orion\\checkpoints\\checkpoint-{}\\", "orion"),
        ("./orion/global_step_{}/actor/huggingface", "orion"),
        ("s3://bucket/orion/iter_{:07}", "orion"),
        ("/data/orion/checkpoints/{}/items", "orion"),
        ("out/orion/model_step_{}.pt", "orion"),
        ("logs/orion/epoch=3-step={}-val_loss=0.{}.ckpt", "orion"),
        ("acme/orion@step{}", "orion"),
        ("acme/orion@stage1-step{}-tokens{}B", "orion@stage1"),
        ("acme/orion (checkpoint-{})", "orion"),
        ("/ckpt/orion/checkpoint-{} (4bit)", "orion (4bit)"),
        ("orion-3b-step{}", "orion-3b"),
        ("Orion step {}", "Orion"),
        ("orion_ckpt{}_lr3e-4", "orion_lr3e-4"),
        ("orion-{}steps", "orion"),
        ("checkpoint-{}", "run"),
        ("/ckpt/llama-3.1-8b/checkpoint-{}", "llama-3.1-8b-run"),
    ],
)
def test_a_path_or_name_gives_the_run_and_the_step(form, family):
    names = [form.format(step, step) for step in (10000, 500, 2000)]
    assert grouped(names) == [(family, 500), (family, 2000), (family, 10000)]


@pytest.mark.parametrize(
    "names",
    [
        ["stepfun-ai/step3", "stepfun-ai/step2", "Step-1", "step-2-16k", "step-1-16k", "Step-3.5-Flash"],
        ["lab/Coil-8B-SPPO-Iter1", "lab/Coil-8B-SPPO-Iter2", "lab/Coil-8B-SPPO-Iter3"],
        ["one/coil-ckpt40", "other/coil-ckpt50"],
        ["gpt-4-0314", "gpt-4-0613", "orion-1000", "orion-2000", "sweep1-a", "sweep2-a"],
    ],
)
def test_other_numbered_names_stay_models_of_their_own(names):
    assert {family for family, _ in grouped(names)} == {""}


def test_runs_in_folders_of_one_name_stay_apart_and_a_final_checkpoint_comes_last():
    names = ["/a/main/final", "/a/main/step-100", "/b/main/step-100", "/a/main/step-2k"]
    assert grouped(names) == [("main", 100), ("b/main", 100), ("main", 2000), ("main", None)]


def test_a_stated_family_is_ordered_by_the_number_in_which_its_names_differ():
    assert grouped(["orion-3b-10k", "orion-3b-900"], family="mine") == [("mine", 900), ("mine", 10000)]


def checkpoints(name):
    return [{"model": name.format(100 * at), "benchmark": "sums", "score": at / 50} for at in range(1, 22)]


@pytest.mark.slow
def test_checkpoints_are_one_model_in_the_store_a_file_and_a_frame():
    rows = board("sums", HEALTHY) + checkpoints("/ckpt/orion/checkpoint-{}")
    (file := home() / "table.csv").write_bytes(as_csv(rows))
    import_rows(rows)
    assert by_benchmark(bhi("rank"))["sums"]["counted_models"] == 13
    assert bhi("rank", "--file", file)[0]["counted_models"] == 13
    assert frames.rank(pd.DataFrame(rows))["counted_models"].tolist() == [13]
    assert len(bhi("scores", "--model", "/ckpt/orion/checkpoint-300")) == 1


@pytest.mark.slow
def test_published_checkpoints_stay_apart_and_an_own_run_never_replaces_a_published_model():
    import_rows(board("sums", HEALTHY) + checkpoints("lab/coil-step{}"), "--public")
    import_rows(checkpoints("/ckpt/lumen-12/checkpoint-{}"))
    shown = bhi("show", "sums")
    assert (shown["counted_models"], shown["leader"], shown["frontier"]) == (34, "lumen-12", 0.54)


def test_a_step_column_under_one_name_counts_the_best_checkpoint():
    import_rows([row | {"step": at} for at, row in enumerate(checkpoints("orion"))])
    assert [(row["model"], row["score"]) for row in bhi("scores") if row["counted"]] == [("orion", 0.42)]


@pytest.mark.parametrize("more", [{}, {"setting": "5-shot"}, {"seed": 7}])
def test_a_step_column_gives_one_curve_and_so_shows_a_collapse(more):
    scores = [0.3, 0.33, 0.36, 0.39, 0.42, 0.04]
    row = {"family": "orion", "benchmark": "sums", "stderr": 0.01, **more}
    import_rows([row | {"step": 1000 * at, "score": score} for at, score in enumerate(scores, 1)])
    assert [bool(one["regression"]) for one in bhi("runs")] == [False] * 5 + [True]


@pytest.mark.slow
def test_the_wobble_of_late_checkpoints_is_the_noise_of_a_cohort_but_not_of_the_field():
    import_rows([row | {"stderr": 0.01, "params": 3} for row in board("sums", HEALTHY)], "--public")
    before = bhi("show", "sums")["signal_to_noise"]
    wobbling = zip(checkpoints("orion-3b-step{}"), [0.3, 0.34, 0.3, 0.34, 0.3], strict=False)
    import_rows([row | {"score": score} for row, score in wobbling])
    assert bhi("show", "sums")["signal_to_noise"] == before == pytest.approx(20)
    assert bhi("show", "sums", "--params", "1..4")["signal_to_noise"] == pytest.approx(
        0.16 / 0.0253, rel=0.01
    )


def test_an_import_names_a_new_run_once_and_its_later_checkpoints_not_at_all():
    rows = checkpoints("/ckpt/orion/checkpoint-{}")
    assert import_rows(rows[:5])["unknown_models"] == ["orion"]
    assert import_rows(rows[5:6])["unknown_models"] == []

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from monitor.errors import UserError
from monitor.items.answers import tabulate
from monitor.items.audit import audit

MODELS = [f"m{number:02}" for number in range(12)]  # Weakest first.


def audited(rows, **options):
    table = pd.DataFrame(rows)
    for column, default in {"trials": 1, "choice": "", "subject": ""}.items():
        table[column] = table[column].fillna(default) if column in table else default
    return audit("quiz", tabulate(table), **options)


def results(item_id, scores, choices=None):
    return [
        {"item_id": item_id, "model": model, "score": score, "choice": choices[place] if choices else ""}
        for place, (model, score) in enumerate(zip(MODELS, scores, strict=False))
        if score is not None
    ]


def ladder(count=48):
    """Sound questions, each solved from some strength up. One in twelve is solved by all."""
    return [row for n in range(count) for row in results(f"q{n:02}", [m >= n % 12 for m in range(12)])]


def by_id(found):
    return {question.item_id: replace(question, flags=list(question.flags)) for question in found.items()}


def test_each_kind_of_question_gets_its_flags():
    found = audited(
        [
            *ladder(),
            *results("wrong key", [1] + [0] * 11, "A" + "C" * 11),
            *results("scattered", [0] * 12, "BCD" * 4),
            *results("reversed", [1] * 5 + [0] * 7),
        ]
    )
    questions = by_id(found)
    assert [question.item_id for question in found.items()[:2]] == ["wrong key", "scattered"]
    assert (questions["wrong key"].flags, questions["wrong key"].other_answer) == (
        ["suspect", "other_answer"],
        "C",
    )
    assert questions["scattered"].flags == ["suspect", "solved_by_none"]
    assert questions["reversed"].flags == ["suspect", "weaker_do_better"]
    assert (questions["q00"].flags, questions["q00"].discrimination) == (["solved_by_all"], None)
    assert (questions["q11"].flags, questions["q11"].pass_rate) == ([], pytest.approx(1 / 12))
    summary = found.summary
    assert (summary.questions, summary.solved_by_all, summary.solved_by_none, summary.suspected) == (
        51,
        4,
        1,
        3,
    )
    assert (summary.ceiling_low, summary.ceiling_high) == (pytest.approx(48 / 51), 1)


def test_discrimination_is_the_correlation_with_the_other_questions():
    scores = np.random.default_rng(0).random((30, 12)) < np.linspace(0.3, 0.8, 12)
    found = by_id(audited([row for n, each in enumerate(scores) for row in results(f"q{n}", each)]))
    assert found["q0"].discrimination == pytest.approx(
        stats.pearsonr(scores[0] * 1, scores[1:].sum(axis=0))[0]
    )


def test_a_missing_result_is_not_a_wrong_answer():
    found = audited([*ladder(), *results("partly run", [None] * 6 + [1] * 6), *results("run once", [0])])
    questions = by_id(found)
    assert (questions["partly run"].pass_rate, questions["partly run"].flags) == (1, ["solved_by_all"])
    assert questions["run once"].flags == ["few_results"]
    assert questions["run once"].suspicion < questions["q11"].suspicion
    assert (found.summary.questions, found.summary.audited, found.summary.ceiling_low) == (50, 49, 1)


def test_repeated_runs_are_averaged_by_their_trials():
    again = [{**row, "trials": 3} for row in results("q00", [0] * 12)]
    assert by_id(audited([*ladder(), *again]))["q00"].pass_rate == 0.25


def test_with_only_right_and_wrong_a_lower_pass_rate_is_always_more_suspect():
    scores = np.random.default_rng(1).random((200, 12)) < np.linspace(0.1, 0.9, 200)[:, None]
    found = audited([row for n, each in enumerate(scores) for row in results(f"s{n // 40}/{n}", each)])
    rates = [question.pass_rate for question in found.items()]
    assert rates == sorted(rates)


def test_the_order_of_the_rows_changes_nothing():
    rows = [*ladder(), *results("wrong key", [1] + [0] * 11, "A" + "C" * 11)]
    one, other = audited(rows), audited(rows[::-1])
    assert (one.summary, one.items()) == (other.summary, other.items())


def test_decisions_narrow_the_ceiling():
    rows = [*ladder(96), *(row for n in range(4) for row in results(f"none{n}", [0] * 12))]
    before = audited(rows).summary
    found = audited(rows, decided={"none0": True, "none1": True, "none2": False, "gone": True})
    after = found.summary
    assert (before.ceiling_low, before.ceiling_high) == (0.96, 1)
    assert (after.ceiling_low, after.ceiling_high) == (0.97, 0.98)
    assert (after.suspected, after.confirmed, after.dismissed) == (1, 2, 1)
    assert len(found.items(only_suspects=True)) == 4


def test_on_a_hard_benchmark_unsolved_questions_are_not_suspects():
    found = audited([*ladder(), *(row for n in range(48) for row in results(f"hard{n}", [0] * 12))]).summary
    assert (found.suspected, found.ceiling_low, found.ceiling_high) == (0, 0.5, 1)
    assert "under two thirds" in found.notes[0]


def test_the_shorter_test_keeps_the_questions_that_separate_and_beats_a_random_one():
    easy = [row for n in range(400) for row in results(f"easy{n}", [1] * 12)]
    shorter = audited([*ladder(), *easy]).summary.shorter
    assert shorter.item_ids == [f"q{n:02}" for n in range(48) if n % 12]
    assert shorter.tau > 0.9 > shorter.tau_random
    assert len(audited(ladder(), size=10).summary.shorter.item_ids) == 10


def test_on_noise_the_shorter_test_does_no_better_than_chance_on_held_out_models():
    scores = np.random.default_rng(2).random((1000, 12)) < 0.5
    rows = [row for n, each in enumerate(scores) for row in results(f"q{n}", each)]
    assert audited(rows, size=50).summary.shorter.tau < 0.45


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (results("q", [1, 0]), "Too few models.* 2 .m00, m01"),
        ([{"item_id": f"q{n}", "model": f"m{n}", "score": 1} for n in range(5)], "No shared questions"),
    ],
)
def test_results_that_cannot_be_audited_name_the_cause(rows, cause):
    with pytest.raises(UserError, match=cause):
        audited(rows)


@pytest.mark.parametrize("columns", [["correct", "choice"], ["correct"]])
def test_on_mmlu_suspicion_finds_broken_questions_better_than_pass_rate(shared, columns):
    folder = shared / "reference/audit"
    table = pd.read_csv(folder / "mmlu_results.csv.gz")[["item_id", "model", *columns]]
    broken = pd.read_csv(folder / "mmlu_labels.csv.gz", index_col="item_id")["broken"]
    found = pd.DataFrame(audited(table.rename(columns={"correct": "score"})).columns).set_index("item_id")
    found = found[found.index.isin(broken.index)].assign(broken=broken == 1)

    def auc(score):
        pairs = found["broken"].sum() * (~found["broken"]).sum()
        return stats.mannwhitneyu(score[found["broken"]], score[~found["broken"]]).statistic / pairs

    assert auc(found["suspicion"]) > max(auc(-found["pass_rate"]), 0.75)
    assert found["broken"].head(25).mean() >= 0.6


def test_on_swe_bench_the_early_range_holds_what_was_solved_later(shared):
    table = pd.read_csv(shared / "reference/audit/swe_bench_verified_results.csv.gz")
    early = table[table["model"].isin(sorted(set(table["model"]))[:90])]
    found = audited(early.rename(columns={"correct": "score"})).summary
    solved_later = table.groupby("item_id")["correct"].max().mean()
    assert found.solved_by_none == 52
    assert found.ceiling_low < solved_later < found.ceiling_high < 1

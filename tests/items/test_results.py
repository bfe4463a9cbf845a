import numpy as np
import pandas as pd
import pytest
from scipy import stats

from collectors.tables.items import Item
from collectors.tables.questions import read_file
from monitor.errors import UserError
from monitor.items.agreement import measure_agreement, scores_of
from monitor.items.leaders import compare_leaders

JSON = ("--format", "json")
SKILL = np.linspace(0.2, 0.8, 12)


def answers(skill, count, seed, start=0):
    solved = np.random.default_rng(seed).random((count, len(skill))) < skill
    return pd.DataFrame(solved, index=range(start, start + count), dtype=float).add_prefix("m")


def test_tau_is_kendalls():
    one, other = answers(SKILL, 12, 1), answers(SKILL, 12, 2, start=12)
    found = measure_agreement(one, other)
    assert found.tau_gold == pytest.approx(1)
    assert found.tau_retrieved == pytest.approx(stats.kendalltau(one.mean(), other.mean()).statistic)


def test_items_of_another_skill_differ_and_like_ones_do_not():
    trusted = answers(SKILL, 500, 0)
    alike = measure_agreement(answers(SKILL, 100, 1, start=500), trusted)
    unlike = measure_agreement(answers(np.roll(SKILL, 3), 100, 1, start=500), trusted)
    assert (alike.differs, unlike.differs) == (False, True)
    assert alike.low <= 0 <= alike.high < unlike.low < unlike.delta < unlike.high


def test_a_small_trusted_set_raises_no_false_alarms():
    found = [measure_agreement(answers(SKILL, 30, n, start=30), answers(SKILL, 30, 99 - n)) for n in range(6)]
    assert np.mean([each.delta for each in found]) > 0.2
    assert sum(each.differs for each in found) <= 1
    assert "inflates" in found[0].notes[0]


@pytest.mark.parametrize(
    ("retrieved", "cause"), [(answers(SKILL[:2], 50, 1), "3 models"), (answers(SKILL, 4, 1), "10 items")]
)
def test_too_little_to_compare_is_said(retrieved, cause):
    with pytest.raises(UserError, match=cause):
        measure_agreement(retrieved, answers(SKILL, 50, 0))


def test_leaders_are_compared_on_the_items_that_all_of_them_ran():
    scores = pd.DataFrame(
        {
            "best": [1] * 8 + [1] * 8 + [0] * 4 + [np.nan],
            "next": [1] * 8 + [0] * 8 + [0] * 4 + [0],
            "weak": [0] * 21,
            "partial": [1] * 3 + [np.nan] * 18,
        }
    )
    found = compare_leaders("quiz", scores, 2)
    assert [(leader.model, leader.score) for leader in found.leaders] == [("best", 0.8), ("next", 0.4)]
    assert (found.items, found.all_solve, found.none_solve) == (20, 0.4, 0.2)
    [pair] = found.pairs
    assert (pair.gap, pair.p_value, pair.differs, pair.test) == (0.4, 2 / 2**8, True, "mcnemar")
    three = compare_leaders("quiz", scores, 3).pairs
    assert [pair.p_adjusted for pair in three] == [4 / 2**8, 6 / 2**16, 4 / 2**8]


def test_pass_rates_get_a_paired_t_test():
    scores = pd.DataFrame({"a": [0.9, 0.5, 0.7, 0.4], "b": [0.8, 0.5, 0.3, 0.2]})
    [pair] = compare_leaders("quiz", scores, 2).pairs
    expected = stats.ttest_rel(scores["a"], scores["b"])
    assert (pair.p_value, pair.low, pair.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_results_find_their_items_by_suite_or_by_a_unique_id():
    items = [Item("1", "a", "x"), Item("1", "b", "y"), Item("b2", "b", "z")]
    results = {"b": {"m": {"1": 1, "b2": 1}}, "a-plus": {"m": {"1": 0, "b2": 0}}}
    results = {name: pd.DataFrame(scores) for name, scores in results.items()}
    assert scores_of(items, results)["m"].to_dict() == {1: 1, 2: 1}
    assert scores_of(items, results, "a-plus")["m"].to_dict() == {1: 1, 2: 0}


def test_the_commands_work_from_indexed_results(indexed, write, bhi):
    rows = [
        f"{suite}/{item},m{model},{int(item < 4 * (model if suite == 'sky' else 5 - model))}"
        for suite in ("sky", "clinic")
        for item in range(20)
        for model in range(1, 5)
    ]
    bhi("items", "index", write("run.csv", "\n".join(["item_id,model,correct", *rows])))
    found = bhi("items", "agreement", "medical diagnosis", "--trusted", "sky", "-k", 20, *JSON).data
    assert (found["delta"], found["differs"], found["overlap"]) == (2, True, 0)
    assert "0.000" in bhi("items", "agreement", "--items", "sky", "--trusted", "sky").out
    assert "No results" in bhi("items", "agreement", "--items", "sky", "--trusted", "court").err
    assert "No such items" in bhi("items", "agreement", "--items", "court", "--trusted", "sky").err
    assert "clinic" in bhi("items", "agreement", "--items", "sky", "--trusted", "nope").err
    [row] = bhi("items", "leaders", *JSON).data
    assert (row["all_solve"], row["none_solve"]) == (0.2, 0.2)
    assert "0 of 6" in bhi("items", "leaders").out
    assert len(bhi("items", "leaders", "run", "--pairs", *JSON).data) == 6


@pytest.mark.slow
def test_on_mmlu_pro_a_draw_agrees_and_another_subject_does_not(shared):
    folder = shared / "data/items"
    labels = pd.Series({item.item_id: item.label for item in read_file(folder / "mmlu_pro.jsonl.gz").items})
    scores = pd.read_csv(folder / "results/mmlu_pro.csv.gz").pivot(
        index="item_id", columns="model", values="correct"
    )
    maths, law = (scores[labels[scores.index] == label] for label in ("math", "law"))
    drawn, unrelated = (measure_agreement(each.sample(200, random_state=0), maths) for each in (maths, law))
    assert abs(drawn.delta) < 0.07
    assert unrelated.delta > 0.15
    assert (drawn.differs, unrelated.differs) == (False, True)

import numpy as np
import pandas as pd
import pytest

from monitor.analysis.fill import fill
from monitor.analysis.table import Table, TooFewScoresError, fit_matrix
from monitor.scoring.panel import Panel, from_logit
from trials import intervals


def filled(cells, facts=None, **only):
    return pd.DataFrame(fill(Table.of(Panel.from_cells(cells, facts)), **only))


def test_gaps_are_filled_closely_and_intervals_hold_nine_in_ten(world):
    invented = world(models=100, filled=0.5)
    found = filled(invented.cells())
    truth = invented.truth.stack().loc[list(zip(found["model"], found["benchmark"], strict=True))].to_numpy()
    assert len(found) == invented.wide.isna().sum().sum()
    assert np.median(np.abs(found["predicted"] - truth)) < 0.035
    assert 0.87 <= ((found["low"] <= truth) & (truth <= found["high"])).mean() <= 0.94


def test_the_same_scores_in_any_order_give_the_same_predictions(world):
    cells = world(models=20, filled=0.7).cells()
    pd.testing.assert_frame_equal(filled(cells), filled(cells.sample(frac=1, random_state=1)))


def test_a_model_with_one_score_gets_wider_intervals(world):
    invented = world()
    invented.wide.loc["m99"] = invented.wide.loc["m01"].where(invented.wide.columns == "law-0")
    invented.wide.loc["m01", "math-0"] = np.nan
    found = filled(invented.cells(), benchmarks=["math-0"]).set_index("model")
    width = found["high"] - found["low"]
    assert width["m99"] > 1.5 * width["m01"]
    assert found["model_scores"].to_dict() == {"m01": 17, "m99": 1}


def test_predictions_are_on_the_benchmarks_own_scale_and_ratings_are_left_out(world):
    invented = world(filled=0.8)
    plain = filled(invented.cells().query("benchmark != 'law-0'")).set_index(["benchmark", "model"])
    invented.wide["math-0"] = 0.25 + 0.75 * invented.wide["math-0"]
    invented.wide["law-0"] *= 1500
    facts = pd.DataFrame({"chance": [0.25, 0], "bounded": [True, False]}, index=["math-0", "law-0"])
    found = filled(invented.cells(), facts).set_index(["benchmark", "model"])
    assert found.index.sort_values().equals(plain.index.sort_values())
    assert np.allclose(found.loc["math-0", "predicted"], 0.25 + 0.75 * plain.loc["math-0", "predicted"])


def test_cells_without_evidence_are_declined_with_a_reason(world):
    island = [("x", "isle", 0.4), ("y", "isle", 0.5), ("m00", "lonely", 0.5)]
    cells = pd.concat([world().cells(), pd.DataFrame(island, columns=["model", "benchmark", "score"])])
    found = filled(cells, models=["m01"]).set_index("benchmark")
    assert found["predicted"].isna().all()
    assert "no chain" in found.loc["isle", "reason"]
    assert "only one model" in found.loc["lonely", "reason"]


def test_a_tiny_table_is_declined_and_a_full_one_has_nothing_to_fill(world):
    with pytest.raises(TooFewScoresError, match="needs 20 scores"):
        filled(world(models=4, per_skill=1).cells().iloc[1:])
    assert filled(world(models=4).cells()).empty


def test_scores_that_never_vary_are_predicted_as_they_are(world):
    found = filled(world(models=12, filled=0.8).cells().assign(score=1.0))
    assert np.allclose(found[["predicted", "low", "high"]], [1, 0.985, 1], atol=1e-3)


@pytest.mark.parametrize(("stray", "least", "most"), [(0.12, 0.16, 0.30), (0.02, 0.03, 0.08)])
def test_an_interval_at_chance_is_as_wide_as_guessers_scores_stray(world, stray, least, most):
    invented, guesses = world(models=100), 0.25 + np.random.default_rng(0).uniform(-stray, stray / 4, 100)
    invented.wide["quiz"] = np.where(np.arange(100) < 70, guesses, np.nan)
    found = filled(invented.cells(), pd.DataFrame({"chance": [0.25]}, index=["quiz"]))
    assert (found["high"] - found["low"]).between(least, most).all()
    assert pd.Series(guesses[70:]).between(found["low"].max(), found["high"].min()).mean() >= 0.8


@pytest.mark.slow
@pytest.mark.parametrize("table", ["Open LLM Leaderboard", "Checkpoints of training runs"])
def test_intervals_hold_nine_in_ten_real_scores_of_weak_models_too(shared, table):
    found = intervals.shares_held(intervals.hidden_in_turn(intervals.tables(shared)[table]))
    assert found.loc[["all", "weak"], "held"].between(0.87, 0.95).all()
    assert found.loc["all", "least width"] > 0.01


def test_eras_that_barely_overlap_are_put_on_one_ladder():
    random = np.random.default_rng(0)
    capability, difficulty = np.linspace(-4, 4, 160)[:, None], np.linspace(-4, 4, 24)
    logits = capability - difficulty + random.normal(scale=0.2, size=(160, 24))
    fitted = fit_matrix(np.where(np.abs(capability - difficulty) < 1.2, from_logit(logits), np.nan)).expected
    assert np.corrcoef(capability.T, fitted.T)[0, 1:].min() > 0.9


def test_a_model_unlike_all_that_took_the_benchmark_is_marked(world):
    invented = world()
    by_strength = invented.truth.mean(axis=1).sort_values().index
    invented.wide.loc[by_strength[[0, 1, 30]], "law-0"] = np.nan
    found = filled(invented.cells()).set_index("model")["extrapolated"]
    assert found[by_strength[[0, 30]]].tolist() == [True, False]


def hard_pair(world):
    """Only the weaker half took `public`, and all scored about 0. The stronger half do well on its twin."""
    invented = world()
    strength = invented.truth.mean(axis=1).rank(pct=True)
    invented.wide["closed"] = np.maximum(strength - 0.5, 0.005) * 1.7
    invented.wide["public"] = invented.wide["closed"].where(strength <= 0.5)
    return invented.cells(), strength.idxmax()


def test_a_score_on_the_twin_is_used(world):
    cells, best = hard_pair(world)
    found = filled(cells, models=[best], twins=[("public", "closed")]).iloc[0]
    assert (found.twin, found.extrapolated) == ("closed", True)
    assert found.low < 0.85 < found.high
    assert found.predicted == pytest.approx(0.85, abs=0.15)


def test_an_interval_widens_with_the_distance_from_those_that_took_the_benchmark(world):
    found = filled(hard_pair(world)[0], benchmarks=["public"])
    assert found["high"].max() > 0.3
    assert found["high"].min() < 0.05


def test_widely_run_benchmarks_come_first_and_cells_without_a_prediction_last(world):
    lonely = pd.DataFrame([("m00", "a-lonely", 0.5)], columns=["model", "benchmark", "score"])
    found = filled(pd.concat([world(filled=0.5).cells(), lonely]), models=["m01"])
    assert found["benchmark_models"].is_monotonic_decreasing
    assert found["predicted"].isna().tolist() == [False] * (len(found) - 1) + [True]

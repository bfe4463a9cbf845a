import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial import distance

from monitor.analysis.similarity import SIMILARITIES, similarity
from monitor.analysis.table import Table, TooFewScoresError
from monitor.errors import UserError
from monitor.scoring.panel import Panel
from monitor.suites.predictors import prediction_errors
from monitor.suites.questions import SelectRequest
from monitor.suites.select import METHODS, Constraints, select


def chosen(invented, health=None, **constraints):
    return select(Table.of(invented.panel()), Constraints(**constraints), health or {})


def literal_coverage(wide, subset):
    def win_rates(scores):
        beats = scores[:, None, :] > scores[None, :, :]
        return beats.sum(axis=1).mean(axis=1)

    return stats.pearsonr(win_rates(wide[subset].to_numpy()), win_rates(wide.to_numpy())).statistic


@pytest.mark.parametrize("method", METHODS)
def test_coverage_is_the_correlation_of_mean_win_rates(world, method):
    invented = world(models=30)
    found = chosen(invented, method=method, coverage=0.98)
    assert found.coverage == pytest.approx(literal_coverage(invented.wide, found.subset))
    assert found.coverage >= 0.98 > literal_coverage(invented.wide, found.subset[:-1])
    assert found.curve[-1].coverage == pytest.approx(1)


def test_a_demanding_suite_has_every_skill_and_beats_chance(world):
    found = chosen(world(noise=0.05), coverage=0.99)
    assert {name.split("-")[0] for name in found.subset} == {"math", "coding", "law"}
    assert found.coverage > found.held_out_coverage > found.random_coverage
    assert found.scauc > found.random_scauc
    assert [pick.benchmark for pick in found.picks] == found.subset


def test_held_out_coverage_exposes_a_choice_that_fits_noise(world):
    invented = world(models=15, per_skill=12)
    invented.wide[:] = np.random.default_rng(0).random(invented.wide.shape)
    found = chosen(invented, coverage=0.9)
    assert found.coverage >= 0.9
    assert found.held_out_coverage < 0.6


def test_required_excluded_and_costly_benchmarks_steer_the_choice(world):
    invented = world()
    first = chosen(invented).subset[0]
    steered = chosen(invented, require=["law-5"], exclude={first: "cannot be run"})
    assert steered.subset[0] == "law-5"
    assert first not in steered.subset
    assert first in steered.compared
    assert steered.left_out[first] == "cannot be run"
    thrifty = chosen(invented, costs=dict.fromkeys(invented.wide, 1.0) | {first: 50.0})
    assert first not in thrifty.subset
    assert thrifty.coverage >= 0.95


def test_a_target_out_of_reach_is_said_to_be_missed(world):
    invented = world()
    found = chosen(
        invented, coverage=0.99, exclude={name: "no" for name in invented.wide if "math" not in name}
    )
    assert found.coverage < 0.99
    assert "short of the target" in found.reason


def test_a_suite_chosen_on_a_sparse_table_holds_on_the_full_one(world):
    invented = world(models=150, filled=0.4)
    found = chosen(invented)
    assert 8 <= found.shared_models < 150
    assert literal_coverage(invented.truth, found.subset) >= 0.95


def test_thin_overlap_gives_a_shortlist_by_health(world):
    found = chosen(world(models=6), {"law-2": 0.9, "math-1": 0.8, "law-0": 0.7}, exclude={"law-2": "no"})
    assert (found.method, found.coverage, found.subset[:2]) == ("shortlist", None, ["math-1", "law-0"])
    assert "too thin" in found.reason


@pytest.mark.parametrize(
    "given", [{"coverage": 95}, {"coverage": float("nan")}, {"method": "magic"}, {"cost": ["a=0"]}]
)
def test_impossible_wishes_are_refused(given):
    with pytest.raises(UserError):
        SelectRequest.read(given)


def test_a_benchmark_cannot_be_both_required_and_excluded():
    with pytest.raises(UserError):
        Constraints(require=["a"], exclude={"a": ""})


def test_models_that_all_tie_cannot_be_ranked(world):
    invented = world()
    invented.wide[:] = 0.5
    with pytest.raises(TooFewScoresError, match="same mean win rate"):
        chosen(invented)


REFERENCE = {
    "pearson": lambda x, y: stats.pearsonr(x, y).statistic,
    "spearman": lambda x, y: stats.spearmanr(x, y).statistic,
    "kendall": lambda x, y: stats.kendalltau(x, y).statistic,
    "cosine": lambda x, y: 1 - distance.cosine(x, y),
    "manhattan": lambda x, y: 1 - distance.cityblock(x, y) / len(x),
    "euclidean": lambda x, y: 1 - distance.euclidean(x, y) / len(x) ** (1 / 2),
    "minkowski": lambda x, y: 1 - distance.minkowski(x, y, 3) / len(x) ** (1 / 3),
    "wasserstein": lambda x, y: 1 - stats.wasserstein_distance(x, y),
    "jensen-shannon": lambda x, y: 1 - distance.jensenshannon(x, y, base=2),
}


@pytest.mark.parametrize("name", SIMILARITIES)
def test_each_similarity_equals_scipys_on_the_shared_models(world, name):
    wide = world(filled=0.7).wide.round(1)
    x, y = wide.iloc[:, [0, 9]].dropna().to_numpy().T
    assert similarity(name, wide.to_numpy())[0, 9] == pytest.approx(REFERENCE[name](x, y))


def test_all_three_predictors_improve_with_the_subset_and_beat_the_mean(world):
    invented = world(models=50, per_skill=2, filled=0.95)
    errors = prediction_errors(Table.of(invented.panel()), Constraints())
    assert [error.predictor for error in errors] == ["ridge", "knn", "mlp"]
    for error in errors:
        assert error.mse[-1] < error.mse[0]
        assert error.auc_mse < invented.wide.var().mean() / 3


@pytest.mark.parametrize(("name", "most"), [("helm", 1), ("mmlu", 2)])
def test_a_few_benchmarks_cover_the_recorded_dense_matrices(shared, name, most):
    wide = pd.read_csv(shared / f"reference/suite/{name}.csv")
    found = select(
        Table.of(Panel.from_cells(wide.melt("model", None, "benchmark", "score"))), Constraints(), {}
    )
    assert len(found.subset) <= most
    assert found.coverage >= 0.95
    assert found.held_out_coverage > found.random_coverage

import numpy as np
import pytest
from scipy.stats import spearmanr

from monitor.scoring.bhi import AXES, split_change
from monitor.scoring.method import Method
from monitor.scoring.robustness import robustness
from perf.field import LAST_DAY, field
from tests.scoring.panels import TODAY, assessed, board, panel_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PANEL = field(120, 30, 1_500)
TABLE = assessed(PANEL, day=LAST_DAY)


@pytest.fixture(scope="module")
def values():
    checks = robustness(PANEL, Method(), LAST_DAY, {*TABLE.index[-3:], "unknown"}, set(TABLE.index[:2]))
    return {(check.check, check.setting, check.measure): check.value for check in checks}


def test_more_damage_moves_the_ranking_more(values):
    assert 1 > values["drop_models", "10%", "spearman"] > values["drop_models", "50%", "spearman"]
    assert 1 > values["score_noise", "sd 0.01", "spearman"] > values["score_noise", "sd 0.1", "spearman"]
    assert all(values["remove_axis", axis, "mean_rank_shift"] > 0 for axis in AXES)


@pytest.mark.parametrize(
    ("check", "setting", "method"),
    [
        ("window", "all", Method(window_days=None)),
        ("gap", "0.05", Method(gap=0.05)),
        ("horizon", "180 days", Method(projection_days=180)),
    ],
)
def test_other_settings_are_compared_as_a_user_would_compare_them(values, check, setting, method):
    other = assessed(PANEL, method, LAST_DAY).loc[TABLE.index]
    assert values[check, setting, "spearman"] == pytest.approx(spearmanr(TABLE.bhi, other.bhi).statistic)
    assert values[check, setting, "mean_rank_shift"] == (TABLE["rank"] - other["rank"]).abs().mean()


def test_groups_and_correlations_come_from_the_ranked_table(values):
    assert values["known_groups", "saturated", "mean_bhi"] == pytest.approx(TABLE.bhi.tail(3).mean())
    assert values["known_groups", "frontier", "benchmarks"] == 2
    pearson = values["axis_correlation", "discrimination and impact", "pearson"]
    assert pearson == pytest.approx(TABLE.discrimination.corr(TABLE.impact))


@pytest.mark.parametrize("names", ["", "a", "ab", "abc"])
def test_a_tiny_panel_gives_reasons_and_reports_progress(names):
    panel = panel_of(board("none", []), *(board(name, [0.5] * 3) for name in names))
    steps = []
    checks = robustness(panel, Method(), TODAY, [], [], lambda *step: steps.append(step))
    assert any(check.value is None for check in checks)
    assert all((check.value is None) == bool(check.reason) for check in checks)
    assert steps == [(done + 1, len(steps)) for done in range(len(steps))]


def test_a_change_splits_into_the_axes_and_the_weights():
    earlier = assessed(PANEL, day=LAST_DAY - 200)
    for name in TABLE.index:
        before, after = earlier.loc[name], TABLE.loc[name]
        split = split_change(before, after)
        parts = [split.discrimination, split.anti_saturation, split.impact, split.weights]
        assert sum(parts) == pytest.approx(after.bhi - before.bhi, abs=1e-15)
        moves = [(after[f"weight_{a}"] - before[f"weight_{a}"]) * (after[a] + before[a]) / 2 for a in AXES]
        assert split.weights == pytest.approx(sum(moves), abs=1e-12)


@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_row_without_a_bhi_has_no_split(missing):
    assert split_change({"bhi": missing}, TABLE.iloc[0]) is None

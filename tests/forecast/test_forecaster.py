from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from monitor.scoring import HORIZONS
from monitor.scoring.forecast.forecaster import LEVELS, Forecaster
from monitor.scoring.method import Method, Thresholds
from monitor.scoring.panel import Panel

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TODAY = date(2026, 12, 1).toordinal()
RISING = [0.3, 0.4, 0.5, 0.55, 0.6]
Q90 = LEVELS.index(0.9)


def forecast(cells, facts=None, method=None, day=None, later=0):
    """From the day of the newest score, unless another is given."""
    panel = Panel.from_cells(cells, facts)
    day = day or int(panel.since.max(initial=1))
    return Forecaster(panel, method or Method()).at(day, day + later)


def assert_same(one, other):
    np.testing.assert_equal(
        *(vars(each) | {"outlook": each.outlook.chance(HORIZONS)} for each in (one, other))
    )


@pytest.mark.parametrize("origin", [date(2024, 3, 1), date(2025, 1, 1), date(2025, 9, 17)])
def test_deleting_everything_after_an_origin_leaves_its_forecasts_unchanged(field, origin):
    cells, day = field(), origin.toordinal()
    panel = Panel.from_cells(cells)
    forecaster = Forecaster(panel, Method())
    forecaster.at(TODAY)  # Nothing that it learns later may stay behind.
    seen = forecaster.at(day)
    assert "" in seen.declined
    assert_same(seen, Forecaster(panel.until(day), Method()).at(day))
    np.testing.assert_allclose(
        seen.quantiles, forecast(cells[cells["released"] <= origin], day=day).quantiles
    )


@pytest.mark.slow
def test_no_origin_of_the_reference_file_sees_later_scores(shared):
    panel = Panel.from_cells(pd.read_csv(shared / "reference/forecast/epoch_2026-08.csv"))
    forecaster = Forecaster(panel, Method())
    for origin in pd.date_range("2025-01-01", "2026-07-01", freq="3MS")[::-1]:
        day = origin.toordinal()
        assert_same(forecaster.at(day), Forecaster(panel.until(day), Method()).at(day))


def test_scores_seen_before_their_release_do_not_open_the_future(field):
    panel, day = Panel.from_cells(field()), date(2025, 1, 1).toordinal()
    early = panel.model >= len(panel.models) - 2
    panel = replace(panel, since=np.where(early, day, panel.since))
    assert_same(Forecaster(panel, Method()).at(day), Forecaster(panel.until(day), Method()).at(day))


def test_unobserved_days_lengthen_the_horizon(field):
    cells = field()
    fresh, stale = forecast(cells), forecast(cells, later=90)
    np.testing.assert_allclose(stale.quantiles[:, 1], fresh.quantiles[:, 2], atol=1e-3)
    np.testing.assert_allclose(stale.p_saturated[:, 1], fresh.p_saturated[:, 2])
    assert (stale.quantiles[:, 0, Q90] > fresh.quantiles[:, 0, Q90]).all()


def test_a_date_of_saturation_stays_put_while_the_evidence_does(board):
    cells = board([0.6, 0.7, 0.8, 0.85, 0.89])
    fresh, stale = (forecast(cells, later=days).days_to_saturation[0, :2] for days in (0, 101))
    assert (stale + 101).tolist() == fresh.tolist()
    assert stale[0] < 0 < fresh[0]


def test_the_silence_of_a_board_among_busy_ones_was_observed(field, board):
    quiet = board(RISING, first=date(2025, 5, 1))
    cells = pd.concat([field(), quiet])
    alone = forecast(quiet, day=cells["released"].max().toordinal())
    assert forecast(cells).quantiles[-1, 0, Q90] + 0.1 < alone.quantiles[0, 0, Q90]


def test_a_cohort_that_fell_silent_among_busy_models_has_no_unobserved_progress(field, board):
    whole = Panel.from_cells(pd.concat([field(), board(RISING, first=date(2024, 1, 1))]))
    alone = replace(whole.keep(whole.benchmark == whole.benchmarks.index("quiz")), is_cohort=True)
    day = int(whole.since.max())
    cohort, unobserved = (
        Forecaster(each, Method()).at(day) for each in (replace(alone, chosen_from=whole), alone)
    )
    assert cohort.latest_evidence == Forecaster(whole, Method()).at(day).latest_evidence
    assert cohort.p_saturated[-1, 0] < 0.01 < 0.04 < unobserved.p_saturated[-1, 0]


def test_own_models_change_no_forecast_of_the_field_and_their_own_board_gets_one(field, board):
    cells = field().assign(in_field=True)
    own = pd.concat([board([0.01] * 5, "b11", date(2026, 7, 1)), board(RISING, "private", date(2026, 7, 1))])
    mixed, public = (
        forecast(pd.concat([cells, own.assign(in_field=False)]), day=TODAY),
        forecast(cells, day=TODAY),
    )
    assert mixed.latest_evidence == public.latest_evidence
    np.testing.assert_allclose(mixed.quantiles[:-1], public.quantiles)
    assert 0.6 < mixed.quantiles[-1, 0, Q90] < 0.8


def test_one_stray_date_does_not_age_the_other_benchmarks(field, board):
    cells = field()
    stray = board([0.5], "stray", first=date(2026, 11, 30))
    with_stray = forecast(pd.concat([cells, stray]), day=TODAY)
    np.testing.assert_allclose(with_stray.quantiles[:-1], forecast(cells, day=TODAY).quantiles, atol=0.05)


def test_five_dated_models_on_one_benchmark_are_enough(board):
    result = forecast(board(RISING))
    assert result.declined == [""]
    assert result.quantiles[0, 0, 0] == 0.6
    assert 0.7 < result.quantiles[0, 2, Q90] < 0.95
    assert result.p_saturated[0, 1] < 0.05


def test_a_slow_field_teaches_smaller_gains_than_a_fast_one(field, board):
    def high_end(pace):
        cells = pd.concat([field(pace=pace, benchmarks=30), board(RISING, first=date(2025, 10, 15))])
        return forecast(cells).quantiles[-1, 2, Q90]

    assert high_end(0.1) + 0.02 < high_end(2.0)


def test_an_old_record_is_less_likely_to_fall_than_a_fresh_one(board):
    fresh, old = (forecast(board(scores, every=80)) for scores in (RISING, RISING[::-1]))
    assert (old.quantiles[0, 1] > 0.6).sum() < (fresh.quantiles[0, 1] > 0.6).sum()


def test_it_declines_with_a_reason(board):
    cells = pd.concat(
        [
            board(RISING, "a-live"),
            board(RISING[:4], "b-few"),
            board(RISING, "c-old", first=date(2023, 1, 1)),
            board([900, 1000, 1100, 1200, 1300], "d-rating"),
            board(RISING, "e-undated").assign(released=None),
            board(RISING, "f-future", first=date(2027, 1, 1)),
            board(RISING, "g-run-lately", first=date(2023, 1, 1)),
            board([0.2], "g-run-lately").assign(model="undated", released=None, run=date(2025, 4, 1)),
        ]
    )
    result = forecast(cells, pd.DataFrame({"bounded": [False]}, index=["d-rating"]), day=TODAY)
    thin = "thin evidence"
    assert result.declined == ["", thin, "dormant board", "unbounded scale", "no dates", thin, thin]
    for figures in (result.quantiles, result.p_saturated, result.days_to_saturation):
        assert np.isnan(figures[1:]).all()


def test_an_empty_panel_has_no_forecasts(board):
    assert forecast(board([])).quantiles.shape == (0, 4, 19)


def test_an_undated_score_holds_the_frontier_and_one_with_tools_does_not(board):
    undated = board([0.8]).assign(model="undated", released=None)
    tooled = board([np.nan]).assign(model="tooled", tool_score=0.99)
    assert forecast(pd.concat([board(RISING), undated, tooled])).quantiles.min() == 0.8


def test_chance_and_ceiling_only_rescale_the_forecast(board):
    plain = forecast(board(RISING))
    facts = pd.DataFrame({"chance": [0.25], "ceiling": [0.75]}, index=["quiz"])
    scaled = forecast(board([0.25 + 0.5 * score for score in RISING]), facts)
    np.testing.assert_allclose(scaled.quantiles, 0.25 + 0.5 * plain.quantiles, atol=1e-3)
    np.testing.assert_allclose(scaled.p_saturated, plain.p_saturated)


def test_a_saturated_benchmark_is_there_already(board):
    result = forecast(board([*RISING, 0.9]))
    assert result.p_saturated.tolist() == [[1, 1, 1, 1]]
    assert result.days_to_saturation.tolist() == [[0, 0, 0]]


def test_the_chance_of_saturation_agrees_with_the_quantiles_at_a_benchmarks_own_threshold(board):
    high = forecast(board(RISING)).quantiles[0, 1, Q90]
    method = Method(benchmark_thresholds={"quiz": Thresholds(saturated=high)})
    assert forecast(board(RISING), method=method).p_saturated[0, 1] == pytest.approx(0.1)


def test_the_dates_of_saturation_agree_with_the_chances(board):
    result = forecast(board([0.6, 0.7, 0.8, 0.87, 0.89]))
    earliest, likely, latest = result.days_to_saturation[0]
    assert np.interp(earliest, (0, *HORIZONS), (0, *result.p_saturated[0])) == pytest.approx(0.1, abs=0.03)
    assert np.interp(likely, HORIZONS, result.p_saturated[0]) == pytest.approx(0.5, abs=0.03)
    assert np.isnan(latest)

import pandas as pd
import pytest

from monitor import frames
from tests.support.product import HEALTHY, NEARING, SATURATED, bhi, board, start_with_rows

FIELD = board("quiz", HEALTHY) + board("riddles", NEARING) + board("sums", SATURATED)


@pytest.mark.slow
def test_a_long_or_wide_frame_gives_the_figures_of_the_command_line():
    long = pd.DataFrame(FIELD)
    wide = long.pivot_table(index=["model", "released"], columns="benchmark", values="score") * 100
    start_with_rows(FIELD)
    expected = [row["bhi"] for row in bhi("rank")]
    assert list(frames.rank(long)["bhi"]) == pytest.approx(expected)
    assert list(frames.rank(wide)["bhi"]) == pytest.approx(expected)


def test_a_forecast_has_a_row_per_horizon_or_a_reason():
    forecast = frames.forecast(pd.DataFrame(FIELD + board("thin", [0.2]))).set_index("benchmark")
    assert list(forecast.loc["riddles", "days"]) == [30, 90, 180, 365]
    assert forecast.loc["riddles", "p_saturated"].is_monotonic_increasing
    assert forecast.loc["thin", "q50"].isna().all()
    assert forecast.loc["thin", "declined"].all()


def test_bad_cells_warn_and_a_bad_table_raises():
    with pytest.warns(UserWarning, match="Left out, row 37"):
        assert len(frames.rank(pd.DataFrame([*FIELD, FIELD[0] | {"model": "x", "score": "high"}]))) == 3
    with pytest.raises(frames.UserError, match="model"):
        frames.rank(pd.DataFrame({"a": [1], "b": [2]}))


def test_history_comes_from_the_store():
    start_with_rows(FIELD)
    history = frames.history(["quiz", "sums"], end="2025-06-30", every="month")
    assert history.pivot_table(index="date", columns="benchmark", values="frontier").iloc[-1].to_dict() == {
        "quiz": 0.54,
        "sums": 0.96,
    }

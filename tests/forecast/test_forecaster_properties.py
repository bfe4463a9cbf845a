from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.scoring.forecast.forecaster import Forecaster
from monitor.scoring.method import Method
from monitor.scoring.panel import Panel

SCORES = st.lists(st.sampled_from([0.0, 1.0]) | st.floats(0, 1), min_size=5, max_size=12)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    boards=st.lists(SCORES, min_size=1, max_size=4),
    every=st.sampled_from([0, 1, 40, 400]),
    chance=st.sampled_from([0, 0.25, 0.5]),
    ceiling=st.sampled_from([0.57, 1]),
)
@pytest.mark.slow
def test_any_scores_give_ordered_forecasts_between_frontier_and_ceiling(boards, every, chance, ceiling):
    cells = pd.DataFrame(
        [
            (f"m{m}", f"b{b}", score, date(2010, 1, 1) + timedelta(every * m))
            for b, scores in enumerate(boards)
            for m, score in enumerate(scores)
        ],
        columns=["model", "benchmark", "score", "released"],
    )
    facts = pd.DataFrame({"chance": chance, "ceiling": ceiling}, index=cells["benchmark"].unique())
    result = Forecaster(Panel.from_cells(cells, facts), Method()).at(date(2026, 1, 1).toordinal())
    assert "" in result.declined
    for scores, quantiles, p, declined in zip(
        boards, result.quantiles, result.p_saturated, result.declined, strict=True
    ):
        if not declined:
            assert max(scores) <= quantiles.min() <= quantiles.max() <= max(*scores, ceiling)
            assert (np.diff(quantiles, axis=0) >= 0).all()
            assert (np.diff(quantiles, axis=1) >= 0).all()
            assert (np.diff([0, *p, 1]) >= 0).all()

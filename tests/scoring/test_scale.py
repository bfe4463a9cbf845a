from datetime import date

import numpy as np
import pandas as pd
import pytest

from monitor.analysis.table import Table
from monitor.scoring.method import Method
from monitor.scoring.panel import Panel, Scale, from_logit, to_logit
from monitor.scoring.scorer import assess


def test_analysis_and_verdicts_agree_on_progress_under_a_ceiling():
    cells = pd.DataFrame({"model": list("abc"), "benchmark": "quiz", "score": [0.1, 0.3, 0.5]})
    panel = Panel.from_cells(cells, pd.DataFrame({"chance": [0.2], "ceiling": [0.6]}, index=["quiz"]))
    assert Table.of(panel).progress[:, 0] == pytest.approx([0, 0.25, 0.75])
    assert assess(panel, Method(), date(2026, 1, 1).toordinal())["progress"][0] == pytest.approx(0.75)


def test_scores_come_back_from_the_logit_of_their_progress():
    scale, scores = Scale(np.array([0.25]), np.array([0.5])), np.array([0, 0.25, 0.4, 0.75, 0.9])
    back = scale.score(from_logit(to_logit(scale.progress(scores))))
    assert back == pytest.approx([0.25, 0.25, 0.4, 0.75, 0.75])

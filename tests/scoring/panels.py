"""Small invented panels."""

from datetime import date

import pandas as pd

from monitor.scoring.method import Method
from monitor.scoring.panel import Panel
from monitor.scoring.scorer import assess

TODAY = date(2026, 6, 1).toordinal()


def days_ago(days):
    return date.fromordinal(TODAY - days)


def board(benchmark, scores, prefix="m", **columns):
    """Cells for models m0, m1 and so on."""
    models = [f"{prefix}{place}" for place in range(len(scores))]
    return pd.DataFrame({"model": models, "benchmark": benchmark, "score": scores, **columns})


def panel_of(*boards, **facts):
    """Each fact maps benchmarks to values."""
    return Panel.from_cells(pd.concat(boards, ignore_index=True), pd.DataFrame(facts))


def assessed(panel, method=None, day=TODAY, **options):
    return assess(panel, method or Method(), day, **options).set_index("benchmark")

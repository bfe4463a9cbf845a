"""BHI and its daily history beside the literal loops. Exits 1 if a target is missed."""

import sys
from functools import partial

import numpy as np

from monitor.scoring.bhi import health_index
from monitor.scoring.history import reconstruct
from monitor.scoring.ladder import Ladders
from monitor.scoring.method import Method
from monitor.scoring.panel import Floats, Panel
from monitor.scoring.scorer import assess
from perf.field import DAYS, LAST_DAY, field
from perf.literal import literal_bhi
from perf.processes import least_seconds

_ALL_TIME = Method(window_days=None)


def _bhi(panel: Panel) -> Floats:
    """From the unsorted panel, as the literal loops start."""
    return health_index(Ladders.of(panel), np.ones(len(panel.models), dtype=bool), _ALL_TIME).bhi


def main() -> int:
    panel = field()
    expected = literal_bhi(panel)["bhi"].reindex(panel.benchmarks).to_numpy()
    np.testing.assert_allclose(_bhi(panel), expected, atol=1e-9)
    literal = least_seconds(partial(literal_bhi, panel), 3)
    fast = least_seconds(partial(_bhi, panel), 10)
    table = least_seconds(partial(assess, panel, _ALL_TIME, LAST_DAY), 10)
    history = least_seconds(partial(reconstruct, panel, Method(), LAST_DAY), 2)
    intervals = least_seconds(partial(assess, panel, _ALL_TIME, LAST_DAY, intervals=True), 2)

    print(f"{len(panel.models)} models, {len(panel.benchmarks)} benchmarks, {len(panel.score):,} scores")
    print(f"  literal loops          {literal:8.4f} s")
    print(f"  BHI                    {fast:8.4f} s  {literal / fast:.0f} times as fast (target: 100)")
    print(f"  the whole table        {table:8.4f} s  {literal / table:.0f} times as fast")
    print(f"  with 200 resamples     {intervals:8.4f} s")
    print(f"  {DAYS} days of history   {history:8.4f} s  {history / literal:.1f} literal days (target: 20)")
    print("The whole table as the panel grows")
    for models, benchmarks, scores in ((700, 300, 10**4), (2_200, 950, 10**5), (7_000, 3_000, 10**6)):
        seconds = least_seconds(partial(assess, field(models, benchmarks, scores), _ALL_TIME, LAST_DAY), 2)
        print(f"  {scores:>9,} scores       {seconds:8.4f} s  {seconds / scores * 1e6:.2f} µs a score")
    return int(literal < 100 * fast or history >= 20 * literal)


if __name__ == "__main__":
    sys.exit(main())

"""Which benchmarks each publisher's releases report. A release is all that it brought out on one day."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.catalog import Facts
from monitor.scoring import Bools

MIN_RELEASES = 2  # One release without a benchmark does not show that it was dropped.

_MIN_BENCHMARKS = 5  # With fewer, we hold only a piece of the report.


class Mentions(NamedTuple):
    """For one benchmark, an entry for each release that could have reported it."""

    publishers: NDArray[np.str_]
    days: NDArray[np.datetime64]
    shown: Bools
    shown_or_kin: Bools  # It, or an edition, twin or relative of it.


class Releases:
    def __init__(self, publishers: pd.Series, days: pd.Series, benchmarks: pd.Series, facts: Facts) -> None:
        """Each series has an entry for each score."""
        shown = benchmarks.groupby([publishers, days, benchmarks]).size().unstack(fill_value=0) > 0
        self.shown, self._facts = shown[shown.sum(axis=1) >= _MIN_BENCHMARKS], facts
        self._domains = pd.Series({name: facts(name).domain for name in shown.columns}, dtype=object)

    def mentions(self, name: str) -> Mentions:
        known, shown = self._facts(name), self.shown
        # A release that says nothing of the domain is another kind of model, such as one without vision.
        neighbours = self._domains.index[self._domains == known.domain] if known.domain else shown.columns
        relevant = shown[shown[neighbours].any(axis=1)]
        kin = shown.columns.intersection([known.successor or name, *known.twins, *known.relatives, name])
        return Mentions(
            relevant.index.get_level_values(0).to_numpy(str),
            relevant.index.get_level_values(1).to_numpy("datetime64[D]"),
            relevant[name].to_numpy(),
            relevant[kin].any(axis=1).to_numpy(),
        )

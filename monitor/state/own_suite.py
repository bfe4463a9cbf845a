"""What the user runs now, when they have not said."""

from collections.abc import Iterable
from typing import NamedTuple

from monitor.dataset import Dataset
from monitor.service import Service
from monitor.state.standings import Standing
from monitor.state.watching import watch_list

_MOST_REPORTED = 15


class OwnSuite(NamedTuple):
    benchmarks: set[str]
    basis: str  # A noun phrase that says which they are.
    is_users: bool


def assumed_suite(service: Service, dataset: Dataset, rows: Iterable[Standing]) -> OwnSuite:
    """The watch list's benchmarks and those of the user's own runs; or else the most reported of `rows`."""
    scores = dataset.scores
    own = scores.loc[scores["counted"] & (scores["tier"] == "own"), "benchmark"]
    if known := {*watch_list(service, dataset.benchmarks).benchmarks, *own}:
        return OwnSuite(
            known, "the benchmarks that you watch by name or have scores of your own on", is_users=True
        )
    common = sorted(rows, key=lambda row: -row.models)
    known = {row.benchmark for row in common[:_MOST_REPORTED] if row.frontier is not None}
    return OwnSuite(known, f"the {len(known)} benchmarks that these models report most", is_users=False)

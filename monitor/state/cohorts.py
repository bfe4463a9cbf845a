"""The standings of cohorts, computed or as the last refresh stored them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from monitor.dataset import Dataset, Membership, narrowed
from monitor.scoring import Forecaster
from monitor.service import Service
from monitor.state.standings import Standing, assessed, reconstructed, standings
from monitor.store import Transaction, cohorts


def cohort_standings(
    service: Service,
    dataset: Dataset,
    cohort: Membership,
    day: date,
    previous: Mapping[str, frozenset[str]] = {},
) -> list[Standing]:
    """Best BHI first. Each has the cohort in words as `details["population"]`."""
    dataset = narrowed(dataset, cohort)
    table = assessed(dataset, day, previous, Forecaster(dataset.panel, dataset.method))
    rows = standings(service, dataset, table, day)
    for row in rows:
        row.details["population"] = str(cohort)
    return rows


def stored_cohort_standings(transaction: Transaction) -> dict[str, list[Standing]]:
    """By cohort. One with too few models has no entry."""
    found = defaultdict(list)
    for row in cohorts.current(transaction):
        found[row.cohort].append(Standing(**row.figures, details=row.details))
    return dict(found)


def cohort_past(narrow: Dataset, day: date) -> pd.DataFrame:
    """A cohort's reconstructed history. It has no margins, so that each day agrees with `rank --as-of`."""
    none: dict[str, Any] = {"margin": 0, "wide_margin": 0}
    own = {name: replace(one, **none) for name, one in narrow.method.benchmark_thresholds.items()}
    method = replace(
        narrow.method, thresholds=replace(narrow.method.thresholds, **none), benchmark_thresholds=own
    )
    return reconstructed(replace(narrow, method=method), day, Forecaster(narrow.panel, method))

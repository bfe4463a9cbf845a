"""Drift: a model that is run again under the same name, setting and task version, and scores differently."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import date
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from collectors.rows import Tier
from monitor.analysis.sampling import ASSUMED_ITEMS, sampling_variance
from monitor.scoring import ROUNDING
from monitor.wording import points

# Two publishers within one source use two harnesses, so their runs are not repeats of each other.
_SERIES = ["printed_model", "benchmark", "setting", "source", "tools", "publisher", "model", "task_version"]
_FALSE_ALARM_CHANCE = 0.05  # For all comparisons of one call together.
_MIN_STANDARD_ERRORS = 3.0
_MIN_GAP = 0.02
_CREEP_PERIOD = pd.Timedelta(days=180)


@dataclass(frozen=True, slots=True, kw_only=True)
class Drift:
    model: str
    printed_model: str
    benchmark: str
    setting: str
    source: str
    before: float
    after: float
    before_date: date
    after_date: date
    stderr: float  # Of the change.
    allowed_gap: float
    runs: int  # Days on which the model was run.
    sentence: str


def find_drift(scores: pd.DataFrame, items: Mapping[str, int]) -> list[Drift]:
    """The models whose newest run differs from an earlier one by more than sampling noise, worst first.

    The newest run is compared with the one before it and, to catch a slow creep, with the oldest of the
    last 180 days. A public run with neither a standard error nor a known item count is not judged. Where
    one comparison shows a fall and the other a gain, the fall is given.
    """
    pairs = _comparisons(_daily_runs(scores, items))
    if pairs.empty:
        return []
    errors = max(_MIN_STANDARD_ERRORS, NormalDist().inv_cdf(1 - _FALSE_ALARM_CHANCE / (2 * len(pairs))))
    pairs = pairs.assign(stderr=(pairs["variance"] + pairs["variance_before"]) ** 0.5)
    allowed = (errors * pairs["stderr"]).clip(lower=_MIN_GAP)
    pairs = pairs.assign(allowed=allowed, excess=(pairs["score"] - pairs["score_before"]).abs() / allowed)
    drifted = pairs[pairs["excess"] > 1 + ROUNDING].sort_values("excess", ascending=False, kind="stable")
    falls_first = drifted.iloc[np.argsort(drifted["score"] > drifted["score_before"], kind="stable")]
    return [_describe(pair) for pair in falls_first.drop_duplicates(_SERIES).to_dict("records")]


def _daily_runs(scores: pd.DataFrame, items: Mapping[str, int]) -> pd.DataFrame:
    # Ratings are left out: they move whenever the pool of opponents does.
    runs = scores[
        scores["eligible"].astype(bool) & scores["bounded"].astype(bool) & scores["evaluated"].notna()
    ]
    count = runs["benchmark"].map(dict(items)).astype(float)
    count = count.mask(count.isna() & (runs["tier"] == Tier.OWN), ASSUMED_ITEMS)
    stated = runs["stderr"].astype(float)
    runs = runs.assign(
        variance=(stated**2).where(stated > 0, sampling_variance(runs["score"], count.where(count > 0))),
        day=pd.to_datetime(runs["evaluated"]).dt.normalize(),
    ).dropna(subset="variance")
    daily = runs.groupby([*_SERIES, "day"], as_index=False, dropna=False, observed=True).agg(
        score=("score", "median"), variance=("variance", "mean"), spread=("score", "var")
    )
    # Runs of one day that disagree show noise beyond the stated error.
    return daily.assign(variance=np.fmax(daily["variance"], daily["spread"]))


def _comparisons(daily: pd.DataFrame) -> pd.DataFrame:
    daily = daily.assign(runs=daily.groupby(_SERIES, dropna=False, observed=True)["day"].transform("size"))
    is_earlier = daily.duplicated(_SERIES, keep="last")
    pairs = daily[~is_earlier].merge(daily[is_earlier], on=_SERIES, suffixes=("", "_before"))
    pairs = pairs.sort_values([*_SERIES, "day_before"])
    previous = pairs.drop_duplicates(_SERIES, keep="last")
    oldest = pairs[pairs["day"] - pairs["day_before"] <= _CREEP_PERIOD].drop_duplicates(_SERIES)
    return pd.concat([previous, oldest]).drop_duplicates([*_SERIES, "day_before"])


def _describe(run: Mapping[Hashable, Any]) -> Drift:
    before_date, after_date = run["day_before"].date(), run["day"].date()
    return Drift(
        model=run["model"],
        printed_model=run["printed_model"],
        benchmark=run["benchmark"],
        setting=run["setting"],
        source=run["source"],
        before=run["score_before"],
        after=run["score"],
        before_date=before_date,
        after_date=after_date,
        stderr=run["stderr"],
        allowed_gap=run["allowed"],
        runs=run["runs"],
        sentence=(
            f"{run['printed_model']} went from {points(run['score_before'])} ({before_date}) to "
            f"{points(run['score'])} ({after_date}) on {run['benchmark']} in {run['source']} with the same "
            f"setting, where sampling noise allows {points(run['allowed'])} points. Check whether the "
            "model behind the name, or the harness, changed."
        ),
    )

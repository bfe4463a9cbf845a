"""What a reader must know beside a verdict: who set the ceiling, who ran the best scores, and higher ones."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import pandas as pd

from monitor.catalog import BenchmarkFacts, Facts
from monitor.dataset import WORDING, Dataset, Uncounted, days_seen
from monitor.scoring import ROUNDING, Figures
from monitor.wording import points

# Scores that a model really got on the benchmark, and that a reader may have seen.
_REAL = (
    Uncounted.SYSTEM, Uncounted.ATTEMPTS, Uncounted.HARNESS, Uncounted.LESS_TRUSTED, Uncounted.DOUBTFUL,
    Uncounted.WEAKER_VARIANT,
)  # fmt: skip
_LEAST_LEAD = 0.005


class Published(NamedTuple):
    score: float
    model: str
    why_not: str


def higher_scores(dataset: Dataset, rows: Iterable[Figures], day: date) -> dict[str, Published]:
    """Each benchmark's best public score by that day, where it is above the frontier."""
    scores = dataset.scores
    scores = scores[scores["public"] & (scores["counted"] | scores["reason"].isin(_REAL))]
    frontier = scores["benchmark"].map({row.benchmark: row.frontier for row in rows}).astype(float)
    is_out = scores["released"].fillna(days_seen(scores)) <= pd.Timestamp(day)
    higher = scores[is_out & (scores["score"] > frontier + _LEAST_LEAD)]
    best = higher.sort_values(["score", "model"], ascending=[False, True]).drop_duplicates("benchmark")
    counted = best["tools"].map({True: "it used tools", False: "the median of the model's reports counts"})
    why_not = best["doubt"].fillna(best["reason"].map(WORDING)).fillna(counted)
    return dict(zip(best["benchmark"], map(Published, best["score"], best["model"], why_not), strict=True))


def remarks(
    row: Figures, facts: BenchmarkFacts, cells: pd.DataFrame | None, higher: Published | None
) -> list[str]:
    """Sentences that qualify the best score or its line. `cells` are those of a saturated benchmark."""
    found = []
    if facts.ceiling and facts.ceiling < 1 and row.progress is not None:
        source = f"according to {facts.ceiling_by}" if facts.ceiling_by else "by your settings"
        found.append(f"Its ceiling is {points(facts.ceiling)}, {source}.")
    if cells is not None and row.saturation_score is not None:
        found += _self_reported(cells, min(row.saturation_score, row.frontier or 0))
    if higher:
        found.append(
            f"A published {points(higher.score)} by {higher.model} does not count: {higher.why_not}."
        )
    return found


def twin_remarks(rows: Iterable[Figures], pairs: Iterable[tuple[str, str]], facts: Facts) -> dict[str, str]:
    """A sentence for each benchmark whose twin has newer models and has come further."""
    dated = {row.benchmark: row for row in rows if row.progress is not None and row.newest_release}
    found = {}
    for pair in pairs:
        if all(name in dated for name in pair):
            stale, fresh = sorted(map(dated.__getitem__, pair), key=lambda row: str(row.newest_release))
            if stale.newest_release != fresh.newest_release and (fresh.progress or 0) > (stale.progress or 0):
                name, best = facts(fresh.benchmark).name, points(fresh.frontier)
                found[stale.benchmark] = f"Its twin, {name}, was run on newer models and has reached {best}."
    return found


def _self_reported(cells: pd.DataFrame, line: float) -> list[str]:
    deciding = cells[cells["score"] >= line - ROUNDING]
    if deciding.empty or (deciding["tier"] != "reported").any():
        return []
    checked = cells[cells["tier"] != "reported"].nlargest(1, "score")
    beside = "".join(
        f" The best other run has {points(score)} ({model})."
        for score, model in zip(checked["score"], checked["model"], strict=True)
    )
    [url, *other_urls] = deciding["url"].unique()
    is_one_source = url and not other_urls and len(set(deciding["organization"]) - {""}) > 1
    where = (
        f", all from one publication that speaks for several makers' models ({url})" if is_one_source else ""
    )
    return [f"Only self-reported scores reach that{where}.{beside}"]

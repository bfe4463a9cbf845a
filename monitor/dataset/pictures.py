"""A picture's cells wait in review until scores that were not read from pictures bear it out."""

import pandas as pd

from collectors.rows import Exclusion
from monitor.dataset.exclusions import TABLE_KEY, in_picture

_NEAR = 0.02  # Another run of the same test.
_AGREEMENTS_NEEDED = 4
_UNCONFIRMED = "read from a picture, and too few of its scores are confirmed by other documents or sources"


def hold_unconfirmed(scores: pd.DataFrame) -> None:
    """Send to review the cells of each pictured table that does not agree with the other scores."""
    if not (pictured := in_picture(scores)).any():
        return
    plain = scores["exclusion"].isna() & scores["bounded"]
    is_shown = scores["model"].isin(scores["model"][pictured])
    others = scores[is_shown & plain & ~pictured & scores["accepted"].ne(False)]
    confirmed = [key for key, cells in scores[plain & pictured].groupby(TABLE_KEY) if _agrees(cells, others)]
    may_count = scores["exclusion"].isna() | scores["exclusion"].isin([Exclusion.PART, Exclusion.ATTEMPTS])
    waits = pictured & may_count & ~pd.MultiIndex.from_frame(scores[TABLE_KEY]).isin(confirmed)
    scores["exclusion"] = scores["exclusion"].astype(object).mask(waits, Exclusion.REVIEW.value)
    scores["note"] = scores["note"].mask(waits, _UNCONFIRMED)


def _agrees(cells: pd.DataFrame, others: pd.DataFrame) -> bool:
    """Whether known scores fit their own models' columns. Each fits the nearest cell in its row, if near."""
    document, is_public = cells[["document", "public"]].iloc[0]
    known = others[others["model"].isin(cells["model"]) & (others["public"] | (not is_public))]
    known = known[known["document"] != document].reset_index()
    pairs = known.merge(cells[["model", "benchmark", "score"]], on="benchmark", suffixes=("", "_cell"))
    gap = (pairs["score"] - pairs["score_cell"]).abs().round(6)
    pairs["fits"] = (gap <= _NEAR) & (gap == gap.groupby(pairs["index"]).transform("min"))
    fits = pairs.groupby(["model", "model_cell", "benchmark"])["fits"].any()
    columns = fits.groupby(["model", "model_cell"]).agg(["sum", "size"]).reset_index()
    best = columns.groupby("model")["sum"].transform("max").clip(lower=1)
    is_own = columns["model"] == columns["model_cell"]
    is_misplaced = is_own & (columns["size"] > 1) & (columns["sum"] < best)
    agreed, compared = columns.loc[is_own, ["sum", "size"]].sum()
    return bool(agreed >= max(_AGREEMENTS_NEEDED, compared / 2) and not is_misplaced.any())

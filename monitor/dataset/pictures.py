"""A picture's cells wait in review until scores that were not read from pictures bear it out."""

import pandas as pd

from collectors.rows import PICTURE, Exclusion

_TABLE, _CELL = ["source", "document", "location"], ["model", "benchmark"]
_SAME = 0.0006  # Labs quote each other's figures, rounded. A wider margin would pass a neighbouring column.
_AGREEMENTS_NEEDED = 4
_UNCONFIRMED = "read from a picture, and too few of its scores are confirmed by other documents or sources"


def in_picture(scores: pd.DataFrame) -> pd.Series:
    return scores["location"].isin([one for one in scores["location"].unique() if one.startswith(PICTURE)])


def hold_unconfirmed(scores: pd.DataFrame) -> None:
    """Send to review the cells of each pictured table that does not agree with the other scores."""
    if not (pictured := in_picture(scores)).any():
        return
    plain = scores["exclusion"].isna() & scores["bounded"]
    others = scores.loc[
        plain & ~pictured & scores["accepted"].ne(False), [*_CELL, "score", "document", "public"]
    ]
    pairs = scores[plain & pictured].merge(others, on=_CELL, suffixes=("", "_other"))
    # Private scores settle nothing that is public.
    pairs = pairs[(pairs["document"] != pairs["document_other"]) & (pairs["public_other"] | ~pairs["public"])]
    pairs = pairs.assign(agrees=(pairs["score"] - pairs["score_other"]).abs() < _SAME)
    cells = pairs.groupby(_TABLE + _CELL)["agrees"].any().reset_index()
    confirmed = [table for table, compared in cells.groupby(_TABLE) if _is_confirmed(compared)]
    may_count = scores["exclusion"].isna() | scores["exclusion"].isin([Exclusion.PART, Exclusion.ATTEMPTS])
    waits = pictured & may_count & ~pd.MultiIndex.from_frame(scores[_TABLE]).isin(confirmed)
    scores["exclusion"] = scores["exclusion"].astype(object).mask(waits, Exclusion.REVIEW.value)
    scores["note"] = scores["note"].mask(waits, _UNCONFIRMED)


def _is_confirmed(cells: pd.DataFrame) -> bool:
    """A model none of whose known scores agrees may stand over another's column."""
    by_model = cells.groupby("model")["agrees"]
    is_misplaced = (by_model.size() > 1) & ~by_model.any()
    return bool(cells["agrees"].sum() >= max(_AGREEMENTS_NEEDED, len(cells) / 2) and not is_misplaced.any())

"""Plain records, ready for JSON: no NaN, no NumPy types, dates as text."""

from datetime import date
from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

from monitor.scoring import SATURATION_DAYS, Figures

Record = dict[str, Any]


def plain(value: object) -> Any:
    return to_jsonable_python(value, inf_nan_mode="null")


def records_of(frame: pd.DataFrame) -> list[Record]:
    records: list[Record] = plain(frame.astype(object).where(frame.notna(), None).to_dict("records"))
    return records


def with_dates(table: pd.DataFrame) -> pd.DataFrame:
    """The scorer's table with its day numbers as dates, and the days to saturation as whole numbers."""
    dates = {
        name: table[name].map({day: date.fromordinal(int(day)) for day in table[name].dropna().unique()})
        for name in ("newest_release", "day")
        if name in table
    }
    return table.assign(**dates, **{name: table[name].round() for name in SATURATION_DAYS})


def figures_of(table: pd.DataFrame) -> list[Figures]:
    """The rows of a table that `with_dates` gave."""
    return [Figures.model_validate(row) for row in records_of(table)]

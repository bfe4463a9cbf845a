"""Plain values: records for JSON (no NaN, no NumPy types, dates as text), and ids made from content."""

import hashlib
from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

Record = dict[str, Any]


def plain(value: object) -> Any:
    return to_jsonable_python(value, inf_nan_mode="null")


def records_of(frame: pd.DataFrame) -> list[Record]:
    records: list[Record] = plain(frame.astype(object).where(frame.notna(), None).to_dict("records"))
    return records


def digest(*parts: object, length: int = 24) -> str:
    """A hex digest of text, numbers, dates, and lists or tuples of them, whose `repr` never changes."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=length // 2).hexdigest()

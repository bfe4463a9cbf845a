"""Records as CSV that a spreadsheet opens as text, never as formulas."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(records: Sequence[Mapping[str, Any]], header: Sequence[str] = ()) -> str:
    """`header` names the columns if there is no record."""
    names = list(dict.fromkeys(name for record in records for name in record)) or header
    text = io.StringIO()
    if names:
        writer = csv.writer(text)
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(record.get(name)) for name in names] for record in records)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and (
        value.startswith(_FORMULA_STARTS) or value.lstrip().startswith(_FORMULA_STARTS)
    ):
        return f"'{value}"
    return value

"""Items and per-question results from a file of any supported kind."""

import gzip
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from collectors.fields import list_at
from collectors.rows import SourceError
from collectors.tables import items
from collectors.tables.content import archived_samples, read_content
from collectors.tables.grid import Grid, Schema
from collectors.tables.items import Gatherer, LocatedRecord, Reading, field_name, named, text_in
from collectors.tables.json_grid import JsonLines
from collectors.tables.options import DEFAULTS, ReadOptions
from collectors.text import printable
from collectors.tools import harness, inspect_log
from collectors.tools.samples import add_harness_samples, add_inspect_samples, is_harness_sample

MAX_BYTES = 2**30

_ENDINGS = re.compile(r"(\.(gz|jsonl|ndjson|json|csv|tsv|txt|xlsx|eval))+$", re.IGNORECASE)
_IN_A_FOLDER = (
    ("samples_*.jsonl", "samples_*.jsonl.gz", "*.eval"),
    ("*.csv", "*.csv.gz", "*.tsv", "*.jsonl", "*.jsonl.gz", "????-??-??T*.json"),
)
_SCHEMA = Schema(
    marks_headings=lambda cell: field_name(cell) in (*items.TEXT, *items.MODEL, "item_id"),
    is_prose=lambda heading: field_name(heading) in (*items.TEXT, *items.PASSAGE),
    max_rows=10_000_000,
)
_NEEDS = "an item needs a text, question or prompt, and a result needs item_id, model and correct"


def read_file(path: Path, options: ReadOptions = DEFAULTS) -> Reading:
    """Unlike with scores, the options' benchmark and model override those that the file states."""
    try:
        _check_size(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise SourceError(error.strerror or "it cannot be read") from None
    return read_bytes(data, path.absolute(), options)


def log_files(folder: Path) -> list[Path]:
    """The per-question logs in a folder and below it. If it has none, its tables and Inspect's JSON logs."""
    for patterns in _IN_A_FOLDER:
        files = sorted(file for pattern in patterns for file in folder.rglob(pattern))
        if found := [file for file in files if not file.name.startswith(".") and file.is_file()]:
            return found
    return []


def read_bytes(data: bytes, path: Path, options: ReadOptions = DEFAULTS) -> Reading:
    """Read one file. Bad records become rejects, and a file with only those is a SourceError."""
    gatherer = Gatherer(printable(_ENDINGS.sub("", path.name) or path.name), options)
    add_content(gatherer, data, path)
    reading = gatherer.reading()
    if not reading.items and reading.results.empty:
        first = f" ({reading.rejects[0].where}: {reading.rejects[0].reason})" if reading.rejects else ""
        raise SourceError(f"it holds no items or results{first}; {_NEEDS}")
    return reading


def add_content(gatherer: Gatherer, data: bytes, path: Path) -> None:
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data)
    content = read_content(data, _SCHEMA, gatherer.options.encoding)
    if content.is_archived_log:
        add_inspect_samples(gatherer, content.document, archived_samples(BytesIO(data), gatherer.rejects))
    elif content.document is not None:
        _add_json(gatherer, content.document, path.parent)
    for grid in content.grids:
        _add_grid(gatherer, grid)


def _gunzip(data: bytes) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError(f"the gzip file is damaged: {error}") from None
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise SourceError("it is larger than the limit of 1 GiB; split it")


def _add_json(gatherer: Gatherer, document: Any, folder: Path) -> None:
    if inspect_log.is_log(document):
        if not (samples := list_at(document, "samples")):
            raise SourceError("the Inspect log was written without its samples")
        add_inspect_samples(gatherer, document, _numbered("sample", samples))
        return
    if harness.is_results(document):
        raise SourceError("it holds only totals; give the samples_*.jsonl files that --log_samples writes")
    if isinstance(document, JsonLines):
        gatherer.rejects += document.rejects
        records = [(f"line {number}", each) for number, each in zip(document.numbers, document, strict=True)]
    else:
        records = _numbered("record", _records_in(document))
    if any(is_harness_sample(record) for _, record in records[:100]):
        add_harness_samples(gatherer, records, folder)
    else:
        gatherer.add_records(records)


def _records_in(document: Any) -> list[Any]:
    """The document itself, or the longest list of objects under a wrapper."""
    if isinstance(document, dict) and not (text_in(named(document)) or is_harness_sample(document)):
        lists = [each for each in document.values() if isinstance(each, list) and each]
        return max((each for each in lists if isinstance(each[0], dict)), key=len, default=[document])
    return document if isinstance(document, list) else [document]


def _numbered(noun: str, records: Iterable[object]) -> list[LocatedRecord]:
    return [(f"{noun} {number}", record) for number, record in enumerate(records, 1)]


def _add_grid(gatherer: Gatherer, grid: Grid) -> None:
    gatherer.rejects += grid.rejects
    if places := _result_columns(grid.headings):
        gatherer.add_columns({column: grid.columns[place] for column, place in places.items()}, grid.where)
    else:
        rows = enumerate(zip(*grid.columns, strict=True))
        gatherer.add_records(
            (grid.where(row), dict(zip(grid.headings, cells, strict=True))) for row, cells in rows
        )


def _result_columns(headings: Sequence[str]) -> Mapping[str, int]:
    """Where each column of results is. Empty unless the table holds only results, in one column."""
    names = [field_name(heading) for heading in headings]
    places = {
        column: names.index(found[0])
        for column, keys in items.RESULT_COLUMNS.items()
        if (found := [key for key in keys if key in names])
    }
    mixed = not set(names).isdisjoint(items.TEXT) or {"correct", "pass_rate"} <= set(names)
    return places if {"item_id", "score"} <= places.keys() and not mixed else {}

"""Items and per-question results from a file of any supported kind."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from collectors.rows import SourceError
from collectors.tables import items
from collectors.tables.archive import ZIP, archived_log, archived_samples
from collectors.tables.fields import list_at
from collectors.tables.gatherer import Gatherer, recoded
from collectors.tables.grid import Grid, clean, read_delimited
from collectors.tables.items import Placed, Reading, field_name, named, printable, text_in
from collectors.tables.json_grid import JsonLines, parse_json
from collectors.tables.options import DEFAULTS, ReadOptions
from collectors.tables.scores import is_json, text_of
from collectors.tables.workbook import read_sheets
from collectors.tools import harness, inspect_log
from collectors.tools import samples as logs

MAX_BYTES = 2**30

_ENDINGS = re.compile(r"(\.(gz|jsonl|ndjson|json|csv|tsv|txt|xlsx|eval))+$", re.IGNORECASE)
_IN_A_FOLDER = (
    ("samples_*.jsonl", "samples_*.jsonl.gz", "*.eval"),
    ("*.csv", "*.csv.gz", "*.tsv", "*.jsonl", "*.jsonl.gz", "????-??-??T*.json"),
)
_NEEDS = "an item needs a text, question or prompt, and a result needs item_id, model and correct"


def read_file(path: Path, options: ReadOptions = DEFAULTS) -> Reading:
    """Here the options' benchmark and model override the file's own."""
    try:
        _check_size(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise SourceError(error.strerror or "it cannot be read") from None
    return read_content(data, path.absolute(), options)


def log_files(folder: Path) -> list[Path]:
    """The per-question logs in a folder and below it. If it has none, its tables and Inspect's JSON logs."""
    for patterns in _IN_A_FOLDER:
        files = sorted(file for pattern in patterns for file in folder.rglob(pattern))
        if found := [file for file in files if not file.name.startswith(".") and file.is_file()]:
            return found
    return []


def read_content(data: bytes, path: Path, options: ReadOptions = DEFAULTS) -> Reading:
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
    if not gatherer.options.encoding and add_long_table(gatherer, data):
        return
    if not data.startswith(ZIP):
        text = text_of(data, gatherer.options.encoding)
        if is_json(text):
            _add_json(gatherer, parse_json(text), path.parent)
        else:
            add_delimited(gatherer, text)
    elif (header := archived_log(BytesIO(data))) is None:
        for sheet in read_sheets(data, is_heading, is_prose):
            add_grid(gatherer, sheet)
    else:
        logs.add_inspect_samples(gatherer, header, archived_samples(BytesIO(data), gatherer.rejects))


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
        logs.add_inspect_samples(gatherer, document, _numbered("sample", samples))
        return
    if harness.is_results(document):
        raise SourceError("it holds only totals; give the samples_*.jsonl files that --log_samples writes")
    if isinstance(document, JsonLines):
        gatherer.rejects += document.rejects
        records = [(f"line {number}", each) for number, each in zip(document.numbers, document, strict=True)]
    else:
        records = _numbered("record", _records_in(document))
    if any(logs.is_harness_sample(record) for _, record in records[:100]):
        logs.add_harness_samples(gatherer, records, folder)
    else:
        gatherer.add_records(records)


def _records_in(document: Any) -> list[Any]:
    """The document itself, or the longest list of objects under a wrapper."""
    if isinstance(document, dict) and not (text_in(named(document)) or logs.is_harness_sample(document)):
        lists = [each for each in document.values() if isinstance(each, list) and each]
        return max((each for each in lists if isinstance(each[0], dict)), key=len, default=[document])
    return document if isinstance(document, list) else [document]


def _numbered(noun: str, records: Iterable[object]) -> list[Placed]:
    return [(f"{noun} {number}", record) for number, record in enumerate(records, 1)]


MAX_RESULTS = 10_000_000
# Twenty lines, none with a lone carriage return, which the grid would number as a line.
_HEAD = re.compile(rb"([^\0\r\n]{0,1000}+\r?\n){20}")


def is_heading(cell: str) -> bool:
    return field_name(cell) in (*items.TEXT, *items.MODEL, "item_id")


def is_prose(heading: str) -> bool:
    return field_name(heading) in (*items.TEXT, *items.PASSAGE)


def add_delimited(gatherer: Gatherer, text: str) -> None:
    heading, *rest = re.split(r"[\r\n]", text, maxsplit=1)
    if field_name(heading) in items.TEXT:
        # One column has no separator to find, and its texts are full of commas.
        text = f"sep=\x1f\n{heading}\x1f\n{''.join(rest)}"
    # Code often opens with "# ". In quotes that is no comment, and the grid drops the invisible mark again.
    add_grid(gatherer, read_delimited(text.replace('\n"# ', '\n"\u200b# '), is_heading, is_prose))


def add_grid(gatherer: Gatherer, grid: Grid) -> None:
    gatherer.rejects += grid.rejects
    if places := _result_columns(grid.headings):
        cells = {column: pd.Categorical(grid.columns[place]) for column, place in places.items()}
        gatherer.add_columns(cells, grid.where)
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


def add_long_table(gatherer: Gatherer, data: bytes) -> bool:
    """Adds a regular UTF-8 table of results with pandas' parser, which is far quicker than the grid's.

    The grid finds the headings and the separator. False for any other content, and where a faulty line
    needs the grid to name it.
    """
    try:
        top = read_delimited(head[0].decode(), is_heading) if (head := _HEAD.match(data)) else Grid([], [])
    except (UnicodeError, SourceError):
        return False
    if not (top.numbers and (places := _result_columns(top.headings))) or top.rejects:
        return False
    first = top.numbers[0]
    if (body := _read_body(data, first, top)) is None:
        return False
    raw = {place: pd.Categorical(body[place])[1:] for place in {0, *places.values()}}
    cells = {place: recoded(each, [*map(clean, each.categories.tolist())]) for place, each in raw.items()}
    comment = np.array([cell.startswith("# ") for cell in raw[0].categories.tolist()])[raw[0].codes]
    # One cell does not make a repeated line of headings: a result may be the word "correct".
    is_id, is_score = (cells[places[name]] == top.headings[places[name]] for name in ("item_id", "score"))
    is_row = ~(comment | (is_id & is_score))
    rows = np.flatnonzero(is_row)
    kept = {column: cells[place] if is_row.all() else cells[place][rows] for column, place in places.items()}
    gatherer.add_columns(kept, lambda row: f"line {first + rows[row]}")
    return True


def _read_body(data: bytes, first: int, top: Grid) -> pd.DataFrame | None:
    """A row of words, then a row for each line from `first` on. None if lines and rows do not match."""
    # Without the words, pandas would make numbers of a column such as 007, 010.
    words = top.delimiter.join("x" * len(top.headings))
    above = io.BytesIO(data)
    start = sum(len(above.readline()) for _ in range(first - 1))
    data = b"\n".join([words.encode(), memoryview(data)[start:]])
    lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))) + (not data.endswith(b"\n"))
    if lines > MAX_RESULTS + 1:
        raise SourceError(f"the table is over the limit of {MAX_RESULTS:,} results")
    try:
        body = pd.read_csv(
            io.BytesIO(data),
            sep=top.delimiter,
            header=None,
            dtype="category",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
    except ValueError:
        return None
    return body if len(body) == lines else None

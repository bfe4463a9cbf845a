"""The sheets of an xlsx workbook as grids."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO, Any
from xml.parsers import expat

from collectors.rows import SourceError
from collectors.tables.grid import SCORES, Grid, Line, NotResultsError, Schema, grid_of
from collectors.unpack import MAX_DEPTH

_MAX_ELEMENTS = 1_000_000  # That openpyxl holds at once.
_STREAMED = ("row", "si")  # It lets go of each row and each shared string once it has read it.


def read_sheets(data: bytes, schema: Schema = SCORES) -> list[Grid]:
    """A grid for each visible sheet that has any cell."""
    from openpyxl import load_workbook  # Slow to import, and most runs never need it.

    grids = []
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            for entry in archive.infolist():
                with archive.open(entry) as part:
                    _measure(part)
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    noun = "row" if len(book.worksheets) == 1 else f"sheet {sheet.title}, row"
                    try:
                        grids.append(grid_of(_lines(sheet), noun, schema))
                    except NotResultsError:
                        continue
    except SourceError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise SourceError(f"the workbook is damaged: {error}") from error
    return grids


def _measure(part: IO[bytes]) -> None:
    """Refuse XML that is too deep or too wide, before a tree of it is built."""
    held, opened = 0, list[int]()

    def start(*_: object) -> None:
        nonlocal held
        opened.append(held)
        held += 1
        if len(opened) > MAX_DEPTH or held > _MAX_ELEMENTS:
            raise SourceError("the workbook's XML is too deeply nested or too wide; save it as CSV")

    def end(name: str) -> None:
        nonlocal held
        before = opened.pop()
        if name.rpartition(":")[2] in _STREAMED:
            held = before

    def entity(*_: object) -> None:
        raise SourceError("the workbook's XML declares entities, which are not read")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, entity
    with suppress(expat.ExpatError):  # A picture, or damage that openpyxl will name.
        parser.ParseFile(part)


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some writers state a size that hides rows.
    cells = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells += len(row)
        SCORES.check_size(number, cells)  # The lower limit for every schema, as openpyxl is slow.
        if any(line := [_text(cell) for cell in row]):
            yield number, line


def _text(cell: Any) -> str:
    value = cell.value
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    style = cell.number_format or ""
    if "%" not in style:
        return str(value)
    # A quoted or escaped sign is only a label; a bare one shows the stored fraction times 100.
    labelled = '%"' in style or "\\%" in style
    return f"{value if labelled else value * 100:.15g}%"

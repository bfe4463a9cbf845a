"""A file's bytes as grids or as a tool's log. Scores and per-question results are both read from these."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import IO, Any, NamedTuple

from collectors.fields import object_at
from collectors.rows import Reject, SourceError
from collectors.tables.grid import Grid, Schema, read_delimited
from collectors.tables.json_grid import parse_json
from collectors.tables.workbook import read_sheets
from collectors.text import decode_with_notes
from collectors.unpack import MAX_UNPACKED_BYTES, load_json

if sys.version_info >= (3, 14):
    import zipfile
else:  # Inspect packs its logs with Zstandard.
    from backports.zstd import zipfile

ZIP = b"PK\x03\x04"
_MAX_HEADER_BYTES = 128 * 2**20
_SAMPLE = re.compile(r"samples/.+\.json")
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook; save it as xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"PAR1": "Parquet; save it as CSV",
    b"%PDF": "a PDF, not a table",
}
_PREAMBLE = re.compile(r"(\s*+(```|//).*\n)+")
_JSON_START = re.compile(r"\s*(\{|\[\s*[\[{\]\"\d]|\[\s*$)")


class Content(NamedTuple):
    grids: Sequence[Grid] = ()  # Delimited text, or the sheets of a workbook.
    document: Any = None  # Else JSON, `JsonLines` or the header of an Inspect archive.
    is_archived_log: bool = False  # If so, `archived_samples` gives the rest.
    notes: Sequence[str] = ()


def read_content(data: bytes, schema: Schema, encoding: str | None, name: str = "") -> Content:
    """The content decides the format. The name only makes broken JSON fail as JSON."""
    if not data.startswith(ZIP):
        return read_text(data, schema, encoding, name)
    if (header := archived_log(BytesIO(data))) is not None:
        return Content(document=header, is_archived_log=True)
    return Content(read_sheets(data, schema))


def read_text(data: bytes, schema: Schema, encoding: str | None, name: str = "") -> Content:
    """JSON, or one grid."""
    for start, kind in _FOREIGN.items():
        if data.startswith(start):
            raise SourceError(f"the file is {kind}")
    text, notes = decode_with_notes(data, encoding)
    if not text or text.isspace():
        raise SourceError("the file is empty")
    if re.match(r"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise SourceError("the content is a web page or XML, not a table")
    if "\0" in text.partition("\n")[0].rstrip("\0"):
        raise SourceError("the file is binary, and none of CSV, TSV, xlsx, JSON, JSON Lines or .eval")
    # A table pasted from a chat or a README may still have its code fence.
    if opening := _PREAMBLE.match(text):
        text = "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")
    if _JSON_START.match(text) or (name.lower().endswith((".json", ".jsonl")) and text.lstrip()[:1] in "[{"):
        return Content(document=parse_json(text), notes=notes)
    return Content([read_delimited(text, schema)], notes=notes)


def archived_log(stream: IO[bytes]) -> dict[str, Any] | None:
    """The header of an Inspect log, or None for a workbook that is safe to open."""
    with _opened(stream) as archive:
        names = set(archive.namelist())
        # Until a run ends, its archive has only the journal.
        for name in ("header.json", "_journal/start.json"):
            if name in names:
                return object_at(load_json(_member(archive, name, _MAX_HEADER_BYTES)))
        unpacked = sum(entry.file_size for entry in archive.infolist())
    if "[Content_Types].xml" not in names:
        raise SourceError("the archive is neither an xlsx workbook nor an Inspect log; unpack it first")
    if unpacked > MAX_UNPACKED_BYTES:
        raise SourceError(f"the workbook unpacks to over {MAX_UNPACKED_BYTES // 2**20} MiB; save it as CSV")
    return None


def archived_samples(stream: IO[bytes], rejects: list[Reject]) -> Iterator[tuple[str, Any]]:
    """An Inspect log's samples by name, one at a time, since transcripts make it unpack to gigabytes."""
    with _opened(stream) as archive:
        for name in filter(_SAMPLE.fullmatch, dict.fromkeys(archive.namelist())):
            data = _member(archive, name, MAX_UNPACKED_BYTES)
            try:
                yield name, load_json(data)
            except SourceError as error:
                rejects.append(Reject(name, str(error)))


@contextmanager
def _opened(stream: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(stream) as archive:
            yield archive
    except SourceError:
        raise
    except Exception as error:  # Each decompressor has errors of its own.
        raise SourceError(f"the archive is damaged or only half written: {error}") from error


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).file_size > limit:
        raise SourceError(f"{name} unpacks to over {limit // 2**20} MiB")
    with archive.open(name) as member:
        return member.read(limit)

"""Zip archives that users hand in: Inspect logs and workbooks."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from collectors.rows import Reject, SourceError
from collectors.tables.fields import object_at
from collectors.unpack import MAX_UNPACKED_BYTES, load_json

if sys.version_info >= (3, 14):
    import zipfile
else:  # Inspect packs its logs with Zstandard.
    from backports.zstd import zipfile

ZIP = b"PK\x03\x04"
_MAX_HEADER_BYTES = 128 * 2**20
_SAMPLE = re.compile(r"samples/.+\.json")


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

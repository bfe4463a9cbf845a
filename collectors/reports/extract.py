"""Extracts the scores of a technical report or model card."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from statistics import fmean

from collectors.addresses import without_secrets
from collectors.reports import isolated
from collectors.reports.gallery import Gallery
from collectors.reports.metadata import model_index_tables, split_front_matter
from collectors.reports.models import Subject
from collectors.reports.scores import score_report
from collectors.reports.tables import Cell, Report, Table
from collectors.rows import PICTURE, Batch, SourceError
from collectors.text import decode, decode_with_notes
from monitor.catalog import BenchmarkCatalog

VERSION = 3  # Raise it when the same document would give other rows: the sources then read theirs again.
MAX_PDF_BYTES = 64 * 2**20
MAX_PICTURE_BYTES = 20 * 2**20
MAX_TEXT_BYTES = 10 * 2**20
MAX_PICTURES = 8  # Of one document.

_NAMED_ROWS = 0.6  # The numbers over a chart's bars also line up in rows, but in rows with no name.
_SNIFFED = 100_000  # How much of a text is searched for signs of its format.
_SHORT_TEXT = 40_000  # Characters. Parsing so few cannot take long, and is not worth a process.

_FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html", ".xhtml": "html"}
_FORMATS |= {".md": "markdown", ".markdown": "markdown", ".mdx": "markdown"}
_PICTURE_STARTS = (b"\x89PNG", b"\xff\xd8\xff")
_OTHER_PICTURE = re.compile(r"(?i)^$|^data:|\.(svg|gif|webp|avif)([?#]|$)")
_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".eval"}


def is_report(data: bytes, name: str) -> bool:
    """Whether this is Markdown, HTML, a PDF or a picture, rather than a table of scores."""
    suffix = _suffix(name)
    if _is_pdf(data) or _is_picture(data, name) or suffix in _FORMATS:
        return True
    return suffix not in _DATA_SUFFIXES and bool(_markup_in(decode(data[:_SNIFFED]), suffix))


def _suffix(name: str) -> str:
    return PurePosixPath(re.split(r"[?#]", name)[0] if "://" in name else name).suffix.lower()


def _is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def _is_picture(data: bytes, name: str) -> bool:
    return data.startswith(_PICTURE_STARTS) or _suffix(name) in (".png", ".jpg", ".jpeg")


def _markup_in(text: str, suffix: str) -> str:
    """The format that the text's start or else the suffix shows: "html", "markdown", "pdf" or none."""
    start = text[:_SNIFFED].lstrip().lower()
    if re.match(r"<!doctype html|<html", start):
        return "html"
    if suffix in _FORMATS or start.startswith(("{", "[{", "pk")):
        return _FORMATS.get(suffix, "")
    if start.startswith("<") and not re.search(r"(?m)^(#+ |\|)", start):
        return "html"
    return "markdown" if re.search(r"(?m)^ {0,3}\|?[ :]{0,9}-++[ :]{0,9}\|[-|: ]*+\r?$|<table", start) else ""


def _parse(data: bytes, name: str, encoding: str | None) -> tuple[Report, list[str]]:
    """The document's tables and text, and any note on its encoding."""
    if _is_picture(data, name):
        return Report(tables=_picture_tables(data, Table([], PICTURE))), []
    if len(data) > (limit := MAX_PDF_BYTES if _is_pdf(data) else MAX_TEXT_BYTES):
        raise SourceError(f"the document is larger than {limit // 2**20} MiB")
    if not data.strip():
        raise SourceError("the document is empty")
    text, notes = ("", []) if _is_pdf(data) else decode_with_notes(data, encoding)
    kind = "pdf" if _is_pdf(data) else _markup_in(text, _suffix(name)) or "markdown"
    if kind == "pdf":
        return isolated.parse_apart(kind, data), []
    if "\0" in text[:4096]:
        raise SourceError("the document is not Markdown, HTML, PDF, PNG or JPEG")
    front_matter, body = ("", text) if kind == "html" else split_front_matter(text)
    parser = isolated.parse if len(body) <= _SHORT_TEXT else isolated.parse_apart
    report = parser(kind, body.encode(errors="replace"))
    report.tables += model_index_tables(front_matter)
    return report, notes


def _is_named(row: list[Cell]) -> bool:
    return any(re.search(r"[^\W\d]{2}", cell.text) for cell in row)


def _picture_tables(data: bytes | SourceError, place: Table) -> list[Table]:
    """The tables in a picture, with the headings and text around its place in the document."""
    if isinstance(data, SourceError):
        raise data
    if len(data) > MAX_PICTURE_BYTES:
        raise SourceError(f"the picture is larger than {MAX_PICTURE_BYTES // 2**20} MiB")
    if not data.startswith(_PICTURE_STARTS):
        raise SourceError("the picture is not a PNG or JPEG")
    if not isolated.reads_pictures():
        raise SourceError(isolated.NO_EXTRA)
    tables = isolated.parse_apart("picture", data, mib=isolated.MAX_PICTURE_MEMORY_MIB).tables
    tables = [table for table in tables if fmean(map(_is_named, table.rows)) > _NAMED_ROWS]
    for number, table in enumerate(tables, 1):
        table.location, table.headings = f"{place.location}, table {number}", table.headings + place.headings
        table.caption = table.caption or place.caption
        table.before, table.after = f"{place.before} {table.before}", table.after + place.after
    return tables


def _add_pictures(batch: Batch, report: Report, gallery: Gallery, score: Callable[[Report], Batch]) -> None:
    """The text's rows are already in the batch, so a misread picture cannot change them."""
    [document] = batch.documents or []
    shown: dict[str, Table] = {}
    for place in report.pictures:
        with suppress(ValueError):  # Not an address.
            if not _OTHER_PICTURE.search(place.location):
                shown.setdefault(gallery.address(place.location), place)
    urls: dict[str, str] = {}  # By table.
    tables, unread = list(report.tables), defaultdict(list)
    for number, (address, place) in enumerate(shown.items()):
        url, link = without_secrets(address), without_secrets(place.location).removesuffix("?raw=true")[-100:]
        try:
            if not isolated.reads_pictures():
                raise SourceError(isolated.NO_EXTRA)
            if number >= MAX_PICTURES:
                raise SourceError(f"only {MAX_PICTURES} of a document are read")
            found = _picture_tables(gallery.load(address), replace(place, location=f"{PICTURE} {link}"))
            tables += found
            urls |= {table.location: url for table in found}
        except SourceError as error:
            unread[str(error)].append(link)
            batch.unread_pictures.add((document.url, url))
    if urls:
        rows = score(replace(report, tables=tables)).rows
        batch.rows += [replace(row, url=urls[row.location]) for row in rows if row.location in urls]
    why = "; ".join(f"{', '.join(links[:MAX_PICTURES])}: {cause}" for cause, links in unread.items())
    if why or batch.rows:
        batch.documents = [replace(document, unread=why and f"it has unread pictures. {why}")]


def extract(
    data: bytes,
    name: str,
    *,
    subject: Subject | None = None,
    catalog: BenchmarkCatalog | None = None,
    encoding: str | None = None,
    gallery: Gallery | None = None,
) -> Batch:
    """The scores in a document called `name`, and with a `gallery` those in the pictures that it shows."""
    report, notes = _parse(data, name, encoding)
    catalog = catalog or BenchmarkCatalog()
    score = partial(score_report, name=name, subject=subject or Subject(), catalog=catalog)
    batch = score(report)
    if gallery:
        _add_pictures(batch, report, gallery, score)
    batch.notes += notes
    return batch

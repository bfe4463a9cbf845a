"""Extracts the scores of a technical report or model card."""

import re
from pathlib import PurePosixPath

from collectors.reports.isolated import parse, parse_apart
from collectors.reports.metadata import model_index_tables, split_front_matter
from collectors.reports.models import Subject
from collectors.reports.scores import score_report
from collectors.reports.tables import Report
from collectors.rows import Batch, SourceError
from collectors.text import decode, decode_with_notes
from monitor.catalog import BenchmarkCatalog

VERSION = 2  # Raise it when the same document would give other rows: the sources then read theirs again.
MAX_PDF_BYTES = 64 * 2**20
MAX_TEXT_BYTES = 10 * 2**20

_SNIFFED = 100_000  # How much of a text is searched for signs of its format.
_SHORT_TEXT = 40_000  # Characters. Parsing so few cannot take long, and is not worth a process.

_FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html", ".xhtml": "html"}
_FORMATS |= {".md": "markdown", ".markdown": "markdown", ".mdx": "markdown"}
_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".eval"}


def is_report(data: bytes, name: str) -> bool:
    """Whether this is Markdown, HTML or a PDF, rather than a table of scores."""
    suffix = _suffix(name)
    if _is_pdf(data) or suffix in _FORMATS:
        return True
    return suffix not in _DATA_SUFFIXES and bool(_markup_in(decode(data[:_SNIFFED]), suffix))


def _suffix(name: str) -> str:
    return PurePosixPath(re.split(r"[?#]", name)[0] if "://" in name else name).suffix.lower()


def _is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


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
    if len(data) > (limit := MAX_PDF_BYTES if _is_pdf(data) else MAX_TEXT_BYTES):
        raise SourceError(f"the document is larger than {limit // 2**20} MiB")
    if not data.strip():
        raise SourceError("the document is empty")
    text, notes = ("", []) if _is_pdf(data) else decode_with_notes(data, encoding)
    kind = "pdf" if _is_pdf(data) else _markup_in(text, _suffix(name)) or "markdown"
    if kind == "pdf":
        return parse_apart(kind, data), []
    if "\0" in text[:4096]:
        raise SourceError("the document is not Markdown, HTML or a PDF")
    front_matter, body = ("", text) if kind == "html" else split_front_matter(text)
    parser = parse if len(body) <= _SHORT_TEXT else parse_apart
    report = parser(kind, body.encode(errors="replace"))
    report.tables += model_index_tables(front_matter)
    return report, notes


def extract(
    data: bytes,
    name: str,
    *,
    subject: Subject | None = None,
    catalog: BenchmarkCatalog | None = None,
    encoding: str | None = None,
) -> Batch:
    """The scores in a document called `name`."""
    report, notes = _parse(data, name, encoding)
    batch = score_report(report, name, subject or Subject(), catalog or BenchmarkCatalog())
    batch.notes += notes
    return batch

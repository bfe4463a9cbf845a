"""Oversized and deeply nested input, each read in a process with a cap on memory and processor time."""

import io
import multiprocessing
import resource
import sys
import time
import zipfile
from collections.abc import Callable, Iterable
from itertools import repeat
from multiprocessing.connection import Connection
from pathlib import Path

import openpyxl

from collectors.reports.extract import extract
from collectors.rows import SourceError
from collectors.tables.scores import read_bytes
from collectors.unpack import load_json, load_yaml, zip_members

MIB = 2**20
MEMORY_MIB = 1024  # Beyond what the process has once it holds the input.
PROCESSOR_SECONDS = 30
_SHEET = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
_SHEET_END = b"</sheetData></worksheet>"


def _zip(members: dict[str, Iterable[bytes]]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members.items():
            with archive.open(name, "w") as member:
                member.writelines(pieces)
    return packed.getvalue()


def _workbook(*sheet: bytes) -> bytes:
    openpyxl.Workbook().save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as book:
        parts: dict[str, Iterable[bytes]] = {name: [book.read(name)] for name in book.namelist()}
    return _zip(parts | {"xl/worksheets/sheet1.xml": sheet})


def _entities() -> bytes:
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    cell = b'<row><c t="inlineStr"><is><t>&e10;</t></is></c></row>'
    return _workbook(f'<!DOCTYPE w [<!ENTITY e0 "x">{levels}]>'.encode(), _SHEET, cell, _SHEET_END)


def _aliases() -> bytes:
    return ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))).encode()


def _html(data: bytes) -> object:
    return extract(data, "report.html").rows


def _markdown(data: bytes) -> object:
    return extract(data, "report.md").rows


def _unzip(data: bytes) -> object:
    return zip_members(data, bool)


CASES: dict[str, tuple[Callable[[bytes], object], Callable[[], bytes]]] = {
    "table: 129 MiB": (read_bytes, lambda: b"model,quiz\n" + b"a" * 129 * MIB),
    "table: 25 million rows": (read_bytes, lambda: b"model,quiz\n" + b"ab,1\n" * 25_000_000),
    "table: 40 million columns": (read_bytes, lambda: b"model" + b",ab" * 40_000_000 + b"\na,1\n"),
    "table: one cell of 100 MiB": (read_bytes, lambda: b'model,quiz\n"' + b"a" * 100 * MIB),
    "JSON file: nested a million deep": (read_bytes, lambda: b"[" * 10**6 + b"]" * 10**6),
    "JSON file: 40 million objects": (read_bytes, lambda: b"[" + b"{}," * 40_000_000 + b"{}]"),
    "JSON Lines: nested a million deep": (read_bytes, lambda: b'{"model": "a"}\n' + b'{"a":' * 10**6),
    "JSON Lines: 40 million lines": (read_bytes, lambda: b"{}\n" * 40_000_000),
    "JSON reply: nested a million deep": (load_json, lambda: b"[" * 10**6 + b"]" * 10**6),
    "JSON reply: 30 million lists": (load_json, lambda: b"[" + b"[]," * 30_000_000 + b"[]]"),
    "YAML: 9 MiB": (load_yaml, lambda: b"- a\n" * (9 * MIB // 4)),
    "YAML: nested a million deep": (load_yaml, lambda: b"[" * 10**6),
    "YAML: aliases that multiply": (load_yaml, _aliases),
    "zip: unpacks to 300 MiB": (_unzip, lambda: _zip({"a.csv": repeat(bytes(MIB), 300)})),
    "zip: a million entries": (_unzip, lambda: _zip({"a": [b""]}) + b"PK\x01\x02" * 10**6),
    "xlsx: unpacks to 300 MiB": (read_bytes, lambda: _workbook(*repeat(bytes(MIB), 300))),
    "xlsx: entities that multiply": (read_bytes, _entities),
    "xlsx: nested 20 million deep": (read_bytes, lambda: _workbook(_SHEET, b"<a>" * 20_000_000)),
    "xlsx: 40 million cells in a row": (
        read_bytes,
        lambda: _workbook(_SHEET, b"<row>", b"<c/>" * 40_000_000, b"</row>", _SHEET_END),
    ),
    "HTML: 11 MiB": (_html, lambda: b"<table>" + b"<p>a" * (11 * MIB // 4)),
    "HTML: nested a million deep": (_html, lambda: b"<table><td>" + b"<div>" * 10**6),
    "HTML: tables in tables": (_html, lambda: b"<table><tr><td>" * 500_000),
    "HTML: spans of 60,000": (_html, lambda: b"<table>" + b"<tr><td rowspan=60000 colspan=60000>1" * 5000),
    "Markdown: 11 MiB": (_markdown, lambda: b"a\n" * (11 * MIB // 2)),
    "Markdown: a million cells": (_markdown, lambda: b"|a|b|\n|-|-|\n" + b"|1|2|\n" * 500_000),
    "Markdown: nested a million deep": (_markdown, lambda: b">" * 10**6 + b"\n\n|a|\n|-|\n|" + b"[" * 10**6),
}


def _read(name: str, answer: Connection) -> None:
    read, make = CASES[name]
    data = make()
    cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY_MIB * MIB
    began = time.process_time()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (int(began) + PROCESSOR_SECONDS,) * 2)
    try:
        verdict = "FAILED: it was read" if read(data) else "no scores were taken"
    except SourceError as error:
        # A reader that turns any exception into a message must not pass for one that has a limit.
        exhausted = isinstance(error.__cause__, MemoryError) or "out of memory" in str(error)
        verdict = "FAILED: out of memory" if exhausted else f"refused: {str(error)[:70]}"
        if "seconds to read" in str(error):
            verdict = "FAILED: too slow"
    except (MemoryError, RecursionError) as error:
        verdict = f"FAILED: {type(error).__name__}"
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = time.process_time() - began + children.ru_utime + children.ru_stime
    if seconds >= PROCESSOR_SECONDS - 1:
        verdict = "FAILED: too slow"
    answer.send((verdict, seconds, max(own.ru_maxrss, children.ru_maxrss) // 1024))


def attempt(name: str) -> tuple[str, float, int]:
    """What came of it, the processor seconds, and the peak of memory in MiB, the input included."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=_read, args=(name, sender))
    process.start()
    process.join()
    return receiver.recv() if receiver.poll() else (f"FAILED: ended with status {process.exitcode}", 0, 0)


def main() -> None:
    failed = False
    for name in [name for name in CASES if name.startswith(tuple(sys.argv[1:]) or "")]:
        verdict, seconds, peak = attempt(name)
        failed |= verdict.startswith("FAILED")
        print(f"{name:35} {seconds:5.1f} s {peak:5} MiB  {verdict}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()

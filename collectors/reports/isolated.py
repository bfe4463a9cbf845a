"""Parsing in a process of its own, under a time and a memory limit, so that a bad document fails alone."""

from dataclasses import asdict
from subprocess import TimeoutExpired

from collectors.child import Child
from collectors.reports.tables import Cell, Report, Table
from collectors.rows import SourceError
from monitor.errors import UserError

MAX_SECONDS = 60
MAX_MEMORY_MIB = 1024


def parse(kind: str, data: bytes) -> Report:
    """Parse "pdf", or UTF-8 "html" or "markdown", in this process. Only the parser in use is imported."""
    if kind == "pdf":
        from collectors.reports.pdf import read_pdf

        return read_pdf(data)
    from collectors.reports.markup import read_html, read_markdown

    return (read_html if kind == "html" else read_markdown)(data.decode())


def parse_apart(kind: str, data: bytes, *, seconds: float = MAX_SECONDS, mib: int = MAX_MEMORY_MIB) -> Report:
    try:
        answer = Child().call(_parse_to_json, kind, data, seconds=seconds, mib=mib)
    except TimeoutExpired:
        raise SourceError(f"the document took more than {seconds:g} seconds to read") from None
    except ChildProcessError:
        raise SourceError(
            f"the document is damaged, or needs more than {mib} MiB of memory to read"
        ) from None
    except UserError as error:
        raise SourceError(str(error)) from None
    tables = [
        Table(**table | {"rows": [[Cell(*cell) for cell in row] for row in table["rows"]]})
        for table in answer.pop("tables")
    ]
    return Report(tables=tables, **answer)


def _parse_to_json(kind: str, data: bytes) -> object:
    return asdict(parse(kind, data))

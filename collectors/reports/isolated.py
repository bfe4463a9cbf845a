"""Parsing in a process of its own, under a time and a memory limit, so that a bad document fails alone."""

from dataclasses import asdict
from importlib.util import find_spec
from subprocess import TimeoutExpired

from collectors.child import Child
from collectors.reports.tables import Cell, Report, Table
from collectors.rows import SourceError
from monitor.errors import UserError

MAX_SECONDS = 60
MAX_MEMORY_MIB = 1024
MAX_PICTURE_MEMORY_MIB = 2048
NO_EXTRA = "reading pictures needs `pip install 'bhi-monitor[pictures]'`, which `./run` does for you"


def reads_pictures() -> bool:
    return bool(find_spec("rapidocr"))


def parse(kind: str, data: bytes) -> Report:
    """Parse "pdf", "picture", or UTF-8 "html" or "markdown", here. Only the parser in use is imported."""
    if kind == "picture":
        from collectors.reports.picture import read_picture

        return read_picture(data)
    if kind == "pdf":
        from collectors.reports.pdf import read_pdf

        return read_pdf(data)
    from collectors.reports.markup import read_html, read_markdown

    return (read_html if kind == "html" else read_markdown)(data.decode())


def parse_apart(kind: str, data: bytes, *, seconds: float = MAX_SECONDS, mib: int = MAX_MEMORY_MIB) -> Report:
    what = "picture" if kind == "picture" else "document"
    try:
        answer = Child().call(_parse_to_json, kind, data, seconds=seconds, mib=mib)
    except TimeoutExpired:
        raise SourceError(f"the {what} took more than {seconds:g} seconds to read") from None
    except ChildProcessError:
        raise SourceError(f"the {what} is damaged, or needs more than {mib} MiB of memory to read") from None
    except UserError as error:
        raise SourceError(str(error)) from None
    for table in answer["tables"]:
        table["rows"] = [[Cell(*cell) for cell in row] for row in table["rows"]]
    return Report(
        **answer | {part: [Table(**one) for one in answer[part]] for part in ("tables", "pictures")}
    )


def _parse_to_json(kind: str, data: bytes) -> object:
    return asdict(parse(kind, data))

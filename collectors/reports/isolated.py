"""Parsing in a process of its own, under a time and a memory limit, so that a bad document fails alone."""

from dataclasses import asdict
from importlib.util import find_spec
from pkgutil import resolve_name
from subprocess import TimeoutExpired

from pydantic import TypeAdapter

from collectors.child import Child
from collectors.reports.tables import Report
from collectors.rows import SourceError
from monitor.errors import UserError

NO_EXTRA = "reading pictures needs `pip install '.[pictures]'` in the checkout, which `./run` does for you"

_MODULES = {"html": "markup", "markdown": "markup", "pdf": "pdf", "picture": "picture"}


def reads_pictures() -> bool:
    return bool(find_spec("rapidocr"))


def parse(kind: str, content: bytes | str) -> Report:
    """In this process. Only the parser in use is imported."""
    report: Report = resolve_name(f"collectors.reports.{_MODULES[kind]}:read_{kind}")(content)
    return report


def parse_apart(kind: str, content: bytes | str, seconds: float = 60, mib: int = 1024) -> Report:
    try:
        answer = Child().call(_parse_to_json, kind, content, seconds=seconds, mib=mib)
    except TimeoutExpired:
        raise SourceError(f"the file took more than {seconds:g} seconds to read") from None
    except ChildProcessError:
        raise SourceError(f"the file is damaged, or needs more than {mib} MiB of memory to read") from None
    except UserError as error:
        raise SourceError(str(error)) from None
    return TypeAdapter(Report).validate_python(answer)


def _parse_to_json(kind: str, content: bytes | str) -> object:
    return asdict(parse(kind, content))

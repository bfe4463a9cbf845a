"""Writes reference.md from the questions' declarations: `python -m docs.generate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fastapi.routing import APIRoute

from monitor.features import FEATURES, offered
from monitor.ingest.questions import Import
from monitor.ingest.uploads import Upload
from monitor.suites.questions import InPool
from monitor.surfaces.parameters import ForCohort, FromFile, InDomain, OfDayAndEvidence, Parameter, Request
from monitor.surfaces.question import Question, questions_of

FILE = Path(__file__).with_name("reference.md")
_SHARED: dict[str, type[Request]] = {
    "view": OfDayAndEvidence,
    "cohort": ForCohort,
    "domain": InDomain,
    "file": FromFile,
    "pool": InPool,
    "import": Import,
}
_OPENING = """# Reference

`python -m docs.generate` writes this page from the code's declarations.

A route under `/api/v1` takes its command's options as parameters: `--as-of` is `as_of`. Where the names
differ, the parameter follows in brackets. † marks what only the command takes, and … what can be repeated.
Commands that print data take `--format table|json|csv`. The [API](api.md) says how routes are paged.
"""


def reference() -> str:
    lines = [_OPENING, "## Shared options", ""]
    for name, model in _SHARED.items():
        lines += [f"**{name}**", "", *_parameters(model, own_group=name), ""]
    for feature in FEATURES:
        lines += [f"## {feature.capitalize()}", ""]
        for one in questions_of(feature):
            lines += _question(one)
        if feature == "ingest":
            lines += [
                "**`POST /scores`** What `bhi import` does.",
                "",
                *_parameters(Upload, has_command=False),
                "",
            ]
    routes = (route for router in offered("pages", "router") for route in router.routes)
    paths = [one.path.replace(":path", "") for one in routes if isinstance(one, APIRoute)]
    pages = ", ".join(f"`{path}`" for path in dict.fromkeys(paths) if not path.startswith("/api/"))
    return "\n".join([*lines, "## Pages, feeds and probes", "", pages, ""])


def _question(one: Question[Any, Any]) -> list[str]:
    names = [*(f"`bhi {command}`" for command in one.commands), *(f"`GET {route}`" for route in one.routes)]
    formats = f" More formats: {', '.join(f'`{name}`' for name in one.formats)}." if one.formats else ""
    listed = _parameters(one.request, has_command=bool(one.commands), has_route=bool(one.routes))
    return [f"**{', '.join(names)}** {one.help}{formats}", "", *listed, *[""] * bool(listed)]


def _parameters(model: type[Request], own_group: str = "", **surfaces: bool) -> list[str]:
    groups = [name for name, shared in _SHARED.items() if issubclass(model, shared) and name != own_group]
    shared = {one.name for name in groups for one in _SHARED[name].parameters()}
    lines = [_line(one, **surfaces) for one in model.parameters() if one.name not in shared]
    return lines + ([f"- Shared: {', '.join(groups)}"] if groups else [])


def _line(one: Parameter, has_command: bool = True, has_route: bool = True) -> str:
    name = one.in_command.metavar if one.in_command.argument else one.flag
    differs = has_route and not one.in_command.only and not name.startswith(f"--{one.name.replace('_', '-')}")
    spelt = f"`{name}`{f' (`{one.name}`)' * differs}" if has_command else f"`{one.name}`"
    marks = "…" * (one.is_list and not name.endswith("...")) + "†" * (one.in_command.only and has_route)
    return " ".join(filter(None, (f"- {spelt}{marks}", *_meaning(one))))


def _meaning(one: Parameter) -> Iterator[str]:
    yield one.description
    if "enum" in one.schema:
        yield f"One of {', '.join(f'`{choice}`' for choice in one.schema['enum'])}."
    if one.default and one.schema["type"] != "boolean":
        yield f"Default: {one.default}."


if __name__ == "__main__":
    FILE.write_text(reference(), "utf-8")

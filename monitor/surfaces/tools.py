"""A question as a tool for an agent: its name, its input schema, and its answer as short text."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Literal

from pydantic import Field, create_model
from pydantic_core import to_json

from monitor.errors import options_as_parameters
from monitor.records import plain
from monitor.service import Service
from monitor.surfaces.api import LONGEST_PAGE
from monitor.surfaces.commands import credit_line
from monitor.surfaces.parameters import InvalidRequestError, Parameter, Request
from monitor.surfaces.question import Answer, Context, Question, questions_of
from monitor.surfaces.replies import Pager
from monitor.surfaces.terminal import Hint, TextTable, columns
from monitor.wording import words

_ROWS = 20
_UNHELPFUL = ("pattern", "maxLength")  # They hold for any sensible value, and would fill an agent's context.


class ToolContext(Context):
    over_http = for_agent = True  # The routes' limits hold, and a name is never a file.

    def __init__(self, service: Service, output: str) -> None:
        super().__init__(output)
        self.service, self.settings = service, service.settings


def tools(*, share_own: bool) -> dict[str, Question[Any, Any]]:
    """Those that have a route, since a route only reads. Each is named as its command, or else its route.

    One that does not follow the state reads the user's own files too, of which there is no public copy.
    """
    return {
        re.sub(r"\W", "_", re.sub(r"\{.*", "one", (*one.commands, *one.routes)[0].lstrip("/"))): one
        for one in questions_of()
        if one.routes and not isinstance(one.gives, str) and (share_own or one.follows_state)
    }


def input_schema(question: Question[Any, Any]) -> dict[str, Any]:
    taken = _parameters(question)
    return {
        "type": "object",
        "properties": {one.name: _property(one) for one in taken},
        "required": [one.name for one in taken if one.is_required],
        "additionalProperties": False,
    }


def _parameters(question: Question[Any, Any]) -> list[Parameter]:
    every = *question.request.parameters(), *_shape_of(question).parameters()
    return [one for one in every if not one.in_command.only]


def _property(parameter: Parameter) -> dict[str, Any]:
    schema = {key: value for key, value in parameter.schema.items() if key not in _UNHELPFUL}
    schema = {"type": "array", "items": schema} if parameter.is_list else schema
    default = {"default": parameter.default} if parameter.default else {}
    return schema | {"description": parameter.description} | default


@cache
def _shape_of(question: Question[Any, Any]) -> type[Request]:
    formats = Literal["table", "json", "csv", *question.formats]  # type: ignore[valid-type]
    fields: dict[str, Any] = {
        "format": (formats, Field("table", description="json and csv have every field.")),
        "limit": (int, Field(_ROWS, ge=1, le=LONGEST_PAGE, description="The most rows.")),
        "offset": (int, Field(0, ge=0, description="Rows to skip.")),
    }
    return create_model("Shape", __base__=Request, **fields)


def answer_text(service: Service, question: Question[Any, Any], arguments: Mapping[str, Any]) -> str:
    """What the command prints, with its notes and credits, but only a page of each long list."""
    if unknown := arguments.keys() - {one.name for one in _parameters(question)}:
        raise InvalidRequestError(dict.fromkeys(sorted(unknown), "there is no such parameter"))
    given, model = {name: one for name, one in arguments.items() if one is not None}, _shape_of(question)
    shape = dict(model.read({name: given.pop(name) for name in model.model_fields if name in given}))
    context = ToolContext(service, shape["format"])
    with options_as_parameters():
        answer = question(context, question.request.read(given))
        body = "\n".join(_lines(answer, context.output, shape["limit"], shape["offset"]))
    parts = body, *answer.all_notes(context), credit_line(context.settings, answer.credits)
    return "\n\n".join(filter(None, (part.strip() for part in parts)))


def _lines(answer: Answer[Any], output: str, limit: int, offset: int) -> Iterator[str]:
    pager = Pager(len(answer.rows), limit, offset)
    if answer.text is not None:
        yield answer.text
    elif output == "json" and answer.summary is not None:
        yield to_json(answer.summary, inf_nan_mode="null").decode()
    elif output == "json":
        yield to_json(list(pager.of(answer.rows)), inf_nan_mode="null").decode()
        yield from _left_out(pager)
    elif output == "csv":
        yield answer.csv(pager.part)
        yield from _left_out(pager)
    else:
        blocks = list(answer.display or [TextTable(answer.rows, answer.columns, answer.empty)])
        cards = [one for one in blocks if not isinstance(one, Hint)]
        if len(cards) == pager.total and all(isinstance(one, str) for one in cards):  # A paragraph a row.
            blocks = [*pager.of(cards), *_left_out(pager), *(one for one in blocks if isinstance(one, Hint))]
        for block in blocks:
            if isinstance(block, TextTable):
                yield from _table(block, limit, offset)
            else:
                yield block.text if isinstance(block, Hint) else block


def _table(table: TextTable, limit: int, offset: int) -> Iterator[str]:
    """The terminal's cells, without the spaces that align them."""
    rows = list(table.rows)
    pager = Pager(len(rows), limit, offset)
    if records := plain(list(pager.of(rows))):
        shown = table.columns or columns(*records[0])
        yield " | ".join(one.title or words(one.key) for one in shown)
        for record in records:
            cells = ("–" if (value := record.get(one.key)) is None else one.show(value) for one in shown)
            yield " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells)
    yield from _left_out(pager) if rows else [table.empty]


def _left_out(pager: Pager) -> Iterator[str]:
    if left := pager.total - max(pager.stop - pager.start, 0):
        following = f"`offset={pager.stop}` gives the next, and " if pager.stop < pager.total else ""
        everything = f"`limit={min(pager.total, LONGEST_PAGE)}`{' with no offset' * bool(pager.start)}"
        yield f"\n{left:,} of {pager.total:,} rows are left out: {following}{everything} gives all."

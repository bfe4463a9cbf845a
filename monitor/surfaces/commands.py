"""A question as a command."""

import inspect
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from monitor.errors import UserError
from monitor.ingest.sources import credits_for
from monitor.records import plain
from monitor.settings import Settings, unknown_variables
from monitor.surfaces.cli import PLAIN
from monitor.surfaces.parameters import InvalidRequestError, Parameter
from monitor.surfaces.question import Answer, Context, Question, questions_of
from monitor.surfaces.terminal import ShownProgress, TextTable, note, say, show

_TYPES = {"boolean": bool, "integer": int, "number": float, "path": Path}
_METAVARS = {
    "date": "DAY",
    "date-time": "DAY|TIME",
    "path": "FILE",
    "string": "NAME",
    "number": "NUMBER",
    "integer": "N",
}
_CHECK_VARIABLES_THEMSELVES = {"serve", "demo", "doctor"}


def add_command(app: typer.Typer, feature: str, name: str, summary: str) -> None:
    """With its subcommands, if it has any. The bare name may then be a command too."""
    questions = {
        command.removeprefix(name).strip(): one
        for one in questions_of(feature)
        for command in one.commands
        if command.split()[0] == name
    }
    bare = questions.pop("", None)
    if bare and not questions:
        app.command(name, help=bare.help, short_help=summary)(_command(bare))
        return
    group = typer.Typer(help=summary, no_args_is_help=not bare, **PLAIN)
    if bare:
        group.callback(invoke_without_command=True)(_command(bare))
    for word, one in questions.items():
        group.command(word, help=one.help)(_command(one))
    app.add_typer(group, name=name)


def _command(question: Question[Any, Any]) -> Callable[..., None]:
    """A function whose signature tells Typer the question's parameters."""
    parameters = {f"value_{place}": one for place, one in enumerate(question.request.parameters())}

    def run(invocation: typer.Context, output: str = "table", **values: Any) -> None:
        if invocation.invoked_subcommand is None:
            given = {parameters[key].name: value for key, value in values.items() if value not in (None, [])}
            _answer(question, given, output)

    def keyword(name: str, annotation: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    signature = [keyword("invocation", typer.Context)]
    for key, one in parameters.items():
        signature.append(keyword(key, _annotation(one), *(() if one.is_required else [None])))
    if question.has_data:
        formats = Literal["table", "json", "csv", *question.formats]  # type: ignore[valid-type]
        option = typer.Option("--format", case_sensitive=False, help="How to print the result.")
        signature.append(keyword("output", Annotated[formats, option], "table"))
    run.__signature__ = inspect.Signature(signature)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in signature}
    return run


def _annotation(parameter: Parameter) -> Any:
    schema, wanted = parameter.schema, parameter.in_command
    kind = schema.get("format", schema["type"])
    value: Any = Literal[*schema["enum"]] if "enum" in schema else _TYPES.get(kind, str)
    notes = [parameter.description]
    if parameter.is_list and not wanted.argument:
        notes.append("Repeatable.")
    if parameter.default and kind != "boolean":
        notes.append(f"Default: {parameter.default}.")
    options: dict[str, Any] = {
        "help": " ".join(notes).strip(),
        "metavar": None if "enum" in schema else wanted.metavar or _METAVARS.get(kind),
        "case_sensitive": False,
        "min": schema.get("minimum"),
        "max": schema.get("maximum"),
    }
    how = typer.Argument(**options) if wanted.argument else typer.Option(parameter.flag, **options)
    return Annotated[(list[value] if parameter.is_list else value) | None, how]


def _answer(question: Question[Any, Any], given: dict[str, Any], output: str) -> None:
    if _CHECK_VARIABLES_THEMSELVES.isdisjoint(question.commands):
        for variable in unknown_variables():
            note(f"Warning: {variable.complaint} {variable.remedy}")
    context = Context(output, ShownProgress())
    try:
        answer = question(context, question.request.read(given))
    except InvalidRequestError as error:
        raise UserError(_with_flags(error, question.request.parameters())) from None
    finally:  # Also on an error, which rows that were left out may explain.
        context.progress.finish()
        for text in dict.fromkeys(filter(None, context.notes)):
            note(text)
    if answer is not None:
        _print(question, answer, context)
        if answer.failed:
            raise typer.Exit(1)


def _with_flags(error: InvalidRequestError, parameters: list[Parameter]) -> str:
    spelt = {one.name: one.in_command.metavar if one.in_command.argument else one.flag for one in parameters}
    return " ".join(
        f"{spelt[name].strip('[].')}{text.removeprefix('it') if text.startswith('it ') else f': {text}'}."
        for name, text in error.complaints.items()
    )


def _print(question: Question[Any, Any], answer: Answer[Any], context: Context) -> None:
    if answer.text is not None:
        say(answer.text.rstrip("\n"))
    elif context.output == "csv":
        sys.stdout.write(answer.csv())
    elif context.output == "json":
        as_rows = answer.summary is None or question.command_lists_rows
        print(json.dumps(plain(list(answer.rows) if as_rows else answer.summary), indent=2, allow_nan=False))
    else:
        show(answer.display or [TextTable(answer.rows, answer.columns, answer.empty)])
    for text in answer.all_notes(context):
        if text not in context.notes:
            note(text)
    if answer.credits and (line := credit_line(context.settings, answer.credits)):
        (say if context.output == "table" else note)(f"\n{line}")


def credit_line(settings: Settings, sources: Iterable[str]) -> str:
    credits = credits_for(settings, sources)
    used = [f"{one.credit or one.title} ({one.licence})" for one in credits if one.licence]
    return f"Data: {'; '.join(used)}." if used else ""

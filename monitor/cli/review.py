"""Deciding on held runs, doubtful scores and suggested aliases."""

from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import rescored
from monitor.cli.output import Column, Format, FormatOption, emit, minute, note, say

if TYPE_CHECKING:
    from monitor.ingest.review import Item

_MOST_BENCHMARKS = 12

app = typer.Typer(rich_markup_mode=None)

Ids = Annotated[
    list[str], typer.Argument(metavar="ID...", help="As `bhi review` or `bhi scores` lists them.")
]


@app.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    decided: Annotated[bool, typer.Option("--decided", help="List past decisions instead.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """List what waits for a person: held runs, report tables, doubtful scores and suggested aliases."""
    if context.invoked_subcommand:
        return
    from monitor.ingest import review
    from monitor.service import open_service

    if decided:
        columns = [*map(Column, ("id", "decision")), Column("decided_at", show=minute), Column("summary")]
        emit(review.decided(open_service()), output, columns, "Nothing has been decided.")
        return
    items = review.waiting(open_service().state())
    emit(items, output, list(map(Column, ("id", "kind", "summary"))), "Nothing waits for review.")
    if items and output == Format.TABLE:
        for item in items:
            if item.kind == review.HELD_RUN:
                say(_explanation(item))
        note("\nDecide with `bhi review accept ID` or `bhi review reject ID`.")


def _explanation(held: "Item") -> str:
    changes = held.changes[:_MOST_BENCHMARKS]
    if more := len(held.changes) - len(changes):
        changes.append(f"and {more} more, listed by --format json")
    lines = [
        f"\n{held.id}, likely cause: {held.cause}",
        "  It would change:",
        *(f"    {line}" for line in changes),
    ]
    if held.examples:
        lines += ["  For example:", *(f"    {line}" for line in held.examples)]
    lines.append(f"  To keep both: bhi review accept {held.id} --as-version {held.version or 'LABEL'}")
    return "\n".join(lines)


@app.command()
def accept(
    ids: Ids,
    as_version: Annotated[
        str,
        typer.Option(metavar="LABEL", help="Keep a held run beside the old scores, which become superseded."),
    ] = "",
) -> None:
    """Apply a held run, count a score or a table, or join two names."""
    _decide(ids, accept=True, version=as_version)


@app.command()
def reject(ids: Ids) -> None:
    """Keep the old scores, stop counting a score or a table, or keep two names apart."""
    _decide(ids, accept=False)


@app.command()
def undo(ids: Ids) -> None:
    """Take a decision back."""
    from monitor.ingest import review
    from monitor.service import open_service

    service = open_service()
    review.undo(service, ids)
    rescored(service)
    say(f"Undone: {', '.join(ids)}")


def _decide(ids: list[str], *, accept: bool, version: str = "") -> None:
    from monitor.ingest import review
    from monitor.service import open_service

    service = open_service()
    items = review.decide(service, ids, accept=accept, version=version)
    rescored(service)
    for item in items:
        say(f"{'Accepted' if accept else 'Rejected'} {item.id}: {item.summary}")

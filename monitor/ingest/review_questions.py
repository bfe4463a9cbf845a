"""`bhi review`: deciding on held runs, doubtful scores and suggested aliases."""

from typing import Annotated

from pydantic import Field

from monitor.ingest.review import HELD_RUN, Choice, Decided, Item, apply, decided, waiting
from monitor.surfaces.parameters import COMMAND_ONLY, InCommand, Name, Request, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, Hint, TextTable, columns, minute, say

_MOST_BENCHMARKS = 12


class Review(Request):
    decided: Annotated[bool, COMMAND_ONLY] = Field(False, description="List past decisions instead.")


@question("review", "/review", gives=list[Item])
def awaiting(context: Context, request: Review) -> Answer[Item | Decided]:
    """What waits for a person, most pressing first: held runs, report tables, doubtful scores and aliases."""
    state = context.service.state()
    if request.decided:
        shown = [*columns("id", "decision"), Column("decided_at", show=minute), Column("summary")]
        return Answer(Decided, decided(state), columns=shown, empty="Nothing has been decided.")
    items = waiting(state)
    display: list[Block] = [TextTable(items, columns("id", "kind", "summary"), "Nothing waits for review.")]
    display += (_explanation(item) for item in items if item.kind == HELD_RUN)
    display += [Hint("\nDecide with `bhi review accept ID` or `bhi review reject ID`.")] if items else []
    return Answer(Item, items, display=display)


def _explanation(held: Item) -> str:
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


class Ids(Request):
    ids: Annotated[list[Name], argument("ID...")] = Field(
        description="As `bhi review` or `bhi scores` lists them."
    )


class Accept(Ids):
    as_version: Annotated[str, InCommand(metavar="LABEL")] = Field(
        "", description="Keep a held run beside the old scores, which become superseded."
    )


@question("review accept")
def accept(context: Context, request: Accept) -> None:
    """Apply a held run, count a score or a table, or join two names."""
    _decide(context, request.ids, accept=True, version=request.as_version.strip())


@question("review reject")
def reject(context: Context, request: Ids) -> None:
    """Keep the old scores, stop counting a score or a table, or keep two names apart."""
    _decide(context, request.ids, accept=False)


@question("review undo")
def undo(context: Context, request: Ids) -> None:
    """Take a decision back."""
    apply(context.service, [], request.ids)
    context.rescore()
    say(f"Undone: {', '.join(request.ids)}")


def _decide(context: Context, ids: list[str], *, accept: bool, version: str = "") -> None:
    items = apply(context.service, [Choice(id_, accept, version) for id_ in dict.fromkeys(ids)])
    context.rescore()
    for item in items:
        say(f"{'Accepted' if accept else 'Rejected'} {item.id}: {item.summary}")

"""The command that follows training runs."""

from typing import Annotated

import typer

from monitor.cli.output import Column, Format, FormatOption, emit, note, points, say

_CHECKPOINTS = (
    Column("benchmark"),
    Column("step"),
    Column("score", show=points),
    Column("change", show=lambda change: f"{100 * change:+.1f}"),
    Column("regression", show=lambda is_regression: "yes" if is_regression else ""),
    Column("checkpoint"),
    Column("setting"),
)
_STANDINGS = (Column("family"), Column("benchmark"), Column("checkpoints"), Column("summary", "signal"))


def runs(
    family: Annotated[
        str | None, typer.Argument(metavar="[FAMILY]", help="A run's name or folder. Default: all.")
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """A training run's checkpoints in order, and which benchmarks still give it a signal."""
    from monitor.service import open_service
    from monitor.training.questions import NO_RUNS, runs

    found = runs(open_service().state(), family)
    if output != Format.TABLE:
        emit(found.rows(), output)
    else:
        if family and found.curves:
            emit(found.rows(), output, _CHECKPOINTS)
            say()
        emit(found.standings, output, _STANDINGS, "Nothing to follow." if found.unbounded else NO_RUNS)
    if found.unbounded:
        note(f"Not followed, since they have no full marks: {', '.join(found.unbounded)}.")

"""Commands about the benchmarks that a user relies on."""

from typing import Annotated, Literal

import typer

from monitor.cli.options import fresh_service, name_population, view_of
from monitor.cli.output import Column, Format, FormatOption, emit, note
from monitor.cli.population import takes_population
from monitor.conditions import FAILURES, RUN_REGRESSED
from monitor.errors import UserError
from monitor.population import DEFAULT, Population


@takes_population
def check(
    benchmarks: Annotated[
        list[str] | None, typer.Argument(metavar="[BENCHMARK]...", help="Default: the watched ones.")
    ] = None,
    fail_on: Annotated[
        Literal[(RUN_REGRESSED, *FAILURES)],  # type: ignore[valid-type]
        typer.Option(help="The mildest condition that fails."),
    ] = "saturated",
    run: Annotated[
        str | None, typer.Option(metavar="FAMILY", help="Only whether this training run has regressed.")
    ] = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """Exit 1 when a named or watched benchmark is saturated, or a training run regressed on it. For CI."""
    from monitor.benchmarks.gate import check, check_run

    service, view = fresh_service().state(), view_of(None, None, population=population)
    if run is None:
        rows = check(service, benchmarks or (), fail_on, view)
        name_population(service, view)
    elif population == DEFAULT:
        rows = check_run(service, run, benchmarks or ())
    else:
        raise UserError("--run compares a run with its own earlier checkpoints, and takes no cohort.")
    failed = [row for row in rows if row["fails"]]
    shown = failed if output == Format.TABLE and not benchmarks else rows
    emit(shown, output, list(map(Column, ("benchmark", "fails", "summary"))), "All pass.")
    note(f"Checked {len(rows)}, failed {len(failed)}.")
    if failed:
        raise typer.Exit(1)


def watched(output: FormatOption = Format.TABLE) -> None:
    """The benchmarks that raise alerts."""
    from monitor.state.views import rank

    fields = ("benchmark", "domain", "owner", "verdict")
    ranked = rank(fresh_service().state(), view_of(None, None, population=DEFAULT))
    rows = [{field: getattr(row, field) for field in fields} for row in ranked if row.watched]
    emit(rows, output, empty="No benchmark is watched.")

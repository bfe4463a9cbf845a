"""The list of commands, and turning mistakes into messages."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from monitor.cli import (
    alerts,
    explain,
    export,
    gather,
    items,
    operate,
    plan,
    query,
    review,
    rising,
    runs,
    serve,
    suite,
    validity,
    watch,
)
from monitor.cli.output import note, say
from monitor.errors import UserError

# Plain help: drawing it with Rich would triple the time that `bhi --help` takes.
app = typer.Typer(
    help="Tells you which LLM benchmarks still measure anything.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"bhi-monitor {version('bhi-monitor')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand not in ("serve", "demo", "doctor"):  # These report them in their own way.
        from monitor.ops.variables import unknown_variables

        for variable in unknown_variables():
            note(f"Warning: {variable.complaint} {variable.remedy}")


app.command()(serve.serve)
app.command()(serve.demo)
app.command()(gather.collect)
app.command("import")(gather.import_files)
app.command()(gather.extract)
app.command()(gather.sources)
app.command()(gather.refresh)
app.command()(query.rank)
app.command()(query.show)
app.command()(query.history)
app.command()(query.scores)
app.command()(query.resolve)
app.command()(explain.changes)
app.command()(explain.backtest)
app.command()(explain.robustness)
app.command()(runs.runs)
app.command()(watch.check)
app.command()(watch.watched)
app.command()(validity.validity)
app.add_typer(alerts.app, name="alerts")
app.command()(operate.backup)
app.command()(operate.restore)
app.command()(operate.doctor)
app.command()(plan.plan)
app.command()(rising.rising)
app.add_typer(suite.app, name="suite")
app.add_typer(review.app, name="review")
app.add_typer(items.app, name="items")
app.add_typer(export.app, name="export")


def main() -> None:
    # By default the collector searches the libraries' objects again and again while they load, and at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # An ASCII locale cannot print every name.
    try:
        app(prog_name="bhi")
    except Exception as error:
        from collectors.rows import SourceError

        if not isinstance(error, UserError | SourceError):
            raise
        note(f"Error: {error}")
        sys.exit(1)

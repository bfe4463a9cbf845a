"""The `bhi` command. It imports only the feature of the command that was named, so that it starts fast."""

import atexit
import gc
import io
import sys
from collections.abc import Collection
from importlib import import_module
from typing import Annotated, Any

import typer

from monitor.errors import UserError
from monitor.features import FEATURES
from monitor.surfaces.terminal import note, say

# Plain help: drawing it with Rich would triple the time that `bhi --help` takes.
PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None, "pretty_exceptions_enable": False}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"bhi-monitor {version('bhi-monitor')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Tells you which LLM benchmarks still measure anything."""


def build_app(needed: Collection[str] | None = None) -> typer.Typer:
    """Commands other than those `needed` are only listed. By default all are built."""
    app = typer.Typer(callback=_options, no_args_is_help=True, **PLAIN)
    for feature in FEATURES:
        for name, summary in import_module(f"monitor.{feature}").COMMANDS.items():
            if needed is None or name in needed:
                from monitor.surfaces.commands import add_command

                add_command(app, feature, name, summary)
            else:
                app.command(name, help=summary)(lambda: None)
    return app


def main() -> None:
    # By default the collector searches the libraries' objects again and again while they load, and at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # An ASCII locale cannot print every name.
    try:
        build_app([word for word in sys.argv[1:] if not word.startswith("-")][:1])(prog_name="bhi")
    except UserError as error:
        note(f"Error: {error}")
        sys.exit(1)

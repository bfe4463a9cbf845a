"""Commands for whoever runs the service."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.output import Format, FormatOption, emit, note, say, steps
from monitor.errors import UserError


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Copy the whole store to one file. Safe while the service runs."""
    from monitor.ops.backup import back_up
    from monitor.settings import load_settings, load_store_settings
    from monitor.store import Store

    try:
        settings = load_settings()
    except UserError as error:
        settings = load_store_settings()
        note(f"Warning: {error} The backup goes on, from {Store(settings.store_url).address}.")
    with steps() as announce:
        announce("Backing up")
        counts = back_up(settings, file, overwrite=overwrite)
    _print_counts(counts, output)
    note(f"Wrote {file}." + (f" It does not hold {settings.file}." if settings.file.exists() else ""))


def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or the file of a SQLite store.")],
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the store holds now.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Fill the store from a backup, on either kind of database."""
    from monitor.ops import backup as backups
    from monitor.settings import load_settings

    with steps() as announce:
        announce("Restoring")
        counts = backups.restore(load_settings(), file, replace=replace)
    _print_counts(counts, output)
    note(f"Restored {file}.")


def doctor(output: FormatOption = Format.TABLE) -> None:
    """Check settings, database, sources and notification targets. Exits 1 on a problem."""
    from monitor.ops.doctor import diagnose

    findings = []
    for finding in diagnose():
        findings.append(finding)
        if output == Format.TABLE:  # Sentences read badly in columns.
            say(f"{finding.status:<8} {finding.check}: {finding.found}")
            if finding.remedy:
                say(f"{'':<8} {finding.remedy}")
    if output != Format.TABLE:
        emit(findings, output)
    if any(finding.status == "problem" for finding in findings):
        raise typer.Exit(1)


def _print_counts(counts: dict[str, int], output: Format) -> None:
    emit([{"table": table, "rows": rows} for table, rows in sorted(counts.items())], output)

"""Commands that bring scores in."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from monitor import clock
from monitor.cli.options import Encoding, ScaleOption, SeenAt, report_rejects, rescored
from monitor.cli.output import Column, Format, FormatOption, emit, minute, note, steps

if TYPE_CHECKING:
    from monitor.store import Attempt

_RUN_COLUMNS = (
    *map(Column, ("source", "outcome", "rows", "added", "corrected", "removed", "held", "rejected")),
    Column("error", "why"),
)


def collect(
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="Default: all enabled.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and store nothing.")
    ] = False,
    from_kept: Annotated[
        bool, typer.Option("--from-kept", help="Read the kept replies again; fetch nothing.")
    ] = False,
    seen_at: SeenAt = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Collect once, then rescore. Exits 1 if a source failed."""
    from monitor.ingest.attempts import Outcome
    from monitor.ingest.collect import Options, collect_many
    from monitor.ingest.sources import choose_sources, no_source_advice
    from monitor.service import open_service

    options = Options(
        None if seen_at is None else clock.parse_moment(seen_at, "--seen-at"), dry_run, from_kept
    )
    service = open_service()
    chosen = choose_sources(service.settings, sources or ())
    runs = []
    with steps() as announce:
        announce("Collecting")
        for run in collect_many(service, chosen, options):
            runs.append(run)
            announce(f"Collecting: {len(runs)} of {len(chosen)} done ({run.source}: {run.outcome})")
    if not dry_run:
        rescored(service)
    _print_runs(runs, output)
    if not sources and all(run.outcome in (Outcome.FAILED, Outcome.SKIPPED) for run in runs):
        note(no_source_advice(service.settings))
    if any(run.outcome == Outcome.FAILED for run in runs):
        raise typer.Exit(1)


def import_files(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files, folders, or a report's address.")
    ],
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The name to keep these rows under. Default: import, or public."),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="These rows are other people's published scores.")
    ] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Withdraw that source's other rows.")] = False,
    family: Annotated[str, typer.Option(metavar="NAME", help="Count these checkpoints as one model.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="The model, for files that do not say.")] = "",
    benchmark: Annotated[
        str, typer.Option(metavar="NAME", help="The benchmark, for files that do not say.")
    ] = "",
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="OURS=THEIRS", help="The heading of a column, such as score=acc. Repeatable."),
    ] = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    seen_at: SeenAt = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Give the receipt, and store nothing.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Add scores from tables, harness results or reports, then rescore."""
    from collectors.rows import Reject
    from collectors.tables.options import ReadOptions
    from monitor.ingest.imports import ImportOptions, import_batch
    from monitor.ingest.inputs import parse_columns, read_inputs
    from monitor.service import open_service

    moment = None if seen_at is None else clock.parse_moment(seen_at, "--seen-at")
    service = open_service()
    options = ReadOptions(
        scale=scale,
        encoding=encoding,
        model=model.strip(),
        benchmark=benchmark.strip(),
        columns=parse_columns(column or ()),
        catalog=service.settings.benchmark_catalog(),
    )
    storing = ImportOptions(
        source=source, public=public, seen_at=moment, replace_all=replace, family=family, dry_run=dry_run
    )
    with steps() as announce:
        announce("Reading")
        batch = read_inputs(service.settings, files, options)
        announce(f"{'Checking' if dry_run else 'Storing'} {len(batch.rows):,} rows")
        receipt = import_batch(service, batch, storing)
    del batch  # Rescoring a large import needs the memory.
    if not dry_run:
        rescored(service)
    report_rejects([Reject(**reject) for reject in receipt.attempt.rejects], receipt.attempt.rejected)
    for text in receipt.notes:
        note(text)
    emit([receipt.as_record()], output, _RUN_COLUMNS)


def extract(
    file: Annotated[str, typer.Argument(help="A report in Markdown, HTML or PDF, or its address.")],
    output: FormatOption = Format.TABLE,
) -> None:
    """Show the scores that would be taken from a report. Stores nothing."""
    from monitor.ingest.inputs import extracted_cells, read_report
    from monitor.settings import load_settings

    batch = read_report(load_settings(), file)
    for document in batch.documents or ():
        if document.unread:
            note(f"Unread: {document.unread}")
    columns = map(Column, ("model", "benchmark", "printed", "setting", "location", "accepted", "reason"))
    emit(extracted_cells(batch), output, list(columns), empty="No scores were taken.")


def sources(
    documents: Annotated[
        bool, typer.Option("--documents", help="List the reports read, or not, instead.")
    ] = False,
    public: Annotated[
        str | None,
        typer.Option(metavar="IMPORT", help="Mark this import as other people's published scores."),
    ] = None,
    own: Annotated[str | None, typer.Option(metavar="IMPORT", help="Mark this import as your own.")] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Each source with its state, schedule and licence."""
    from monitor.ingest.sources import document_report, mark_import, source_report
    from monitor.service import open_service

    for name, is_public in ((public, True), (own, False)):
        if name is not None:
            mark_import(open_service(), name, public=is_public)

    if documents:
        columns = [*map(Column, ("source", "url", "scores", "unread")), Column("read_at", show=minute)]
        emit(document_report(open_service()), output, columns, empty="No report has been read yet.")
        return
    columns = [
        *map(Column, ("source", "status", "scores", "public")),
        Column("last_success", "last success (UTC)", minute),
        *map(Column, ("schedule", "licence", "credit", "reason")),
    ]
    report = source_report(open_service())
    if output == Format.TABLE:  # For programs, `status` stays the outcome of the last run.
        report = [one | {"status": "frozen"} if one["frozen"] else one for one in report]
    emit(report, output, columns)


def refresh() -> None:
    """Rescore now, if scores or settings changed or the day turned."""
    from monitor.service import open_service

    rescored(open_service())


def _print_runs(runs: "Sequence[Attempt]", output: Format) -> None:
    from monitor.ingest.attempts import describe_attempt

    emit([describe_attempt(run) for run in runs], output, _RUN_COLUMNS, empty="No source is enabled.")

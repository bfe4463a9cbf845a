"""`bhi validity`."""

from typing import Annotated

import typer

from monitor.cli.options import fresh_service
from monitor.cli.output import Column, Format, FormatOption, emit, note, points, say, steps

_FINDING = (
    Column("signal", show=lambda signal: signal.replace("_", " ")),
    Column("sample_size", "n"),
    Column("sentence", "finding"),
)
_GAP, _NOTE = Column("gap", show=lambda gap: f"{100 * gap:+.1f}"), Column("note")
_ROW = (Column("model"), Column("benchmark"), Column("score", show=points), Column("compared"), _GAP, _NOTE)
_CAUTION = "A lead is something to check, not proof: settings, harnesses and mistaken names cause them too."


def validity(
    benchmark: Annotated[
        str | None, typer.Argument(metavar="[BENCHMARK]", help="Any of its names. Default: all leads.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list the measurements that do not stand out.")
    ] = False,
    rows: Annotated[bool, typer.Option("--rows", help="List the scores behind each finding.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Leads on contamination, narrow tuning, self-reporting and drift, and a benchmark's checklist."""
    from monitor.validity.questions import findings, rows_of, validity_of, without_rows

    service = fresh_service().state()
    with steps() as announce:
        announce("Weighing the signals")
        report = None if benchmark is None else validity_of(service, benchmark)
        found = report.findings if report else findings(service, leads_only=not everything)
    if output != Format.TABLE:
        whole = without_rows(found) if output == Format.CSV else report or found
        emit(rows_of(found) if rows else whole, output, _ROW if rows else _FINDING)
        return
    columns = (Column("lead"), *_FINDING) if report or everything else _FINDING
    empty = f"{report.name} has too few scores for any signal." if report else "No leads."
    emit(without_rows(found), output, columns, empty)
    for finding in found:
        if rows or (report and finding.lead):
            say(f"\n{finding.sentence}")
            compared = Column("compared", finding.compared_with or "", points)
            emit(
                list(finding.rows),
                output,
                [*_ROW[:3], *([compared, _GAP] if finding.compared_with else []), _NOTE],
            )
    if report:
        say(f"\nDesign of {report.name} (– is unknown; none of this enters BHI)")
        emit(report.checklist, output, (Column("question", "check"), Column("met"), Column("evidence")))
        for caveat in report.caveats:
            say(f"Caveat: {caveat}")
    if any(finding.lead for finding in found):
        note(_CAUTION if rows or report else f"{_CAUTION} --rows lists the scores behind each.")

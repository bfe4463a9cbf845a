"""`bhi rising`: young benchmarks that publishers have taken up, and announced ones."""

from typing import Annotated

import typer

from monitor.cli.options import AsOf, Domain, KnownAt, Running, fresh_service, view_of
from monitor.cli.output import Column, Format, FormatOption, emit, note, points
from monitor.cli.population import takes_population
from monitor.errors import UserError
from monitor.population import DEFAULT, Population

_RISING = (
    *map(Column, ("benchmark", "first_seen", "publishers", "listed_on", "verdict")),
    Column("headroom", show=points),
    Column("adds", show=lambda verdict: verdict.replace("_", " ")),
    Column("stopped"),
)
_ANNOUNCED = (*map(Column, ("day", "name", "url")), Column("benchmark", "has scores as"))


@takes_population
def rising(
    as_of: AsOf = None,
    known_at: KnownAt = None,
    running: Running = None,
    domain: Domain = None,
    everything: Annotated[bool, typer.Option("--all", help="Also old and little reported ones.")] = False,
    announced: Annotated[
        bool, typer.Option("--announced", help="Instead, what arXiv and Hugging Face have announced.")
    ] = False,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """Young benchmarks that several publishers have taken up."""
    from monitor.rising.questions import NO_ANNOUNCEMENTS, none_rising, recent_announcements, rising

    if announced and (running or domain or everything or population != DEFAULT):
        raise UserError("--announced goes only with --as-of, --known-at and --format.")
    view, service = view_of(as_of, known_at, population=population), fresh_service().state()
    if announced:
        emit(recent_announcements(service, view), output, _ANNOUNCED, NO_ANNOUNCEMENTS)
        return
    found = rising(service, view, running=running or (), domain=domain, everything=everything)
    emit(found.rows, output, _RISING, none_rising(service))
    for remark in found.notes:
        note(remark)
    for row in found.rows if output == Format.TABLE else ():
        if row.rising and row.adds is None:
            note(f"Not judged, {row.benchmark}: {row.adds_reason}")

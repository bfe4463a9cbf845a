"""Commands that read the figures."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from monitor import clock
from monitor.choices import Basis, Every, Scope
from monitor.cli.options import (
    AsOf,
    Domain,
    Encoding,
    EvidenceOption,
    File,
    KnownAt,
    ScaleOption,
    WindowOption,
    file_panel,
    fresh_service,
    name_population,
    view_of,
)
from monitor.cli.output import Column, Format, FormatOption, emit, note, points, say
from monitor.cli.population import takes_population
from monitor.errors import NotFoundError, UserError
from monitor.population import DEFAULT, Population

if TYPE_CHECKING:
    from monitor.service import Service

BenchmarkArgument = Annotated[str, typer.Argument(metavar="BENCHMARK", help="Any of its names.")]

_NO_SCORES = "No scores yet. Run `bhi collect`, or add your own with `bhi import FILE`."
_FIGURES = (
    Column("verdict"),
    Column("bhi", "BHI", points),
    Column("discrimination", "discr.", points),
    Column("anti_saturation", "anti-sat.", points),
    Column("impact", show=points),
    Column("frontier", "best", points),
    Column("models"),
)


@takes_population
def rank(
    as_of: AsOf = None,
    known_at: KnownAt = None,
    window: WindowOption = None,
    evidence: EvidenceOption = Scope.ALL,
    domain: Domain = None,
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """Every benchmark by verdict, best BHI first."""
    from monitor.cli.rank_view import print_ranking
    from monitor.state import views as ranking
    from monitor.state.table_file import rank_panel
    from monitor.wording import stale_warning

    view = view_of(as_of, known_at, window, evidence, population)
    if file:
        if known_at or domain or evidence != Scope.ALL:
            raise UserError("--known-at, --domain and --evidence need the store, and --file uses none.")
        panel, method = file_panel(file, scale, population, encoding)
        print_ranking(rank_panel(panel, ranking.with_window(method, view.window), view.as_of), output)
        return
    service = fresh_service().state()
    everything = ranking.rank(service, view)
    name_population(service, view)
    domains = ", ".join(sorted({row.domain for row in everything if row.domain}))
    empty = f"No benchmark is in that domain. The domains are: {domains}." if everything else _NO_SCORES
    print_ranking(ranking.rank(service, view, domain), output, empty)
    if warning := stale_warning(everything):
        note(f"Warning: {warning}")
    _credit(service, (source for standing in everything for source in standing.background.sources), output)


@takes_population
def show(
    benchmark: BenchmarkArgument,
    by: Annotated[str | None, typer.Option(metavar="DAY", help="Will it last until then?")] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    window: WindowOption = None,
    evidence: EvidenceOption = Scope.ALL,
    domain: Domain = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """One benchmark: the verdict in words, then the evidence."""
    from monitor.benchmarks import showing
    from monitor.cli.benchmark_view import print_benchmark
    from monitor.state import views as ranking

    view, until = (
        view_of(as_of, known_at, window, evidence, population),
        None if by is None else clock.parse_day(by, "--by"),
    )
    service = fresh_service().state()
    shown = showing.show(service, benchmark, view, until)
    if domain and all(row.benchmark != shown.benchmark for row in ranking.rank(service, view, domain)):
        raise NotFoundError(f"{shown.name} is not in the domain {domain!r}.")
    if output == Format.TABLE:
        if shown.population:
            say(shown.population)
        print_benchmark(shown)
        _credit(service, (source["source"] for source in shown.sources), output)
    else:
        emit(shown, output)


@takes_population
def history(
    benchmarks: Annotated[
        list[str] | None, typer.Argument(metavar="[BENCHMARK]...", help="Any of their names. Default: all.")
    ] = None,
    domain: Domain = None,
    start: Annotated[str | None, typer.Option("--from", metavar="DAY", help="The first day.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="DAY", help="The last day.")] = None,
    basis: Annotated[Basis | None, typer.Option(help="Default: reconstructed, then recorded.")] = None,
    every: Annotated[Every | None, typer.Option(help="Default: day; month for a table of all time.")] = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """Benchmarks' figures over time."""
    from monitor.benchmarks.history import history

    service, view = fresh_service().state(), view_of(None, None, population=population)
    rows = history(
        service,
        benchmarks or (),
        domain=domain,
        view=view,
        start=None if start is None else clock.parse_day(start, "--from"),
        end=None if end is None else clock.parse_day(end, "--to"),
        basis=basis,
        every=every or (Every.MONTH if output == Format.TABLE and not start else Every.DAY),
    )
    name_population(service, view)
    several = [Column("benchmark")] if domain or len(benchmarks or ()) != 1 else []
    emit(rows, output, [*several, Column("date"), Column("basis"), *_FIGURES], "No figures in that period.")


def scores(
    benchmark: Annotated[str | None, typer.Option(help="Any of its names.")] = None,
    model: Annotated[str | None, typer.Option(help="Any of its names.")] = None,
    source: Annotated[str | None, typer.Option(help="A collector or an import.")] = None,
    known_at: KnownAt = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Current observations, and why each counts or does not."""
    from monitor.benchmarks.scores import matching_scores, score_records
    from monitor.service import open_service
    from monitor.wording import counted_as

    view, service = view_of(None, known_at), open_service().state()
    rows = score_records(matching_scores(service, view, benchmark=benchmark, model=model, source=source))
    if output == Format.TABLE:
        rows = [
            row
            | {
                "score": row["score"] * 100 if row["bounded"] else row["value"],
                "counted": counted_as(row) or row["counted"],
            }
            for row in rows
        ]
    columns = ("benchmark", "model", "score", "released", "source", "setting", "counted", "reason", "flag")
    emit(rows, output, list(map(Column, columns)), "No score matches.")
    _credit(service, (row["source"] for row in rows), output)


def resolve(
    kind: Annotated[Literal["model", "benchmark"], typer.Argument(case_sensitive=False)],
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    output: FormatOption = Format.TABLE,
) -> None:
    """What each name means here, also one never seen."""
    from monitor.benchmarks.scores import resolve
    from monitor.service import open_service

    emit(resolve(open_service().state(), kind, names), output)


def _credit(service: "Service", names: Iterable[str], output: Format) -> None:
    from monitor.ingest.sources import credits_for

    def line(source: Mapping[str, Any]) -> str:
        return f"{source['credit'] or source['title']} ({source['licence']})"

    used = [line(source) for source in credits_for(service.settings, names) if source["licence"]]
    if used:
        (say if output == Format.TABLE else note)(f"\nData: {'; '.join(used)}.")

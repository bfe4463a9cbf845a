"""Options that several commands share, and opening the service for them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor import clock
from monitor.choices import Scope
from monitor.cli.output import note, steps
from monitor.population import DEFAULT, FIELD, Population

if TYPE_CHECKING:
    from collectors.rows import Reject
    from monitor.scoring import Method, Panel
    from monitor.service import Service
    from monitor.state.views import View

_REJECTS_SHOWN = 20

Scale = Literal["fraction", "percent", "unbounded"]


AsOf = Annotated[str | None, typer.Option(metavar="DAY", help="Reconstruct that day from today's knowledge.")]
KnownAt = Annotated[str | None, typer.Option(metavar="DAY|TIME", help="Use only what had been seen by then.")]
SeenAt = Annotated[
    str | None, typer.Option(metavar="DAY|TIME", help="When these scores were seen. Default: now.")
]
WindowOption = Annotated[
    str | None, typer.Option("--window", metavar="DAYS|all", help="How recent BHI's models are.")
]
EvidenceOption = Annotated[
    Scope, typer.Option("--evidence", case_sensitive=False, help="Whose scores count.")
]
Domain = Annotated[str | None, typer.Option(help="Only this domain, such as coding or math.")]
Running = Annotated[
    list[str] | None, typer.Option(metavar="BENCHMARK", help="One that you run now. Repeatable.")
]
Costs = Annotated[
    list[str] | None, typer.Option("--cost", metavar="BENCHMARK=COST", help="In any one unit. Repeatable.")
]
File = Annotated[
    Path | None, typer.Option("--file", metavar="TABLE", help="Use this table instead of the store.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The file's encoding, such as cp1250. Default: detected.")
]
ScaleOption = Annotated[
    Scale | None,
    typer.Option("--scale", case_sensitive=False, help="The file's unit. Default: judged from the file."),
]


def fresh_service() -> "Service":
    """The service, rescored first if scores or settings changed or the day turned."""
    from monitor.service import open_service

    return rescored(open_service())


def rescored(service: "Service") -> "Service":
    from monitor.refresh.rescore import ensure_fresh

    with steps() as announce:
        ensure_fresh(service, announce)
    return service


def view_of(
    as_of: str | None,
    known_at: str | None,
    window: str | None = None,
    evidence: Scope = Scope.ALL,
    population: Population = FIELD,
) -> "View":
    from monitor.state.views import View, parse_window

    return View(
        as_of=None if as_of is None else clock.parse_day(as_of, "--as-of"),
        known_at=None if known_at is None else clock.parse_moment(known_at, "--known-at"),
        window=None if window is None else parse_window(window, "--window"),
        evidence=evidence,
        population=population,
    )


def file_panel(
    file: Path, scale: Scale | None, population: Population = FIELD, encoding: str | None = None
) -> tuple["Panel", "Method"]:
    """For `--file`: the table's panel, and the method of the user's settings. No cohort is the default."""
    from collectors.tables.options import ReadOptions
    from collectors.tables.scores import read_file
    from monitor.dataset import impossible_dates, of_population
    from monitor.settings import load_settings
    from monitor.state.table_file import dataset_of_rows

    settings = load_settings()
    batch = read_file(file, ReadOptions(scale=scale, encoding=encoding, catalog=settings.benchmark_catalog()))
    report_rejects([*batch.rejects, *impossible_dates(batch.rows, clock.today())])
    for text in batch.notes:
        note(text)
    dataset = dataset_of_rows(batch.rows, settings.scoring_method())
    population = settings.population(FIELD if population == DEFAULT else population)
    dataset = of_population(dataset, population)
    if dataset.cohort:
        note(dataset.cohort)
    return dataset.panel, dataset.method


def name_population(service: "Service", view: "View") -> None:
    """Say which models a cohort's answer is about."""
    from monitor.state.views import rank

    for row in rank(service, view)[:1]:
        if row.background.population:
            note(row.background.population)


def report_rejects(rejects: "list[Reject]", total: int = 0) -> None:
    """`total` is how many there were, if only the first are given."""
    for reject in rejects[:_REJECTS_SHOWN]:
        note(f"Left out, {reject.where}: {reject.reason}")
    if (more := (total or len(rejects)) - _REJECTS_SHOWN) > 0:
        note(f"Left out: {more:,} more.")

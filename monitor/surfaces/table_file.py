"""A table on its own: no store and no catalogue, names as written, chance 0 and ceiling 1."""

from dataclasses import replace

from collectors.rows import Batch, folded
from collectors.tables.options import ReadOptions
from collectors.tables.scores import read_file
from monitor import clock
from monitor.dataset import Dataset, build_from_rows, impossible_dates, of_population
from monitor.errors import UserError, option
from monitor.ingest.imports import notes_on_rejects, notes_on_rows
from monitor.population import DEFAULT, FIELD, Population
from monitor.scoring import Method
from monitor.surfaces.parameters import FromFile, column_mapping
from monitor.surfaces.question import Context
from monitor.wording import listed


def dataset_of_file(context: Context, request: FromFile, *need_the_store: str) -> Dataset:
    """By the method of the user's settings. A default cohort does not narrow it."""
    if unusable := [option(name) for name in need_the_store if name in request.given()]:
        raise UserError(f"{listed(unusable)} would need the store, and {option('file')} uses none.")
    assert request.file
    settings = context.settings
    options = ReadOptions(
        scale=request.scale,
        encoding=request.encoding,
        columns=column_mapping(request.column),
        catalog=settings.benchmark_catalog(),
    )
    batch = read_file(request.file, options)
    context.notes += [*batch.notes, *left_out(batch)]
    population = settings.population(FIELD if request.population == DEFAULT else request.population)
    dataset = dataset_of_batch(batch, settings.scoring_method(), population)
    context.notes.append(dataset.cohort or "")
    return dataset


def dataset_of_batch(batch: Batch, method: Method, population: Population) -> Dataset:
    # Names that differ only in letter case are one, as in the store. The first spelling stands.
    spellings: dict[str, str] = {}
    rows = []
    for row in batch.rows:
        model, benchmark = (spellings.setdefault(folded(name), name) for name in (row.model, row.benchmark))
        is_as_first = (model, benchmark) == (row.model, row.benchmark)
        rows.append(row if is_as_first else replace(row, model=model, benchmark=benchmark))
    return of_population(build_from_rows(rows, method, clock.today()), population)


def left_out(batch: Batch) -> list[str]:
    """What an import's receipt would say of the rows that do not count."""
    rejects = [*batch.rejects, *impossible_dates(batch.rows, clock.today())]
    return [*notes_on_rejects(rejects), *notes_on_rows(batch.rows)]

"""What an import tells its user: what was stored, what was assumed, and which names were new."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd
from pydantic import Field

from collectors.rows import Reject, ScoreRow
from monitor.catalog import BenchmarkCatalog, parse
from monitor.dataset import inferred_families
from monitor.errors import option
from monitor.ingest.attempts import AttemptRow
from monitor.ingest.reconcile import storable
from monitor.settings import Settings
from monitor.store import Attempt, Transaction, observations, sources

_MOST_NOTES, _MOST_NAMES, _MOST_REJECTS, _LONGEST_NOTE = 60, 40, 20, 4000


class Receipt(AttemptRow):
    notes: list[str] = Field(
        description="The unit assumed, the columns used and left out, and other findings."
    )
    unknown_models: list[str] = Field(description="Names that no stored score has.")
    unknown_benchmarks: list[str] = Field(description="Names that neither the catalogue nor the store has.")
    dry_run: bool


def receipt_of(
    attempt: Attempt, notes: list[str], models: list[str], benchmarks: list[str], *, dry_run: bool
) -> Receipt:
    models, benchmarks = [*map(storable, models)], [*map(storable, benchmarks)]
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:  # A folder gives a few for each file; those on the whole come last.
        half = _MOST_NOTES // 2
        notes[half:-half] = [f"{len(notes) - _MOST_NOTES:,} more notes on files are not shown."]
    for kind, names in (("models", models), ("benchmarks", benchmarks)):
        if names:
            more = f", and {len(names) - _MOST_NAMES:,} more" if names[_MOST_NAMES:] else ""
            notes.append(f"Not recognised, so taken as new {kind}: {', '.join(names[:_MOST_NAMES])}{more}.")
    if dry_run:
        notes.append("This was a dry run: nothing was stored.")
    notes = [storable(note[:_LONGEST_NOTE]) for note in notes]
    return Receipt.of(
        attempt, notes=notes, unknown_models=models, unknown_benchmarks=benchmarks, dry_run=dry_run
    )


def notes_on_rows(rows: Sequence[ScoreRow], distinct: int) -> Iterator[str]:
    """`distinct` is how many of the rows that come from no report have a key of their own."""
    if reasons := Counter(row.exclusion for row in rows if row.exclusion):
        yield (
            "Kept but not counted: " + ", ".join(f"{count:,} ({why})" for why, count in reasons.items()) + "."
        )
    if repeats := sum(not row.document for row in rows) - distinct:
        yield (
            f"Rows that replace an earlier row of the same model, benchmark, setting and date: {repeats:,}. "
            "If they are other runs, name the column that tells them apart with "
            f"{option('column', 'setting=HEADING')}."
        )


def unknown_models(
    transaction: Transaction, settings: Settings, rows: Sequence[ScoreRow], *, public: bool
) -> list[str]:
    """The names that no stored score or alias has. Before any collection, a maker's known line is enough."""
    stored = observations.model_names(transaction)
    seen = {parse(name).line for name in (*stored, *settings.aliases.models)}
    has_collected = any(state.scores and not state.imported for state in sources.states(transaction).values())
    new = {
        row.model: row
        for row in rows
        if parse(row.model).line not in seen and (has_collected or not parse(row.model).family)
    }
    loose = [(row.model, row.step) for row in new.values() if not (row.family or public)]
    runs = inferred_families(pd.DataFrame(loose, columns=["model", "step"], dtype=object))
    # A checkpoint is no new model, though its run may be.
    known = inferred_families(pd.DataFrame({"model": stored, "step": None})).values() if runs else ()
    counted = dict.fromkeys(runs.get(name, name) for name in new)
    return [name for name in counted if name not in known]


def unknown_benchmarks(
    transaction: Transaction, catalog: BenchmarkCatalog, rows: Sequence[ScoreRow]
) -> list[str]:
    """The names of counted scores that neither the catalogue nor the store has."""
    seen = {catalog.resolve(name).id for name in observations.benchmark_names(transaction, None)}
    names = {
        name: catalog.resolve(name) for name in dict.fromkeys(r.benchmark for r in rows if not r.exclusion)
    }
    return [
        name
        for name, means in names.items()
        if not (means.id in seen or means.id in catalog.known or means.part_of)
    ]


def notes_on_rejects(rejects: Sequence[Reject], total: int = 0) -> Iterator[str]:
    """`total` is how many there were, if only the first are given."""
    yield from (f"Left out, {reject.where}: {reject.reason}" for reject in rejects[:_MOST_REJECTS])
    if (more := (total or len(rejects)) - _MOST_REJECTS) > 0:
        yield f"Left out: {more:,} more."

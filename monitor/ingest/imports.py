"""Storing users' own scores. An import is never held."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from collectors.rows import Batch, ScoreRow
from monitor import clock
from monitor.errors import UserError
from monitor.ingest.attempts import finish_attempt, keep_context, read_documents, seen_moment, start_attempt
from monitor.ingest.corrections import StoredScores
from monitor.ingest.receipt import Receipt, notes_on_rows, receipt_of, unknown_benchmarks, unknown_models
from monitor.ingest.reconcile import Origin, keep_all, keep_last, reconcile
from monitor.ingest.sources import configured_sources
from monitor.service import Service
from monitor.state.loading import Names
from monitor.store import Transaction, sources

DEFAULT_SOURCE, DEFAULT_PUBLIC_SOURCE = "import", "public"
_SOURCE_NAME = re.compile(r"\S(.{0,78}\S)?")
# A larger import is a table of its own, and is not compared with the other sources.
_LARGEST_CORRECTION = 1000


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """How a batch is to be stored."""

    source: str | None = None
    public: bool = False  # Marks that whole source as other people's published scores.
    seen_at: datetime | None = None
    replace_all: bool = False
    family: str = ""
    dry_run: bool = False


def import_batch(service: Service, batch: Batch, options: ImportOptions) -> Receipt:
    started, source = clock.now(), options.source
    if source is None:
        source = DEFAULT_PUBLIC_SOURCE if options.public else DEFAULT_SOURCE
    _check_source(service, source)
    if options.family:
        batch = replace(batch, rows=[replace(row, family=row.family or options.family) for row in batch.rows])
    notes = list(batch.notes)
    with service.store.write() as transaction:
        catalog = Names.read(transaction).benchmark_catalog(service.settings)
        models = unknown_models(transaction, service.settings, batch.rows, public=options.public)
        benchmarks = unknown_benchmarks(transaction, catalog, batch.rows)
        stored, keyed = _compare(
            transaction, StoredScores(transaction, source, catalog), batch, options, notes
        )
        before = stored.replaced_by(keyed, batch.unread) if options.replace_all else stored.rows
        if spared := len(stored.rows) - len(before):
            notes.append(f"Not withdrawn, since an unreadable row may be theirs: {spared} of the scores.")

        state = sources.state_of(transaction, stored.source)
        state.imported = True
        if options.public:
            sources.set_public(transaction, stored.source, True)
        attempt = start_attempt(stored.source, started, seen_moment(state, options.seen_at), batch)
        withdrawable = None if options.replace_all else read_documents(batch)
        changes = reconcile(transaction, Origin(attempt.source, attempt.seen_at), before, keyed, withdrawable)
        keep_context(transaction, attempt, batch)
        finish_attempt(transaction, state, attempt, changes, succeeded=True)
        if options.dry_run:
            transaction.expunge_all()
            transaction.rollback()
    return receipt_of(attempt, notes, models, benchmarks, dry_run=options.dry_run)


def _compare(
    transaction: Transaction, stored: StoredScores, batch: Batch, options: ImportOptions, notes: list[str]
) -> tuple[StoredScores, dict[str, ScoreRow]]:
    """The source that the rows go to, and the rows by key, completed from the scores that they correct."""
    scores = keep_last(row for row in batch.rows if not row.document)
    notes += notes_on_rows(batch.rows, len(scores))
    imports = sources.imports(transaction)
    public = options.public or imports.get(stored.source, False)
    # The sources whose scores would be pooled with these: the public ones, or the user's own.
    names = [name for name, is_public in imports.items() if name != stored.source and is_public == public]
    is_small = len(scores) <= _LARGEST_CORRECTION
    others = [StoredScores(transaction, name, stored.catalog) for name in names if is_small]
    # Published scores without a source's name are another publisher's, and correct nobody's.
    may_move = options.source is None and not (options.replace_all or public)
    if may_move and (meant := _corrected(stored, others, scores)):
        notes.append(f"Every row corrects a score of the source {meant.source}, and is filed there.")
        stored, others = meant, [other for other in others if other is not meant]
    for other in others if may_move else ():
        # Some rows may be meant as its corrections, and are pooled with its scores either way.
        if any(map(other.has_cell, scores.values())):
            scores = other.in_known_units(scores, batch.unit_assumed, notes)
    scores = stored.in_known_units(scores, batch.unit_assumed, notes)
    if not options.replace_all:
        scores = stored.as_corrections(scores, batch.columns, notes)
        notes += stored.describe_neighbours(scores, is_target=True)
    for other in others:
        notes += other.describe_neighbours(scores, is_target=False)
    return stored, scores | keep_all(row for row in batch.rows if row.document)


def _check_source(service: Service, source: str) -> None:
    if not (_SOURCE_NAME.fullmatch(source) and source.isprintable()):
        raise UserError(
            "A source's name is 1 to 80 printable characters, with no space at either end.", "source"
        )
    if source in configured_sources(service.settings):
        raise UserError(
            f"{source} is a collector, whose next run would withdraw these rows. Choose another name.",
            "source",
        )


def _corrected(
    default: StoredScores, others: list[StoredScores], scores: dict[str, ScoreRow]
) -> StoredScores | None:
    """The one source of which every row is a correction, if the user named none and there is no doubt."""
    holders = [source for source in (default, *others) if any(map(source.has_cell, scores.values()))]
    is_plain = len(holders) == 1 and holders[0] is not default and holders[0].is_corrected_by(scores)
    return holders[0] if is_plain else None

"""Storing users' own scores, with a receipt of what was stored and assumed. An import is never held."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from operator import attrgetter
from shlex import quote

import pandas as pd
from pydantic import Field

from collectors.rows import PICTURE, Batch, Reject, ScoreRow, Tier
from monitor import clock
from monitor.catalog import BenchmarkCatalog, StatedFacts, parse
from monitor.dataset import GROUPED_BY, inferred_families
from monitor.errors import NotFoundError, UserError, option
from monitor.exposure import refuse_to_take_own_scores
from monitor.ingest.attempts import (
    AttemptRow,
    finish_attempt,
    replaced_documents,
    seen_moment,
    start_attempt,
    stated_facts,
    store_all_but_scores,
)
from monitor.ingest.corrections import StoredScores
from monitor.ingest.reconcile import Origin, first_key, keep_all, reconcile, storable
from monitor.ingest.sources import configured_sources
from monitor.service import Service
from monitor.settings import Settings
from monitor.state.loading import Names
from monitor.store import Attempt, Transaction, observations, sources

DEFAULT_SOURCE, DEFAULT_PUBLIC_SOURCE = "import", "public"
DRY_RUN_NOTE = "This was a dry run: nothing was stored."
_SOURCE_NAME = re.compile(r"\S(.{0,78}\S)?")
# A larger import is a table of its own, and is not compared with the other sources.
_LARGEST_CORRECTION = 1000
_SEVERAL_MAKERS = 3
_MOST_NOTES, _MOST_NAMES, _MOST_REJECTS, _LONGEST_NOTE = 60, 40, 20, 4000


class Receipt(AttemptRow):
    notes: list[str] = Field(
        description="The unit assumed, the columns used and left out, and other findings."
    )
    unknown_models: list[str] = Field(description="Names that no stored score has.")
    unknown_benchmarks: list[str] = Field(description="Names that neither the catalogue nor the store has.")
    dry_run: bool


def import_batch(
    service: Service,
    batch: Batch,
    *,
    source: str | None = None,
    public: bool = False,
    replace: bool = False,
    seen_at: datetime | None = None,
    dry_run: bool = False,
    may_read: bool = True,
) -> Receipt:
    """`public` says that the rows are other people's scores. `replace` withdraws the source's other rows.

    Without `may_read`, no refusal depends on whether a row equals a stored score, as that would test a guess.
    """
    started, notes = clock.now(), list(batch.notes)
    name = source_name(source, public=public)
    check_source_name(service, name)
    if not public:
        refuse_others_results(batch)
        refuse_to_take_own_scores(service)
        batch.facts = []  # Anybody may read a benchmark's facts.
    elif batch.says_own:
        raise UserError(
            f"The `tier` column marks scores as your own, and {option('public')} would publish them. Import "
            "those rows apart without it, or write `reported` if they are published.",
            "public",
        )
    notes += (f"{one.url}: {one.unread}" for one in batch.documents or () if one.unread)
    if batch.facts:
        notes.append(f"Benchmarks with a domain or description: {len({f.benchmark for f in batch.facts}):,}.")
    with service.store.write() as transaction:
        _check_same_kind(transaction, name, public=public)
        catalog = Names.read(transaction).benchmark_catalog(service.settings)
        models = _unknown_models(transaction, service.settings, batch.rows, public=public)
        benchmarks = _unknown_benchmarks(transaction, catalog, batch.rows)
        stored = StoredScores(transaction, name, catalog)
        stored, keyed = _compare(
            transaction,
            stored,
            batch,
            notes,
            is_named=source is not None,
            public=public,
            replace=replace,
            may_read=may_read,
        )
        if replace:
            before = stored.replaced_by(keyed, batch.unread)
            if spared := len(stored.rows) - len(before):
                notes.append(f"Not withdrawn, since an unreadable row may be theirs: {spared} of the scores.")
        else:  # A row replaces all the repeated runs of its key, and a report all of its earlier rows.
            reports = replaced_documents(batch)
            before = [old for old in stored.rows if first_key(old.key) in keyed or old.document in reports]
            before = [old for old in before if (old.document, old.url) not in batch.unread_pictures]

        state = sources.state_of(transaction, stored.source)
        if not may_read and seen_at and seen_at < (state.last_change or seen_at):
            raise UserError("The source has changed since then.", "seen_at")
        state.imported = True
        if public:
            sources.set_public(transaction, stored.source, True)
        attempt = start_attempt(stored.source, started, seen_moment(state, seen_at), batch)
        changes = reconcile(transaction, Origin(attempt.source, attempt.seen_at), before, keyed)
        if batch.facts and not replace:
            batch.facts = _with_earlier_facts(transaction, stored.source, batch.facts)
        store_all_but_scores(transaction, attempt, batch)
        finish_attempt(transaction, state, attempt, changes, succeeded=True)
        if dry_run:
            transaction.expunge_all()
            transaction.rollback()
    return _receipt(attempt, notes, models, benchmarks, dry_run=dry_run)


def mark_import(service: Service, name: str, *, public: bool) -> None:
    """Say whether an imported source holds other people's published scores or the user's own."""
    if not public:
        refuse_to_take_own_scores(service)
    with service.store.write() as transaction:
        imports = sources.imports(transaction)
        if name not in imports:
            raise NotFoundError(
                f"No imported source is called {name!r}. The imports are: {', '.join(imports) or 'none'}."
            )
        sources.set_public(transaction, name, public)


def _compare(
    transaction: Transaction,
    stored: StoredScores,
    batch: Batch,
    notes: list[str],
    *,
    is_named: bool,
    public: bool,
    replace: bool,
    may_read: bool,
) -> tuple[StoredScores, dict[str, ScoreRow]]:
    """The source that the rows go to, and the rows by key, completed from the scores that they correct."""
    scores = keep_all(row for row in batch.rows if not row.document)
    notes += notes_on_rows(batch.rows)
    imports = sources.imports(transaction)
    # The sources whose scores would be pooled with these: the public ones, or the user's own.
    names = [name for name, is_public in imports.items() if name != stored.source and is_public == public]
    is_small = len(scores) <= _LARGEST_CORRECTION
    others = [StoredScores(transaction, name, stored.catalog) for name in names if is_small]
    # Public scores with no source named may be another publisher's, so they correct no other source.
    may_move = not (is_named or replace or public)
    if may_move and (meant := _source_corrected_by(stored, others, scores)):
        notes.append(f"Every row corrects a score of the source {meant.source}, and is filed there.")
        stored, others = meant, [other for other in others if other is not meant]
    for other in others if may_move else ():
        # Some rows may be meant as its corrections, and are pooled with its scores either way.
        if any(map(other.has_cell, scores.values())):
            scores = other.in_known_units(scores, batch.unit_assumed, notes, may_read=may_read)
    scores = stored.in_known_units(scores, batch.unit_assumed, notes, may_read=may_read)
    if not replace:
        scores = stored.as_corrections(scores, batch.columns, notes)
        notes += stored.describe_neighbours(scores, is_target=True)
    for other in others:
        notes += other.describe_neighbours(scores, is_target=False)
    return stored, scores | keep_all(row for row in batch.rows if row.document)


def source_name(given: str | None, *, public: bool) -> str:
    return (DEFAULT_PUBLIC_SOURCE if public else DEFAULT_SOURCE) if given is None else given


def check_source_name(service: Service, source: str) -> None:
    if not (_SOURCE_NAME.fullmatch(source) and source.isprintable()):
        raise UserError(
            "A source's name is 1 to 80 printable characters, with no space at either end.", "source"
        )
    if source in configured_sources(service.settings):
        raise UserError(
            f"{source} is a collector, whose next run would withdraw these rows. Choose another name.",
            "source",
        )


def refuse_others_results(batch: Batch) -> None:
    """They must not count as the user's own runs, and no guess may make a table public, so the user says."""
    remedy = f"repeat the import with {option('public')}, as in `bhi import FILE --public`"
    if batch.facts and not batch.rows:
        raise UserError(f"It lists benchmarks, and no scores. To publish what it says, {remedy}.", "public")
    makers = {row.publisher for row in batch.rows if row.tier == Tier.OWN and row.publisher}
    if "self_reported" in batch.columns and "tier" not in batch.columns and len(makers) >= _SEVERAL_MAKERS:
        raise UserError(
            f"These scores are marked as self-reported by {len(makers)} makers, so they are not your own "
            f"runs. If all are published, {remedy}. To keep them private, add a `tier` column that says "
            "`own` or `reported` in each row.",
            "public",
        )


def _with_earlier_facts(transaction: Transaction, source: str, facts: list[StatedFacts]) -> list[StatedFacts]:
    """A source has one statement, so a new file's facts go over those of its earlier files."""
    merged: dict[str, StatedFacts] = {}
    for one in (*stated_facts(transaction, source), *facts):
        said = {field: value for field, value in dataclasses.asdict(one).items() if value}
        merged[one.benchmark] = dataclasses.replace(merged.get(one.benchmark, one), **said)
    return list(merged.values())


def _check_same_kind(transaction: Transaction, source: str, *, public: bool) -> None:
    """A source is public or the user's own as a whole, and only `mark_import` changes which."""
    is_public = sources.imports(transaction).get(source)
    another = f"another name with {option('source', 'NAME')}"
    if is_public is None:
        # A collector that is no longer configured left rows that are public or not by their tier.
        if any((tier == Tier.OWN) == public for tier in observations.tiers(transaction, source)):
            held = "your own" if public else "public"
            raise UserError(f"{source} was a collector, and holds {held} scores. Choose {another}.", "public")
    elif public and not is_public:
        raise UserError(
            f"The source {source} holds your own scores, and these rows would make them public. Choose "
            f"{another}. If all of its scores are published, mark it first: "
            f"`bhi sources --public {quote(source)}`.",
            "public",
        )
    elif is_public and not public:
        raise UserError(
            f"The source {source} is public, and these rows would be too. If they are other people's "
            f"published scores, give {option('public')}. If they are your own, choose {another}, "
            f"or mark the whole source first: `bhi sources --own {quote(source)}`.",
            "public",
        )


def _source_corrected_by(
    default: StoredScores, others: list[StoredScores], scores: dict[str, ScoreRow]
) -> StoredScores | None:
    """The other source that every row corrects, if no second source has a score in any of their cells."""
    holders = [source for source in (default, *others) if any(map(source.has_cell, scores.values()))]
    is_plain = len(holders) == 1 and holders[0] is not default and holders[0].is_corrected_by(scores)
    return holders[0] if is_plain else None


def _receipt(
    attempt: Attempt, notes: list[str], models: list[str], benchmarks: list[str], *, dry_run: bool
) -> Receipt:
    models, benchmarks = [*map(storable, models)], [*map(storable, benchmarks)]
    for kind, names in (("models", models), ("benchmarks", benchmarks)):
        if names:
            more = f", and {len(names) - _MOST_NAMES:,} more" if names[_MOST_NAMES:] else ""
            notes.append(f"Not recognised, so taken as new {kind}: {', '.join(names[:_MOST_NAMES])}{more}.")
    if dry_run:
        notes.append(DRY_RUN_NOTE)
    return Receipt.of(
        attempt, notes=shortened(notes), unknown_models=models, unknown_benchmarks=benchmarks, dry_run=dry_run
    )


def shortened(notes: Sequence[str]) -> list[str]:
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:  # A folder gives a few for each file; those on the whole come last.
        half = _MOST_NOTES // 2
        notes[half:-half] = [f"{len(notes) - _MOST_NOTES:,} more notes on files are not shown."]
    return [storable(note[:_LONGEST_NOTE]) for note in notes]


def notes_on_rows(rows: Sequence[ScoreRow]) -> Iterator[str]:
    # The cells of pictures have a note of their own, since the store decides on them.
    reasons = Counter(row.exclusion for row in rows if not row.location.startswith(PICTURE))
    if counts := ", ".join(f"{count:,} ({why})" for why, count in reasons.items() if why):
        yield f"Kept but not counted: {counts}."


def _unknown_models(
    transaction: Transaction, settings: Settings, rows: Sequence[ScoreRow], *, public: bool
) -> list[str]:
    """The names that no stored score or alias has. Before any collection, known model families pass."""
    stored = observations.model_names(transaction)
    seen = {parse(name).line for name in (*stored, *settings.aliases.models)}
    has_collected = any(state.scores and not state.imported for state in sources.states(transaction).values())
    new = {
        row.model: row
        for row in rows
        if parse(row.model).line not in seen and (has_collected or not parse(row.model).family)
    }
    loose = {attrgetter(*GROUPED_BY)(row) for row in rows if row.model in new and not (row.family or public)}
    runs = inferred_families(pd.DataFrame(sorted(loose, key=str), columns=GROUPED_BY, dtype=object))
    # A checkpoint is no new model, though its run may be.
    known = {*inferred_families(pd.DataFrame({"model": stored, "step": None})).values()} if runs else set()
    known |= {name.partition("@")[0] for name in stored}
    runs |= {name: row.family for name, row in new.items() if name.startswith(f"{row.family}@")}
    counted = dict.fromkeys(runs.get(name, name) for name in new)
    return [name for name in counted if name not in known]


def _unknown_benchmarks(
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

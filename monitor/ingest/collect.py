"""One attempt on one source: download with no transaction open, then store all of it or nothing."""

import logging
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial

from collectors.fetch import Fetcher, NotMirrored, Reply
from collectors.rows import Batch, SourceError, Tier
from collectors.source import Source, Visit
from monitor import clock
from monitor.errors import RefusedError
from monitor.exposure import refuse_to_take_own_scores
from monitor.ingest import holds
from monitor.ingest.attempts import (
    Outcome,
    finish_attempt,
    record_attempt,
    replaced_documents,
    seen_moment,
    start_attempt,
    stated_facts,
    store_all_but_scores,
)
from monitor.ingest.reconcile import Changes, Origin, keep_all, left_out, reconcile, storable, without_unread
from monitor.ingest.sources import ConfiguredSource
from monitor.ingest.suspicions import suspicions
from monitor.service import Service
from monitor.settings import Settings
from monitor.store import Attempt, SourceState, StoreError, Transaction, replies, sources

log = logging.getLogger(__name__)

PARALLEL_SOURCES = 4


def collect_many(
    service: Service,
    chosen: Sequence[ConfiguredSource],
    *,
    seen_at: datetime | None = None,
    dry_run: bool = False,
    from_kept: bool = False,
) -> Iterator[Attempt]:
    """Download the sources together, and store and yield their attempts in the order given."""
    stop = threading.Event()
    with ThreadPoolExecutor(PARALLEL_SOURCES) as pool:
        try:
            for fetched in pool.map(lambda one: download(service, one, stop, from_kept=from_kept), chosen):
                yield commit(service, fetched, seen_at=seen_at, dry_run=dry_run)
        except BaseException:
            stop.set()
            raise


@dataclass
class Download:
    source: str
    started: datetime
    from_kept: bool  # The kept replies were read again, so that a mended parser applies without a fetch.
    batch: Batch = field(default_factory=Batch)
    replies: list[Reply] = field(default_factory=list)
    failure: tuple[Outcome, str] | None = None


def download(
    service: Service,
    configured: ConfiguredSource,
    stop: threading.Event | None = None,
    *,
    from_kept: bool = False,
) -> Download:
    fetched = Download(configured.source.name, clock.now(), from_kept)
    try:
        fetched.batch = _read(service, configured, fetched, stop)
        _require_rows(fetched.batch)
        if any(row.tier == Tier.OWN for row in fetched.batch.rows):
            refuse_to_take_own_scores(service)
    except StoreError:
        raise  # No fault of the source.
    except NotMirrored as error:
        fetched.failure = Outcome.SKIPPED, str(error)
    except (SourceError, RefusedError) as error:
        fetched.failure = Outcome.FAILED, str(error)
    except Exception as error:  # A fault in one collector, or a plug-in, must not stop the others.
        log.debug("%s raised", fetched.source, exc_info=True)
        fetched.failure = Outcome.FAILED, f"the collector could not read the reply: {error!r}"
    return fetched


def _read(
    service: Service, configured: ConfiguredSource, fetched: Download, stop: threading.Event | None
) -> Batch:
    name, catalog = fetched.source, service.settings.benchmark_catalog()
    with service.store.read() as transaction:
        state = sources.state_of(transaction, name)
        by_document = fetched.from_kept and any(one.source == name for one in sources.documents(transaction))

    def kept(url: str, since: datetime | None = None) -> Reply | None:
        with service.store.read() as transaction:
            return replies.latest(transaction, name, url, since)

    if not fetched.from_kept:
        fetcher = Fetcher(mirror=service.settings.mirror, earlier=kept, stop=stop)
        fetched.replies = fetcher.replies
        return configured.source.collect(Visit(fetcher, configured.options, state.resume, catalog))
    # A file that a leaderboard no longer serves must not come back. Documents are fetched only once.
    since, resume = (None, {}) if by_document else (state.last_success, state.resume)
    visit = Visit(Fetcher.replaying(partial(kept, since=since)), configured.options, resume, catalog)
    return replace(_read_all(configured.source, visit), state=state.resume)


def _read_all(source: Source, visit: Visit) -> Batch:
    """All of a source's kept documents, although one call of its collector reads only some."""
    batch = last = source.collect(visit)
    while batch.documents:
        last = source.collect(replace(visit, state=last.state))
        new = {document.url for document in last.documents or ()} - {one.url for one in batch.documents}
        if not new:
            break
        batch.documents += [document for document in last.documents or () if document.url in new]
        batch.rows += [row for row in last.rows if row.document in new]
        batch.rejects += last.rejects
        batch.unread_pictures |= last.unread_pictures
    return batch


def _require_rows(batch: Batch) -> None:
    if batch.documents is None and not batch.rows and not any(one.mentions for one in batch.facts):
        first = (
            f" The first reject: {batch.rejects[0].where}: {batch.rejects[0].reason}" if batch.rejects else ""
        )
        raise SourceError(f"The reply holds no scores.{first}")


def commit(
    service: Service, fetched: Download, *, seen_at: datetime | None = None, dry_run: bool = False
) -> Attempt:
    with service.store.write() as transaction:
        state = sources.state_of(transaction, fetched.source)
        attempt = start_attempt(fetched.source, fetched.started, seen_moment(state, seen_at), fetched.batch)
        changes, succeeded = Changes(), False
        if fetched.failure:
            attempt.outcome, attempt.error = fetched.failure
            is_known = state.scores or state.last_success
            if attempt.outcome == Outcome.SKIPPED and is_known and not fetched.from_kept:
                attempt.outcome = Outcome.FAILED
                kept = (
                    f"Its {state.scores:,} scores stay as they were" if state.scores else "What it said stays"
                )
                attempt.error = f"The source has vanished: {attempt.error}. {kept}."
        else:
            changes, succeeded = _apply(transaction, service.settings, state, attempt, fetched.batch)
        if fetched.from_kept:  # Reading old replies says nothing of how the source is doing now.
            record_attempt(transaction, state, attempt, changes)
        else:
            finish_attempt(transaction, state, attempt, changes, succeeded=succeeded)
            served = max(attempt.finished, state.last_success or attempt.finished)
            replies.keep(transaction, attempt.source, fetched.replies, served)
            replies.forget(transaction, attempt.finished - timedelta(days=service.settings.keep_replies_days))
        if dry_run:
            transaction.expunge_all()
            transaction.rollback()
    return attempt


def _apply(
    transaction: Transaction, settings: Settings, state: SourceState, attempt: Attempt, batch: Batch
) -> tuple[Changes, bool]:
    """The changes made, and whether the attempt counts as a success: not if much of the source is held."""
    before, versions = holds.live_scores(transaction, attempt.source)
    origin = Origin(attempt.source, attempt.seen_at, first_look=state.last_change is None, versions=versions)
    state.resume = batch.state
    if batch.documents == [] and batch.rows:  # A moving window: the scores that it leaves out still stand.
        batch = replace(batch, rows=batch.rows + left_out(transaction, before, batch.rows))
    elif batch.documents is not None:
        store_all_but_scores(transaction, attempt, batch)
        keyed = keep_all(batch.rows)
        before = without_unread(before, keyed, {names for names in batch.unread if any(names)})
        before = [old for old in before if (old.document, old.url) not in batch.unread_pictures]
        return reconcile(transaction, origin, before, keyed, replaced_documents(batch)), True

    found = suspicions(transaction, settings, origin, before, batch.rows)
    held = {benchmark for suspicion in found for benchmark in suspicion.benchmarks}
    rows = [row for row in batch.rows if storable(row.benchmark) not in held]
    holds.hold_back(transaction, origin, found, batch.rows)
    attempt.held = min(len(batch.rows) - len(rows), attempt.rows)
    whole_source = 3 * sum(one.benchmark in held for one in before) > len(before)
    if held:
        # A held benchmark keeps its facts too, since a ceiling decides as much as a score.
        kept = [one for one in stated_facts(transaction, attempt.source) if one.benchmark in held]
        facts = [one for one in batch.facts if all(one.benchmark != old.benchmark for old in kept)]
        batch = replace(batch, facts=[*facts, *kept])
    if not whole_source:
        store_all_but_scores(transaction, attempt, batch)
    changes = reconcile(
        transaction, origin, [one for one in before if one.benchmark not in held], keep_all(rows)
    )
    transaction.add(attempt)  # What the source shows now is read from its last attempt.
    kept_out = holds.kept_out(transaction, attempt.source)
    attempt.outcome, attempt.error = kept_out.outcome or attempt.outcome, kept_out.reason
    return changes, not (whole_source and kept_out.waiting)

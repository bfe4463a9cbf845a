"""One attempt on one source: download with no transaction open, then commit whole."""

import logging
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from collectors.fetch import Fetcher, NotMirrored, Reply
from collectors.rows import Batch, SourceError
from collectors.source import Visit
from monitor import clock
from monitor.ingest import holds
from monitor.ingest.attempts import (
    Outcome,
    finish_attempt,
    keep_context,
    read_documents,
    record_attempt,
    seen_moment,
    start_attempt,
)
from monitor.ingest.reconcile import Changes, Origin, keep_all, reconcile, storable, without_unread
from monitor.ingest.replay import replay
from monitor.ingest.sources import ConfiguredSource
from monitor.service import Service
from monitor.store import Attempt, SourceState, StoreError, Transaction, replies, sources

log = logging.getLogger(__name__)

PARALLEL_SOURCES = 4


@dataclass(frozen=True)
class Options:
    seen_at: datetime | None = None
    dry_run: bool = False
    from_kept: bool = False  # Read the kept replies again instead of fetching.
    stop: threading.Event = field(default_factory=threading.Event)


def collect_many(service: Service, chosen: Sequence[ConfiguredSource], options: Options) -> Iterator[Attempt]:
    """Download the sources together, and store and yield their attempts in the order given."""
    seen_moment(SourceState(name=""), options.seen_at)
    with ThreadPoolExecutor(PARALLEL_SOURCES) as pool:
        try:
            for fetched in pool.map(lambda one: download(service, one, options), chosen):
                yield commit(service, fetched, options)
        except BaseException:
            options.stop.set()
            raise


@dataclass
class Download:
    source: str
    started: datetime
    batch: Batch = field(default_factory=Batch)
    replies: list[Reply] = field(default_factory=list)
    trouble: tuple[Outcome, str] | None = None


def download(service: Service, configured: ConfiguredSource, options: Options) -> Download:
    fetched = Download(configured.source.name, clock.now())

    def kept(url: str) -> Reply | None:
        with service.store.read() as transaction:
            return replies.latest(transaction, fetched.source, url)

    with service.store.read() as transaction:
        resume = sources.state_of(transaction, fetched.source).resume
    try:
        if options.from_kept:
            fetched.batch = replay(service, configured)
        else:
            fetcher = Fetcher(mirror=service.settings.mirror, earlier=kept, stop=options.stop)
            fetched.replies = fetcher.replies
            visit = Visit(fetcher, configured.options, resume, service.settings.benchmark_catalog())
            fetched.batch = configured.source.collect(visit)
        _require_rows(fetched.batch)
    except StoreError:
        raise  # No fault of the source.
    except NotMirrored as error:
        fetched.trouble = Outcome.SKIPPED, str(error)
    except SourceError as error:
        fetched.trouble = Outcome.FAILED, str(error)
    except Exception as error:  # A fault in one collector, or a plug-in, must not stop the others.
        log.debug("%s raised", fetched.source, exc_info=True)
        fetched.trouble = Outcome.FAILED, f"the collector could not read the reply: {error!r}"
    return fetched


def _require_rows(batch: Batch) -> None:
    if batch.documents is None and not batch.rows:
        first = (
            f" The first reject: {batch.rejects[0].where}: {batch.rejects[0].reason}" if batch.rejects else ""
        )
        raise SourceError(f"The reply holds no scores.{first}")


def commit(service: Service, fetched: Download, options: Options) -> Attempt:
    with service.store.write() as transaction:
        state = sources.state_of(transaction, fetched.source)
        attempt = start_attempt(
            fetched.source, fetched.started, seen_moment(state, options.seen_at), fetched.batch
        )
        changes, succeeded = Changes(), False
        if fetched.trouble:
            attempt.outcome, attempt.error = fetched.trouble
            if attempt.outcome == Outcome.SKIPPED and state.scores and not options.from_kept:
                attempt.outcome = Outcome.FAILED
                attempt.error = (
                    f"The source has vanished: {attempt.error}. "
                    f"Its {state.scores:,} scores stay as they were."
                )
        else:
            changes, succeeded = _apply(transaction, state, attempt, fetched.batch)
        if options.from_kept:  # Reading old replies says nothing of how the source is doing now.
            record_attempt(transaction, state, attempt, changes)
        else:
            finish_attempt(transaction, state, attempt, changes, succeeded=succeeded)
            served = max(attempt.finished, state.last_success or attempt.finished)
            replies.keep(transaction, attempt.source, fetched.replies, served)
            replies.forget(transaction, attempt.finished - timedelta(days=service.settings.keep_replies_days))
        if options.dry_run:
            transaction.expunge_all()
            transaction.rollback()
    return attempt


def _apply(
    transaction: Transaction, state: SourceState, attempt: Attempt, batch: Batch
) -> tuple[Changes, bool]:
    """The changes made, and whether the source as a whole came through."""
    before, versions = holds.live_scores(transaction, attempt.source)
    origin = Origin(attempt.source, attempt.seen_at, first_look=state.last_change is None, versions=versions)
    state.resume = batch.state
    if batch.documents is not None:
        keep_context(transaction, attempt, batch)
        keyed = keep_all(batch.rows)
        before = without_unread(before, keyed, {names for names in batch.unread if any(names)})
        return reconcile(transaction, origin, before, keyed, read_documents(batch)), True

    suspicions = holds.suspicions(before, batch.rows)
    held = {benchmark for suspicion in suspicions for benchmark in suspicion.benchmarks}
    rows = [row for row in batch.rows if storable(row.benchmark) not in held]
    waiting = holds.hold_back(transaction, origin, suspicions, batch.rows)
    attempt.held = len(batch.rows) - len(rows)
    whole_source = any(suspicion.whole_source for suspicion in suspicions)
    if not whole_source:
        keep_context(transaction, attempt, batch)
    changes = reconcile(
        transaction, origin, [one for one in before if one.benchmark not in held], keep_all(rows)
    )
    if waiting:
        reasons = (
            f"{hold.reason}. Likely cause: {holds.explain(transaction, hold).cause}" for hold in waiting
        )
        attempt.outcome, attempt.error = Outcome.HELD, f"{' '.join(reasons)} Decide with `bhi review`."
    return changes, not (whole_source and waiting)

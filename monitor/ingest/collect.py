"""One run of one source: download with no transaction open, then commit whole."""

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
    finish_run,
    keep_context,
    read_documents,
    record_run,
    seen_moment,
    start_run,
)
from monitor.ingest.reconcile import Changes, Origin, keep_all, reconcile, storable, without_unread
from monitor.ingest.replay import replay
from monitor.ingest.sources import ConfiguredSource
from monitor.service import Service
from monitor.store import Run, SourceState, StoreError, Transaction, replies, sources

log = logging.getLogger(__name__)

PARALLEL_SOURCES = 4


@dataclass(frozen=True)
class Options:
    seen_at: datetime | None = None
    dry_run: bool = False
    from_kept: bool = False  # Read the kept replies again instead of fetching.
    stop: threading.Event = field(default_factory=threading.Event)


def collect_many(service: Service, chosen: Sequence[ConfiguredSource], options: Options) -> Iterator[Run]:
    """Download the sources together, and store and yield their runs in the order given."""
    seen_moment(SourceState(name=""), options.seen_at)
    with ThreadPoolExecutor(PARALLEL_SOURCES) as pool:
        try:
            for attempt in pool.map(lambda one: download(service, one, options), chosen):
                yield commit(service, attempt, options)
        except BaseException:
            options.stop.set()
            raise


@dataclass
class Attempt:
    source: str
    started: datetime
    batch: Batch = field(default_factory=Batch)
    replies: list[Reply] = field(default_factory=list)
    trouble: tuple[Outcome, str] | None = None


def download(service: Service, configured: ConfiguredSource, options: Options) -> Attempt:
    attempt = Attempt(configured.source.name, clock.now())

    def kept(url: str) -> Reply | None:
        with service.store.read() as transaction:
            return replies.latest(transaction, attempt.source, url)

    with service.store.read() as transaction:
        resume = sources.state_of(transaction, attempt.source).resume
    try:
        if options.from_kept:
            attempt.batch = replay(service, configured)
        else:
            fetcher = Fetcher(mirror=service.settings.mirror, earlier=kept, stop=options.stop)
            attempt.replies = fetcher.replies
            visit = Visit(fetcher, configured.options, resume, service.settings.benchmark_catalog())
            attempt.batch = configured.source.collect(visit)
        _require_rows(attempt.batch)
    except StoreError:
        raise  # No fault of the source.
    except NotMirrored as error:
        attempt.trouble = Outcome.SKIPPED, str(error)
    except SourceError as error:
        attempt.trouble = Outcome.FAILED, str(error)
    except Exception as error:  # A fault in one collector, or a plug-in, must not stop the others.
        log.debug("%s raised", attempt.source, exc_info=True)
        attempt.trouble = Outcome.FAILED, f"the collector could not read the reply: {error!r}"
    return attempt


def _require_rows(batch: Batch) -> None:
    if batch.documents is None and not batch.rows:
        first = (
            f" The first reject: {batch.rejects[0].where}: {batch.rejects[0].reason}" if batch.rejects else ""
        )
        raise SourceError(f"The reply holds no scores.{first}")


def commit(service: Service, attempt: Attempt, options: Options) -> Run:
    with service.store.write() as transaction:
        state = sources.state_of(transaction, attempt.source)
        run = start_run(attempt.source, attempt.started, seen_moment(state, options.seen_at), attempt.batch)
        changes, succeeded = Changes(), False
        if attempt.trouble:
            run.outcome, run.error = attempt.trouble
            if run.outcome == Outcome.SKIPPED and state.scores and not options.from_kept:
                run.outcome = Outcome.FAILED
                run.error = (
                    f"The source has vanished: {run.error}. Its {state.scores:,} scores stay as they were."
                )
        else:
            changes, succeeded = _apply(transaction, state, run, attempt.batch)
        if options.from_kept:  # Reading old replies says nothing of how the source is doing now.
            record_run(transaction, state, run, changes)
        else:
            finish_run(transaction, state, run, changes, succeeded=succeeded)
            fetched = max(run.finished, state.last_success or run.finished)
            replies.keep(transaction, run.source, attempt.replies, fetched)
            replies.forget(transaction, run.finished - timedelta(days=service.settings.keep_replies_days))
        if options.dry_run:
            transaction.expunge_all()
            transaction.rollback()
    return run


def _apply(transaction: Transaction, state: SourceState, run: Run, batch: Batch) -> tuple[Changes, bool]:
    """The changes made, and whether the source as a whole came through."""
    before, versions = holds.live_scores(transaction, run.source)
    origin = Origin(run.source, run.seen_at, first_look=state.last_change is None, versions=versions)
    state.resume = batch.state
    if batch.documents is not None:
        keep_context(transaction, run, batch)
        keyed = keep_all(batch.rows)
        before = without_unread(before, keyed, {names for names in batch.unread if any(names)})
        return reconcile(transaction, origin, before, keyed, read_documents(batch)), True

    suspicions = holds.suspicions(before, batch.rows)
    held = {benchmark for suspicion in suspicions for benchmark in suspicion.benchmarks}
    rows = [row for row in batch.rows if storable(row.benchmark) not in held]
    waiting = holds.hold_back(transaction, origin, suspicions, batch.rows)
    run.held = len(batch.rows) - len(rows)
    whole_source = any(suspicion.whole_source for suspicion in suspicions)
    if not whole_source:
        keep_context(transaction, run, batch)
    changes = reconcile(
        transaction, origin, [one for one in before if one.benchmark not in held], keep_all(rows)
    )
    if waiting:
        reasons = (
            f"{hold.reason}. Likely cause: {holds.explain(transaction, hold).cause}" for hold in waiting
        )
        run.outcome, run.error = Outcome.HELD, f"{' '.join(reasons)} Decide with `bhi review`."
    return changes, not (whole_source and waiting)

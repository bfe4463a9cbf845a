"""Reading a source's kept replies again, so that a mended parser applies without a fetch."""

from dataclasses import replace

from collectors.fetch import Fetcher, Reply
from collectors.rows import Batch
from collectors.source import Source, Visit
from monitor.ingest.sources import ConfiguredSource
from monitor.service import Service
from monitor.store import replies, sources


def replay(service: Service, configured: ConfiguredSource) -> Batch:
    name = configured.source.name
    with service.store.read() as transaction:
        state = sources.state_of(transaction, name)
        by_document = any(document.source == name for document in sources.documents(transaction))
    # A file that a leaderboard no longer serves must not come back. Documents are fetched only once.
    since = None if by_document else state.last_success

    def kept(url: str) -> Reply | None:
        with service.store.read() as transaction:
            return replies.latest(transaction, name, url, since)

    resume = {} if by_document else state.resume
    visit = Visit(Fetcher.replaying(kept), configured.options, resume, service.settings.benchmark_catalog())
    return replace(_read_all(configured.source, visit), state=state.resume)


def _read_all(source: Source, visit: Visit) -> Batch:
    """All of a source's kept documents, read in as many runs as that takes."""
    batch = last = source.collect(visit)
    while batch.documents:
        last = source.collect(replace(visit, state=last.state))
        new = {document.url for document in last.documents or ()} - {one.url for one in batch.documents}
        if not new:
            break
        batch.documents += [document for document in last.documents or () if document.url in new]
        batch.rows += [row for row in last.rows if row.document in new]
        batch.rejects += last.rejects
    return batch

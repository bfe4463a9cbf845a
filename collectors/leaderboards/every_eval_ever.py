"""Every Eval Ever's datastore: one file per record, so each run reads only what is new or changed."""

from dataclasses import replace
from urllib.parse import quote

from collectors.fields import number_at, object_at
from collectors.leaderboards.huggingface import HUB
from collectors.leaderboards.reading import pages, records, text
from collectors.rows import Batch, Document, SourceError
from collectors.source import Source, Visit
from collectors.tools.every_eval_ever import read_record
from collectors.unpack import load_json

_DATASET = "datasets/evaleval/EEE_datastore"
_RECORDS_PER_RUN = 1000  # A third of the files that the Hub lets anyone read in five minutes.


def collect(visit: Visit) -> Batch:
    limit = number_at(visit.options.get("max_records", _RECORDS_PER_RUN))
    if limit is None or limit < 1:
        raise SourceError("the option 'max_records' must be a number, at least 1")
    listed, earlier = _listing(visit), object_at(visit.state.get("read"))
    read = {path: version for path, version in earlier.items() if path in listed}
    batch = Batch(state={"read": read})
    # A document without rows withdraws those that it had.
    documents = [Document(url=_url(path)) for path in earlier if path not in listed]
    fetched = 0
    for path in [path for path, version in listed.items() if read.get(path) != version]:
        if reply := visit.fetcher.get_optional(_url(path), headers=visit.authorization("HF_TOKEN")):
            documents.append(_read(path, reply.body, batch))
            read[path] = listed[path]
            fetched += 1
        if fetched >= limit:
            break
    if not batch.rows and not earlier:
        reason = next((each.unread for each in documents if each.unread), "no listed file could be found")
        raise SourceError(f"Every Eval Ever's records hold no scores ({reason})")
    batch.documents = documents
    return batch


def _url(path: str) -> str:
    return f"{HUB}/{_DATASET}/resolve/main/{quote(path)}"


def _listing(visit: Visit) -> dict[str, str]:
    """Each record's path, with the hash of its content."""
    folders = [f"data/{quote(name)}" for name in visit.listed("collections")] or ["data"]
    listed = {}
    for folder in folders:
        url = f"{HUB}/api/{_DATASET}/tree/main/{folder}?recursive=true"
        for page in pages(visit.fetcher, url, visit.authorization("HF_TOKEN")):
            for entry in records(page.json(), "Every Eval Ever's listing", "type", "path", "oid"):
                # Some folders have names that end in .json too.
                if entry.get("type") == "file" and (path := text(entry.get("path"))).endswith(".json"):
                    listed[path] = text(entry.get("oid"))
    if not listed:
        raise SourceError("Every Eval Ever's listing holds no records")
    return listed


def _read(path: str, data: bytes, batch: Batch) -> Document:
    found = Batch()
    try:
        read_record(object_at(load_json(data)), found, path)
    except SourceError as error:
        found.reject(path, str(error))
    batch.rejects += found.rejects
    batch.rows += [replace(row, document=_url(path)) for row in found.rows]
    reason = found.rejects[0].reason if found.rejects else "the record holds no scores"
    return Document(url=_url(path), title=path, unread="" if found.rows else reason)


SOURCE = Source(
    name="every-eval-ever",
    title="Every Eval Ever",
    collect=collect,
    licence="MIT; the boards that it copies keep their own terms",
    credit="EvalEval Coalition, Every Eval Ever",
    homepage=f"{HUB}/{_DATASET}",
    off_because="it is large: thousands of files, each fetched alone",
    options=("collections", "max_records", "token"),
)

"""Taking scores from a CI job."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from collectors.rows import Reject
from collectors.tables.options import ReadOptions, Scale
from monitor import clock
from monitor.ingest.corrections import AmbiguousUnitError
from monitor.ingest.imports import ImportOptions, import_batch
from monitor.ingest.inputs import parse_columns, read_uploads
from monitor.ingest.receipt import ImportReceipt
from monitor.refresh.rescore import ensure_fresh
from monitor.service import Service
from monitor.web.access import require_write_token
from monitor.web.errors import ParameterError, TooLargeError, blaming
from monitor.web.parameters import Moment, Name, TheService

router = APIRouter(tags=["scores"])

MAX_BODY_BYTES = 32 * 2**20
_MOST_FILES = 200
_POLL_SECONDS = 0.25
_FILE = {"type": "string", "format": "binary"}
_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}}},
    },
}


class _Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: Name | None = Field(
        None, description="The name to keep these rows under. Default: `import` or `public`."
    )
    public: bool = Field(False, description="These rows are other people's published scores.")
    scale: Scale | None = Field(None, description="Default: judged from each file.")
    family: Name | None = Field(None, description="Count these checkpoints as one model.")
    model: Name | None = Field(None, description="The model, for files that do not say.")
    benchmark: Name | None = Field(None, description="The benchmark, for files that do not say.")
    column: list[Name] = Field(
        [], max_length=100, description="`OURS=THEIRS`, such as `score=acc`. Repeatable."
    )
    encoding: Name | None = Field(None, description="Such as `cp1250`. Default: detected.")
    dry_run: bool = Field(False, description="Give the receipt, and store nothing.")
    seen_at: Moment | None = None
    replace: bool = Field(False, description="Withdraw that source's other rows.")
    wait: float = Field(60, ge=0, le=600, description="Seconds to wait for the figures to take the rows in.")


class Receipt(BaseModel):
    source: str
    outcome: str = Field(description="`ok`, or `unchanged` when the store had it all.")
    rows: int
    added: int
    corrected: int
    removed: int
    rejected: int
    rejects: list[Reject]
    notes: list[str] = Field(
        description="The unit assumed, the columns used and left out, and other findings."
    )
    unknown_models: list[str] = Field(description="Names that no stored score has.")
    unknown_benchmarks: list[str] = Field(description="Names that neither the catalogue nor the store has.")
    dry_run: bool
    scored: bool = Field(description="Whether the figures include these rows yet.")


@router.post(
    "/scores",
    dependencies=[
        Depends(HTTPBearer(auto_error=False, description="BHI_TOKEN")),
        Depends(require_write_token),
    ],
    responses={202: {"model": Receipt, "description": "Stored, and still being scored."}},
    openapi_extra={"requestBody": _BODY},
)
async def add_scores(
    request: Request, response: Response, service: TheService, query: Annotated[_Upload, Query()]
) -> Receipt:
    """What `bhi import` does, for a table or harness results. Sending the same again changes nothing."""
    files = await _files(request)
    receipt = await run_in_threadpool(_store, service, files, query)
    scored = not query.dry_run and await _scored(request, service, query.wait)
    response.status_code = 200 if scored or query.dry_run else 202
    return Receipt(**receipt.as_record(), scored=scored)


async def _files(request: Request) -> list[tuple[str, bytes]]:
    if not request.headers.get("Content-Type", "").lower().startswith("multipart/"):
        return [("", b"".join([chunk async for chunk in _limited(request)]))]
    try:
        form = await MultiPartParser(request.headers, _limited(request), max_files=_MOST_FILES).parse()
    except (MultiPartException, ValueError) as error:
        raise ParameterError("body", f"the form cannot be read: {error}") from None
    try:
        files = []
        for field, part in form.multi_items():
            if not isinstance(part, UploadFile):
                raise ParameterError(
                    field[:80], "a form may hold only files; options go in the query string."
                )
            files.append((part.filename or field, await part.read()))
    finally:
        await form.close()
    if not files:
        raise ParameterError("body", "the form holds no file.")
    return files


async def _limited(request: Request) -> AsyncGenerator[bytes, None]:
    too_large = TooLargeError(
        "body", f"it is over the limit of {MAX_BODY_BYTES // 2**20} MiB. Split it, or use `bhi import`."
    )
    stated, size = request.headers.get("Content-Length", ""), 0
    if stated.isdecimal() and int(stated) > MAX_BODY_BYTES:
        raise too_large
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > MAX_BODY_BYTES:
                raise too_large
            yield chunk
    except ClientDisconnect:
        raise HTTPException(400, "The upload broke off, and nothing was stored.") from None


def _store(service: Service, files: list[tuple[str, bytes]], query: _Upload) -> ImportReceipt:
    """If one file cannot be read, nothing is stored."""
    with blaming("column"):
        columns = parse_columns(query.column)
    options = ReadOptions(
        scale=query.scale,
        encoding=query.encoding,
        model=query.model or "",
        benchmark=query.benchmark or "",
        columns=columns,
        catalog=service.settings.benchmark_catalog(),
    )
    with blaming("body"):
        batch = read_uploads(files, options)
    if query.seen_at and query.seen_at.date() > clock.today():
        raise ParameterError("seen_at", f"{query.seen_at:%Y-%m-%d} is in the future.")
    storing = ImportOptions(
        source=query.source,
        public=query.public,
        seen_at=query.seen_at,
        replace_all=query.replace,
        family=query.family or "",
        dry_run=query.dry_run,
    )
    with blaming("source"):
        try:
            return import_batch(service, batch, storing)
        except AmbiguousUnitError as error:
            raise ParameterError("scale", str(error)) from None


async def _scored(request: Request, service: Service, wait: float) -> bool:
    """A worker rescores in a process of its own, which keeps this one free to answer."""
    if request.app.state.worker is None:
        await run_in_threadpool(ensure_fresh, service)
    revision, deadline = (await run_in_threadpool(service.state)).counters.revision, time.monotonic() + wait
    while not (await run_in_threadpool(service.state)).has_scored(revision):
        if time.monotonic() >= deadline or await request.is_disconnected():
            return False
        await asyncio.sleep(_POLL_SECONDS)
    return True

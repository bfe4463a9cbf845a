"""The route that takes scores, as from a CI job."""

import asyncio
import time
from collections.abc import AsyncGenerator

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from pydantic import Field
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from monitor.errors import TooLargeError, UserError, errors_about
from monitor.ingest.imports import Receipt
from monitor.ingest.inputs import read_uploads
from monitor.ingest.questions import Import
from monitor.ingest.write_only import WriteOnlyReceipt, import_without_reading
from monitor.refresh.rescore import ensure_fresh
from monitor.service import Service
from monitor.surfaces.access import may_read, require_write_token
from monitor.surfaces.api import described
from monitor.surfaces.errors import Problem
from monitor.surfaces.replies import API, values_in

router = APIRouter(prefix=API, tags=["ingest"], responses={"4XX": {"model": Problem}})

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


class Upload(Import):
    wait: float = Field(60, ge=0, le=600, description="Seconds to wait for the figures to take the rows in.")


class UploadReceipt(Receipt):
    scored: bool = Field(False, description="Whether the figures include these rows yet.")


_Reply = UploadReceipt | WriteOnlyReceipt


@router.post(
    "/scores",
    dependencies=[
        Depends(HTTPBearer(auto_error=False, description="BHI_TOKEN")),
        Depends(require_write_token),
    ],
    responses={202: {"model": _Reply, "description": "Stored, and still being scored."}},
    openapi_extra={"requestBody": _BODY, "parameters": described(Upload.parameters())},
)
async def add_scores(request: Request, response: Response) -> _Reply:
    """What `bhi import` does, for a table or harness results. Sending the same again changes nothing."""
    service, upload = request.app.state.service, Upload.read(values_in(request, Upload.parameters()))
    is_reader = may_read(request.headers, service.settings)
    receipt = await run_in_threadpool(_store, service, await _files(request), upload, is_reader=is_reader)
    receipt.scored = not upload.dry_run and await _wait_until_scored(request, service, upload.wait)
    response.status_code = 200 if receipt.scored or upload.dry_run else 202
    return receipt


async def _files(request: Request) -> list[tuple[str, bytes]]:
    too_large = f"it is over the limit of {MAX_BODY_BYTES // 2**20} MiB. Split it, or use `bhi import`."
    body = limited_body(request, MAX_BODY_BYTES, TooLargeError(too_large, "body"))
    if not request.headers.get("Content-Type", "").lower().startswith("multipart/"):
        return [("", b"".join([chunk async for chunk in body]))]
    try:
        form = await MultiPartParser(request.headers, body, max_files=_MOST_FILES).parse()
    except (MultiPartException, ValueError) as error:
        raise UserError(f"the form cannot be read: {error}", "body") from None
    try:
        files = []
        for field, part in form.multi_items():
            if not isinstance(part, UploadFile):
                raise UserError("a form may hold only files; options go in the query string.", field[:80])
            files.append((part.filename or field, await part.read()))
    finally:
        await form.close()
    if not files:
        raise UserError("the form holds no file.", "body")
    return files


async def limited_body(
    request: Request, most_bytes: int, too_large: UserError
) -> AsyncGenerator[bytes, None]:
    stated, size = request.headers.get("Content-Length", ""), 0
    if stated.isdecimal() and int(stated) > most_bytes:
        raise too_large
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most_bytes:
                raise too_large
            yield chunk
    except ClientDisconnect:
        raise HTTPException(400, "The upload broke off, and nothing was stored.") from None


def _store(service: Service, files: list[tuple[str, bytes]], upload: Upload, *, is_reader: bool) -> _Reply:
    """If one file cannot be read, nothing is stored."""
    with errors_about("body"):
        batch = read_uploads(files, upload.read_options(service.settings))
    if is_reader:
        return UploadReceipt(**dict(upload.store(service, batch)))
    return import_without_reading(service, batch, upload)


async def _wait_until_scored(request: Request, service: Service, wait: float) -> bool:
    """Whether the figures come to include the upload in time. With a worker, this only waits for it."""
    if request.app.state.worker is None:
        await run_in_threadpool(ensure_fresh, service, take_over=True)
    revision, deadline = (await run_in_threadpool(service.state)).counters.revision, time.monotonic() + wait
    while not (await run_in_threadpool(service.state)).has_scored(revision):
        if time.monotonic() >= deadline or await request.is_disconnected():
            return False
        await asyncio.sleep(_POLL_SECONDS)
    return True

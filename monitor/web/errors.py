"""One shape of error for programs, and a page that says the same to people."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from collectors.rows import SourceError
from monitor.errors import NotFoundError, UserError
from monitor.store import StoreError
from monitor.web.api.models import Problem
from monitor.web.pages.links import Links
from monitor.web.pages.picker import picker_for_error
from monitor.web.pages.rendering import render
from monitor.web.sub_path import route_path

log = logging.getLogger(__name__)

_FOR_PROGRAMS = ("/api/", "/metrics", "/feed.atom", "/static")
_LONGEST_DETAIL = 2000


class ParameterError(UserError):
    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(f"{parameter}: {message}", parameter)


class _UnknownNameError(ParameterError, NotFoundError):
    pass


class TooLargeError(ParameterError):
    pass


@contextmanager
def blaming(parameter: str | None, prefix: str = "") -> Iterator[None]:
    """Names the parameter in whatever the service refuses."""
    try:
        yield
    except (StoreError, ParameterError):
        raise
    except (UserError, SourceError) as error:
        if parameter is None:
            raise
        kind = _UnknownNameError if isinstance(error, NotFoundError) else ParameterError
        raise kind(parameter, f"{prefix}{error}") from None


def problem(status: int, detail: str, parameter: str | None = None) -> Response:
    return JSONResponse(Problem(status=status, detail=detail, parameter=parameter).model_dump(), status)


def install(app: FastAPI) -> None:
    for kind in (UserError, SourceError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    status, detail, parameter = _describe(request, error)
    detail = detail[:_LONGEST_DETAIL].encode(errors="replace").decode()
    if route_path(request.scope).startswith(_FOR_PROGRAMS):
        response = problem(status, detail, parameter)
    else:
        picker = picker_for_error(request.app.state.service, Links(request).view)
        title = HTTPStatus(status).phrase if status != 422 else "That cannot be shown"
        response = render(request, "error.html", status=status, title=title, detail=detail, picker=picker)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _describe(request: Request, error: Exception) -> tuple[int, str, str | None]:
    if isinstance(error, StoreError):
        log.error("%s", error)
        return 503, "The database cannot be used just now. The service's log says why.", None
    if isinstance(error, UserError | SourceError):
        status = 404 if isinstance(error, NotFoundError) else 413 if isinstance(error, TooLargeError) else 422
        return status, str(error), error.parameter if isinstance(error, ParameterError) else None
    if isinstance(error, RequestValidationError):
        named = complaints(error)
        return 422, " ".join(f"{name}: {text}." for name, text in named.items()), next(iter(named))
    if isinstance(error, HTTPException):
        nowhere = error.status_code == 404
        return error.status_code, f"Nothing is at {request.url.path}." if nowhere else error.detail, None
    return 500, "The service failed to answer. Its log says why.", None


def complaints(error: RequestValidationError) -> dict[str, str]:
    """What is wrong with each parameter."""
    return {str(one["loc"][:2][-1]): _complaint(one["type"], one["msg"]) for one in error.errors()}


def _complaint(kind: str, message: str) -> str:
    plainer = {
        "extra_forbidden": "this route has no such parameter",
        "missing": "it is required",
        "string_pattern_mismatch": "it must hold text, without control characters",
    }
    return plainer.get(kind) or message.removeprefix("Value error, ").removeprefix("Input ").rstrip(".")

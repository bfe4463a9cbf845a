"""One shape of error for programs, and the same words for people."""

import logging

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from collectors.text import printable
from monitor.errors import (
    DID_YOU_MEAN,
    NotFoundError,
    NotInstalledError,
    RefusedError,
    TooLargeError,
    UnknownNameError,
    UserError,
)
from monitor.store import StoreError
from monitor.surfaces.parameters import InvalidRequestError

log = logging.getLogger(__name__)

_LONGEST_DETAIL = 2000
_STATUSES = {RefusedError: 403, NotFoundError: 404, TooLargeError: 413, NotInstalledError: 501}


class Problem(BaseModel):
    status: int
    detail: str = Field(description="The cause, for a person.")
    parameter: str | None = Field(default=None, description="The parameter at fault, if one is.")

    suggestions: list[str] = Field(
        default=[], description="For an unknown name: what it may mean.", exclude_if=lambda names: not names
    )
    typed: str = Field(default="", exclude=True)  # That name.

    def __str__(self) -> str:
        return self.detail

    @property
    def cause(self) -> str:
        """Without the suggestions."""
        return self.detail.rpartition(DID_YOU_MEAN)[0] or self.detail

    def as_json(self) -> Response:
        return JSONResponse(self.model_dump(), self.status)


def problem_of(request: Request, error: Exception) -> Problem:
    status, detail, parameter = 500, "The service failed to answer. Its log says why.", None
    if isinstance(error, StoreError):
        log.error("%s", error)
        status, detail = 503, "The database cannot be used just now. The service's log says why."
    elif isinstance(error, InvalidRequestError):
        status, detail, parameter = 422, str(error), _shown(next(iter(error.complaints)))
    elif isinstance(error, UserError):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)
        parameter = error.parameter
        detail = f"{parameter}: {error}" if parameter else str(error)
    elif isinstance(error, HTTPException):
        status = error.status_code
        detail = f"Nothing is at {request.url.path}." if status == 404 else error.detail
    problem = Problem(status=status, detail=_shown(detail), parameter=parameter)
    if isinstance(error, UnknownNameError):
        problem.typed, problem.suggestions = error.typed, list(error.suggestions)
    return problem


def _shown(text: str) -> str:
    return printable(text[:_LONGEST_DETAIL])

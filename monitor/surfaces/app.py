"""The web application, put together from the features."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Protocol

from fastapi import FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from monitor.errors import UserError
from monitor.features import offered
from monitor.service import Service
from monitor.surfaces import assets
from monitor.surfaces.access import Guard
from monitor.surfaces.api import api_router
from monitor.surfaces.errors import problem_of
from monitor.surfaces.pages import error_page
from monitor.surfaces.sub_path import SubPath, route_path

_FOR_PROGRAMS = ("/api/", "/metrics", "/feed.atom", "/static")
_DESCRIPTION = (
    "Which LLM benchmarks still measure anything. Scores and indices are fractions, days are UTC, and what "
    "is undefined is `null`. Lists are arrays, paged by `limit` and `offset`, with the headers `Link` and "
    "`X-Total-Count`. What a command would print beside its data comes in `X-BHI-Note` headers. "
    "`/api/v1/sources` gives the licence and the credit that each source's data needs."
)


class Jobs(Protocol):
    def start(self) -> None: ...

    def stop(self) -> None: ...


def create_app(service: Service, worker: Jobs | None = None) -> FastAPI:
    """The worker, if there is one, runs for as long as the application does."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if worker:
            worker.start()
        yield
        if worker:
            worker.stop()

    app = FastAPIOffline(
        title="bhi-monitor (simulated data)" if service.settings.simulated else "bhi-monitor",
        version=version("bhi-monitor"),
        description=_DESCRIPTION,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
    )
    app.state.service, app.state.worker = service, worker
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.add_middleware(Guard, service=service)
    app.add_middleware(SubPath, service=service)  # Added last, so that it runs first.
    for kind in (UserError, HTTPException, Exception):
        app.add_exception_handler(kind, _refusal)
    for router in (api_router(), assets.router, *offered("pages", "router")):
        app.include_router(router)
    return app


async def _refusal(request: Request, error: Exception) -> Response:
    problem = problem_of(request, error)
    is_for_program = route_path(request.scope).startswith(_FOR_PROGRAMS)
    response = problem.as_json() if is_for_program else error_page(request, problem)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response

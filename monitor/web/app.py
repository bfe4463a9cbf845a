"""The web application, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from monitor.ops.worker import Worker
from monitor.service import Service
from monitor.web import assets, errors, feed, operations, runbooks
from monitor.web.access import Guard
from monitor.web.api import benchmarks, items, plan, rising, runs, scores, status, suites, uploads
from monitor.web.api.models import Problem
from monitor.web.pages import benchmark, compare, item_search, model, overview, review, state, suite_choice
from monitor.web.pages import rising as rising_pages
from monitor.web.pages import runs as run_pages
from monitor.web.parameters import API
from monitor.web.sub_path import SubPath

_DESCRIPTION = (
    "Which LLM benchmarks still measure anything. Scores and indices are fractions, days are UTC, and what "
    "is undefined is `null`. Lists are arrays, paged by `limit` and `offset`, with the headers `Link` and "
    "`X-Total-Count`. `/api/v1/sources` gives the licence and the credit that each source's data needs."
)


def create_app(service: Service, worker: Worker | None = None) -> FastAPI:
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
    app.add_middleware(Guard, service=service)
    app.add_middleware(SubPath, service=service)  # Added last, so that it runs first.
    errors.install(app)
    for api in (benchmarks, scores, uploads, status, runs, suites, plan, rising, items):
        app.include_router(api.router, prefix=API, responses={"4XX": {"model": Problem}})
    for pages in (
        overview,
        benchmark,
        compare,
        model,
        state,
        review,
        run_pages,
        rising_pages,
        suite_choice,
        item_search,
        assets,
    ):
        app.include_router(pages.router, include_in_schema=False)
    for router in (operations.router, feed.router, runbooks.router):
        app.include_router(router)
    return app

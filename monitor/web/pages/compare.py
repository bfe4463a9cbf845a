"""A few benchmarks side by side."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.benchmarks.cells import benchmark_cells
from monitor.benchmarks.history import history
from monitor.ingest.sources import credits_for
from monitor.state.views import find_standing, rank
from monitor.web.pages import charts
from monitor.web.pages.answers import attempt
from monitor.web.pages.links import csv_address
from monitor.web.pages.rendering import render
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import Form, InDomain, Names, TheState, ViewParameters

router = APIRouter(route_class=PageRoute)


class _Query(ViewParameters, InDomain, Form):
    """The domain narrows the benchmarks that the page suggests."""

    benchmark: Names


@router.get("/compare")
def compare(request: Request, service: TheState, query: Annotated[_Query, Query()]) -> Response:
    view = query.view
    found = [attempt(partial(find_standing, service, name, view)) for name in query.benchmark]
    rows = list({one.answer.benchmark: one.answer for one in found if one.answer}.values())
    problems = [one.problem for one in found if one.problem]
    if len(rows) > charts.MOST_SERIES:
        problems.append(f"benchmark: at most {charts.MOST_SERIES} fit side by side. These are the first.")
        del rows[charts.MOST_SERIES :]
    ids = [row.benchmark for row in rows]
    past = history(service, ids, view=view) if ids else []
    pair = None
    if len(rows) > 1:
        first, second = (benchmark_cells(service, benchmark, view) for benchmark in ids[:2])
        pair = charts.shared_models([row.name for row in rows], first, second)
    return render(
        request,
        "compare.html",
        status=422 if problems else 200,
        query=query,
        problems=problems,
        rows=rows,
        ids=ids,
        most=charts.MOST_SERIES,
        known=rank(service, view, query.domain),
        progress_chart=charts.side_by_side(past, "progress", "Progress to the ceiling, %"),
        index_chart=charts.side_by_side(past, "bhi", "BHI"),
        pair_chart=pair,
        credits=credits_for(service.settings, (name for one in rows for name in one.background.sources)),
        csv=csv_address("/history", query, benchmark=ids, domain=None) if ids else None,
    )

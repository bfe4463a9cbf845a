"""The training runs, and one run with a curve for each benchmark."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.training.standings import summary_of
from monitor.web.api.runs import RunChoice
from monitor.web.pages.charts import run_curve
from monitor.web.pages.links import csv_address
from monitor.web.pages.rendering import Leaf, Leafed, render
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import TheState

router = APIRouter(route_class=PageRoute)

_CURVES_ON_A_PAGE = 24


class _Query(RunChoice, Leafed):
    pass


@router.get("/runs")
def runs_page(request: Request, service: TheState, query: Annotated[_Query, Query()]) -> Response:
    found = query.runs(service)
    families = list(dict.fromkeys(row.family for row in found.standings))
    curves = sorted(found.curves, key=lambda one: not one.fall) if len(families) == 1 else []
    leaf = (
        Leaf(query.page, len(curves), _CURVES_ON_A_PAGE) if curves else Leaf(query.page, len(found.standings))
    )
    return render(
        request,
        "runs.html",
        query=query,
        family=families[0] if curves else None,
        rows=found.standings if curves else leaf.of(found.standings),
        names={row.benchmark: row.benchmark_name for row in found.standings},
        curves=[(one, summary_of(one), run_curve(one)) for one in leaf.of(curves)],
        unbounded=found.unbounded,
        leaf=leaf,
        csv=csv_address("/runs", query),
    )

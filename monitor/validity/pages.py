"""The pages of validity leads, and of one benchmark's signals."""

from functools import partial
from typing import get_args

from fastapi import Response

from monitor.state.views import rank
from monitor.surfaces.links import api_address
from monitor.surfaces.pages import Pages, Visit
from monitor.validity.finding import Signal
from monitor.validity.questions import LeadsRequest, ValidityRequest, leads, validity

router = Pages()


@router.page("/validity", LeadsRequest)
def leads_page(visit: Visit[LeadsRequest]) -> Response:
    query = visit.query = visit.query.model_copy(update={"rows": False})
    return visit.render_answer(
        leads,
        "validity/validity.html",
        signals=list(get_args(Signal)),
        rows_csv=api_address("/validity", query, rows=True, format="csv"),
    )


@router.page("/validity/{benchmark}", ValidityRequest)
def validity_page(visit: Visit[ValidityRequest]) -> Response:
    query = visit.query.model_copy(update={"rows": False})
    report = validity(visit.context, query).summary
    address = partial(api_address, "/validity/{benchmark}", query, benchmark=report.benchmark)
    return visit.render(
        "validity/benchmark_validity.html",
        report=report,
        known={row.benchmark: row for row in rank(visit.state, query.view)},
        credits=visit.credits(rank(visit.state)),
        csv=address(format="csv"),
        rows_csv=address(rows=True, format="csv"),
    )

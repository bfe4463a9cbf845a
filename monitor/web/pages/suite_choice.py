"""What to run, and whether its scores can be believed."""

import shlex
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.analysis.replacements import NONE_KNOWN
from monitor.state.views import rank
from monitor.suites.select import METHODS
from monitor.validity.questions import findings, validity_of
from monitor.web.api.benchmarks import BenchmarkName
from monitor.web.api.plan import PlanParameters
from monitor.web.api.suites import (
    NoveltyParameters,
    PredictParameters,
    RelateParameters,
    ReplaceParameters,
    SelectParameters,
    ValidityParameters,
)
from monitor.web.pages import charts
from monitor.web.pages.answers import attempt, render_answer
from monitor.web.pages.links import api_address, csv_address
from monitor.web.pages.rendering import Leafed, all_credits, render
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import Form, Name, Then, TheState

router = APIRouter(route_class=PageRoute)


class _SelectQuery(SelectParameters, Form):
    pass


class _PlanQuery(PlanParameters, Form):
    pass


class _RelateQuery(RelateParameters, Leafed):
    pass


class _PredictQuery(PredictParameters, Leafed):
    pass


class _ReplaceQuery(ReplaceParameters, Leafed):
    pass


class _NoveltyQuery(NoveltyParameters, Form):
    benchmark: Name | None = None


class _ValidityQuery(ValidityParameters, Leafed):
    pass


class _OneValidityQuery(Then, Form):
    pass


@router.get("/suites")
def select_page(request: Request, service: TheState, query: Annotated[_SelectQuery, Query()]) -> Response:
    extras = {"methods": METHODS, "curve": charts.coverage_curve, "save_command": _save_command(query)}
    return render_answer(request, "/suites/select", query, lambda: query.answer(service), **extras)


def _save_command(query: SelectParameters) -> str:
    """The command that saves the very suite that the page shows. Its options have the fields' names."""
    words = ["bhi", "suite", "select"]
    for name, value in query.model_dump(exclude_defaults=True).items():
        option = "--drop-worn" if (name, value) == ("keep_worn", False) else f"--{name.replace('_', '-')}"
        for one in value if isinstance(value, list) else [value]:
            words += [option] if isinstance(one, bool) else [option, str(one)]
    return shlex.join([*words, "--save"])


@router.get("/plan")
def plan_page(request: Request, service: TheState, query: Annotated[_PlanQuery, Query()]) -> Response:
    def export_address(kind: str) -> str:
        return api_address("/plan", query, format=kind)

    return render_answer(
        request, "/plan", query, lambda: query.answer(service), export_address=export_address
    )


@router.get("/suites/relate")
def relate_page(request: Request, service: TheState, query: Annotated[_RelateQuery, Query()]) -> Response:
    return render_answer(request, "/suites/relate", query, lambda: query.answer(service))


@router.get("/suites/predict")
def predict_page(request: Request, service: TheState, query: Annotated[_PredictQuery, Query()]) -> Response:
    asked = query.model or query.benchmark or query.parts
    return render_answer(request, "/suites/predict", query, lambda: query.answer(service) if asked else None)


@router.get("/suites/replace")
def replace_page(request: Request, service: TheState, query: Annotated[_ReplaceQuery, Query()]) -> Response:
    found = attempt(lambda: query.by_benchmark(service)).answer or {}
    context = {"without": [name for name, offers in found.items() if not offers], "none_known": NONE_KNOWN}
    return render_answer(request, "/suites/replace", query, lambda: query.answer(service), **context)


@router.get("/suites/novelty")
def novelty_page(request: Request, service: TheState, query: Annotated[_NoveltyQuery, Query()]) -> Response:
    name = query.benchmark
    return render_answer(request, "/suites/novelty", query, lambda: name and query.answer(service, name))


@router.get("/validity")
def leads_page(request: Request, service: TheState, query: Annotated[_ValidityQuery, Query()]) -> Response:
    signals = sorted({finding.signal for finding in findings(service, query.view, leads_only=False)})
    return render_answer(
        request,
        "/validity",
        query,
        lambda: query.answer(service),
        signals=signals,
        rows_csv=csv_address("/validity", query, rows=True),
    )


@router.get("/validity/{benchmark:path}")
def validity_page(
    request: Request,
    service: TheState,
    benchmark: BenchmarkName,
    query: Annotated[_OneValidityQuery, Query()],
) -> Response:
    report = validity_of(service, benchmark, query.view)
    route = f"/validity/{report.benchmark}"
    return render(
        request,
        "benchmark_validity.html",
        query=query,
        report=report,
        known={row.benchmark: row for row in rank(service, query.view)},
        credits=all_credits(service),
        csv=csv_address(route, query),
        rows_csv=csv_address(route, query, rows=True),
    )

"""The models, and one model across benchmarks."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.benchmarks.cells import show_model
from monitor.benchmarks.scores import score_records
from monitor.web.api.scores import ModelName, ModelSearch, ScoreParameters
from monitor.web.pages.links import csv_address
from monitor.web.pages.rendering import Leaf, Leafed, all_credits, render
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import InDomain, TheState

router = APIRouter(route_class=PageRoute)


class _ListQuery(ModelSearch, Leafed):
    pass


class _Query(ScoreParameters, InDomain, Leafed):
    pass


@router.get("/models")
def models_page(request: Request, service: TheState, query: Annotated[_ListQuery, Query()]) -> Response:
    rows = query.rows(service)
    leaf = Leaf(query.page, len(rows))
    return render(
        request,
        "models.html",
        query=query,
        rows=leaf.of(rows),
        leaf=leaf,
        credits=all_credits(service),
        csv=csv_address("/models", query),
    )


@router.get("/models/{model:path}")
def model_page(
    request: Request, service: TheState, model: ModelName, query: Annotated[_Query, Query()]
) -> Response:
    shown = show_model(service, model, query.view, query.domain)
    scores = query.scores(service, model=shown["model"], domain=query.domain)
    leaf = Leaf(query.page, len(scores))
    return render(
        request,
        "model.html",
        query=query,
        shown=shown,
        scores=score_records(scores.iloc[leaf.rows]),
        leaf=leaf,
        credits=shown["sources"],
        csv=csv_address("/scores", query, model=shown["model"]),
    )

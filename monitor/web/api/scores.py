"""Single scores, and the models that have them."""

from typing import Annotated

import pandas as pd
from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field

from monitor.benchmarks import cells
from monitor.benchmarks.scores import matching_scores, score_records
from monitor.records import Record
from monitor.service import Service
from monitor.state.views import dataset_of, scores_by_then
from monitor.web.api import models
from monitor.web.api.benchmarks import matches
from monitor.web.api.replies import listing, one_page, reply
from monitor.web.caching import CachedRoute
from monitor.web.errors import blaming
from monitor.web.parameters import NAME_RULES, Formatted, InDomain, Name, Paged, TheState, ViewParameters

router = APIRouter(route_class=CachedRoute, tags=["scores"])

ModelName = Annotated[str, Path(description="Its id, or any of its names.", **NAME_RULES)]


class ScoreParameters(ViewParameters):
    counted: bool | None = Field(None, description="Only the scores that count, or only the others.")

    def scores(
        self,
        service: Service,
        benchmark: str | None = None,
        model: str | None = None,
        source: str | None = None,
        domain: str | None = None,
    ) -> pd.DataFrame:
        if source:
            with blaming("source"):
                matching_scores(service, self.view, source=source)
        with blaming("benchmark"):
            found = matching_scores(service, self.view, benchmark=benchmark, model=model, source=source)
        found = scores_by_then(service, found, self.view)
        found = cells.of_domain(service, found, domain)
        return found if self.counted is None else found[found["counted"] == self.counted]


class ModelSearch(ViewParameters, InDomain):
    q: Name | None = Field(None, description="Words in one of its names, or in its maker's.")

    def rows(self, service: Service) -> list[Record]:
        rows = cells.list_models(service, self.view, self.domain)
        if self.q is None:
            return rows
        meant, printed = (
            dataset_of(service, self.view).models.resolve(self.q).id,
            cells.model_names(service, self.view),
        )
        return [
            row
            for row in rows
            if row["model"] == meant
            or any(
                matches(self.q, name, row["organization"]) for name in (row["model"], *printed[row["model"]])
            )
        ]


class _ScoresQuery(ScoreParameters, InDomain, Paged):
    benchmark: Name | None = None
    model: Name | None = None
    source: Name | None = Field(None, description="A collector or an import.")


class _ModelsQuery(ModelSearch, Paged):
    pass


class _ModelQuery(ViewParameters, InDomain, Formatted):
    pass


@router.get("/scores", response_model=list[models.Score])
def list_scores(request: Request, service: TheState, query: Annotated[_ScoresQuery, Query()]) -> Response:
    """What `bhi scores` gives: observations, and why each counts or does not."""
    found = query.scores(service, query.benchmark, query.model, query.source, query.domain)
    page = score_records(found.iloc[query.offset : query.offset + query.limit])
    return one_page(request, query, page, len(found))


@router.get("/models", response_model=list[models.Model])
def list_models(request: Request, service: TheState, query: Annotated[_ModelsQuery, Query()]) -> Response:
    """The models with a counted score, newest first."""
    return listing(request, query, query.rows(service))


@router.get("/models/{model:path}", response_model=models.ModelInFull)
def show_model(
    request: Request, service: TheState, model: ModelName, query: Annotated[_ModelQuery, Query()]
) -> Response:
    """A model's counted scores, each with its place. As CSV, a row for each."""
    with blaming("model"):
        shown = cells.show_model(service, model, query.view, query.domain)
    return reply(request, query, shown["scores"] if query.format == "csv" else shown, models.ModelResult)

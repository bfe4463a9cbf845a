"""Training runs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from monitor.service import Service
from monitor.training.questions import CheckpointScore, Runs, runs
from monitor.training.standings import RunStanding
from monitor.web.api.replies import listing
from monitor.web.caching import CachedRoute
from monitor.web.errors import blaming
from monitor.web.parameters import Name, Paged, TheState

router = APIRouter(route_class=CachedRoute, tags=["training runs"])


class RunChoice(BaseModel):
    family: Name | None = Field(None, description="A run's name or folder. Default: all.")

    def runs(self, service: Service) -> Runs:
        with blaming("family"):
            return runs(service, self.family)


class _Query(RunChoice, Paged):
    pass


@router.get("/runs", response_model=list[CheckpointScore])
def checkpoints(request: Request, service: TheState, query: Annotated[_Query, Query()]) -> Response:
    """What `bhi runs` gives: each benchmark's scores, in the order of the run's checkpoints."""
    return listing(request, query, query.runs(service).rows())


@router.get("/run-signals", response_model=list[RunStanding])
def signals(request: Request, service: TheState, query: Annotated[_Query, Query()]) -> Response:
    """Each run's latest score on each benchmark, and whether that benchmark still gives it a signal."""
    return listing(request, query, query.runs(service).standings)

"""Young benchmarks that publishers have taken up, and announced ones."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from monitor.rising.listing import Announced
from monitor.rising.questions import Rising, RisingList, recent_announcements, rising
from monitor.service import Service
from monitor.web.api.replies import listing
from monitor.web.caching import CachedRoute
from monitor.web.parameters import InDomain, Names, Paged, Then, TheState, ViewParameters

router = APIRouter(route_class=CachedRoute, tags=["new benchmarks"])


class RisingChoice(ViewParameters, InDomain):
    running: Names
    all: bool = Field(False, description="Also old and little reported benchmarks.")

    def answer(self, service: Service) -> RisingList:
        return rising(service, self.view, running=self.running, domain=self.domain, everything=self.all)


class _RisingQuery(RisingChoice, Paged):
    pass


class _AnnouncedQuery(Then, Paged):
    pass


@router.get("/rising", response_model=list[Rising])
def list_rising(request: Request, service: TheState, query: Annotated[_RisingQuery, Query()]) -> Response:
    """What `bhi rising` gives."""
    return listing(request, query, query.answer(service).rows)


@router.get("/announcements", response_model=list[Announced])
def list_announcements(
    request: Request, service: TheState, query: Annotated[_AnnouncedQuery, Query()]
) -> Response:
    """What `bhi rising --announced` gives: unchecked leads, newest first."""
    return listing(request, query, recent_announcements(service, query.view))

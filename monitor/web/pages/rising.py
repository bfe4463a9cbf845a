"""The pages of rising and of announced benchmarks."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.rising.questions import NO_ANNOUNCEMENTS, none_rising, recent_announcements
from monitor.web.api.rising import RisingChoice
from monitor.web.pages.answers import render_answer
from monitor.web.pages.rendering import Leafed
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import Then, TheState

router = APIRouter(route_class=PageRoute)


class _RisingQuery(RisingChoice, Leafed):
    pass


class _AnnouncedQuery(Then, Leafed):
    pass


@router.get("/rising")
def rising_page(request: Request, service: TheState, query: Annotated[_RisingQuery, Query()]) -> Response:
    return render_answer(
        request,
        "/rising",
        query,
        lambda: query.answer(service).rows,
        notes=lambda: query.answer(service).notes,
        empty=none_rising(service),
    )


@router.get("/announcements")
def announcements_page(
    request: Request, service: TheState, query: Annotated[_AnnouncedQuery, Query()]
) -> Response:
    return render_answer(
        request,
        "/announcements",
        query,
        lambda: recent_announcements(service, query.view),
        empty=NO_ANNOUNCEMENTS,
    )

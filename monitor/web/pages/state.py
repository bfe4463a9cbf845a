"""What happened and why, and how the sources are doing."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.benchmarks.changes import period_in_words
from monitor.conditions import ALERTS, CONDITIONS
from monitor.ingest.review import waiting
from monitor.ingest.sources import document_report, source_report
from monitor.records import Record
from monitor.web.api.status import Between, EventChoice
from monitor.web.pages.answers import attempt, render_answer
from monitor.web.pages.links import csv_address
from monitor.web.pages.rendering import Leafed, render
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import TheState

router = APIRouter(route_class=PageRoute)

_DOCUMENTS_SHOWN = 50
_CONDITIONS = [*ALERTS, *(name for name, one in CONDITIONS.items() if one.starts and not one.alert)]
_ORDER = ("failed", "held", "ok", "unchanged", "waiting", "skipped", "off")


class _EventsQuery(EventChoice, Leafed):
    pass


class _ChangesQuery(Between, Leafed):
    pass


@router.get("/events")
def events_page(request: Request, service: TheState, query: Annotated[_EventsQuery, Query()]) -> Response:
    def gravest_first() -> list[Record]:
        """Among those of one moment: a first refresh brings hundreds."""
        place = {condition: -at for at, condition in enumerate(_CONDITIONS)}
        return sorted(
            query.rows(service), key=lambda one: (one["at"], place.get(one["condition"], 0)), reverse=True
        )

    return render_answer(
        request,
        "/events",
        query,
        gravest_first,
        conditions=_CONDITIONS,
        has_default_cohort=bool(service.settings.default_cohort),
    )


@router.get("/changes")
def changes_page(request: Request, service: TheState, query: Annotated[_ChangesQuery, Query()]) -> Response:
    period = attempt(lambda: period_in_words(service, query.since, query.end)).answer
    return render_answer(request, "/changes", query, lambda: query.rows(service), period=period)


@router.get("/sources")
def sources_page(request: Request, service: TheState, query: Annotated[Leafed, Query()]) -> Response:
    """`page` no longer changes anything here, but addresses that have it still work."""
    documents = document_report(service)
    return render(
        request,
        "sources.html",
        sources=sorted(source_report(service), key=lambda source: _ORDER.index(source["status"])),
        awaiting=len(waiting(service)),
        documents=sorted(documents, key=lambda one: one["read_at"], reverse=True)[:_DOCUMENTS_SHOWN],
        document_count=len(documents),
        csv=csv_address("/sources"),
        documents_csv=csv_address("/documents"),
    )

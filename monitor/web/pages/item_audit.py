"""The question audit: a page of its own, and a section of a benchmark's page."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.items.audits import Overview, overview
from monitor.items.results import saved_sets
from monitor.service import Service
from monitor.web.pages.answers import attempt, render_answer
from monitor.web.pages.links import csv_address
from monitor.web.pages.rendering import Leaf, Leafed
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import Name, TheService

router = APIRouter(route_class=PageRoute)

_SUSPECTS_IN_BRIEF = 25


@dataclass(frozen=True)
class AuditSection:
    """What `items/audit_section.html` shows. With no saved results, that is nothing."""

    found: Overview | None
    problem: str
    leaf: Leaf
    is_paged: bool


class _Query(Leafed):
    benchmark: Name | None = None


def audit_section(service: Service, benchmark: str, page: int | None = None) -> AuditSection:
    """Without a page number, only the first few suspects."""
    tried = attempt(lambda: overview(service, benchmark))
    total = len(tried.answer.suspects) if tried.answer else 0
    leaf = Leaf(page, total) if page else Leaf(1, total, _SUSPECTS_IN_BRIEF)
    return AuditSection(tried.answer, tried.problem, leaf, is_paged=bool(page))


@router.get("/items/audit")
def audit_page(request: Request, service: TheService, query: Annotated[_Query, Query()]) -> Response:
    audited = sorted({each.benchmark for each in saved_sets(service)})
    benchmark = query.benchmark or next(iter(audited), "")
    section = audit_section(service, benchmark, query.page)
    csv = csv_address("/items/audit", results=benchmark) if section.found else None
    return render_answer(
        request,
        "/items/audit",
        query,
        lambda: None,
        audit=section,
        audited=audited,
        benchmark=benchmark,
        csv=csv,
    )

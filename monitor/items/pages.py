"""The pages of item search, and the question audit: a page of its own, and a section of a benchmark's."""

from dataclasses import dataclass
from typing import Any

from fastapi import Response

from monitor.items.audit_questions import leaders
from monitor.items.audits import Overview, overview
from monitor.items.holdings import list_holdings
from monitor.items.results import saved_sets
from monitor.items.search_questions import (
    NO_EXTRA,
    AgreesWith,
    Facets,
    Search,
    agreement,
    coverage,
    has_extra,
    search,
)
from monitor.surfaces.links import api_address
from monitor.surfaces.pages import Pages, Visit
from monitor.surfaces.parameters import Name, Request
from monitor.surfaces.question import Answer, Question
from monitor.surfaces.replies import Pager

router = Pages()
router.answer("/items/leaders", leaders, "items/leaders.html")
_SUSPECTS_IN_BRIEF = 25


@dataclass(frozen=True)
class AuditSection:
    """What `items/audit_section.html` shows. With no saved results, that is nothing."""

    found: Overview | None
    problem: str
    pager: Pager
    is_paged: bool


def audit_section(visit: Visit[Any], benchmark: str, *, is_paged: bool = False) -> AuditSection:
    """Unless it is paged, only the first few suspects."""
    tried = visit.attempt(lambda: overview(visit.context.service, benchmark))
    total = len(tried.answer.suspects) if tried.answer else 0
    pager = visit.pager(total) if is_paged else Pager(total, _SUSPECTS_IN_BRIEF)
    return AuditSection(tried.answer, tried.problem, pager, is_paged)


class _AuditPage(Request):
    benchmark: Name | None = None


@router.page("/items/audit", _AuditPage)
def audit_page(visit: Visit[_AuditPage]) -> Response:
    audited = sorted({each.benchmark for each in saved_sets(visit.context.service)})
    benchmark = visit.query.benchmark or next(iter(audited), "")
    section = audit_section(visit, benchmark, is_paged=True)
    csv = api_address("/items/audit", results=benchmark, format="csv") if section.found else None
    return visit.render_form("items/audit.html", audit=section, audited=audited, benchmark=benchmark, csv=csv)


@router.page("/items", Search, follows_state=False)
def search_page(visit: Visit[Search]) -> Response:
    return _with_index(visit, search, "items/search.html")


@router.page("/items/coverage", Facets, follows_state=False)
def coverage_page(visit: Visit[Facets]) -> Response:
    """Its one field holds all the facets, with commas between."""
    facets = [part.strip() for text in visit.query.facet for part in text.split(",") if part.strip()]
    visit.query = visit.query.model_copy(update={"facet": facets})
    return _with_index(visit, coverage, "items/coverage.html")


@router.page("/items/agreement", AgreesWith, follows_state=False)
def agreement_page(visit: Visit[AgreesWith]) -> Response:
    return _with_index(visit, agreement, "items/agreement.html")


def _with_index(visit: Visit[Any], asked: Question[Any, Answer[Any]], template: str) -> Response:
    """No form is offered that cannot work."""
    if not has_extra():
        return visit.render("items/setup.html", problem=NO_EXTRA)
    # Reading the whole index takes a second, which a question need not wait for.
    indexed = None if visit.is_complete else list_holdings(visit.context.service)
    if indexed == []:
        return visit.render("items/setup.html", problem="")
    return visit.render_answer(asked, template, indexed=indexed)

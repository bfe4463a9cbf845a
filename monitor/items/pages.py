"""The pages of item search, and the question audit: a page of its own, and a section of a benchmark's."""

from dataclasses import dataclass
from typing import Any

from fastapi import Response

from collectors.tables.items import Item
from monitor.catalog import BenchmarkFacts
from monitor.items.agreement import AgreementRequest, agreement
from monitor.items.audit import AuditedItem, Summary
from monitor.items.auditing import audit_saved, leading_models
from monitor.items.coverage import CoverageRequest, coverage
from monitor.items.index import Index, places_by_id
from monitor.items.indexing import holdings
from monitor.items.result_files import whole_of
from monitor.items.results import benchmark_of, saved_sets
from monitor.items.searching import NO_EXTRA, SearchRequest, has_extra, search
from monitor.state.current import State
from monitor.state.loading import BY_AUDIT
from monitor.surfaces.errors import Problem
from monitor.surfaces.links import api_address
from monitor.surfaces.pages import Pages, Visit
from monitor.surfaces.parameters import Name, Request
from monitor.surfaces.question import Answer, Question
from monitor.surfaces.replies import Pager

router = Pages()
router.answer("/items/leaders", leading_models, "items/leaders.html")
_SUSPECTS_IN_BRIEF = 25


@dataclass(frozen=True)
class Overview:
    summary: Summary
    suspects: list[tuple[AuditedItem, Item | None]]  # Each with its text, if that is indexed.
    accepted: BenchmarkFacts | None  # If the ceiling in use was accepted from an audit.


@dataclass(frozen=True)
class AuditSection:
    """What `items/audit_section.html` shows. With no saved results, that is nothing."""

    found: Overview | None
    problem: Problem | None
    pager: Pager
    is_paged: bool


def audit_section(visit: Visit[Any], benchmark: str, *, is_paged: bool = False) -> AuditSection:
    """Unless it is paged, only the first few suspects."""
    tried = visit.attempt(lambda: _overview(visit.state, benchmark))
    total = len(tried.answer.suspects) if tried.answer else 0
    pager = visit.pager(total) if is_paged else Pager(total, _SUSPECTS_IN_BRIEF)
    return AuditSection(tried.answer, tried.problem, pager, is_paged)


def _overview(state: State, benchmark: str) -> Overview | None:
    """None if no results are saved for the benchmark."""
    if not (names := [each.name for each in saved_sets(state) if each.benchmark == benchmark]):
        return None
    found = audit_saved(state, names)
    catalog, items = state.catalog, Index.of(state.settings.home).items()
    suites = {suite for suite in {item.suite for item in items} if whole_of(catalog, suite) == benchmark}
    # An id such as 7 is in many suites. Only one with a slash, as in mbpp/7, may come from another.
    items = [item for item in items if item.suite in {*suites, *names} or "/" in item.item_id]
    indexed = {
        item_id: items[place] for item_id, place in places_by_id(items, min(suites, default="")).items()
    }
    suspects = [(one, indexed.get(one.item_id)) for one in found.items(only_suspects=True)]
    facts = catalog.facts(benchmark)
    return Overview(found.summary, suspects, facts if facts.ceiling_by == BY_AUDIT else None)


class _AuditPage(Request):
    benchmark: Name | None = None


@router.page("/items/audit", _AuditPage)
def audit_page(visit: Visit[_AuditPage]) -> Response:
    state, name = visit.state, visit.query.benchmark
    ids = sorted({each.benchmark for each in saved_sets(state)})
    audited = [(id_, state.catalog.facts(id_).name) for id_ in ids]
    benchmark = benchmark_of(state, name) if name else next(iter(ids), "")
    section = audit_section(visit, benchmark, is_paged=True)
    csv = api_address("/items/audit", results=benchmark, format="csv") if section.found else None
    return visit.render_form("items/audit.html", audit=section, audited=audited, benchmark=benchmark, csv=csv)


@router.page("/items", SearchRequest, follows_state=False)
def search_page(visit: Visit[SearchRequest]) -> Response:
    return _with_index(visit, search, "items/search.html")


@router.page("/items/coverage", CoverageRequest, follows_state=False)
def coverage_page(visit: Visit[CoverageRequest]) -> Response:
    """Its one field holds all the facets, with commas between."""
    facets = [part.strip() for text in visit.query.facet for part in text.split(",") if part.strip()]
    visit.query = visit.query.model_copy(update={"facet": facets})
    return _with_index(visit, coverage, "items/coverage.html")


@router.page("/items/agreement", AgreementRequest, follows_state=False)
def agreement_page(visit: Visit[AgreementRequest]) -> Response:
    return _with_index(visit, agreement, "items/agreement.html")


def _with_index(visit: Visit[Any], asked: Question[Any, Answer[Any]], template: str) -> Response:
    """Without the extra or an index, the steps to set them up take the place of the form."""
    if not has_extra():
        return visit.render("items/setup.html", problem=NO_EXTRA)
    # Reading the whole index takes a second, which a question need not wait for.
    indexed = None if visit.is_complete else holdings(visit.state)
    if indexed == []:
        return visit.render("items/setup.html", problem="")
    return visit.render_answer(asked, template, indexed=indexed)

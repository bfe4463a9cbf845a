"""Item search, coverage, agreement and the question audit. The optional extra is loaded on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field, StringConstraints

from monitor.items import audits
from monitor.items import holdings as held
from monitor.items.anchors import Anchors
from monitor.items.audit.agreement import Agreement
from monitor.items.audit.leaders import Leaders
from monitor.items.audit.report import Question, Summary
from monitor.items.reports import Coverage, FacetCoverage, Hit, Holding, SearchResult
from monitor.service import Service
from monitor.web.api.replies import listing, reply
from monitor.web.errors import ParameterError, blaming
from monitor.web.parameters import NAME_RULES, Formatted, Name, Paged, TheService

if TYPE_CHECKING:
    from monitor.items.finding import SearchOptions

# Not cached: the index changes apart from the store.
router = APIRouter(tags=["items"])

# The search states its own limit, in a message that a page shows beside its form.
UseCase = Annotated[str, StringConstraints(pattern=NAME_RULES["pattern"])]

_NO_EXTRA = (
    "Item search is an optional extra. Install it with `pip install 'bhi-monitor[items]'`, or in a checkout "
    "with `./run items --help`, and then index some items with `bhi items index`."
)


@contextmanager
def _extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise HTTPException(501, _NO_EXTRA) from None


@_extra()
def holdings(service: Service) -> list[Holding]:
    import_module("monitor.items.finding")  # The search pages offer no form that cannot work.
    return held.list_holdings(service)


class _Asked(BaseModel):
    judge: bool = Field(True, description="Use the configured endpoint, if there is one.")
    anchors: Anchors = Anchors.EXAMPLES

    def asking(self) -> "SearchOptions":
        from monitor.items.finding import SearchOptions

        return SearchOptions(judge=self.judge, anchors=self.anchors)


class Searching(_Asked):
    k: int = Field(20, ge=1, le=200, description="How many items.")
    closest: bool = Field(False, description="List the nearest items even if none seems related.")

    @_extra()
    def answer(self, service: Service, use_case: str) -> SearchResult:
        from monitor.items import finding as items

        with blaming("q"):
            return items.search(service, use_case, self.k, self.asking(), closest=self.closest)


class Covering(_Asked):
    @_extra()
    def answer(self, service: Service, use_case: str, facets: list[str]) -> Coverage:
        from monitor.items import finding as items

        return items.coverage(service, use_case, facets, asking=self.asking())


class Agreeing(_Asked):
    q: UseCase | None = Field(None, description="A use case, whose nearest items are compared.")
    items: Name | None = Field(None, description="Or `SUITE[:LABEL,…]`, to draw items from.")
    k: int = Field(200, ge=1, le=2000, description="How many items.")
    results: Name | None = Field(None, description="The set of results to prefer.")
    seed: int = Field(0, ge=0, le=2**32)

    @_extra()
    def answer(self, service: Service, trusted: str) -> Agreement:
        from monitor.items import finding as items

        if bool(self.q) == bool(self.items):
            raise ParameterError("q", "give either a use case or `items`, to compare with the trusted set.")
        return items.agreement(
            service,
            trusted,
            use_case=self.q or "",
            selection=self.items or "",
            count=self.k,
            preferred=self.results or "",
            seed=self.seed,
            asking=self.asking(),
        )


class Leading(BaseModel):
    results: list[Name] = Field([], max_length=100, description="Default: every set of results.")
    leaders: int = Field(5, ge=2, le=50)

    def answer(self, service: Service) -> list[Leaders]:
        with blaming("results"):
            return held.leaders(service, self.results, self.leaders)


class _SearchQuery(Searching, Formatted):
    q: UseCase = Field(description="The use case, in plain words.")


class _CoverageQuery(Covering, Formatted):
    q: UseCase = Field(description="The use case. `{}` marks the facet's place.")
    facet: list[Name] = Field(min_length=1, max_length=50, description="Repeatable.")


class _AgreementQuery(Agreeing, Formatted):
    trusted: Name = Field(description="`SUITE[:LABEL,…]`.")


class _LeadersQuery(Leading, Paged):
    pass


class _AuditQuery(Formatted):
    results: list[Name] = Field(
        min_length=1, max_length=100, description="A benchmark, or sets of its results."
    )
    suspects: bool = Field(False, description="List only the suspects.")
    leaders: int = Field(5, ge=2, le=50)
    size: int | None = Field(None, ge=1, le=10**7, description="The shorter test's length. Default: a fifth.")


@dataclass(frozen=True)
class QuestionAudit:
    summary: Summary
    questions: list[Question]


@router.get("/items/search", response_model=SearchResult)
def search_items(request: Request, service: TheService, query: Annotated[_SearchQuery, Query()]) -> Response:
    """The indexed items nearest to a use case. As CSV, a row for each."""
    found = query.answer(service, query.q)
    return reply(request, query, found.hits if query.format == "csv" else found, Hit)


@router.get("/items/coverage", response_model=Coverage)
def item_coverage(
    request: Request, service: TheService, query: Annotated[_CoverageQuery, Query()]
) -> Response:
    """How many items test each facet of a use case. As CSV, a row for each."""
    found = query.answer(service, query.q, query.facet)
    return reply(request, query, found.facets if query.format == "csv" else found, FacetCoverage)


@router.get("/items/agreement", response_model=Agreement)
def item_agreement(
    request: Request, service: TheService, query: Annotated[_AgreementQuery, Query()]
) -> Response:
    """Whether some items rank models as a trusted set does."""
    return reply(request, query, query.answer(service, query.trusted))


@router.get("/items/leaders", response_model=list[Leaders])
def item_leaders(request: Request, service: TheService, query: Annotated[_LeadersQuery, Query()]) -> Response:
    """The share of items that all leading models solve, or none does, and paired tests between them."""
    return listing(request, query, query.answer(service))


@router.get("/items/audit", response_model=QuestionAudit)
def item_audit(request: Request, service: TheService, query: Annotated[_AuditQuery, Query()]) -> Response:
    """The audit of saved per-question results, most suspect first. As CSV, a row for each question."""
    with blaming("results"):
        found = audits.audit_saved(service, query.results, top=query.leaders, size=query.size)
    questions = found.questions(only_suspects=query.suspects)
    return reply(
        request,
        query,
        questions if query.format == "csv" else QuestionAudit(found.summary, questions),
        Question,
    )

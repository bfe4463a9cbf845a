"""What to run, and whether its scores can be believed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, field_validator

from monitor.analysis.fill import Prediction
from monitor.analysis.novelty import Novelty
from monitor.analysis.replacements import Replacement
from monitor.service import Service
from monitor.suites import pool as suites
from monitor.suites.relate import Relation
from monitor.suites.select import METHODS, Pick, Selection
from monitor.validity import questions as validity
from monitor.validity.finding import Finding
from monitor.web.api.benchmarks import BenchmarkName
from monitor.web.api.replies import listing, reply
from monitor.web.caching import CachedRoute
from monitor.web.errors import ParameterError, blaming
from monitor.web.parameters import (
    Costs,
    Formatted,
    InDomain,
    Name,
    Names,
    Paged,
    PopulationParameters,
    Then,
    TheState,
)

router = APIRouter(route_class=CachedRoute, tags=["suites and validity"])


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer(Replacement):
    replaces: str


class _PoolParameters(PopulationParameters, InDomain):
    watched: bool = Field(False, description="Only the benchmarks on the watch list.")
    parts: Name | None = Field(None, description="The subjects or subtasks of this benchmark.")

    def pool(self, service: Service, *benchmark_lists: str) -> suites.Pool:
        """Also checks the names in those of its fields."""
        with blaming(
            "parts" if self.parts else "domain" if self.domain else "watched" if self.watched else None
        ):
            pool = suites.pool_of_store(
                service,
                domain=self.domain,
                watched=self.watched,
                parts=self.parts,
                population=self.population,
            )
        for field in benchmark_lists:
            with blaming(field):
                for name in getattr(self, field):
                    pool.benchmark(name)
        return pool


class SelectParameters(_PoolParameters):
    coverage: float = Field(0.95, gt=0, le=1, description="The correlation with the whole set to reach.")
    method: str = Field(METHODS[0], json_schema_extra={"enum": list(METHODS)})
    require: Names
    exclude: Names
    cost: Costs
    keep_worn: bool | None = Field(None, description="Allow saturated, dormant and superseded benchmarks.")
    keep_private: bool = Field(False, description="Allow private test sets.")

    @field_validator("method")
    @classmethod
    def _known(cls, method: str) -> str:
        if method not in METHODS:
            raise ValueError(f"should be one of {', '.join(METHODS)}")
        return method

    def answer(self, service: Service) -> Selection:
        pool = self.pool(service, "require", "exclude")
        with blaming("cost"):
            costs = {pool.benchmark(name): cost for name, cost in suites.parse_costs(self.cost, "it").items()}
        choices = self.model_dump(
            include={"coverage", "method", "require", "exclude", "keep_worn", "keep_private"}
        )
        return suites.choose_suite(pool, suites.SuiteRequest(**choices, costs=costs))


class RelateParameters(_PoolParameters):
    name: Names
    models: bool = Field(False, description="Relate models instead of benchmarks.")

    def answer(self, service: Service) -> list[Relation]:
        pool = self.pool(service)
        with blaming("name"):
            return suites.relations(pool, self.name, models=self.models)


class PredictParameters(_PoolParameters):
    model: Names
    benchmark: Names

    def answer(self, service: Service) -> list[Prediction]:
        if not self.model and not self.benchmark and not self.parts:
            raise ParameterError("model", "name a model or a benchmark. `bhi suite predict` fills every gap.")
        pool = self.pool(service)
        with blaming("benchmark"):
            benchmarks = [pool.fraction_benchmark(name) for name in self.benchmark]
        with blaming("model" if self.model else "benchmark"):
            return suites.predictions(pool, self.model, benchmarks)


class ReplaceParameters(_PoolParameters):
    benchmark: Names

    def by_benchmark(self, service: Service) -> dict[str, list[Replacement]]:
        return suites.replacements_for(self.pool(service, "benchmark"), self.benchmark)

    def answer(self, service: Service) -> list[Offer]:
        found = self.by_benchmark(service)
        return [Offer(replaces=name, **asdict(offer)) for name, offers in found.items() for offer in offers]


class NoveltyParameters(_PoolParameters):
    items: int | None = Field(None, ge=1, le=10**9, description="Its item count, to tell news from noise.")

    def answer(self, service: Service, benchmark: str) -> Novelty:
        pool = self.pool(service)
        with blaming("benchmark"):
            return suites.novelty_of(pool, benchmark, self.items)


class ValidityParameters(Then, InDomain):
    signal: Name | None = Field(None, description="Such as `contamination` or `narrow_tuning`.")
    all: bool = Field(False, description="Also the measurements that do not stand out.")

    def answer(self, service: Service) -> list[Finding]:
        found = validity.findings(service, self.view, self.domain, leads_only=not self.all)
        return [finding for finding in found if self.signal in (None, finding.signal)]


class _SelectQuery(SelectParameters, Formatted):
    pass


class _RelateQuery(RelateParameters, Paged):
    pass


class _PredictQuery(PredictParameters, Paged):
    pass


class _ReplaceQuery(ReplaceParameters, Paged):
    pass


class _NoveltyQuery(NoveltyParameters, Formatted):
    benchmark: Name


class _Listed(Formatted):
    rows: bool = Field(False, description="The scores behind the findings, in their place.")

    def of(self, found: list[Finding]) -> tuple[Sequence[object], type]:
        """What to send for these findings, and the type of each."""
        if self.rows:
            return validity.rows_of(found), validity.FindingRow
        return validity.without_rows(found) if self.format == "csv" else found, Finding


class _ValidityQuery(ValidityParameters, _Listed, Paged):
    pass


class _OneValidityQuery(Then, _Listed):
    pass


@router.get("/suites/select", response_model=Selection)
def select(request: Request, service: TheState, query: Annotated[_SelectQuery, Query()]) -> Response:
    """The smallest set that ranks models as the whole set does. As CSV, a row for each pick."""
    selection = query.answer(service)
    return reply(request, query, selection.picks if query.format == "csv" else selection, Pick)


@router.get("/suites/relate", response_model=list[Relation])
def relate(request: Request, service: TheState, query: Annotated[_RelateQuery, Query()]) -> Response:
    """The curve that links each pair of benchmarks, or of models, closest first."""
    return listing(request, query, query.answer(service))


@router.get("/suites/predict", response_model=list[Prediction])
def predict(request: Request, service: TheState, query: Annotated[_PredictQuery, Query()]) -> Response:
    """Missing scores with 90% intervals. They are never stored or counted."""
    return listing(request, query, query.answer(service))


@router.get("/suites/replace", response_model=list[Offer])
def replace(request: Request, service: TheState, query: Annotated[_ReplaceQuery, Query()]) -> Response:
    """Healthy benchmarks that measure the most similar thing. By default, for every worn one."""
    return listing(request, query, query.answer(service))


@router.get("/suites/novelty", response_model=Novelty)
def novelty(request: Request, service: TheState, query: Annotated[_NoveltyQuery, Query()]) -> Response:
    """Whether a benchmark adds anything to the others."""
    return reply(request, query, query.answer(service, query.benchmark))


@router.get("/validity", response_model=list[Finding])
def leads(request: Request, service: TheState, query: Annotated[_ValidityQuery, Query()]) -> Response:
    """Leads on contamination, narrow tuning, self-reporting and drift. A lead is not proof."""
    return listing(request, query, *query.of(query.answer(service)))


@router.get("/validity/{benchmark:path}", response_model=validity.Validity)
def benchmark_validity(
    request: Request,
    service: TheState,
    benchmark: BenchmarkName,
    query: Annotated[_OneValidityQuery, Query()],
) -> Response:
    """One benchmark's signals and design checklist. As CSV, a row for each signal."""
    with blaming("benchmark"):
        report = validity.validity_of(service, benchmark, query.view)
    if query.rows or query.format == "csv":
        return reply(request, query, *query.of(report.findings))
    return reply(request, query, report)

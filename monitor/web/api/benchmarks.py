"""Benchmarks: the ranking, one in full, history and the badge."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field

from monitor.benchmarks.history import HistoryPoint, history
from monitor.benchmarks.showing import Shown, show
from monitor.choices import Basis, Every
from monitor.conditions import ADVICE, Advice
from monitor.service import Service
from monitor.state import views as ranking
from monitor.state.standings import Standing
from monitor.web.api import models
from monitor.web.api.replies import listing, reply
from monitor.web.badge import badge
from monitor.web.caching import CachedRoute
from monitor.web.errors import ParameterError, blaming
from monitor.web.parameters import (
    NAME_RULES,
    Day,
    Formatted,
    InDomain,
    Name,
    Paged,
    TheState,
    ViewParameters,
)

router = APIRouter(route_class=CachedRoute, tags=["benchmarks"])

BenchmarkName = Annotated[str, Path(description="Its id, or any of its names.", **NAME_RULES)]

_MOST_HISTORIES = 20
_Verdict = Literal[*ADVICE, Advice, "judged", "all"]  # type: ignore[valid-type]
_Sort = Literal[
    "bhi", "name", "verdict", "domain", "discrimination", "anti_saturation", "impact", "frontier", "progress",
    "leader_separation", "p_saturated_90", "models",
]  # fmt: skip


class Choice(ViewParameters, InDomain):
    q: Name | None = Field(None, description="Words in its id, name or aliases.")
    verdict: _Verdict | None = Field(None, description="A verdict, or the advice that several share.")
    watched: bool | None = None
    sort: _Sort = "bhi"
    order: Literal["asc", "desc"] | None = Field(None, description="Default: words asc, numbers desc.")

    @property
    def descending(self) -> bool:
        return self.order == "desc" if self.order else self.sort not in ("name", "verdict", "domain")

    def rows(self, service: Service) -> list[Standing]:
        """The chosen standings, sorted. Those without the figure to sort by come last."""
        rows = [
            row
            for row in ranking.rank(service, self.view, self.domain)
            if self._has_verdict(row.verdict)
            and self.watched in (None, row.watched)
            and matches(self.q, row.benchmark, row.name, *service.catalog.facts(row.benchmark).aliases)
        ]
        if self.sort == "bhi" and self.descending:
            return rows
        known = [row for row in rows if getattr(row, self.sort) is not None]
        unknown = [row for row in rows if getattr(row, self.sort) is None]
        return sorted(known, key=self._key, reverse=self.descending) + unknown

    def _has_verdict(self, verdict: str) -> bool:
        advice = ADVICE[verdict]
        return self.verdict in (None, "all", verdict, advice) or (
            self.verdict == "judged" and advice != "unjudged"
        )

    def _key(self, row: Standing) -> float | str:
        value: float | str = (
            list(ADVICE).index(row.verdict) if self.sort == "verdict" else getattr(row, self.sort)
        )
        return value.casefold() if isinstance(value, str) else value


def matches(search: str | None, *names: str) -> bool:
    """Whether every word is in one of the names, whatever the case and punctuation."""
    if search is None:
        return True
    text = " ".join(map(_letters, names))
    written = " ".join(names).casefold()
    return all(_letters(word) in text if _letters(word) else word in written for word in search.split())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


class ShowParameters(ViewParameters):
    by: Day | None = Field(None, description="Will it last until this day?")

    def shown(self, service: Service, benchmark: str) -> Shown:
        with blaming("benchmark"):
            ranking.find_standing(service, benchmark, self.view)
        with blaming("by"):
            return show(service, benchmark, self.view, self.by)


class _RankQuery(Choice, Paged):
    pass


class _ShowQuery(ShowParameters, Formatted):
    pass


class _Period(ViewParameters, Paged):
    start: Day | None = Field(None, alias="from")
    to: Day | None = None
    basis: Basis | None = Field(None, description="Default: reconstructed, then recorded.")
    every: Every = Field(Every.DAY, description="A week or month gives its last day.")

    def points(self, service: Service, names: list[str], domain: str | None = None) -> list[HistoryPoint]:
        if self.start and self.to and self.start > self.to:
            raise ParameterError("from", f"{self.start} is after the last day, {self.to}.")
        with blaming("domain" if domain and not names else "benchmark"):
            return history(
                service,
                names,
                domain=domain,
                view=self.view,
                start=self.start,
                end=self.to,
                basis=self.basis,
                every=self.every,
            )


class _Histories(_Period):
    benchmark: list[Name] = Field([], max_length=_MOST_HISTORIES, description="Repeatable. Default: all.")
    domain: Name | None = None


@router.get("/benchmarks", response_model=list[Standing])
def list_benchmarks(request: Request, service: TheState, query: Annotated[_RankQuery, Query()]) -> Response:
    """What `bhi rank` gives: every benchmark, best BHI first."""
    return listing(request, query, query.rows(service))


@router.get("/history", response_model=list[HistoryPoint])
def several_histories(request: Request, service: TheState, query: Annotated[_Histories, Query()]) -> Response:
    """The figures of several benchmarks over time."""
    return listing(request, query, query.points(service, query.benchmark, query.domain))


@router.get("/benchmarks/{benchmark:path}/history", response_model=list[HistoryPoint])
def benchmark_history(
    request: Request, service: TheState, benchmark: BenchmarkName, query: Annotated[_Period, Query()]
) -> Response:
    """What `bhi history` gives: the figures over time, oldest first."""
    return listing(request, query, query.points(service, [benchmark]))


@router.get("/benchmarks/{benchmark:path}/badge.svg", response_class=Response)
def benchmark_badge(
    service: TheState, benchmark: BenchmarkName, query: Annotated[ViewParameters, Query()]
) -> Response:
    """The verdict and BHI as an image, which names any day, evidence or cohort that it is for."""
    with blaming("benchmark"):
        row = ranking.find_standing(service, benchmark, query.view)
    return Response(badge(row, query.view, service.settings), media_type="image/svg+xml")


@router.get("/benchmarks/{benchmark:path}", response_model=models.BenchmarkInFull)
def show_benchmark(
    request: Request, service: TheState, benchmark: BenchmarkName, query: Annotated[_ShowQuery, Query()]
) -> Response:
    """What `bhi show` gives: the verdict in words, then the evidence."""
    return reply(request, query, query.shown(service, benchmark))

"""What happened, and how the sources are doing."""

from datetime import UTC, datetime, time
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from monitor import clock
from monitor.alerts.events import list_events
from monitor.benchmarks.changes import changes
from monitor.catalog import normalise_domain
from monitor.ingest import review
from monitor.ingest.sources import document_report, source_report
from monitor.population import FIELD_NAME, Population
from monitor.records import Record
from monitor.service import Service
from monitor.state.views import find_standing
from monitor.web.api import models
from monitor.web.api.replies import listing
from monitor.web.caching import CachedRoute
from monitor.web.errors import ParameterError, blaming
from monitor.web.parameters import Day, InDomain, Moment, Name, Paged, TheState

router = APIRouter(route_class=CachedRoute, tags=["status"])


class EventChoice(InDomain):
    benchmark: Name | None = None
    condition: Name | None = Field(None, description="Such as `saturated` or `ranked`.")
    since: Day | Moment | None = Field(None, description="A time, or a day from its start.")
    as_of: Day | None = Field(None, description="Only up to the end of this day.")
    cohort: Name | None = Field(None, description="A saved cohort, or `field`: no other's verdicts.")

    def rows(self, service: Service) -> list[Record]:
        since = self.since
        if not isinstance(since, datetime | None):
            since = datetime.combine(since, time.min, UTC)
        found = list_events(service, subject=self._subject(service), since=since)
        with blaming("cohort"):
            service.settings.population(Population(self.cohort))
        return list(filter(self._is_wanted, found))

    def _is_wanted(self, event: Record) -> bool:
        is_verdict = event["about"] in ("benchmark", "cohort")
        return (
            self.condition in (None, event["condition"])
            and (self.as_of is None or event["at"][:10] <= str(self.as_of))
            and (self.domain is None or event["evidence"].get("domain") == normalise_domain(self.domain))
            and (not is_verdict or self.cohort in (None, event["cohort"] or FIELD_NAME))
        )

    def _subject(self, service: Service) -> str | None:
        """The id of the benchmark asked for. A withdrawn one is in no ranking, but has events."""
        if self.benchmark is None or list_events(service, subject=self.benchmark, limit=1):
            return self.benchmark
        with blaming("benchmark"):
            return str(find_standing(service, self.benchmark).benchmark)


class Between(InDomain):
    benchmark: Name | None = None
    since: Moment | None = Field(None, description="Default: a week before `until`.")
    until: Moment | None = Field(None, description="Default: `as_of`, or else now.")
    as_of: Day | None = None

    @property
    def end(self) -> datetime | None:
        return self.until or (clock.end_of(self.as_of) if self.as_of else None)

    def rows(self, service: Service) -> list[Record]:
        if self.since and self.since > (self.end or clock.end_of(clock.today())):
            raise ParameterError("since", "the period starts after it ends.")
        with blaming("benchmark"):
            return changes(service, self.benchmark, self.since, self.end, self.domain)


class _EventsQuery(EventChoice, Paged):
    pass


class _ChangesQuery(Between, Paged):
    pass


@router.get("/events", response_model=list[models.Event])
def events(request: Request, service: TheState, query: Annotated[_EventsQuery, Query()]) -> Response:
    """Conditions that started or ended, newest first."""
    return listing(request, query, query.rows(service))


@router.get("/changes", response_model=list[models.Change])
def list_changes(request: Request, service: TheState, query: Annotated[_ChangesQuery, Query()]) -> Response:
    """What `bhi changes` gives: what moved and why, changes of verdict first."""
    return listing(request, query, query.rows(service))


@router.get("/sources", response_model=list[models.Source])
def sources(request: Request, service: TheState, query: Annotated[Paged, Query()]) -> Response:
    """What `bhi sources` gives: each source's state, licence and credit."""
    return listing(request, query, source_report(service))


@router.get("/documents", response_model=list[models.Document])
def documents(request: Request, service: TheState, query: Annotated[Paged, Query()]) -> Response:
    """The reports that were read, or why they could not be."""
    return listing(request, query, document_report(service))


@router.get("/review", response_model=list[review.Item])
def awaiting_review(request: Request, service: TheState, query: Annotated[Paged, Query()]) -> Response:
    """What waits for a decision with `bhi review`, most pressing first."""
    return listing(request, query, review.waiting(service))

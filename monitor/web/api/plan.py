"""What to run until a day."""

from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field

from monitor import clock
from monitor.service import Service
from monitor.suites.plan import Plan, PlanRequest, Step, plan
from monitor.suites.plan_export import export_plan
from monitor.suites.pool import parse_costs
from monitor.web.api.replies import reply
from monitor.web.caching import CachedRoute
from monitor.web.errors import blaming
from monitor.web.parameters import Costs, Day, Formatted, Name, Names, PopulationParameters, TheState

router = APIRouter(route_class=CachedRoute, tags=["suites and validity"])

_HALF_A_YEAR = timedelta(182)


class PlanParameters(PopulationParameters):
    until: Day | None = Field(None, description="Default: in half a year.")
    running: Names
    budget: float | None = Field(None, gt=0, allow_inf_nan=False, description="Without costs, a count.")
    cost: Costs
    domain: Name | None = None

    def answer(self, service: Service) -> Plan:
        with blaming("cost"):
            costs = parse_costs(self.cost, "it")
        request = PlanRequest(
            until=self.until or clock.today() + _HALF_A_YEAR,
            population=self.population,
            domain=self.domain,
            running=self.running,
            budget=self.budget,
            costs=costs,
        )
        return plan(service, request)


class _PlanQuery(PlanParameters):
    model_config = ConfigDict(extra="forbid")

    format: Literal["json", "csv", "markdown", "lm-eval", "inspect"] = "json"


@router.get("/plan", response_model=Plan)
def show_plan(request: Request, service: TheState, query: Annotated[_PlanQuery, Query()]) -> Response:
    """What `bhi plan` gives, with its notes. As CSV, a row for each benchmark."""
    made, kind = query.answer(service), query.format
    if kind == "json" or kind == "csv":
        return reply(request, Formatted(format=kind), made if kind == "json" else made.steps, Step)
    return Response(export_plan(made, kind).text, media_type="text/plain")

"""The parameters that pages and API routes share."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any, Literal

from fastapi import Depends, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from collectors.rows import MAX_NAME_LENGTH
from monitor import clock
from monitor.choices import Scope
from monitor.errors import UserError
from monitor.population import FIELD, Population, parse_params
from monitor.service import Service
from monitor.state.views import View, Window, parse_window

API = "/api/v1"
LONGEST_PAGE = 50_000


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def _read_by(parse: Callable[[str, str], object]) -> BeforeValidator:
    """The same spellings as on the command line."""

    def read(value: object) -> object:
        try:
            return parse(value, "it") if isinstance(value, str) else value
        except UserError as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(read)


TheService = Annotated[Service, Depends(_service)]
Day = Annotated[date, _read_by(clock.parse_day)]
Moment = Annotated[datetime, _read_by(clock.parse_moment)]
# Twice the longest printed name, since an id can grow as it is resolved.
NAME_RULES: dict[str, Any] = {"max_length": 2 * MAX_NAME_LENGTH, "pattern": r"^[^\x00]*[^\x00\s][^\x00]*$"}
Name = Annotated[str, StringConstraints(**NAME_RULES)]
Names = Annotated[list[Name], Field(default_factory=list, max_length=100, description="Repeatable.")]
Costs = Annotated[
    list[Name], Field(default_factory=list, max_length=500, description="`BENCHMARK=COST`. Repeatable.")
]


def _checked_range(text: str, option: str) -> str:
    parse_params(text, option)
    return text


class PopulationParameters(BaseModel):
    params: Annotated[str, _read_by(_checked_range)] | None = Field(
        None, description="Only models of this size: `LOW..HIGH`, in billions of parameters."
    )
    open: bool = Field(False, description="Only models with open weights.")
    own: bool = Field(False, description="Only your own models.")
    cohort: Name | None = Field(None, description="A saved cohort, or `field`. Default: the default cohort.")

    @property
    def population(self) -> Population:
        params = None if self.params is None else parse_params(self.params, "params")
        return Population(self.cohort, params, self.open, self.own)


class Then(BaseModel):
    as_of: Day | None = Field(None, description="Reconstruct that day from today's knowledge.")
    known_at: Moment | None = Field(None, description="Use only what had been seen by this time or day.")
    window: Annotated[Window, _read_by(parse_window)] | None = Field(
        None, description="How recent BHI's models are: days, or `all`."
    )
    evidence: Scope = Field(Scope.ALL, description="Whose scores count.")

    @property
    def view(self) -> View:
        return view_of(self)


class ViewParameters(Then, PopulationParameters):
    pass


class InDomain(BaseModel):
    domain: Name | None = Field(None, description="Only the benchmarks of this domain.")


def view_of(query: BaseModel) -> View:
    """The view that a query asks for. One without a cohort's parameters is about the field."""
    population = query.population if isinstance(query, PopulationParameters) else FIELD
    if not isinstance(query, Then):
        return View(population=population)
    # A date picker left on today asks for nothing special.
    as_of = None if query.as_of == clock.today() and not query.known_at else query.as_of
    return View(as_of, query.known_at, query.window, query.evidence, population)


class Formatted(BaseModel):
    """For API routes. A misspelt parameter is refused, or it would silently give the wrong answer."""

    model_config = ConfigDict(extra="forbid")

    format: Literal["json", "csv"] = "json"


class Paged(Formatted):
    limit: int = Field(LONGEST_PAGE, ge=1, le=LONGEST_PAGE)
    offset: int = Field(0, ge=0, le=10**9)


class Form(BaseModel):
    """For pages. A field that was left empty counts as not given."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        def filled(value: object) -> bool:
            return not isinstance(value, str) or bool(value.strip())

        return {
            name: list(filter(filled, value)) if isinstance(value, list) else value
            for name, value in given.items()
            if filled(value)
        }


def _state(request: Request) -> Any:
    return request.app.state.service.state()


TheState = Annotated[Any, Depends(_state)]

"""Request models: the parameters that questions share, and the one way in which every surface reads them."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from math import inf
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SkipValidation,
    StringConstraints,
    ValidationError,
)

from collectors.rows import MAX_NAME_LENGTH
from collectors.tables.options import Scale
from monitor import clock
from monitor.errors import UserError
from monitor.population import FIELD, Population, Scope, parse_params
from monitor.state.views import View, Window, parse_window

_PLAINER = {
    "extra_forbidden": "there is no such parameter",
    "missing": "it is required",
    "string_pattern_mismatch": "it cannot be empty, and must hold text without control characters",
}


class InvalidRequestError(UserError):
    """Values that cannot be used."""

    def __init__(self, complaints: Mapping[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {text}." for name, text in complaints.items()))
        self.complaints = complaints  # By parameter.


class NotAskedError(InvalidRequestError):
    """Only what is needed is missing, as in a form that has not been filled in yet."""


@dataclass(frozen=True)
class InCommand:
    """How a command takes a parameter, where that is not `--the-name`."""

    flag: str = ""
    metavar: str = ""
    argument: bool = False  # By its position.
    only: bool = (
        False  # No route or page takes it, since it reaches this machine's files or changes the store.
    )


def argument(metavar: str) -> InCommand:
    return InCommand(metavar=metavar, argument=True)


COMMAND_ONLY = InCommand(only=True)


@dataclass(frozen=True)
class Parameter:
    """A request's field, as the adapters need it."""

    name: str  # In an address.
    schema: dict[str, Any]  # Its JSON schema, for one value.
    description: str
    default: Any
    is_required: bool
    is_list: bool
    in_command: InCommand

    @property
    def flag(self) -> str:
        return self.in_command.flag or f"--{self.name.replace('_', '-')}"


class Request(BaseModel):
    """A misspelt parameter is refused, or it would silently give the wrong answer."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, validate_by_name=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def read(cls, given: Mapping[str, Any], *, in_python: bool = False) -> Self:
        """From values as users write them, under the names that an address has, or else the fields' own."""
        try:
            return cls.model_validate(given, by_name=in_python, by_alias=not in_python)
        except ValidationError as error:
            found = error.errors()
        complaints = {str(one["loc"][0]): _PLAINER.get(one["type"]) or _reworded(one["msg"]) for one in found}
        kind = NotAskedError if all(one["type"] == "missing" for one in found) else InvalidRequestError
        raise kind(complaints)

    @classmethod
    @cache
    def parameters(cls) -> list[Parameter]:
        """Its arguments in order; then its own options, before those that it inherits."""
        whole, found = cls.model_json_schema(), []
        own_first = [name for base in cls.__mro__ for name in vars(base).get("__annotations__", ())]
        for key, field in sorted(cls.model_fields.items(), key=lambda one: own_first.index(one[0])):
            name = field.alias or key
            schema = whole["properties"][name]
            in_command = next((one for one in field.metadata if isinstance(one, InCommand)), InCommand())
            found.append(
                Parameter(
                    name=name,
                    schema=_of_one_value(schema, whole.get("$defs", {})),
                    description=field.description or "",
                    default=schema.get("default"),
                    is_required=field.is_required(),
                    is_list=schema.get("type") == "array",
                    in_command=in_command,
                )
            )
        order = [field.alias or key for key, field in cls.model_fields.items()]
        return sorted(found, key=lambda one: order.index(one.name) if one.in_command.argument else len(order))

    def as_options(self) -> list[str]:
        """What gives a command the same values."""
        given, parts = self.given(), []
        for one in (one for one in self.parameters() if one.name in given):
            on, _, off = one.flag.partition("/")
            for value in given[one.name] if one.is_list else [given[one.name]]:
                parts += [on if value else off] if isinstance(value, bool) else [on, str(value)]
        return parts

    @classmethod
    def part_of(cls, other: "Request", **changed: Any) -> Self:
        """With the values of those parameters that the other request shares with this one."""
        return cls.model_construct(
            **{name: value for name, value in other if name in cls.model_fields} | changed
        )

    def given(self) -> dict[str, Any]:
        """The values that are not the defaults, as `read` takes them."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    @property
    def population(self) -> Population:
        return FIELD

    @property
    def view(self) -> View:
        return View(population=self.population)


def _reworded(message: str) -> str:
    return re.sub(r"^(Value error, |Input )", "", message).rstrip(".")


def _of_one_value(schema: dict[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    """Without null, the list around it and references. A choice of several types is text."""
    kinds = [one for one in schema.get("anyOf", [schema.get("items", schema)]) if one.get("type") != "null"]
    kinds = [definitions[one["$ref"].rpartition("/")[2]] if "$ref" in one else one for one in kinds]
    inner = {"type": "string"} if kinds[1:] else kinds[0]
    return {key: value for key, value in inner.items() if key not in ("title", "description", "default")}


def _read_by(parse: Callable[[str], object]) -> BeforeValidator:
    return BeforeValidator(lambda value: None if value is None else parse(str(value)))


def _checked_sizes(text: str) -> str:
    parse_params(text)
    return text


def _checked_cost(text: str) -> str:
    name, _, number = text.rpartition("=")
    with suppress(ValueError):
        if name.strip() and 0 < float(number) < inf:
            return text
    raise ValueError(f"it needs a benchmark and a number above 0, as in mmlu=12.5, not {text!r}")


def costs_by_name(costs: list[str]) -> dict[str, float]:
    return {name.strip(): float(number) for name, _, number in (text.rpartition("=") for text in costs)}


Day = Annotated[date, _read_by(clock.parse_day)]
Moment = Annotated[datetime, _read_by(clock.parse_moment)]
Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")]
# Twice the longest printed name, since an id can grow as it is resolved.
Name = Annotated[Text, StringConstraints(max_length=2 * MAX_NAME_LENGTH)]
# A script may pass an empty variable for a choice that it does not make.
NameOrBlank = Annotated[Name | None, BeforeValidator(lambda given: None if given == "" else given)]
Place = SkipValidation[str]  # A file's name need not be valid text.
Benchmark = Annotated[Name, argument("BENCHMARK"), Field(description="Its id, or any of its names.")]
Running = Annotated[list[Name], InCommand(metavar="BENCHMARK"), Field(description="One that you run now.")]
Costs = Annotated[
    list[Annotated[Name, AfterValidator(_checked_cost)]],
    InCommand(metavar="BENCHMARK=COST"),
    Field(description="`BENCHMARK=COST`, in any one unit."),
]


class ForCohort(Request):
    params: Annotated[Annotated[str, _read_by(_checked_sizes)] | None, InCommand(metavar="SIZE")] = Field(
        None, description="Only models of this size, in billions: `1..4`, `<8`, or `7` give or take 25%."
    )
    open: bool = Field(False, description="Only models with open weights.")
    base: bool = Field(False, description="Only base models, which have had no instruction tuning.")
    own: bool = Field(False, description="Only your own models.")
    cohort: Name | None = Field(None, description="A saved cohort, or `field`. Default: the default cohort.")

    @property
    def population(self) -> Population:
        params = None if self.params is None else parse_params(self.params)
        return Population(self.cohort, params, self.open, self.own, base=self.base)


class OfDayAndEvidence(Request):
    as_of: Day | None = Field(None, description="Reconstruct that day from today's knowledge.")
    known_at: Moment | None = Field(None, description="Use only what had been seen by this time or day.")
    window: Annotated[
        Annotated[Window, _read_by(parse_window)] | None,
        InCommand(metavar="DAYS|all"),
    ] = Field(None, description="How recent BHI's models are: days, or `all`.")
    evidence: Scope = Field(Scope.ALL, description="Whose scores count.")

    @property
    def view(self) -> View:
        as_of = None if self.as_of == clock.today() and not self.known_at else self.as_of
        return View(as_of, self.known_at, self.window, self.evidence, self.population)


class InView(OfDayAndEvidence, ForCohort):
    """Any day, window, evidence and cohort."""


class InDomain(Request):
    domain: NameOrBlank = Field(None, description="Only the benchmarks of this domain, such as coding.")


def _checked_column(pair: str) -> str:
    if not all(part.strip() for part in pair.partition("=")):
        raise ValueError(f"it takes OURS=THEIRS, such as score=acc, and not {pair!r}")
    return pair


ColumnPairs = list[Annotated[Name, AfterValidator(_checked_column)]]


def column_mapping(pairs: ColumnPairs) -> dict[str, str]:
    return {ours.strip(): theirs.strip() for ours, _, theirs in (pair.partition("=") for pair in pairs)}


class FromFile(Request):
    file: Annotated[Path | None, InCommand(metavar="TABLE", only=True)] = Field(
        None, description="Use this table instead of the store."
    )
    scale: Annotated[Scale | None, COMMAND_ONLY] = Field(
        None, description="The file's unit. Default: judged from the file."
    )
    column: Annotated[ColumnPairs, InCommand(metavar="OURS=THEIRS", only=True)] = Field(
        [], description="The heading of a column of the file, such as `score=acc`."
    )
    encoding: Annotated[NameOrBlank, COMMAND_ONLY] = Field(
        None, description="The file's encoding, such as cp1250. Default: detected."
    )

"""What the top of a page says about the view: which parts of it the page follows, and which it cannot."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from monitor.errors import UserError
from monitor.population import FIELD_NAME
from monitor.service import Service
from monitor.state.views import NOW, View, rank
from monitor.web.pages.links import VIEW_PARAMETERS
from monitor.web.parameters import PopulationParameters, view_of

_PARTS = {
    "as_of": "the day",
    "known_at": "the day",
    "window": "the window",
    "evidence": "the evidence",
    "domain": "the domain",
    **dict.fromkeys(PopulationParameters.model_fields, "the cohort"),
}


@dataclass(frozen=True)
class Picker:
    follows: Collection[str]  # The parameters that the page has a field for, or obeys.
    cohorts: list[tuple[str, str]]  # Each value and its label.
    domains: list[str]
    view: View = NOW
    population: str = ""  # Under a cohort: its models, and how many were left out.
    ignored: tuple[str, ...] = ()  # In words.


def picker_for(service: Service, query: BaseModel, chosen: Mapping[str, str]) -> Picker:
    """A page follows the parameters that its query has."""
    follows = [name for name in VIEW_PARAMETERS if name in type(query).model_fields]
    wanted = [*chosen, *(["cohort"] if service.settings.default_cohort else [])]
    if chosen.get("cohort") == FIELD_NAME:
        wanted = [name for name in wanted if name != "cohort"]
    ignored = tuple(dict.fromkeys(_PARTS[name] for name in wanted if name not in follows))
    domains = {row.domain for row in rank(service)} if "domain" in follows else set()
    view = view_of(query)
    return Picker(
        follows,
        _cohorts(service)
        if isinstance(query, PopulationParameters)
        else [("", "All"), *_saved(service).items()],
        sorted(filter(None, {*domains, chosen.get("domain")})),
        view,
        _population(service, view),
        ignored,
    )


def picker_for_error(service: Service, chosen: Mapping[str, str]) -> Picker:
    """Offers another view if one was chosen. It does not read the store, which may be what failed."""
    domains = [chosen["domain"]] if "domain" in chosen else []
    follows = [name for name in VIEW_PARAMETERS if domains or name != "domain"]
    return Picker(follows if chosen or service.settings.default_cohort else [], _cohorts(service), domains)


def _saved(service: Service) -> dict[str, str]:
    return {FIELD_NAME: "The field", **{name: name for name in service.settings.cohorts}}


def _cohorts(service: Service) -> list[tuple[str, str]]:
    """The default comes first, and needs no parameter."""
    default = service.settings.default_cohort or FIELD_NAME
    labels = _saved(service)
    return [("", labels.pop(default)), *labels.items()]


def _population(service: Service, view: View) -> str:
    try:
        rows = rank(service, view) if service.settings.population(view.population).is_cohort else []
    except UserError:  # The page gives the reason in place of its answer.
        return ""
    return rows[0].background.population if rows else ""

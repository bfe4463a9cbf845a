"""What the top of a page says about the view: which parts of it the page follows, and which it cannot."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from monitor.errors import UserError
from monitor.population import FIELD_NAME
from monitor.settings import Settings
from monitor.state.current import State
from monitor.state.views import NOW, View, cohort_in_words, rank
from monitor.surfaces.links import VIEW_PARAMETERS
from monitor.surfaces.parameters import ForCohort, Request

_PARTS = {
    "as_of": "the day",
    "known_at": "the day",
    "window": "the window",
    "evidence": "the evidence",
    "domain": "the domain",
    **dict.fromkeys(ForCohort.model_fields, "the cohort"),
}


@dataclass(frozen=True)
class Picker:
    follows: Collection[str]  # The parameters that the page has a field for, or obeys.
    cohorts: list[tuple[str, str]]  # Each value and its label.
    domains: list[str]
    view: View = NOW
    population: str = ""  # Under a cohort: its models, and how many were left out.
    ignored: tuple[str, ...] = ()  # In words.


def picker_for(state: State, query: Request, chosen: Mapping[str, str]) -> Picker:
    """A page follows the parameters that its query has."""
    settings = state.settings
    follows = [name for name in VIEW_PARAMETERS if name in type(query).model_fields]
    wanted = [*chosen, *(["cohort"] if settings.default_cohort else [])]
    if chosen.get("cohort") == FIELD_NAME:
        wanted = [name for name in wanted if name != "cohort"]
    ignored = tuple(dict.fromkeys(_PARTS[name] for name in wanted if name not in follows))
    cohorts = _cohorts(settings) if isinstance(query, ForCohort) else [("", "All"), *_saved(settings).items()]
    domains = {row.domain for row in rank(state)} if "domain" in follows else set()
    population = ""
    with suppress(UserError):  # The page gives the reason in place of its answer.
        population = cohort_in_words(state, query.view)
    named_domains = sorted(filter(None, {*domains, chosen.get("domain")}))
    return Picker(follows, cohorts, named_domains, query.view, population, ignored)


def picker_for_error(settings: Settings, chosen: Mapping[str, str]) -> Picker:
    """Offers another view if one was chosen. It does not read the store, which may be what failed."""
    domains = [chosen["domain"]] if "domain" in chosen else []
    follows = [name for name in VIEW_PARAMETERS if domains or name != "domain"]
    return Picker(follows if chosen or settings.default_cohort else [], _cohorts(settings), domains)


def _saved(settings: Settings) -> dict[str, str]:
    return {FIELD_NAME: "The field", **{name: name for name in settings.cohorts}}


def _cohorts(settings: Settings) -> list[tuple[str, str]]:
    """The default comes first, and needs no parameter."""
    default = settings.default_cohort or FIELD_NAME
    labels = _saved(settings)
    return [("", labels.pop(default)), *labels.items()]

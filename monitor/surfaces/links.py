"""The view in a page (day, evidence, domain and cohort): the links that carry it, and its picker."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from fastapi import Request

from monitor import clock
from monitor.errors import UserError
from monitor.population import FIELD_NAME, Scope
from monitor.settings import Settings
from monitor.state.current import State
from monitor.state.views import NOW, View, cohort_in_words, rank
from monitor.surfaces import parameters
from monitor.surfaces.assets import asset_address
from monitor.surfaces.parameters import ForCohort, InView, Parameter
from monitor.surfaces.replies import API
from monitor.surfaces.sub_path import route_path

VIEW_PARAMETERS = (*InView.model_fields, "domain")
NO_COHORT = dict.fromkeys(ForCohort.model_fields)
_PARTS = {
    "as_of": "the day",
    "known_at": "the day",
    "window": "the window",
    "evidence": "the evidence",
    "domain": "the domain",
    **dict.fromkeys(ForCohort.model_fields, "the cohort"),
}


class Links:
    """All but `at` and `asset` keep the view."""

    def __init__(
        self, request: Request, refused: Collection[str] = (), taken: Iterable[Parameter] = ()
    ) -> None:
        self._root, self._path = quote(request.scope.get("root_path", "")), quote(route_path(request.scope))
        asked = request.query_params
        # Defaults are left out. Today is one, and an address that named it would go stale.
        usual = {one.name: str(one.default) for one in taken if one.default is not None}
        usual |= {"evidence": Scope.ALL, "as_of": "" if asked.get("known_at") else str(clock.today())}
        self.given = [
            (name, value)
            for name, value in asked.multi_items()
            if value.strip() and value != usual.get(name) and name not in refused
        ]
        self.view = {name: value for name, value in self.given if name in VIEW_PARAMETERS}

    def at(self, path: str) -> str:
        """The address of one of the service's own paths, under any sub-path that it is served at."""
        return self._root + path

    def asset(self, name: str) -> str:
        return self.at(asset_address(name))

    def to(self, path: str, **parameters: object) -> str:
        return self.at(address(path, **{**self.view, **parameters}))

    def benchmark(self, benchmark: str, **parameters: object) -> str:
        return self.to(f"/benchmarks/{quote(benchmark, safe='')}", **parameters)

    def model(self, model: str) -> str:
        return self.to(f"/models/{quote(model, safe='')}")

    def validity(self, benchmark: str) -> str:
        return self.to(f"/validity/{quote(benchmark, safe='')}")

    def here(self, **changed: object) -> str:
        """This page with other parameters, from its first rows unless `page` is among them."""
        kept: dict[str, list[str]] = {}
        for name, value in self.given:
            kept.setdefault(name, []).append(value)
        return self.at(address(self._path, **{**kept, "page": None, **changed}))

    def instead(self, typed: str, name: str) -> str:
        """This page with the name in place of what was typed, at the end of its path or as a value."""
        path, alone = self._path, re.compile(rf"^{re.escape(typed)}(?=\s*=|$)")  # A cost is NAME=NUMBER.
        if path.endswith(f"/{quote(typed)}"):
            path = path.removesuffix(quote(typed)) + quote(name, safe="")
        given = [
            (key, value if key in self.view else alone.sub(lambda _: name, value))
            for key, value in self.given
        ]
        return self.at(f"{path}?{urlencode(given)}".removesuffix("?"))

    def without_view(self) -> str:
        """This page as it is by default. `by` goes too, since it may lie before today."""
        return self.here(**dict.fromkeys([*VIEW_PARAMETERS, "by"]))


def address(path: str, /, **parameters: object) -> str:
    given = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in parameters.items()
        if value is not None
    }
    query = urlencode(given, doseq=True)
    return f"{path}?{query}" if query else path


def api_address(route: str, query: parameters.Request | None = None, /, **changed: object) -> str:
    """The API's route for what a page shows. A `{name}` in the route takes that parameter."""
    given = (query.given() if query else {}) | changed
    path = re.sub(r"{(\w+)}", lambda name: quote(str(given.pop(name[1]))), route)
    return address(API + path, **given)


@dataclass(frozen=True)
class Picker:
    follows: Collection[str]  # The parameters that the page has a field for, or obeys.
    cohorts: list[tuple[str, str]]  # Each value and its label.
    domains: list[str]
    view: View = NOW
    population: str = ""  # Under a cohort: its models, and how many were left out.
    ignored: tuple[str, ...] = ()  # In words.


def picker_for(state: State, query: parameters.Request, chosen: Mapping[str, str]) -> Picker:
    """A page follows the parameters that its query has."""
    settings = state.settings
    follows = [name for name in VIEW_PARAMETERS if name in type(query).model_fields]
    wanted = [*chosen, *(["cohort"] if settings.default_cohort else [])]
    if chosen.get("cohort") == FIELD_NAME:
        wanted = [name for name in wanted if name != "cohort"]
    applied = [name for name in follows if name != "domain" or getattr(query, name)]
    ignored = tuple(dict.fromkeys(_PARTS[name] for name in wanted if name not in applied))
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

"""The addresses in a page. They carry the view: the day, evidence, domain and cohort that were chosen."""

import re
from collections.abc import Collection
from urllib.parse import quote, urlencode

from fastapi import Request

from monitor import clock
from monitor.choices import Scope
from monitor.surfaces import parameters
from monitor.surfaces.assets import asset_address
from monitor.surfaces.parameters import ForCohort, InView
from monitor.surfaces.replies import API
from monitor.surfaces.sub_path import route_path

VIEW_PARAMETERS = (*InView.model_fields, "domain")
NO_COHORT = dict.fromkeys(ForCohort.model_fields)


class Links:
    """All but `at` and `asset` keep the view."""

    def __init__(self, request: Request, refused: Collection[str] = ()) -> None:
        self._root, self._path = quote(request.scope.get("root_path", "")), quote(route_path(request.scope))
        asked = request.query_params
        # A picker that was left as it came sends these, and an address with today's date would go stale.
        usual = {"evidence": Scope.ALL, "as_of": None if asked.get("known_at") else str(clock.today())}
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

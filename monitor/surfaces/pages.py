"""Pages, rendered on the server. They work without scripts, except for the charts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import Any, Generic, NamedTuple, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import Field, create_model

from monitor import clock
from monitor.catalog import normalise_domain
from monitor.errors import UserError
from monitor.ingest.sources import Credit, credits_for
from monitor.state.standings import Standing
from monitor.state.views import rank
from monitor.store import StoreError
from monitor.surfaces import parameters
from monitor.surfaces.assets import map_style_ids
from monitor.surfaces.errors import Problem, problem_of
from monitor.surfaces.links import NO_COHORT, Links, Picker, api_address, picker_for, picker_for_error
from monitor.surfaces.parameters import InvalidRequestError, NotAskedError
from monitor.surfaces.question import Answer, Question
from monitor.surfaces.replies import Pager, WebContext, once_per_state, values_in
from monitor.surfaces.sub_path import route_path
from monitor.surfaces.templates import templates

R = TypeVar("R", bound=parameters.Request)
Q = TypeVar("Q", bound=parameters.Request)
T = TypeVar("T")


class RefusedValue(NamedTuple):
    typed: str
    why: str


class _PageNumber(parameters.Request):
    page: int = Field(1, ge=1, le=10**6)


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """A result, or why there is none."""

    answer: T | None = None
    problem: Problem | None = None
    status: int = 200


@cache
def _with_nothing_required(model: type[R]) -> type[R]:
    """For a form that has not been filled in yet."""
    required = [(one, model.model_fields[one.name]) for one in model.parameters() if one.is_required]
    fields: dict[str, Any] = {
        one.name: (field.rebuild_annotation(), [] if one.is_list else None) for one, field in required
    }
    return create_model(model.__name__, __base__=model, **fields)


class Visit(Generic[R]):
    """One request for a page. A value that cannot be used is left out, and the page says so."""

    def __init__(self, request: Request, model: type[R]) -> None:
        self.request, self.context = request, WebContext(request.app.state.service, "page")
        self.state, self.refused = self.context.state, dict[str, RefusedValue]()
        self.query: R = self._read(_with_nothing_required(model))
        self.is_complete = all(getattr(self.query, one.name) for one in model.parameters() if one.is_required)
        self._page = self._read(_PageNumber).page
        self.links = Links(request, self.refused, model.parameters())
        if self._names_what_the_domain_lacks():
            self.query = self.query.model_copy(update={"domain": None})

    def _names_what_the_domain_lacks(self) -> bool:
        """A domain travels from page to page, and must not hide the answer about another's benchmark."""
        asked = dict(self.query)
        if not asked.get("domain"):
            return False
        named, catalog = asked.get("benchmark") or [], self.state.catalog
        return bool(asked.get("parts")) or any(
            catalog.facts(catalog.resolve(name).id).domain != normalise_domain(asked["domain"])
            for name in ([named] if isinstance(named, str) else named)
        )

    def _read(self, model: type[Q]) -> Q:
        """An address may also hold the parameters of other pages, and fields that were left empty."""
        found, given = values_in(self.request, model.parameters()), {}
        for one in (one for one in model.parameters() if one.name in found):
            value = found[one.name]
            if one.name in self.request.path_params:
                given[one.name] = value
            elif (
                filled := [text for text in value if text.strip()] if one.is_list else value.strip() and value
            ):
                given[one.name] = filled
        try:
            return model.read(given)
        except InvalidRequestError as error:
            if error.complaints.keys() & self.request.path_params.keys():
                raise
            for name, why in error.complaints.items():
                self.refused[name] = RefusedValue(self.request.query_params[name], why)
        return model.read({name: value for name, value in given.items() if name not in self.refused})

    def attempt(self, ask: Callable[[], T]) -> Outcome[T]:
        try:
            return Outcome(ask())
        except NotAskedError:
            return Outcome()
        except StoreError:
            raise
        except UserError as error:
            problem = problem_of(self.request, error)
            return Outcome(None, problem, problem.status)

    def pager(self, total: int, size: int = 100) -> Pager:
        """A number past the end gives the last page."""
        return Pager(total, size, size * min(self._page - 1, max(total - 1, 0) // size))

    def credits(self, rows: Iterable[Standing]) -> list[Credit]:
        return credits_for(self.state.settings, (name for row in rows for name in row.background.sources))

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        """The picker offers the parts of the view that the query has parameters for."""
        query, links = values.setdefault("query", self.query), self.links
        values |= {
            "links": links,
            "refused": self.refused,
            "picker": picker_for(self.state, query, links.view),
        }
        return _rendered(self.request, template, 422 if self.refused else status, **values)

    def render_answer(
        self,
        question: Question[R, Answer[Any]],
        template: str,
        more: "Callable[[Visit[R], Answer[Any]], Mapping[str, Any]] | None" = None,
        **values: Any,
    ) -> Response:
        """A form above its answer. When the question is refused, the form stays and the page says why.

        `more` gives what else the template needs when there is an answer.
        """
        found = self.attempt(lambda: question(self.context, self.query) if self.is_complete else None)
        shown: dict[str, Any] = {"answer": found.answer, "problem": found.problem}
        if answer := found.answer:
            pager, csv = (
                self.pager(len(answer.rows)),
                api_address(question.routes[0], self.query, format="csv"),
            )
            shown |= {"pager": pager, "rows": pager.of(answer.rows), "summary": answer.summary, "csv": csv}
            shown |= more(self, answer) if more else {}
        # With nothing asked, a refusal only says that the store is still empty.
        return self.render_form(
            template, found.status if self.request.query_params else 200, **values | shown
        )

    def render_form(self, template: str, status: int = 200, **values: Any) -> Response:
        """For a template that extends answer.html."""
        ranked = self.attempt(lambda: rank(self.state, self.query.view)).answer or []
        known, credits = {row.benchmark: row for row in ranked}, self.credits(rank(self.state))
        return self.render(
            template, status, **{"answer": None, "problem": "", "known": known, "credits": credits} | values
        )


Page = Callable[[Visit[R]], Response]


class Pages(APIRouter):
    """A feature's pages, and any other routes of its own."""

    def page(self, path: str, model: type[R], *, follows_state: bool = True) -> Callable[[Page[R]], Page[R]]:
        def add(render: Page[R]) -> Page[R]:
            def endpoint(request: Request) -> Response:
                visit = Visit(request, model)
                # A form sends all its fields. The address that a reader shares has only what was chosen.
                if not visit.refused and visit.links.given != request.query_params.multi_items():
                    return RedirectResponse(visit.links.here(page=dict(visit.links.given).get("page")))
                return (
                    once_per_state(request, visit.state, lambda: render(visit))
                    if follows_state
                    else render(visit)
                )

            self.add_api_route(path.replace("}", ":path}"), endpoint, include_in_schema=False)
            return render

        return add

    def answer(
        self, path: str, question: Question[R, Answer[Any]], template: str, *more: Any, **values: Any
    ) -> None:
        """A page that is `Visit.render_answer` and nothing else."""
        add = self.page(path, question.request, follows_state=question.follows_state)
        add(lambda visit: visit.render_answer(question, template, *more, **values))


def error_page(request: Request, problem: Problem) -> Response:
    title = "That cannot be shown" if problem.status == 422 else HTTPStatus(problem.status).phrase
    picker = picker_for_error(request.app.state.service.settings, Links(request).view)
    return _rendered(request, "error.html", problem.status, title=title, problem=problem, picker=picker)


def plain_page(request: Request, template: str, **values: Any) -> Response:
    """One that needs no store."""
    return _rendered(request, template, 200, picker=Picker([], [], []), **values)


def _rendered(request: Request, template: str, status: int, **values: Any) -> Response:
    shared = {
        "links": Links(request),
        "path": route_path(request.scope),
        "simulated": request.app.state.service.settings.simulated,
        "today": clock.today(),
        "api_address": api_address,
        "map_style_ids": map_style_ids,
        "NO_COHORT": NO_COHORT,
        "csv": None,
        "credits": [],
        "refused": {},
    }
    return HTMLResponse(templates.get_template(template).render(shared | values), status)

"""Pages that are a form above its answer. When the service declines, the form stays and the page says why."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel

from monitor.errors import NotFoundError, UserError
from monitor.state.views import rank
from monitor.store import StoreError
from monitor.web.pages.links import csv_address
from monitor.web.pages.rendering import Leaf, all_credits, render
from monitor.web.parameters import view_of

T = TypeVar("T")


@dataclass(frozen=True)
class Attempt(Generic[T]):
    answer: T | None = None
    problem: str = ""
    status: int = 200


def attempt(ask: Callable[[], T]) -> Attempt[T]:
    try:
        return Attempt(ask())
    except StoreError:
        raise
    except UserError as error:
        return Attempt(problem=str(error), status=404 if isinstance(error, NotFoundError) else 422)


def render_answer(
    request: Request, route: str, query: BaseModel, ask: Callable[[], object], **context: object
) -> Response:
    """`route` names both the template and the API's route. `ask` gives None until the form is filled in."""
    service, found = request.app.state.service.state(), attempt(ask)
    listed = found.answer if isinstance(found.answer, list) else []
    leaf = Leaf(getattr(query, "page", 1), len(listed))
    known = attempt(lambda: rank(service, view_of(query))).answer or []
    defaults = {
        "query": query,
        "answer": found.answer,
        "problem": found.problem,
        "rows": leaf.of(listed),
        "leaf": leaf,
        "known": {row.benchmark: row for row in known},
        "credits": all_credits(service),
        "csv": None if found.answer is None else csv_address(route, query),
    }
    # With nothing asked, a refusal only says that the store is still empty.
    status = found.status if request.query_params else 200
    return render(request, f"{route[1:]}.html", status=status, **defaults | context)

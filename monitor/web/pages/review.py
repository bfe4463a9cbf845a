"""Deciding on what waits for review, in one form that carries the write token."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pydantic import Field

from monitor.dataset import SCORE, TABLE
from monitor.errors import UserError
from monitor.ingest import review
from monitor.ingest.holds import LONGEST_LABEL
from monitor.service import Service
from monitor.state.names import BENCHMARK_ALIAS, MODEL_ALIAS
from monitor.store import StoreError
from monitor.web.access import is_write_token, refuse_other_sites
from monitor.web.pages.links import Links, csv_address
from monitor.web.pages.rendering import Leaf, Leafed, render
from monitor.web.pages.routes import FormRoute
from monitor.web.parameters import Name, TheService

router = APIRouter(route_class=FormRoute)

_PAGE_SIZE = 25
_DECIDED_SHOWN = 10
_MAX_FORM_BYTES = 2**16
_VERBS = {  # What accepting and rejecting do.
    review.HELD_RUN: ("Accept the run", "Keep the old scores"),
    TABLE: ("Count these scores", "Leave them out"),
    SCORE: ("Count it", "Leave it out"),
    BENCHMARK_ALIAS: ("The same", "Different"),
    MODEL_ALIAS: ("The same", "Different"),
}


class _Query(Leafed):
    kind: Name | None = None
    applied: int | None = Field(None, ge=1, le=10**4)


@router.get("/review")
def review_page(request: Request, service: TheService, query: Annotated[_Query, Query()]) -> Response:
    return _page(request, service, query)


@router.post("/review")
async def apply_choices(request: Request, service: TheService, query: Annotated[_Query, Query()]) -> Response:
    """Applies all of the choices or none. A refused form is shown again as it was filled in."""
    refuse_other_sites(request)
    form = await _form(request)
    status, refusal = 403, "That is not the write token. Nothing was changed."
    if is_write_token(service.settings, form.pop("token", "")):
        try:
            choices, undone = _choices(form)
            await run_in_threadpool(review.apply, service, choices, undone)
            return RedirectResponse(Links(request).here(applied=len(choices) + len(undone)), 303)
        except StoreError:
            raise
        except UserError as error:
            status, refusal = 422, f"{error} Nothing was changed."
    return await run_in_threadpool(_page, request, service, query, form, refusal, status)


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MAX_FORM_BYTES:
            raise HTTPException(413, f"The form is over the limit of {_MAX_FORM_BYTES // 1024} KiB.")
    return dict(parse_qsl(body.decode(errors="replace")))


def _choices(form: Mapping[str, str]) -> tuple[list[review.Choice], list[str]]:
    """The decisions to take, and the ids of those to undo."""
    choices, undone = [], []
    for id_, action in form.items():
        if id_.startswith("version."):
            continue
        label = form.get(f"version.{id_}", "").strip() if action == "version" else ""
        if action == "undo":
            undone.append(id_)
        elif action in ("accept", "reject") or label:
            choices.append(review.Choice(id_, accept=action != "reject", version=label))
        else:
            raise UserError(f"{id_[:40]} needs a label for its version, or another choice.")
    if not choices and not undone:
        raise UserError("No choice was marked.")
    return choices, undone


def _page(
    request: Request,
    service: Service,
    query: _Query,
    chosen: Mapping[str, str] = {},
    refusal: str = "",
    status: int = 200,
) -> Response:
    items = review.waiting(service.state())
    shown = [item for item in items if query.kind in (None, item.kind)]
    leaf = Leaf(query.page, len(shown), _PAGE_SIZE)
    decided = sorted(review.decided(service), key=lambda one: one["decided_at"], reverse=True)
    response = render(
        request,
        "review.html",
        status=status,
        items=leaf.of(shown),
        leaf=leaf,
        kind=query.kind,
        kinds=Counter(item.kind for item in items),
        decided=decided[:_DECIDED_SHOWN],
        chosen=chosen,
        refusal=refusal,
        applied=None if refusal else query.applied,
        writable=service.settings.token is not None,
        csv=csv_address("/review"),
        VERBS=_VERBS,
        HELD_RUN=review.HELD_RUN,
        LONGEST_LABEL=LONGEST_LABEL,
    )
    response.headers["Cache-Control"] = "no-store"
    return response

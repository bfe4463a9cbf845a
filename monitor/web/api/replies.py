"""Records as JSON or CSV, and lists page by page."""

import re
from collections.abc import Sequence
from typing import get_args
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from pydantic import TypeAdapter
from pydantic_core import to_json

from monitor.csv_text import csv_text
from monitor.records import plain
from monitor.web.parameters import API, Formatted, Paged
from monitor.web.sub_path import public_base, route_path


def reply(request: Request, query: Formatted, data: object, row: type | None = None) -> Response:
    """`data` is a record, a dataclass, or a list of either.

    An empty CSV has the columns of `row`, or else of the items of the list that the route declares.
    """
    if query.format == "json":
        return Response(to_json(data, inf_nan_mode="null"), media_type="application/json")
    records = plain(data if isinstance(data, list) else [data])
    name = re.sub(r"[^a-zA-Z0-9]+", "-", route_path(request.scope).removeprefix(API)).strip("-")[:80]
    origin = "bhi-simulated" if request.app.state.service.state().settings.simulated else "bhi"
    headers = {"Content-Disposition": f'attachment; filename="{origin}-{name}.csv"'}
    header = () if records else _columns(row or get_args(request.scope["route"].response_model)[0])
    return Response(csv_text(records, header), media_type="text/csv", headers=headers)


def listing(
    request: Request, query: Paged, everything: Sequence[object], row: type | None = None
) -> Response:
    return one_page(
        request, query, everything[query.offset : query.offset + query.limit], len(everything), row
    )


def one_page(
    request: Request, query: Paged, page: Sequence[object], total: int, row: type | None = None
) -> Response:
    response = reply(request, query, list(page), row)
    response.headers["X-Total-Count"] = str(total)
    offsets = {}
    if query.offset + query.limit < total:
        offsets["next"] = query.offset + query.limit
    if query.offset:
        offsets["prev"] = max(0, query.offset - query.limit)
    base = public_base(request)
    path = quote(route_path(request.scope))
    links = [
        f'<{base}{path}?{_query_at(request, offset)}>; rel="{relation}"'
        for relation, offset in offsets.items()
    ]
    if links:
        response.headers["Link"] = ", ".join(links)
    return response


def _columns(row: type) -> list[str]:
    return list(TypeAdapter(row).json_schema(mode="serialization")["properties"])


def _query_at(request: Request, offset: int) -> str:
    kept = [(name, value) for name, value in request.query_params.multi_items() if name != "offset"]
    return urlencode([*kept, ("offset", offset)])

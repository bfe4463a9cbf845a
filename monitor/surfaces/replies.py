"""What routes and pages share: reading an address, paging, and rendering once for each state."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from cachetools import LRUCache
from fastapi import Request, Response

from monitor.service import Service
from monitor.state.current import State, per_state
from monitor.surfaces.parameters import InvalidRequestError, Parameter
from monitor.surfaces.question import Context

API = "/api/v1"
T = TypeVar("T")

_MOST_BYTES = 64 * 2**20
_LEAST_BYTES = _MOST_BYTES // 2000  # What a small reply counts as, which bounds their number.
_MOST_VALUES = 500
_keeping = threading.Lock()


class WebContext(Context):
    """A request answers from the state as it is. Rescoring is the worker's job."""

    over_http = True

    def __init__(self, service: Service, output: str) -> None:
        super().__init__(output)
        self.service, self.state = service, service.state()
        self.settings = self.state.settings


def values_in(request: Request, parameters: Sequence[Parameter]) -> dict[str, Any]:
    """The values in the path and the query, by name. One that only a command may take is refused."""
    known, given = {one.name: one for one in parameters}, dict[str, Any]()
    for name in [*request.query_params, *request.path_params]:
        values = (
            [request.path_params[name]] if name in request.path_params else request.query_params.getlist(name)
        )
        is_in_both = name in request.path_params and name in request.query_params
        if is_in_both or (name in known and known[name].in_command.only):
            raise InvalidRequestError({name: "there is no such parameter"})
        if len(values) > _MOST_VALUES:
            raise InvalidRequestError({name: f"it can be given at most {_MOST_VALUES} times"})
        given[name] = values if name in known and known[name].is_list else values[-1]
    return given


@dataclass(frozen=True)
class Pager:
    """The part of a long list that one reply holds."""

    total: int
    size: int
    start: int = 0

    @property
    def stop(self) -> int:
        return min(self.start + self.size, self.total)

    @property
    def part(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def neighbours(self) -> dict[str, int]:
        """Where the `next` and `prev` parts start, if there are such."""
        following = {"next": self.stop} if self.stop < self.total else {}
        return following | ({"prev": max(0, self.start - self.size)} if self.start else {})

    def of(self, rows: Sequence[T]) -> Sequence[T]:
        return rows[self.part]


@per_state()
def _replies(_: State) -> LRUCache[str, tuple[bytes, Mapping[str, str]]]:
    return LRUCache(_MOST_BYTES, lambda reply: max(len(reply[0]), _LEAST_BYTES))


def once_per_state(request: Request, state: State, render: Callable[[], Response]) -> Response:
    """For a reply that follows from the address and the state alone. The state's id is its ETag."""
    address = str(request.base_url) + request.scope["path"] + repr(request.scope["query_string"])
    with _keeping:
        kept = _replies(state).get(address)
    if kept is None:
        response = render()
        if response.status_code != 200 or response.headers.get("Cache-Control") == "no-store":
            return response
        del response.headers["Content-Length"]
        response.headers.update({"Cache-Control": "no-cache", "ETag": f'W/"{state.id}"'})
        kept = bytes(response.body), response.headers
        with _keeping:
            if len(kept[0]) <= _MOST_BYTES:
                _replies(state)[address] = kept
    body, headers = kept
    is_known = headers["ETag"] in request.headers.get("If-None-Match", "")
    return Response(b"" if is_known else body, 304 if is_known else 200, headers)

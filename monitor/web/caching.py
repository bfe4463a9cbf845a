"""Rendering each address once for each state of the store.

While new scores wait for a refresh, the figures lag anyway. A page rendered a moment ago is then sent as it
is and rendered again afterwards, so that a stream of uploads makes no reader wait.
"""

import gzip
import hashlib
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from cachetools import LRUCache
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from monitor.state.current import State, per_state
from monitor.web.parameters import API

_Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_MOST_BYTES = 64 * 2**20
_LEAST_BYTES = _MOST_BYTES // 2000  # What a small reply counts as, which bounds their number.
_RENEW_AFTER_SECONDS, _LONGEST_LAG_SECONDS = 30, 300
_LOOK_EVERY_SECONDS = 0.1  # How often a lagging page asks the store whether the refresh has caught up.
_REST_PER_RENEWAL = 25  # In multiples of its time. All replies are slower while a page is being rendered.
_FIGURES = (f"{API}/benchmarks", f"{API}/history")


class Prepared:
    """A reply that is ready to be sent again: plain, compressed, or as "not modified"."""

    def __init__(self, body: bytes, headers: Mapping[str, str]) -> None:
        self._body, self._packed = body, gzip.compress(body, 4)
        self._tag = f'W/"{hashlib.sha256(body + repr(dict(headers)).encode()).hexdigest()[:24]}"'
        kept = {name: value for name, value in headers.items() if name != "content-length"}
        self._headers = {"cache-control": "no-cache", **kept, "etag": self._tag, "vary": "Accept-Encoding"}
        self.size = max(len(body) + len(self._packed), _LEAST_BYTES)

    def answer(self, request: Request) -> Response:
        if self._tag in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=self._headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return Response(self._packed, headers={**self._headers, "content-encoding": "gzip"})
        return Response(self._body, headers=self._headers)


@per_state()
def _replies(_: State) -> LRUCache[str, Prepared]:
    return LRUCache(_MOST_BYTES, lambda one: one.size)


class CachedRoute(APIRoute):
    def get_route_handler(self) -> _Handler:
        handler = super().get_route_handler()

        async def answer(request: Request) -> Response:
            kept = _replies(await run_in_threadpool(request.app.state.service.state))
            if (prepared := kept.get(str(request.url))) is None:
                response = await handler(request)
                if response.status_code != 200 or response.headers.get("Cache-Control") == "no-store":
                    return response
                prepared = kept[str(request.url)] = Prepared(bytes(response.body), response.headers)
            return prepared.answer(request)

        return answer

"""Rendering each address once for each state of the store.

While new scores wait for a refresh, the figures lag anyway. A page rendered a moment ago is then sent as it
is and rendered again afterwards, so that a stream of uploads makes no reader wait.
"""

import asyncio
import gzip
import hashlib
import math
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.background import BackgroundTask

from monitor.service import Service
from monitor.settings import Settings
from monitor.state.freshness import store_version
from monitor.store import Marks
from monitor.web.parameters import API
from monitor.web.sub_path import route_path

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


@dataclass(eq=False)
class _State:
    """One state of the store, and when it was last found so."""

    marks: Marks
    day: date
    settings: Settings
    seen: float = 0


class Replies:
    """Used only on the event loop. Those asked for longest ago are dropped first."""

    def __init__(self) -> None:
        self._kept: LRUCache[str, tuple[Prepared, _State]] = LRUCache(_MOST_BYTES, lambda one: one[0].size)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._state: _State | None = None
        self._next_renewal = 0.0

    async def answer(self, request: Request, handler: _Handler) -> Response:
        address = str(request.base_url) + request.scope["path"] + repr(request.scope["query_string"])
        kept, state = self._kept.get(address), self._state
        just_seen = state and time.monotonic() - state.seen < _LOOK_EVERY_SECONDS
        if not (kept and state and just_seen and _may_lag(request, kept[1], state)):
            state = await self._look(request.app.state.service)
        if kept and _may_lag(request, kept[1], state):
            response = kept[0].answer(request)
            if state.seen - kept[1].seen > _RENEW_AFTER_SECONDS:
                response.background = BackgroundTask(self._renew, address, request, handler, state)
            return response
        return await self._current(address, request, handler, state)

    async def _look(self, service: Service) -> _State:
        found = _State(*await run_in_threadpool(store_version, service), service.settings)
        state = self._state
        if not (
            state
            and (state.marks, state.day) == (found.marks, found.day)
            and state.settings is found.settings
        ):
            state = self._state = found
        state.seen = time.monotonic()
        return state

    async def _current(self, address: str, request: Request, handler: _Handler, state: _State) -> Response:
        async with self._turns.setdefault(address, asyncio.Lock()):
            if (kept := self._kept.get(address)) and (kept[1] is state or _may_lag(request, kept[1], state)):
                return kept[0].answer(request)
            return await self._render(address, request, handler, state)

    async def _renew(self, address: str, request: Request, handler: _Handler, state: _State) -> None:
        """One at a time, with a rest after each. A failure shows in the next request."""
        if (began := time.monotonic()) < self._next_renewal:
            return
        self._next_renewal = math.inf
        try:
            with suppress(Exception):
                await self._render(address, request, handler, state)
        finally:
            self._next_renewal = time.monotonic() + _REST_PER_RENEWAL * (time.monotonic() - began)

    async def _render(self, address: str, request: Request, handler: _Handler, state: _State) -> Response:
        try:
            response = await handler(request)
            if response.status_code != 200 or response.headers.get("Cache-Control") == "no-store":
                return response
            prepared = await run_in_threadpool(Prepared, bytes(response.body), response.headers)
        finally:
            self._kept.pop(address, None)
        if prepared.size <= _MOST_BYTES:
            self._kept[address] = prepared, state
        return prepared.answer(request)


def _may_lag(request: Request, then: _State, now: _State) -> bool:
    """Of the API only the figures may, since a script that adds scores expects to read them back."""
    path = route_path(request.scope)
    return (
        now.marks.awaits_refresh
        and request.app.state.worker is not None
        and (not path.startswith(API) or path.startswith(_FIGURES))
        and (then.day == now.day and then.settings is now.settings)
        and now.seen - then.seen < _LONGEST_LAG_SECONDS
    )


class CachedRoute(APIRoute):
    """For routes whose reply follows from the address, the store and the settings alone."""

    def get_route_handler(self) -> _Handler:
        handler = super().get_route_handler()

        async def answer(request: Request) -> Response:
            replies: Replies = request.app.state.replies
            return await replies.answer(request, handler)

        return answer

"""Serving under the path of BHI_PUBLIC_URL, whether or not the proxy removes that path."""

from urllib.parse import unquote, urlsplit

from fastapi import Request
from starlette.routing import Match
from starlette.types import ASGIApp, Receive, Scope, Send

from monitor.service import Service


class SubPath:
    """Gives every request that path as its ASGI `root_path`. Each route answers with it and without it."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        root = unquote(urlsplit(self._service.settings.public_url or "").path)
        if root and scope["type"] == "http":
            path = scope["path"] + "/" if scope["path"] == root else scope["path"]
            # The sub-path may be spelt like a route, as /benchmarks is, so what follows it decides.
            kept = path.startswith(f"{root}/") and _is_route(scope, path.removeprefix(root))
            scope = {**scope, "root_path": root, "path": path if kept else root + scope["path"]}
        await self._app(scope, receive, send)


def route_path(scope: Scope) -> str:
    """The request's path as the routes spell it, without the sub-path."""
    return str(scope["path"].removeprefix(scope.get("root_path", "")))


def public_base(request: Request) -> str:
    """The service's address for links that are followed from elsewhere, with no slash at its end."""
    return str(request.app.state.service.settings.public_url or request.base_url).rstrip("/")


def _is_route(scope: Scope, path: str) -> bool:
    asked = {**scope, "path": path.rstrip("/") or "/"}
    return any(route.matches(asked)[0] != Match.NONE for route in scope["app"].routes)

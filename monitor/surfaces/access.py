"""Who may read and write, and the headers that every reply carries."""

import base64
import hmac

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import SecretStr
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from monitor.errors import RefusedError, options_as_parameters
from monitor.exposure import refuse_to_serve_own_scores
from monitor.service import Service
from monitor.settings import Settings
from monitor.store import StoreError
from monitor.surfaces.errors import Problem
from monitor.surfaces.replies import API
from monitor.surfaces.sub_path import route_path

_ALIVE = "/healthz"
_HEALTH_CHECKS = (_ALIVE, "/readyz")
_NEEDS_READ_TOKEN = "Give BHI_READ_TOKEN as a bearer token, or as the password of any user name."
_NEEDS_TOKEN = "A write needs the header `Authorization: Bearer` with the value of BHI_TOKEN."
_CLOSED = (
    "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# The hash is that of an empty style element, which Plotly makes and then fills by script.
_POLICY = (
    f"{_CLOSED}; img-src 'self'; script-src 'self'; "
    "style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
)
_REVIEW_POLICY = _POLICY.replace("img-src 'self'", "img-src 'self' https:")  # It shows the labs' pictures.
# Swagger's page starts itself inline. It holds no stored text.
_DOCS_POLICY = (
    f"{_CLOSED}; img-src 'self' data:; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
)


class Guard:
    """Middleware that checks who may read before routing, so that no route can miss it."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        settings = self._service.settings

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                policy = {"/docs": _DOCS_POLICY, "/review": _REVIEW_POLICY}.get(route_path(scope), _POLICY)
                headers.setdefault("Content-Security-Policy", policy)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "no-referrer"  # An address here can name a private model.
                if settings.simulated:
                    headers["X-BHI-Simulated"] = "true"
            await send(message)

        answer = self._app
        if not _may_enter(scope, settings):
            answer = Problem(
                status=401, detail=_NEEDS_TOKEN if _is_write(scope) else _NEEDS_READ_TOKEN
            ).as_json()
            answer.headers["WWW-Authenticate"] = 'Basic realm="bhi-monitor", charset="UTF-8"'
        elif self._service.is_exposed and route_path(scope) != _ALIVE:
            try:
                await run_in_threadpool(refuse_to_serve_own_scores, self._service)
            except RefusedError as error:
                answer = Problem(status=403, detail=str(error)).as_json()
            except StoreError:
                pass  # The route cannot read the store either, and says so in its own way.
        # Link checkers and uptime monitors ask with HEAD. The server drops the body.
        asked = {**scope, "method": "GET"} if scope["method"] == "HEAD" else scope
        with options_as_parameters():
            await answer(asked, receive, send_with_headers)


def require_write_token(request: Request) -> None:
    token = request.app.state.service.settings.token
    if token is None:
        raise HTTPException(403, "Writes are refused, because the service has no BHI_TOKEN set.")
    if not _presents(request.headers, token):
        raise HTTPException(401, _NEEDS_TOKEN, {"WWW-Authenticate": "Bearer"})


def _is_write(scope: Scope) -> bool:
    return (scope["method"], route_path(scope)) == ("POST", f"{API}/scores")


def is_write_token(settings: Settings, given: str) -> bool:
    """For a form's field. Unlike a cookie or a saved password, a browser never adds one by itself."""
    expected = settings.token.get_secret_value() if settings.token else ""
    return bool(given) and hmac.compare_digest(given.encode(), expected.encode())


def refuse_other_sites(request: Request) -> None:
    """Refuse a request that the browser marks as coming from another origin."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin", "null")
    # Over plain HTTP there is only Origin, which our referrer policy makes "null" for our own forms.
    is_ours = (
        site == "same-origin" if site else origin in ("null", f"{request.url.scheme}://{request.url.netloc}")
    )
    if not is_ours:
        raise HTTPException(403, "This form was sent from another site, so nothing was changed.")


def may_read(headers: Headers, settings: Settings) -> bool:
    return settings.read_token is None or _presents(headers, settings.read_token, or_password=True)


def _may_enter(scope: Scope, settings: Settings) -> bool:
    headers = Headers(scope=scope)
    if route_path(scope) in _HEALTH_CHECKS or may_read(headers, settings):
        return True
    # A request has room for one token, so a write goes by its own. Its reply holds nothing that is stored.
    return _is_write(scope) and settings.token is not None and _presents(headers, settings.token)


def _presents(headers: Headers, token: SecretStr, *, or_password: bool = False) -> bool:
    """Never as a password for a write: a browser would send that along with another site's form."""
    scheme, _, credentials = headers.get("Authorization", "").partition(" ")
    given = credentials.strip().encode("latin-1")
    if or_password and scheme.lower() == "basic":
        try:
            given = base64.b64decode(given).partition(b":")[2]
        except ValueError:
            return False
    elif scheme.lower() != "bearer":
        return False
    return bool(given) and hmac.compare_digest(given, token.get_secret_value().encode())

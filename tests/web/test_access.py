import re

import pytest
from fastapi.routing import APIRoute

from monitor.features import offered
from monitor.surfaces import assets
from tests.support.product import HEALTHY, as_csv, board
from tests.web.reading import NEED_A_PARAMETER

READ, WRITE = "a-token-for-reads-é", "a-token-for-writes"
TABLE = as_csv(board("Fresh", HEALTHY))
NOT_ANSWERED = {"/nothing": 404} | dict.fromkeys(NEED_A_PARAMETER, 422)


def bearer(token):
    return {"Authorization": f"Bearer {token}".encode()}


def every_path(client):
    routers = (assets.router, *offered("pages", "router"))
    pages = [route.path for one in routers for route in one.routes if isinstance(route, APIRoute)]
    mounted = [
        "/docs",
        "/openapi.json",
        "/static-offline-docs/swagger-ui.css",
        "/nothing",
        "/healthz/../metrics",
    ]
    fill = {"benchmark": "quill", "model": "lumen-3", "name": "site.css"}
    paths = [*client.app.openapi()["paths"], *pages, *mounted]
    paths = [re.sub(r"^/runbooks/.+", "/runbooks/BenchmarkSaturated", path) for path in paths]
    return [re.sub(r"\{(\w+)[^}]*\}", lambda found: fill[found[1]], path) for path in paths]


@pytest.mark.essential
def test_only_the_health_checks_answer_without_the_read_token(invented, connect):
    client = connect(read_token=READ, token=WRITE)
    paths = every_path(client)
    assert {"/", "/metrics", "/feed.atom", "/api/v1/benchmarks/quill/badge.svg"} < set(paths)
    for path in paths:
        # With the token first, so that a kept reply is there to leak.
        allowed = client.get(path, headers=bearer(READ))
        assert allowed.status_code == NOT_ANSWERED.get(path, 200), path
        assert READ not in allowed.text
        assert WRITE not in allowed.text
        for method, headers in (("GET", {}), ("HEAD", {}), ("GET", bearer("guess")), ("GET", bearer(WRITE))):
            reply = client.request(method, path, headers=headers)
            assert (reply.status_code == 401) == (path not in ("/healthz", "/readyz")), path
            assert not re.search("quill|lumen", reply.text, re.IGNORECASE)


def test_a_browser_gives_the_read_token_as_a_password(invented, connect):
    client = connect(read_token=READ)
    assert client.get("/").headers["WWW-Authenticate"].startswith("Basic ")
    assert client.get("/", auth=("anyone", READ)).status_code == 200
    assert client.head("/", auth=("", READ)).status_code == 200
    assert client.get("/", auth=(READ, "")).status_code == 401


@pytest.mark.parametrize(
    "header", [b"", b"Bearer", b"Basic", b"Basic !", b"Basic abc", b"Basic \xff", b"Bearer \xff"]
)
def test_a_malformed_credential_is_refused(connect, header):
    assert connect(read_token=READ).get("/", headers={"Authorization": header}).status_code == 401


def test_writes_are_refused_while_no_token_is_set(connect):
    reply = connect().post("/api/v1/scores", content=TABLE, headers=bearer(""))
    assert reply.status_code == 403
    assert "BHI_TOKEN" in reply.json()["detail"]


@pytest.mark.parametrize("variables", [{}, {"read_token": READ}])
def test_a_write_needs_the_write_token_as_a_bearer(connect, variables):
    client = connect(token=WRITE, **variables)
    for refused in ({}, {"headers": bearer(READ)}, {"auth": ("", WRITE)}):
        assert client.post("/api/v1/scores?scale=wrong", content=TABLE, **refused).status_code == 401
    assert client.get("/api/v1/scores", headers=bearer(READ)).json() == []
    assert client.post("/api/v1/scores", content=TABLE, headers=bearer(WRITE)).json()["added"] == 12

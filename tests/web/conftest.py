import re
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from fastapi.testclient import TestClient

from monitor.ops import serve as server
from monitor.service import open_service
from monitor.surfaces.app import create_app
from tests.support.product import (
    HEALTHY,
    board,
    start_with_replies,
    start_with_rows,
    write_settings,
)
from tests.support.servers import program, wait_for
from tests.web import field

PATIENCE_MS = 60_000


@pytest.fixture
def invented(calendar):
    """A home that holds the invented field."""
    write_settings(field.SETTINGS)
    start_with_rows(field.rows(), "--source", "lab")


@pytest.fixture
def connect(monkeypatch):
    """Starts the application on the test's home, with these BHI_ variables."""
    services = []

    def start(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"BHI_{name.upper()}", value)
        services.append(open_service())
        return TestClient(create_app(services[-1]))

    yield start
    for service in services:
        service.store.close()


@pytest.fixture
def client(invented, connect):
    return connect()


@pytest.fixture
def held_run(leaderboard):
    """A held run, run-1, that would halve every score. One model's name is markup."""
    rows = board("Quiz", HEALTHY)
    rows[-1]["model"] = "<img src=x onerror=hit=1"
    start_with_replies(leaderboard, rows, [row | {"score": row["score"] / 2} for row in rows])


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright  # The tests of a bare install have none.

    chromium = program("chromium", "chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def browse(browser):
    """Opens a page on a client's application. A console error or a request to another host fails the test."""

    @contextmanager
    def opened(client, proxy=None, **options):
        with server.listen("127.0.0.1", 0) as listener:
            url, faults = server.address_of(listener), []
            running = uvicorn.Server(uvicorn.Config(client.app, log_config=None))
            thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
            thread.start()
            wait_for(lambda: running.started, "the server")
            if proxy:
                proxy.upstream, url = url, proxy.url
            context = browser.new_context(base_url=url, **options)
            context.set_default_timeout(PATIENCE_MS)
            outside = re.compile(f"^(?!{re.escape(url)}/)")
            context.route(outside, lambda route: (faults.append(route.request.url), route.abort()))
            page = context.new_page()
            page.on("console", lambda said: said.type == "error" and faults.append(said.text))
            page.on("pageerror", lambda error: faults.append(error.stack))
            try:
                yield page
            finally:
                context.close()
                running.should_exit = True
                thread.join()
                assert faults == []

    return opened

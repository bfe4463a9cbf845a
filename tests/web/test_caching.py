"""Pages may lag while new scores wait for a refresh, and only then."""

from types import SimpleNamespace

import pytest

from monitor.refresh.rescore import ensure_fresh
from monitor.web import caching

PAGE = "/models?q=newcomer"


@pytest.fixture
def behind(invented, connect, monkeypatch):
    """A client that has read the pages, after which a score came in that its worker has not scored yet."""
    monkeypatch.setattr(caching, "_LOOK_EVERY_SECONDS", 0)
    client = connect(token="sesame")
    client.app.state.worker = SimpleNamespace(refresh_error="")
    for path in (PAGE, "/api/v1/models?q=newcomer"):
        assert "newcomer-1" not in client.get(path).text
    score = {"model": "newcomer-1", "benchmark": "quill", "score": 0.5}
    sent = client.post("/api/v1/scores?wait=0", json=[score], headers={"Authorization": "Bearer sesame"})
    assert sent.status_code == 202
    return client


def shows_it(client, path=PAGE):
    return "newcomer-1" in client.get(path).text


def test_a_page_lags_until_the_refresh_but_a_script_reads_its_scores_back(behind):
    assert [shows_it(behind), shows_it(behind), shows_it(behind, "/api/v1/models?q=newcomer")] == [
        False,
        False,
        True,
    ]
    ensure_fresh(behind.app.state.service)
    assert shows_it(behind)


def test_a_lagging_page_is_rendered_again_after_it_is_sent(behind, monkeypatch):
    monkeypatch.setattr(caching, "_RENEW_AFTER_SECONDS", 0)
    assert [shows_it(behind), shows_it(behind)] == [False, True]


def test_a_page_that_has_lagged_for_too_long_is_not_sent(behind, monkeypatch):
    monkeypatch.setattr(caching, "_LONGEST_LAG_SECONDS", 0)
    assert shows_it(behind)

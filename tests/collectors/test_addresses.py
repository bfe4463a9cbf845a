import base64
import re

import pytest
from alembic.script import ScriptDirectory
from hypothesis import given
from hypothesis import strategies as st

from collectors.addresses import Address, without_secrets
from collectors.fetch import Fetcher, FetchError
from monitor.store import migrations


@pytest.mark.parametrize(
    ("url", "stored"),
    [
        ("https://me:pw@a.example:8/x?page=2&API-Key=k#top", "https://a.example:8/x?page=2#top"),
        ("https://me:p/w?#@a.example/x", "https://a.example/x"),
        ("https://a.example/x?sv=2024-11-04&se=2027-01-01&sp=r&sig=abc", "https://a.example/x"),
        ("https://a.example/x#access_token=abc", "https://a.example/x"),
        ("https://a.example/x?door=password", "https://a.example/x?door=~5e884898da28"),
    ],
)
def test_secrets_are_taken_out(url, stored):
    assert without_secrets(url) == stored


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example:8/@lab/post?utm_source=newsletter&p=123456#results",
        "http://[::1]:8/@lab",
        "https://a.example/forum?id=AbCdEf1234",
        "https://a.example/x?author=me&sort_key=acc&pageToken=2&sp=r",
        "https://huggingface.co/api/models?author=deepseek-ai&cursor=eyJfaWQiOiI2NiJ9",
    ],
)
def test_a_harmless_address_stays_as_it_is(url):
    assert without_secrets(url) == url


PARTS = [*"/?&=#@:%", "key", "sig", "se", "page", "id", "X-Amz-Date", "hunter2", "a-much-longer-value", "é"]


@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_the_migration_leaves_addresses_and_replies_as_a_collection_would(rest):
    migration = ScriptDirectory.from_config(migrations._config()).get_revision("0012").module
    url = f"https://a.example/x?{rest}"
    assert migration.without_secrets(url) == without_secrets(url) == without_secrets(without_secrets(url))
    hidden = migration.marked(url.encode(), migration.spellings(url))
    assert (hidden, Address.of(url).reveal(hidden)) == (Address.of(url).hide(url.encode()), url.encode())


def test_a_variable_is_escaped_as_a_password_or_value_and_a_bare_dollar_stays(site, monkeypatch):
    monkeypatch.setenv("KEY", "a/b+c&d#e@f%")
    monkeypatch.setenv("PLACE", f"{site.url[7:]}/a")
    site.routes["/a"] = b""
    Fetcher().get(Address.from_settings("http://me:${KEY}@${PLACE}?$top=5&door=${KEY}"))
    assert site.requests[0].path == "/a?$top=5&door=a%2Fb%2Bc%26d%23e%40f%25"
    assert base64.b64decode(site.requests[0].headers["Authorization"][6:]) == b"me:a/b+c&d#e@f%"


def test_a_link_gets_no_variable_filled_in_and_is_named_without_its_feeds_key(monkeypatch):
    monkeypatch.setenv("FEED", "https://a.example/0123456789abcdef/feed")
    link = Address.from_settings("${FEED}").follow("post?from=${FEED}")
    assert link.sent == "https://a.example/0123456789abcdef/post?from=${FEED}"
    assert link.name == "https://a.example/${FEED/3}/post?from=${FEED}"


def test_a_date_does_not_pass_another_file_as_unchanged(site, monkeypatch):
    dated = {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
    site.routes["/red"] = (200, dated, b"red")
    site.routes["/blue"] = lambda asked: (304, {}, b"") if asked.headers["If-Modified-Since"] else b"blue"
    fetcher = Fetcher(earlier=lambda _: next(iter(fetcher.replies), None))
    for team in ("red", "blue"):
        monkeypatch.setenv("TEAM", team)
        assert fetcher.get(Address.from_settings(f"{site.url}/${{TEAM}}")).text() == team


@pytest.mark.parametrize(("link", "is_conditional"), [("token={}&page=2", True), ("sig=fresh-{}-1", False)])
def test_the_next_page_is_reached_with_todays_key(site, link, is_conditional):
    def page(asked):
        headers = {"ETag": '"1"', "Link": f'</a?{link.format(asked.path.partition("=")[2])}>; rel="next"'}
        return (304, {}, b"") if asked.headers["If-None-Match"] else (200, headers, b"[]")

    site.routes["/a"] = page
    fetcher = Fetcher(earlier=lambda _: next(iter(fetcher.replies), None))
    fetcher.get(f"{site.url}/a?token=hunter2")
    reply = fetcher.get(f"{site.url}/a?token=swordfish")
    assert (reply.next_url, reply.not_modified) == (
        f"{site.url}/a?{link.format('swordfish')}",
        is_conditional,
    )
    assert not re.search("hunter2|swordfish", repr(fetcher.replies))


@pytest.mark.parametrize(
    "start", ["http://me:hunter2@", "http://me:hunter2/x@", "me:hunter2@", "ftp://hunter2@"]
)
def test_an_error_does_not_show_the_mirrors_password(site, start):
    site.routes["/a.example/x"] = (403, {}, b"")
    with pytest.raises(FetchError) as failure:
        Fetcher(start + site.url[7:]).get("https://a.example/x")
    assert "hunter2" not in str(failure.value)

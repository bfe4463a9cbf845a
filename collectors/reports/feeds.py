"""Documents that Atom and RSS feeds name: arXiv searches, and the pages and feeds that a user lists."""

import io
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

import feedparser

from collectors.addresses import ADDRESS_PATTERN, Address
from collectors.fields import objects_at, text_at
from collectors.reports.announcements import announced_name
from collectors.reports.discovery import LICENCE, Discovery, Link
from collectors.reports.models import Subject, squeezed
from collectors.rows import Announcement, Batch, SourceError
from collectors.source import Source, Visit
from collectors.text import parse_date
from monitor.catalog import maker_of

_ARXIV = "https://export.arxiv.org/api/query"
_ARXIV_INTERVAL = 3.0
_ARXIV_PAGE = 50
_SEARCHES = ['cat:cs.CL AND ti:"technical report"', 'cat:cs.CL AND (ti:"model card" OR ti:"system card")']
_ANNOUNCING = [
    "(cat:cs.CL OR cat:cs.AI OR cat:cs.SE) AND abs:benchmark AND (ti:benchmark OR ti:benchmarking OR "
    'ti:bench OR ti:evaluating) AND (abs:LLM OR abs:LLMs OR abs:"language models" OR abs:agents)'
]
_ABSTRACT_PAGE = re.compile(r"arxiv\.org/abs/([\w./-]+?)(v\d+)?$")
_LAB_SIZED = 20  # Authors.
_MAX_FEED_BYTES = 10 * 2**20
_FEED = re.compile(rb"<(feed|rss|rdf:RDF)[\s>]")


def _parse_feed(data: bytes) -> Any:
    if len(data) > _MAX_FEED_BYTES:
        raise SourceError(f"the feed is larger than {_MAX_FEED_BYTES // 2**20} MiB")
    try:
        feed = feedparser.parse(io.BytesIO(data))  # Given bytes, it would try them as a file name.
    except (ValueError, OverflowError, RecursionError) as error:
        raise SourceError(f"the feed cannot be read: {error}") from None
    if not feed.get("version"):
        raise SourceError("expected an Atom or RSS feed")
    return feed


def _updated(entry: Mapping[str, Any]) -> str:
    moment = dict(entry).get("updated_parsed") or entry.get("published_parsed")
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", moment) if moment else ""


def _linked(visit: Visit, url: str | Address, min_interval: float) -> bytes:
    """A document that a feed links to. The user did not choose its address, so that must be public."""
    return visit.fetcher.get(url, keep=False, public_only=True, min_interval=min_interval).body


def collect_arxiv(visit: Visit) -> Batch:
    searches = visit.listed("searches", _SEARCHES)
    pages = visit.count("max_pages", 2)
    announcements = {
        search: filter(None, map(_announcement, _entries(visit, search, pages)))
        for search in visit.listed("announcements", _ANNOUNCING)
    }

    def papers(search: str) -> Iterator[Link]:
        return filter(None, (_paper(visit, entry) for entry in _entries(visit, search, pages)))

    return Discovery(visit, documents=20).run(searches, papers, announcements)


def _entries(visit: Visit, search: str, pages: int) -> Iterator[Mapping[str, Any]]:
    query = {"search_query": search, "sortBy": "submittedDate", "sortOrder": "descending"}
    start = 0
    for _ in range(pages):
        entries, total = _arxiv_page(
            visit, urlencode(query | {"start": start, "max_results": _ARXIV_PAGE}), start
        )
        yield from entries
        start += len(entries)
        if start >= total:
            return


def _arxiv_page(visit: Visit, query: str, start: int) -> tuple[list[Any], int]:
    for _ in range(3):  # arXiv sometimes answers with an empty page where there are results.
        feed = _parse_feed(visit.fetcher.get(f"{_ARXIV}?{query}", min_interval=_ARXIV_INTERVAL).body)
        stated = text_at(feed.feed, "opensearch_totalresults")
        total = int(stated) if re.fullmatch(r"[0-9]{1,9}", stated) else 0
        if feed.entries and "/api/errors" in text_at(feed.entries[0], "id"):
            raise SourceError(f"arXiv refused the search: {text_at(feed.entries[0], 'summary')[:200]}")
        if feed.entries or start >= total:
            return feed.entries, total
    raise SourceError("arXiv keeps answering with an empty page")


def _paper(visit: Visit, entry: Mapping[str, Any]) -> Link | None:
    found = _ABSTRACT_PAGE.search(text_at(entry, "id"))
    links = [text_at(link, "href") for link in objects_at(entry, "links") if link.get("title") == "pdf"]
    if not found or not links:
        return None
    authors = [text_at(author, "name") for author in objects_at(entry, "authors")]
    return Link(
        address=f"https://arxiv.org/abs/{found[1]}",
        stamp=found[2] or "v1",
        updated=_updated(entry),
        subject=_author_of(text_at(entry, "title"), authors),
        fetch=lambda: _linked(visit, links[0], _ARXIV_INTERVAL),
    )


def _announcement(entry: Mapping[str, Any]) -> Announcement | None:
    """The benchmark that a paper introduces, dated by the paper's first version."""
    found, day = _ABSTRACT_PAGE.search(text_at(entry, "id")), parse_date(text_at(entry, "published"))
    title = " ".join(text_at(entry, "title").split())
    name = announced_name(title, text_at(entry, "summary"))
    if not (found and day and name):
        return None
    return Announcement(name=name, title=title, url=f"https://arxiv.org/abs/{found[1]}", day=day)


def _author_of(title: str, authors: list[str]) -> Subject:
    """Anyone can write about a lab's model. Its own paper opens with the name and is signed as a lab's."""
    opening = re.sub(r"(?i)^the ", "", title).partition(":")[0].split()[:2]
    maker = maker_of(" ".join(opening))
    teams = [name for name in authors if re.search(r"(?i)team|\bAI\b|research", name) or " " not in name]
    signed = any(maker_of(name) == maker or squeezed(maker) in squeezed(name) for name in teams)
    if maker and (signed or len(authors) >= _LAB_SIZED):
        return Subject(publisher=maker)
    return Subject(publisher="arXiv authors", doubt="the paper is not known to come from the model's maker")


def collect_pages(visit: Visit) -> Batch:
    listed = visit.options.get("urls")
    if not isinstance(listed, list | tuple) or not listed:
        raise SourceError(
            'no page is listed: set the option urls, as in urls = ["https://example.org/feed.xml"]'
        )
    pages: dict[str, tuple[Address, Subject]] = {}
    for address, subject in map(_listed_page, listed):
        visit.fetcher.require_variables(address)  # Or the run would pass on its other pages.
        if address.name in pages and pages[address.name][0] != address:
            raise SourceError(
                f"the option urls has {address.name} twice, with different keys. "
                "If they are different pages, end one with #2"
            )
        pages[address.name] = address, subject
    return Discovery(visit, documents=40).run(list(pages), lambda name: _pages(visit, *pages[name]))


def _listed_page(item: Any) -> tuple[Address, Subject]:
    page = item if isinstance(item, dict) else {"url": item}
    url, released = text_at(page, "url"), parse_date(page.get("released"))
    if not re.match(ADDRESS_PATTERN, url):
        raise SourceError("each of the option urls must be an http or https address")
    if unknown := set(page) - {"url", "publisher", "model", "released"}:
        raise SourceError(f"a listed page has the unknown key {min(unknown)!r}")
    if "released" in page and not (released and "model" in page):
        raise SourceError("a listed page's released must be a full date, and needs its model")
    subject = Subject(publisher=text_at(page, "publisher"), model=text_at(page, "model"), released=released)
    return Address.from_settings(url), subject


def _pages(visit: Visit, address: Address, subject: Subject) -> Iterator[Link]:
    body = visit.fetcher.get(address).body
    if not _FEED.search(body[:2000]):
        yield Link(address=address.name, subject=subject, fetch=lambda: body)
        return
    for entry in _parse_feed(body).entries:
        if link := text_at(entry, "link"):
            yield from _post(visit, address, link, _updated(entry), subject)


def _post(visit: Visit, feed: Address, link: str, updated: str, subject: Subject) -> Iterator[Link]:
    try:
        address = feed.follow(link.partition("#")[0])
    except ValueError:
        return
    if re.match(r"https?://", address.sent):
        yield Link(
            address=address.name,
            stamp=updated,
            updated=updated,
            subject=Subject(publisher=subject.publisher),
            fetch=lambda: _linked(visit, address, min_interval=1.0),
        )


ARXIV = Source(
    name="arxiv",
    title="Technical reports on arXiv",
    collect=collect_arxiv,
    options=("searches", "announcements", "max_documents", "max_pages"),
    licence=LICENCE,
    credit="The papers' authors, and arXiv for its open metadata",
    homepage="https://arxiv.org",
)


PAGES = Source(
    name="pages",
    title="Pages and feeds that you list",
    collect=collect_pages,
    options=("urls", "max_documents"),
    licence=LICENCE,
    off_because="no page is listed: give it urls in bhi.toml and enable it",
)

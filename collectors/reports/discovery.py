"""What the report sources share: paging, a record of what was read, and a bound on each run."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from collectors.fetch import FetchError, NotMirrored
from collectors.fields import objects_at
from collectors.reports.extract import VERSION, extract
from collectors.reports.gallery import Gallery
from collectors.reports.isolated import reads_pictures
from collectors.reports.models import Subject
from collectors.rows import MAX_NAME_LENGTH, Announcement, Batch, Document, SourceError
from collectors.source import Visit

LICENCE = "each document's own; only its scores are shown, with a link"

_FAILURES_IN_A_ROW = 5
_CHECKS_PER_DOCUMENT = 5  # Looking at a document that has not changed is cheap, but not free.


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """A document, or a folder of them, that a listing names."""

    address: str  # Stable across revisions.
    stamp: str = ""  # Changes when the content may have. Without one, the content itself is compared.
    updated: str = ""  # An ISO time: the newest are read first.
    subject: Subject = field(default_factory=Subject)
    fetch: Callable[[], bytes] | None = None
    base: str = ""  # Where the links to its pictures start from. Default: the address.
    headers: Mapping[str, str] = field(default_factory=dict)  # For the pictures beneath its address.
    parse: Callable[[bytes], Batch] | None = None  # Default: it is a report.
    contents: "Callable[[], Iterable[Link]] | None" = None


class _LimitReachedError(Exception):
    """The run has reached a limit. The remaining documents wait for the next run."""


def _digest(data: bytes, pictures: Iterable[bytes | SourceError]) -> str:
    return hashlib.sha256(data + b"".join(one for one in pictures if isinstance(one, bytes))).hexdigest()[:20]


class Discovery:
    """One run of one source: it reads the listings, then the documents that are new or changed."""

    def __init__(self, visit: Visit, documents: int) -> None:
        self._visit = visit
        self._limit = visit.count("max_documents", documents)
        self._checks_left = self._limit * _CHECKS_PER_DOCUMENT
        self._failures_left = _FAILURES_IN_A_ROW
        self._reader = {"extractor": VERSION, "pictures": reads_pictures()}
        state = visit.state if self._reader.items() <= visit.state.items() else {}
        self._seen: dict[str, list[str]] = dict(state.get("seen", {}))  # By address: stamp, hash, pictures.
        self._postponed: list[str] = list(state.get("postponed", []))  # Those that go last, in this order.
        self._first_listing: str = state.get("first_listing", "")
        self._is_rate_limited = False
        self._documents: list[Document] = []
        self._batch = Batch(documents=self._documents)

    def pages(
        self, url: str, headers: Mapping[str, str], most: int, min_interval: float = 0
    ) -> Iterator[dict[str, Any]]:
        """The records of a JSON listing that is paged by Link headers."""
        first = urlsplit(url)
        for _ in range(self._visit.count("max_pages", most)):
            reply = self._visit.fetcher.get(url, headers=headers, min_interval=min_interval)
            if not isinstance(listing := reply.json(), list):
                raise SourceError(f"{first.netloc}{first.path} did not answer with a list")
            yield from objects_at(listing)
            if not reply.next_url:
                return
            # The token goes to no other host, whatever the link says.
            following = urlsplit(url := reply.next_url)
            if following[:2] != first[:2]:
                url = first._replace(query=following.query).geturl()

    def run(
        self,
        listings: list[str],
        links_of: Callable[[str], Iterable[Link]],
        announcements: Mapping[str, Iterable[Announcement]] = {},
    ) -> Batch:
        """The rows of the documents that the listings link to. `announcements` has lazy listings, by name."""
        try:
            links = sorted(self._gather(listings, links_of), key=lambda link: link.updated, reverse=True)
            self._add_announcements(announcements)
        except NotMirrored:
            self._add_announcements(announcements)
            if not self._batch.announcements:
                raise
            links = []
        places = {address: place for place, address in enumerate(self._postponed)}
        try:
            for link in sorted(links, key=lambda link: places.get(link.address, -1)):
                self._follow(link)
        except _LimitReachedError as pause:
            if reason := str(pause):
                self._batch.reject("the rest", f"left for the next run: {reason}")
        progress = {"seen": self._seen, "postponed": self._postponed, "first_listing": self._first_listing}
        self._batch.state = self._reader | progress
        return self._batch

    def _gather(self, listings: list[str], links_of: Callable[[str], Iterable[Link]]) -> list[Link]:
        """One listing may fail alone. When none answers, the run fails, or is skipped if none is mirrored."""
        start = listings.index(self._first_listing) if self._first_listing in listings else 0
        links: dict[str, Link] = {}
        errors: list[SourceError] = []
        answered = False
        for listing in listings[start:] + listings[:start]:
            try:
                for link in links_of(listing):
                    links.setdefault(link.address, link)
                answered = True
            except SourceError as error:
                errors.append(error)
                if not isinstance(error, NotMirrored):
                    self._batch.reject(listing, str(error))
                if isinstance(error, FetchError) and error.pause is not None:
                    self._first_listing, self._is_rate_limited = listing, True
                    break
        if errors and not (answered or links):
            raise min(errors, key=lambda error: isinstance(error, NotMirrored))
        return list(links.values())

    def _add_announcements(self, announcements: Mapping[str, Iterable[Announcement]]) -> None:
        """A listing that fails becomes a reject, and the run goes on."""
        for name, listing in announcements.items():
            if self._is_rate_limited:
                return
            try:
                self._batch.announcements += (one for one in listing if len(one.name) <= MAX_NAME_LENGTH)
            except NotMirrored:
                continue
            except SourceError as error:
                self._batch.reject(f"announcements, {name}", str(error))
                self._is_rate_limited = isinstance(error, FetchError) and error.pause is not None

    def _follow(self, link: Link) -> bool:
        """Reads a document or folder. True if it need not be read again until its stamp changes."""
        stamp, *content = self._seen.get(link.address, ["", ""])
        if link.stamp and link.stamp == stamp:
            return True
        if len(self._documents) >= self._limit or self._checks_left <= 0:
            raise _LimitReachedError
        try:
            if link.contents:
                self._checks_left -= 1
                done = all([self._follow(each) for each in link.contents()])  # noqa: C419 - follow them all
            else:
                content, done = self._read(link, *content)
        except NotMirrored:
            return False
        except SourceError as error:
            done = self._fail(link, error)
        self._seen[link.address] = [link.stamp if done else "", *content]
        self._postponed = [address for address in self._postponed if address != link.address]
        if not (done and link.stamp):  # It will be looked at again, and must not crowd out the others.
            self._postponed.append(link.address)
        if self._failures_left <= 0:
            raise _LimitReachedError(f"{_FAILURES_IN_A_ROW} documents in a row could not be fetched")
        return done

    def _read(self, link: Link, digest: str, *pictures: str) -> tuple[list[str], bool]:
        """The hash of its content with its pictures' addresses, and whether none of these met an outage."""
        data = link.fetch() if link.fetch else b""
        self._checks_left -= 1
        self._failures_left = _FAILURES_IN_A_ROW
        gallery = Gallery(link.base or link.address, partial(self._picture, link))
        if digest != _digest(data, map(gallery.load, pictures)):
            gallery.loaded.clear()
            self._extract(link, data, gallery)
            self._checks_left -= _CHECKS_PER_DOCUMENT * len(gallery.loaded)  # Each is as slow as a document.
        loaded = gallery.loaded.values()
        is_final = all(isinstance(one, bytes) or getattr(one, "permanent", False) for one in loaded)
        return [_digest(data, loaded), *gallery.loaded], is_final

    def _picture(self, link: Link, url: str) -> bytes:
        get = partial(self._visit.fetcher.get, keep=False, public_only=True, min_interval=0.1)
        return get(url, headers=link.headers if url.startswith(f"{link.address}/") else {}).body

    def _extract(self, link: Link, data: bytes, gallery: Gallery) -> None:
        catalog = self._visit.catalog
        read = partial(extract, name=link.address, subject=link.subject, catalog=catalog, gallery=gallery)
        try:
            found = (link.parse or read)(data)
        except SourceError as error:
            found = Batch(documents=[Document(url=link.address, unread=str(error))])
        self._batch.rows += found.rows
        self._batch.rejects += found.rejects
        self._batch.unread_pictures |= found.unread_pictures
        self._documents += found.documents or []

    def _fail(self, link: Link, error: SourceError) -> bool:
        """Note a failed fetch, and say whether it is final: a refusal is, an outage is not."""
        if isinstance(error, FetchError) and error.pause is not None:
            raise _LimitReachedError(str(error))
        final = isinstance(error, FetchError) and error.permanent
        self._failures_left -= not final
        if link.contents:
            self._batch.reject(link.address, str(error))
        else:
            self._documents.append(Document(url=link.address, unread=str(error)))
        return final

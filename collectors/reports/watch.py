"""What the report sources share: paging, a record of what was read, and a bound on each run."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from collectors.fetch import FetchError, NotMirrored
from collectors.fields import objects_at
from collectors.reports.extract import VERSION, extract
from collectors.reports.models import Subject
from collectors.rows import MAX_NAME_LENGTH, Announcement, Batch, Document, SourceError
from collectors.source import Visit

_FAILURES_IN_A_ROW = 5
_CHECKS_PER_DOCUMENT = 5  # Looking at a document that has not changed is cheap, but not free.


@dataclass(frozen=True, slots=True, kw_only=True)
class Lead:
    """A document, or a folder of them, that a listing names."""

    address: str  # Stable across revisions.
    stamp: str = ""  # Changes when the content may have. Without one, the content itself is compared.
    updated: str = ""  # An ISO time: the newest are read first.
    subject: Subject = field(default_factory=Subject)
    fetch: Callable[[], bytes] | None = None
    parse: Callable[[bytes], Batch] | None = None  # Default: it is a report.
    contents: "Callable[[], Iterable[Lead]] | None" = None


class _PauseError(Exception):
    """The run has done what it may. The rest waits for the next."""


def whole_number(options: Mapping[str, Any], name: str, default: int) -> int:
    value = options.get(name, default)
    if not isinstance(value, int) or isinstance(value, bool) or value < 1:
        raise SourceError(f"the option {name} must be a whole number from 1 up, not {value!r}")
    return value


def texts(options: Mapping[str, Any], name: str, default: Iterable[str], pattern: str = r".+") -> list[str]:
    value = options.get(name, list(default))
    if not isinstance(value, list | tuple):
        raise SourceError(f"the option {name} must be a list")
    for item in value:
        if not isinstance(item, str) or not re.fullmatch(pattern, item):
            raise SourceError(f"the option {name} holds {item!r}, which is not valid there")
    return list(value)


def authorization(visit: Visit, variable: str) -> dict[str, str]:
    token = str(visit.options.get("token") or os.environ.get(variable, "")).strip()
    return {"Authorization": f"Bearer {token}"} if token else {}


class Watch:
    """One run of one source."""

    def __init__(self, visit: Visit, documents: int) -> None:
        self._visit = visit
        self._limit = whole_number(visit.options, "max_documents", documents)
        self._checks_left = self._limit * _CHECKS_PER_DOCUMENT
        self._failures_left = _FAILURES_IN_A_ROW
        state = visit.state if visit.state.get("extractor") == VERSION else {}
        self._seen: dict[str, list[str]] = dict(state.get("seen", {}))  # By address: stamp, content hash.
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
        for _ in range(whole_number(self._visit.options, "max_pages", most)):
            reply = self._visit.fetcher.get(url, headers=headers, min_interval=min_interval)
            if not isinstance(listing := reply.json(), list):
                raise SourceError(f"{first.netloc}{first.path} did not answer with a list")
            yield from objects_at(listing)
            if not reply.next_url:
                return
            # The token goes to no other host, whatever the link says.
            following = urlsplit(reply.next_url)
            url = (
                reply.next_url
                if following[:2] == first[:2]
                else first._replace(query=following.query).geturl()
            )

    def run(
        self,
        listings: list[str],
        leads_of: Callable[[str], Iterable[Lead]],
        announcements: Mapping[str, Iterable[Announcement]] = {},
    ) -> Batch:
        """`announcements` has lazy listings, by name."""
        try:
            leads = sorted(self._gather(listings, leads_of), key=lambda lead: lead.updated, reverse=True)
        except NotMirrored:
            self._note(announcements)
            if not self._batch.announcements:
                raise
            leads = []
        else:
            self._note(announcements)
        places = {address: place for place, address in enumerate(self._postponed)}
        try:
            for lead in sorted(leads, key=lambda lead: places.get(lead.address, -1)):
                self._follow(lead)
        except _PauseError as pause:
            if reason := str(pause):
                self._batch.reject("the rest", f"left for the next run: {reason}")
        self._batch.state = {
            "extractor": VERSION,
            "seen": self._seen,
            "postponed": self._postponed,
            "first_listing": self._first_listing,
        }
        return self._batch

    def _gather(self, listings: list[str], leads_of: Callable[[str], Iterable[Lead]]) -> list[Lead]:
        """One listing may fail alone. When none answers, the run fails, or is skipped if none is mirrored."""
        start = listings.index(self._first_listing) if self._first_listing in listings else 0
        leads: dict[str, Lead] = {}
        errors: list[SourceError] = []
        answered = False
        for listing in listings[start:] + listings[:start]:
            try:
                for lead in leads_of(listing):
                    leads.setdefault(lead.address, lead)
                answered = True
            except SourceError as error:
                errors.append(error)
                if not isinstance(error, NotMirrored):
                    self._batch.reject(listing, str(error))
                if isinstance(error, FetchError) and error.pause is not None:
                    self._first_listing, self._is_rate_limited = listing, True
                    break
        if errors and not (answered or leads):
            raise min(errors, key=lambda error: isinstance(error, NotMirrored))
        return list(leads.values())

    def _note(self, announcements: Mapping[str, Iterable[Announcement]]) -> None:
        """A listing that fails is reported, and never costs the run its reports."""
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

    def _follow(self, lead: Lead) -> bool:
        """Whether the lead is dealt with until its stamp changes."""
        stamp, digest = self._seen.get(lead.address, ["", ""])
        if lead.stamp and lead.stamp == stamp:
            return True
        if len(self._documents) >= self._limit or self._checks_left <= 0:
            raise _PauseError
        try:
            if lead.contents:
                self._checks_left -= 1
                done = all([self._follow(each) for each in lead.contents()])  # noqa: C419 - follow them all
            else:
                digest, done = self._read(lead, digest), True
        except NotMirrored:
            return False
        except SourceError as error:
            done = self._fail(lead, error)
        if done:
            self._seen[lead.address] = [lead.stamp, digest]
        self._postponed = [address for address in self._postponed if address != lead.address]
        if not (done and lead.stamp):  # It will be looked at again, and must not crowd out the others.
            self._postponed.append(lead.address)
        if self._failures_left <= 0:
            raise _PauseError(f"{_FAILURES_IN_A_ROW} documents in a row could not be fetched")
        return done

    def _read(self, lead: Lead, earlier_digest: str) -> str:
        data = lead.fetch() if lead.fetch else b""
        self._checks_left -= 1
        self._failures_left = _FAILURES_IN_A_ROW
        digest = hashlib.sha256(data).hexdigest()[:20]
        if digest == earlier_digest:
            return digest
        try:
            if lead.parse:
                found = lead.parse(data)
            else:
                found = extract(data, lead.address, subject=lead.subject, catalog=self._visit.catalog)
        except SourceError as error:
            found = Batch(documents=[Document(url=lead.address, unread=str(error))])
        self._batch.rows += found.rows
        self._batch.rejects += found.rejects
        self._documents += found.documents or []
        return digest

    def _fail(self, lead: Lead, error: SourceError) -> bool:
        """Note a failed fetch, and say whether it is final: a refusal is, an outage is not."""
        if isinstance(error, FetchError) and error.pause is not None:
            raise _PauseError(str(error))
        final = isinstance(error, FetchError) and error.lasting
        self._failures_left -= not final
        if lead.contents:
            self._batch.reject(lead.address, str(error))
        else:
            self._documents.append(Document(url=lead.address, unread=str(error)))
        return final

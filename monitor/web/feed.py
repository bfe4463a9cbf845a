"""The Atom feeds: alerts, rising benchmarks and announcements."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import APIRouter, Request, Response

from monitor import clock
from monitor.alerts.events import title_of
from monitor.alerts.feed import feed_events
from monitor.alerts.messages import Writer, explain, printable
from monitor.alerts.notifier import writer_of
from monitor.conditions import RISING
from monitor.rising.questions import Rising, recent_announcements, rising
from monitor.web.parameters import TheService
from monitor.wording import points

router = APIRouter(tags=["operations"])

_MOST_ANNOUNCEMENTS = 200


class _Entry(NamedTuple):
    id: str
    title: str
    updated: datetime
    lines: Sequence[str]
    link: str
    category: str


@router.get("/feed.atom", response_class=Response)
def feed(request: Request, service: TheService) -> Response:
    """The last hundred alerts and new benchmarks."""
    writer = writer_of(service.settings, str(request.base_url))
    entries = [
        _Entry(f"urn:uuid:{one.uid}", title_of(one), one.at, explain(one), writer.link(one), one.condition)
        for one in feed_events(service)
    ]
    return _atom(writer, "Benchmark health alerts", "/feed.atom", "/", entries)


@router.get("/rising.atom", response_class=Response)
def rising_feed(request: Request, service: TheService) -> Response:
    """An entry for each rising benchmark, dated by the day on which it was listed."""
    writer = writer_of(service.settings, str(request.base_url))
    entries = [_rising_entry(writer, row) for row in rising(service.state()).rows]
    entries.sort(key=lambda entry: entry.updated, reverse=True)
    return _atom(writer, "Rising benchmarks", "/rising.atom", "/rising", entries)


@router.get("/announcements.atom", response_class=Response)
def announcements_feed(request: Request, service: TheService) -> Response:
    """The newest 200 announcements of benchmarks, which nobody has checked."""
    writer = writer_of(service.settings, str(request.base_url))
    entries = [
        _Entry(one.url, one.name, _midnight(one.day), [one.title], one.url, "announcement")
        for one in recent_announcements(service.state())[:_MOST_ANNOUNCEMENTS]
    ]
    return _atom(writer, "Announced benchmarks", "/announcements.atom", "/announcements", entries)


def _rising_entry(writer: Writer, row: Rising) -> _Entry:
    verdict = (row.verdict or "none").replace("_", " ")
    headroom = "" if row.headroom is None else f" Headroom: {points(row.headroom)}."
    return _Entry(
        id=writer.url(f"/rising#{quote(row.benchmark, safe='')}"),
        title=f"{row.name} is reported by {row.publishers} publishers",
        updated=_midnight(row.listed_on or row.first_seen),
        lines=[row.summary, f"Verdict: {verdict}.{headroom}", row.adds_reason],
        link=writer.url("/rising"),
        category=RISING,
    )


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def _atom(writer: Writer, title: str, path: str, page: str, entries: Sequence[_Entry]) -> Response:
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(root, "id", writer.url(path))
    _add(root, "title", writer.title(title))
    _add(root, "updated", max((one.updated for one in entries), default=clock.now()).isoformat())
    _add(SubElement(root, "author"), "name", "bhi-monitor")
    SubElement(root, "link", rel="self", href=printable(writer.url(path)))
    SubElement(root, "link", href=printable(writer.url(page)))
    for one in entries:
        entry = SubElement(root, "entry")
        _add(entry, "id", one.id)
        _add(entry, "title", writer.title(one.title))
        _add(entry, "updated", one.updated.isoformat())
        _add(entry, "content", *one.lines)
        SubElement(entry, "link", href=printable(one.link))
        SubElement(entry, "category", term=one.category)
    return Response(tostring(root, "utf-8", xml_declaration=True), media_type="application/atom+xml")


def _add(parent: Element, tag: str, *lines: str) -> None:
    """Atom reads an element with no `type` as plain text."""
    SubElement(parent, tag).text = "\n".join(map(printable, lines))

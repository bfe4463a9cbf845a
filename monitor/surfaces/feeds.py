"""Atom feeds."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import Response

from monitor import clock
from monitor.alerts.messages import Writer, printable


class Entry(NamedTuple):
    id: str
    title: str
    updated: datetime
    lines: Sequence[str]
    link: str
    category: str


def atom(writer: Writer, title: str, path: str, page: str, entries: Sequence[Entry]) -> Response:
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

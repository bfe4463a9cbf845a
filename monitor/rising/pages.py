"""The pages and feeds of rising and of announced benchmarks."""

from datetime import UTC, date, datetime, time
from urllib.parse import quote

from fastapi import Request, Response

from monitor.alerts.messages import Writer
from monitor.alerts.notifier import writer_of
from monitor.conditions import RISING
from monitor.population import FIELD_NAME
from monitor.rising.questions import Rising, RisingRequest, announcements, rising
from monitor.rising.reported import by_lab, reported, widely_reported
from monitor.surfaces.feeds import Entry, atom
from monitor.surfaces.pages import Pages
from monitor.surfaces.parameters import OfDayAndEvidence
from monitor.surfaces.replies import WebContext
from monitor.wording import words

router = Pages()
router.answer("/rising", rising, "rising/rising.html")
router.answer(
    "/rising/reported",
    reported,
    "rising/reported.html",
    # A page with a summary has no pager.
    lambda _, answer: {"summary": widely_reported(answer.rows), "labs": by_lab(answer.rows)},
)
router.answer("/announcements", announcements, "rising/announcements.html")
_MOST_ANNOUNCEMENTS = 200


@router.get("/rising.atom", response_class=Response, tags=["rising"])
def rising_feed(request: Request) -> Response:
    """An entry for each rising benchmark, dated by the day on which it was listed."""
    context = WebContext(request.app.state.service, "feed")
    writer = writer_of(context.settings, str(request.base_url))
    rows = rising(context, RisingRequest.read({"cohort": FIELD_NAME})).rows
    entries = [_rising_entry(writer, row) for row in rows if isinstance(row, Rising)]
    entries.sort(key=lambda entry: entry.updated, reverse=True)
    return atom(writer, "Rising benchmarks", "/rising.atom", "/rising", entries)


@router.get("/announcements.atom", response_class=Response, tags=["rising"])
def announcements_feed(request: Request) -> Response:
    """The newest 200 announcements of benchmarks, which nobody has checked."""
    context = WebContext(request.app.state.service, "feed")
    entries = [
        Entry(one.url, one.name, _midnight(one.day), [one.title], one.url, "announcement")
        for one in announcements(context, OfDayAndEvidence.read({})).rows[:_MOST_ANNOUNCEMENTS]
    ]
    writer = writer_of(context.settings, str(request.base_url))
    return atom(writer, "Announced benchmarks", "/announcements.atom", "/announcements", entries)


def _rising_entry(writer: Writer, row: Rising) -> Entry:
    verdict = words(row.verdict or "none")
    headroom = "" if row.headroom is None else f" Headroom: {row.headroom:.0%}."
    return Entry(
        id=writer.url(f"/rising#{quote(row.benchmark, safe='')}"),
        title=f"{row.name} is reported by {row.publishers} publishers",
        updated=_midnight(row.listed_on or row.first_seen),
        lines=[row.summary, f"Verdict: {verdict}. Advice: {row.advice}.{headroom}", row.adds_reason],
        link=writer.url("/rising"),
        category=RISING,
    )


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)

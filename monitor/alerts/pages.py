"""The page and feed of events, and the runbooks, served here so that an alert's link works on any network."""

from fastapi import Request, Response
from markdown_it import MarkdownIt

from monitor import bundled
from monitor.alerts.events import title_of
from monitor.alerts.feed import feed_events
from monitor.alerts.messages import explain
from monitor.alerts.notifier import writer_of
from monitor.alerts.questions import EventRow, Events, events
from monitor.conditions import ALERTS, CONDITIONS
from monitor.errors import NotFoundError
from monitor.surfaces.feeds import Entry, atom
from monitor.surfaces.pages import Pages, Visit, plain_page
from monitor.surfaces.question import Answer

router = Pages()
_CONDITIONS = [name for name in dict.fromkeys([*ALERTS, *CONDITIONS]) if CONDITIONS[name].starts]


def _gravest_first(visit: Visit[Events], answer: Answer[EventRow]) -> dict[str, object]:
    """Among those of one moment: a first refresh brings hundreds."""
    place = {condition: -at for at, condition in enumerate(_CONDITIONS)}
    rows = sorted(answer.rows, key=lambda one: (one.at, place.get(one.condition, 0)), reverse=True)
    return {
        "rows": visit.pager(len(rows)).of(rows),
        "has_default_cohort": bool(visit.state.settings.default_cohort),
    }


router.answer("/events", events, "alerts/events.html", _gravest_first, conditions=_CONDITIONS)


@router.get("/feed.atom", response_class=Response, tags=["alerts"])
def feed(request: Request) -> Response:
    """The last hundred alerts and new benchmarks."""
    service = request.app.state.service
    writer = writer_of(service.settings, str(request.base_url))
    entries = [
        Entry(f"urn:uuid:{one.uid}", title_of(one), one.at, explain(one), writer.link(one), one.condition)
        for one in feed_events(service)
    ]
    return atom(writer, "Benchmark health alerts", "/feed.atom", "/", entries)


@router.get("/runbooks/{name}", include_in_schema=False)
def runbook(request: Request, name: str) -> Response:
    files = {file.stem: file for file in bundled("docs/runbooks").glob("*.md")}
    file = files.get(name.removesuffix(".md"))  # Runbooks link to each other by file name.
    if file is None:
        raise NotFoundError(f"No such runbook. There are: {', '.join(sorted(files))}.")
    text = MarkdownIt("js-default").render(file.read_text(encoding="utf-8"))
    return plain_page(request, "alerts/runbook.html", name=file.stem, text=text)

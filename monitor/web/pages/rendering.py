"""Templates, and the words that they share. Everything that they print is escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import Field

from monitor import clock
from monitor.conditions import ADVICE
from monitor.ingest.sources import credits_for
from monitor.service import Service
from monitor.state.sentences import verdict_sentence
from monitor.state.views import rank
from monitor.web.assets import map_style_ids
from monitor.web.pages.links import NO_COHORT, Links
from monitor.web.pages.picker import picker_for
from monitor.web.parameters import Form
from monitor.web.sub_path import route_path
from monitor.wording import listed, odds, points, saturation_odds

T = TypeVar("T")


def words(identifier: str) -> str:
    return identifier.replace("_", " ")


def _web_link(address: str | None) -> str | None:
    """Only http and https become links; a source could give `javascript:`."""
    try:
        parts = urlsplit(address or "")
        return address if parts.scheme in ("http", "https") and parts.hostname else None
    except ValueError:
        return None


def _minute(moment: datetime | str | None) -> str:
    return str(moment)[:16].replace("T", " ") if moment else "never"


def _score(value: float | None, bounded: bool = True) -> str:
    return points(value) if bounded or value is None else f"{value:,.5g}"


templates = Environment(
    loader=PackageLoader("monitor.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(
    map_style_ids=map_style_ids,
    NO_COHORT=NO_COHORT,
    ADVICE=ADVICE,
    sentence=verdict_sentence,
    saturation_odds=saturation_odds,
)
templates.filters.update(
    points=points,
    score=_score,
    words=words,
    minute=_minute,
    web_link=_web_link,
    host=lambda address: (urlsplit(address).hostname or "").removeprefix("www."),
    odds=odds,
    listed=listed,
    share=lambda fraction: "–" if fraction is None else f"{fraction:.0%}",
    decimals=lambda number, places=2: "–" if number is None else f"{number:.{places}f}",
    thousands="{:,}".format,
)


class Leafed(Form):
    page: int = Field(1, ge=1, le=10**6)


@dataclass(frozen=True)
class Leaf:
    """Which rows of a long table a page shows. A number past the end gives the last."""

    asked: int
    total: int
    size: int = 100

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def number(self) -> int:
        return min(self.asked, self.last)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, min(self.number * self.size, self.total))

    def of(self, rows: Sequence[T]) -> Sequence[T]:
        return rows[self.rows]


def all_credits(service: Service) -> list[dict[str, str]]:
    """For a page that draws on every counted score."""
    used = (name for standing in rank(service) for name in standing.background.sources)
    return credits_for(service.settings, used)


class Refused(NamedTuple):
    """A form's value that could not be used."""

    typed: str
    why: str


def render(request: Request, template: str, *, status: int = 200, **context: Any) -> Response:
    """The picker offers the parts of the view that `query`, if it is given, has parameters for."""
    service, links = request.app.state.service, Links(request)
    refused: dict[str, Refused] = getattr(request.state, "refused", {})
    shared = {
        "links": links,
        "path": route_path(request.scope),
        "simulated": service.settings.simulated,
        "today": clock.today(),
        "csv": None,
        "credits": [],
        "refused": refused,
        "picker": context.get("picker")
        or picker_for(service.state(), context.get("query", Form()), links.view),
    }
    return HTMLResponse(templates.get_template(template).render(shared | context), 422 if refused else status)

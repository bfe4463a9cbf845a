"""A benchmark's verdict as an image for its README."""

from monitor import clock
from monitor.choices import Scope
from monitor.conditions import ADVICE
from monitor.settings import Settings
from monitor.state.standings import Standing
from monitor.state.views import View
from monitor.web.pages.rendering import templates, words
from monitor.wording import points

_COLOURS = {"keep": "#17753f", "watch": "#946200", "retire": "#b42318", "unjudged": "#5f6b7a"}
_LONGEST_LABEL = 48


def badge(row: Standing, view: View, settings: Settings) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in row.name)
    label = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
    population = settings.population(view.population)
    parts = (
        words(row.verdict),
        row.bhi is not None and f"BHI {points(row.bhi)}",
        population.is_cohort and f"for {population.name or population}",
        view.evidence != Scope.ALL and f"{view.evidence} scores",
        view.window and f"window {view.window}",
        view.day < clock.today() and f"as of {view.day}",
        settings.simulated and "simulated",
    )
    message = " · ".join(part for part in parts if isinstance(part, str))
    return templates.get_template("badge.svg").render(
        label=label,
        message=message,
        left=_width(label),
        right=_width(message),
        colour=_COLOURS[ADVICE[row.verdict]],
    )


def _width(text: str) -> int:
    """Roughly, at 11 px; the image then fits the text to it."""
    return 14 + round(sum(4 if one in " .·:-iljtfr1I" else 7 if ord(one) < 0x2E80 else 11 for one in text))

"""The templates, and the words that they share. Everything that they print is escaped."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup, escape

from monitor.conditions import ADVICE
from monitor.features import FEATURES
from monitor.state.sentences import verdict_sentence
from monitor.wording import listed, minute, odds, points, score_text, words

_HERE = Path(__file__).parent


def _web_link(address: str | None) -> str | None:
    """Only http and https become links; a source could give `javascript:`."""
    try:
        parts = urlsplit(address or "")
        return address if parts.scheme in ("http", "https") and parts.hostname else None
    except ValueError:
        return None


def _with_code(message: object) -> Markup:
    """Messages are written for the terminal too, with commands and options between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def advice_in_words(name: str | None) -> str:
    """An advice alone, or a verdict after its advice, as in "Watch: nearing"."""
    if name in ADVICE.values():
        return str(name).replace("unjudged", "not judged").capitalize()
    return f"{advice_in_words(ADVICE.get(name or '', 'unjudged'))}: {words(name or 'no scores')}"


_OF_FEATURES = {name: FileSystemLoader(_HERE.parent / name / "templates") for name in FEATURES}
templates = Environment(
    loader=ChoiceLoader([FileSystemLoader(_HERE / "templates"), PrefixLoader(_OF_FEATURES)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(ADVICE=ADVICE, sentence=verdict_sentence)
templates.filters.update(
    advice=advice_in_words,
    points=points,
    score=score_text,
    words=words,
    with_code=_with_code,
    minute=minute,
    web_link=_web_link,
    host=lambda address: (urlsplit(address).hostname or "").removeprefix("www."),
    odds=odds,
    listed=listed,
    share=lambda fraction: "–" if fraction is None else f"{fraction:.0%}",
    decimals=lambda number, places=2: "–" if number is None else f"{number:.{places}f}",
    thousands="{:,}".format,
)

"""Spellings of a benchmark's name, what its words imply, and the settings printed as part of one."""

import hashlib
import re
import unicodedata
from functools import cache, lru_cache
from typing import Literal

from monitor.catalog import shipped
from monitor.catalog.settings import SCAFFOLD

_SIGNS = str.maketrans(
    {"+": " plus ", "τ": " tau ", "<": " lt ", "≤": " lt ", ">": " gt ", "→": " to ", "#": " sharp "}
    | {"$": " usd ", "'": "", "’": "", "‘": "", "ʼ": "", "`": ""}
)
_STAR = re.compile(r"^([a-z])\*")  # "V*" is a name. Elsewhere a star marks a footnote.
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_WORD = re.compile(r"[^\s\x00-\x2f:-@\[-`{-\xbf\u2000-\u206f\u3000-\u3003\u3008-\u3011]+")
_KEY_RULES = (
    (re.compile(r"\b(jan|feb|apr|aug|sep|oct|nov|dec)(?:uary|ruary|il|ust|tember|ober|ember)\b"), r"\1"),
    (re.compile(r"(?<=\d) (?=\d)"), "."),  # "1.1" is not "11"
    (re.compile(r"(?<!\d)(20\d\d)\.(\d\d)\.(\d\d)(?!\d)"), r"\1\2\3"),
    (re.compile(" "), ""),
    (re.compile(r"^tau(\d?)bench"), r"tau\1"),  # "τ²-bench Retail" is "Tau2 Retail"
    (re.compile(r"(?<=.{3})v(?=\d)"), ""),
    (re.compile(r"(?<=\d)\.0(?![\d.])"), ""),
)
_LONGEST_SLUG = 100

_TOOLS = (
    r"(?:w/o?|with|without|no|\+)[ _-]?"
    r"(?:tools?(?:[ _-]use)?|search|python|browsing|code (?:interpreter|execution))"
)
_SETTING = (
    rf"{_TOOLS}|(?:\d+(?:-\d+)?|zero|one|few)[ _-]?shots?|(?:pass|maj|cons|avg|mean|best)[ -]?@ ?(?:\d+|k)"
    r"|best[ -]of[ -](?:\d+|n)|(?:multiple|single)[ _-]attempts?"
)
_METRIC = (
    r"cot|chain[ -]of[ -]thought|em|exact[ _-]match|acc\.?|acc_norm|accuracy|f1|score|overall"
    r"|resolved|correct|%|tools?|(?:non-|no )?thinking|(?:diff|whole)(?: mode)?|prompt[ -]strict"
    r"|strict[ -]prompt|llm[ -]judge|(?:lc[ -])?win[ -]?rate|agentless|anls"
    r"|success rate|leaderboard"
)
_IN_BRACKETS = (
    rf"avg\.?|average|full set|(?:w/ ?|with )?(?:context|ctx) manage(?:ment)?|{SCAFFOLD.pattern}"
    r"|(?:w/ ?|with )?(?:search|browsing) ?\+ ?(?:code|python)|agentic coding"
)
_ONLY_SETTINGS = re.compile(rf"(?:(?:{_SETTING}|{_METRIC}|{_IN_BRACKETS})(?:[ ,;/-]+|$)){{1,8}}", re.I)
_LAST_SETTING = re.compile(rf"[\s,;:_-]+({_SETTING})$", re.IGNORECASE)
_LAST_METRIC = re.compile(rf"[\s,;:_-]+({_METRIC})$", re.IGNORECASE)
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


Trait = Literal[
    "multilingual",
    "two_tries",
    "over_100",
    "out_of_ten",
    "undirected",
    "needs_tuning",
    "usually_mini",
    "usual_for_base",
    "usual_for_both",
    "usual_for_tuned",
]


def has_trait(label: str, trait: Trait) -> bool:
    """Whether a label names a benchmark with this trait. `data/benchmarks.toml` lists the words for each."""
    return bool(_trait_words(trait).search(label))


@cache
def _trait_words(trait: Trait) -> re.Pattern[str]:
    words = "|".join(shipped.rules("benchmarks")["traits"][trait]).replace("-", r"[\s_-]?")
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE)


def _words(name: str) -> list[str]:
    text = unicodedata.normalize("NFKD", name.replace("´", "")).casefold().replace("->", "→")
    return _WORD.findall(_ACCENTS.sub("", _STAR.sub(r"\1 star ", text).translate(_SIGNS)))


@lru_cache(maxsize=65536)
def spelling_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, punctuation or the way a version is written."""
    key = " ".join(_words(name))
    for pattern, replacement in _KEY_RULES:
        key = pattern.sub(replacement, key)
    return key or name.strip()


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def slug(name: str) -> str:
    """Lower-case ASCII words. A digest stands in for whatever they cannot show."""
    words = _words(name)
    text = "-".join(words)
    if text and text.isascii() and len(text) <= _LONGEST_SLUG:
        return text
    readable = "-".join(re.findall(r"[a-z0-9]+", text))[: _LONGEST_SLUG - 10].strip("-")
    digest = hashlib.sha256(spelling_key(name).encode(errors="replace")).hexdigest()[:8]
    return f"{readable or 'benchmark'}-{digest}"


def without_setting(name: str) -> tuple[str, str] | None:
    """The name less one piece that can only be a setting, and that piece."""
    for aside in _ASIDE.finditer(name):
        before, inside, after = name[: aside.start()].rstrip(), aside[1].strip(), name[aside.end() :]
        pieces = re.split("[,;] ", inside)
        for piece in (inside, *pieces):
            if (before or after.strip()) and _ONLY_SETTINGS.fullmatch(piece.replace("_", " ")):
                kept = ", ".join(other for other in pieces if piece not in (other, inside))
                return f"{before}{kept and f' ({kept})'}{after}".strip(), piece
    return _without(_LAST_SETTING, name)


def without_metric(name: str) -> tuple[str, str] | None:
    """The name less a last word that is probably a metric, but could belong to an unknown name."""
    return _without(_LAST_METRIC, name)


def with_gloss(name: str) -> tuple[str, str] | None:
    """The two halves of "Long Name (LN)"."""
    aside = _ASIDE.search(name)
    if aside and aside.start() and aside.end() == len(name):
        return name[: aside.start()].strip(), aside[1]
    return None


def _without(last: re.Pattern[str], name: str) -> tuple[str, str] | None:
    match = last.search(name)
    return (name[: match.start()], match[1]) if match and match.start() else None

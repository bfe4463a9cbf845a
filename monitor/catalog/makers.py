"""Who makes which models, and how each family of them is named, from `makers.toml` and `models.toml`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Literal

from monitor.catalog import shipped
from monitor.catalog.benchmark_names import letters_of

_NEVER = "(?!)"
_PATTERNS = (
    "stamps_launch",
    "efforts",
    "hybrid",
    "thinking_apart",
    "bare_is_tuned",
    "bare_is_base",
    "moving",
    "full_size",
)
_FIRST_WORD = re.compile(r"[a-z]+")
_LEGAL_FORM = re.compile(r"(?:[\s,]+(?:inc|ltd|llc|corp)\.?)$", re.IGNORECASE)
_KIND_OF_BODY = re.compile(r"(?:[\s_-]+(?:ai|labs?|laboratory|research|team|group))+$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Family:
    """How one family of models is named. `data/models.toml` explains each field."""

    maker: str
    follows: re.Pattern[str]
    closed: bool
    short_stamps: bool
    stamps_launch: re.Pattern[str]
    efforts: re.Pattern[str]
    hybrid: re.Pattern[str]
    thinking_apart: re.Pattern[str]
    bare_is_tuned: re.Pattern[str]
    bare_is_base: re.Pattern[str]
    moving: re.Pattern[str]
    full_size: re.Pattern[str]
    rewrites: tuple[tuple[re.Pattern[str], str], ...]


def _family(fields: Mapping[str, Any]) -> Family:
    return Family(
        maker=fields["maker"],
        follows=re.compile(fields.get("follows", "")),
        closed=fields.get("closed", False),
        short_stamps=fields.get("short_stamps", False),
        rewrites=tuple((re.compile(old), new) for old, new in fields.get("rewrites", ())),
        **{name: re.compile(fields.get(name, _NEVER)) for name in _PATTERNS},
    )


@cache
def _families() -> dict[str, Family]:
    tables = shipped.rules("models")["families"]
    return {
        word: _family(fields) for key, fields in tables.items() for word in (key, *fields.get("also", ()))
    }


def family_of(slug: str) -> Family | None:
    """The family whose first word begins this hyphenated name."""
    word = _FIRST_WORD.match(slug)
    family = _families().get(word[0]) if word else None
    return family if word and family and family.follows.match(slug, word.end()) else None


@cache
def _makers() -> dict[str, str]:
    return {
        letters_of(spelling): name
        for name, maker in shipped.rules("makers").items()
        if not maker.get("stays_in_ids")
        for spelling in (name, *maker.get("also", ()))
    }


@cache
def _organizations() -> dict[str, str]:
    return {
        letters_of(short): name
        for name, maker in shipped.rules("makers").items()
        for spelling in (name, *maker.get("also", ()))
        for short in (spelling, _KIND_OF_BODY.sub("", spelling))
    }


@cache
def _model_words() -> dict[str, re.Pattern[str]]:
    return {
        name: re.compile(rf"(?<![a-z])(?:{maker['models']})(?![a-z])", re.IGNORECASE)
        for name, maker in shipped.rules("makers").items()
        if "models" in maker
    }


@lru_cache(maxsize=4096)
def maker_of(text: str) -> str:
    """The maker of a model that is named anywhere in the text, or ""."""
    return next((maker for maker, words in _model_words().items() if words.search(text)), "")


def maker_accounts(site: Literal["hub", "github"]) -> dict[str, str]:
    """Each maker's name, by its account on that site."""
    return {maker[site]: name for name, maker in shipped.rules("makers").items() if site in maker}


@cache
def _hosts() -> frozenset[str]:
    return frozenset(map(letters_of, shipped.rules("models")["hosts"]))


@cache
def hosts_own_names() -> dict[str, str]:
    return dict(shipped.rules("models")["hosts_own_names"])


def is_system(id: str) -> bool:
    return any(re.match(pattern, id) for pattern in shipped.rules("models")["systems"])


@lru_cache(maxsize=4096)
def is_provider(text: str) -> bool:
    """Whether this is a known maker of models, or a service that hosts them."""
    return letters_of(text) in _makers() or letters_of(text) in _hosts()


def serves(provider: str, family: Family) -> bool:
    """Whether this is the family's own maker, or a host of everyone's models."""
    return _makers().get(letters_of(provider)) == family.maker or letters_of(provider) in _hosts()


@lru_cache(maxsize=4096)
def organization_name(text: str) -> str:
    """One spelling for each maker. Of a list of several, the first is taken when it is a known one."""
    text = _LEGAL_FORM.sub("", text.strip())
    first = re.split(r",| [&+/] ", text[:200])[0]
    known = (_organizations().get(letters_of(name)) for name in (first, _KIND_OF_BODY.sub("", first)))
    return next(filter(None, known), text)

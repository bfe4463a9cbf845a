"""Keeping the secrets in an address out of all that is stored or shown.

Stored replies and documents are found by `without_secrets`, so a change to its result needs a migration.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from urllib.parse import quote, unquote, urljoin

ADDRESS_PATTERN = r"(https?://[^/\s]|\$\{\w+\})\S*"  # As bhi.toml may have it.

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# The second form has a password with a bare /, ? or #.
_USER = re.compile(r"^(\w+://)?([^/?#]*|[^/?#:\[]*:(?!//|(?:\d*|\$\{\w+\})(?:[/?#]|$)).*)@")
# These three match a parameter's name, in lower case and without punctuation.
_KEY = re.compile(
    r"x?(access|app|auth|client|feed|licen[cs]e|private|subscription|user)?key|auth(orization)?|pass|pwd?|sig"
    r"|jwt|hmac|.*(apikey|accesskey|secret|passw|credential|signature).*|(?!.*(page|next|continu)).*token"
)
_SIGNING = re.compile(r"x(amz|goog|oss).*|expires|policy|keypairid|googleaccessid|s[eprtv]|spr|sk\w{1,3}")
_HARMLESS = re.compile(r"p|page|g?id|sheet|tab|format|output|export|download|lang|hl|v|version|ref|utm\w+")
# The built-in sources query these, and they take a key under no unusual name.
_KNOWN_HOST = re.compile(
    r"https://(export\.arxiv\.org|api\.github\.com|(datasets-server\.)?huggingface\.co|openrouter\.ai)/"
)
_DIGEST = re.compile(r"~[0-9a-f]{12}")
_TOO_SHORT_FOR_A_KEY, _LONGEST_HARMLESS = 4, 12
# In a reply, a shorter text could be data that only happens to equal the secret.
_SHORTEST_IN_A_LINK, _SHORTEST_ANYWHERE = 6, 16
_SHORT_SECRET = rb'(?<=[=/?&])%(it)b(?![\w%%])|(?<=")%(it)b(?=")'  # In a link, or as a whole string.


def without_secrets(url: str) -> str:
    """The address without user, password and keys, and with a digest for each value that may be a key."""
    rest, _, fragment = without_user(url).partition("#")
    place, _, query = rest.partition("?")
    query = _safe_query(place, query)
    fragment = _safe_query(place, fragment) if "=" in fragment else fragment
    return place + (query and f"?{query}") + (fragment and f"#{fragment}")


def without_user(url: str) -> str:
    return _USER.sub(r"\1", url)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unquote(name).lower())


def _digest(value: str) -> str:
    return "~" + hashlib.sha256(unquote(value).encode(errors="replace")).hexdigest()[:12]


def _safe_query(place: str, query: str) -> str:
    names = [_plain(pair.partition("=")[0]) if "=" in pair else "" for pair in query.split("&")]
    is_signed = any(name.endswith(("sig", "signature")) for name in names)
    return "&".join(
        _safe_pair(place, pair)
        for pair, name in zip(query.split("&"), names, strict=True)
        if not (_KEY.fullmatch(name) or (is_signed and _SIGNING.fullmatch(name)))
    )


def _safe_pair(place: str, pair: str) -> str:
    value = _doubtful_value(place, pair)
    return pair.removesuffix(value) + _digest(value) if value else pair


def _doubtful_value(place: str, pair: str) -> str:
    """The part of a parameter that may be a key, if any."""
    name, _, value = pair.partition("=")
    longest = _LONGEST_HARMLESS if _HARMLESS.fullmatch(_plain(name)) else _TOO_SHORT_FOR_A_KEY
    if not value.strip("="):  # The name itself may be the key.
        value = pair
    is_safe = len(value) <= longest or _DIGEST.fullmatch(value) or _VARIABLE.fullmatch(value)
    return "" if is_safe or _KNOWN_HOST.match(place) else value


def _pairs(url: str) -> list[str]:
    return without_user(url).partition("#")[0].partition("?")[2].split("&")


def _keys_in(url: str) -> Iterator[tuple[str, str]]:
    """What is known to be secret, each with a label that stays when it is changed."""
    if user := _USER.match(url):
        yield "@", user[2]
        yield ":", user[2].partition(":")[2]
    for name, _, value in (pair.partition("=") for pair in _pairs(url)):
        if _KEY.fullmatch(_plain(name)):
            yield f"?{_plain(name)}", value


def _spellings(secrets: Mapping[str, str]) -> dict[bytes, bytes]:
    """Each way in which a server may repeat a secret, by the mark that stands for it."""
    return {
        f"${{{label}{ending}}}".encode(): text.encode(errors="replace")
        for label, value in secrets.items()
        for ending, text in (("", value), (":1", unquote(value)), (":2", quote(unquote(value), safe="")))
    }


def _marked(data: bytes, spellings: dict[bytes, bytes]) -> bytes:
    marks = {text: mark for mark, text in reversed(spellings.items()) if len(text) >= _SHORTEST_IN_A_LINK}
    patterns = [
        re.escape(text) if len(text) >= _SHORTEST_ANYWHERE else _SHORT_SECRET % {b"it": re.escape(text)}
        for text in sorted(marks, key=len, reverse=True)
        if text in data
    ]
    return re.sub(b"|".join(patterns), lambda found: marks[found[0]], data) if patterns else data


@dataclass(frozen=True)
class Address:
    """An address as it is sent, and the name under which it is stored and shown."""

    sent: str = field(repr=False)
    name: str
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    unset: str = ""  # A variable that it needs and that has no value.

    @classmethod
    def of(cls, url: str) -> Self:
        return cls(url, without_secrets(url))

    @classmethod
    def from_settings(cls, written: str) -> Self:
        """With each `${VARIABLE}` filled in. Never for a link, whose author could then read any variable."""
        variables: dict[str, str] = {}
        user = _USER.match(written)

        def fill(found: re.Match[str]) -> str:
            value = os.environ.get(found[1], "").strip()
            is_in_value = re.search(r"\?(.*&)?[^&]*=[^&]*$", written[: found.start()])
            if is_in_value or (user and found.start() < user.end()):
                value = quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", value), safe="%:", errors="replace")
            variables[found[1]] = value
            return value

        def choice(found: re.Match[str]) -> str:  # Another sheet is another address, unlike another key.
            return f"{found[1]}={_digest(variables[found[2]])}" if _HARMLESS.fullmatch(found[1]) else found[0]

        sent = _VARIABLE.sub(fill, written)
        name = re.sub(r"(?<=[?&])(\w+)=\$\{(\w+)\}", choice, without_secrets(written))
        return cls(sent, name, variables, next((one for one in variables if not variables[one]), ""))

    def follow(self, link: str) -> "Address":
        """Where a link in this address's reply leads."""
        url = urljoin(self.sent.partition("#")[0], link)
        return Address(url, self._name_of(url), self.variables)

    def safe_link(self, link: str) -> str:
        """A link in this address's reply, which changes only if it repeats a secret."""
        return self._name_of(link) if "${" in self.hide_text(link) else link

    def hide(self, data: bytes) -> bytes:
        """A reply with a mark wherever it repeats a secret of this address."""
        return _marked(data, self._secrets)

    def reveal(self, data: bytes) -> bytes:
        """Undoes `hide`, with today's keys."""
        for mark, text in self._secrets.items():
            data = data.replace(mark, text or mark)
        return data

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def hide_link(self, link: str) -> str | None:
        """None if the link has a key of its own, which `reveal` could not put back."""
        hidden = self.hide_text(link)
        return None if any(value and "${" not in value for _, value in _keys_in(hidden)) else hidden

    def _name_of(self, link: str) -> str:
        marked = _marked(link.encode(errors="replace"), _spellings(self._variable_parts))
        return without_secrets(marked.decode())

    @cached_property
    def _variable_parts(self) -> dict[str, str]:
        """A variable may hold a whole address, of which a link repeats only the key."""
        parts = {
            f"{name}/{place}": part
            for name, value in self.variables.items()
            for place, part in enumerate(re.split(r"[/?&=]", value))
            if len(part) >= _SHORTEST_ANYWHERE and "." not in part
        }
        return {**self.variables, **parts}

    @cached_property
    def _secrets(self) -> dict[bytes, bytes]:
        doubtful = (_doubtful_value(self.sent, pair) for pair in _pairs(self.sent))
        digested = {_digest(value): value for value in doubtful if value}
        return _spellings(dict(_keys_in(self.sent)) | self._variable_parts | digested)

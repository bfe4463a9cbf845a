"""Recognising programming languages. Code seldom names its own, and small embedding models confuse them."""

import re
from itertools import dropwhile

_OTHER_NAMES = {"golang": "go", "cpp": "c++", "csharp": "c#", "js": "javascript", "python3": "python"}
# Syntax that neither prose nor another language here has. Each pattern opens with a literal, which `re`
# finds twenty times as fast as an alternation.
_SYNTAX = {
    "python": (r"def \w+\([^)]{0,500}\)\s*(->[^:]{1,80})?:", r"from [\w.]+ import [\w*]+\s*(\n|,)"),
    "go": (r"func (\(\w+ \*?\w+\) )?\w+ ?\((\)|\w+(, ?\w+)* +[\w\[*])", r"package main\s+(import|func)"),
    "rust": (r"fn \w+(<[^>]{1,80}>)?\(", r"let mut \w"),
    "java": (r"import java\.", r"System\.out\.print"),
    "c++": (r"using namespace std", r"std::(vector|string|cout)", r"#include ?<[a-z_]+>"),
    "c#": (r"using System[.;]", r"Console\.Write"),
    "javascript": (r"const \w+ ?= ?\([\w ,]*\) ?=>", r"function \w+\([a-z_][\w ,]*\) ?\{"),
    "php": (r"<\?php",),
    "sql": (r"SELECT .{1,200}? FROM \w", r"CREATE TABLE \w"),
    "bash": (r"#!/(usr/)?bin/(env )?(ba)?sh\b",),
}
_COMPILED = {language: [re.compile(each) for each in patterns] for language, patterns in _SYNTAX.items()}
# Words that fit every coding task, and so say nothing of its subject.
_GENERIC = re.compile(
    r"writ(e|ing)|generat(e|ing|ion)|implement(ing)?|solv(e|ing)|complet(e|ing|ion)|develop(ing|ment)?|synthesis"
    r"|cod(e|ing)|program(s|ming)?|scripting|(function|script|snippet|task|problem|exercise|question|language|skill)s?"
    r"|algorithms?|software|source|simple|short|basic|an?|the|some|to|that|about",
    re.IGNORECASE,
)
_LINKS = frozenset({"in", "with", "using", "for", "of", "on", "and", "or"})


def split_languages(use_case: str) -> tuple[set[str], str]:
    """The programming languages that a use case names, and its subject without them."""
    tokens = [word for token in re.split(r"[\s/]+", use_case) if (word := token.strip(".,;:!?()\"'"))]
    named = {place: language for place in range(len(tokens)) if (language := _language_at(tokens, place))}
    rest = [token for place, token in enumerate(tokens) if place not in named]
    return set(named.values()), subject_of(" ".join(rest))


def subject_of(use_case: str) -> str:
    """`parse dates` of `writing code to parse dates in`. Empty if it asks for any code at all."""
    subject = list(dropwhile(_is_filler, use_case.split()))
    while subject and subject[-1].casefold() in _LINKS:
        subject.pop()
    return " ".join(subject)


def _is_filler(word: str) -> bool:
    return word.casefold() in _LINKS or bool(_GENERIC.fullmatch(word))


def _language_at(tokens: list[str], place: int) -> str | None:
    if tokens[place].casefold() != "go":
        return language_named(tokens[place])
    # The verb is not the language: "where to go", "Go through a contract".
    before, after = tokens[place - 1].casefold() if place else "", "".join(tokens[place + 1 : place + 2])
    if before in ("in", "with", "using") or (place and tokens[place] != "go") or len(tokens) == 1:
        return "go"
    return "go" if re.match(r"cod(e|ing)|program|function|language", after, re.IGNORECASE) else None


def language_named(name: str) -> str | None:
    name = name.strip().casefold()
    return name if name in _SYNTAX else _OTHER_NAMES.get(name)


def is_written_in(language: str, text: str) -> bool:
    return any(pattern.search(text) for pattern in _COMPILED[language])


def shows_any_language(text: str) -> bool:
    """Whether the text names a programming language, or is written in one."""
    return bool(split_languages(text)[0]) or any(is_written_in(language, text) for language in _SYNTAX)

"""Takes one model's name apart, knowing nothing of the other names in the store.

A name of a known family is read by its maker's habits. Any other name may be someone's private one, so it
loses only its case, its separators and what is unmistakably a setting.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from monitor.catalog.makers import Family, family_of, hosts_own_names, is_provider, serves
from monitor.catalog.settings import SCAFFOLD, read_setting
from monitor.catalog.stamps import Stamp, take_stamp

_LEVEL = r"(?:x-?high|extra-high|high|medium|low|minimal|max|none)"
_THINK = r"(?:think(?:ing)?|reasoning)"
_SETTING_WORD = (
    rf"(?:{_LEVEL}|{_THINK}|reasoner|extended|adaptive|effort|level|budget|tokens?|mode|enabled|disabled|on|off"
    r"|no|non|with|without|w/o|w/|nothink(?:ing)?|(?:default|no)-fallback|default|auto|unknown|\d+k|fc|prompt|chat|cot|\d+-shot"
    r"|tools?|use|search|python|browsing|diff|whole|api|(?:pass|maj|cons|avg)@\d+|best-of-\d+)"
)
_ONLY_SETTINGS = re.compile(rf"{_SETTING_WORD}(?:-{_SETTING_WORD})*")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_SEPARATORS = re.compile(r"[\s_,()\[\]\-‐‑‒–—−]+")
_PLUS = re.compile(r"\s\+\s(?![^()]*\))")
_ADDRESS = re.compile(r"^(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co|openrouter\.ai)/")
_DOTTED_PREFIX = re.compile(r"^(?:(?:us|us-gov|eu|apac|jp|au|ca|global)\.)?([a-z]+(?:-ai)?)\.(?=[a-z])")
# Bedrock's ARNs and regions, and Vertex's resource paths.
_RESOURCE = re.compile(
    r"arn:aws[\w:-]*/|[a-z]{2}(?:-gov)?-[a-z]+-\d/|(?:projects/[^/]+/locations/[^/]+/)?publishers/"
)
_PREFIX = re.compile(r"([^/:]+)[/:](.+)")
# What is no name without the family's word before it: a version, or a word for a size or use.
_ONLY_AN_EDITION = re.compile(
    r"[a-z]?\d|(?:chat|reasoner|coder|large|medium|small|max|plus|turbo|flash|pro)(?![a-z])"
)
_OLLAMA = re.compile(r"^ollama(?:_chat)?[/:]|[a-z\d]:e?(?:\d+x)?[\d.]+[bm](?:-|$)")
# These serve only tuned checkpoints, some under a name that does not say so.
_TUNED_ONLY = re.compile(r"(?:cerebras|groq)[/:].*\db$")
_QUANTISATION_OR_LATEST = re.compile(r"-q\d|:latest$")
_UNDERSCORE_SUFFIX = re.compile(rf"([^_]+|.*\db)_({_LEVEL}|unknown|thinking|\d+k)")
_PLAIN_SUFFIX = re.compile(rf"-({_LEVEL}-effort|(?:reasoning-)?effort-{_LEVEL}|thinking-(?:\d+k|auto))$")
# Not "max-thinking" or "medium-reasoning", where the first word may be the model's size.
_MODE_SUFFIX = re.compile(rf"-((?:no|non|x?high|low|minimal)-?{_THINK}|mediumthinking|xhigh)$")
_SERVING_SUFFIX = re.compile(r"-(bf16|fp16|hf|together|fireworks|free|nitro|maas|web-?app|inspect|diff|fc)$")
_EFFORT_SUFFIX = re.compile(r"-(high|low|minimal|medium|max|none|unknown)$")
_THINKING_SUFFIX = re.compile(rf"-((?:\d+k-|extended-|adaptive-)?{_THINK}|reasoner|\d+k)$")
_SIZE = re.compile(r"-(?:\d+x)?[\d.]+[bm](?:-|$)")
_LARGE_SIZE = re.compile(r"(-(?:\d{3}b|\d(?:\.\d+)?t))(?:-a\d+b)?(?=-|$)")
_LONG_CONTEXT = r"(?:[1-9]m|[2-9]\d\dk)(?:[ -](?:context|ctx)(?: window)?)?"
_CONTEXT = re.compile(rf"[(\[]{_LONG_CONTEXT}[)\]]|, {_LONG_CONTEXT}(?=[,)]|$)|(?<=\(){_LONG_CONTEXT}, ")
_CONTEXT_SUFFIX = re.compile(r"[ -]1m(?:[ -]context)?(?=[-_]| \(|$)")
_TUNING = re.compile(r"-(instruct(?:ed)?|inst\.?|it|chat|base|pt|pretrained)(?=-|$)")
_TUNINGS = {"chat": "chat", "base": "base", "pt": "base", "pretrained": "base"}
_LATEST = re.compile(r"[-:@]latest(?=-|$)")
_MARK_RULES = (
    (re.compile(r"(?<!claude)-v?[1-9]:0(?::\d+k)?$|[*†‡'’]"), ""),  # Bedrock's revision, and footnotes.
    (re.compile(r"(?<=-v\d):(?=\d$)"), "."),  # Bedrock's "v0:2"
    (re.compile(r"[:@=-]+"), "-"),
)
_VERSION_RULES = (
    (re.compile(r"^([a-z]{2,})(?=\d)"), r"\1-"),  # qwen2.5
    (re.compile(r"(?<=\d)p(?=\d)"), "."),  # k2p5
    (re.compile(r"(?<![\d.])(\d)-(\d{1,2}v?)(?=-|$)"), r"\1.\2"),  # claude-3-5
    (re.compile(r"(?<=\d)\.0(?=-|$)"), ""),  # gemini-3.0
)


class Parsed(NamedTuple):
    line: str  # What stays the same from one snapshot to the next, without the tuning.
    tuning: str = ""  # "base", "instruct" or "chat", where the name says so.
    stamp: Stamp | None = None
    setting: str = ""
    moving: bool = False
    family: Family | None = None

    @property
    def checkpoint(self) -> str:
        """The line and its tuning, leaving out a tuning that the bare name already means."""
        if self.tuning and self.family:
            implied = self.family.bare_is_base if self.tuning == "base" else self.family.bare_is_tuned
            if implied.search(self.line):
                return self.line
        return f"{self.line}-{self.tuning}" if self.tuning else self.line


def hyphenate(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return _SEPARATORS.sub("-", text.replace("+", "-plus-")).strip("-") or text.strip()


def split_system(name: str) -> tuple[list[str], str]:
    """The models in "A + B", and apart from them any scaffold or tool that was joined on the same way."""
    if "+" not in name:
        return [name], ""
    parts = _PLUS.split(name)
    if len(parts) == 1 and all(parse(part).family for part in name.split("+")):
        parts = name.split("+")
    extras = [part for part in parts if _is_setting(part) or SCAFFOLD.match(part.casefold())]
    models = [part for part in parts if part not in extras]
    return (models, "; ".join(extras)) if models else ([name], "")


@lru_cache(maxsize=131072)
def parse(name: str, listed: bool = False) -> Parsed:
    """The parts of a name. `listed` says that a public board lists it, so that `_high` is an effort."""
    text = printed = _as_served(unicodedata.normalize("NFKC", name).casefold().strip())
    slug = _without_maker(hyphenate(text))
    family = family_of(slug)
    if not (family or listed or "(" in text or "[" in text):
        return _unknown(slug, [])
    # Open weights come in long-context builds that are trained apart, and `[1m]` is a client's own mark.
    if family and (family.closed or text.endswith("]") or not re.search(r"\db\b", slug)):
        text = _CONTEXT.sub("", _CONTEXT_SUFFIX.sub("", text) if family.closed else text)
    text, settings = _take_asides(text, family)
    # In "qwen3_max" the underscore is just a separator; in "gpt-5_max" it sets the suffix apart.
    if (family or listed) and (suffix := _UNDERSCORE_SUFFIX.fullmatch(text)) and "-" in suffix[1]:
        text = suffix[1]
        settings.append(_as_setting(suffix[2]))
    if text != printed:
        slug = _without_maker(hyphenate(text))
    return _known(slug, family, settings) if family else _unknown(slug, settings)


def _as_served(text: str) -> str:
    """The name without its gateway. Ollama's builds get a mark: they are tuned and quantised by default."""
    name = _without_path(_ADDRESS.sub("", text))
    name = hosts_own_names().get(name, name)
    if _TUNED_ONLY.match(text) and (family := family_of(slug := _number(hyphenate(name)))):
        return f"{name}-instruct" if family.bare_is_base.search(slug) else name
    is_unmarked_build = _OLLAMA.search(text) and not _QUANTISATION_OR_LATEST.search(text)
    return f"{name}-ollama" if is_unmarked_build and not name.endswith("-ollama") else name


def _without_path(text: str) -> str:
    """Drops known providers. Another owner stays: two people's "llama-ft" are two models."""
    while (rest := _without_prefix(text)).strip("/ "):
        text = rest.strip()
    return text


def _without_prefix(text: str) -> str:
    """What follows the provider that begins the name. Empty if none does."""
    if resource := _RESOURCE.match(text):
        return text[resource.end() :]
    if (dotted := _DOTTED_PREFIX.match(text)) and is_provider(dotted[1]):
        return _after_provider(dotted[1], text[dotted.end() :])
    if not (prefixed := _PREFIX.fullmatch(text)):
        return ""
    owner, rest = prefixed.groups()
    if text[len(owner)] == ":":  # "groq:llama-4", but not Ollama's "mistral:7b".
        return rest if is_provider(owner) and family_of(hyphenate(_without_path(rest))) else ""
    if is_provider(owner):
        return _after_provider(owner, rest)
    return rest if len(owner) > 3 and rest.startswith(owner) else ""


def _after_provider(provider: str, rest: str) -> str:
    """In "deepseek.v3.2" the maker is also the first word of the model's name, and stays."""
    whole = f"{provider.removesuffix('-ai')}-{rest}"
    is_part = _ONLY_AN_EDITION.match(rest) and not family_of(hyphenate(rest)) and family_of(hyphenate(whole))
    return whole if is_part else rest


def _without_maker(slug: str) -> str:
    words = slug.split("-", 2)
    for count in (1, 2):
        rest = "-".join(words[count:])
        prefix = "".join(words[:count])
        family = family_of(rest) if is_provider(prefix) else None
        # "deepseek-llama" or "nvidia-llama" would be that lab's own derivative.
        if family and serves(prefix, family):
            return rest
    return slug


def _is_setting(text: str) -> bool:
    return bool(_ONLY_SETTINGS.fullmatch(hyphenate(re.sub(r"[+:=]", " ", text))))


def _as_setting(words: str) -> str:
    if re.fullmatch(r"\d+k", words):
        return f"thinking {words}"
    return {"none": "no thinking", "chat": "no thinking", "base": "no thinking"}.get(words, words)


def _take_asides(text: str, family: Family | None) -> tuple[str, list[str]]:
    """Takes off the brackets and comma clauses that hold nothing but settings."""
    settings: list[str] = []

    def take(match: re.Match[str]) -> str:
        aside, before = match[1].strip(), hyphenate(text[: match.start()])
        if not before:
            return match[0]
        if SCAFFOLD.fullmatch(aside) and aside != "terminus":  # Terminus is also a DeepSeek release.
            settings.append(aside)
        elif family and aside in ("ga", "stable"):
            pass
        elif _is_setting(aside) and _is_mode(aside, before, family):
            settings.append(_as_setting(aside))
        else:
            return match[0]
        return " "

    if ")" in text or "]" in text:
        text = _BRACKETS.sub(take, text).strip()
    if family:
        head, *clauses = text.split(", ")
        if clauses and all(_is_setting(c) or c.endswith(" api") for c in clauses):
            return head, settings + clauses
    return text, settings


def _is_mode(aside: str, before: str, family: Family | None) -> bool:
    if family is None:
        return read_setting(aside) != read_setting("")
    line, stamp = take_stamp(_without_maker(before))
    line = _number(line)
    if aside == "chat" or re.fullmatch(r"\d+k", aside):  # Or else a tuning, or a context length.
        return bool(family.hybrid.search(line)) and not (family.closed and aside == "chat")
    if aside in ("medium", "max"):
        return any(character.isdigit() for character in line) and not re.fullmatch(
            r"(gpt-2|phi|qwen(?!.*-max$)).*", line
        )
    return not (re.fullmatch(_THINK, aside) and family.thinking_apart.search(f"{line}@" if stamp else line))


def _number(slug: str) -> str:
    return _rewritten(slug, _VERSION_RULES)


def _rewritten(text: str, rules: Iterable[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rules:
        if pattern.search(text):  # Much cheaper than a `sub` that finds nothing.
            text = pattern.sub(replacement, text)
    return text


def _unknown(slug: str, settings: list[str]) -> Parsed:
    while suffix := _PLAIN_SUFFIX.search(slug):
        settings.append(suffix[1])
        slug = slug[: suffix.start()]
    tuning = ""
    if _SIZE.search(slug):  # A parameter count marks the usual way of naming open weights.
        slug, tuning = _take_tuning(slug)
        slug = _rewritten(slug, _VERSION_RULES[:1])
    moving = bool(_LATEST.search(slug)) and take_stamp(slug)[1] is None
    return Parsed(slug, tuning, None, "; ".join(settings), moving)


def _known(slug: str, family: Family, settings: list[str]) -> Parsed:
    slug = _rewritten(slug, _MARK_RULES).strip("-")
    slug, stamp = take_stamp(slug)
    if stamp and (again := take_stamp(slug))[1] and again[1].month == stamp.month:  # "0528 (May '25)"
        slug, stamp = again[0], Stamp(*map(max, stamp, again[1]))
    slug = _number(slug)
    if (size := _LARGE_SIZE.search(slug)) and family.full_size.search(slug[: size.end(1)]):
        slug = slug[: size.start()] + slug[size.end() :]
    slug = _take_suffixes(slug, family, settings)
    tuning = ""
    if not family.closed:
        slug, tuning = _take_tuning(slug)
        slug = _take_suffixes(slug, family, settings)
    moving = stamp is None and bool(_LATEST.search(slug) or family.moving.search(f"{slug}-{tuning}"))
    text = f"{slug}{'/' + tuning if tuning else ''}{'@' + stamp.text(short=True) if stamp else ''}"
    text, _, mark = _rewritten(text, family.rewrites).partition("@")
    if stamp is None or mark != stamp.text(short=True):
        stamp = take_stamp(f"-{mark}")[1]
    line, _, tuning = text.rpartition("/") if re.search(r"/(base|instruct|chat)$", text) else (text, "", "")
    return Parsed(line, tuning, stamp, "; ".join(settings), moving, family)


def _take_suffixes(slug: str, family: Family, settings: list[str]) -> str:
    while True:
        suffix = _PLAIN_SUFFIX.search(slug) or _MODE_SUFFIX.search(slug) or _SERVING_SUFFIX.search(slug)
        suffix = suffix or _suffix_of_line(slug, family)
        if suffix is None:
            return slug
        settings.append(_as_setting(suffix[1]))
        slug = slug[: suffix.start()]


def _suffix_of_line(slug: str, family: Family) -> re.Match[str] | None:
    """A last word that is a mode in this line, though in another it would name a separate model."""
    if (effort := _EFFORT_SUFFIX.search(slug)) and family.efforts.search(slug):
        return effort
    mode = _THINKING_SUFFIX.search(slug) or (re.search(r"-(base)$", slug) if family.closed else None)
    return mode if mode and family.hybrid.search(slug[: mode.start()]) else None


def _take_tuning(slug: str) -> tuple[str, str]:
    found = list(_TUNING.finditer(slug))
    if len(found) != 1:
        return slug, ""
    word = found[0]
    return slug[: word.start()] + slug[word.end() :], _TUNINGS.get(word[1], "instruct")

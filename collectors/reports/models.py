"""The models that a report names, and whether each is its own or is quoted from another maker."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from monitor.catalog import maker_of

_SIZE = re.compile(r"(?<![a-z\d.])[ae]?\d+(?:\.\d+)?(?:x\d+)?[bm](?![a-z])", re.IGNORECASE)
_SERIES = re.compile(r"[a-z](?:\.?[a-z])+(?:[- ]?[a-z]?\d+(?:\.\d+)?(?![\d.]*[bm]\b))?", re.IGNORECASE)
_TITLE_OPENING = re.compile(r"(?i)^\W*(?:introducing|announcing|meet|welcome|model card(?: for)?|the)\b")
_WORD_BREAK = re.compile(r"[ -]+")
_VARIANT = re.compile(r"\([^\d()]*\)|(?<![a-z])(?:base|instruct|chat|it|pt)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Subject:
    """The publisher and model of a document, where the source that found it knows them."""

    publisher: str = ""
    model: str = ""  # The model that it presents.
    released: date | None = None  # That model's release.
    doubt: str = ""  # When set, why all of its scores must wait for review.


def looks_like_model(name: str) -> bool:
    return bool(maker_of(name) or (_SIZE.search(name) and _stem(_SIZE.sub("", _VARIANT.sub("", name)))))


@lru_cache(maxsize=4096)
def squeezed(name: str) -> str:
    return re.sub(r"[^\w.+]|_", "", name.casefold())


def _stem(name: str) -> str:
    """The first word of a name, in lower case. Dotted initials, such as `A.X`, are one word."""
    found = re.search(r"[^\W\d_](?:\.[^\W\d_]\b)+|[^\W\d_]{2,}", name.rpartition("/")[2])
    return found[0].casefold() if found else ""


def presented_series(labels: set[str], title: str, prose: str) -> str:
    """The series, such as `Orion 2`, that the text names most often among those in the tables."""
    text = squeezed(f"{title} " * 10 + prose[:20_000])
    names = {found[0] for label in labels if (found := _SERIES.match(label))}
    titled = _stem(_TITLE_OPENING.sub("", title))
    series = sorted(name for name in names if maker_of(name) or _stem(name) == titled)[:300]
    counts = Counter(
        {name: len(re.findall(re.escape(squeezed(name)) + r"(?!\.\d)", text)) for name in series}
    )
    return next((name for name, count in counts.most_common(1) if count >= 3), "")


def is_own(model: str, subject: Subject) -> bool:
    if subject.model and _stem(model) == _stem(subject.model) and not maker_of(subject.model):
        return True
    return bool(subject.publisher) and (maker_of(model) == subject.publisher or is_presented(model, subject))


def is_presented(model: str, subject: Subject) -> bool:
    """Whether this is the document's new model, in any of its sizes and modes."""
    wanted, name = (_VARIANT.sub("", each.rpartition("/")[2]) for each in (subject.model, model))
    if "thinking" in wanted.lower():  # A checkpoint of its own, often months after the plain one.
        name = _VARIANT.sub("", re.sub(r"[()]", "", model))
    else:
        name = re.sub(r"(?i)(non-?)?thinking", "", name)
    if not _SIZE.search(wanted):
        name = _SIZE.sub("", name)
    return bool(wanted) and squeezed(name) == squeezed(wanted)


def with_family(model: str, title: str) -> str:
    """A name with the family that it leaves out: `Small 3` under the title `Mistral Small 3`."""
    family, *rest = _WORD_BREAK.split(_TITLE_OPENING.sub("", title).rpartition("/")[2].strip())
    is_short = rest[:1] == _WORD_BREAK.split(model)[:1] and model[:1].isalpha() and re.search(r"\d", model)
    return f"{family} {model}" if is_short and maker_of(family) and not maker_of(model) else model


def paired_models(label: str) -> list[str]:
    """The full names in a label such as `Orion 2 Pro / Flash` or `Orion-7B / 13B`."""
    first, *others = re.split(r"(?<!\bw) ?/ ?(?![^(]*\))", label)
    words = list(re.finditer(r"[^ -]+", first))
    if len(words) < 2 and not (maker_of(first) and all(map(maker_of, others))):
        return [label]  # Perhaps a repository, as in `acme/orion`.
    names = [first]
    for other in others:
        alike = [word for word in words if re.search(r"\d", word[0]) and _shape(word[0]) == _shape(other)]
        is_whole = maker_of(other) or _stem(other) == _stem(first)
        names.append(other if is_whole else first[: (alike or words)[-1].start()] + other)
    return names


def _shape(name: str) -> str:
    """The first word with each number replaced by 0, so that `K2` is like `K2.5`."""
    return re.sub(r"[\d.]+", "0", _WORD_BREAK.split(name)[0]).casefold()


def in_series(model: str, series: str) -> bool:
    found = _SERIES.match(model)
    return found is not None and squeezed(found[0]) == squeezed(series)

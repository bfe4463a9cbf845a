"""The models that a report names, and whether each is its own or is quoted from another maker."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache

from collectors.reports import vocabulary
from collectors.reports.labels import one_line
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


def has_size(name: str) -> bool:
    return bool(_SIZE.search(name))


class ModelNames:
    """The names in one document, which may shorten those that its text gives in full."""

    def __init__(self, subject: Subject, labels: set[str], title: str, prose: str) -> None:
        self._text = f"{subject.model} {title} " * 10 + prose[:20_000]
        self.series = self._presented_series(labels, subject.model or title)
        self.subject = replace(subject, publisher=subject.publisher or maker_of(subject.model or self.series))
        self.full = cache(self._full)

    def _presented_series(self, labels: set[str], title: str) -> str:
        """The series, such as `Orion 2`, that the text names most often among those in the tables."""
        text, titled = squeezed(self._text), _stem(_TITLE_OPENING.sub("", title))
        names = {found[0] for label in labels if (found := _SERIES.match(self._full(label)))}
        series = sorted(name for name in names if maker_of(name) or _stem(name) == titled)[:300]
        counts = Counter(
            {name: len(re.findall(re.escape(squeezed(name)) + r"(?!\.\d)", text)) for name in series}
        )
        return next((name for name, count in counts.most_common(1) if count >= 3), "")

    def _full(self, name: str) -> str:
        """`K3` is `Kimi K3`, and `Small 3` is `Mistral Small 3`, if the text says so and nothing else."""
        first = _WORD_BREAK.split(name)[0]
        if maker_of(name) or not (
            re.fullmatch(r"[A-Z]\d[\d.]*", first) or (first.isalpha() and has_size(name))
        ):
            return name
        before = re.findall(rf"(\w+)[ -]{re.escape(first.partition('.')[0])}(?![a-z\d])", self._text)
        families = {maker: word for word in reversed(before) if (maker := maker_of(f"{word}-{name}"))}
        return f"{families.popitem()[1]} {name}" if len(families) == 1 else name

    def meant(self, label: str) -> str:
        """The model that a label means. It may give only a size, or say only "Ours"."""
        name = re.sub(r"(?i)\s*\((ours|this model)\)", "", label)
        if vocabulary.GENERIC.fullmatch(name):
            return self.subject.model or name or "unnamed"
        return f"{self.series} {name}".strip() if vocabulary.SIZE.fullmatch(name) else self.full(name)

    def is_model(self, label: str) -> bool:
        name = self.full(one_line(label))
        return not vocabulary.SCAFFOLD.fullmatch(name) and (looks_like_model(name) or self.is_own(name))

    def is_own(self, name: str) -> bool:
        model, publisher = self.subject.model or self.series, self.subject.publisher
        if model and _stem(name) == _stem(model) and not maker_of(model):
            return True
        return bool(publisher) and (maker_of(name) == publisher or is_presented(name, model))

    def is_series(self, name: str, size: str) -> bool:
        """Whether a name, such as `Qwen3`, needs this size to mean one model."""
        is_bare = _SERIES.fullmatch(re.sub(r"(?i)[ -]*(\(.*\)|base|instruct|chat)", "", name))
        return bool(is_bare and maker_of(name)) and not vocabulary.HUGE.match(size)


def is_presented(model: str, presented: str) -> bool:
    """Whether this is the document's new model, in any of its sizes and modes."""
    wanted, name = (_VARIANT.sub("", each.rpartition("/")[2]) for each in (presented, model))
    if "thinking" in wanted.lower():  # A checkpoint of its own, often months after the plain one.
        name = _VARIANT.sub("", re.sub(r"[()]", "", model))
    else:
        name = re.sub(r"(?i)(non-?)?thinking", "", name)
    if not _SIZE.search(wanted):
        name = _SIZE.sub("", name)
    return bool(wanted) and squeezed(name) == squeezed(wanted)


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

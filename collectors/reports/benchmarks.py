"""Finds the benchmark's name among the words of a label, a heading or a caption."""

import re
from functools import cache

from collectors.reports import vocabulary
from collectors.reports.labels import is_category, is_setting, one_line, split_benchmark
from monitor.catalog import BenchmarkCatalog

_SEPARATOR = r"(?: ?[:/：] ?| [-–—] )"
_SUITE = rf"(?P<suite>{vocabulary.SUITE.pattern})"
_SUITE_FIRST = re.compile(rf"{_SUITE}(?:{_SEPARATOR}| )(?P<name>.+)", re.IGNORECASE)
_SUITE_LAST = re.compile(rf"(?P<name>.+?)(?:{_SEPARATOR}| ){_SUITE}", re.IGNORECASE)
_TITLE_WORDS = (
    r"(?:(?:main|overall|detailed|model|our|benchmark) )?"
    r"(?:results?|performance|evaluations?|scores?|comparisons?|accuracy|leaderboard|benchmark|评测|结果)"
)
_TITLE = re.compile(
    rf"(?:table ?\w+\W+|[\d.]+ |\W+)?(?:(?:{_TITLE_WORDS} ?)+(?:(?:on|for|in|of) |: )(?:the )?)?"
    rf"(?P<name>.+?)(?: ?(?<![a-z-]){_TITLE_WORDS})*[.:]?",
    re.IGNORECASE,
)
_MOST_WORDS = 3  # In the name of a benchmark that the catalogue lacks.


class BenchmarkNames:
    """Reads benchmarks' names with the help of the catalogue. Answers are cached for one document."""

    def __init__(self, catalog: BenchmarkCatalog) -> None:
        self.is_known = cache(catalog.knows)
        self.split = cache(self._split)

    def is_likely(self, name: str) -> bool:
        """Whether the catalogue has this name, or it is spelled as benchmarks' names are."""
        return bool(vocabulary.BENCHMARK.search(name)) or self.is_known(name)

    def in_label(self, label: str) -> bool:
        """Whether a label, with any qualifiers, seems to name a benchmark."""
        return self.is_likely(self.split(label)[0])

    def stands_alone(self, label: str) -> bool:
        """Whether a label names a benchmark, and cannot be a split or a metric of another one."""
        return self.in_label(label) and not is_detail(self.split(label)[0])

    def in_title(self, title: str) -> str:
        """The benchmark that a heading or caption is about, as in `Results on DocVQA`, or ""."""
        found = _TITLE.fullmatch(re.split(r"(?<=[A-Za-z)]{2})\. (?=[A-Z])", one_line(title))[0])
        name = self.split(found["name"])[0] if found else ""
        is_short = len(name.split()) <= _MOST_WORDS and not re.search(r",|&| and | on | of ", name)
        is_named = self.is_known(name) or (is_short and self.is_likely(name))
        return found["name"] if found and is_named and not is_category(name) else ""

    def _split(self, label: str) -> tuple[str, tuple[str, ...]]:
        """The benchmark's name, and the label's other words as qualifiers."""
        name, qualifiers = split_benchmark(label)
        for qualifier in qualifiers:
            if whole := self._completed_by(name, qualifier):
                return whole, tuple(other for other in qualifiers if other != qualifier)
        name, suite = self._without_suite_or_category(name)
        return name, (*filter(None, [suite]), *qualifiers)

    def _completed_by(self, name: str, qualifier: str) -> str:
        """The known name that a qualifier completes, as in `Apex (MathArena)`, or is, as in `Code (MBPP)`."""
        is_suite = bool(vocabulary.SUITE.fullmatch(qualifier))
        if is_setting(qualifier) and not is_suite and self.is_known(name):
            return ""
        split = re.sub(r"(?i) (?:subset|split|set)$", "", qualifier)
        for joined in (f"{name} {split}", f"{split} {name}"):
            if self.is_known(joined):
                return joined
        describes = is_category(name) or vocabulary.SUITE.fullmatch(name)
        return qualifier if describes and not is_suite and self.stands_alone(qualifier) else ""

    def _without_suite_or_category(self, name: str) -> tuple[str, str]:
        """A known benchmark without the suite or category printed beside it, and that suite."""
        if self.is_known(name):
            return name, ""
        found = _SUITE_FIRST.fullmatch(name) or _SUITE_LAST.fullmatch(name)
        if found and self.is_known(found["name"]):
            return found["name"], found["suite"]
        category, *rest = re.split(_SEPARATOR, name, maxsplit=1)
        return (rest[0] if rest and is_category(category) and self.is_known(rest[0]) else name), ""


def is_detail(label: str) -> bool:
    """Whether a label is only a split, a language, a length or a metric, and so needs a benchmark's name."""
    patterns = (vocabulary.SPLIT, vocabulary.PART, vocabulary.LANGUAGE_CODE)
    return is_setting(label) or any(pattern.fullmatch(label) for pattern in patterns)

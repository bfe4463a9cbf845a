"""Finds the benchmark's name among the words of a label, a heading or a caption."""

import re
from collections.abc import Callable
from functools import cache

from collectors.reports import vocabulary
from collectors.reports.labels import first_sentence, is_category, is_setting, one_line, plain, split_label
from monitor.catalog import BenchmarkCatalog

# A word with a capital or digit inside it, or any in capitals that a cue points to, and its version.
_NAME = re.compile(
    r"(?P<cue>(?i:\b(?:on|in|of|for|by|across) (?:the )?|: |^[\d. ]*))?"
    r"(?P<name>[A-Zτ][\w+’'-]*(?:\.\d+)?(?: (?:Bench\b|Arena\b|[vV]?\d[\d.]*(?<!\.)\b(?![\w-])|"
    r"(?i:verified|pro|lite|hard|diamond|multilingual|core)\b))*)(?P<noun>(?i: (?:benchmark|dataset)\b))?"
)


class BenchmarkNames:
    """Reads benchmarks' names with the help of the catalogue. Answers are cached for one document."""

    def __init__(self, catalog: BenchmarkCatalog) -> None:
        self.is_known = cache(catalog.knows)
        self.split = cache(self._split)

    def is_likely(self, name: str) -> bool:
        """Whether the catalogue has this name, or it is spelled as benchmarks' names are."""
        is_spelled_so = vocabulary.BENCHMARK.search(name) and not vocabulary.NOT_A_NAME.fullmatch(name)
        return bool(is_spelled_so) or self.is_known(name)

    def in_label(self, label: str) -> bool:
        """Whether a label, with any qualifiers, seems to name a benchmark."""
        return self.is_likely(self.split(label)[0])

    def stands_alone(self, label: str) -> bool:
        """Whether a label names a benchmark, and cannot be a split or a metric of another one."""
        return self.in_label(label) and not is_detail(self.split(label)[0])

    def is_listed(self, label: str) -> bool:
        return self.stands_alone(label) and self.is_known(self.split(label)[0])

    def is_several(self, name: str) -> bool:
        """Whether a label lists benchmarks, as that of their average does."""
        return sum(map(self.is_likely, re.split(r",| [+&] | and ", name))) > 1

    def in_title(self, title: str, is_model: Callable[[str], bool]) -> str:
        """The one benchmark that the first sentence of a caption or heading names, or ""."""
        title = first_sentence(title)
        sure, cued = set(), set()
        for found in _NAME.finditer(title):
            name, cue = found["name"], found["cue"] or ""
            is_coined = vocabulary.COINED.search(name) or name.isupper()
            is_pointed_at = cue or found["noun"] or name == title
            is_topic = re.match("on|:", cue) and re.fullmatch(r"( ?\(.*)?", title[found.end() :])
            is_other = vocabulary.NOT_A_NAME.fullmatch(name) or vocabulary.SUITE.fullmatch(name)
            if is_other or is_category(name) or is_detail(name) or is_model(name):
                continue
            if self.is_likely(name) and (is_pointed_at or is_coined):
                sure.add(name)
            elif (is_pointed_at and is_coined) or (cue and found["noun"]) or is_topic:
                cued.add(name)
        names = sure or cued
        return names.pop() if len(names) == 1 else ""

    def _split(self, label: str, *beneath: str) -> tuple[str, tuple[str, ...]]:
        """The benchmark's name, and as qualifiers its label's other words and the headings beneath it."""
        category, *rest = re.split(r"\n| ?[:/：] ?| [-–—] ", plain(label), maxsplit=1)
        is_phrase = re.fullmatch(r"[A-Z][a-z]+( [A-Za-z][a-z]*)+|[a-z]+", category) and not self.is_likely(
            category
        )
        is_whole = self.is_known(one_line(label)) or vocabulary.PART.search(category)
        if (
            rest
            and not is_whole
            and not is_detail(rest[0])
            and (is_category(category) or (is_phrase and self.in_label(rest[0])))
        ):
            return self.split(rest[0], *beneath)
        name, qualifiers = split_label(label)
        qualifiers += tuple(re.sub(r"^\(([^()]+)\)$", r"\1", one) for one in beneath if one)
        for qualifier in qualifiers:
            if whole := self._completed_by(name, qualifier):
                return whole, tuple(other for other in qualifiers if other != qualifier)
        for gap in () if self.is_known(name) else re.finditer(r"[ :/_–—-]+", name):
            sides = name[: gap.start()], name[gap.end() :]
            for core, extra in (sides, sides[::-1]):
                if (
                    vocabulary.BESIDE_A_NAME.fullmatch(extra)
                    and self.is_known(core)
                    and not is_category(core)
                ):
                    return core, (extra, *qualifiers)
        return name, qualifiers

    def _completed_by(self, name: str, qualifier: str) -> str:
        """The known name that a qualifier completes, as in `Apex (MathArena)`, or is, as in `Code (MBPP)`."""
        is_suite = bool(vocabulary.SUITE.fullmatch(qualifier))
        if qualifier.rstrip("+") in (name, re.sub(r"[^A-Z]", "", name)):  # Its own initials.
            return name + "+" * qualifier.count("+")
        if vocabulary.SPLIT.fullmatch(qualifier):
            return f"{name} ({qualifier})"
        if is_setting(qualifier) and not is_suite and self.is_known(name):
            return ""
        split = re.sub(r"(?i) (?:subset|split|set)$", "", qualifier)
        joined = next(filter(self.is_known, (f"{name} {split}", f"{split} {name}")), "")
        describes = (is_category(name) or vocabulary.SUITE.fullmatch(name)) and not is_suite
        return joined or (qualifier if describes and self.stands_alone(qualifier) else "")


def is_detail(label: str) -> bool:
    """Whether a label is only a split, a language, a length or a metric, and so needs a benchmark's name."""
    patterns = (vocabulary.SPLIT, vocabulary.PART, vocabulary.LANGUAGE_CODE, vocabulary.MODEL_VARIANT)
    return is_setting(label) or any(pattern.fullmatch(label) for pattern in patterns)

"""Which headings name a count, size, cost or other number that is not a score.

One word never decides: "Records" and "Total Cost" are no scores, but "Medical Records" may be a benchmark.
"""

import re
import unicodedata
from collections.abc import Container

from collectors.tables.columns import inner_key_of, key_of

_ALONE = re.compile(
    r"|unnamed\d*|level\d|column\d+|(row)?(index|idx|id|no|nr|number)|row|ranking|position|place|year|fold"
    r"|notes?|comments?|remarks?|source|licen[cs]e|type|version|epochs?|temperature|batchsize|run(id)?"
    r"|(n|num|total|active|model)?(param(eter)?s?|size)(count|[bm]|billions?)?|context(window|length|size)?k?"
    r"|(total|avg|input|output|training)?(cost|price|latency|tokens|flops?)(usd|ms|s)?|.+(stderr|stdev|stddev)"
    r"|hub|generation|sha|correct|passed|failed|errors|attempts|tests|tasks|questions|items|examples|problems|rows"
)
# Prices, margins of error, changes, and counts such as "gsm8k/n".
_MARKS = re.compile(r"^(#|number of|no\. of|z.?score)|[$€£±δ]|\+/-|/[sn]\)?$")


def _set_of(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


# Counts are whole numbers, unless they are averaged.
_COUNTS = _set_of("n count num records samples instances runs trials likes hearts stars downloads votes rank")
# A heading that ends in one of these usually names that amount. Earlier in it, the word may be a topic.
_AMOUNTS = _set_of("ram disk bits kg se sem delta time speed ms s sec secs minutes hours days")
# These are a topic only before a word that names a task: "Price Extraction", but not "Price blended".
_SELDOM_TOPICS = _set_of(
    "size params parameters layers cost price tokens steps cutoff std ci runtime duration seconds"
)
_TASK = re.compile(
    r".+(tion|sion|ing|sis)|repair|qa|quiz|test|bench(mark)?|triage|retrieval|recall|forecast|fix"
)
# These are seldom the topic of a benchmark, wherever they stand.
_TECHNICAL = _set_of(
    "usd co2 kwh latency throughput ttft tps flop flops mb gb mib gib vram bpw ctx",
    "stdev stddev stderr percentile",
)
_MEASURES = _COUNTS | _AMOUNTS | _SELDOM_TOPICS | _TECHNICAL
# What leaves a measure one: on either side of it, or only before it ("Test Time", but not "Time Test").
_AVERAGED = _set_of("avg average mean median")
_BESIDE = _AVERAGED | _set_of(
    "total max min low high lower upper standard deviation dev of in out to k m b",
    "input output prompt cached used",
)
_BEFORE = _set_of(
    "overall first completion reasoning thinking training train trainable inference eval test run",
    "api gpu cpu wall peak memory metadata model active hub hf github arena score accuracy acc batch",
    "context knowledge token sample record item items question questions task tasks example examples",
    "problem problems error",
)
_IN_A_MEASURE = _MEASURES | _BESIDE | _BEFORE
_MOST_WORDS = 12
_IN_BRACKETS = re.compile(r"[(\[]\s*(\w+)\s*[)\]]$")
_UNIT = re.compile(
    r"[(\[][^()\[\]]*[)\]]$|/\s*(task|item|query|question|run|sample|\d*[km]?\s*tok\w*)$", re.IGNORECASE
)
_NUMBER = re.compile(r"p?\d+(k|m|th)?")
_PLURAL = re.compile(r"[^\W\d_]{2,}(?<![isu])(?<!ic|th)s(?![^\W_])")


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]+)", " ", unicodedata.normalize("NFKC", heading))
    return re.findall(r"[^\W_]+", spaced.casefold())


def _up_to_the_noun(words: list[str]) -> list[str]:
    """Without the last words of "Cost per task" or "Latency p95 mean"."""
    end = words.index("per") if "per" in words else len(words)
    while end and (words[end - 1] in _BESIDE or _NUMBER.fullmatch(words[end - 1])):
        end -= 1
    return words[:end]


def is_non_score(heading: str) -> bool:
    """Whether the whole heading is known to name something other than a score."""
    unit = _IN_BRACKETS.search(folded := heading.casefold())
    return (
        any(map(_ALONE.fullmatch, (key_of(heading), inner_key_of(heading))))
        or bool(_MARKS.search(folded) or (unit and unit[1] in _TECHNICAL | {"ms", "seconds"}))
        or _is_measure(_words(heading))
        or _is_measure(_words(_UNIT.sub("", heading)))
    )


def _is_measure(words: list[str]) -> bool:
    words = _up_to_the_noun(words)
    return (
        bool(words)
        and (words[-1] in _MEASURES or words[0] in ("n", "num"))
        and all(word in _IN_A_MEASURE or _NUMBER.fullmatch(word) for word in words)
    )


def measures_another(heading: str, keys: Container[str]) -> bool:
    """Whether it is another column's heading and a measure, as `MMLU cost` is beside `MMLU`."""
    words = _words(heading)
    halves = ((words[:cut], words[cut:]) for cut in range(1, min(len(words), _MOST_WORDS)))
    return any(
        "".join(other) in keys and _is_measure(measure)
        for first, last in halves
        for other, measure in ((first, last), (last, first))
    )


def may_be_non_score(heading: str, *, is_whole: bool) -> bool:
    """Whether a word of the heading leaves it unclear. `is_whole`: its numbers could be counts."""
    words = _words(heading)
    may_count = is_whole or not _AVERAGED.isdisjoint(words)
    return (
        not _TECHNICAL.isdisjoint(words)
        or not _AMOUNTS.isdisjoint(_up_to_the_noun(words)[-1:])
        or (
            not _SELDOM_TOPICS.isdisjoint(words)
            and (words[-1] in _MEASURES or not _TASK.fullmatch(words[-1]))
        )
        or (may_count and not _COUNTS.isdisjoint(words))
        or ("per" in words[1:] and not _MEASURES.isdisjoint(words))
    )


def names_countable_things(heading: str) -> bool:
    """Whether a heading has a plural, as those of counts do."""
    return bool(_PLURAL.search(heading.casefold()))

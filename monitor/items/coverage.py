"""How many items test each facet of a use case (BenchBrowser's content validity, arXiv 2603.18019).

Similarity alone cannot count them: to a small model, Java code is as near to "writing COBOL" as to "writing
Java". So an item must also show the facet, by its label, its syntax or its words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from collectors.tables.items import Item
from monitor.errors import UserError
from monitor.items.embedder import Vectors
from monitor.items.endpoint import Endpoint
from monitor.items.languages import language_named, subject_of
from monitor.items.ranking import best
from monitor.items.search import UNJUDGED, Mask, Searcher, checked_query
from monitor.items.words import words

_MAX_FACETS = 50
_PLACE = re.compile(r"\{\w*\}")
# Cosines with the whole phrase, measured with all-MiniLM-L6-v2.
_NEAR_IF_MENTIONED = 0.25
_NEAR = 0.30
_GAIN = 0.15
# Cosines with a coding task's subject: the least that counts, and the least lead over the median item.
_NEAR_SUBJECT = 0.35
_LEAD = 0.2


@dataclass(frozen=True, slots=True)
class Covered:
    facet: str
    phrase: str
    groups: list[list[Item]]  # Nearest first.
    judged: int
    relevant: int | None


def cover(
    searcher: Searcher, use_case: str, facets: Sequence[str], endpoint: Endpoint | None, to_judge: int
) -> tuple[list[Covered], list[str]]:
    """Each facet's items, and notes on how they were counted."""
    if not 0 < len(facets) <= _MAX_FACETS or not all(map(str.strip, facets)):
        raise UserError(f"Give from 1 to {_MAX_FACETS} facets, none of them empty.")
    use_case = checked_query(use_case)
    parts = _PLACE.split(use_case if _PLACE.search(use_case) else f"{use_case} {{}}")
    rest = "".join(parts)
    notes = [*searcher.notes, *([] if endpoint else [UNJUDGED])]
    covered = []
    for facet in dict.fromkeys(map(checked_query, facets)):
        phrase = checked_query(facet.join(parts))
        if language := language_named(facet):
            nearness, counted = _on_subject(searcher, language, subject_of(rest), phrase)
        else:
            nearness, counted = _on_topic(searcher, facet, phrase, rest)
        groups = [searcher.groups[row] for row in _ordered(nearness, counted)[: counted.sum()]]
        grades: list[int] = []
        if endpoint:
            texts = [searcher.texts[row] for row in _ordered(nearness, counted)[:to_judge]]
            given, failure = endpoint.judge(phrase, texts)
            if failure:
                notes.append(f"Warning: unjudged from {facet} on. The endpoint failed: {failure}.")
                endpoint = None
            else:
                grades = [grade for grade in given if grade is not None]
        covered.append(Covered(facet, phrase, groups, len(grades), grades.count(1) if grades else None))
    return covered, notes


def _on_subject(searcher: Searcher, language: str, subject: str, phrase: str) -> tuple[Vectors, Mask]:
    """Each item's nearness to a coding task's subject, and whether it counts. Without one, all code does."""
    written = searcher.in_language(language)
    nearness = searcher.cosines(subject or phrase)
    if nearness is None:
        on_subject = searcher.words.having_all(words(subject)) | (not subject)
        return searcher.words.scores(subject or phrase), written & on_subject
    if not (subject and written.any()):
        return nearness, written
    # Some subjects are a little near to all code, so an item must get halfway from the median to the nearest.
    usual = min(float(np.median(nearness[written])), _NEAR)
    least = max(_NEAR_SUBJECT, usual + max(_LEAD, (float(nearness.max()) - usual) / 2))
    return nearness, written & (nearness >= least)


def _on_topic(searcher: Searcher, facet: str, phrase: str, rest: str) -> tuple[Vectors, Mask]:
    """Each item's nearness to the phrase, and whether it counts for a facet that is not a language."""
    labelled, mentioned = _labelled(searcher, facet), searcher.mentioning(facet)
    nearness, without_facet = searcher.cosines(phrase), searcher.cosines(rest)
    if nearness is None or without_facet is None:
        return searcher.words.scores(phrase), labelled | (mentioned & (searcher.words.scores(rest) > 0))
    shown = labelled | (mentioned & (nearness >= _NEAR_IF_MENTIONED))
    gained = (nearness >= _NEAR) & (nearness - without_facet >= _GAIN)
    return nearness, shown | (gained & _beside(searcher, shown))


def _ordered(nearness: Vectors, counted: Mask) -> NDArray[np.intp]:
    """The counted rows and then the rest, each nearest first."""
    rows = best(nearness, len(nearness))
    return rows[np.argsort(~counted[rows], kind="stable")]


def _beside(searcher: Searcher, counted: Mask) -> Mask:
    """The items of each suite and label that has a counted one."""
    places = [(copies[0].suite, copies[0].label) for copies in searcher.groups]
    shown = {places[row] for row in np.flatnonzero(counted)}
    return np.array([place in shown for place in places])


def _labelled(searcher: Searcher, facet: str) -> Mask:
    wanted = set(words(facet))
    labels = {item.label for copies in searcher.groups for item in copies}
    fitting = {label for label in labels if wanted and wanted <= set(words(label))}
    return np.array([any(item.label in fitting for item in copies) for copies in searcher.groups])

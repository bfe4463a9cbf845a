"""Which items match a use case that has a facet, such as a language. Search lists what coverage counts.

Similarity alone cannot tell: to a small model, Java code is as near to "writing COBOL" as to "writing
Java". So an item must also show the facet, by its label, its syntax or its words.
"""

import re
from typing import TYPE_CHECKING

import numpy as np

from monitor.items.embedder import Vectors
from monitor.items.languages import language_named, split_languages, subject_of
from monitor.items.ranking import words
from monitor.scoring import Bools

if TYPE_CHECKING:
    from monitor.items.search import Searcher

# Cosines with the whole phrase, measured with all-MiniLM-L6-v2.
_NEAR_IF_MENTIONED = 0.25
_NEAR = 0.30
_GAIN = 0.15
_CLOSE, _CLEAR_GAIN = 0.45, 0.2  # With both, the facet may be in other words: "sarcastic" for "sarcasm".
# Cosines with a coding task's subject: the least that counts, and the least lead over the median item.
_NEAR_SUBJECT = 0.35
_LEAD = 0.2


def of_languages(searcher: "Searcher", use_case: str) -> tuple[Vectors, Bools] | None:
    """`of_facet` for the programming languages that the use case names, if it names any."""
    languages, subject = split_languages(use_case)
    return _on_subject(searcher, languages, subject, use_case) if languages else None


def of_facet(searcher: "Searcher", use_case: str, facet: str) -> tuple[Vectors, Bools]:
    """Each item's nearness, and whether it matches."""
    rest = re.sub(rf"(?i)(?<!\w){re.escape(facet)}(?!\w)", "", use_case, count=1)
    if language := language_named(facet):
        return _on_subject(searcher, {language}, subject_of(rest), use_case)
    return _on_topic(searcher, facet, use_case, rest)


def _on_subject(
    searcher: "Searcher", languages: set[str], subject: str, phrase: str
) -> tuple[Vectors, Bools]:
    """Each item's nearness to a coding task's subject, and whether it counts. Without one, all code does."""
    written = np.asarray(np.any([searcher.in_language(one) for one in languages], axis=0))
    nearness = searcher.cosines(subject or phrase)
    if nearness is None:
        on_subject = searcher.words.having_all(words(subject)) | (not subject)
        return searcher.words.scores(subject or phrase), written & on_subject
    if not (subject and written.any()):
        return nearness, written
    # Some subjects are a little near to all code, so an item must get halfway from the median to the nearest.
    usual = min(float(np.median(nearness[written])), _NEAR)
    least = max(_NEAR_SUBJECT, usual + max(_LEAD, (float(nearness.max()) - usual) / 2))
    named = searcher.words.having_all(list(filter(subject_of, words(subject))))
    return nearness, written & ((nearness >= least) | (named & (nearness >= _NEAR_IF_MENTIONED)))


def _on_topic(searcher: "Searcher", facet: str, phrase: str, rest: str) -> tuple[Vectors, Bools]:
    """Each item's nearness to the phrase, and whether it counts for a facet that is not a language."""
    labelled, mentioned = _labelled(searcher, facet), searcher.mentioning(facet)
    nearness, without_facet = searcher.cosines(phrase), searcher.cosines(rest)
    if nearness is None or without_facet is None:
        return searcher.words.scores(phrase), labelled | (mentioned & (searcher.words.scores(rest) > 0))
    shown = labelled | (mentioned & (nearness >= _NEAR_IF_MENTIONED))
    shown |= (nearness >= _CLOSE) & (nearness - without_facet >= _CLEAR_GAIN)
    gained = (nearness >= _NEAR) & (nearness - without_facet >= _GAIN)
    return nearness, shown | (gained & _sharing_a_label(searcher, shown))


def _sharing_a_label(searcher: "Searcher", counted: Bools) -> Bools:
    """The items that have the suite and label of a counted one."""
    places = [(copies[0].suite, copies[0].label) for copies in searcher.groups]
    shown = {places[row] for row in np.flatnonzero(counted)}
    return np.array([place in shown for place in places])


def _labelled(searcher: "Searcher", facet: str) -> Bools:
    wanted = set(words(facet))
    labels = {item.label for copies in searcher.groups for item in copies}
    fitting = {label for label in labels if wanted and wanted <= set(words(label))}
    return np.array([any(item.label in fitting for item in copies) for copies in searcher.groups])

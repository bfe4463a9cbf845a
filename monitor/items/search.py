"""Finding the items that test a use case."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from collectors.tables.items import Item
from collectors.text import printable
from monitor.errors import UserError
from monitor.items.embedder import Embedder, Vectors, unit
from monitor.items.endpoint import Endpoint, EndpointError
from monitor.items.facets import of_facet, of_languages
from monitor.items.index import Index, join_duplicates
from monitor.items.languages import is_written_in, language_named, shows_any_language, split_languages
from monitor.items.ranking import UNRELATED, Ranker, WordIndex, best, words
from monitor.scoring import Bools

_MAX_QUERY = 5000
UNJUDGED = "Unjudged: no endpoint checked that these items fit."
_NOTHING = "Nothing here tests this"
_SHARE_OF_A_SUITE = 0.2
_WEAK = 0.45  # Relevance of the nearest item, measured with all-MiniLM-L6-v2.
_MOST_SPARE_CANDIDATES = 50
_AS_LANGUAGE = r"\b(in|into) {0}|{0} (cod(e|ing)|program|function|script)"


@dataclass(frozen=True, slots=True)
class Match:
    copies: list[Item]
    relevance: float
    grade: int | None = None


@dataclass(slots=True)
class Found:
    matches: list[Match] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    withheld: bool = False  # Some of the nearest items seemed unrelated, and were left out.


class Searcher:
    """One version of an index, in memory. Without an embedder it ranks by BM25."""

    def __init__(self, index: Index, embedder: Embedder | None) -> None:
        self.groups = join_duplicates(index.items())
        if not self.groups:
            raise UserError(
                "No items are indexed. Try `bhi items index FILE…` or `bhi items index --download SUITE`."
            )
        self.texts = [copies[0].content for copies in self.groups]
        self.words = WordIndex(self.texts, index.folder)
        self.notes: list[str] = []
        self._in_language: dict[str, Bools] = {}
        self._embedder = embedder
        self._ranker: Ranker | None = None
        if embedder:
            vectors, self._embedded = index.vectors(embedder, self.texts)
            self._rows = np.flatnonzero(self._embedded)
            self._ranker = Ranker(vectors) if len(vectors) else None
            if missing := len(self.texts) - len(vectors):
                effect = "so they are left out" if self._ranker else "so this is the BM25 fallback"
                self.notes.append(f"{missing:,} items have no vector yet, {effect}. Run `bhi items index`.")

    @property
    def method(self) -> str:
        return "embeddings" if self._ranker else "bm25"

    def cosines(self, text: str) -> Vectors | None:
        """Every item's similarity to the text; 0 for one that is not embedded yet."""
        if not (self._embedder and self._ranker):
            return None
        cosines = np.zeros(len(self.texts), np.float32)
        cosines[self._rows] = self._ranker.cosines(self._embedder.embed(text))
        return cosines

    def find(
        self,
        use_case: str,
        count: int,
        endpoint: Endpoint | None = None,
        among: Bools | None = None,
        *,
        closest: bool = False,
        facet: str = "",
    ) -> Found:
        """The items that match a use case. With `closest`, the nearest even if they seem unrelated."""
        use_case = checked_query(use_case)
        found = Found(notes=list(self.notes))
        if endpoint:
            try:
                found.anchors = endpoint.anchors(use_case)
            except EndpointError as error:
                found.notes.append(f"Warning: unjudged. The endpoint failed: {error}.")
                endpoint = None
        else:
            found.notes.append(UNJUDGED)
        spare = min(count, _MOST_SPARE_CANDIDATES) if endpoint else 0
        subject, allowed = self._narrowed(use_case, among)
        found.matches = self._retrieve([subject or use_case, *found.anchors], count + spare, allowed)
        if not (found.matches and endpoint and self._judge(use_case, endpoint, found)):
            shown = of_facet(self, use_case, facet) if facet else of_languages(self, use_case)
            if shown:
                matches = self._showing(*shown, among, count, found.notes)
            else:
                matches = self._related(subject, allowed, found)
            if not closest:
                found.matches, found.withheld = matches, len(matches) < min(len(found.matches), count)
        del found.matches[count:]
        return found

    def _showing(
        self, nearness: Vectors, counted: Bools, among: Bools | None, count: int, notes: list[str]
    ) -> list[Match]:
        """The nearest of the items that `coverage` counts."""
        rows = np.flatnonzero(counted if among is None else counted & among)
        if not len(rows):
            notes.append(f"{_NOTHING}: no item both shows its language or facet, and is near it in meaning.")
        elif len(rows) > count:
            notes.append(f"{len(rows):,} items match, and {count:,} are listed.")
        scores = (nearness if self._ranker else nearness / max(nearness.max(), 1e-9)).clip(0, 1)
        return [
            Match(self.groups[row], round(float(scores[row]), 4)) for row in rows[best(scores[rows], count)]
        ]

    def _narrowed(self, use_case: str, among: Bools | None) -> tuple[str, Bools | None]:
        """The text to search for, and the items to search among."""
        languages, subject = split_languages(use_case)
        allowed = np.zeros(len(self.texts), bool)
        for language in languages:
            allowed |= self.in_language(language)
        if among is not None:
            allowed &= among
        return (subject, allowed) if allowed.any() else (use_case, among)

    def _retrieve(self, texts: list[str], count: int, among: Bools | None) -> list[Match]:
        word_scores = self.words.scores(" ".join(texts))
        if among is not None:
            word_scores *= among
        word_scores /= max(word_scores.max(), 1e-9)
        if self._embedder and self._ranker:
            allowed = None if among is None else among[self._rows]
            if allowed is not None and not allowed.any():
                raise UserError("None of the items to search has a vector yet. Run `bhi items index`.")
            query = unit(np.sum([self._embedder.embed(text) for text in texts], axis=0))
            rows, scores = self._ranker.rank(query, word_scores[self._rows], count, allowed)
            rows = self._rows[rows]
        else:
            rows = best(word_scores, min(count, int(np.count_nonzero(word_scores))))
            scores = word_scores[rows]
        return [
            Match(self.groups[row], round(score, 4)) for row, score in zip(rows, scores.tolist(), strict=True)
        ]

    def _judge(self, use_case: str, endpoint: Endpoint, found: Found) -> bool:
        """Have the endpoint grade the matches, and return whether it graded any."""
        grades, failure = endpoint.judge(use_case, [match.copies[0].content for match in found.matches])
        graded = [
            Match(m.copies, m.relevance, g) for m, g in zip(found.matches, grades, strict=True) if g != -1
        ]
        found.matches = sorted(graded, key=lambda match: (1, 0, None).index(match.grade))
        if failure:
            extent = "partly unjudged" if any(grade is not None for grade in grades) else "unjudged"
            found.notes.append(f"Warning: {extent}. The endpoint failed: {failure}.")
        elif not graded:
            found.notes.append(f"{_NOTHING}: the judge rejected all {len(grades)} of the nearest items.")
        return any(grade is not None for grade in grades)

    def _related(self, subject: str, among: Bools | None, found: Found) -> list[Match]:
        """Those of the nearest items that match a use case with no facet. Any doubt becomes a note."""
        nearest = found.matches[0].relevance if self._ranker and found.matches else 1
        absent = [name for name in _names_in(subject) if not self.mentions(name)]
        # "Sorting in COBOL" needs its name. "An LLM on arithmetic" and "HIPAA confidentiality" do not.
        is_needed = any(re.search(_AS_LANGUAGE.format(re.escape(name)), subject) for name in absent)
        if absent and (is_needed or nearest < _WEAK):
            lack = f"mentions {', '.join(absent)}"
        elif not found.matches:
            lack = "shares a word with it"
        elif nearest < UNRELATED and not self._has_every_word(subject, among):
            lack = "is near it in meaning"
        else:
            if nearest < _WEAK:
                unseen = [word for word in words(subject) if not self.mentions(word)]
                lacking = f", or has the word {' or '.join(unseen[:5])}" if unseen else ""
                found.notes.append(f"Weak matches: no item is close in meaning{lacking}. Read them first.")
            elif absent:
                found.notes.append(f"No item mentions {', '.join(absent)}; these match only the rest.")
            found.notes.append("These are the nearest items. Give a facet to list only those that show it.")
            return found.matches
        found.notes.append(f"{_NOTHING}: no item {lack}.")
        return []

    def _has_every_word(self, text: str, among: Bools | None) -> bool:
        """Whether one item has all the text's words of three letters or more."""
        having = self.words.having_all([word for word in words(text) if len(word) > 2])
        return bool((having if among is None else having & among).any())

    def mentions(self, name: str) -> bool:
        language = language_named(name)
        return self.words.knows(name) or bool(language and self.in_language(language).any())

    def mentioning(self, name: str) -> Bools:
        """The items with all the name's words. A very short name must match in case: Go is not go."""
        mentioned = self.words.having_all(words(name))
        if len(name) <= 2:
            exact = re.compile(rf"(?<=\w ){re.escape(name)}(?![\w+#])")
            mentioned[mentioned] = [bool(exact.search(self.texts[row])) for row in np.flatnonzero(mentioned)]
        return mentioned

    def in_language(self, language: str) -> Bools:
        """The items that are labelled with a programming language, written in it or name it."""
        if language not in self._in_language:
            naming = self.mentioning(language.title())
            shown = naming | [is_written_in(language, text) for text in self.texts]
            suites = self._suites_of_one_language(naming, shown)
            self._in_language[language] = shown | [
                any(language_named(item.label) == language or item.suite in suites for item in copies)
                for copies in self.groups
            ]
        return self._in_language[language]

    def _suites_of_one_language(self, naming: Bools, shown: Bools) -> set[str]:
        """Suites like MBPP, where a fifth of the items name the language and none shows another."""
        suites = [copies[0].suite for copies in self.groups]
        sizes, counts = Counter(suites), Counter(suites[row] for row in np.flatnonzero(naming))
        likely = {suite for suite, count in counts.items() if count >= _SHARE_OF_A_SUITE * sizes[suite]}
        for row in np.flatnonzero(~shown).tolist():
            if suites[row] in likely and shows_any_language(self.texts[row]):
                likely.remove(suites[row])
        return likely


def checked_query(text: str) -> str:
    if not text.strip():
        raise UserError("The use case is empty.")
    if len(text) > _MAX_QUERY:
        raise UserError(f"The use case is longer than {_MAX_QUERY:,} characters.")
    return printable(text.strip())


def _names_in(text: str) -> list[str]:
    """Proper names, told by capitals that neither begin a sentence nor belong to a title."""
    if not re.search(r"\b[a-z]{4}", text):
        return []
    return re.findall(r"(?<=[\w,] )[A-Z][\w+#]+|\b[A-Z]{3,}\b", text)

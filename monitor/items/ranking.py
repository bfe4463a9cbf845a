"""Ranking items by their words (BM25) and by meaning."""

import contextlib
import logging
import re
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from collectors.tables.items import digest
from monitor.items.embedder import Vectors, unit
from monitor.scoring import Bools, Ints

# C++ and C# are words. Chinese and Japanese have no spaces, so each character is one.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+(?:\+\+|#)?")
_RECIPE = "1"  # Change it with `words`, so that cached indexes are built again.

UNRELATED = 0.30  # With no item nearer than this, meaning is no guide. Measured with all-MiniLM-L6-v2.
# What the best match by words adds to an item's similarity, and what it adds where meaning is no guide.
_WORD_BONUS, _WORD_BONUS_IF_UNRELATED = 0.05, 0.4
_FEEDBACK_HITS = 50
_FEEDBACK_WEIGHT = 1.5
_NEIGHBOURS = 30
_NEIGHBOUR_WEIGHT = 0.8
_SURE = 0.55
# Each step works on the best of the step before, which keeps a search at one pass over the index.
_RESCORED = 2000
_POOL = 1000
_SMOOTHED = 150
_ITEMS_PER_NEIGHBOUR = 100  # A small index has few items of one kind, so it uses fewer hits and neighbours.
_CENTRE_DAMPING = 50  # The mean of a few items is mostly their content, not what all items share.


def best(scores: Vectors, count: int) -> Ints:
    """The rows of the highest scores, best first."""
    rows = _unordered_best(scores, count)
    return rows[np.lexsort((rows, -scores[rows]))]


def _unordered_best(scores: Vectors, count: int) -> Ints:
    return np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))


class Ranker:
    """Ranks by meaning.

    A use case names a kind of item, and the item nearest to its words is often a stray that merely mentions
    them. So the query moves toward its best hits, and each hit is then scored with its neighbours.
    """

    def __init__(self, vectors: Vectors) -> None:
        self._centre = vectors.sum(axis=0) / np.float32(len(vectors) + _CENTRE_DAMPING)
        self._items = vectors - self._centre
        self._lengths = np.sqrt(np.einsum("ij,ij->i", self._items, self._items))
        self._items /= self._lengths[:, None]

    def cosines(self, query: Vectors, rows: Ints | slice = slice(None)) -> Vectors:
        """The model's own similarity, which does not depend on what else is indexed."""
        return np.asarray(self._items[rows] @ query * self._lengths[rows] + self._centre @ query)

    def rank(
        self, query: Vectors, word_scores: Vectors, count: int, among: Bools | None = None
    ) -> tuple[Ints, Vectors]:
        """The best rows and their relevance. The first has the nearest item's. Word scores are 0 to 1."""
        available = len(self._items) if among is None else int(among.sum())
        most_neighbours = max(1, available // _ITEMS_PER_NEIGHBOUR)
        bonus = word_scores * np.float32(_WORD_BONUS)
        if among is not None:
            bonus = np.where(among, bonus, -np.inf)
        centred = unit(query - self._centre)
        direct = self._items @ centred + bonus
        near = _unordered_best(direct, min(max(_RESCORED, count), available))
        # Feedback makes any tight cluster score high, however unrelated, so the scale comes from the query.
        top = near[best(direct[near], _FEEDBACK_HITS)]
        nearest = float((self.cosines(query, top) + bonus[top]).max().clip(0, 1))
        extra = word_scores[near] * np.float32(_WORD_BONUS_IF_UNRELATED if nearest < UNRELATED else 0)
        hits = top[:most_neighbours]
        moved_query = unit(centred + _FEEDBACK_WEIGHT * self._items[hits].mean(axis=0))
        moved = self._items[near] @ moved_query + bonus[near]
        # An item that is very near to the query itself needs no support: it may be the only one of its kind.
        sure = np.where(direct[near] >= _SURE, direct[near], -np.inf)
        kept = best(np.maximum(moved + extra, sure), max(_POOL, count))
        pool = near[kept]
        scores = self._smooth(pool, moved[kept], min(_NEIGHBOURS, most_neighbours), max(_SMOOTHED, count))
        scores = np.maximum(scores + extra[kept[: len(scores)]], sure[kept[: len(scores)]])
        order = best(scores, count)
        return pool[order], (scores[order] * nearest / max(scores.max(), 1e-9)).clip(0, 1)

    def _smooth(self, pool: Ints, scores: Vectors, neighbours: int, count: int) -> Vectors:
        vectors = self._items[pool]
        likeness = vectors[:count] @ vectors.T
        nearest = np.argpartition(likeness, -neighbours, axis=1)[:, -neighbours:]
        return np.asarray(
            (1 - _NEIGHBOUR_WEIGHT) * scores[:count] + _NEIGHBOUR_WEIGHT * scores[nearest].mean(axis=1)
        )


def words(text: str) -> list[str]:
    found, stopwords = _WORD.findall(text.casefold()), _stopwords()
    return [_singular(word) for word in found if word not in stopwords]


@cache
def _stopwords() -> frozenset[str]:
    from bm25s.stopwords import STOPWORDS_EN

    return frozenset(STOPWORDS_EN)


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us")):
        return word
    return f"{word[:-3]}y" if word.endswith("ies") else word[:-1]


class WordIndex:
    def __init__(self, texts: Sequence[str], folder: Path) -> None:
        """Loaded from `folder` if these very texts were saved there, and otherwise built."""
        import bm25s

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets itself to DEBUG.
        self._cache = folder / f"words-{digest(chr(0).join([_RECIPE, *texts])).hex()}"
        self._saved = False
        with contextlib.suppress(OSError, ValueError, EOFError):
            self._bm25 = bm25s.BM25.load(self._cache, show_progress=False)
            self._saved = True
        if not self._saved:
            self._bm25 = bm25s.BM25()
            self._bm25.index([words(text) or ["-"] for text in texts], show_progress=False)

    def save(self) -> None:
        if not self._saved:
            for old in self._cache.parent.glob("words-*"):
                shutil.rmtree(old)
            draft = self._cache.with_name("words-draft")
            self._bm25.save(draft, show_progress=False)
            draft.rename(self._cache)
            self._saved = True

    def scores(self, query: str) -> Vectors:
        ids = self._bm25.get_tokens_ids(words(query))
        return np.asarray(self._bm25.get_scores_from_ids(ids), dtype=np.float32)

    def having_all(self, wanted: Sequence[str]) -> Bools:
        """The items that have every one of the words; none, if no word is given."""
        return np.asarray(np.all([self.scores(word) > 0 for word in wanted or [""]], axis=0))

    def knows(self, text: str) -> bool:
        """Whether each of its words occurs in some item."""
        return all(word in self._bm25.vocab_dict for word in words(text))

"""BM25 over the items' words."""

import contextlib
import logging
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import bm25s
import numpy as np
from bm25s.stopwords import STOPWORDS_EN
from numpy.typing import NDArray

from collectors.tables.items import digest

logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets itself to DEBUG.

# C++ and C# are words. Chinese and Japanese have no spaces, so each character is one.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+(?:\+\+|#)?")
_STOPWORDS = frozenset(STOPWORDS_EN)
_RECIPE = "1"  # Change it with `words`, so that cached indexes are built again.


def words(text: str) -> list[str]:
    found = _WORD.findall(text.casefold())
    return [_singular(word) for word in found if word not in _STOPWORDS]


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us")):
        return word
    return f"{word[:-3]}y" if word.endswith("ies") else word[:-1]


class WordIndex:
    def __init__(self, texts: Sequence[str], folder: Path) -> None:
        """Loaded from `folder` if these very texts were saved there, and otherwise built."""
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

    def scores(self, query: str) -> NDArray[np.float32]:
        ids = self._bm25.get_tokens_ids(words(query))
        return np.asarray(self._bm25.get_scores_from_ids(ids), dtype=np.float32)

    def having_all(self, wanted: Sequence[str]) -> NDArray[np.bool_]:
        """The items that have every one of the words; none, if no word is given."""
        return np.asarray(np.all([self.scores(word) > 0 for word in wanted or [""]], axis=0))

    def knows(self, text: str) -> bool:
        """Whether each of its words occurs in some item."""
        return all(word in self._bm25.vocab_dict for word in words(text))

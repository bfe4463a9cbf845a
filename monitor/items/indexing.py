"""Changing the index: adding items, and embedding what is new."""

from collections.abc import Callable
from dataclasses import dataclass

from collectors.tables.items import Item, Reading
from monitor.items.copies import join_duplicates
from monitor.items.embedder import Embedder
from monitor.items.index import Index
from monitor.items.words import WordIndex


@dataclass(frozen=True, slots=True)
class Change:
    added: int
    replaced: int


class Editor:
    """Changes to the index, made inside `index.writing()` and stored by `save`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.items: dict[tuple[str, str], Item] = {(item.suite, item.item_id): item for item in index.items()}
        self._changed = False

    def add(self, reading: Reading) -> Change:
        """An item replaces the one with its suite and id."""
        added = replaced = 0
        for item in reading.items:
            old = self.items.get((item.suite, item.item_id))
            added += old is None
            replaced += old is not None and old.content != item.content
            self._changed |= old != item
            self.items[item.suite, item.item_id] = item
        return Change(added, replaced)

    def save(self) -> list[str]:
        """Returns the text of each distinct item."""
        if self._changed:
            self._index.save_items(self.items.values())
        texts = [copies[0].content for copies in join_duplicates(self.items.values())]
        if texts:
            WordIndex(texts, self._index.folder).save()
        return texts


def embed_new(
    index: Index, embedder: Embedder, texts: list[str], progress: Callable[[int, int], None]
) -> int:
    """Embed the texts that have no vector. Each chunk is stored when it is finished."""
    _, stored = index.vectors(embedder, texts)
    missing = [text for text, has_vector in zip(texts, stored, strict=True) if not has_vector]
    done = 0
    if missing:
        progress(done, len(missing))
    for vectors in embedder.embed_chunks(missing):
        index.add_vectors(embedder, missing[done : done + len(vectors)], vectors)
        done += len(vectors)
        progress(done, len(missing))
    return done

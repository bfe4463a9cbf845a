"""The index on disk, and which of its items are copies or go by an id.

    format.json       the version of this layout
    items.json.gz     every item; replaced whole
    KEY.vectors       one embedding model's vectors, each after the digest of its text; only appended to
    words-STAMP/      the BM25 index of one state of the items; a cache

A crash leaves each file as it was or as it should be, except for a cut last vector, which is ignored.
"""

import gzip
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock, Timeout

from collectors.tables.items import Item, digest
from monitor import private_files
from monitor.errors import UserError
from monitor.items.embedder import Embedder, Vectors
from monitor.scoring import Bools

FORMAT = 1
_ITEMS = "items.json.gz"


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        stated = self.load("format.json", {"format": FORMAT})
        if stated != {"format": FORMAT}:
            raise UserError(f"The item index in {folder} comes from a later release. Upgrade bhi-monitor.")

    @staticmethod
    def folder_in(home: Path) -> Path:
        return home.expanduser() / "items"

    @classmethod
    def of(cls, home: Path) -> Self:
        return cls(cls.folder_in(home))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The lock to hold around every change. Readers need none."""
        try:
            private_files.create_folder(self.folder)
            with FileLock(self.folder / "lock", timeout=0):
                self._save("format.json", {"format": FORMAT})
                yield
        except Timeout:
            raise UserError(f"Another command is changing the item index in {self.folder}.") from None
        except OSError as error:
            raise UserError(f"Cannot write the item index in {self.folder}: {error.strerror}.") from None

    def version(self) -> tuple[tuple[str, int, int], ...]:
        """Differs after any change to the items or vectors."""
        files = sorted([*self.folder.glob(_ITEMS), *self.folder.glob("*.vectors")])
        return tuple((file.name, file.stat().st_mtime_ns, file.stat().st_size) for file in files)

    def items(self) -> list[Item]:
        rows = self.load(_ITEMS, [])
        return [Item(id, suite, text, tuple(choices), label) for id, suite, text, choices, label in rows]

    def save_items(self, items: Iterable[Item]) -> None:
        self._save(_ITEMS, list(items))

    def vectors(self, embedder: Embedder, texts: Sequence[str]) -> tuple[Vectors, Bools]:
        """The stored vectors of the texts, and which texts have one."""
        file, layout = self._vector_file(embedder)
        stored = np.fromfile(file, layout) if file.exists() else np.empty(0, layout)
        # A power cut can leave zeros where a vector was being written.
        sound = np.abs(np.einsum("ij,ij->i", stored["vector"], stored["vector"]) - 1) < 1e-3
        keys = stored["digest"].tolist()
        row_of = {keys[row]: row for row in np.flatnonzero(sound).tolist()}
        rows = np.array([row_of.get(digest(text), -1) for text in texts], dtype=np.intp)
        return stored["vector"][rows[rows >= 0]], rows >= 0

    def add_vectors(self, embedder: Embedder, texts: Sequence[str], vectors: Vectors) -> None:
        file, layout = self._vector_file(embedder)
        records = np.empty(len(texts), layout)
        records["digest"], records["vector"] = [digest(text) for text in texts], vectors
        with file.open("ab") as stream:
            stream.truncate(stream.tell() - stream.tell() % layout.itemsize)
            stream.write(records.tobytes())

    def _vector_file(self, embedder: Embedder) -> tuple[Path, np.dtype[np.void]]:
        layout = np.dtype([("digest", "V16"), ("vector", "<f4", (embedder.dimensions,))])
        return self.folder / f"{embedder.key}.vectors", layout

    def load(self, name: str, default: Any) -> Any:
        file = self.folder / name
        try:
            data = file.read_bytes()
            return json.loads(gzip.decompress(data) if ".gz" in file.suffixes else data)
        except FileNotFoundError:
            return default
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise UserError(f"Cannot read {file}: {error}. Delete it and index your files again.") from None

    def _save(self, name: str, value: object) -> None:
        data = json.dumps(value, separators=(",", ":")).encode()
        draft = self.folder / f"{name}.draft"
        with draft.open("wb") as stream:
            stream.write(gzip.compress(data, 3) if name.endswith(".gz") else data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(self.folder / name)


def places_by_id(items: Sequence[Item], name: str) -> dict[str, int]:
    """Which item each id in the results called `name` means: that suite's, or the only one with the id."""
    places: dict[str, list[int]] = {}
    for place, item in enumerate(items):
        places.setdefault(item.item_id, []).append(place)
    unique = {item_id: found[0] for item_id, found in places.items() if len(found) == 1}
    return unique | {item.item_id: place for place, item in enumerate(items) if item.suite == name}


def join_duplicates(items: Iterable[Item]) -> list[list[Item]]:
    """The copies of each question, in order of first appearance.

    Copies have the same text and share at least half of their choices. MMLU-Pro adds choices to MMLU's
    questions, whereas "Which of these is true?" opens many different ones.
    """
    groups: list[list[Item]] = []
    by_text: dict[str, list[list[Item]]] = {}
    for item in items:
        candidates = by_text.setdefault(_squeeze(item.text), [])
        # Bounded, or a suite whose items all share one instruction would take quadratic time.
        copies = next((group for group in candidates[:50] if _same_choices(group[0], item)), None)
        if copies is None:
            groups.append(copies := [])
            candidates.append(copies)
        copies.append(item)
    return groups


def _same_choices(one: Item, other: Item) -> bool:
    ours, theirs = set(map(_squeeze, one.choices)), set(map(_squeeze, other.choices))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _squeeze(text: str) -> str:
    return " ".join(text.split())

"""The index on disk.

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
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from collectors.tables.items import Item, digest
from monitor.errors import UserError

if TYPE_CHECKING:  # Reading the items needs no `items` extra.
    from monitor.items.embedder import Embedder, Vectors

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
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / "lock", timeout=0):
                self._save("format.json", {"format": FORMAT})
                yield
        except Timeout:
            raise UserError(f"Another command is changing the item index in {self.folder}.") from None
        except OSError as error:
            raise UserError(f"Cannot write the item index in {self.folder}: {error.strerror}.") from None

    def state(self) -> tuple[tuple[str, int, int], ...]:
        """Differs after any change to the items or vectors."""
        files = sorted([*self.folder.glob(_ITEMS), *self.folder.glob("*.vectors")])
        return tuple((file.name, file.stat().st_mtime_ns, file.stat().st_size) for file in files)

    def items(self) -> list[Item]:
        rows = self.load(_ITEMS, [])
        return [Item(id, suite, text, tuple(choices), label) for id, suite, text, choices, label in rows]

    def save_items(self, items: Iterable[Item]) -> None:
        self._save(_ITEMS, list(items))

    def vectors(self, embedder: "Embedder", texts: Sequence[str]) -> tuple["Vectors", NDArray[np.bool_]]:
        """The stored vectors of the texts, and which texts have one."""
        file, layout = self._vector_file(embedder)
        stored = np.fromfile(file, layout) if file.exists() else np.empty(0, layout)
        # A power cut can leave zeros where a vector was being written.
        sound = np.abs(np.einsum("ij,ij->i", stored["vector"], stored["vector"]) - 1) < 1e-3
        keys = stored["digest"].tolist()
        row_of = {keys[row]: row for row in np.flatnonzero(sound).tolist()}
        rows = np.array([row_of.get(digest(text), -1) for text in texts], dtype=np.intp)
        return stored["vector"][rows[rows >= 0]], rows >= 0

    def add_vectors(self, embedder: "Embedder", texts: Sequence[str], vectors: "Vectors") -> None:
        file, layout = self._vector_file(embedder)
        records = np.empty(len(texts), layout)
        records["digest"], records["vector"] = [digest(text) for text in texts], vectors
        with file.open("ab") as stream:
            stream.truncate(stream.tell() - stream.tell() % layout.itemsize)
            stream.write(records.tobytes())

    def _vector_file(self, embedder: "Embedder") -> tuple[Path, np.dtype[np.void]]:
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

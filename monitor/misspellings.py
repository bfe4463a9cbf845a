"""Keys of bhi.toml and `BHI_` variables that are no setting, and what each may have been meant to be."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from rapidfuzz.distance import OSA

from monitor.errors import close_matches

_TOP = "at the top of the file, above the first table"


def where_it_belongs(key: str, schema: type[BaseModel]) -> str:
    """A clause to append, with the key's place, or that of the key most like it. Empty if there is none."""
    places: dict[str, list[str]] = {}
    for name, table in _keys(schema):
        places.setdefault(name, []).append(f"under [{table}]" if table else _TOP)
    for name in close_matches(key.lower(), places, least_similarity=80):
        return f"; {'it' if name == key else name} belongs {' or '.join(places[name])}"
    return ""


def misplaced(written: Mapping[str, Any], schema: type[BaseModel]) -> Iterator[str]:
    """Top-level keys inside tables, some of which take any key. TOML puts every line after a table in it."""
    # pydantic-settings would take these as options of its own, such as a file to read.
    yield from (f"{key}: no such setting" for key in written if key.startswith("_"))
    keys = list(_keys(schema))
    top = {name for name, table in keys if not table} - {name for name, table in keys if table}
    for *table, key in _written_keys(written):
        # A source has a token of its own, and a model or benchmark may be called by a plain word.
        allowed = table and {"sources": key == "token", "aliases": "_" not in key}.get(table[0])
        if table and key in top and not allowed:
            yield f"{'.'.join([*table, key])}: no such setting; it belongs {_TOP}"


def _keys(schema: type[BaseModel], table: str = "") -> Iterator[tuple[str, str]]:
    """Each key that takes a value, with its table."""
    for name, field in schema.model_fields.items():
        inner, path = field.annotation, f"{table}.{name}".lstrip(".")
        if get_origin(inner) is dict:
            inner, path = get_args(inner)[1], f"{path}.NAME"
        if isinstance(inner, type) and not get_origin(inner) and issubclass(inner, BaseModel):
            yield from _keys(inner, path)
        elif not path.endswith(".NAME"):
            yield name, table


def _written_keys(written: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    for key, value in written.items():
        yield from ((key, *rest) for rest in _written_keys(value)) if isinstance(value, dict) else [(key,)]


@dataclass(frozen=True)
class UnknownVariable:
    name: str
    nearest: str | None

    @property
    def is_near_a_token(self) -> bool:
        return self.nearest in ("BHI_TOKEN", "BHI_READ_TOKEN")

    @property
    def complaint(self) -> str:
        return f"{self.name} is no setting, and is ignored."

    @property
    def remedy(self) -> str:
        return f"Did you mean {self.nearest}?" if self.nearest else "Unset it, or name it otherwise."


def unknown_among(variables: Iterable[str], schema: type[BaseModel]) -> list[UnknownVariable]:
    known = {f"BHI_{name.upper()}": field.default for name, field in schema.model_fields.items()}
    tables = [name for name, default in known.items() if isinstance(default, dict | BaseModel)]
    return [
        UnknownVariable(name, _nearest(name.upper(), known))
        for name in variables
        if name.upper().startswith("BHI_")
        if name.upper() not in known and name.upper().partition("__")[0] not in tables
    ]


def _nearest(name: str, known: Iterable[str]) -> str | None:
    letters = re.sub("[^A-Z]", "", name.removeprefix("BHI_"))
    if OSA.distance(letters, "READTOKEN") <= 2 or ("READ" in letters and "TOKEN" in letters):
        return "BHI_READ_TOKEN"
    if OSA.distance(letters, "TOKEN") <= 1 or OSA.distance(letters, "WRITETOKEN") <= 1:
        return "BHI_TOKEN"
    others = [one for one in known if "TOKEN" not in one]
    return next(iter(close_matches(name, others, least_similarity=80)), None)

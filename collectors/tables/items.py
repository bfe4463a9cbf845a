"""A benchmark's items, and finding an item and its result in a record under the names that data sets use."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from collectors.rows import Reject
from collectors.text import printable

Record = Mapping[str, Any]
LocatedRecord = tuple[str, Any]  # Where in the file a record is, and the record.

ID: tuple[str, ...] = ("item_id", "question_id", "task_id", "instance_id", "sample_id", "problem_id")
ID += ("id", "key", "uid", "doc_id", "example_id", "qid", "item")
TEXT = ("question", "prompt", "problem", "text", "instruction", "input", "query", "ctx", "goal", "sentence")
MODEL = ("model", "model_name", "model_id", "agent")
SCORE: tuple[str, ...] = ("correct", "is_correct", "pass_rate", "passed", "resolved", "score")
SCORE += ("acc", "accuracy", "exact_match", "success", "solved")
SUITE = ("suite", "benchmark", "dataset")
SUBJECT = ("subject", "category", "topic")
LABEL = (*SUBJECT, "label", "language")  # `label` is often the answer.
RESULT_COLUMNS = {
    "suite": SUITE,
    "item_id": ID,
    "model": MODEL,
    "score": SCORE,
    "trials": ("trials", "attempts"),
    "choice": ("choice", "chosen", "prediction", "predicted", "pred", "model_answer"),
    "subject": SUBJECT,
}
PASSAGE = ("passage", "context", "text")
_CHOICES = ("choices", "options", "endings")
_CHOICE_COLUMN = re.compile(r"[a-j]|(choice|option)_?([a-j]|\d\d?)")
_MAX_NAME = 300


@lru_cache(maxsize=1024)
def field_name(written: str) -> str:
    """`Item ID`, `itemId` and `item-id` are all `item_id`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", written).casefold()).strip("_")


def named(record: Record) -> Record:
    return {field_name(key): value for key, value in record.items()}


def first_of(record: Record, keys: Iterable[str]) -> str:
    """The first of the fields that holds a text or a number."""
    values = (record.get(key) for key in keys)
    texts = (printable(str(value)) for value in values if isinstance(value, str | int | float))
    return next(filter(str.strip, texts), "")


def name_in(record: Record, keys: tuple[str, ...]) -> str:
    return checked_name(first_of(record, keys), keys[0])


def checked_name(text: str, field: str) -> str:
    if len(name := " ".join(text.split())) > _MAX_NAME:
        raise ValueError(f"its {field} is longer than {_MAX_NAME} characters")
    return name


def checked_id(text: str) -> str:
    name = checked_name(text, "item_id")
    # A data frame turns whole numbers into floats.
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def text_in(record: Record) -> str:
    if record.keys().isdisjoint(TEXT):
        return ""
    key = next((key for key in TEXT if _text(record.get(key)).strip()), "")
    passage = next((_text(record[each]) for each in PASSAGE if each != key and record.get(each)), "")
    text = _text(record.get(key))
    return f"{passage}\n{text}" if text and passage not in text else text


def _text(value: object) -> str:
    """Plain text, or what the user says in a list of chat messages."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        spoken = value.get("role", "user") == "user"
        return _text(value.get("content") or value.get("text") or value.get("stem")) if spoken else ""
    return printable(value).replace("\r\n", "\n") if isinstance(value, str) else ""


def choices_in(record: Record) -> tuple[str, ...]:
    listed = next((record[key] for key in _CHOICES if record.get(key)), None)
    if listed is None:
        columns = sorted(filter(_CHOICE_COLUMN.fullmatch, record), key=lambda key: (len(key), key))
        listed = [record[key] for key in columns]
    if isinstance(listed, str) and listed.lstrip().startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            listed = json.loads(listed)
    if isinstance(listed, dict):
        listed = listed.get("text", list(listed.values()))
    choices = listed if isinstance(listed, list) else [listed]
    texts = (_text(str(each) if isinstance(each, int | float) else each).strip() for each in choices)
    return tuple(filter(None, texts))


class Item(NamedTuple):
    item_id: str
    suite: str
    text: str
    choices: tuple[str, ...] = ()
    label: str = ""

    @property
    def content(self) -> str:
        """The text that search matches. It has no id, suite or label."""
        return "\n".join(part.strip() for part in (self.text, *self.choices))


@dataclass(slots=True)
class Reading:
    name: str  # The file's, which is the suite of any row that states none.
    items: list[Item]
    results: pd.DataFrame  # A row for each known result: suite item_id model score trials choice subject.
    rejects: list[Reject]


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()

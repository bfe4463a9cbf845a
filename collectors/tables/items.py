"""Items and per-question results, found in records under the names that data sets use, and checked."""

import contextlib
import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from collectors.rows import Reject
from collectors.tables.cells import read_each
from collectors.tables.options import DEFAULTS, ReadOptions
from collectors.text import is_missing, parse_number, printable
from monitor.errors import option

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
_OUTCOMES = (
    dict.fromkeys(
        ("true", "yes", "y", "correct", "pass", "passed", "resolved", "solved", "success", "c"), 1.0
    )
    | dict.fromkeys(("false", "no", "n", "incorrect", "wrong", "fail", "failed", "i"), 0.0)
    | dict.fromkeys(("unresolved", "unsolved", "failure"), 0.0)
    | {"p": 0.5}  # Inspect writes C, I, P for partly and N for no answer.
)
_LONGEST_CHOICE = 40
_MAX_TEXT = 1_000_000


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


class Gatherer:
    """Collects the items, results and rejects of one file. `name` is the suite of rows that state none."""

    def __init__(self, name: str, options: ReadOptions = DEFAULTS) -> None:
        self.name, self.options = name, options
        self.suite, self.model = printable(options.benchmark), printable(options.model)
        self.rejects: list[Reject] = []
        self._items: dict[tuple[str, str], Item] = {}
        self._tables: list[pd.DataFrame] = []
        self._places: list[str] = []
        self._cells: dict[str, list[str]] = {column: [] for column in RESULT_COLUMNS}

    def add_records(self, records: Iterable[LocatedRecord]) -> None:
        for where, record in records:
            try:
                if not isinstance(record, dict):
                    raise ValueError("it is not an object")
                self.add_record(where, named(record))
            except ValueError as error:
                self.reject(where, error)

    def add_record(self, where: str, record: Record) -> None:
        """A record that holds an item, a result, or both. A bad one is a ValueError."""
        cells = {column: first_of(record, keys) for column, keys in RESULT_COLUMNS.items()}
        has_result = not record.keys().isdisjoint(SCORE) and (
            self.model or not record.keys().isdisjoint(MODEL)
        )
        if text := text_in(record):
            suite = self.suite or name_in(record, SUITE) or self.name
            cells["item_id"] = self.add_item(checked_id(cells["item_id"]), suite, text, record)
        elif not has_result:
            raise ValueError("it has neither a text nor an item_id with a model and a result")
        if has_result:
            self.add_result(where, **cells)

    def add_item(self, item_id: str, suite: str, text: str, record: Record) -> str:
        """Returns the id, which comes from the content if there was none."""
        item = Item(item_id, suite, text, choices_in(record), name_in(record, LABEL))
        if not text.strip():
            raise ValueError("it has no text")
        if len(item.content) > _MAX_TEXT:
            raise ValueError(f"its text is longer than {_MAX_TEXT:,} characters")
        if not item_id:
            item = item._replace(item_id=f"{suite}/{digest(item.content).hex()[:12]}")
        if self._items.setdefault((suite, item.item_id), item).content != item.content:
            raise ValueError(f"the id {item_id} was already used for another text")
        return item.item_id

    def add_result(self, where: str, **cells: object) -> None:
        self._places.append(where)
        for column, texts in self._cells.items():
            texts.append("" if cells.get(column) is None else printable(str(cells[column])))

    def add_columns(self, cells: Mapping[str, Sequence[str]], where: Callable[[int], str]) -> None:
        """Many results at once, as text under the names of RESULT_COLUMNS. A column left out is blank."""
        size = len(cells["score"])
        faults: dict[int, str] = {}

        def column(name: str, read: Callable[[str], object], dtype: str = "category") -> pd.Series:
            """Each distinct cell is read once. One that `read` refuses is missing, and its row is a fault."""
            distinct, places = _distinct(cells[name]) if name in cells else ([""], np.zeros(size, int))
            meanings = [*read_each(distinct, read).values()]
            refused = np.array([isinstance(meaning, ValueError) for meaning in meanings], bool)
            for row in np.flatnonzero(refused[places]).tolist():
                faults.setdefault(row, str(meanings[places[row]]))
            values = [None if isinstance(meaning, ValueError) else meaning for meaning in meanings]
            return pd.Series(values, dtype=dtype).take(places).reset_index(drop=True)

        score = column("score", _outcome, "float").to_numpy()
        # On a scale of 10 or 100 only the failures are in range, and keeping those would be false.
        off_scale = len(faults) > max(1, int((score > 0).sum()))
        trials = column("trials", _trials, "float").to_numpy()
        names = {
            "suite": column("suite", lambda cell: checked_name(self.suite or cell or self.name, "suite")),
            "item_id": column("item_id", checked_id),
            "model": _one_spelling(column("model", lambda cell: checked_name(self.model or cell, "model"))),
            "choice": column("choice", _choice),
            "subject": column("subject", lambda cell: checked_name(cell, "subject")),
        }
        table = pd.DataFrame(names)
        known = np.isfinite(score) & (trials > 0)
        for name, advice in (("item_id", ""), ("model", f"; give one with {option('model')}")):
            for row in np.flatnonzero(known & (table[name] == "")).tolist():
                faults.setdefault(row, f"its result names no {name}{advice}")
        known[list(faults)] = False
        if off_scale:
            known[:] = False
            self.reject("all results", f"{faults[min(faults)]}, like most others; rescale them")
        self.rejects += (Reject(where(row), faults[row]) for row in sorted(faults))
        self._tables.append(table.assign(score=score, trials=trials)[known])

    def reject(self, where: str, reason: object) -> None:
        self.rejects.append(Reject(where, printable(str(reason))))

    def reading(self) -> Reading:
        if self._places or not self._tables:
            self.add_columns(self._cells, self._places.__getitem__)
        results = self._tables[0] if len(self._tables) == 1 else pd.concat(self._tables, ignore_index=True)
        return Reading(self.name, list(self._items.values()), results, self.rejects)


def _distinct(cells: Sequence[str]) -> tuple[list[str], NDArray[np.int_]]:
    """The distinct cells, and each cell's place among them."""
    places = {cell: place for place, cell in enumerate(set(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), int, len(cells))


def _one_spelling(names: pd.Series) -> pd.Series:
    """Names that differ only in letter case, width or a last period take their commonest spelling."""
    counts = {str(name): count for name, count in names.value_counts().items() if name}
    keys = {name: unicodedata.normalize("NFKC", name).casefold().removesuffix(".") for name in counts}
    commonest = {keys[name]: name for name in sorted(counts, key=lambda name: (counts[name], name))}
    spellings = pd.Categorical([name and commonest[keys[name]] for name in names.cat.categories])
    return pd.Series(spellings.take(names.cat.codes.to_numpy(), allow_fill=True))


def _outcome(cell: str) -> float | None:
    """A result from 0 to 1, or None if it is unknown."""
    text = unicodedata.normalize("NFKC", cell).strip().casefold().removesuffix(".")
    if text in _OUTCOMES:
        return _OUTCOMES[text]
    try:
        number = parse_number(text.replace(",", "."))  # Below 1 a comma can only be a decimal one.
    except ValueError:
        raise ValueError(f"the result {cell[:40]!r} is neither a number nor a word such as true") from None
    if number is None or is_missing(cell):
        return None
    number /= 100 if text.endswith("%") else 1
    if not 0 <= number <= 1 or re.fullmatch(r"1,\d{3}", text):
        raise ValueError(f"the result {text[:40]} is not between 0 and 1")
    return number


def _trials(cell: str) -> float:
    count = parse_number(re.sub(r",(?=0{1,2}$)", ".", cell))
    if count is not None and (count < 0 or count % 1):
        raise ValueError(f"{cell[:40]} is not a number of trials")
    return 1 if count is None else count


def _choice(cell: str) -> str:
    """`(b)` and `B.` are `B`. Free text is no option that models could share, and is dropped."""
    text = " ".join(cell.split())
    if letter := re.fullmatch(r"\(?([A-Za-z])[.)]?", text):
        return letter[1].upper()
    if is_missing(text) or len(text) > _LONGEST_CHOICE or text == "[invalid]":
        return ""
    return text.removesuffix(".0")

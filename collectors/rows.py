"""What every collector and file reader gives back."""

import math
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from monitor.errors import UserError

if TYPE_CHECKING:  # Every command imports this module, and the catalogue is slow to import.
    from monitor.catalog import StatedFacts

MAX_NAME_LENGTH = 300
MAX_PARAMS = 100_000  # Billions. A larger figure is in some other unit.
MAX_STEP = 2**63 - 1
# Whole runs lose a few questions to errors. Below this share, the rest no longer stand for the benchmark.
LEAST_COMPLETED = 0.95
PICTURE = "picture"  # The `location` of a score that was read from one starts with this.


class SourceError(UserError):
    """A source or file cannot be read at all. The message names the cause, for a person."""


class Unit(StrEnum):
    FRACTION = "fraction"
    PERCENT = "percent"
    OUT_OF_TEN = "out_of_ten"
    UNBOUNDED = "unbounded"


FULL_MARKS = {Unit.FRACTION: 1.0, Unit.PERCENT: 100.0, Unit.OUT_OF_TEN: 10.0}


class Tier(StrEnum):
    """Who ran the evaluation, most trusted first."""

    OWN = "own"
    INDEPENDENT = "independent"
    REPORTED = "reported"


class Exclusion(StrEnum):
    """Why a row is kept but not counted."""

    HUMAN = "human"
    SYSTEM = "system of several models"
    ATTEMPTS = "several attempts"
    PARTIAL = "partial run"
    HIDDEN = "hidden by the source"
    PREDICTION = "prediction"
    PART = "part of a benchmark"
    AGGREGATE = "average of other benchmarks"
    OTHER_METRIC = "not the benchmark's usual metric"
    HARNESS = "run outside the standard harness"
    PROPOSED = "proposed in a pull request, not merged"
    REVIEW = "awaiting review"
    NOT_A_NUMBER = "the evaluation gave no number"  # NaN or infinity. The row's value is 0.


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoreRow:
    """One score as its source gave it. Names stay as printed; the catalogue resolves them later."""

    model: str
    benchmark: str  # With its version or split, where the source gives one apart from the name.
    value: float
    unit: Unit
    tier: Tier = Tier.REPORTED
    setting: str = ""  # Shots, tools, scaffold, effort: free text, parts joined by "; ".
    lower_is_better: bool = False
    stderr: float | None = None  # In the unit of `value`.
    released: date | None = None  # The model's release, never a guess from another date.
    benchmark_released: date | None = None
    evaluated: date | None = None
    url: str = ""
    family: str = ""  # Checkpoints of one family count as one model.
    organization: str = ""  # Who made the model.
    publisher: str = ""  # Who printed the number.
    copied_from: str = ""  # The board that the source took this row from.
    exclusion: Exclusion | None = None
    part_of: str = ""  # For a subject or subtask: the benchmark it belongs to.
    run: str = ""  # A stable id that tells apart rows alike in model, benchmark, setting and date.
    document: str = ""  # The address of the report or file, for sources read one document at a time.
    location: str = ""  # Page or table within the document.
    printed: str = ""  # The cell's text.
    note: str = ""  # For a person: why the row awaits review, say.
    params: float | None = None  # The model's total parameters, in billions.
    open_weights: bool | None = None
    step: int | None = None  # A checkpoint's training step.
    tokens: int | None = None  # How many it had been trained on.
    task_version: str | None = None  # As the evaluation tool numbers it. A new one may score differently.

    def __post_init__(self) -> None:
        for kind, name in (("model", self.model), ("benchmark", self.benchmark)):
            if not isinstance(name, str) or not name.strip():
                raise ValueError(f"the {kind} has no name")
            if len(name) > MAX_NAME_LENGTH:
                raise ValueError(f"the {kind}'s name is over {MAX_NAME_LENGTH} characters long")
        if not math.isfinite(self.value):
            raise ValueError(f"the score {self.value} is not a finite number")
        full_marks = FULL_MARKS.get(self.unit)
        if full_marks is not None and not 0 <= self.value <= full_marks:
            raise ValueError(f"the score {self.value:g} is outside 0 to {full_marks:g} (unit: {self.unit})")
        if self.stderr is not None and not 0 <= self.stderr < math.inf:
            raise ValueError(f"the standard error {self.stderr} is negative or not finite")
        if self.params is not None and not 0 < self.params <= MAX_PARAMS:
            raise ValueError(f"params is in billions, above 0 and up to {MAX_PARAMS:,}, not {self.params:g}")
        for kind, count in (("step", self.step), ("token count", self.tokens)):
            if count is not None and not (isinstance(count, int) and 0 <= count <= MAX_STEP):
                raise ValueError(f"the {kind} {count} is not a whole number from 0 to {MAX_STEP:.0e}")

    def identity(self) -> tuple[str | int, ...]:
        """Equal for rows that are runs of one thing in one file, and for a row and its later correction."""
        tokens = () if self.tokens is None else ("tokens", self.tokens)
        place = tokens if self.step is None else (self.step,)
        names = map(folded, (self.model, self.benchmark, self.setting))
        return (*names, str(self.evaluated), self.run, self.document, self.location, *place)


@lru_cache(maxsize=65536)
def folded(name: str) -> str:
    return " ".join(name.casefold().split())


@dataclass(frozen=True, slots=True)
class Reject:
    where: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A report or file that a run read, or tried to."""

    url: str
    title: str = ""
    unread: str = ""  # Why it, or a picture in it, was not read. If it gave no rows, its earlier ones stay.


@dataclass(frozen=True, slots=True, kw_only=True)
class Announcement:
    """A paper or dataset that says it is a new benchmark."""

    name: str
    title: str
    url: str
    day: date


@dataclass(slots=True)
class Batch:
    """The result of reading one source once.

    Without `documents` the rows are all that the source shows, and any earlier row that is missing was
    removed. With `documents` the rows replace only those of the documents listed, and may be none.
    """

    rows: list[ScoreRow] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    facts: list["StatedFacts"] = field(default_factory=list)
    model_groups: dict[str, str] = field(default_factory=dict)  # Printed name to the source's own group.
    documents: list[Document] | None = None
    state: dict[str, Any] = field(default_factory=dict)  # JSON, handed to the source's next run.
    notes: list[str] = field(default_factory=list)  # For a person: what the reader assumed.
    # The model and benchmark of each score that could not be read, with "" for one that is not known.
    unread: set[tuple[str, str]] = field(default_factory=set)
    unread_pictures: set[tuple[str, str]] = field(default_factory=set)  # Document and url. Their rows stay.
    unit_assumed: set[str] = field(default_factory=set)  # Benchmarks whose unit was judged from the values.
    columns: set[str] = field(default_factory=set)  # The fields for which a table had a column.
    says_own: bool = False  # A `tier` cell says so, which is more than the default.
    constants: dict[str, str] = field(default_factory=dict)  # By heading: unused columns of one value.
    open_weights: dict[str, bool] = field(default_factory=dict)  # By name, for models without scores too.
    announcements: list[Announcement] = field(default_factory=list)

    def add(self, where: str, **fields: Any) -> None:
        """Keep a row, or the reason it is invalid: one bad row must not sink the rest."""
        try:
            self.rows.append(ScoreRow(**fields))
        except ValueError as error:
            self.reject(where, str(error), str(fields.get("model") or ""), str(fields.get("benchmark") or ""))

    def reject(self, where: str, reason: str, model: str = "", benchmark: str = "") -> None:
        self.rejects.append(Reject(where, reason))
        self.unread.add((model, benchmark))

    def extend(self, more: "Batch", name: str = "") -> None:
        """Take in the batch of another file. `name` goes before the places of its rejects."""
        self.rows += more.rows
        self.facts += more.facts
        self.announcements += more.announcements
        self.rejects += (Reject(f"{name}, {r.where}" if name else r.where, r.reason) for r in more.rejects)
        self.notes += (f"{name}: {note}" if name else note for note in more.notes)
        self.unread |= more.unread
        self.unread_pictures |= more.unread_pictures
        self.unit_assumed |= more.unit_assumed
        self.columns |= more.columns
        self.says_own |= more.says_own
        self.constants |= more.constants
        if more.documents:
            self.documents = [*(self.documents or ()), *more.documents]

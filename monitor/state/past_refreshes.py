"""What past refreshes read and said. Undoing a decision or editing bhi.toml leaves no other trace."""

import base64
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from monitor import clock
from monitor.dataset import SCORE, TABLE, Dataset
from monitor.records import Record, plain
from monitor.scoring import Figures
from monitor.settings import Settings
from monitor.state.loading import BENCHMARK_ALIAS, CEILING, EDITION, MODEL_ALIAS, Names, dataset_from
from monitor.store import Decision, HoldStatus, Refresh, Transaction, notes, observations, reviews, snapshots
from monitor.store.snapshots import Basis
from monitor.store.sources import imports

# The prefixes of notes, whose names end with the moment at which a refresh finished.
_CHOICES, _SCORES, _FIGURES = "refresh choices ", "refresh scores ", "refresh figures "
_LATEST_KEPT = 50
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("aliases", "benchmarks", "method", "thresholds"), True),
    "watch": {"thresholds"},
}
DECISION_KINDS = (SCORE, TABLE, MODEL_ALIAS, BENCHMARK_ALIAS, CEILING, EDITION)  # They can move a figure.


class Decided(BaseModel):
    """A decision in review. For a held run, `subject` has its source, benchmarks and version."""

    kind: str
    accepted: bool
    summary: str
    subject: Record
    decided_at: datetime


class Choices(BaseModel):
    """All that people chose and that the field's figures depend on."""

    runs: dict[str, Decided]  # The accepted ones.
    decisions: dict[str, Decided]
    imports: dict[str, bool]
    settings: dict[str, Record]

    @classmethod
    def read(cls, transaction: Transaction, settings: Settings) -> Self:
        runs = {
            reviews.name_of(hold): Decided(
                kind=reviews.HELD_RUN,
                accepted=True,
                summary=hold.reason,
                subject=hold.model_dump(include={"source", "benchmarks", "version"}),
                decided_at=hold.decided_at,
            )
            for hold in reviews.holds(transaction)
            if hold.status == HoldStatus.ACCEPTED and hold.decided_at
        }
        decisions = (one for one in reviews.decisions(transaction) if one.kind in DECISION_KINDS)
        return cls(
            runs=runs,
            decisions={one.id: Decided(**one.model_dump()) for one in decisions},
            imports=imports(transaction),
            settings=settings.model_dump(mode="json", include=_SETTINGS, exclude_none=True),
        )

    def until(self, moment: datetime) -> Self:
        earlier = {
            name: {id_: one for id_, one in getattr(self, name).items() if one.decided_at <= moment}
            for name in ("runs", "decisions")
        }
        return self.model_copy(update=earlier)


@dataclass(frozen=True)
class Inputs:
    """What a dataset is built from."""

    known_at: datetime | None
    choices: Choices
    # Where the ids of its observations start and stop, by turns. None for those that were seen by then.
    id_edges: list[int] | None = None

    @classmethod
    def now(cls, transaction: Transaction, settings: Settings) -> Self:
        return cls(clock.now(), Choices.read(transaction, settings))

    def dataset(self, transaction: Transaction, settings: Settings) -> Dataset:
        """`settings` gives those that move no figure."""
        if self.id_edges is None:
            shown = observations.shown(transaction, self.known_at)
        else:
            shown = observations.up_to(transaction, max(self.id_edges, default=0))
            is_read = np.searchsorted(self.id_edges, shown["id"], side="right") % 2 == 1
            shown = shown[is_read].reset_index(drop=True)
        decisions = [Decision(id=id_, **dict(one)) for id_, one in self.choices.decisions.items()]
        names = replace(Names.read(transaction, self.known_at), decisions=decisions)
        written = {name: _group(settings, name, value) for name, value in self.choices.settings.items()}
        return dataset_from(shown, names, self.choices.imports, settings.model_copy(update=written))


def _group(settings: Settings, name: str, value: Record) -> object:
    own = getattr(settings, name)
    return own.model_validate(value) if isinstance(own, BaseModel) else value


def keep_refresh(
    transaction: Transaction, refresh: Refresh, read: Inputs, dataset: Dataset, field: Iterable[Figures]
) -> None:
    """Choices stay for good. The rest stays for the first and the latest refreshes.

    So do the scores of each day's last refresh, whose figures are that day's snapshot.
    """
    if not refresh.revision:
        return
    stamp, ids = _stamp(refresh), dataset.scores["id"].to_numpy(dtype=np.int64)
    if _choices(transaction, stamp) != read.choices:
        _write(transaction, _CHOICES + stamp, read.choices)
    _write(transaction, _SCORES + stamp, [read.known_at, np.setxor1d(ids, ids + 1).tolist()])
    _write(transaction, _FIGURES + stamp, [row.model_dump(include={*Figures.model_fields}) for row in field])
    figures, scores = (_stamps(transaction, prefix) for prefix in (_FIGURES, _SCORES))
    last_of_days = {one.partition("T")[0]: one for one in scores}.values()
    unwanted = [_FIGURES + one for one in figures[1:-_LATEST_KEPT]]
    unwanted += [_SCORES + one for one in set(scores[1:-_LATEST_KEPT]).difference(last_of_days)]
    notes.delete_notes(transaction, unwanted)


def inputs_of(transaction: Transaction, refresh: Refresh, settings: Settings) -> Inputs:
    """What was not kept is taken from the times at which scores were seen and decisions taken."""
    stamp = _stamp(refresh)
    if (choices := _choices(transaction, stamp)) is None:
        later = _stamps(transaction, _CHOICES)
        nearest = _choices(transaction, later[0]) if later else None
        choices = (nearest or Choices.read(transaction, settings)).until(refresh.finished)
    if scores := _read(transaction, _SCORES + stamp):
        return Inputs(datetime.fromisoformat(scores[0]), choices, scores[1])
    return Inputs(refresh.finished, choices)


def has_figures(transaction: Transaction, refresh: Refresh) -> bool:
    is_kept = _stamp(refresh) in _stamps(transaction, _FIGURES)
    is_copied = (refresh.id or 0) < 0  # See `copy_refresh_times`.
    return is_kept or (not is_copied and snapshots.is_last_of_its_day(transaction, refresh))


def recorded_figures(transaction: Transaction, refresh: Refresh) -> list[Record]:
    """The field's, of a refresh that `has_figures`."""
    kept: list[Record] | None = _read(transaction, _FIGURES + _stamp(refresh))
    return snapshots.standing_on(transaction, refresh.day, Basis.RECORDED) if kept is None else kept


def _stamp(refresh: Refresh) -> str:
    return refresh.finished.astimezone(UTC).isoformat(timespec="microseconds")


def _stamps(transaction: Transaction, prefix: str) -> list[str]:
    return sorted(name.removeprefix(prefix) for name in notes.names(transaction, prefix))


def _choices(transaction: Transaction, stamp: str) -> Choices | None:
    """They are written only when they change."""
    last = max((one for one in _stamps(transaction, _CHOICES) if one <= stamp), default=None)
    return Choices.model_validate(_read(transaction, _CHOICES + last)) if last else None


def _write(transaction: Transaction, name: str, value: object) -> None:
    packed = zlib.compress(json.dumps(plain(value)).encode())
    notes.write_note(transaction, name, base64.b64encode(packed).decode())


def _read(transaction: Transaction, name: str) -> Any:
    packed = notes.read_note(transaction, name)
    return packed and json.loads(zlib.decompress(base64.b64decode(packed)))

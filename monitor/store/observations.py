"""Scores as sources gave them, and the periods in which they did."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from datetime import datetime
from typing import Any, NamedTuple

import pandas as pd
from sqlalchemy import ColumnElement, func, or_, select, update

from collectors.rows import ScoreRow
from monitor.store.bulk import chunks, insert_rows, read_columns, read_frame
from monitor.store.database import Transaction
from monitor.store.tables import Observation, Score, table_of

ROW_FIELDS = tuple(field.name for field in fields(ScoreRow))

_TABLE = table_of(Observation)
_C = _TABLE.c
_SCORED = _C.id.in_(select(table_of(Score).c.observation))


class Current(NamedTuple):
    """As much of a current observation as comparing it with a new row needs."""

    id: int
    key: str
    digest: str
    model: str
    benchmark: str
    value: float
    unit: str
    document: str
    url: str
    seen_from: datetime
    first_seen: datetime
    backfilled: bool
    params: float | None = None
    open_weights: bool | None = None


def current(transaction: Transaction, source: str) -> list[Current]:
    query = select(*(_C[name] for name in Current._fields)).where(_C.source == source, _shown_at(None))
    return list(map(Current, *read_columns(transaction, query.order_by(_C.id))))


def first_sightings(transaction: Transaction, source: str) -> dict[tuple[str, str], tuple[datetime, bool]]:
    """`first_seen` and `backfilled` of the scores that the source no longer shows, by key and version."""
    query = select(_C.key, _C.version, _C.first_seen, _C.backfilled).order_by(_C.id.desc())
    columns = read_columns(transaction, query.where(_C.source == source, _C.seen_until.is_not(None)))
    return {
        (key, version): (seen, backfilled) for key, version, seen, backfilled in zip(*columns, strict=True)
    }


def first_shown(transaction: Transaction, source: str) -> dict[tuple[str, str, float], datetime]:
    """When the source first showed each benchmark, model and value."""
    figure = _C.benchmark, _C.model, _C.value
    query = select(*figure, func.min(_C.seen_from).label("seen")).where(_C.source == source).group_by(*figure)
    *figures, seen = read_columns(transaction, query)
    return dict(zip(zip(*figures, strict=True), seen, strict=True))


def count_current(transaction: Transaction, source: str) -> int:
    query = select(func.count()).select_from(_TABLE).where(_C.source == source, _shown_at(None))
    return transaction.connection().execute(query).scalar_one()


def tiers(transaction: Transaction, source: str) -> list[str]:
    """Of every score that the source ever showed."""
    query = select(_C.tier).where(_C.source == source).distinct()
    return list(transaction.connection().execute(query).scalars())


def rows_of(transaction: Transaction, ids: Collection[int]) -> list[dict[str, Any]]:
    """The `ScoreRow` fields of these observations, current or not."""
    query = select(*(_C[name] for name in ROW_FIELDS)).order_by(_C.id)
    connection = transaction.connection()
    return [
        dict(row)
        for chunk in chunks(ids)
        for row in connection.execute(query.where(_C.id.in_(chunk))).mappings()
    ]


def add(transaction: Transaction, observations: Iterable[dict[str, Any]]) -> None:
    insert_rows(transaction, Observation, observations)


def close(transaction: Transaction, ids: Iterable[int], moment: datetime) -> None:
    for chunk in chunks(ids):
        transaction.connection().execute(update(_TABLE).where(_C.id.in_(chunk)).values(seen_until=moment))


def set_model_facts(
    transaction: Transaction, ids: Iterable[int], params: float | None, open_weights: bool | None
) -> None:
    statement = update(_TABLE).values(params=params, open_weights=open_weights)
    for chunk in chunks(ids):
        transaction.connection().execute(statement.where(_C.id.in_(chunk)))


def shown(transaction: Transaction, known_at: datetime | None) -> pd.DataFrame:
    """Every observation that its source showed at that moment, or shows now."""
    return _frame(transaction, _shown_at(known_at))


def up_to(transaction: Transaction, id_: int) -> pd.DataFrame:
    """The observations up to this id, current or not."""
    return _frame(transaction, _C.id <= id_)


def last_scored(transaction: Transaction) -> pd.DataFrame:
    """The observations that the last refresh read. A later one may be dated before it, by `--seen-at`."""
    return _frame(transaction, _SCORED)


def last_read(transaction: Transaction) -> int:
    """The highest id that the last refresh read."""
    return transaction.connection().scalar(select(func.max(table_of(Score).c.observation))) or 0


def last_arrival(
    transaction: Transaction, *, sources: Collection[str] | None = None, until: int | None = None
) -> tuple[int, datetime | None]:
    """The id and the moment of the last new score, of these sources or up to this id.

    A score is new if that model never had that number on that benchmark. A reworded or restored row is not.
    """
    firsts = select(func.min(_C.id).label("id"), func.min(_C.seen_from).label("seen"))
    if sources is not None:
        firsts = firsts.where(_C.source.in_(sources))
    if until is not None:
        firsts = firsts.where(_C.id <= until)
    first = firsts.group_by(_C.benchmark, _C.model, _C.step, _C.value).subquery().c
    id_, seen = transaction.connection().execute(select(func.max(first.id), func.max(first.seen))).one()
    return id_ or 0, seen


def last_counted(transaction: Transaction) -> set[tuple[str, str, float]]:
    """The benchmark, model and score of each observation that counted in the last refresh."""
    score = table_of(Score).c
    query = select(score.benchmark, score.model, score.score).where(score.counted)
    return set(zip(*read_columns(transaction, query), strict=True))


def was_scored(transaction: Transaction, source: str) -> bool:
    """Whether the last refresh read anything of this source."""
    query = select(_C.id).where(_C.source == source, _SCORED).limit(1)
    return transaction.connection().scalar(query) is not None


def _frame(transaction: Transaction, wanted: ColumnElement[bool]) -> pd.DataFrame:
    columns = [column for column in _C if column.name not in ("digest", "seen_until", "run")]
    return read_frame(transaction, select(*columns).where(wanted).order_by(_C.id))


def benchmark_names(transaction: Transaction, known_at: datetime | None) -> list[str]:
    """Printed names in the order first seen, withdrawn ones too, so that an id never shifts."""
    query = select(_C.benchmark).group_by(_C.benchmark).order_by(func.min(_C.id))
    if known_at:
        query = query.where(_C.seen_from <= known_at)
    return list(transaction.connection().execute(query).scalars())


def model_names(transaction: Transaction) -> list[str]:
    """The printed names of the models that have a score now."""
    query = select(_C.model).where(_shown_at(None)).distinct()
    return list(transaction.connection().execute(query).scalars())


def closed_models(transaction: Transaction) -> pd.DataFrame:
    """Each source's printed models that have a corrected or withdrawn score, and when it was first seen."""
    query = select(_C.source, _C.model, func.min(_C.first_seen).label("first_seen"))
    return read_frame(transaction, query.where(_C.seen_until.is_not(None)).group_by(_C.source, _C.model))


def _shown_at(moment: datetime | None) -> ColumnElement[bool]:
    if moment is None:
        return _C.seen_until.is_(None)
    return (_C.seen_from <= moment) & or_(_C.seen_until.is_(None), _C.seen_until > moment)

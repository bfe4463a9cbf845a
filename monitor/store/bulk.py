"""Moving many rows between tables and data frames, a chunk at a time to bound memory."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sqlalchemy import Integer, Select, type_coerce
from sqlalchemy.types import NullType
from sqlmodel import SQLModel

from monitor.store.database import Transaction
from monitor.store.tables import table_of

_CHUNK = 10_000
T = TypeVar("T")


def chunks(things: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(things)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def insert_rows(transaction: Transaction, model: type[SQLModel], rows: Iterable[Mapping[str, Any]]) -> None:
    """Insert rows that all give the same columns. Defaults are not filled in."""
    for chunk in chunks(rows):
        _insert_columns(transaction, model, {name: [row[name] for row in chunk] for name in chunk[0]})


def insert_frame(transaction: Transaction, model: type[SQLModel], frame: pd.DataFrame) -> None:
    for start in range(0, len(frame), _CHUNK):
        part, columns = frame.iloc[start : start + _CHUNK], {}
        for column in table_of(model).columns:
            given = part[column.name].array
            values = (given.astype("Int64") if isinstance(column.type, Integer) else given).astype(object)
            columns[column.name] = np.where(pd.isna(values), np.array(None), values).tolist()
        _insert_columns(transaction, model, columns)


def _insert_columns(transaction: Transaction, model: type[SQLModel], columns: dict[str, list[Any]]) -> None:
    """Insert through the driver, which is much faster than SQLAlchemy's parameter handling."""
    connection, table = transaction.connection(), table_of(model)
    dialect = connection.dialect
    for name, values in columns.items():
        if convert := table.c[name].type.dialect_impl(dialect).bind_processor(dialect):
            columns[name] = list(map(convert, values))
    quote, mark = dialect.identifier_preparer.quote, "?" if dialect.paramstyle == "qmark" else "%s"
    names, marks = ", ".join(map(quote, columns)), ", ".join([mark] * len(columns))
    connection.exec_driver_sql(
        f"INSERT INTO {quote(table.name)} ({names}) VALUES ({marks})",
        list(zip(*columns.values(), strict=True)),
    )


def read_columns(transaction: Transaction, query: Select[Any]) -> list[list[Any]]:
    """Each distinct value is converted once and shared, which keeps a million rows quick and small."""
    connection, selected = transaction.connection(), list(query.selected_columns)
    dialect = connection.dialect
    raw = query.with_only_columns(*(type_coerce(one, NullType).label(one.key) for one in selected))
    result = connection.execute(raw, execution_options={"yield_per": _CHUNK})
    converters = [
        one.type.dialect_impl(dialect).result_processor(dialect, described[1])
        for one, described in zip(selected, result.cursor.description, strict=True)
    ]
    columns: list[list[Any]] = [[] for _ in selected]
    for rows in result.partitions():
        for column, convert, values in zip(columns, converters, zip(*rows, strict=True), strict=True):
            shared = {value: convert(value) if convert else value for value in set(values)}
            column.extend(map(shared.__getitem__, values))
    return columns


def read_frame(transaction: Transaction, query: Select[Any]) -> pd.DataFrame:
    names, columns = query.selected_columns.keys(), read_columns(transaction, query)
    return pd.DataFrame({name: pd.Series(columns.pop(0), dtype=object) for name in names}, copy=False)

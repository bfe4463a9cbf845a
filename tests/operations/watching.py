"""What an operator can see of a service and of its store."""

import threading
from contextlib import closing
from dataclasses import dataclass

import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families
from sqlmodel import SQLModel

from collectors.registry import available_sources
from monitor.settings import load_settings
from monitor.store import Subject, migrations
from monitor.store.backup import _advance_sequences
from monitor.store.database import Store
from tests.support.product import as_csv
from tests.support.servers import wait_for


def only_configured():
    return "".join(f"[sources.{name}]\nenabled = false\n" for name in available_sources())


def metric(page, name, **labels):
    """The value of one series, or None."""
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    wanted = (one for one in samples if one.name == f"bhi_{name}" and labels.items() <= one.labels.items())
    return next((sample.value for sample in wanted), None)


def dump(url=None, tables=None):
    """Every row of every table, through the models' types, so that it is alike on both databases."""
    with closing(Store(url or load_settings().store_url)) as store, store.read() as transaction:
        return {
            name: [dict(row) for row in transaction.connection().execute(query).mappings()]
            for name, table in SQLModel.metadata.tables.items()
            if tables is None or name in tables
            for query in [sa.select(table).order_by(*table.primary_key)]
        }


def execute(statement, url=None):
    with closing(Store(url or load_settings().store_url)) as store, store.write() as transaction:
        transaction.connection().exec_driver_sql(statement)


def outcomes(source="board"):
    return [run["outcome"] for run in dump()["run"] if run["source"] == source]


def with_older_shapes(tables):
    """Also what the schemas before 0011 had in place of `standing` and of an event's names."""
    for event in tables["event"]:
        event["subject"] = str(Subject(*(event[name] for name in Subject._fields)))
    tables["benchmark"] = [
        row
        | {name: row["figures"][name] or "" for name in ("name", "domain", "owner")}
        | {"id": row["benchmark"], "watched": row["figures"]["watched"], "details": row["background"]}
        for row in tables["standing"]
    ]
    return tables


def store_at(url, schema, rows):
    """A store of that schema with as much of the rows as it has room for, which is returned."""
    with closing(Store(url)) as store, store.write() as transaction:
        connection, metadata, stored = transaction.connection(), sa.MetaData(), {}
        migrations.upgrade(connection, schema)
        metadata.reflect(connection)
        connection.execute(sa.delete(metadata.tables["note"]))  # Those that the migrations left.
        tables = [table for table in metadata.sorted_tables if rows.get(table.name)]
        for table in tables:
            stored[table.name] = [{one.name: row[one.name] for one in table.c} for row in rows[table.name]]
            connection.execute(sa.insert(table), stored[table.name])
        if not store.sqlite_file:
            _advance_sequences(connection, list(stored))
    return stored


class Held:
    """A route that answers only once it is let go."""

    def __init__(self, rows):
        self.asked, self.let_go, self._rows = threading.Event(), threading.Event(), rows

    def __call__(self, _request):
        self.asked.set()
        self.let_go.wait(120)
        return as_csv(self._rows)


@dataclass
class Watched:
    client: object
    service: object
    worker: object

    def metric(self, name, **labels):
        reply = self.client.get("/metrics")
        assert reply.status_code == 200
        return metric(reply.text, name, **labels)

    def not_ready(self):
        """The reason, or an empty text when it is ready."""
        reply = self.client.get("/readyz")
        return "" if reply.status_code == 200 else reply.json()["reason"]

    def wait_for_frontier(self, score, benchmark="quiz"):
        def reached():
            return (
                self.metric("benchmark_frontier_ratio", benchmark=benchmark) == score and not self.not_ready()
            )

        wait_for(reached, f"a frontier of {score}")

    def let_ticks_pass(self, ticks=3):
        """For showing that something does not happen: waits until the jobs were planned that often."""
        jobs, calls = wait_for(lambda: self.worker._sources, "the lead"), []
        plan = jobs.plan
        jobs.plan = lambda: calls.append(plan())
        wait_for(lambda: len(calls) >= ticks and not jobs.collecting, "a few ticks")
        del jobs.plan

"""SIGKILL at seeded random moments of migration, collection, refresh and delivery.

Each round upgrades a released store, collects changed leaderboards, rescores and notifies, and is killed
again and again on the way. After every kill, and at the end, the store is compared with an undisturbed one.
A life is a fork of this process that runs the store, the worker and the notifier, rescoring in a thread.
It stores each refresh itself, but the arithmetic, which writes nothing, is done once for each store.
"""

import argparse
import csv
import faulthandler
import gc
import json
import logging
import multiprocessing
import os
import random
import select
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
import tomllib
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import sqlalchemy as sa
import time_machine
from sqlmodel import SQLModel

from collectors.registry import available_sources
from monitor.alerts import channel, notifier
from monitor.ingest.collect import commit, download
from monitor.ingest.sources import choose_sources
from monitor.ops import source_jobs, timing
from monitor.ops.worker import Worker
from monitor.refresh import rescore
from monitor.service import open_service
from monitor.settings import load_settings
from monitor.store import migrations, sources
from monitor.store.database import Store
from tests.operations.watching import dump
from tests.released.store import STORES, copy_to_postgresql, records_in, unpack, webhook
from tests.support.product import SATURATED, as_csv, board, write_settings
from tests.support.servers import Postgres, Site

PHASES = ("migration", "collection", "refresh", "delivery")
_JUST_AFTER = "just after"
_KILLS_PER_PHASE_AND_ROUND = 4
_PATIENCE_SECONDS = 120
_SECRET, _FIRST_SCHEMA_WITHOUT_SECRETS = "planted-for-the-upgrade-to-remove", "0012"

Rows = dict[str, list[dict[str, Any]]]


@dataclass
class Tally:
    kills: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # By schema, database and phase.
    others: Counter[str] = field(default_factory=Counter)


def _live(marks: int, start: datetime, release: "_Release") -> None:
    """Runs in the fork until the work is done, and writes +phase and -phase to a pipe as it goes."""

    @contextmanager
    def phase(name: str) -> Iterator[None]:
        os.write(marks, f"+{name}\n".encode())
        yield
        os.write(marks, f"-{name}\n".encode())

    @contextmanager
    def write(store: Store, unmarked: Any = Store._write) -> Iterator[Any]:
        with phase("transaction"), unmarked(store) as transaction:
            yield transaction

    def marked_commit(*arguments: Any) -> Any:
        run = commit(*arguments)
        os.write(marks, f"={run.source}\n".encode())
        return run

    def migrate(store: Store, unmarked: Callable[[Store], None] = Store.migrate) -> None:
        with store.read() as transaction:
            needed = not migrations.is_current(transaction.connection())
        with phase("migration" if needed else "start"):
            unmarked(store)

    def refresh(*_: object) -> None:
        """Its phase begins with the storing. A kill in the scoring before it would find no write."""
        with ExitStack() as rest:
            rescore.refresh_if_stale(
                service, lambda step: step == "Storing" and rest.enter_context(phase("refresh"))
            )

    faulthandler.dump_traceback_later(_PATIENCE_SECONDS - 5, file=2)  # Shows where one that hangs is.
    Store._write, Store.migrate, source_jobs.commit = write, migrate, marked_commit
    source_jobs.SourceJobs._collect = phase("collection")(source_jobs.SourceJobs._collect)
    notifier._deliver = phase("delivery")(notifier._deliver)
    rescore.score, rescore.rejudged = (lambda _: release.scored), (lambda *_: release.rejudged)
    time_machine.travel(start).start()
    source_jobs.log.setLevel(logging.ERROR)  # It warns of a held run in every round.
    timing.TICK = timedelta(seconds=0.1)
    service = open_service()
    Worker._refresh_in_child = refresh
    notify, settled = notifier.Notifier(), []

    def chore(_: object) -> None:
        with service.store.read() as transaction:
            states = sources.states(transaction)
        names = [one.source.name for one in choose_sources(service.settings, ())]
        collected = all(states[name].last_attempt.date() == start.date() for name in names)
        scored = collected and service.state().is_fresh()
        notify(service)
        with service.store.read() as transaction:
            if scored and not transaction.scalar(sa.text("SELECT count(*) FROM delivery WHERE sent IS NULL")):
                settled.append(True)

    running = Worker(service, notifications=chore)
    running.start()
    while not settled:
        time.sleep(0.05)
    running.stop()


class _Life:
    def __init__(self, start: datetime, release: "_Release") -> None:
        self.open: Counter[str] = Counter()
        self.committed: set[str] = set()
        self.seconds: dict[str, float] = defaultdict(float)
        self._since: dict[str, float] = {}
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        reading, writing = os.pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=_live, args=(writing, start, release)
        )
        self._process.start()
        os.close(writing)
        self._marks = os.fdopen(reading, "rb", buffering=0)

    def entered(self) -> Iterator[str]:
        """Each phase as it begins, until the process ends."""
        while True:
            if not select.select([self._marks], [], [], max(0, self._deadline - time.monotonic()))[0]:
                self._process.kill()
                raise AssertionError("the service did not finish its work")
            if not (mark := self._marks.readline().decode().strip()):
                return
            sign, name = mark[0], mark[1:]
            if sign == "=":
                self.committed.add(name)
                continue
            self.open[name] += 1 if sign == "+" else -1
            if sign == "+":
                self._since.setdefault(name, time.monotonic())
                yield name
            elif not self.open[name]:
                self.seconds[name] = max(self.seconds[name], time.monotonic() - self._since.pop(name))

    def end(self, *, kill: bool) -> int | None:
        if kill:
            self._process.kill()
        list(self.entered())
        self._process.join()
        self._marks.close()
        return self._process.exitcode


def _texts(rows: list[dict[str, Any]], *left_out: str) -> list[str]:
    kept = ({name: value for name, value in row.items() if name not in left_out} for row in rows)
    return sorted(json.dumps(row, sort_keys=True, default=str) for row in kept)


def _as_stored(connection: sa.Connection) -> dict[str, list[str]]:
    """Every table's columns and rows, whatever the schema."""
    found = {
        name: connection.exec_driver_sql(f'SELECT * FROM "{name}"')
        for name in sa.inspect(connection).get_table_names()
    }
    return {name: [*rows.keys(), *sorted(map(repr, rows))] for name, rows in found.items()}


def _of_source(rows: Rows, source: str) -> object:
    """All that one run changes, but for its times and row numbers."""
    observations, runs, states, replies, holds = (
        [row for row in rows[table] if source == row.get("source", row.get("name"))]
        for table in ("observation", "run", "source", "reply", "hold")
    )
    closed = [row | {"seen_until": bool(row["seen_until"])} for row in observations]
    return (
        _texts(closed, "id", "seen_from", "first_seen"),
        _texts(runs, "id", "started", "finished", "seen_at"),
        _texts(states, "last_attempt", "last_success", "last_change", "last_new_model"),
        _texts(replies, "id", "first_fetched", "last_fetched"),
        _texts(holds, "id", "since", "decided_at"),
    )


def _figures(rows: Rows) -> object:
    """All that one refresh changes."""
    return (
        _texts(rows["snapshot"]),
        _texts(rows["standing"]),
        _texts(rows["score"], "observation"),
        _texts([event for event in rows["event"] if event["benchmark"]], "id", "uid", "at"),
        {source["name"]: source["last_new_model"] for source in rows["source"]},
        [note["value"] for note in rows["note"] if note["name"] == "history digests"],
        len(rows["refresh"]),
    )


def _keys(rows: Rows) -> set[tuple[object, ...]]:
    """Of every row that is no cache."""
    return {
        (table, *(row[column.name] for column in SQLModel.metadata.tables[table].primary_key))
        for table in rows.keys() - {"note", "score", "standing"}
        for row in rows[table]
        if row.get("basis") != "reconstructed"
    }


class _Release:
    """A released store, what its sources show next, and the rows that an undisturbed round makes of them."""

    def __init__(self, schema: str, folder: Path, site: Site) -> None:
        folder.mkdir()
        self._site = site
        self.schema, self.file = schema, unpack(schema, "bhi.sqlite", folder)
        self.settings = (STORES / schema / "bhi.toml").read_text()
        settings = tomllib.loads(self.settings)
        records, columns = records_in(self.file)
        with closing(sqlite3.connect(self.file)) as store, store:
            [(last_day,)] = store.execute("SELECT max(day) FROM refresh")
            tables = store.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            counts = {
                name: store.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for (name,) in tables
            }
            bodies = "SELECT source, compressed FROM reply JOIN reply_body USING (sha256) ORDER BY id"
            replies = dict(store.execute(bodies).fetchall())
            if schema < _FIRST_SCHEMA_WITHOUT_SECRETS:
                store.execute(f"UPDATE reply SET url = url || '?api_key={_SECRET}' WHERE url LIKE '%.csv'")
        self.morning = datetime.fromisoformat(f"{last_day}T08:00Z") + timedelta(2)  # Every source is due.
        self.boards = {
            name: (source["url"].removeprefix("https:/"), _changed(name, zlib.decompress(replies[name])))
            for name, source in settings["sources"].items()
            if "url" in source
        }
        self.watched = [*settings["watch"]["benchmarks"], *(f"quiz-{name}" for name in self.boards)]
        migrated = shutil.copy(self.file, folder / "migrated.sqlite")
        with closing(Store(f"sqlite:///{migrated}")) as upgraded:
            upgraded.migrate()
        assert records_in(migrated, columns)[0] == records, "the upgrade changed a record"
        self.before = dump(f"sqlite:///{migrated}")
        for table in self.before.keys() & counts.keys() - {"note"}:
            assert len(self.before[table]) >= counts[table], f"the upgrade lost a row of {table}"
        self.told: set[str] | None = None
        self.use(f"sqlite:///{migrated}")
        with time_machine.travel(self.morning), closing((service := open_service()).store):
            for source in choose_sources(service.settings, ()):
                commit(service, download(service, source, threading.Event()))
            self.scored = rescore.score(state := service.state())
            self.rejudged = rescore.rejudged(state, state.refresh, self.scored)

    def use(self, url: str) -> None:
        write_settings(self.settings)
        os.environ.update(BHI_DATABASE_URL=url, BHI_WATCH__BENCHMARKS=json.dumps(self.watched))
        self._site.routes.update(self.boards.values())

    def expect(self, after: Rows) -> None:
        assert not _keys(self.before) - _keys(after), "an undisturbed round lost a row"
        self._lasting = {table: {*_texts(self.before[table])} & {*_texts(after[table])} for table in after}
        self._sources = {
            name: [_of_source(one, name) for one in (self.before, after)] for name in self.boards
        }
        self._figures = [_figures(one) for one in (self.before, after)]
        assert all(old != new for old, new in [*self._sources.values(), self._figures]), "nothing was changed"

    def check(self, rows: Rows, collected: Collection[str], *, refreshed: bool) -> None:
        """Each piece of work is there whole or not at all, and whole if it is known to have ended."""
        for table, lasting in self._lasting.items():
            assert lasting <= {*_texts(rows[table])}, f"a row of {table} is lost"
        for name, states in self._sources.items():
            assert _of_source(rows, name) in states[name in collected :], f"{name} is torn"
        assert _figures(rows) in self._figures[refreshed:], "half a refresh"


def _changed(source: str, reply: bytes) -> bytes:
    """With one score corrected, one removed, and a new benchmark that is saturated."""
    first, *rows, _ = csv.DictReader(reply.decode().splitlines())
    corrected = first | {"score": round(float(first["score"]) + 0.01, 3)}
    began = date.fromisoformat(max(row["released"] for row in rows)) - timedelta(200)
    return as_csv([corrected, *rows, *board(f"quiz-{source}", SATURATED, began, model=f"{source}-star")])


class _Trial:
    def __init__(self, site: Site, folder: Path, seed: int, wanted: int) -> None:
        self.tally = Tally()
        self._site, self._folder, self._chance, self._wanted = site, folder, random.Random(seed), wanted
        self._seconds: dict[tuple[str, str], dict[str, float]] = {}

    def lacks(self, schema: str, database: str) -> bool:
        return any(self.tally.kills[schema, database, phase] < self._wanted for phase in PHASES)

    def round(self, release: _Release, url: str) -> None:
        """The first round of each store on each database is undisturbed, and shows how long phases take."""
        case = release.schema, url.partition(":")[0]
        release.use(url)
        self._site.requests.clear()
        with closing(Store(url)) as store:
            if store.sqlite_file:
                shutil.copy(release.file, store.sqlite_file)
            else:
                copy_to_postgresql(release.schema, release.file, url)
            with store.read() as transaction:
                self._unmigrated = _as_stored(transaction.connection())
        aimed: Counter[str] = Counter()
        collected: set[str] = set()
        while True:
            # Each life starts a little later, so that none has to wait for a message's next try.
            life = _Life(release.morning + timedelta(minutes=5 * aimed.total()), release)
            for phase in life.entered():
                left = (
                    aimed[phase] < _KILLS_PER_PHASE_AND_ROUND
                    and self.tally.kills[*case, phase] < self._wanted
                )
                if case in self._seconds and phase in PHASES and left:
                    time.sleep(self._chance.uniform(0, self._seconds[case][phase]))
                    aimed[phase] += 1
                    break
            else:
                assert life.end(kill=False) == 0, "the service did not start again"
                self._seconds.setdefault(case, life.seconds)
                return self._check_the_end(release, url)
            life.end(kill=True)
            # Phases take longer or shorter with the load. This keeps the span a little beyond their end.
            self._seconds[case][phase] *= 1.1 if life.open[phase] else 0.5
            self.tally.kills[*case, phase if life.open[phase] else _JUST_AFTER] += 1
            self.tally.others["kills inside a write transaction"] += bool(life.open["transaction"])
            collected |= life.committed
            self._check_a_kill(release, url, collected)

    def _check_a_kill(self, release: _Release, url: str, collected: set[str]) -> None:
        with tempfile.TemporaryDirectory(dir=self._folder) as copy:
            if file := Store(url).sqlite_file:  # A copy leaves the recovery of the file to the next life.
                for part in file.parent.glob(f"{file.name}*"):
                    shutil.copy(part, copy)
                url = f"sqlite:///{copy}/{file.name}"
            with closing(Store(url)) as store, store.write() as transaction:  # Waits for a commit on its way.
                if not migrations.is_current(connection := transaction.connection()):
                    assert _as_stored(connection) == self._unmigrated, "half migrated"
                    return
            release.check(dump(url), collected, refreshed=False)

    def _check_the_end(self, release: _Release, url: str) -> None:
        if file := Store(url).sqlite_file:
            parts = file.parent.glob(f"{file.name}*")
            assert not any(_SECRET.encode() in part.read_bytes() for part in parts), "a secret is left"
        rows = dump(url)
        # A request that a kill cut short has less than its stated length.
        whole = [json.loads(one.body) for one in self._site.requests if one.body.endswith(b"}")]
        told = {event["title"] for message in whole for event in message["events"] if event["benchmark"]}
        if release.told is None:
            release.expect(rows)
            release.told = told
        release.check(rows, release.boards, refreshed=True)
        assert told == release.told, f"these alerts differ: {told ^ release.told}"
        assert any(f"quiz-{name} is saturated" in told for name in release.boards), told
        sent_before = {one["uid"] for one in release.before["delivery"] if one["sent"]}
        due = {one["body"].strip() for one in rows["delivery"] if one["uid"] not in sent_before}
        arrived = Counter(message["message"].strip() for message in whole)
        assert arrived.keys() == due, "a message is lost, or an old one came again"
        self.tally.others.update(rounds=1, messages=len(arrived))
        self.tally.others["messages repeated"] += arrived.total() - len(arrived)


def run(kills: int, seed: int, postgres: Postgres | None = None) -> Tally:
    """Shares the kills equally among stores, databases and phases. A broken promise is an AssertionError."""
    schemas = sorted(file.parent.name for file in STORES.glob("*/bhi.sqlite.xz"))
    cases = list(product(schemas, ["sqlite", "postgresql"] if postgres else ["sqlite"]))
    with tempfile.TemporaryDirectory() as name, closing(Site()) as site, mock.patch.dict(os.environ):
        folder = Path(name)
        for variable in [one for one in os.environ if one.startswith("BHI_")]:
            del os.environ[variable]
        os.environ.update({f"BHI_SOURCES__{one.upper()}__ENABLED": "false" for one in available_sources()})
        os.environ.update(
            webhook(site),
            BHI_HOME=f"{folder}/home",
            BHI_MIRROR=site.url,
            BHI_NOTIFY__RETRY_SECONDS="1",
        )
        channel.send(load_settings().notify.targets["team"].url, None)  # Loads Apprise once for all forks.
        releases = {schema: _Release(schema, folder / schema, site) for schema in schemas}
        gc.freeze()  # Or each fork would copy all of memory while it looks for garbage.
        trial = _Trial(site, folder, seed, wanted=-(-kills // (len(cases) * len(PHASES))))
        while cases := [case for case in cases if trial.lacks(*case)]:
            for schema, database in cases:
                with tempfile.TemporaryDirectory(dir=folder) as place:
                    on_postgres = postgres and database == "postgresql" and postgres.new_database()
                    trial.round(releases[schema], on_postgres or f"sqlite:///{place}/bhi.sqlite")
            print(f"{trial.tally.kills.total()} kills", file=sys.stderr)
    return trial.tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with closing(Postgres()) as postgres:
        tally = run(arguments.kills, arguments.seed, postgres)
    columns = (*PHASES, _JUST_AFTER)
    print(f"{'from':5}{'on':10}", *(f"{column:>10}" for column in columns))
    for schema, database in sorted({key[:2] for key in tally.kills}):
        print(f"{schema:5}{database:10}", *(f"{tally.kills[schema, database, one]:10}" for one in columns))
    for name, count in [("kills", tally.kills.total()), *sorted(tally.others.items())]:
        print(f"{count:5} {name}")
    print("Every restart finished the work, and every check held.")


if __name__ == "__main__":
    main()

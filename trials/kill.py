"""SIGKILL at seeded random moments of migration, collection, refresh and delivery.

Each round upgrades an old store, collects changed leaderboards, rescores and notifies, and is killed again
and again on the way. The store is checked after every kill, and at the end against an undisturbed round's.
A life is a fork of this process that runs the store, the worker and the notifier, rescoring in a thread.
"""

import argparse
import json
import multiprocessing
import os
import random
import select
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any
from unittest import mock

import sqlalchemy as sa

from monitor.alerts import channel, notifier
from monitor.ops import source_jobs, timing
from monitor.ops import worker as loop
from monitor.ops.worker import Worker
from monitor.refresh.rescore import refresh_if_stale
from monitor.service import open_service
from monitor.settings import load_settings
from monitor.store import migrations
from monitor.store.database import Store
from tests.operations.watching import dump, only_configured, store_at, with_older_shapes
from tests.support.product import HEALTHY, NEARING, Board, bhi, board, write_settings
from tests.support.servers import Postgres, Site

PHASES = ("migration", "collection", "refresh", "delivery")
_KILLS_PER_PHASE_AND_ROUND = 3
_PATIENCE_SECONDS = 300
_BEFORE = {"north": HEALTHY, "south": NEARING, "west": HEALTHY}
_AFTER = {"north": [*HEALTHY, 0.95, 0.97], "south": [*NEARING[:-2], 0.96, 0.98], "west": HEALTHY[:-2]}

Rows = dict[str, list[dict[str, Any]]]


def _live(marks: int) -> None:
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

    def commit(*arguments: Any, unmarked: Callable[..., Any] = source_jobs.commit) -> Any:
        run = unmarked(*arguments)
        os.write(marks, f"={run.source}\n".encode())
        return run

    def migrate(store: Store, unmarked: Callable[[Store], None] = Store.migrate) -> None:
        with store.read() as transaction:
            needed = not migrations.is_current(transaction.connection())
        with phase("migration" if needed else "start"):
            unmarked(store)

    Store._write, Store.migrate, source_jobs.commit = write, migrate, commit
    source_jobs.SourceJobs._collect = phase("collection")(source_jobs.SourceJobs._collect)
    notifier._deliver = phase("delivery")(notifier._deliver)
    timing.TICK = timedelta(seconds=0.1)
    service = open_service()
    Worker._refresh_in_child = phase("refresh")(lambda *_: refresh_if_stale(service))
    notify, settled = notifier.Notifier(), []

    def chore(_: object) -> None:
        with service.store.read() as transaction:
            waiting = transaction.scalar(sa.text("SELECT count(*) FROM source WHERE last_attempt IS NULL"))
        scored = not waiting and service.state().is_fresh()
        notify(service)
        with service.store.read() as transaction:
            if scored and not transaction.scalar(sa.text("SELECT count(*) FROM delivery WHERE sent IS NULL")):
                settled.append(True)

    running = loop.Worker(service, notifications=chore)
    running.start()
    while not settled:
        time.sleep(0.05)
    running.stop()


class _Life:
    def __init__(self) -> None:
        self.open: Counter[str] = Counter()
        self.committed: set[str] = set()
        self.seconds: dict[str, float] = defaultdict(float)
        self._since: dict[str, float] = {}
        reading, writing = os.pipe()
        self._process = multiprocessing.get_context("fork").Process(target=_live, args=(writing,))
        self._process.start()
        os.close(writing)
        self._marks = os.fdopen(reading, "rb", buffering=0)

    def entered(self) -> Iterator[str]:
        """Each phase as it begins, until the process ends."""
        while True:
            if not select.select([self._marks], [], [], _PATIENCE_SECONDS)[0]:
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


def _without(rows: list[dict[str, Any]], *columns: str) -> list[str]:
    kept = ({name: value for name, value in row.items() if name not in columns} for row in rows)
    return sorted(json.dumps(row, sort_keys=True, default=str) for row in kept)


def _as_stored(url: str) -> dict[str, list[str]]:
    """Every table's columns and rows, whatever the schema."""
    with closing(Store(url)) as store, store.read() as transaction:
        connection = transaction.connection()
        found = {
            name: connection.exec_driver_sql(f'SELECT * FROM "{name}"')
            for name in sa.inspect(connection).get_table_names()
        }
        return {name: [*rows.keys(), *sorted(map(repr, rows))] for name, rows in found.items()}


def _of_source(rows: Rows, source: str) -> object:
    """All that one run changes, but for its times and row numbers."""
    observations, runs, states, replies = (
        [row for row in rows[table] if source == row.get("source", row.get("name"))]
        for table in ("observation", "run", "source", "reply")
    )
    closed = [row | {"seen_until": bool(row["seen_until"])} for row in observations]
    return (
        _without(closed, "id", "seen_from", "first_seen"),
        _without(runs, "id", "started", "finished", "seen_at"),
        _without(states, "last_attempt", "last_success", "last_change", "last_new_model"),
        _without(replies, "id", "first_fetched", "last_fetched"),
    )


def _figures(rows: Rows) -> object:
    """All that one refresh changes."""
    about_benchmarks = [event for event in rows["event"] if event["about"] == "benchmark"]
    return (
        _without(rows["snapshot"]),
        _without(rows["standing"]),
        _without(rows["score"], "observation"),
        _without(about_benchmarks, "id", "uid", "at"),
        {source["name"]: source["last_new_model"] for source in rows["source"]},
        [note["value"] for note in rows["note"] if note["name"] == "history digests"],
        len(rows["refresh"]),
    )


def _told(rows: Rows) -> set[tuple[str, str]]:
    told = {event for recipient in rows["recipient"] for event in recipient["told"]}
    return {
        (event["benchmark"] or event["source"], event["condition"])
        for event in rows["event"]
        if event["id"] in told
    }


class _Trial:
    def __init__(self, site: Site, folder: Path, seed: int) -> None:
        self.tally: Counter[str] = Counter()
        self._site, self._folder, self._chance = site, folder, random.Random(seed)
        boards = [Board(site, name) for name in _BEFORE]
        target = (
            f'[notify]\nretry_seconds = 1\ntargets.hook.url = "{site.url.replace("http", "json")}/hook"\n'
        )
        write_settings("".join(one.settings() for one in boards) + only_configured() + target)
        site.routes["/hook"] = b"{}"
        for one in boards:
            one.show(board(f"quiz-{one.name}", _BEFORE[one.name]))
        bhi("collect")
        channel.send(load_settings().notify.targets["hook"].url, None)  # Loads Apprise once for all forks.
        for one in boards:
            one.show(board(f"quiz-{one.name}", _AFTER[one.name]))
        self._old = with_older_shapes(dump())
        for source in self._old["source"]:
            source["last_attempt"] = None  # So that each is due.
        store_at(url := f"sqlite:///{folder}/migrated.db", migrations.revisions()[0], self._old)
        with closing(Store(url)) as store:
            store.migrate()
        self._before = dump(url)
        self._after: Rows = {}
        self._seconds: dict[str, dict[str, float]] = {}

    def round(self, url: str, wanted: int) -> None:
        """The first round on each database is undisturbed, and shows how long the phases take."""
        os.environ["BHI_DATABASE_URL"], kind = url, url.partition(":")[0]
        store_at(url, migrations.revisions()[0], self._old)
        self._unmigrated = _as_stored(url)
        self._site.requests.clear()
        aimed: Counter[str] = Counter()
        while True:
            life = _Life()
            for phase in life.entered():
                left = aimed[phase] < _KILLS_PER_PHASE_AND_ROUND and self.tally[phase] < wanted
                if kind in self._seconds and phase in PHASES and left:
                    time.sleep(self._chance.uniform(0, self._seconds[kind][phase]))
                    aimed[phase] += 1
                    break
            else:
                assert life.end(kill=False) == 0, "the service did not start again"
                self._seconds.setdefault(kind, life.seconds)
                return self._check_the_end()
            life.end(kill=True)
            # Phases take longer or shorter with the load. This keeps the span a little beyond their end.
            self._seconds[kind][phase] *= 1.15 if life.open[phase] else 0.5
            self.tally.update(["kills", f"on {kind}", phase if life.open[phase] else "just after a phase"])
            self.tally["inside a write transaction"] += bool(life.open["transaction"])
            self._check_a_kill(url, life.committed)

    def _check_a_kill(self, url: str, committed: set[str]) -> None:
        if url.startswith("sqlite"):  # A copy, which leaves the recovery of the file to the next life.
            file, copy = Path(url.removeprefix("sqlite:///")), Path(tempfile.mkdtemp(dir=self._folder))
            for part in file.parent.glob(f"{file.name}*"):
                shutil.copy(part, copy)
            url = f"sqlite:///{copy / file.name}"
        with closing(Store(url)) as store, store.read() as transaction:
            schema = migrations.schema_of(transaction.connection())
        if schema != migrations.revisions()[-1]:
            assert _as_stored(url) == self._unmigrated, "half migrated"
            return
        rows = dump(url)
        for source in _BEFORE:
            allowed = [self._after] if source in committed else [self._before, self._after]
            assert _of_source(rows, source) in [_of_source(one, source) for one in allowed], (
                f"{source} is torn"
            )
        assert _figures(rows) in (_figures(self._before), _figures(self._after)), "half a refresh"

    def _check_the_end(self) -> None:
        rows = dump()
        self._after = self._after or rows
        for source in _BEFORE:
            assert (
                _of_source(rows, source)
                == _of_source(self._after, source)
                != _of_source(self._before, source)
            )
        assert _figures(rows) == _figures(self._after) != _figures(self._before)
        assert _told(rows) == _told(self._after) >= {("quiz-north", "saturated"), ("quiz-south", "saturated")}
        # A request that a kill cut short has less than its stated length.
        whole = [one for one in self._site.requests if one.body.endswith(b"}")]
        arrived = Counter(json.loads(request.body)["message"].strip() for request in whole)
        assert arrived.keys() == {delivery["body"].strip() for delivery in rows["delivery"]}, (
            "a message is lost"
        )
        self.tally.update(rounds=1, messages=len(arrived))
        self.tally["messages repeated"] += arrived.total() - len(arrived)


def run(kills: int, seed: int, postgres: Postgres | None = None) -> Counter[str]:
    """Goes on until each phase was hit by a quarter of the kills. A broken promise is an AssertionError."""
    wanted = -(-kills // len(PHASES))
    with tempfile.TemporaryDirectory() as folder, closing(Site()) as site, mock.patch.dict(os.environ):
        for name in [name for name in os.environ if name.startswith("BHI_")]:
            del os.environ[name]
        os.environ.update(BHI_HOME=f"{folder}/home", BHI_MIRROR=site.url)
        trial = _Trial(site, Path(folder), seed)
        while min(trial.tally[phase] for phase in PHASES) < wanted:
            number = trial.tally["rounds"]
            trial.round(
                postgres.new_database() if postgres and number % 2 else f"sqlite:///{folder}/{number}.db",
                wanted,
            )
            print(dict(trial.tally), file=sys.stderr)
    return trial.tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with closing(Postgres()) as postgres:
        tally = run(arguments.kills, arguments.seed, postgres)
    for name, count in sorted(tally.items()):
        print(f"{count:5} {name}")
    print("Every restart finished the work, and every check held.")


if __name__ == "__main__":
    main()

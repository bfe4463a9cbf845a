"""A whole installation on loopback: two replicas on PostgreSQL, scraped by a backfilled Prometheus."""

import json
import os
import subprocess
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import psycopg
import pytest
import time_machine

from monitor import clock
from tests.grafana.screen import screen
from tests.grafana.viewer import Viewer
from tests.runs.training import checkpoints
from tests.support.product import (
    HEALTHY,
    LEVEL,
    SATURATED,
    Board,
    as_csv,
    bhi,
    board,
    by_benchmark,
    import_rows,
    run_bhi,
    serving,
    write_settings,
)
from tests.support.prometheus import prometheus, promtool
from tests.support.servers import Site, program, wait_for

ROLES = Path(__file__).resolve().parents[2] / "grafana" / "postgresql"
ODD_NAME, ODD_DOMAIN = """Quinn's "Quiz" v1.1+""", "c++ (v1.1)"
ODD_SCORES = [0.30, 0.34, 0.38, 0.42, 0.46, 0.50, 0.54, 0.58, 0.62, 0.66, 0.70, 0.74, 0.78, 0.81, 0.82, 0.83]
NOTICE = 'Item 7 reads <b>"a\\b"</b> & costs $benchmark.'
LATE_MODEL, LATE_SCORE = "vega-1", 0.85


def days_ago(days):
    return clock.today() - timedelta(days)


def run_role_script(url, script, *variables, **passwords):
    command = [program("psql", "postgresql-client"), "-X", url, "-f", ROLES / script]
    options = [part for variable in variables for part in ("-v", variable)]
    done = subprocess.run([*command, *options], env=os.environ | passwords, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def owned_database(postgres):
    """URLs for an owner who can create no roles, and for the reader that the shipped script makes."""
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name}_owner LOGIN; ALTER DATABASE {name} OWNER TO {name}_owner")
    names = (f"database={name}", f"owner={name}_owner", f"reader={name}_reader")
    run_role_script(url, "reader.sql", *names, GRAFANA_DB_PASSWORD="secret")
    return (url.replace("postgres@", f"{name}_{role}@") for role in ("owner", "reader"))


def odd_rows():
    rows = board(ODD_NAME, ODD_SCORES, days_ago(14 * len(ODD_SCORES) + 20))
    twin = rows[3] | {"model": "twin-1", "score": 0.41}
    again = [rows[2] | {"score": rows[2]["score"] + off, "setting": f"seed={off}"} for off in (-0.01, 0.01)]
    return [*rows, twin, *again, rows[5] | {"score": 0.52, "setting": "with tools"}]


def invented_rows():
    first = days_ago(14 * len(ODD_SCORES) + 20)
    return [
        *board("Steady", HEALTHY, first),
        *board("Worn", SATURATED, first),
        *board("Level", LEVEL, first),
        *board("Skipped", [0.60, 0.66, 0.72, 0.77, 0.82, 0.86, 0.895], first),
        *board("Tiny", [0.2, 0.3], first),
    ]


def run_rows():
    """Its score collapses at the second checkpoint."""
    rows = [*checkpoints([0.15, 0.01], ODD_NAME), *checkpoints([14.0, 12.5], "Prose", stderr=None)]
    metrics = ["acc", "acc", "ppl", "ppl"]
    return [
        row | {"metric": metric, "tokens": (1 + at % 2) * 10**9}
        for at, (row, metric) in enumerate(zip(rows, metrics, strict=True))
    ]


@dataclass
class Installation:
    viewer: Viewer
    environment: dict
    ranking: dict
    odd: str
    backfilled: list

    def bhi(self, *arguments):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.environment.items():
                patch.setenv(name, value)
            return bhi(*arguments)


@contextmanager
def installed(folder, postgres, recorded_mirror=None):
    owner, reader = owned_database(postgres)
    mirror = recorded_mirror or folder / "mirror"
    environment = {"BHI_HOME": str(folder), "BHI_MIRROR": str(mirror), "BHI_DATABASE_URL": owner}
    with ExitStack() as running, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("BHI_")]:
            patch.delenv(name)
        for name, value in environment.items():
            patch.setenv(name, value)
        hooks = running.enter_context(closing(Site()))
        hooks.routes["/taken"] = b"{}"
        write_settings(_settings(hooks, with_board=not recorded_mirror))
        if recorded_mirror:
            import_rows([*odd_rows(), *invented_rows()], "--source", "lab")
        else:
            _record_some_days(mirror)
        import_rows(run_rows(), "--source", "training")
        bhi("collect")
        ranking = by_benchmark(bhi("rank"))
        odd = bhi("resolve", "benchmark", ODD_NAME)[0]["id"]
        backfilled = list(dict.fromkeys([odd, *list(ranking)[:5]]))
        backfill(folder, *backfilled if recorded_mirror else ())
        replicas = [running.enter_context(serving()) for _ in range(2)]
        ports = (replica.port for replica in replicas)
        server = running.enter_context(
            prometheus(folder, *ports, every="15s")
        )  # Also each scrape's time limit.
        settled = (
            "count(bhi_deliveries_failed_attempts_total > 0) + count(bhi_deliveries_sent_total > 0) == 4"
        )
        wait_for(lambda: server.query(f"({settled}) and on () bhi_store_up offset 2s"), "both replicas")
        patch.undo()
        viewer = Viewer(server, reader, running.enter_context(screen()))
        yield Installation(viewer, environment, ranking, odd, backfilled)


def backfill(folder, *arguments):
    result = run_bhi("export", "openmetrics", *arguments)
    assert result.code == 0, result.err
    (folder / "bhi.om").write_text(result.out)
    blocks = ("create-blocks-from", "openmetrics", "--max-block-duration=2160h")
    promtool("tsdb", *blocks, folder / "bhi.om", folder / "tsdb")


def _settings(hooks, with_board):
    address = hooks.url.replace("http", "json")
    return (
        f"[benchmarks.{json.dumps(ODD_NAME)}]\n"
        + f'domain = "{ODD_DOMAIN}"\ntools_optional = true\n'
        + f"notices = [{{date = 2026-01-05, who = 'Lab', url = 'https://lab.example/', text = '{NOTICE}'}}]\n"
        + f"[cohorts.chosen]\nmodels = {json.dumps([f'lumen-{number}' for number in range(1, 9)])}\n"
        + "".join(f'[notify.targets.{name}]\nurl = "{address}/{name}"\n' for name in ("taken", "refused"))
        + (Board(None).settings() if with_board else "")
    )


def _record_some_days(mirror):
    """The service first ran 20 days ago, and again 10 days ago, when a score for an old model came in."""
    file = mirror / Board(None).path.lstrip("/")
    file.parent.mkdir(parents=True)
    rows = [*invented_rows(), *odd_rows()]
    late = {"model": LATE_MODEL, "benchmark": ODD_NAME, "score": LATE_SCORE, "released": days_ago(30)}
    for ago, shown in ((20, rows), (10, [*rows, late])):
        file.write_bytes(as_csv([row for row in shown if "setting" not in row]))
        tooled = [row for row in shown if "setting" in row]
        with time_machine.travel(clock.now() - timedelta(ago)):
            import_rows(tooled, "--source", "lab")
            bhi("collect")

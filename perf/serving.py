"""Reply times during a refresh, beside an idle health check. Exits 1 if a target is missed."""

import argparse
import re
import secrets
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import numpy as np

from monitor import clock
from perf.processes import BHI, SHARED_MIRROR, cost_of, environment

_TARGET = 30
_IDLE_REQUESTS = 500
_PAUSE_SECONDS = 0.02
_ROUNDS_AFTER = 20  # The first requests after a refresh render afresh, and they have to count.
_PATIENCE_SECONDS = 600


class Served(NamedTuple):
    client: httpx.Client
    pid: int


@contextmanager
def serve(env: dict[str, str]) -> Iterator[Served]:
    """A real `bhi serve` on a free port."""
    token, log = secrets.token_hex(), Path(env["BHI_HOME"], "serve.log")
    with log.open("w") as output:
        command = [*BHI, "serve", "--port", "0"]
        process = subprocess.Popen(command, env=env | {"BHI_TOKEN": token}, stdout=output, stderr=output)
    try:
        while not (address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.2)
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(
            base_url=address[0], headers=headers, timeout=_PATIENCE_SECONDS, trust_env=False
        ) as client:
            yield Served(client, process.pid)
    finally:
        process.terminate()
        process.wait()


def timed(client: httpx.Client, path: str) -> tuple[float, httpx.Response]:
    began = time.perf_counter()
    reply = client.get(path)
    return time.perf_counter() - began, reply


def _add_score(client: httpx.Client, score: float, wait: int) -> None:
    table = f"model,benchmark,score\nour-model,our-benchmark,{score}\n"
    client.post(f"/api/v1/scores?wait={wait}", content=table).raise_for_status()


def _last_refresh(metrics: httpx.Response) -> list[bytes]:
    return re.findall(rb"\nbhi_refresh_last_success_timestamp_seconds (.*)", metrics.content)


def _measure(client: httpx.Client) -> bool:
    _add_score(client, 0.4, _PATIENCE_SECONDS)  # Once it is scored, the service has nothing left to do.
    start = clock.today() - timedelta(3 * 365)
    paths = {
        "metrics": "/metrics",
        "overview": "/",
        "history": f"/api/v1/benchmarks/mmlu/history?from={start}",
    }
    replies = {name: client.get(path).raise_for_status() for name, path in paths.items()}
    idle = np.percentile([timed(client, "/healthz")[0] for _ in range(_IDLE_REQUESTS)], 95)

    before, began = _last_refresh(replies["metrics"]), time.monotonic()
    _add_score(client, 0.5, 0)
    seconds: dict[str, list[float]] = defaultdict(list)
    failed = rounds_after = 0
    while rounds_after < _ROUNDS_AFTER:
        if time.monotonic() - began > _PATIENCE_SECONDS:
            sys.exit("The refresh did not end.")
        for name, path in paths.items():
            taken, replies[name] = timed(client, path)
            seconds[name].append(taken)
            failed += replies[name].status_code != 200
        rounds_after += _last_refresh(replies["metrics"]) != before
        time.sleep(_PAUSE_SECONDS)

    print(f"Idle /healthz: p95 {1000 * idle:.2f} ms over {_IDLE_REQUESTS} requests")
    print(f"During a refresh of {time.monotonic() - began:.0f} s (target: {_TARGET}x)")
    ratios = []
    for name, taken_each in seconds.items():
        median, high, longest = 1000 * np.percentile(taken_each, [50, 95, 100])
        ratios.append(high / (1000 * idle))
        print(
            f"  {name:<9} p95 {high:6.1f} ms = {ratios[-1]:4.1f}x; median {median:.1f} ms, longest "
            f"{longest:.0f} ms; {len(taken_each)} requests of {len(replies[name].content) // 1000} kB"
        )
    print(f"Days of history: {len(replies['history'].json())}")
    print(f"Failed requests: {failed}")
    return not failed and max(ratios) <= _TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", type=Path, default=SHARED_MIRROR)
    mirror = parser.parse_args().mirror.resolve()
    with TemporaryDirectory() as home:
        env = environment(Path(home), mirror)
        cost_of(*BHI, "collect", env=env)
        with serve(env) as served:
            sys.exit(not _measure(served.client))


if __name__ == "__main__":
    main()

"""What the first page of a new cohort costs a service, and a saved one a refresh. Exits 1 on a miss.

It reads the service's processor time and peak memory from /proc, so it needs Linux.
"""

import argparse
import html
import os
import re
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

from monitor.ingest.collect import collect_many
from monitor.ingest.sources import choose_sources
from monitor.refresh.rescore import refresh
from monitor.service import open_service
from perf.processes import BHI, SHARED_MIRROR, Cost, cost_of, environment, judge
from perf.refresh import filled_home
from perf.serving import Served, serve, timed

_COHORTS = {"params=1..9": 'params = "1..9"', "open=true": "open = true"}  # As a query and as a setting.
_PAGES = ("/", "/benchmarks/gpqa-diamond", "/api/v1/benchmarks")
_WHOLE_HISTORY = "/api/v1/benchmarks/gpqa-diamond/history?open=true"
_MOST_SECONDS = {1: 1, 10: 10}  # By the copies of the mirror.
_MOST_METRICS_SECONDS = 1
_LATER_PART = re.compile(r'data-include="([^"]*)#(?:turns|history)"')
_PAUSE_SECONDS = 0.05


def _spent(served: Served) -> Cost:
    process = Path("/proc", str(served.pid))
    user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
    [peak] = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())
    return Cost((int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), int(peak) / 2**10)


def _request(served: Served, address: str) -> tuple[Cost, str]:
    """The processor time of one request, the service's peak memory so far, and the reply."""
    before = _spent(served)
    text = served.client.get(address).raise_for_status().text
    after = _spent(served)
    return Cost(after.seconds - before.seconds, after.mebibytes), text


@contextmanager
def _new_service(env: dict[str, str]) -> Iterator[Served]:
    """One that has shown the field, and no cohort yet."""
    with serve(env) as served:
        for page in (*_PAGES, "/metrics"):
            served.client.get(page).raise_for_status()
        yield served


def _first_pages(env: dict[str, str], page: str) -> Iterator[float]:
    with _new_service(env) as served:
        print(f"  {page}, from a peak of {_spent(served).mebibytes:,.0f} MiB")
        for cohort in _COHORTS:
            cost, text = _request(served, f"{page}?{cohort}")
            later = [_request(served, html.unescape(address))[0] for address in _LATER_PART.findall(text)]
            print(f"    {cohort}: {cost}" + "".join(f". The part that follows: {one}" for one in later))
            yield cost.seconds


def _longest_metrics(env: dict[str, str]) -> float:
    """In seconds of waiting, while the overviews of new cohorts are computed."""
    with _new_service(env) as served, ThreadPoolExecutor(1) as pool:
        idle, busy = [timed(served.client, "/metrics")[0] for _ in range(20)], []
        for cohort in _COHORTS:
            page = pool.submit(_request, served, f"/?{cohort}")
            while not page.done():
                taken, reply = timed(served.client, "/metrics")
                reply.raise_for_status()
                busy.append(taken)
                time.sleep(_PAUSE_SECONDS)
            page.result()
    print(
        f"  /metrics, median: {1000 * np.median(idle):.0f} ms idle, {1000 * np.median(busy):.0f} ms meanwhile"
    )
    return max(busy)


def _new_cohorts(home: Path, mirror: Path, copies: int) -> bool:
    env = filled_home(home, mirror, copies)
    cost_of(*BHI, "rank", env=env)  # Scores the store, so that the service has nothing else to do.
    print(f"{copies}× the mirror")
    costliest = max(seconds for page in _PAGES for seconds in _first_pages(env, page))
    longest = _longest_metrics(env)
    with _new_service(env) as served:
        print(f"  Baseline, a cohort's whole history: {_request(served, _WHOLE_HISTORY)[0]}")
    is_quick = judge("The longest /metrics meanwhile", longest, _MOST_METRICS_SECONDS, " s")
    return judge("The costliest first page", costliest, _MOST_SECONDS[copies], " s") and is_quick


def _first_refresh(home: Path, mirror: Path, cohort: str) -> float:
    """Processor seconds, on a store that was collected and never scored."""
    home.mkdir()
    (home / "bhi.toml").write_text(cohort and f"[cohorts.ours]\n{cohort}\n")
    with mock.patch.dict(os.environ, environment(home, mirror), clear=True):
        service = open_service()
    list(collect_many(service, choose_sources(service.settings, ())))
    began = time.process_time()
    refresh(service)
    return time.process_time() - began


def _saved_cohorts(folder: Path, mirror: Path) -> bool:
    _first_refresh(folder / "warm-up", mirror, "")  # Fills the caches of parsed names.
    plain = _first_refresh(folder / "plain", mirror, "")
    print(f"A refresh without a cohort: {plain:.1f} s.")
    met = []
    for place, cohort in enumerate(_COHORTS.values()):
        added = _first_refresh(folder / f"saved-{place}", mirror, cohort) / plain - 1
        met.append(judge(f"Added by the cohort `{cohort}`", 100 * added, 33.3, "%"))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", type=Path, default=SHARED_MIRROR)
    parser.add_argument("--copies", type=int, choices=_MOST_SECONDS, help="of the mirror; default: each")
    parser.add_argument("--saved", action="store_true", help="measure a saved cohort's refresh instead")
    options = parser.parse_args()
    mirror = options.mirror.resolve()
    with TemporaryDirectory() as folder:
        if options.saved:
            sys.exit(not _saved_cohorts(Path(folder), mirror))
        sizes = [options.copies] if options.copies else _MOST_SECONDS
        met = [_new_cohorts(Path(folder, str(copies)), mirror, copies) for copies in sizes]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()

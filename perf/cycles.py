"""A thousand cycles of the service's work in one process. Exits 1 if memory or the observations grow."""

import gc
import os
import resource
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import time_machine

from monitor.alerts.notifier import Notifier
from monitor.benchmarks.history import history
from monitor.benchmarks.metrics import benchmark_metrics
from monitor.benchmarks.scores import matching_scores
from monitor.ingest.collect import Options, collect_many
from monitor.ingest.sources import choose_sources
from monitor.ops.demo import Player
from monitor.refresh.rescore import ensure_fresh
from monitor.service import open_service
from monitor.state.views import rank
from monitor.surfaces.metrics import exposition
from perf.processes import environment, judge

_CYCLES, _WARM_UP = 1000, 200
_CYCLE = timedelta(hours=6)


def main() -> None:
    with TemporaryDirectory() as folder, time_machine.travel(datetime.now(UTC)) as clock:
        isolated = environment(Path(folder), Player(Path(folder)).mirror)
        os.environ.clear()
        os.environ.update(isolated)
        service, notifier = open_service(), Notifier()
        [source] = choose_sources(service.settings, ())
        written, peaks = [], {}
        for cycle in range(1, _CYCLES + 1):
            [run] = collect_many(service, [source], Options())
            written.append(run.added + run.corrected)
            ensure_fresh(service)
            notifier(service)
            rows = rank(service)
            exposition(benchmark_metrics(rows))
            history(service, [rows[0].benchmark], start=run.seen_at.date() - timedelta(7))
            matching_scores(service)
            clock.shift(_CYCLE)
            if cycle % _WARM_UP == 0:
                gc.collect()
                peaks[cycle] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
                print(f"Cycle {cycle}: peak {peaks[cycle]:.0f} MiB", flush=True)
    print(f"The first cycle stored {written[0]} observations.")
    unchanged = judge("Observations that later cycles stored", sum(written[1:]), 0, "")
    flat = judge(
        f"Growth of the peak since cycle {_WARM_UP}", 100 * (peaks[_CYCLES] / peaks[_WARM_UP] - 1), 5, "%"
    )
    sys.exit(not (unchanged and flat))


if __name__ == "__main__":
    main()

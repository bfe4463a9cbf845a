"""What one saved cohort adds to a refresh of the mirror. Exits 1 if it is over a third."""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from monitor.ingest.collect import Options, collect_many
from monitor.ingest.sources import choose_sources
from monitor.refresh.rescore import refresh
from monitor.service import open_service
from perf.processes import SHARED_MIRROR, environment, judge

_COHORTS = {"none": "", "small": 'params = "1..9"', "open": "open = true"}


def _first_refresh(home: Path, mirror: Path, cohort: str) -> float:
    """CPU seconds, on a store that was collected and never scored."""
    home.mkdir()
    (home / "bhi.toml").write_text(cohort and f"[cohorts.ours]\n{cohort}\n")
    with mock.patch.dict(os.environ, environment(home, mirror), clear=True):
        service = open_service()
    list(collect_many(service, choose_sources(service.settings, ()), Options()))
    began = time.process_time()
    refresh(service)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", type=Path, default=SHARED_MIRROR)
    mirror = parser.parse_args().mirror.resolve()
    with TemporaryDirectory() as folder:
        _first_refresh(Path(folder, "warm-up"), mirror, "")  # Fills the caches of parsed names.
        seconds = {name: _first_refresh(Path(folder, name), mirror, text) for name, text in _COHORTS.items()}
    plain = seconds.pop("none")
    print(f"A refresh without a cohort: {plain:.1f} s.")
    added = {_COHORTS[name]: 100 * (took / plain - 1) for name, took in seconds.items()}
    met = [judge(f"Added by the cohort `{cohort}`", share, 33.3, "%") for cohort, share in added.items()]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()

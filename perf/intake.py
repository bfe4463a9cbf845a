"""Importing and scoring 500,000 rows against 50,000. Exits 1 if a target is missed."""

import random
import sys
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.processes import BHI, Cost, cost_of, environment, judge

_BENCHMARKS = 200
_SCORES_PER_MODEL = 50
_RELEASE_DAYS = [date(2023, 1, 2) + timedelta(weeks=week) for week in range(156)]


def write_table(file: Path, rows: int) -> Path:
    """With no NumPy: a child's peak memory would start from this process's."""
    draw = random.Random(0)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as table:
        table.write("model,benchmark,score,released\n")
        for model in range(rows // _SCORES_PER_MODEL):
            week = draw.randrange(len(_RELEASE_DAYS))
            for benchmark in draw.sample(range(_BENCHMARKS), _SCORES_PER_MODEL):
                score = (week / len(_RELEASE_DAYS) + benchmark / _BENCHMARKS + draw.random()) / 3
                table.write(f"run-{model},task-{benchmark},{score:.4f},{_RELEASE_DAYS[week]}\n")
    return file


def _imports(folder: Path) -> bool:
    def importing(rows: int) -> Cost:
        table = write_table(folder / f"{rows}.csv", rows)
        return cost_of(*BHI, "import", table, env=environment(folder / f"home-{rows}"))

    start_up = importing(_SCORES_PER_MODEL)
    small, large = (importing(rows).net_of(start_up) for rows in (50_000, 500_000))
    print(f"Start-up: {start_up}. Net of it, 50,000 rows: {small}; 500,000 rows: {large}.")
    in_time = judge("Time", large.seconds / small.seconds, 12)
    return judge("Memory", large.mebibytes / small.mebibytes, 12) and in_time


def main() -> None:
    with TemporaryDirectory() as folder:
        sys.exit(not _imports(Path(folder)))


if __name__ == "__main__":
    main()

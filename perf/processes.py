"""Running `bhi` as users do, and measuring the process."""

import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BHI = (sys.executable, "-m", "monitor")
SHARED_MIRROR = Path(__file__).resolve().parents[2] / "shared" / "mirror"


class Cost(NamedTuple):
    seconds: float  # Of processor time, which other programs disturb least.
    mebibytes: float  # The peak.

    def net_of(self, start_up: "Cost") -> "Cost":
        return Cost(self.seconds - start_up.seconds, self.mebibytes - start_up.mebibytes)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def environment(home: Path, mirror: Path | None = None) -> dict[str, str]:
    """A home of its own, one thread, and no live source."""
    home.mkdir(exist_ok=True)
    plain = {name: value for name, value in os.environ.items() if not name.startswith("BHI_")}
    return plain | {"BHI_HOME": str(home), "BHI_MIRROR": str(mirror or home), "OMP_NUM_THREADS": "1"}


def cost_of(*command: str | Path, env: dict[str, str] | None = None) -> Cost:
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        said = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(said)
    return Cost(
        usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def least_seconds(work: Callable[[], object], runs: int) -> float:
    """The least processor time of a few runs, which other programs disturb least."""
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=runs))


def judge(what: str, figure: float, limit: float, unit: str = "×") -> bool:
    print(f"{what}: {figure:,.1f}{unit} (at most {limit:,g}{unit}: {'met' if figure <= limit else 'MISSED'})")
    return figure <= limit

"""PDFs through `extract`, beside pdfplumber's tables, and pictures. Exits 1 if a target is missed."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

import pdfplumber

from collectors.reports.extract import extract

_SHARED = Path(__file__).resolve().parents[2] / "shared/data"
_TARGET = 3
_PICTURE_SECONDS = 20


def _timed(work: Callable[[], int]) -> tuple[int, float, float]:
    """The result, the time on the clock, and processor time with that of child processes."""
    clock, processor = time.perf_counter(), sum(os.times()[:4])
    count = work()
    return count, time.perf_counter() - clock, sum(os.times()[:4]) - processor


def _scores(data: bytes) -> int:
    return len(extract(data, "report").rows)


def _tables(data: bytes) -> int:
    """With its defaults, which look only for ruled cells and so do the least work."""
    with pdfplumber.open(BytesIO(data)) as document:
        return sum(len(page.extract_tables()) for page in document.pages)


def main() -> int:
    recorded = [*_SHARED.glob("reports/*.pdf"), *_SHARED.glob("reports-more/*.png")]
    files = [Path(name) for name in sys.argv[1:]] or sorted(recorded)
    if not files:
        print("Name some PDFs or pictures, or put the recorded data in ../shared", file=sys.stderr)
        return 2
    pdfs = [file for file in files if file.suffix.lower() == ".pdf"]
    missed = [_misses_on_picture(file) for file in files if file not in pdfs]
    return int((bool(pdfs) and _misses_on_pdfs(pdfs)) or any(missed))


def _misses_on_picture(file: Path) -> bool:
    count, _, processor = _timed(partial(_scores, file.read_bytes()))
    print(f"{file.name:20} extract {processor:6.2f} processor s ({count} scores; target: {_PICTURE_SECONDS})")
    return processor >= _PICTURE_SECONDS


def _misses_on_pdfs(files: list[Path]) -> bool:
    ours, theirs = [], []
    for file in files:
        ours.append(_timed(partial(_scores, file.read_bytes())))
        theirs.append(_timed(partial(_tables, file.read_bytes())))
        print(
            f"{file.name:20} extract {ours[-1][1]:6.2f} s ({ours[-1][0]} scores)"
            f"   pdfplumber {theirs[-1][1]:6.2f} s ({theirs[-1][0]} tables)"
        )
    clock, processor = (sum(run[kind] for run in theirs) / sum(run[kind] for run in ours) for kind in (1, 2))
    print(f"{clock:.1f} times as fast by the clock, {processor:.1f} in processor time (target: {_TARGET})")
    return clock < _TARGET


if __name__ == "__main__":
    sys.exit(main())

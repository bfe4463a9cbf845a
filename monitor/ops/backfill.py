"""Past days of the benchmark metrics as OpenMetrics text, which promtool turns into blocks."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import chain, groupby
from tempfile import TemporaryFile
from typing import IO, Annotated

from prometheus_client.core import Metric
from pydantic import Field

from monitor.benchmarks.history import HistoryPoint, Period, points_of
from monitor.benchmarks.metrics import benchmark_metrics
from monitor.errors import UserError
from monitor.population import FIELD_NAME
from monitor.scoring import SATURATION_DAYS
from monitor.state.views import find_standing, rank
from monitor.surfaces.parameters import Day, Name, Request, argument
from monitor.surfaces.question import Context, question

# Their zeros would double the file, and a dashboard reads only the ones.
_FLAGS = ("bhi_benchmark_condition", "bhi_benchmark_verdict")
# These move with the day alone, and no metric shows them.
_DAILY = {"date", "evidence_age_days", *SATURATION_DAYS}
_DEFAULT_SPAN = timedelta(days=1096)
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


class PastDays(Request):
    benchmarks: Annotated[list[Name], argument("[BENCHMARK]...")] = Field([], description="Default: all.")
    start: Day | None = Field(None, alias="from", description="Default: three years before --to.")
    end: Day | None = Field(None, alias="to", description="At most, and by default, yesterday.")


@question("export openmetrics")
def openmetrics(context: Context, request: PastDays) -> None:
    """Print past days' metrics, for `promtool tsdb create-blocks-from openmetrics`."""
    if sys.stdout.isatty():
        raise UserError("This can be millions of lines. Send it to a file: bhi export openmetrics > bhi.om")
    try:
        samples = write_openmetrics(_histories(context, request), sys.stdout)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"Cannot write the samples: {error.strerror}.") from None
    context.notes.append(f"Wrote {samples:,} samples.")


def _histories(context: Context, request: PastDays) -> Iterator[list[HistoryPoint]]:
    """One benchmark at a time, to bound memory.

    Today is left out: Prometheus drops what it has in memory from before the end of its newest block.
    """
    state = context.state
    end = min(request.end or date.max, state.day - timedelta(1))
    start = request.start or end - _DEFAULT_SPAN
    if start > end:
        raise UserError(f"The first day, {start}, is after the last that can be backfilled, {end}.")
    rows = [find_standing(state, name) for name in request.benchmarks] or rank(state)
    ids, count = list(dict.fromkeys(row.benchmark for row in rows)), context.progress.counter("Benchmarks")
    for done, benchmark in enumerate(ids, 1):
        yield points_of(
            state, Period.read({"benchmark": [benchmark], "from": start, "to": end, "cohort": FIELD_NAME})
        )
        count(done, len(ids))


def write_openmetrics(histories: Iterable[Sequence[HistoryPoint]], out: IO[str]) -> int:
    """Takes each benchmark's `history` in turn. Gives the number of samples."""
    samples = 0
    with ExitStack() as stack:
        # The format keeps a metric's lines together, so each waits in a file of its own.
        parts: dict[str, IO[str]] = {}
        for days in filter(None, histories):
            benchmark, (rows, moments) = days[0].benchmark, _spells(days)
            for family in benchmark_metrics(rows):
                lines = _lines(family, benchmark, moments)
                if not lines:
                    continue
                if family.name not in parts:
                    parts[family.name] = stack.enter_context(TemporaryFile("w+", encoding="utf-8"))
                    parts[family.name].write(_heading(family))
                parts[family.name].write("".join(lines))
                samples += len(lines)
        for part in parts.values():
            part.seek(0)
            shutil.copyfileobj(part, out)
    out.write("# EOF\n")
    return samples


def _heading(family: Metric) -> str:
    meaning = family.documentation.translate(_ESCAPES)
    return f"# HELP {family.name} {meaning}\n# TYPE {family.name} {family.type}\n"


def _spells(days: Sequence[HistoryPoint]) -> tuple[list[HistoryPoint], dict[str, list[str]]]:
    """A row for each run of days with equal figures, and the timestamps of its days.

    The run's first day takes the benchmark's place, so that each sample's label leads back to them.
    """
    rows, moments = [], {}
    for _, run in groupby(days, lambda day: [value for name, value in day if name not in _DAILY]):
        spell = list(run)
        rows.append(spell[0].model_copy(update={"benchmark": str(spell[0].date)}))
        moments[rows[-1].benchmark] = [_noon(day.date) for day in spell]
    return rows, moments


def _lines(family: Metric, benchmark: str, moments: Mapping[str, list[str]]) -> list[str]:
    series: dict[str, list[str]] = {}
    for sample in family.samples:
        if sample.value or family.name not in _FLAGS:
            labels = (sample.labels | {"benchmark": benchmark}).items()
            pairs = ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in labels)
            opening = f"{family.name}{{{pairs}}} {sample.value!r} "
            series.setdefault(pairs, []).extend(opening + at for at in moments[sample.labels["benchmark"]])
    return list(chain.from_iterable(series.values()))


@cache
def _noon(day: date) -> str:
    """A day's look-back from midnight then finds exactly one sample, whichever of its ends it includes."""
    return f"{datetime.combine(day, time(12), UTC).timestamp():.0f}\n"

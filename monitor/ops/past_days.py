"""The history that can be put into Prometheus after the fact."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

from monitor import clock
from monitor.benchmarks.history import HistoryPoint, history
from monitor.errors import UserError
from monitor.state.current import State
from monitor.state.views import find_standing, rank

_DEFAULT_SPAN = timedelta(days=1096)


def past_days(
    state: State,
    names: Sequence[str],
    start: date | None,
    end: date | None,
    on_progress: Callable[[int, int], None],
) -> Iterator[list[HistoryPoint]]:
    """Each benchmark's daily history, one benchmark at a time to bound memory.

    Today is left out: Prometheus drops what it has in memory from before the end of its newest block.
    """
    end = min(end or date.max, clock.today() - timedelta(1))
    start = start or end - _DEFAULT_SPAN
    if start > end:
        raise UserError(f"The first day, {start}, is after the last that can be backfilled, {end}.")
    rows = [find_standing(state, name) for name in names] or rank(state)
    ids = list(dict.fromkeys(row.benchmark for row in rows))
    for done, benchmark in enumerate(ids, 1):
        yield history(state, [benchmark], start=start, end=end)
        on_progress(done, len(ids))

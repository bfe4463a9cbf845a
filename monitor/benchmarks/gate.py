"""For CI: are the benchmarks that we rely on still fit for use, and is the training run sound?"""

from collections.abc import Sequence

from monitor.conditions import FAILURES, RUN_REGRESSED
from monitor.errors import UserError
from monitor.records import Record
from monitor.state.current import State
from monitor.state.names import find_benchmark
from monitor.state.sentences import verdict_sentence
from monitor.state.views import NOW, View, find_standing, rank
from monitor.training.questions import runs
from monitor.training.standings import RunStanding, stored_run_standings


def check(state: State, names: Sequence[str], fail_on: str = "saturated", view: View = NOW) -> list[Record]:
    """The named benchmarks, or else the watched ones. One `fails` at that condition or a worse one.

    The worst is a training run that has regressed on it, which adds a row.
    """
    named = [find_standing(state, name, view) for name in names]
    rows = named or [row for row in rank(state, view) if row.watched]
    if not rows:  # A gate that passes because it saw nothing is worse than none.
        raise UserError(
            "No benchmark is watched, so nothing was checked. Collect scores, or name benchmarks."
        )
    with state.store.read() as transaction:
        regressed = [one for one in stored_run_standings(transaction) if one.regression]
    ids = {row.benchmark for row in named}
    fallen = [_of_run(one) for one in regressed if (one.benchmark in ids if ids else one.watched)]
    failing = set() if fail_on == RUN_REGRESSED else set(FAILURES[: FAILURES.index(fail_on) + 1])
    return fallen + [
        {
            "benchmark": row.benchmark,
            "verdict": row.verdict,
            "fails": not failing.isdisjoint(row.conditions),
            "summary": verdict_sentence(row),
            "population": row.background.population,
            "family": None,
        }
        for row in rows
    ]


def check_run(state: State, family: str, names: Sequence[str]) -> list[Record]:
    """One run's latest checkpoint on the named benchmarks, or else on all of its own. Only a fall `fails`."""
    rows = runs(state, family).standings
    if not rows:
        raise UserError(f"The run {family!r} has no benchmark with full marks, so nothing was checked.")
    catalog, among = state.dataset.benchmarks, {row.benchmark for row in rows}
    ids = {find_benchmark(catalog, name, among) for name in names} or among
    return [_of_run(row) for row in rows if row.benchmark in ids]


def _of_run(row: RunStanding) -> Record:
    return {
        "benchmark": row.benchmark,
        "verdict": RUN_REGRESSED if row.regression else row.signal,
        "fails": row.regression,
        "summary": f"{row.family}: {row.summary}",
        "population": None,
        "family": row.family,
    }

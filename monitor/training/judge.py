"""Which training runs have regressed. A run has one alert, which lists the benchmarks that fell."""

from collections.abc import Sequence

from monitor.alerts.recording import STILL_DOWN, Finding, Judgement, noted_figures
from monitor.analysis.runs import Run
from monitor.conditions import RUN_REGRESSED
from monitor.records import Record
from monitor.state.current import State
from monitor.state.standings import Standing
from monitor.store import Subject, events
from monitor.training.curves import CURVES_NOTE, stored_curves
from monitor.training.sentences import some_of
from monitor.training.standings import STANDINGS_NOTE, active_runs, run_standings

_FELL = "fell"  # In the figures of an alert: each benchmark that it has listed, as it stood when it fell.
_CLEAR = 3  # Times the noise.


def judge(state: State, _: Sequence[Standing]) -> Judgement:
    with state.store.read() as transaction:
        holding = [one for one in events.latest(transaction, [RUN_REGRESSED]) if one.started]
        noted = noted_figures(transaction)
    judgement = Judgement([], notes={STANDINGS_NOTE: [], CURVES_NOTE: []})
    for run in active_runs(state):
        rows = [row.model_dump(mode="json") for row in run_standings(state, [run])]
        judgement.notes[STANDINGS_NOTE] += rows
        judgement.notes[CURVES_NOTE] += stored_curves(run, state.dataset.benchmarks.facts)
        fallen = sorted((row for row in rows if row["regression"]), key=_worst_first)
        starts = [one for one in holding if one.run == run.family]
        if fallen and not starts:  # It is filed under the worst benchmark at its start, and stays there.
            subject = Subject(fallen[0]["benchmark"], run=run.family)
            judgement.figures[subject] = _holding(run, subject, fallen, [])
            judgement.findings.append(Finding(subject, RUN_REGRESSED))
        for start in starts:
            subject, fell = start.subject, noted.get(start.subject, {}).get(_FELL) or start.benchmarks
            if fallen:
                # It may have recovered and fallen anew between two refreshes.
                is_new_fall = start.evidence["first_regressed"] not in run.fall and start is starts[-1]
                judgement.figures[subject] = _holding(run, subject, fallen, [] if is_new_fall else fell)
                judgement.findings.append(Finding(subject, RUN_REGRESSED, again=is_new_fall))
            elif pairs := [(row, then) for then in fell for row in rows if _key(row) == _key(then)]:
                ended = {"conditions": [], STILL_DOWN: any(_is_still_down(*pair) for pair in pairs)}
                judgement.figures[subject] = _figures(run, subject, [row for row, _ in pairs]) | ended
    return judgement


def _key(row: Record) -> tuple[str, bool]:
    return row["benchmark"], row.get("is_loss", False)


def _worst_first(row: Record) -> tuple[bool, bool, float]:
    return not row["watched"], row["fall"] is not None, -(row["fall"] or 0) / (row["noise"] or 1)


def _holding(run: Run, subject: Subject, fallen: list[Record], fell: list[Record]) -> Record:
    joined = [row for row in fallen if _key(row) not in map(_key, fell)]
    since = {"conditions": [RUN_REGRESSED], "first_regressed": run.fall[0], _FELL: [*fell, *joined]}
    return _figures(run, subject, fallen) | since


def _figures(run: Run, subject: Subject, rows: list[Record]) -> Record:
    names = some_of([row["benchmark_name"] for row in rows])
    return next((row for row in rows if row["benchmark"] == subject.benchmark), rows[0]) | {
        "name": f"{run.family} on {names}",
        "benchmark_name": names,
        "watched": any(row["watched"] for row in rows),
        "benchmarks": rows,
    }


def _is_still_down(row: Record, then: Record) -> bool:
    """Whether it has made up less than half of its fall. After a NaN, whether it is clearly worse."""
    if row["score"] is None or then["before"] is None:
        return row["score"] is None
    worse = row["score"] / then["before"] - 1 if row["is_loss"] else then["before"] - row["score"]
    return bool(worse > (_CLEAR * then["noise"] if then["fall"] is None else then["fall"] / 2))

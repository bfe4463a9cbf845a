"""Which training runs have regressed."""

from collections.abc import Sequence

from monitor.alerts.recording import Finding, Judgement
from monitor.conditions import RUN_REGRESSED
from monitor.state.current import State
from monitor.state.standings import Standing
from monitor.store import Subject, events
from monitor.training.standings import STANDINGS_NOTE, active_run_standings


def judge(state: State, _: Sequence[Standing]) -> Judgement:
    rows = active_run_standings(state)
    with state.store.read() as transaction:
        last = events.latest(transaction, [RUN_REGRESSED])
    announced = {event.subject: event.evidence["first_regressed"] for event in last if event.started}
    judgement = Judgement([], notes={STANDINGS_NOTE: [row.model_dump(mode="json") for row in rows]})
    for row in rows:
        subject = Subject(row.benchmark, run=row.family)
        judgement.figures[subject] = row.model_dump(mode="json") | {
            "name": f"{row.family} on {row.benchmark_name}",
            "conditions": [RUN_REGRESSED] if row.regression else [],
        }
        if row.regression:
            # It may have recovered and fallen anew between two refreshes.
            is_new_fall = announced.get(subject) != row.first_regressed
            judgement.findings.append(Finding(subject, RUN_REGRESSED, again=is_new_fall))
    return judgement

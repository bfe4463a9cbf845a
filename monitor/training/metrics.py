"""The Prometheus series of active training runs. A step or checkpoint is never a label."""

from collections.abc import Iterator, Sequence

from prometheus_client.core import Metric

from monitor.conditions import RUN_REGRESSED
from monitor.state.current import State, per_state
from monitor.surfaces.metrics import exposition, gauge
from monitor.training.standings import RunStanding, stored_run_standings

MOST_RUNS = 50
_LABELS = ["family", "benchmark"]
_FIGURES = {
    "score_ratio": ("score", "Score of the run's latest checkpoint"),
    "step": ("step", "Step of the run's latest checkpoint on the benchmark"),
    "noise_ratio": ("noise", "Sampling error and wobble of one checkpoint's score"),
    "fall_ratio": ("fall", "How far a regressed checkpoint is below the level that the run had reached"),
}


@per_state()
def metrics(state: State) -> bytes:
    return exposition(_run_metrics(stored_run_standings(state)))


def _run_metrics(standings: Sequence[RunStanding]) -> Iterator[Metric]:
    """For at most `MOST_RUNS` runs: the regressed ones, then the newest."""
    by_urgency = dict.fromkeys(row.family for row in sorted(standings, key=lambda row: not row.regression))
    kept = set(list(by_urgency)[:MOST_RUNS])
    rows = [([row.family, row.benchmark], row) for row in standings if row.family in kept]
    if not rows:
        return
    for name, (figure, meaning) in _FIGURES.items():
        yield gauge(f"run_{name}", meaning, _LABELS, ((labels, getattr(row, figure)) for labels, row in rows))
    yield gauge(
        "run_signal",
        "1 for what the benchmark says of the run",
        [*_LABELS, "signal"],
        (([*labels, row.signal], 1) for labels, row in rows),
    )
    yield gauge(
        "run_condition",
        "1 while the condition holds",
        [*_LABELS, "condition"],
        (([*labels, RUN_REGRESSED], row.regression) for labels, row in rows),
    )
    yield gauge(
        "run_info",
        "Always 1; the labels route the run's alerts on the benchmark",
        [*_LABELS, "domain", "watched", "owner"],
        (([*labels, row.domain or "", str(row.watched).lower(), row.owner or ""], 1) for labels, row in rows),
    )

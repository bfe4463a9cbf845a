"""How far the figures can be relied on: the forecast's record, and BHI under disturbance."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date

from monitor import clock
from monitor.catalog import BenchmarkCatalog
from monitor.records import Record
from monitor.scoring import Method, Panel, robustness, score_recorded
from monitor.state.current import State
from monitor.store import snapshots

# By the field's reputation, not by our own verdicts, which would make the comparison circular.
_KNOWN_SATURATED = ("MMLU", "GSM8K", "HumanEval", "HellaSwag", "MBPP", "ARC-Challenge")
_KNOWN_FRONTIER = ("Humanity's Last Exam", "ARC-AGI-2", "FrontierMath Tier 4", "SWE-bench Pro", "SimpleQA")


def recorded_forecast_scores(state: State) -> list[Record]:
    """How the service's own forecasts did, once due. No release date stands in for anything here."""
    with state.store.read() as transaction:
        recorded = snapshots.recorded_forecasts(transaction)
    return score_recorded(recorded.assign(day=recorded["day"].map(date.toordinal)), clock.today().toordinal())


def robustness_checks(panel: Panel, method: Method, progress: Callable[[int, int], None]) -> list[Record]:
    catalog = BenchmarkCatalog()

    def among(names: tuple[str, ...]) -> list[str]:
        ids = {catalog.resolve(name).id for name in names}
        return [benchmark for benchmark in panel.benchmarks if catalog.resolve(benchmark).id in ids]

    checks = robustness(
        panel, method, date.max.toordinal(), among(_KNOWN_SATURATED), among(_KNOWN_FRONTIER), progress
    )
    return [asdict(check) for check in checks]

"""Where each training run stands on each of its benchmarks."""

from collections.abc import Iterable
from datetime import date

from pydantic import BaseModel, Field

from monitor.state.current import State, per_state
from monitor.store import notes
from monitor.training.curves import Curve, Point, Signal, follow_runs
from monitor.wording import place_of, points

STANDINGS_NOTE = "training runs"
_SIGNALS = {
    Signal.FALLING: "Falling over its late checkpoints, though no single fall is clear",
    Signal.RISING: "Rising",
    Signal.FLAT: "Flat within noise",
    Signal.AT_CHANCE: "At chance",
    Signal.AT_CEILING: "At the ceiling",
    Signal.TOO_EARLY: "Too few checkpoints to say",
}


class RunStanding(BaseModel):
    """A run's latest checkpoint on one benchmark."""

    family: str
    benchmark: str
    benchmark_name: str
    domain: str | None
    owner: str | None
    watched: bool
    setting: str
    checkpoints: int
    checkpoint: str
    step: int | None
    score: float
    noise: float = Field(description="Sampling error and the run's wobble together, for one score.")
    signal: Signal
    regression: bool
    before: float | None = Field(description="The level that the earlier checkpoints had reached.")
    fall: float | None = Field(description="From `before`, while it is regressed.")
    first_regressed: str | None = Field(description="The checkpoint with which the fall began.")
    updated: date = Field(description="When the run's newest score came in.")
    summary: str


@per_state()
def all_curves(state: State) -> list[Curve]:
    return follow_runs(state.dataset)


def run_standings(state: State, curves: Iterable[Curve]) -> list[RunStanding]:
    """One for each run and benchmark. Of several settings, it takes a regressed one, or else the longest."""
    catalog = state.dataset.benchmarks
    watch = state.watch_list(catalog)
    by_subject: dict[tuple[str, str], list[Curve]] = {}
    for curve in curves:
        by_subject.setdefault((curve.family, curve.benchmark), []).append(curve)
    found = []
    for settings in by_subject.values():
        curve = max(settings, key=lambda one: (one.is_current, bool(one.fall), len(one.points)))
        facts, last = catalog.facts(curve.benchmark), curve.points[-1]
        found.append(
            RunStanding(
                family=curve.family,
                benchmark=curve.benchmark,
                benchmark_name=facts.name,
                domain=facts.domain,
                owner=facts.owner,
                watched=watch.names(facts) or not state.settings.watch.replace,
                setting=curve.setting,
                checkpoints=len(curve.points),
                checkpoint=last.checkpoint,
                step=last.step,
                score=last.score,
                noise=curve.noise,
                signal=curve.signal,
                regression=last.regression,
                before=last.recent,
                fall=_fall(last) if last.regression else None,
                first_regressed=curve.fall[0].checkpoint if curve.fall else None,
                updated=curve.updated,
                summary=summary_of(curve),
            )
        )
    return found


def summary_of(curve: Curve) -> str:
    last = curve.points[-1]
    now = f"{points(last.score)} at {place_of(last.step, last.checkpoint)}"
    if not last.regression:
        chance = f", chance {points(curve.chance)}" if curve.signal == Signal.AT_CHANCE else ""
        return f"{_SIGNALS[curve.signal]}: {now} (noise {points(curve.noise)}{chance})."
    since = "".join(f" It fell at {place_of(one.step, one.checkpoint)}." for one in curve.fall[:-1][:1])
    return (
        f"Regressed: {now}, {points(_fall(last))} points below the {points(last.recent)} that the run had "
        f"reached (noise {points(curve.noise)}).{since}"
    )


def _fall(point: Point) -> float:
    return round((point.recent or 0) - point.score, 9)


def active_run_standings(state: State) -> list[RunStanding]:
    """Those of the runs that still get checkpoints. An abandoned run must not alarm for ever."""
    rows = run_standings(state, all_curves(state))
    return [row for row in rows if (state.day - row.updated).days <= state.settings.watch.run_days]


def stored_run_standings(state: State) -> list[RunStanding]:
    """The active ones, as the last refresh found them."""
    with state.store.read() as transaction:
        return [RunStanding(**row) for row in notes.read_note(transaction, STANDINGS_NOTE, [])]

"""Training runs: their checkpoints in order, and what each benchmark says of them."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from monitor.catalog import hyphenate
from monitor.dataset import Dataset
from monitor.errors import NotFoundError, UserError
from monitor.state.current import State, per_state
from monitor.training.curves import Curve, Signal, follow_runs
from monitor.training.standings import RunStanding, run_standings

NO_RUNS = (
    "No training run yet. Import results whose paths give a step, such as orion/checkpoint-2000, or a table "
    "with `family` and `step` columns, or name the run with `bhi import --family`."
)
_NAMES_SHOWN = 20


class CheckpointScore(BaseModel):
    """A row of `bhi runs`."""

    family: str
    benchmark: str
    step: int | None
    score: float
    change: float | None = Field(description="From the checkpoint before.")
    regression: bool
    signal: Signal = Field(description="What the benchmark says of the run now; the same along a curve.")
    checkpoint: str
    setting: str
    stderr: float | None
    recent: float | None = Field(description="The level that the earlier checkpoints had reached.")
    lowest_allowed: float | None = Field(description="A score under this is a regression.")


@dataclass(frozen=True)
class Runs:
    curves: list[Curve]
    standings: list[RunStanding]
    unbounded: list[str]  # Benchmarks of these runs that have no curve, since they have no full marks.

    def rows(self) -> list[CheckpointScore]:
        """By run, benchmark and setting, each in the order of its checkpoints."""
        return [
            CheckpointScore(
                family=one.family, benchmark=one.benchmark, setting=one.setting, signal=one.signal, **point
            )
            for one in self.curves
            for point in (point._asdict() for point in one.points)
        ]


def runs(state: State, family: str | None = None) -> Runs:
    """One run or all, the one that was added to last first."""
    dataset = state.dataset
    curves = _curves(state)
    scores = dataset.scores[dataset.scores["position"].notna() & dataset.scores["eligible"]]
    if family is not None:
        family = _find_run(dataset, family)
        curves, scores = [one for one in curves if one.family == family], scores[scores["family"] == family]
    unbounded = sorted(set(scores.loc[~scores["bounded"].astype(bool), "benchmark"]))
    return Runs(curves, run_standings(state, dataset, curves), unbounded)


@per_state()
def _curves(state: State) -> list[Curve]:
    return follow_runs(state.dataset)


def _find_run(dataset: Dataset, name: str) -> str:
    """By its name in any spelling, or by the name or folder of its checkpoints."""
    scores = dataset.scores
    is_run = scores["position"].notna()
    known = list(scores.loc[is_run, "family"].unique())
    if name in known:
        return name
    folder = f"{name.rstrip('/')}/"
    holds = (scores["printed_model"] == name) | scores["printed_model"].astype(str).str.startswith(folder)
    found = [one for one in known if hyphenate(one) in (hyphenate(name), hyphenate(f"{name}-run"))]
    found = found or list(scores.loc[is_run & holds, "family"].unique())
    if len(found) > 1:
        raise UserError(f"{name!r} fits several runs: {', '.join(found[:_NAMES_SHOWN])}.")
    if found:
        return str(found[0])
    if name and (scores["family"] == name).any():
        raise NotFoundError(
            f"The family {name!r} counts as one model, but is not followed as a run. That takes your own "
            "scores, in an order: a `step` column, steps in the names, or one size of model on several days."
        )
    advice = f"The runs are {', '.join(known[:_NAMES_SHOWN])}." if known else NO_RUNS
    raise NotFoundError(f"No training run is called {name!r}. {advice}")

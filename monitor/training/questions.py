"""Training runs: their checkpoints in order, and what each benchmark says of them."""

from typing import Annotated

from pydantic import BaseModel, Field

from monitor.catalog import hyphenate
from monitor.dataset import Dataset
from monitor.errors import NotFoundError, UserError, errors_about
from monitor.state.current import State
from monitor.surfaces.parameters import Name, Request, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, TextTable, columns, signed_points
from monitor.training.curves import Curve, Signal
from monitor.training.standings import RunStanding, all_curves, run_standings
from monitor.wording import points

NO_RUNS = (
    "No training run yet. Import results whose paths give a step, such as orion/checkpoint-2000, or a table "
    "with `family` and `step` columns, or name the run with `bhi import --family`."
)
_NAMES_SHOWN = 20
_CHECKPOINTS = (
    *columns("benchmark", "step"),
    Column("score", show=points),
    Column("change", show=signed_points),
    Column("regression", show=lambda is_regression: "yes" if is_regression else ""),
    *columns("checkpoint", "setting"),
)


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


class OfRun(Request):
    family: Annotated[Name | None, argument("[FAMILY]")] = Field(
        None, description="A run's name or folder. Default: all."
    )


@question("runs", "/runs", gives=list[CheckpointScore])
def checkpoints(context: Context, request: OfRun) -> Answer[CheckpointScore]:
    """A training run's checkpoints in order, and which benchmarks still give it a signal."""
    latest = signals(context, request)
    rows = [
        CheckpointScore(
            family=one.family,
            benchmark=one.benchmark,
            setting=one.setting,
            signal=one.signal,
            **point._asdict(),
        )
        for one in curves_of(context.service.state(), request.family)
        for point in one.points
    ]
    display: list[Block] = [TextTable(rows, _CHECKPOINTS), ""] if request.family and rows else []
    display.append(TextTable(latest.rows, latest.columns, latest.empty))
    return Answer(CheckpointScore, rows, notes=latest.notes, display=display)


@question(route="/run-signals", gives=list[RunStanding])
def signals(context: Context, request: OfRun) -> Answer[RunStanding]:
    """Each run's latest score on each benchmark, and whether that benchmark still gives it a signal."""
    state = context.service.state()
    scores = state.dataset.scores
    scores = scores[scores["position"].notna() & scores["eligible"] & ~scores["bounded"].astype(bool)]
    if request.family:
        scores = scores[scores["family"] == _find_run(state.dataset, request.family)]
    unbounded = ", ".join(sorted(set(scores["benchmark"])))
    return Answer(
        RunStanding,
        run_standings(state, curves_of(state, request.family)),
        notes=[f"Not followed, since they have no full marks: {unbounded}."] if unbounded else [],
        columns=[*columns("family", "benchmark", "checkpoints"), Column("summary", "signal")],
        empty="Nothing to follow." if unbounded else NO_RUNS,
    )


def curves_of(state: State, name: str | None) -> list[Curve]:
    """One run's or all, the one that was added to last first."""
    family = name and _find_run(state.dataset, name)
    return [one for one in all_curves(state) if family in (None, one.family)]


@errors_about("family")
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

"""The score that counts for each model and benchmark, and one model across benchmarks."""

from dataclasses import replace
from datetime import date

import pandas as pd
from pydantic import BaseModel, Field

from monitor.benchmarks.ranking import distance, matches
from monitor.benchmarks.scores import matching_scores, of_domain
from monitor.dataset import Dataset
from monitor.errors import NotFoundError, errors_about
from monitor.ingest.sources import Credit, credits_for
from monitor.population import FIELD
from monitor.records import Record, records_of
from monitor.scoring import Verdict, model_capabilities
from monitor.state.current import State, per_state
from monitor.state.loading import not_among
from monitor.state.standings import CountedScore, cells_with_sources
from monitor.state.views import View, dataset_of, rank, scores_by_then
from monitor.surfaces.parameters import InDomain, InView, Name
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, TextTable, columns
from monitor.wording import points

_DAYS_KEPT = 4


class _Cell(BaseModel):
    benchmark: str
    model: str
    score: float | None
    tool_score: float


class ModelResult(CountedScore, _Cell):
    place: int | None
    models: int
    bounded: bool
    name: str
    domain: str | None
    frontier: float | None
    verdict: Verdict


class _Identity(BaseModel):
    model: str
    organization: str
    released: date | None


class Model(_Identity):
    benchmarks: int
    leads: int = Field(description="The benchmarks on which no model scores higher.")


class ModelInFull(_Identity):
    flag: str
    in_cohort: bool = Field(description="False if it is outside the cohort, and so shown among the field.")
    names: list[str]
    scores: list[ModelResult]
    sources: list[Credit]
    capability: float | None = Field(description="An estimate, in logits of a typical benchmark.")
    capability_low: float | None = Field(description="The low end of its 90% interval.")
    capability_high: float | None = Field(description="The high end of its 90% interval.")
    capability_above: float | None = Field(description="The share of the field's models that it is above.")


class ModelSearch(InView, InDomain):
    q: Name | None = Field(None, description="Words in one of its names, or in its maker's.")


class OneModel(InView, InDomain):
    model: Name = Field(description="Its id, or any of its names.")


@question(route="/models", gives=list[Model])
def models(context: Context, request: ModelSearch) -> Answer[Model]:
    """The models with a counted score, newest first. A search puts the closest names first."""
    state, view, search = context.state, request.view, request.q
    cells = of_domain(state, _cells(state, view), request.domain)
    table = (
        cells.assign(leads=cells["place"].eq(1).fillna(False))
        .groupby("model", as_index=False)
        .agg(
            organization=("organization", "first"),
            released=("released", "first"),
            benchmarks=("benchmark", "size"),
            leads=("leads", "sum"),
        )
    )
    rows = [
        Model(**row) for row in _records(table.sort_values(["released", "model"], ascending=[False, True]))
    ]
    if search:
        dataset = dataset_of(state, view)
        meant, printed = (
            dataset.models.resolve(search).id,
            dataset.scores.groupby("model")["printed_model"].unique(),
        )
        rows = [
            row
            for row in rows
            if row.model == meant
            or any(matches(search, name, row.organization) for name in (row.model, *printed[row.model]))
        ]
        rows.sort(key=lambda row: (row.model != meant, distance(search, row.model, *printed[row.model])))
    return Answer(Model, rows)


@question(route="/models/{model}", gives=ModelInFull)
def model_in_full(context: Context, request: OneModel) -> Answer[ModelResult]:
    """A model's capability, and its counted scores with their places. As CSV, a row for each."""
    state, view = context.state, request.view
    scores, dataset = matching_scores(state, view, model=request.model), dataset_of(state, view)
    if scores.empty:
        with errors_about("model"):
            known = set(_cells(state, view)["model"])
            raise not_among("model", dataset.models.resolve(request.model).id, known, request.model)
    if (scores := scores_by_then(state, scores, replace(view, population=FIELD))).empty:
        raise NotFoundError(f"There is no score of {request.model} as of {view.day}.", "model")
    model = scores["model"].mode().iloc[0]
    in_cohort = bool(dataset.scores["model"].eq(model).any())
    if not in_cohort:
        view = replace(view, population=FIELD)
    scores, cells = scores[scores["model"] == model], _cells(state, view)
    own = {cell["benchmark"]: cell for cell in _records(cells[cells["model"] == model])}
    shown = ModelInFull(
        **_records(scores[["model", "organization", "released", "flag"]].head(1))[0],
        in_cohort=in_cohort,
        names=sorted(set(scores["printed_model"])),
        scores=[
            ModelResult(
                **own[row.benchmark],
                name=row.name,
                domain=row.domain,
                verdict=row.verdict,
                frontier=row.frontier,
            )
            for row in rank(state, view, request.domain)
            if row.benchmark in own
        ],
        sources=credits_for(state.settings, scores["source"]),
        **records_of(_capabilities(state, view).reindex([model]))[0],
    )
    about = columns("model", "organization", "released", "flag", "in_cohort")
    about += columns("capability", "capability_low", "capability_high")
    results = columns("benchmark", "score", "tool_score", "frontier", "place", "models", "verdict", "source")
    display: list[Block] = [TextTable([shown], about), "", TextTable(map(_as_printed, shown.scores), results)]
    return Answer(ModelResult, shown.scores, summary=shown, credits=set(scores["source"]), display=display)


def _as_printed(row: ModelResult) -> Record:
    """Shares as points. A rating stays as it is."""
    shares = {name: getattr(row, name) for name in ("score", "tool_score", "frontier") if row.bounded}
    return dict(row) | {name: points(share) for name, share in shares.items()}


def benchmark_cells(state: State, benchmark: str, view: View) -> list[Record]:
    """A benchmark's counted scores, best first, for a chart."""
    cells = _cells(state, view)
    return _records(cells[cells["benchmark"] == benchmark].sort_values(["place", "model"]))


def _cells(state: State, view: View) -> pd.DataFrame:
    return _placed_cells(state, dataset_of(state, view), view.day.toordinal())


@per_state(_DAYS_KEPT)
def _placed_cells(_: State, dataset: Dataset, day: int) -> pd.DataFrame:
    panel = dataset.panel
    cells = cells_with_sources(dataset, panel.until(day))
    scores = cells.groupby("benchmark")["score"]
    return cells.assign(
        place=scores.rank(method="min", ascending=False).astype("Int64"),
        models=scores.transform("count"),
        bounded=cells["benchmark"].map(dict(zip(panel.benchmarks, panel.bounded, strict=True))),
    )


@per_state(_DAYS_KEPT)
def _capabilities(state: State, view: View) -> pd.DataFrame:
    return model_capabilities(dataset_of(state, view).panel.until(view.day.toordinal()))


def _records(frame: pd.DataFrame) -> list[Record]:
    return records_of(frame.assign(released=pd.to_datetime(frame["released"]).dt.date))

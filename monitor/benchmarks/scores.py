"""Single scores, counted or not, and what names mean."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BaseModel, Field

from collectors.rows import FULL_MARKS
from monitor.catalog import BenchmarkCatalog, ModelCatalog, normalise_domain
from monitor.dataset import WORDING, score_id
from monitor.errors import NotFoundError, errors_about
from monitor.ingest.sources import configured_sources
from monitor.population import DEFAULT, FIELD
from monitor.records import Record, records_of
from monitor.state.current import State
from monitor.state.loading import find_benchmark
from monitor.state.views import NOW, View, dataset_of, described, scores_by_then
from monitor.store import sources
from monitor.surfaces.parameters import InCommand, InDomain, InView, Name, NameOrBlank, Request, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import TextTable, columns
from monitor.wording import counted_as


class Score(BaseModel):
    """A row of `bhi scores`."""

    model: str
    benchmark: str
    score: float | None
    released: date | None
    source: str
    url: str
    setting: str
    counted: bool
    reason: str | None = Field(description="Why it does not count.")
    flag: str = Field(description="What is wrong with the model's release date.")
    tier: str
    tools: bool
    bounded: bool = Field(description="False for ratings and amounts, which are not fractions.")
    stderr: float | None
    evaluated: date | None
    first_seen: datetime
    printed_model: str
    printed_benchmark: str
    value: float = Field(description="As the source gave it, in `value_unit`.")
    organization: str
    publisher: str
    copied_from: str
    part_of: str
    document: str
    location: str
    printed: str
    median: float | None = Field(description="What counts, if this is one of several reports that differ.")
    value_unit: str  # Not called `unit`, which an import would take for the unit of `score`.
    id: str = Field(description="For `bhi review`.")
    reports: int | None = Field(description="How many reports that median has.")
    family: str = Field(description="The training run or family that the model counts under.")
    step: int | None
    tokens: int | None = Field(description="How many the checkpoint had been trained on.")
    task_version: str | None


class ScoreRows(Sequence[Score]):
    """Makes only the rows that are asked for, since a page shows few of very many."""

    def __init__(self, scores: pd.DataFrame) -> None:
        self._scores = scores

    def __len__(self) -> int:
        return len(self._scores)

    def __iter__(self) -> Iterator[Score]:
        yield from self[:]

    def __getitem__(self, part: Any) -> Any:
        if not isinstance(part, slice):
            return ScoreRows(self._scores.iloc[[part]])[:][0]
        scores = self._scores.iloc[part]
        shown = scores.assign(
            value_unit=scores["unit"],
            released=scores["released"].dt.date,
            evaluated=scores["evaluated"].dt.date,
            id=[score_id(*row) for row in scores[["source", "key", "value"]].itertuples(index=False)],
            reason=scores["doubt"].fillna(scores["reason"].map(WORDING)),
            # A perplexity beside an accuracy is no fraction.
            bounded=scores["bounded"] & scores["unit"].isin(FULL_MARKS),
        )
        return [Score(**row) for row in records_of(shown[list(Score.model_fields)])]


class CountedOrNot(InView):
    counted: Annotated[bool | None, InCommand("--counted/--uncounted")] = Field(
        None, description="Only the scores that count, or only the others."
    )


class Scores(CountedOrNot, InDomain):
    benchmark: NameOrBlank = Field(None, description="Any of its names.")
    model: NameOrBlank = Field(None, description="Any of its names.")
    source: NameOrBlank = Field(None, description="A collector or an import.")


@question("scores", "/scores", gives=list[Score])
def observations(context: Context, request: Scores) -> Answer[Score]:
    """Current observations, and why each counts or does not."""
    state, view = context.service.state(), request.view
    if view.population == DEFAULT and (context.for_agent or not context.over_http):
        # A default cohort does not narrow the command, and a tool says the same.
        view = replace(view, population=FIELD)
    found = matching_scores(
        state, view, benchmark=request.benchmark, model=request.model, source=request.source
    )
    found = of_domain(state, scores_by_then(state, found, view), request.domain)
    found = found if request.counted is None else found[found["counted"] == request.counted]
    rows = ScoreRows(found)
    shown = columns(
        "benchmark", "model", "score", "released", "source", "setting", "counted", "reason", "flag"
    )
    return Answer(
        Score,
        rows,
        notes=[dataset_of(state, view).cohort or ""] if not request.model else [],
        credits=set(found["source"]),
        display=[TextTable(_as_printed(rows), shown, "No score matches.")],
    )


def _as_printed(rows: Iterable[Score]) -> Iterator[Record]:
    for row in map(dict, rows):
        score = row["score"] * 100 if row["bounded"] else row["value"]
        yield row | {"score": score, "counted": counted_as(row) or row["counted"]}


def of_domain(state: State, rows: pd.DataFrame, domain: str | None) -> pd.DataFrame:
    """The rows whose `benchmark` is in the domain, if one is given."""
    if domain is None:
        return rows
    facts, wanted = state.catalog.facts, normalise_domain(domain)
    return rows[
        rows["benchmark"].isin([one for one in rows["benchmark"].unique() if facts(one).domain == wanted])
    ]


def matching_scores(
    state: State,
    view: View = NOW,
    *,
    benchmark: str | None = None,
    model: str | None = None,
    source: str | None = None,
) -> pd.DataFrame:
    """The matching observations by benchmark, best first."""
    dataset = dataset_of(state, replace(view, population=FIELD) if model else view)
    scores = dataset.scores
    if benchmark and not scores.empty:
        # One that is described may simply have had no scores at the time asked for.
        among = described(state, dataset.benchmarks) & {dataset.benchmarks.resolve(benchmark).id}
        among.update(scores["benchmark"])
        with errors_about("benchmark"):
            scores = scores[scores["benchmark"] == find_benchmark(dataset.benchmarks, benchmark, among)]
    if model:
        is_id = dataset.scores["model"].eq(model).any()
        wanted = scores["model"] == (model if is_id else dataset.models.resolve(model).id)
        scores = scores[wanted if is_id else wanted | (scores["printed_model"] == model)]
    if source:
        _require_source(state, source)
        scores = scores[scores["source"] == source]
    return scores.sort_values(["benchmark", "score", "model", "id"], ascending=[True, False, True, True])


def _require_source(state: State, name: str) -> None:
    with state.store.read() as transaction:
        known = {*sources.states(transaction), *configured_sources(state.settings)}
    if name not in known:
        raise NotFoundError(
            f"No source is called {name!r}. The sources are {', '.join(sorted(known))}.", "source"
        )


class Resolve(Request):
    kind: Annotated[Literal["model", "benchmark"], argument("KIND")]
    names: Annotated[list[Name], argument("NAME...")]


class ModelName(BaseModel):
    name: str
    id: str
    variant: str
    released: date | None
    flag: str


class BenchmarkName(BaseModel):
    name: str
    id: str
    setting: str
    part_of: str | None
    catalogued: bool


@question("resolve")
def resolve(context: Context, request: Resolve) -> Answer[ModelName | BenchmarkName]:
    """What each name means here, also one never seen."""
    state = context.service.state()
    if request.kind == "model":
        return Answer(ModelName, [_model(state.dataset.models, name) for name in request.names])
    return Answer(BenchmarkName, [_benchmark(state.catalog, name) for name in request.names])


def _model(catalog: ModelCatalog, name: str) -> ModelName:
    model = catalog.resolve(name)
    release = catalog.release(model.id)
    return ModelName(name=name, id=model.id, variant=model.variant, released=release.day, flag=release.flag)


def _benchmark(catalog: BenchmarkCatalog, name: str) -> BenchmarkName:
    found = catalog.resolve(name)
    part_of, is_known = found.part_of or None, catalog.describes(found.id)
    return BenchmarkName(
        name=name, id=found.id, setting=found.qualifier, part_of=part_of, catalogued=is_known
    )

"""Single scores, counted or not, and what names mean."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import pandas as pd

from collectors.rows import FULL_MARKS
from monitor.dataset import WORDING, score_id
from monitor.errors import NotFoundError, UserError
from monitor.ingest.sources import configured_sources
from monitor.population import FIELD
from monitor.records import Record, records_of
from monitor.state.current import State
from monitor.state.names import find_benchmark
from monitor.state.views import NOW, View, dataset_of
from monitor.store import sources

_FIELDS = (
    "model", "benchmark", "score", "released", "source", "url", "setting", "counted", "reason", "flag",
    "tier", "tools", "bounded", "stderr", "evaluated", "first_seen", "printed_model", "printed_benchmark",
    "value", "organization", "publisher", "copied_from", "part_of", "document", "location",
    "printed", "median",
)  # fmt: skip


def matching_scores(
    state: State,
    view: View = NOW,
    *,
    benchmark: str | None = None,
    model: str | None = None,
    source: str | None = None,
) -> pd.DataFrame:
    """The matching observations by benchmark, best first. `score_records` makes records of them."""
    dataset = dataset_of(state, replace(view, population=FIELD) if model else view)
    scores = dataset.scores
    if benchmark and not scores.empty:
        # One that the catalogue knows may simply have had no scores at the time asked for.
        among = set(scores["benchmark"])
        if dataset.benchmarks.resolve(benchmark).id in dataset.benchmarks.known:
            among.add(dataset.benchmarks.resolve(benchmark).id)
        scores = scores[scores["benchmark"] == find_benchmark(dataset.benchmarks, benchmark, among)]
    if model:
        is_id = dataset.scores["model"].eq(model).any()
        wanted = scores["model"] == (model if is_id else dataset.models.resolve(model).id)
        scores = scores[wanted if is_id else wanted | (scores["printed_model"] == model)]
    if source:
        _require_source(state, source)
        scores = scores[scores["source"] == source]
    return scores.sort_values(["benchmark", "score", "model", "id"], ascending=[True, False, True, True])


def score_records(scores: pd.DataFrame) -> list[Record]:
    ids = [score_id(*row) for row in scores[["source", "key", "value"]].itertuples(index=False)]
    # Not called `unit`, which an import would take for the unit of `score`.
    shown = scores[list(_FIELDS)].assign(
        value_unit=scores["unit"],
        released=scores["released"].dt.date,
        evaluated=scores["evaluated"].dt.date,
        id=ids,
        reports=scores["reports"].astype("Int64"),
        # A perplexity beside an accuracy is no fraction.
        bounded=scores["bounded"] & scores["unit"].isin(FULL_MARKS),
    )
    return records_of(shown.assign(reason=shown["reason"].map(WORDING)))


def _require_source(state: State, name: str) -> None:
    with state.store.read() as transaction:
        known = {*sources.states(transaction), *configured_sources(state.settings)}
    if name not in known:
        raise NotFoundError(f"No source is called {name!r}. The sources are {', '.join(sorted(known))}.")


def resolve(state: State, kind: Literal["model", "benchmark"], names: Sequence[str]) -> list[Record]:
    if not all(name.strip() for name in names):
        raise UserError(f"A {kind}'s name cannot be empty.")
    return [(_model if kind == "model" else _benchmark)(state, name) for name in names]


def _model(state: State, name: str) -> Record:
    models = state.dataset.models
    model = models.resolve(name)
    release = models.release(model.id)
    released = release.day and release.day.isoformat()
    return {
        "name": name,
        "id": model.id,
        "variant": model.variant,
        "released": released,
        "flag": release.flag,
    }


def _benchmark(state: State, name: str) -> Record:
    catalog = state.catalog
    benchmark = catalog.resolve(name)
    return {
        "name": name,
        "id": benchmark.id,
        "setting": benchmark.qualifier,
        "part_of": benchmark.part_of or None,
        "catalogued": benchmark.id in catalog.known,
    }

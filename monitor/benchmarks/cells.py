"""The score that counts for each model and benchmark, and one model across benchmarks."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from monitor.benchmarks.scores import matching_scores
from monitor.catalog import normalise_domain
from monitor.dataset import Dataset
from monitor.ingest.sources import credits_for
from monitor.population import FIELD
from monitor.records import Record, records_of
from monitor.scoring import model_capabilities
from monitor.state.current import State, per_state
from monitor.state.names import not_among
from monitor.state.standings import cells_with_sources
from monitor.state.views import NOW, View, dataset_of, rank

_DAYS_KEPT = 4


def benchmark_cells(state: State, benchmark: str, view: View = NOW) -> list[Record]:
    """A benchmark's counted scores, best first. `score` is None for a model that always had tools."""
    cells = _cells(state, view)
    return _records(cells[cells["benchmark"] == benchmark].sort_values(["place", "model"]))


def list_models(state: State, view: View = NOW, domain: str | None = None) -> list[Record]:
    """The models with a counted score, newest first."""
    cells = of_domain(state, _cells(state, view), domain)
    models = (
        cells.assign(leads=cells["place"].eq(1).fillna(False))
        .groupby("model", as_index=False)
        .agg(
            organization=("organization", "first"),
            released=("released", "first"),
            benchmarks=("benchmark", "size"),
            leads=("leads", "sum"),
        )
    )
    return _records(models.sort_values(["released", "model"], ascending=[False, True]))


def model_names(state: State, view: View = NOW) -> dict[str, list[str]]:
    """The names that the sources print for each model."""
    printed = dataset_of(state, view).scores[["model", "printed_model"]].drop_duplicates()
    names = defaultdict(list)
    for model, name in printed.itertuples(index=False):
        names[model].append(name)
    return names


def show_model(state: State, name: str, view: View = NOW, domain: str | None = None) -> Record:
    """Its capability, and its counted scores with their places and verdicts, best BHI first.

    A model outside the view's cohort is shown among the field.
    """
    scores = matching_scores(state, view, model=name)
    if scores.empty or not name.strip():
        dataset = dataset_of(state, view)
        raise not_among(
            "model", dataset.models.resolve(name).id if name.strip() else name, dataset.panel.models
        )
    model = scores["model"].mode().iloc[0]
    in_cohort = bool(dataset_of(state, view).scores["model"].eq(model).any())
    if not in_cohort:
        view = replace(view, population=FIELD)
    scores, cells = scores[scores["model"] == model], _cells(state, view)
    own = {cell["benchmark"]: cell for cell in _records(cells[cells["model"] == model])}
    return {
        **_records(scores[["model", "organization", "released", "flag"]].head(1))[0],
        "in_cohort": in_cohort,
        "names": sorted(set(scores["printed_model"])),
        "scores": [
            own[row.benchmark] | row.model_dump(include={"name", "domain", "verdict", "frontier"})
            for row in rank(state, view, domain)
            if row.benchmark in own
        ],
        "sources": credits_for(state.settings, scores["source"]),
        **records_of(_capabilities(state, view).reindex([model]))[0],
    }


def of_domain(state: State, rows: pd.DataFrame, domain: str | None) -> pd.DataFrame:
    """The rows whose `benchmark` is in the domain, if one is given."""
    if domain is None:
        return rows
    facts, wanted = state.catalog.facts, normalise_domain(domain)
    return rows[
        rows["benchmark"].isin([one for one in rows["benchmark"].unique() if facts(one).domain == wanted])
    ]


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

"""The score that counts for each model and benchmark, and one model across benchmarks."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from monitor.benchmarks.scores import matching_scores
from monitor.catalog import normalise_domain
from monitor.ingest.sources import credits_for
from monitor.population import FIELD
from monitor.records import Record, records_of
from monitor.scoring import model_capabilities
from monitor.service import Service
from monitor.state.names import benchmark_catalog, not_among
from monitor.state.ranking import NOW, View, dataset_of, rank
from monitor.state.standings import cells_with_sources

_DAYS_KEPT = 4


def benchmark_cells(service: Service, benchmark: str, view: View = NOW) -> list[Record]:
    """A benchmark's counted scores, best first. `score` is None for a model that always had tools."""
    cells = _cells(service, view)
    return _records(cells[cells["benchmark"] == benchmark].sort_values(["place", "model"]))


def list_models(service: Service, view: View = NOW, domain: str | None = None) -> list[Record]:
    """The models with a counted score, newest first."""
    cells = of_domain(service, _cells(service, view), domain)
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


def model_names(service: Service, view: View = NOW) -> dict[str, list[str]]:
    """The names that the sources print for each model."""
    printed = dataset_of(service, view).scores[["model", "printed_model"]].drop_duplicates()
    names = defaultdict(list)
    for model, name in printed.itertuples(index=False):
        names[model].append(name)
    return names


def show_model(service: Service, name: str, view: View = NOW, domain: str | None = None) -> Record:
    """Its capability, and its counted scores with their places and verdicts, best BHI first.

    A model outside the view's cohort is shown among the field.
    """
    scores = matching_scores(service, view, model=name)
    if scores.empty or not name.strip():
        dataset = dataset_of(service, view)
        raise not_among(
            "model", dataset.models.resolve(name).id if name.strip() else name, dataset.panel.models
        )
    model = scores["model"].mode().iloc[0]
    in_cohort = bool(dataset_of(service, view).scores["model"].eq(model).any())
    if not in_cohort:
        view = replace(view, population=FIELD)
    scores, cells = scores[scores["model"] == model], _cells(service, view)
    own = {cell["benchmark"]: cell for cell in _records(cells[cells["model"] == model])}
    return {
        **_records(scores[["model", "organization", "released", "flag"]].head(1))[0],
        "in_cohort": in_cohort,
        "names": sorted(set(scores["printed_model"])),
        "scores": [
            own[row.benchmark] | row.model_dump(include={"name", "domain", "verdict", "frontier"})
            for row in rank(service, view, domain)
            if row.benchmark in own
        ],
        "sources": credits_for(service.settings, scores["source"]),
        **records_of(_capabilities(service, view).reindex([model]))[0],
    }


def scores_by_then(service: Service, scores: pd.DataFrame, view: View) -> pd.DataFrame:
    """Those of `matching_scores` that the view's `as_of` day already had."""
    if view.as_of is None:
        return scores
    panel = dataset_of(service, view).panel
    pairs = [pd.Index(panel.benchmarks)[panel.benchmark], pd.Index(panel.models)[panel.model]]
    in_panel = pd.Series(panel.since <= view.day.toordinal(), pd.MultiIndex.from_arrays(pairs), object)
    arrived = in_panel.reindex(pd.MultiIndex.from_frame(scores[["benchmark", "model"]])).set_axis(
        scores.index
    )
    # A score that feeds no cell goes by the best date that it has.
    seen = scores["first_seen"].dt.tz_localize(None).dt.floor("D")
    dated = scores["released"].fillna(scores["evaluated"]).fillna(seen) <= pd.Timestamp(view.day)
    return scores[arrived.where(arrived.notna(), dated).astype(bool)]


def of_domain(service: Service, rows: pd.DataFrame, domain: str | None) -> pd.DataFrame:
    """The rows whose `benchmark` is in the domain, if one is given."""
    if domain is None:
        return rows
    facts, wanted = benchmark_catalog(service).facts, normalise_domain(domain)
    return rows[
        rows["benchmark"].isin([one for one in rows["benchmark"].unique() if facts(one).domain == wanted])
    ]


def _cells(service: Service, view: View) -> pd.DataFrame:
    dataset = dataset_of(service, view)

    def placed() -> pd.DataFrame:
        panel = dataset.panel
        cells = cells_with_sources(dataset, panel.until(view.day.toordinal()))
        scores = cells.groupby("benchmark")["score"]
        return cells.assign(
            place=scores.rank(method="min", ascending=False).astype("Int64"),
            models=scores.transform("count"),
            bounded=cells["benchmark"].map(dict(zip(panel.benchmarks, panel.bounded, strict=True))),
        )

    return service.remember("cells", (dataset, view.day), placed, _DAYS_KEPT)


def _capabilities(service: Service, view: View) -> pd.DataFrame:
    dataset, day = dataset_of(service, view), view.day.toordinal()
    return service.remember(
        "capabilities", (dataset, day), lambda: model_capabilities(dataset.panel.until(day)), _DAYS_KEPT
    )


def _records(frame: pd.DataFrame) -> list[Record]:
    return records_of(frame.assign(released=pd.to_datetime(frame["released"]).dt.date))

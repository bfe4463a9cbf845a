"""The one way from observations to a panel, for the store, a file, a data frame and a benchmark's parts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from collectors.rows import Exclusion, ScoreRow
from monitor.catalog import BenchmarkCatalog, ModelCatalog, newer_editions
from monitor.choices import Scope
from monitor.dataset.checkpoints import group_checkpoints
from monitor.dataset.count import count, medians
from monitor.dataset.curves import late_wobble
from monitor.dataset.dates import first_runs, possible_days
from monitor.dataset.decisions import Decided, accepted_in_review
from monitor.dataset.field import mark_public
from monitor.dataset.reasons import Uncounted
from monitor.dataset.resolve import resolve
from monitor.dataset.rules import invalid
from monitor.dataset.written import WrittenBenchmarks, WrittenModels
from monitor.scoring import Edition, Method, Panel, day_numbers


@dataclass(frozen=True, eq=False)
class Dataset:
    # One row per observation. `counted` rows feed the panel, and the others have an `Uncounted` as `reason`.
    # `eligible` rows are valid scores, counted or not. Where counted rows of a cell differ, they have its
    # `median` and the number of `reports`.
    scores: pd.DataFrame
    panel: Panel
    benchmarks: BenchmarkCatalog
    models: ModelCatalog
    method: Method
    revision: int = 0  # Of the store that it was read from.
    cohort: str | None = None  # If it was narrowed to one: its models, and how many were left out.


def build(
    observations: pd.DataFrame,
    benchmarks: BenchmarkCatalog,
    models: ModelCatalog,
    method: Method,
    *,
    imports: Mapping[str, bool] = {},
    decisions: Iterable[Decided] = (),
    scope: Scope = Scope.ALL,
) -> Dataset:
    """`observations` come from `group_checkpoints`. `imports` says which imported sources are public."""
    scores = resolve(mark_public(observations, imports), benchmarks, models)
    scores["accepted"] = accepted_in_review(scores, decisions)
    return _counted(scores, benchmarks, models, method, scope)


def build_from_rows(rows: Iterable[ScoreRow], method: Method) -> Dataset:
    """A dataset of rows that were never stored: names as written, chance 0, ceiling 1, stated dates only."""
    rows = list(rows)
    observations = pd.DataFrame(
        {
            field.name: pd.Series([getattr(row, field.name) for row in rows], dtype=object)
            for field in fields(ScoreRow)
        }
    ).assign(source="file", key="", version="", evaluated=None, first_seen=None, backfilled=True)
    imports = {"file": False}
    observations = group_checkpoints(observations, imports)
    return build(observations, WrittenBenchmarks(), WrittenModels(observations), method, imports=imports)


def build_from_parts(dataset: Dataset, whole: str) -> Dataset:
    """A dataset in which the subjects or subtasks of one benchmark are the benchmarks."""
    parts = dataset.scores[dataset.scores["part_of"] == whole]
    parts = parts.assign(part_of="", exclusion=parts["exclusion"].mask(parts["exclusion"] == Exclusion.PART))
    built = _counted(parts, dataset.benchmarks, dataset.models, dataset.method, Scope.ALL)
    chance = np.full(len(built.panel.benchmarks), dataset.benchmarks.facts(whole).chance or 0.0)
    return replace(built, panel=replace(built.panel, chance=chance, is_cohort=dataset.panel.is_cohort))


def _counted(
    scores: pd.DataFrame, benchmarks: BenchmarkCatalog, models: ModelCatalog, method: Method, scope: Scope
) -> Dataset:
    reason = invalid(scores, benchmarks, scope)
    outranked, cells = count(scores[reason.isna()], method.doubtful_lead)
    scores["eligible"] = reason.isna() & (outranked.reindex(scores.index) != Uncounted.DOUBTFUL)
    scores["reason"] = reason.where(reason.notna(), outranked)
    scores["counted"] = scores["reason"].isna()
    scores[["median", "reports"]] = medians(scores[scores["counted"]]).reindex(scores.index)
    return Dataset(scores, _panel(scores, cells, benchmarks), benchmarks, models, method)


def _panel(scores: pd.DataFrame, cells: pd.DataFrame, catalog: BenchmarkCatalog) -> Panel:
    seen = scores["first_seen"].dt.tz_localize(None).dt.floor("D")
    by_model, by_benchmark = scores.groupby("model"), scores.groupby("benchmark")
    # A model that was there when we first looked may be of any age.
    appeared = seen.groupby(scores["model"]).min().mask(by_model["backfilled"].any())
    entered = by_model["evaluated"].min().fillna(appeared)
    models = by_model[["released", "in_field"]].first().assign(entered=entered)

    known = {benchmark: catalog.facts(benchmark) for benchmark in cells["benchmark"].unique()}
    facts = pd.DataFrame(
        [(one.chance, one.ceiling, one.items, one.released) for one in known.values()],
        index=list(known),
        columns=["chance", "ceiling", "items", "released"],
    ).assign(bounded=by_benchmark["bounded"].first())
    released = possible_days(facts["released"]).fillna(by_benchmark["benchmark_released"].min())

    counted = scores["counted"]
    first_run = first_runs(scores[counted & scores["public"]]).reindex(released.index).where(released.isna())
    first_seen = seen[counted].groupby([scores["benchmark"][counted], scores["model"][counted]]).min()
    cells = cells.join(first_seen.rename("known"), on=["benchmark", "model"]).assign(
        **{str(name): column.to_numpy() for name, column in models.reindex(cells["model"]).items()},
        benchmark_released=released.reindex(cells["benchmark"]).to_numpy(),
        first_run=first_run.reindex(cells["benchmark"]).to_numpy(),
    )
    panel = Panel.from_cells(cells.join(late_wobble(scores), on=["benchmark", "model"]), facts)
    editions = tuple(
        Edition(name, newer.id, newer.released.toordinal() if newer.released else np.nan)
        for name in panel.benchmarks
        for newer in map(catalog.facts, newer_editions(name, catalog.facts))
    )
    twins = tuple((name, twin) for name in panel.benchmarks for twin in catalog.facts(name).twins)
    since = np.fmax(panel.since, day_numbers(cells, "first_run"))
    # Whatever the dates say, a score was out by the day we saw it.
    return replace(panel, since=np.fmin(since, day_numbers(cells, "known")), editions=editions, twins=twins)

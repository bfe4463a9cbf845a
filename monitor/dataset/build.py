"""The one way from observations to a panel, for the store, a file, a data frame and a benchmark's parts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from collectors.rows import Exclusion, ScoreRow
from monitor.catalog import (
    BenchmarkCatalog,
    BenchmarkFacts,
    BenchmarkName,
    ModelCatalog,
    ModelName,
    Release,
    without_setting,
)
from monitor.dataset.checkpoints import group_checkpoints
from monitor.dataset.count import count, medians
from monitor.dataset.curves import late_wobble
from monitor.dataset.dates import days_seen, first_runs, possible_days
from monitor.dataset.editions import editions, notices, with_guesses
from monitor.dataset.exclusions import Decided, accepted_in_review, exclusion_reasons
from monitor.dataset.pictures import hold_unconfirmed
from monitor.dataset.resolve import counted_name, mark_public, model_facts, resolve
from monitor.population import Scope
from monitor.scoring import Method, Panel, day_numbers


@dataclass(frozen=True, eq=False)
class Dataset:
    # One row per observation. `counted` rows feed the panel, and the others have an `Uncounted` as `reason`.
    # `eligible` rows are valid scores, counted or not. Where counted rows of a cell differ, they have its
    # `median` and the number of `reports`. A doubtful row's `doubt` says why.
    scores: pd.DataFrame
    panel: Panel
    benchmarks: BenchmarkCatalog
    models: ModelCatalog
    method: Method
    today: date  # Dates far past it were dropped as impossible.
    revision: int = 0  # Of the store that it was read from.
    cohort: str | None = None  # If it was narrowed to one: its models, and how many were left out.


def build(
    observations: pd.DataFrame,
    benchmarks: BenchmarkCatalog,
    models: ModelCatalog,
    method: Method,
    today: date,
    *,
    imports: Mapping[str, bool] = {},
    decisions: Iterable[Decided] = (),
    scope: Scope = Scope.ALL,
) -> Dataset:
    """`observations` come from `group_checkpoints`. `imports` says which imported sources are public."""
    scores = resolve(mark_public(observations, imports), benchmarks, models, today)
    scores["accepted"] = accepted_in_review(scores, decisions)
    hold_unconfirmed(scores)
    return _counted(scores, with_guesses(benchmarks, scores), models, method, today, scope)


def build_from_rows(rows: Iterable[ScoreRow], method: Method, today: date) -> Dataset:
    """A dataset of rows that were never stored: names as written, chance 0, ceiling 1, stated dates only."""
    rows = list(rows)
    observations = pd.DataFrame(
        {
            field.name: pd.Series([getattr(row, field.name) for row in rows], dtype=object)
            for field in fields(ScoreRow)
        }
    ).assign(source="file", key="", version="", evaluated=None, backfilled=True)
    observations = observations.assign(first_seen=None, seen_from=None)
    imports = {"file": False}
    observations = group_checkpoints(observations, imports)
    benchmarks, models = _BenchmarksAsWritten(), _ModelsAsWritten(observations, today)
    return build(observations, benchmarks, models, method, today, imports=imports)


def build_from_parts(dataset: Dataset, whole: str) -> Dataset:
    """A dataset in which the subjects or subtasks of one benchmark are the benchmarks."""
    parts = dataset.scores[dataset.scores["part_of"] == whole]
    parts = parts.assign(part_of="", exclusion=parts["exclusion"].mask(parts["exclusion"] == Exclusion.PART))
    built = _counted(parts, dataset.benchmarks, dataset.models, dataset.method, dataset.today, Scope.ALL)
    chance = np.full(len(built.panel.benchmarks), dataset.benchmarks.facts(whole).chance or 0.0)
    return replace(built, panel=replace(built.panel, chance=chance, is_cohort=dataset.panel.is_cohort))


def _counted(
    scores: pd.DataFrame,
    benchmarks: BenchmarkCatalog,
    models: ModelCatalog,
    method: Method,
    today: date,
    scope: Scope,
) -> Dataset:
    reason = exclusion_reasons(scores, benchmarks, scope)
    outranked, doubt, cells = count(scores[reason.isna()], benchmarks, method)
    scores["doubt"] = doubt.reindex(scores.index)
    scores["eligible"] = reason.isna() & scores["doubt"].isna()
    scores["reason"] = reason.where(reason.notna(), outranked)
    scores["counted"] = scores["reason"].isna()
    scores[["median", "reports"]] = medians(scores[scores["counted"]]).reindex(scores.index)
    return Dataset(scores, _panel(scores, cells, benchmarks, today), benchmarks, models, method, today)


def _panel(scores: pd.DataFrame, cells: pd.DataFrame, catalog: BenchmarkCatalog, today: date) -> Panel:
    seen = days_seen(scores)
    by_model, by_benchmark = scores.groupby("model"), scores.groupby("benchmark")
    # A model that was there when we first looked may be of any age.
    appeared = seen.groupby(scores["model"]).min().mask(by_model["backfilled"].any())
    models = by_model[["released", "in_field"]].first()
    models = models.assign(run=by_model["evaluated"].min(), appeared=appeared)

    known = {benchmark: catalog.facts(benchmark) for benchmark in cells["benchmark"].unique()}
    facts = pd.DataFrame(
        [(one.chance, one.ceiling, one.items, one.released) for one in known.values()],
        index=list(known),
        columns=["chance", "ceiling", "items", "released"],
    ).assign(bounded=by_benchmark["bounded"].first())
    released = possible_days(facts["released"], today).fillna(by_benchmark["benchmark_released"].min())

    counted = scores["counted"]
    named = possible_days(pd.Series({name: catalog.not_before(name) for name in known}, dtype=object), today)
    bounds = pd.concat([first_runs(scores[counted & scores["public"]]), named])
    earliest = bounds.groupby(level=0).max().reindex(released.index).where(released.isna())
    first_seen = seen[counted].groupby([scores["benchmark"][counted], scores["model"][counted]]).min()
    cells = cells.join(first_seen.rename("known"), on=["benchmark", "model"]).assign(
        **{str(name): column.to_numpy() for name, column in models.reindex(cells["model"]).items()},
        benchmark_released=released.reindex(cells["benchmark"]).to_numpy(),
        earliest=earliest.reindex(cells["benchmark"]).to_numpy(),
    )
    panel = Panel.from_cells(cells.join(late_wobble(scores, catalog), on=["benchmark", "model"]), facts)
    twins = tuple((name, twin) for name in panel.benchmarks for twin in catalog.facts(name).twins)
    since = np.fmax(panel.since, day_numbers(cells, "earliest"))
    # Whatever the dates say, a score was out by the day we saw it.
    panel = replace(panel, since=np.fmin(since, day_numbers(cells, "known")), twins=twins)
    newer = tuple(editions(panel, scores, catalog, today))
    return replace(panel, editions=newer, notices=tuple(notices(panel, catalog.facts)))


class _BenchmarksAsWritten(BenchmarkCatalog):
    """Every name is its own id, and nothing is known of it."""

    def resolve(self, name: str, setting: str = "") -> BenchmarkName:
        return BenchmarkName(name, (without_setting(name) or ("", ""))[1])

    def facts(self, id: str) -> BenchmarkFacts:
        return BenchmarkFacts(id=id, name=id)

    def not_before(self, id: str) -> None:
        return None

    def with_guesses(self, guesses: object) -> Self:
        return self


class _ModelsAsWritten(ModelCatalog):
    """Every name is its own id, with the earliest release that its rows state."""

    def __init__(self, observations: pd.DataFrame, today: date) -> None:
        super().__init__(facts=model_facts(observations))
        released = possible_days(observations["released"], today)
        days = released.groupby(counted_name(observations)).min().dropna()
        self._released = days.dt.date.to_dict()

    def resolve(self, name: str, released: date | None = None, setting: str = "") -> ModelName:
        return ModelName(name, super().resolve(name).variant)

    def release(self, id: str) -> Release:
        return Release(self._released.get(id))

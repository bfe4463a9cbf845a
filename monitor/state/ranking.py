"""The table of all benchmarks, today or as of another day."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal

import pandas as pd

from monitor import clock
from monitor.catalog import normalise_domain
from monitor.choices import Scope
from monitor.dataset import Dataset, membership, of_population, require_enough
from monitor.errors import NotFoundError, UserError
from monitor.population import FIELD, FIELD_NAME, Population
from monitor.scoring import Forecaster, Method, day_digests
from monitor.service import Service
from monitor.state.cohorts import cohort_past, cohort_standings, stored_cohort_standings
from monitor.state.freshness import evidence_revision, last_refresh, release_digest
from monitor.state.loading import current_dataset, load_dataset
from monitor.state.names import benchmark_catalog, find_benchmark
from monitor.state.past_cases import resumed_forecaster
from monitor.state.standings import (
    Standing,
    assessed,
    last_conditions,
    reconstructed,
    scoring_day,
    standings,
    stored_standings,
)
from monitor.store import events, snapshots

Window = int | Literal["all"]

_LONGEST_WINDOW = 100_000
_VIEWS_KEPT, _DATASETS_KEPT = 16, 2


@dataclass(frozen=True)
class View:
    """The day, window, evidence and population of a question. The default is the last refresh."""

    as_of: date | None = None
    known_at: datetime | None = None
    window: Window | None = None
    evidence: Scope = Scope.ALL
    population: Population = FIELD

    @property
    def day(self) -> date:
        """The day asked for, but no later than today."""
        return min(filter(None, (self.as_of, self.known_at and self.known_at.date(), clock.today())))

    @property
    def has_usual_scores(self) -> bool:
        """Whether it rests on all scores and the usual window, as whatever the refreshes stored does."""
        return self.known_at is None and self.window is None and self.evidence == Scope.ALL


NOW = View()


def parse_window(text: str, option: str) -> Window:
    text = text.strip().lower()
    if text == "all":
        return "all"
    if text.isdecimal() and len(text) < 10 and 0 < int(text) <= _LONGEST_WINDOW:
        return int(text)
    raise UserError(f"{option} needs a number of days from 1 to {_LONGEST_WINDOW}, or `all`, not {text!r}.")


def with_window(method: Method, window: Window | None) -> Method:
    return method if window is None else replace(method, window_days=None if window == "all" else window)


def dataset_of(service: Service, view: View) -> Dataset:
    """The scores of the view's population. A cohort with too few models is an error."""
    whole, population = _whole_dataset(service, view), service.settings.population(view.population)
    if not population.is_cohort:
        return whole
    return service.remember(
        "cohort", (whole, population), lambda: of_population(whole, population), _DATASETS_KEPT
    )


def rank(service: Service, view: View = NOW, domain: str | None = None) -> list[Standing]:
    """The standings in this view, best BHI first. Callers must not alter them: they are shared."""
    last, population = last_refresh(service), service.settings.population(view.population)
    view, rows = replace(view, population=population), None
    if view == View(population=population) and population.name:
        rows = stored(service).get(population.name)
    if rows is None:
        rows = service.remember(
            "standings of a view", (last and last.id, view), lambda: _computed(service, view), _VIEWS_KEPT
        )
    return [row for row in rows if row.domain == normalise_domain(domain)] if domain else rows


def in_domain(service: Service, view: View, domain: str | None) -> list[Standing]:
    """`rank`, with an error that lists the domains if this one has no benchmark."""
    rows = rank(service, view, domain)
    if domain and not rows:
        domains = ", ".join(sorted({row.domain for row in rank(service, view) if row.domain})) or "none"
        raise NotFoundError(f"No benchmark is in the domain {domain!r}. The domains are: {domains}.")
    return rows


def stored(service: Service) -> dict[str, list[Standing]]:
    """The last refresh's standings of the field and of each saved cohort, by name."""

    def read() -> dict[str, list[Standing]]:
        with service.store.read() as transaction:
            return {FIELD_NAME: stored_standings(transaction)} | stored_cohort_standings(transaction)

    last = last_refresh(service)
    return service.remember("standings", last and last.id, read)


def find_standing(service: Service, name: str, view: View = NOW) -> Standing:
    by_id = {standing.benchmark: standing for standing in rank(service, view)}
    if name in by_id:
        return by_id[name]
    population = service.settings.population(view.population)
    known = {*by_id, *(row.benchmark for row in rank(service))}
    found = find_benchmark(benchmark_catalog(service), name, known)
    if found not in by_id:
        kind = "counted" if view.evidence == Scope.ALL else view.evidence
        when = f" as of {view.day}" if view.as_of or view.known_at else ""
        raise NotFoundError(f"There is no {kind} score on {found} for {population}{when}.")
    return by_id[found]


def computed_past(service: Service, view: View, day: date) -> pd.DataFrame:
    """The reconstructed history, up to the day, of a view for which the store has none."""
    source = dataset_of(service, view)
    dataset = replace(source, method=with_window(source.method, view.window))

    def compute() -> pd.DataFrame:
        if dataset.panel.is_cohort:
            return cohort_past(dataset, day)
        return reconstructed(dataset, day, Forecaster(dataset.panel, dataset.method))

    return service.remember("past of a view", (source, view.window, day), compute, _DATASETS_KEPT)


def _whole_dataset(service: Service, view: View) -> Dataset:
    if view.known_at is None and view.evidence == Scope.ALL:
        return current_dataset(service)
    version = evidence_revision(service), view.known_at, view.evidence
    return service.remember(
        "dataset of a view",
        version,
        lambda: load_dataset(service, view.known_at, view.evidence),
        _DATASETS_KEPT,
    )


def _computed(service: Service, view: View) -> list[Standing]:
    dataset = _whole_dataset(service, view)
    dataset = replace(dataset, method=with_window(dataset.method, view.window))
    day = view.day if view.as_of or view.known_at else scoring_day(dataset, view.day)
    if view.population.is_cohort:
        cohort = membership(dataset, view.population)
        require_enough(dataset, cohort)
        return cohort_standings(service, dataset, cohort, day)
    previous = _stored_conditions(service, view)
    digests = day_digests(dataset.panel, dataset.method, day.toordinal(), release_digest())

    def score() -> pd.DataFrame:
        held = last_conditions(computed_past(service, view, day)) if previous is None else previous
        with service.store.read() as transaction:
            forecaster = resumed_forecaster(transaction, dataset, digests)
        return assessed(dataset, day, held, forecaster)

    # New scores seldom reach into the past, so a past day's figures outlive most refreshes.
    inputs = day, digests, previous
    return standings(service, dataset, service.remember("figures of a day", inputs, score, _VIEWS_KEPT), day)


def _stored_conditions(service: Service, view: View) -> dict[str, frozenset[str]] | None:
    """The conditions that held in this view, whose margins then apply; None if they were not kept."""
    if view.evidence != Scope.ALL or (view.as_of and view.known_at):
        return None
    with service.store.read() as transaction:
        if view.as_of and view.as_of < clock.today():
            return snapshots.conditions_on(transaction, view.as_of)
        if snapshots.last_refresh(transaction, by=view.known_at) is None:
            return None
        return events.holding(transaction, "benchmark", view.known_at)

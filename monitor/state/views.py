"""The scores and standings of a view: today's field, or another day, window, evidence or population."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from math import inf
from typing import Literal

import pandas as pd

from monitor import clock
from monitor.analysis.reported import Reported
from monitor.catalog import BenchmarkCatalog, newer_editions, normalise_domain
from monitor.dataset import Dataset, days_seen, of_population
from monitor.errors import NotFoundError, errors_about
from monitor.population import FIELD, Population, Scope
from monitor.scoring import Forecaster, Method, PastDays
from monitor.state.current import State, per_state
from monitor.state.history import history_of
from monitor.state.loading import find_benchmark, load_dataset
from monitor.state.standings import Standing, assessed, reconstructed, scoring_day, standings, unscored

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


def settled(state: State, view: View) -> View:
    """The view with the population that it means under these settings."""
    return replace(view, population=state.settings.population(view.population))


def parse_window(text: str) -> Window:
    text = text.strip().lower()
    if text == "all":
        return "all"
    if text.isdecimal() and len(text) < 10 and 0 < int(text) <= _LONGEST_WINDOW:
        return int(text)
    raise ValueError(f"it needs a number of days from 1 to {_LONGEST_WINDOW}, or `all`, not {text!r}")


def with_window(method: Method, window: Window | None) -> Method:
    return method if window is None else replace(method, window_days=None if window == "all" else window)


def dataset_of(state: State, view: View) -> Dataset:
    """The scores of the view's population. A cohort with too few models is an error."""
    whole, population = state.dataset, settled(state, view).population
    if view.known_at or view.evidence != Scope.ALL:
        whole = _other_evidence(state, view.known_at, view.evidence)
    return _cohort(state, whole, population) if population.is_cohort else whole


@per_state(_DATASETS_KEPT)
def _other_evidence(state: State, known_at: datetime | None, evidence: Scope) -> Dataset:
    return load_dataset(state.store, state.settings, known_at, evidence)


@per_state(_DATASETS_KEPT)
def _cohort(_: State, whole: Dataset, population: Population) -> Dataset:
    return of_population(whole, population)


def catalog_of(state: State, view: View) -> BenchmarkCatalog:
    """With what the sources had said of their benchmarks by the view's `known_at`."""
    return dataset_of(state, view).benchmarks if view.known_at else state.catalog


def rank(state: State, view: View = NOW, domain: str | None = None) -> list[Standing]:
    """The standings in this view, best BHI first. Callers must not alter them."""
    view = settled(state, view)
    rows = (
        state.standings.get(view.population.name or "") if view == View(population=view.population) else None
    )
    if rows is None:
        rows = _computed(state, view)
    return [row for row in rows if row.domain == normalise_domain(domain)] if domain else rows


def in_domain(state: State, view: View, domain: str | None) -> list[Standing]:
    """`rank`, with an error that lists the domains if this one has no benchmark."""
    if why := no_such_domain(state, view, domain):
        raise NotFoundError(why, "domain")
    return rank(state, view, domain)


def no_such_domain(state: State, view: View, domain: str | None) -> str | None:
    """What to say if a domain is given and has no benchmark."""
    if not domain or rank(state, view, domain):
        return None
    domains = ", ".join(sorted({row.domain for row in rank(state, view) if row.domain})) or "none"
    return f"No benchmark is in the domain {domain!r}. The domains are: {domains}."


def cohort_in_words(state: State, view: View) -> str:
    """Which models the view is about, and how many were left out. Empty for the field."""
    rows = rank(state, view) if settled(state, view).population.is_cohort else []
    return (rows[0].background.population or "") if rows else ""


@per_state(most=4)
def reported_now(state: State, view: View) -> Reported:
    return Reported.of(dataset_of(state, view), view.day)


@errors_about("benchmark")
def find_standing(state: State, name: str, view: View = NOW, *, or_unscored: bool = False) -> Standing:
    """With `or_unscored`, one that is `described` but has no counted score has a standing too."""
    by_id = {standing.benchmark: standing for standing in rank(state, view)}
    if name in by_id:
        return by_id[name]
    scored, catalog = {*by_id, *(row.benchmark for row in rank(state))}, catalog_of(state, view)
    awaited = described(state, catalog) - scored if or_unscored and name.strip() else set()
    if awaited and (named := catalog.resolve(name).id) in awaited and is_out(state, named, view):
        newer = [one for one in newer_editions(named, catalog.facts) if is_out(state, one, view)]
        row = unscored(catalog, named, newer[-1] if newer else None, view.day, state.watch_list(catalog))
        if alike := catalog.suggest(name, by_id):
            row.background.remarks.append(f"With scores and a similar name: {', '.join(alike)}.")
        return row
    found = find_benchmark(state.catalog, name, scored, offered=by_id)
    if found not in by_id:
        kind = "counted" if view.evidence == Scope.ALL else view.evidence
        when = f" as of {view.day}" if view.as_of or view.known_at else ""
        population = settled(state, view).population
        raise NotFoundError(f"There is no {kind} score on {found} for {population}{when}.")
    return by_id[found]


def described(state: State, catalog: BenchmarkCatalog) -> set[str]:
    """The benchmarks that one may ask about even if they have no counted score."""
    guessed = (id_ for one in catalog.edition_guesses for id_ in (one.older, one.newer))
    return {*catalog.heard, *guessed, *state.watch_list(catalog).benchmarks}


def is_out(state: State, benchmark: str, view: View) -> bool:
    """Whether it had come out by the view's day. On a past day, that takes a date."""
    catalog = catalog_of(state, view)
    if catalog.facts(benchmark).released or not view.as_of:
        return _may_be_out(catalog, benchmark, view.day)
    panel = dataset_of(state, replace(view, population=FIELD)).panel
    days = [one.released for one in panel.editions if one.id == benchmark] or [
        panel.first_scores().get(benchmark, inf),
        *(one.day.toordinal() for one in catalog.mentions.get(benchmark, ())),
    ]
    return min(days) <= view.day.toordinal()


def _may_be_out(catalog: BenchmarkCatalog, benchmark: str, day: date) -> bool:
    return (catalog.not_before(benchmark) or day) <= day


def scores_by_then(state: State, scores: pd.DataFrame, view: View) -> pd.DataFrame:
    """Those rows of the view's `Dataset.scores` that its `as_of` day already had."""
    if view.as_of is None:
        return scores
    dataset = dataset_of(state, view)
    panel, named = dataset.panel, {*scores["benchmark"], *scores["part_of"]} - {""}
    pairs = [pd.Index(panel.benchmarks)[panel.benchmark], pd.Index(panel.models)[panel.model]]
    in_panel = pd.Series(panel.since <= view.day.toordinal(), pd.MultiIndex.from_arrays(pairs), object)
    cells = pd.MultiIndex.from_frame(scores[["benchmark", "model"]])
    arrived = in_panel.reindex(cells).set_axis(scores.index)
    # A score that feeds no cell goes by the best date that it has.
    dated = scores["released"].fillna(scores["evaluated"]).fillna(days_seen(scores)) <= pd.Timestamp(view.day)
    later = [name for name in named if not _may_be_out(dataset.benchmarks, name, view.day)]
    dated &= ~(scores["benchmark"].isin(later) | scores["part_of"].isin(later))
    return scores[arrived.where(arrived.notna(), dated).astype(bool)]


def computed_past(state: State, view: View, day: date) -> pd.DataFrame:
    """The reconstructed history, up to the day, of a view for which the store has none."""
    return _past(state, dataset_of(state, view), view.window, day)


@per_state(_DATASETS_KEPT)
def _past(state: State, dataset: Dataset, window: Window | None, day: date) -> pd.DataFrame:
    method = with_window(dataset.method, window)
    return reconstructed(replace(dataset, method=method), day, _forecaster(state, dataset))


def computed_index(state: State, view: View, day: date) -> pd.DataFrame:
    """`computed_past` with only BHI and its axes, which cost far less than forecasts and verdicts."""
    return _past_index(state, dataset_of(state, view), view.window, day)


@per_state(_DATASETS_KEPT)
def _past_index(state: State, dataset: Dataset, window: Window | None, day: date) -> pd.DataFrame:
    table = past_days(state, dataset, window, day).index_table()
    return table.assign(day=table["day"].map(date.fromordinal))


def past_days(state: State, dataset: Dataset, window: Window | None, day: date) -> PastDays:
    method = with_window(dataset.method, window)
    return PastDays(dataset.panel, method, day.toordinal(), _forecaster(state, dataset))


@per_state(_DATASETS_KEPT)
def _forecaster(_: State, dataset: Dataset) -> Forecaster:
    """Its fits depend on neither the day, the window nor the margins, so all such views share them."""
    return Forecaster(dataset.panel, dataset.method)


@per_state(_VIEWS_KEPT)
def _computed(state: State, view: View) -> list[Standing]:
    whole = dataset_of(state, replace(view, population=FIELD))
    day = view.day if view.as_of or view.known_at else scoring_day(whole, view.day)
    scores = dataset_of(state, view)
    dataset = replace(scores, method=with_window(scores.method, view.window))
    if view.population.is_cohort:
        table = assessed(dataset, day, {}, _forecaster(state, scores))
    else:
        past = history_of(state, scores, day)  # No verdict depends on the window.
        table = assessed(dataset, day, past.conditions, past.forecaster)
    return standings(dataset, table, day, state.watch_list(dataset.benchmarks))

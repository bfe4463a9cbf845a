"""The Python interface: data frames in, data frames out."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from typing import Literal, TypedDict, Unpack

import pandas as pd

from collectors.rows import SourceError
from collectors.tables.options import ReadOptions, Scale
from collectors.tables.scores import read_frame
from monitor import clock
from monitor.benchmarks.changes import changes as stored_changes
from monitor.benchmarks.history import history as stored_history
from monitor.benchmarks.scores import matching_scores, score_records
from monitor.choices import Basis, Every, Scope
from monitor.dataset import of_population
from monitor.errors import UserError
from monitor.population import DEFAULT, Population, parse_params
from monitor.records import plain
from monitor.refresh.rescore import ensure_fresh
from monitor.scoring import COLUMNS, HORIZONS, QUANTILES, Method, field_at
from monitor.service import Service, open_service
from monitor.settings import load_settings
from monitor.state.standings import Standing
from monitor.state.table_file import dataset_of_rows, rank_panel
from monitor.state.views import View, Window, in_domain, parse_window, with_window

__all__ = ["UserError", "changes", "forecast", "history", "rank", "ranking", "scores"]

_FORECAST_FIGURES = (*QUANTILES, "p_saturated")


class Models(TypedDict, total=False):
    """The keywords that choose a cohort, as the options of the same names do."""

    params: str | tuple[float, float] | None
    open: bool
    own: bool
    cohort: str | None


def rank(
    scores: pd.DataFrame,
    *,
    window: Window | None = None,
    as_of: date | str | None = None,
    scale: Scale | None = None,
    **models: Unpack[Models],
) -> pd.DataFrame:
    """BHI, verdict and forecast of each benchmark in a long or wide table, as `bhi rank --file` gives them.

    Cells that cannot be read are left out with a warning. Uses no store or catalogue, and the settings only
    to look up a `cohort`.
    """
    try:
        batch = read_frame(scores, ReadOptions(scale=scale))
    except SourceError as error:
        raise UserError(str(error)) from None
    if batch.rejects:
        first = batch.rejects[0]
        warnings.warn(
            f"Left out {len(batch.rejects)} cells. The first, {first.where}: {first.reason}", stacklevel=2
        )
    method, population = with_window(Method(), _window(window)), _population(**models)
    if population.name is not None:
        population = load_settings().population(population)
    panel = of_population(dataset_of_rows(batch.rows, method), population).panel
    return pd.DataFrame(plain(rank_panel(panel, method, _day(as_of, "as_of"))), columns=COLUMNS)


def forecast(
    scores: pd.DataFrame,
    *,
    as_of: date | str | None = None,
    scale: Scale | None = None,
    **models: Unpack[Models],
) -> pd.DataFrame:
    """One row per benchmark and horizon. Where the figures are NaN, `declined` says why."""
    rows = [
        (
            row["benchmark"],
            days,
            *(row[field_at(name, days)] for name in _FORECAST_FIGURES),
            row["forecast_declined"],
        )
        for _, row in rank(scores, as_of=as_of, scale=scale, **models).iterrows()
        for days in HORIZONS
    ]
    forecasts = pd.DataFrame(rows, columns=["benchmark", "days", *_FORECAST_FIGURES, "declined"])
    return forecasts.astype(dict.fromkeys(_FORECAST_FIGURES, "float64"))


def ranking(
    *,
    domain: str | None = None,
    window: Window | None = None,
    as_of: date | str | None = None,
    evidence: Literal["all", "public", "reported", "independent"] = "all",
    **models: Unpack[Models],
) -> pd.DataFrame:
    """What `bhi rank` gives, from the store."""
    view = View(_day(as_of, "as_of"), None, _window(window), Scope(evidence), _population(**models))
    with _store() as service:
        return pd.DataFrame(plain(in_domain(service, view, domain)), columns=list(Standing.model_fields))


def history(
    benchmarks: str | Sequence[str] = (),
    *,
    domain: str | None = None,
    start: date | str | None = None,
    end: date | str | None = None,
    basis: Literal["recorded", "reconstructed"] | None = None,
    every: Literal["day", "week", "month"] = "day",
    **models: Unpack[Models],
) -> pd.DataFrame:
    """What `bhi history` gives, from the store."""
    with _store() as service:
        rows = stored_history(
            service,
            [benchmarks] if isinstance(benchmarks, str) else benchmarks,
            domain=domain,
            view=View(population=_population(**models)),
            start=_day(start, "start"),
            end=_day(end, "end"),
            basis=Basis(basis) if basis else None,
            every=Every(every),
        )
    frame = pd.DataFrame(plain(rows), columns=["date", "basis", "name", "domain", *COLUMNS])
    return frame.assign(date=pd.to_datetime(frame["date"]))


def scores(
    *,
    benchmark: str | None = None,
    model: str | None = None,
    source: str | None = None,
    **models: Unpack[Models],
) -> pd.DataFrame:
    """What `bhi scores` gives, from the store. A default cohort does not narrow it."""
    population = _population(**models)
    view = View() if population == DEFAULT else View(population=population)
    with _store() as service:
        found = matching_scores(service, view, benchmark=benchmark, model=model, source=source)
    return pd.DataFrame(score_records(found))


def changes(
    benchmark: str | None = None, *, since: date | str | None = None, until: date | str | None = None
) -> pd.DataFrame:
    """What `bhi changes` gives, from the store."""
    with _store() as service:
        rows = stored_changes(service, benchmark, _moment(since, "since"), _moment(until, "until"))
    return pd.DataFrame(plain(rows))


@contextmanager
def _store() -> Iterator[Service]:
    """The store that BHI_HOME or BHI_DATABASE_URL names, rescored if that is due."""
    service = open_service()
    try:
        ensure_fresh(service)
        yield service.state()
    finally:
        service.store.close()


def _population(
    params: str | tuple[float, float] | None = None,
    open: bool = False,
    own: bool = False,
    cohort: str | None = None,
) -> Population:
    text = params if isinstance(params, str | None) else "..".join(f"{end:f}" for end in params)
    return Population(cohort, None if text is None else parse_params(text, "params"), open, own)


def _window(window: Window | None) -> Window | None:
    return None if window is None else parse_window(str(window), "window")


def _day(day: date | str | None, name: str) -> date | None:
    return None if day is None else clock.parse_day(day if isinstance(day, str) else f"{day:%Y-%m-%d}", name)


def _moment(moment: date | str | None, name: str) -> datetime | None:
    return None if moment is None else clock.parse_moment(str(moment), name)

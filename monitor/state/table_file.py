"""Scoring a table on its own: no store and no catalogue, names as written, chance 0 and ceiling 1."""

from collections.abc import Iterable
from datetime import date

from collectors.rows import ScoreRow
from monitor import clock
from monitor.dataset import Dataset, build_from_rows
from monitor.ingest.reconcile import keep_last
from monitor.records import figures_of, with_dates
from monitor.scoring import Forecaster, Method, Panel, assess
from monitor.state.standings import FiguresWithNotices


def dataset_of_rows(rows: Iterable[ScoreRow], method: Method) -> Dataset:
    return build_from_rows(keep_last(rows).values(), method, clock.today())


def rank_panel(panel: Panel, method: Method, as_of: date | None = None) -> list[FiguresWithNotices]:
    """Without `as_of`, today is the file's newest release, so every row counts."""
    day = as_of.toordinal() if as_of else int(panel.since.max(initial=date.min.toordinal()))
    table = assess(panel, method, day, forecaster=Forecaster(panel, method), intervals=True)
    return [FiguresWithNotices(**dict(row)) for row in figures_of(with_dates(table))]

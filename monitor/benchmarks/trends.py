"""The last year of every benchmark at a glance: its index, and the days on which its verdict changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

from monitor.benchmarks.notices import has_undated_edition
from monitor.records import Record, plain, records_of
from monitor.scoring import PastDays
from monitor.state.current import State, per_state
from monitor.state.views import View, computed_past, dataset_of, past_days, rank, settled
from monitor.store import snapshots
from monitor.store.snapshots import Basis

_STEP_DAYS, _STEPS = 14, 26
_LATEST_TURNS = 6
_VIEWS_KEPT = 16


@dataclass(frozen=True)
class Trends:
    index: dict[str, list[float | None]]  # BHI every fortnight, oldest first.
    turns: Iterable[Record]  # Newest first: `benchmark`, `day`, `before`, `verdict` and `basis`.


@dataclass(frozen=True)
class _CohortTurns:
    """Scored backwards while they are read, so the newest few cost far less than the year."""

    past: PastDays
    start: date

    def __iter__(self) -> Iterator[Record]:
        for change in self.past.verdict_changes(self.start.toordinal()):
            day = date.fromordinal(change.day)
            yield plain(change._asdict() | {"day": day, "basis": Basis.RECONSTRUCTED})


def trends(state: State, view: View) -> Trends:
    """Over the year up to the view's day."""
    return _trends(state, settled(state, view))


@per_state(_VIEWS_KEPT)
def latest_turns(state: State, view: View, domain: str | None) -> list[Record]:
    """The newest few turns that gave a judged benchmark the verdict that it has now."""
    rows = rank(state, view, domain)
    verdicts = {row.benchmark: row.verdict for row in rows if row.advice != "unjudged"}
    # Reconstruction has no day for undated scores or editions, and takes a late one.
    first_looks = {str(date.fromordinal(day)) for day in dataset_of(state, view).panel.first_looks()}
    undated = {row.benchmark for row in rows if has_undated_edition(row, state.catalog)}
    latest = []
    for turn in trends(state, view).turns:
        is_guess = str(turn["day"]) in first_looks or turn["benchmark"] in undated
        if verdicts.pop(turn["benchmark"], None) == turn["verdict"] and not (
            is_guess and turn["basis"] == Basis.RECONSTRUCTED
        ):
            latest.append(turn)
        if len(latest) == _LATEST_TURNS:
            break
    return latest


@per_state(_VIEWS_KEPT)
def _trends(state: State, view: View) -> Trends:
    days = [view.day - timedelta(_STEP_DAYS * step) for step in range(_STEPS, -1, -1)]
    if view.population.is_cohort:
        return _of_cohort(state, view, days)
    parts = [
        part.assign(basis=basis) for basis, part in _past(state, view, days[0]).items() if not part.empty
    ]
    if not parts:
        return Trends({}, [])
    rows = pd.concat(parts, ignore_index=True).sort_values("day")
    # A row without an index has to end the one before it, so it cannot stay empty while gaps are filled.
    grid = rows.assign(bhi=rows["bhi"].astype(float).fillna(-1)).pivot_table("bhi", "day", "benchmark")
    grid = grid.ffill().reindex(days, method="ffill")
    # The two bases rest on different knowledge, so a difference where they meet is no change.
    rows["before"] = rows.groupby(["benchmark", "basis"])["verdict"].shift()
    turns = rows[rows["before"].notna() & (rows["before"] != rows["verdict"]) & (rows["day"] >= days[0])]
    return Trends(
        plain(grid.where(grid >= 0).to_dict("list")),
        records_of(turns[["benchmark", "day", "before", "verdict", "basis"]].iloc[::-1]),
    )


def _of_cohort(state: State, view: View, days: list[date]) -> Trends:
    dataset = dataset_of(state, view)
    past = past_days(state, dataset, view.window, view.day)
    scored = {day: past.index(day.toordinal()).bhi for day in days if day.toordinal() >= past.days[0]}
    grid = pd.DataFrame(scored, index=dataset.panel.benchmarks).T.reindex(days)
    return Trends(plain(grid.to_dict("list")), _CohortTurns(past, days[0]))


def _past(state: State, view: View, start: date) -> dict[Basis, pd.DataFrame]:
    """The field's is joined as `history` joins it. Any other view's is reconstructed."""
    if not view.has_usual_scores:
        return {
            Basis.RECONSTRUCTED: computed_past(state, view, view.day)[["benchmark", "day", "bhi", "verdict"]]
        }
    with state.store.read() as transaction:
        join = snapshots.first_recorded_day(transaction) or date.max
        parts = {Basis.RECORDED: snapshots.index_and_verdict(transaction, Basis.RECORDED, start, view.day)}
        if start < join:  # A reconstructed row stands until the next, however old it is.
            end = min(view.day, join - timedelta(1))
            parts[Basis.RECONSTRUCTED] = snapshots.index_and_verdict(
                transaction, Basis.RECONSTRUCTED, date.min, end
            )
    return parts

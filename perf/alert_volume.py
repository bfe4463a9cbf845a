"""How many alerts a default install would have had: `python -m perf.alert_volume`.

Replays the reconstructed history of the store in BHI_HOME day by day. Run `bhi collect` first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from monitor.alerts.health import OwnHealth
from monitor.conditions import ALERTS, HEALTH_DROPPED
from monitor.records import records_of
from monitor.scoring import with_dates
from monitor.scoring.forecast.forecaster import Forecaster
from monitor.scoring.history import reconstruct
from monitor.service import Service, open_service
from monitor.settings import ThresholdSettings
from monitor.state.loading import load_dataset


class Change(NamedTuple):
    day: date
    benchmark: str
    condition: str
    started: bool
    heard: bool  # It starts on a watched benchmark, and no worse alert inhibits it.


def history_of(service: Service) -> pd.DataFrame:
    dataset = load_dataset(service.store, service.settings)
    last = int(dataset.panel.since.max())
    return with_dates(
        reconstruct(dataset.panel, dataset.method, last, Forecaster(dataset.panel, dataset.method))
    )


def replay(history: pd.DataFrame) -> Iterator[Change]:
    """Every start and end, for a service that ran from the first day."""
    health, drop = OwnHealth(history), ThresholdSettings().health_drop
    arriving = defaultdict(list)
    for row in records_of(history[["benchmark", "day", "conditions", "bhi", "progress"]]):
        arriving[date.fromisoformat(row["day"])].append(row)
    rows: dict[str, dict[str, Any]] = {}
    ranked: dict[str, date] = {}
    changed: dict[str, date] = {}
    held: dict[str, set[str]] = defaultdict(set)
    for day in pd.date_range(min(arriving), max(arriving)).date:
        rows |= {row["benchmark"]: row for row in arriving.get(day, ())}
        for name, row in rows.items():
            now = set(row["conditions"].split(",")) - {""}
            watched, holds = not now & {"dormant", "insufficient"}, HEALTH_DROPPED in held[name]
            if row["bhi"] is not None:
                ranked.setdefault(name, day)
            is_judged = name in ranked and row["progress"] is not None and "dormant" not in now
            if is_judged and health.dropped(
                name, day, first_seen=ranked[name], drop=drop, changed=changed.get(name), holds=holds
            ):
                now.add(HEALTH_DROPPED)
            if holds != (HEALTH_DROPPED in now):
                changed[name] = day
            for condition in sorted(now ^ held[name]):
                heard = watched and condition in now & ALERTS.keys() and not ALERTS[condition].outranked(now)
                yield Change(day, name, condition, condition in now, heard)
            held[name] = now


def flaps(changes: list[Change]) -> list[tuple[str, str, date, date]]:
    """Conditions that start, end and start again within 30 days."""
    starts = defaultdict(list)
    for change in changes:
        if change.started:
            starts[change.benchmark, change.condition].append(change.day)
    return [
        (*key, first, second)
        for key, days in starts.items()
        for first, second in pairwise(days)
        if second - first <= timedelta(30)
    ]


def main() -> None:
    history = history_of(open_service())
    changes = list(replay(history))
    newest = history["newest_release"].dropna().max()
    print(f"{history['benchmark'].nunique()} benchmarks. The newest model came out on {newest}.")
    print(f"Starts and ends: {len(changes)}. Started again within 30 days: {flaps(changes) or 'none'}")
    for year in range(newest.year - 2, newest.year + 1):
        heard = [change for change in changes if change.heard and change.day.year == year]
        months = range(1, (newest.month if year == newest.year else 12) + 1)
        monthly = [sum(change.day.month == month for change in heard) for month in months]
        print(f"{year}: {sum(monthly) / len(months):.1f} alerts a month {monthly}")
        for condition, count in Counter(change.condition for change in heard).most_common():
            print(f"  {ALERTS[condition].name}: {count}")


if __name__ == "__main__":
    main()

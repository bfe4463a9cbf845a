"""The store's announcements, and the uptake of its benchmarks."""

from dataclasses import dataclass
from datetime import date, datetime

from monitor.dataset import Dataset
from monitor.rising.uptake import RisingRule, Uptake, Uptakes
from monitor.state.current import State
from monitor.store import sources
from monitor.wording import listed

_APPEARED = {"release": "Released on", "announcement": "Announced on", "score": "First seen on"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Announced:
    """A lead. Nobody has checked it."""

    name: str
    day: date
    title: str
    url: str
    source: str
    benchmark: str | None  # Set once a benchmark of this name has a score.


def announced(state: State, dataset: Dataset, day: date, known_at: datetime | None = None) -> list[Announced]:
    """Newest first."""
    with state.store.read() as transaction:
        kept = sources.announcements(transaction, day, known_at)
    panel = dataset.panel.until(day.toordinal())
    scored = {panel.benchmarks[place] for place in set(panel.benchmark.tolist())}
    ids = (dataset.benchmarks.resolve(one.name).id for one in kept)
    return [
        Announced(**one.model_dump(exclude={"seen_at"}), benchmark=id if id in scored else None)
        for one, id in zip(kept, ids, strict=True)
    ]


def uptakes(state: State, dataset: Dataset, leads: list[Announced], day: date) -> Uptakes:
    """`leads` come from `announced`."""
    watch = state.settings.watch
    earliest = {one.benchmark: one.day for one in leads if one.benchmark}
    rule = RisingRule(watch.rising_days, watch.rising_publishers)
    return Uptakes(dataset.scores, dataset.benchmarks, earliest, rule, day)


def uptake_sentence(uptake: Uptake) -> str:
    takers = [one.publisher for one in uptake.adoptions]
    stopped = [one.publisher for one in uptake.adoptions if one.stopped]
    parts = [
        f"{_APPEARED[uptake.first_seen_by]} {uptake.first_seen}.",
        f"It may be older. {uptake.age_doubt}" if uptake.age_doubt else "",
        f"Reported by {listed(takers)}." if takers else "No publisher is known to report it.",
        f"The later reports that we hold from {listed(stopped)} leave it out." if stopped else "",
    ]
    return " ".join(filter(None, parts))

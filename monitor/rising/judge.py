"""Which rising benchmarks raise an alert: those that joined the list lately, while the alert was on."""

from collections.abc import Mapping, Sequence
from datetime import date

from monitor.conditions import ADVICE
from monitor.dataset import Dataset
from monitor.records import Record
from monitor.rising.listing import announced, uptake_sentence, uptakes
from monitor.rising.uptake import Uptake
from monitor.state.current import State
from monitor.state.standings import Standing
from monitor.store import Transaction, notes

_JOINED = "rising since"
_ALERT_DAYS = 30
_NEWS_DAYS = 180  # A source that is read for the first time can bring a rise of long ago.


def rising_now(state: State, dataset: Dataset, today: date) -> list[Uptake] | None:
    """None while the alert is off, or there is nothing to judge."""
    if not state.settings.watch.rising or not dataset.panel.benchmarks:
        return None
    return uptakes(state, dataset, announced(state, dataset, today), today).rising()


def rising_alerts(
    transaction: Transaction, rising: Sequence[Uptake] | None, standings: Sequence[Standing], today: date
) -> dict[str, Record]:
    """The evidence of each alert that holds, by benchmark. It notes when each one joined the list."""
    before: Mapping[str, str] | None = notes.read_note(transaction, _JOINED, {}).get("days")
    if rising is None:
        if before is not None:
            notes.write_note(transaction, _JOINED, {})
        return {}
    joined = dict(before or {})
    for one in rising:
        is_news = before is not None and (today - (one.listed_on or today)).days <= _NEWS_DAYS
        joined.setdefault(one.benchmark, str(today if is_news else date.min))
    notes.write_note(transaction, _JOINED, {"days": joined})
    usable = {row.benchmark for row in standings if ADVICE[row.verdict] != "retire"}
    return {
        one.benchmark: {"uptake": uptake_sentence(one), "publishers": one.publishers}
        for one in rising
        if one.benchmark in usable and (today - date.fromisoformat(joined[one.benchmark])).days < _ALERT_DAYS
    }

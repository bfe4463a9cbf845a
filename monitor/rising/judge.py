"""Which rising benchmarks raise an alert: those that joined the list lately, while the alert was on."""

from collections.abc import Mapping, Sequence
from datetime import date

from monitor.alerts.recording import Finding, Judgement
from monitor.conditions import ADVICE, RISING
from monitor.rising.uptake import announced, uptake_sentence, uptakes
from monitor.state.current import State
from monitor.state.standings import Standing
from monitor.store import Subject, notes

_JOINED = "rising since"
_ALERT_DAYS = 30
_NEWS_DAYS = 180  # A source that is read for the first time can bring a rise of long ago.


def judge(state: State, standings: Sequence[Standing]) -> Judgement:
    dataset, today = state.dataset, state.day
    if not state.settings.watch.rising or not dataset.panel.benchmarks:
        return Judgement([], notes={_JOINED: {}})
    rising = uptakes(state, dataset, announced(state, dataset, today), today).rising()
    with state.store.read() as transaction:
        before: Mapping[str, str] | None = notes.read_note(transaction, _JOINED, {}).get("days")
    joined = dict(before or {})
    for one in rising:
        is_news = before is not None and (today - (one.listed_on or today)).days <= _NEWS_DAYS
        joined.setdefault(one.benchmark, str(today if is_news else date.min))
    usable = {row.benchmark for row in standings if ADVICE[row.verdict] != "retire"}
    findings = [
        Finding(
            Subject(one.benchmark), RISING, {"uptake": uptake_sentence(one), "publishers": one.publishers}
        )
        for one in rising
        if one.benchmark in usable and (today - date.fromisoformat(joined[one.benchmark])).days < _ALERT_DAYS
    ]
    return Judgement(findings, notes={_JOINED: {"days": joined}})

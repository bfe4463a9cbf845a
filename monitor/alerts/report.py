"""Alerts, mutes and deliveries as records, and muting."""

from datetime import date

from monitor import clock
from monitor.alerts.audience import Alerts, route_of
from monitor.alerts.events import title_of
from monitor.alerts.messages import explain
from monitor.conditions import ALERTS
from monitor.errors import NotFoundError, UserError
from monitor.ingest.sources import configured_sources
from monitor.records import Record
from monitor.service import Service
from monitor.state.views import find_standing
from monitor.store import deliveries

_ALERT_NAMES = {alert.name.lower(): condition for condition, alert in ALERTS.items()}


def list_alerts(service: Service, *, everything: bool = False) -> list[Record]:
    """Those firing or muted; with `everything`, also those inhibited or unwatched."""
    with service.store.read() as transaction:
        alerts = Alerts(transaction, service.settings)
    records = [
        {
            "alert": ALERTS[event.condition].name,
            "about": event.about,
            "subject": str(event.subject),
            "condition": event.condition,
            "severity": ALERTS[event.condition].severity,
            "state": alerts.silence(event) or "firing",
            "since": event.at.isoformat(),
            "muted_until": alerts.muted_until(event),
            **dict(zip(("domain", "owner"), route_of(event), strict=True)),
            "title": title_of(event),
            "description": "\n".join(explain(event)),
            "id": event.uid,
        }
        for event in alerts.holding()
    ]
    return [record for record in records if everything or record["state"] in ("firing", "muted")]


def list_deliveries(service: Service, limit: int = 50) -> list[Record]:
    """Those that are pending, then the newest."""
    with service.store.read() as transaction:
        found = deliveries.recent(transaction, limit)
    return [
        one.model_dump(exclude={"uid", "tone", "events"})
        | {"id": one.uid, "next_attempt": None if one.sent else one.next_attempt}
        for one in found
    ]


def list_mutes(service: Service) -> list[Record]:
    with service.store.read() as transaction:
        found = deliveries.mutes(transaction, clock.today())
    return [_mute_record(about, subject, until) for (about, subject), until in found.items()]


def mute(service: Service, name: str, until: date) -> Record:
    if until < clock.today():
        raise UserError(f"{until} is over. A mute lasts to the end of its day, in UTC.")
    about, subject = _one_of(name, _meanings(service, name))
    with service.store.write() as transaction:
        deliveries.set_mute(transaction, about, subject, until)
    return _mute_record(about, subject, until)


def unmute(service: Service, name: str) -> Record:
    with service.store.read() as transaction:
        muted = deliveries.mutes(transaction, clock.today())
    # What was muted may have gone since, and then only its exact name finds it.
    found = [key for key in muted if name in (key[1], ":".join(key))]
    found = found or [key for key in _meanings(service, name) if key in muted]
    if not found:
        raise NotFoundError(f"{name!r} is not muted. `bhi alerts mutes` lists what is.")
    about, subject = _one_of(name, found)
    with service.store.write() as transaction:
        deliveries.set_mute(transaction, about, subject, None)
    return _mute_record(about, subject, None)


def _mute_record(about: str, subject: str, until: date | None) -> Record:
    if about == "condition":
        about, subject = "alert", ALERTS[subject].name
    return {"about": about, "subject": subject, "until": until}


def _meanings(service: Service, name: str) -> list[tuple[str, str]]:
    if condition := _ALERT_NAMES.get(name.lower()):
        return [("condition", condition)]
    kind, colon, bare = name.partition(":")
    if not colon or kind not in ("benchmark", "source"):
        kind, bare = "", name
    sources = [one for one in configured_sources(service.settings) if one.lower() == bare.lower()]
    found = [("source", one) for one in sources if kind != "benchmark"]
    if kind == "source" and not found:
        raise NotFoundError(f"No source is called {bare!r}. `bhi sources` lists them.")
    if kind != "source":
        try:
            found.append(("benchmark", find_standing(service.state(), bare).benchmark))
        except NotFoundError:
            if not found:
                raise
    return found


def _one_of(name: str, meanings: list[tuple[str, str]]) -> tuple[str, str]:
    if len(meanings) > 1:
        raise UserError(f"{name!r} is ambiguous. Write {' or '.join(map(':'.join, meanings))}.")
    return meanings[0]

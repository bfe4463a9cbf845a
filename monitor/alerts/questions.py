"""Listing events and alerts, muting, and sending messages."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from monitor import clock
from monitor.alerts.audience import Alerts, route_of
from monitor.alerts.events import list_events, title_of
from monitor.alerts.messages import explain
from monitor.alerts.notifier import send_now, send_test
from monitor.alerts.source_events import judge_sources_for_reading
from monitor.catalog import normalise_domain
from monitor.conditions import ALERTS, CONDITIONS
from monitor.errors import NotFoundError, UserError
from monitor.ingest.sources import configured_sources
from monitor.population import FIELD_NAME, Population
from monitor.records import Record
from monitor.state.views import find_standing
from monitor.store import deliveries
from monitor.surfaces.parameters import Day, InDomain, Moment, Name, Request, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Column, columns
from monitor.wording import minute

_Condition = Literal[*CONDITIONS]  # type: ignore[valid-type]
_ALERT_NAMES = {alert.name.lower(): condition for condition, alert in ALERTS.items()}


class EventRow(BaseModel):
    id: str
    at: str = Field(json_schema_extra={"format": "date-time"})
    about: str
    subject: str
    name: str
    condition: str
    started: bool
    title: str
    evidence: Record
    benchmark: str | None = Field(description="The id of the benchmark that it is about.")
    cohort: str | None = Field(description="The saved cohort that it is about. Null for the field.")


class Events(InDomain):
    benchmark: Name | None = Field(None, description="Any of its names.")
    condition: _Condition | None = Field(None, description="Only its starts and ends.")
    since: Day | Moment | None = Field(None, description="A time, or a day from its start.")
    as_of: Day | None = Field(None, description="Only up to the end of this day.")
    cohort: Name | None = Field(None, description="A saved cohort, or `field`: no other's verdicts.")

    def wants(self, event: EventRow) -> bool:
        is_verdict = event.about in ("benchmark", "cohort")
        return (
            self.condition in (None, event.condition)
            and (self.as_of is None or event.at[:10] <= str(self.as_of))
            and (self.domain is None or event.evidence.get("domain") == normalise_domain(self.domain))
            and (not is_verdict or self.cohort in (None, event.cohort or FIELD_NAME))
        )


@question(route="/events", gives=list[EventRow])
def events(context: Context, request: Events) -> Answer[EventRow]:
    """Conditions that started or ended, newest first."""
    state, since, subject = context.state, request.since, request.benchmark
    state.settings.population(Population(request.cohort))
    if not isinstance(since, datetime | None):
        since = datetime.combine(since, time.min, UTC)
    found = list_events(context.service, subject=subject, since=since)
    # A withdrawn benchmark is in no ranking, but has events.
    if subject and not (found or (since and list_events(context.service, subject=subject))):
        found = list_events(context.service, subject=find_standing(state, subject).benchmark, since=since)
    rows = list(filter(request.wants, (EventRow(**one) for one in found)))
    shown = [Column("at", "at (UTC)", minute), *columns("subject", "condition", "started", "title")]
    return Answer(EventRow, rows, columns=shown, empty="No event matches.")


class AlertRow(BaseModel):
    alert: str
    about: str
    subject: str
    condition: str
    severity: str
    state: str
    since: str
    muted_until: date | None
    domain: str | None
    owner: str | None
    title: str
    description: str
    id: str


class AlertsRequest(Request):
    all: bool = Field(False, description="Also inhibited and unwatched ones.")


@question(("alerts", "alerts list"))
def holding(context: Context, request: AlertsRequest) -> Answer[AlertRow]:
    """The alerts that hold now. This is the default."""
    state = context.state
    judge_sources_for_reading(context.service)
    with state.store.read() as transaction:
        alerts = Alerts(transaction, state.settings)
    rows = [
        AlertRow(
            alert=ALERTS[event.condition].name,
            about=event.about,
            subject=str(event.subject),
            condition=event.condition,
            severity=ALERTS[event.condition].severity,
            state=alerts.silence(event) or "firing",
            since=event.at.isoformat(),
            muted_until=alerts.muted_until(event),
            domain=route_of(event)[0],
            owner=route_of(event)[1],
            title=title_of(event),
            description="\n".join(explain(event)),
            id=event.uid,
        )
        for event in alerts.holding()
    ]
    return Answer(
        AlertRow,
        [row for row in rows if request.all or row.state in ("firing", "muted")],
        columns=[
            *columns("alert", "subject", "state"),
            Column("since", show=minute),
            *columns("muted_until", "owner"),
        ],
        empty="No alert is firing.",
    )


class MuteRow(BaseModel):
    about: str
    subject: str
    until: date | None


class Unmute(Request):
    name: Annotated[Name, argument("NAME")] = Field(
        description="A benchmark, a source, or an alert such as EvidenceStale."
    )


class Mute(Unmute):
    until: Day = Field(description="The last quiet day, in UTC.")


@question("alerts mute")
def mute(context: Context, request: Mute) -> Answer[MuteRow]:
    """Keep something quiet until a day, for your targets and for Prometheus."""
    if request.until < clock.today():
        raise UserError(f"{request.until} is over. A mute lasts to the end of its day, in UTC.")
    meant = _one_of(request.name, _meanings(context, request.name))
    return Answer(MuteRow, [_set_mute(context, *meant, request.until)])


@question("alerts unmute")
def unmute(context: Context, request: Unmute) -> Answer[MuteRow]:
    """End a mute early."""
    name, muted = request.name, _mutes(context)
    # What was muted may have gone since, and then only its exact name finds it.
    found = [key for key in muted if name in (key[1], ":".join(key))]
    found = found or [key for key in _meanings(context, name) if key in muted]
    if not found:
        raise NotFoundError(f"{name!r} is not muted. `bhi alerts mutes` lists what is.")
    row = _set_mute(context, *_one_of(name, found), None)
    return Answer(MuteRow, [row], columns=[Column("about"), Column("subject", "unmuted")])


@question("alerts mutes")
def mutes(context: Context, _: Request) -> Answer[MuteRow]:
    """What is muted, and until when."""
    return Answer(
        MuteRow, [_mute_row(*key, until) for key, until in _mutes(context).items()], empty="Nothing is muted."
    )


def _mutes(context: Context) -> dict[tuple[str, str], date]:
    with context.service.store.read() as transaction:
        return deliveries.mutes(transaction, clock.today())


def _set_mute(context: Context, about: str, subject: str, until: date | None) -> MuteRow:
    with context.service.store.write() as transaction:
        deliveries.set_mute(transaction, about, subject, until)
    return _mute_row(about, subject, until)


def _mute_row(about: str, subject: str, until: date | None) -> MuteRow:
    if about == "condition":
        about, subject = "alert", ALERTS[subject].name
    return MuteRow(about=about, subject=subject, until=until)


def _meanings(context: Context, name: str) -> list[tuple[str, str]]:
    """An alert's name needs no figures, so it can be muted while refreshes fail."""
    if condition := _ALERT_NAMES.get(name.lower()):
        return [("condition", condition)]
    kind, colon, bare = name.partition(":")
    if not colon or kind not in ("benchmark", "source"):
        kind, bare = "", name
    sources = [one for one in configured_sources(context.settings) if one.lower() == bare.lower()]
    found = [("source", one) for one in sources if kind != "benchmark"]
    if kind == "source" and not found:
        raise NotFoundError(f"No source is called {bare!r}. `bhi sources` lists them.")
    if kind != "source":
        try:
            found.append(("benchmark", find_standing(context.state, bare).benchmark))
        except NotFoundError:
            if not found:
                raise
    return found


def _one_of(name: str, meanings: list[tuple[str, str]]) -> tuple[str, str]:
    if len(meanings) > 1:
        raise UserError(f"{name!r} is ambiguous. Write {' or '.join(map(':'.join, meanings))}.")
    return meanings[0]


class DeliveryRow(BaseModel):
    id: str
    target: str
    kind: str
    title: str
    body: str
    created: datetime
    attempts: int
    next_attempt: datetime | None
    sent: datetime | None
    error: str


class Newest(Request):
    limit: int = Field(50, ge=1, le=1_000_000, description="How many.")


@question("alerts deliveries")
def queued(context: Context, request: Newest) -> Answer[DeliveryRow]:
    """Messages that wait to be delivered, then the newest that were."""
    with context.service.store.read() as transaction:
        found = deliveries.recent(transaction, request.limit)
    rows = [
        DeliveryRow.model_validate(
            one.model_dump() | {"id": one.uid, "next_attempt": None if one.sent else one.next_attempt}
        )
        for one in found
    ]
    times = columns("created", "sent", "next_attempt", show=minute)
    shown = [*columns("target", "title"), *times, *columns("attempts", "error")]
    return Answer(DeliveryRow, rows, columns=shown, empty="No message has been queued.")


class Sending(BaseModel):
    target: str
    id: str
    title: str
    sent: bool
    error: str


@question("alerts send")
def send(context: Context, _: Request) -> Answer[Sending]:
    """Deliver what is due and exit, for cron. Exit 1 if a message has to wait for the next time."""
    context.rescore(take_over=True)
    attempts = send_now(context.service)
    if attempts is None:
        context.notes.append("A running service delivers this store's messages.")
    return _sendings(attempts or [])


class Targets(Request):
    targets: Annotated[list[Name], argument("[TARGET]...")] = Field([], description="Default: all.")


@question("alerts test")
def try_targets(context: Context, request: Targets) -> Answer[Sending]:
    """Send a test message. Exit 1 if it did not arrive somewhere."""
    return _sendings(send_test(context.settings, request.targets))


def _sendings(attempts: list[Record]) -> Answer[Sending]:
    rows, shown = [Sending(**one) for one in attempts], columns("target", "title", "sent", "error")
    return Answer(
        Sending, rows, columns=shown, empty="Nothing to send.", failed=not all(row.sent for row in rows)
    )

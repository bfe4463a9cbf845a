"""Listing, muting and sending alerts."""

from typing import Annotated, Any

import typer

from monitor import clock
from monitor.cli.options import fresh_service
from monitor.cli.output import Column, Format, FormatOption, emit, minute, note

app = typer.Typer(help="What is firing, mutes, and messages to your targets.", rich_markup_mode=None)

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A benchmark, a source, or an alert such as EvidenceStale.")
]
Everything = Annotated[bool, typer.Option("--all", help="Also inhibited and unwatched ones.")]
_SINCE = Column("since", show=minute)


@app.callback(invoke_without_command=True)
def alerts(
    context: typer.Context,
    everything: Everything = False,
    output: FormatOption = Format.TABLE,
) -> None:
    if context.invoked_subcommand is None:
        list_alerts(everything, output)


@app.command("list")
def list_alerts(
    everything: Everything = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """The alerts that hold now. This is the default."""
    from monitor.alerts import report
    from monitor.alerts.source_events import record_source_events

    service = fresh_service()
    # A service may have just started, and only it knows whether old age is an alarm yet.
    record_source_events(service, catching_up=True)
    columns = [*map(Column, ("alert", "subject", "state")), _SINCE, *map(Column, ("muted_until", "owner"))]
    emit(report.list_alerts(service, everything=everything), output, columns, "No alert is firing.")


@app.command()
def mute(
    name: Name,
    until: Annotated[str, typer.Option(metavar="DAY", help="The last quiet day, in UTC.")],
    output: FormatOption = Format.TABLE,
) -> None:
    """Keep something quiet until a day, for your targets and for Prometheus."""
    from monitor.alerts import report

    day = clock.parse_day(until, "--until")
    emit([report.mute(fresh_service(), name, day)], output)


@app.command()
def unmute(name: Name, output: FormatOption = Format.TABLE) -> None:
    """End a mute early."""
    from monitor.alerts import report

    emit([report.unmute(fresh_service(), name)], output, [Column("about"), Column("subject", "unmuted")])


@app.command()
def mutes(output: FormatOption = Format.TABLE) -> None:
    """What is muted, and until when."""
    from monitor.alerts.report import list_mutes
    from monitor.service import open_service

    emit(list_mutes(open_service()), output, empty="Nothing is muted.")


@app.command()
def deliveries(
    limit: Annotated[int, typer.Option(min=1, max=1_000_000)] = 50, output: FormatOption = Format.TABLE
) -> None:
    """Messages that wait to be delivered, then the newest that were."""
    from monitor.alerts.report import list_deliveries
    from monitor.service import open_service

    times = [Column(key, show=minute) for key in ("created", "sent", "next_attempt")]
    columns = [Column("target"), Column("title"), *times, Column("attempts"), Column("error")]
    emit(list_deliveries(open_service(), limit), output, columns, "No message has been queued.")


@app.command()
def send(output: FormatOption = Format.TABLE) -> None:
    """Deliver what is due and exit, for cron. Exit 1 if a message has to wait for the next time."""
    from monitor.alerts.notifier import send_now

    attempts = send_now(fresh_service())
    if attempts is None:
        note("A running service delivers this store's messages.")
    _report(attempts or [], output)


@app.command("test")
def try_targets(
    targets: Annotated[list[str] | None, typer.Argument(metavar="[TARGET]...", help="Default: all.")] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Send a test message. Exit 1 if it did not arrive somewhere."""
    from monitor.alerts.notifier import send_test
    from monitor.settings import load_settings

    _report(send_test(load_settings(), targets or ()), output)


def _report(attempts: list[dict[str, Any]], output: Format) -> None:
    emit(attempts, output, list(map(Column, ("target", "title", "sent", "error"))), "Nothing to send.")
    if not all(attempt["sent"] for attempt in attempts):
        raise typer.Exit(1)

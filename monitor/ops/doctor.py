"""Checking an installation without changing it. No source and no notification target is called."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal

from collectors.fetch import Fetcher, FetchError, NotMirrored
from collectors.transfer import Limits
from monitor import clock
from monitor.alerts import channel
from monitor.errors import UserError
from monitor.ingest.attempts import Outcome
from monitor.ingest.source_health import SourceStatus, source_report
from monitor.ingest.sources import (
    ConfiguredSource,
    check_settings,
    choose_sources,
    frozen_reason,
    lies_ahead,
    next_attempt,
)
from monitor.service import Service
from monitor.settings import Settings, load_settings, unknown_variables
from monitor.store import (
    SourceState,
    Store,
    StoreError,
    deliveries,
    examine,
    migrations,
    remedy_for,
    sources,
)
from monitor.surfaces.parameters import Request
from monitor.surfaces.question import Answer, Context, question

_LITTLE_SPACE = 500 * 2**20
_OVERDUE = timedelta(hours=1)
_MIRROR_LIMITS = Limits(timeout_seconds=10, deadline_seconds=15, attempts=1)


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "problem"]
    found: str
    remedy: str = ""


@question("doctor")
def doctor(_: Context, __: Request) -> Answer[Finding]:
    """Check settings, database, sources and notification targets. Exits 1 on a problem."""
    found, lines = list(diagnose()), list[str]()
    for one in found:  # Sentences read badly in columns.
        lines += filter(str.strip, (f"{one.status:<8} {one.check}: {one.found}", f"{'':<8} {one.remedy}"))
    return Answer(Finding, found, display=lines, failed=any(one.status == "problem" for one in found))


def diagnose() -> Iterator[Finding]:
    """The result of each check. One that fails does not stop those that do not need it."""
    for one in unknown_variables():
        yield Finding("settings", "problem" if one.is_near_a_token else "warning", one.complaint, one.remedy)
    try:
        settings = load_settings()
    except UserError as error:
        yield Finding(
            "settings", "problem", str(error), "Mend it and run this again; the other checks need it."
        )
        return
    try:
        check_settings(settings)
        where = (
            f"Read {settings.file}." if settings.file.exists() else f"No {settings.file}; the defaults apply."
        )
        verdict = Finding("settings", "ok", where)
    except UserError as error:
        verdict = Finding("settings", "problem", str(error), f"Mend that in {settings.file}.")
    yield verdict
    yield Finding("access", "ok", settings.who_has_access)
    yield _mirror(settings.mirror)
    yield from _target_addresses(settings)
    try:
        with closing(Store(settings.store_url)) as store:
            yield from _store(Service(settings, store), with_sources=verdict.status == "ok")
    except StoreError as error:
        yield Finding("database", "problem", str(error), remedy_for(error))
    except UserError as error:
        yield Finding(
            "database", "problem", str(error), "Do as that says, or name another in BHI_DATABASE_URL."
        )


def _mirror(mirror: str | None) -> Finding:
    if not mirror:
        return Finding("mirror", "ok", "None is set: sources are fetched from their own addresses.")
    remedy = "Point BHI_MIRROR at a folder or address laid out as host/path, or unset it."
    try:
        # The mirror is asked, and a working one says that it lacks this address.
        Fetcher(mirror, limits=_MIRROR_LIMITS).get("https://mirror-check.invalid/")
    except NotMirrored:
        pass
    except FetchError as error:
        return Finding("mirror", "problem", f"It cannot be read: {str(error).split(': ', 1)[-1]}.", remedy)
    if mirror.lower().startswith(("http://", "https://")):
        return Finding("mirror", "ok", "It answers.")
    folder = Path(mirror.removeprefix("file://")).expanduser()
    if hosts := sum(entry.is_dir() for entry in folder.glob("*.*")):
        return Finding("mirror", "ok", f"{folder} has folders for {hosts} hosts.")
    return Finding("mirror", "warning", f"{folder} has no folder that is named for a host.", remedy)


def _store(service: Service, with_sources: bool) -> Iterator[Finding]:
    store, newest = service.store, migrations.revisions()[-1]
    if store.sqlite_file:
        yield _disk(store.sqlite_file)
    schema = examine(store)
    if schema is None:
        yield Finding(
            "database", "warning", f"No store at {store.address} yet.", "Run `bhi serve` or `bhi collect`."
        )
    elif schema != newest:
        found = f"{store.address} has schema {schema}; the next command brings it to {newest}."
        yield Finding("database", "warning", found, "Keep a way back first: `bhi backup FILE`.")
    else:
        yield Finding("database", "ok", f"{store.address} can be read and written (schema {schema}).")
        if with_sources:
            yield from _sources(service)
            yield _figures(service)
        yield from _stuck_messages(service)


def _disk(file: Path) -> Finding:
    folder = next(parent for parent in file.absolute().parents if os.path.exists(parent))  # noqa: PTH110
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        return Finding("disk", "problem", f"{folder} is no folder that can be written.", "Change BHI_HOME.")
    free = shutil.disk_usage(folder).free
    found = f"{free // 2**20:,} MiB are free in {folder}."
    if free < _LITTLE_SPACE:
        return Finding("disk", "warning", found, "Free some space, or move BHI_HOME.")
    return Finding("disk", "ok", found)


def _figures(service: Service) -> Finding:
    if service.state().is_fresh():
        return Finding("figures", "ok", "They are up to date.")
    return Finding("figures", "warning", "They are behind the scores or the day.", "Run `bhi refresh`.")


def _sources(service: Service) -> Iterator[Finding]:
    with service.store.read() as transaction:
        states = sources.states(transaction)
    report = {one.source: one for one in source_report(service.state())}
    for configured in choose_sources(service.settings, ()):
        name = configured.source.name
        yield _source(configured, states.get(name) or SourceState(name=name), report[name])


def _source(configured: ConfiguredSource, state: SourceState, status: SourceStatus) -> Finding:
    check, now, last = f"source {state.name}", clock.now(), state.last_attempt
    if last is None:
        return Finding(
            check, "warning", "It has never run.", f"Run `bhi serve` or `bhi collect {state.name}`."
        )
    if state.outcome == Outcome.FAILED:
        remedy = (
            f"Try it with `bhi collect {state.name} --dry-run`. "
            f"To do without it, set `enabled = false` under [sources.{state.name}]."
        )
        return Finding(
            check, "problem", f"Failed runs in a row: {state.failures_in_a_row}. {status.reason}", remedy
        )
    if status.held or status.refused:
        counts = {"Held runs": status.held, "Refused rows": status.refused}
        found = " ".join(f"{what}: {count:,}." for what, count in counts.items() if count)
        remedy = "Decide with `bhi review`." if status.held else "`bhi review` says which rejection to undo."
        return Finding(check, "warning", found, remedy)
    if state.outcome == Outcome.SKIPPED:
        return Finding(check, "ok", f"Skipped: {state.error}.")
    found = f"{state.scores:,} scores; it last ran at {last:%Y-%m-%d %H:%M} UTC"
    if lies_ahead(last, now):
        return Finding(check, "warning", f"{found}, which is in the future.", "Check this machine's clock.")
    if next_attempt(configured.paced(state), state, last) + _OVERDUE < now:
        return Finding(check, "warning", f"{found}, and is overdue.", "Keep `bhi serve` running.")
    if frozen := frozen_reason(state):
        remedy = "Its scores still count. For new models, rely on another source."
        return Finding(check, "warning", f"Frozen. {frozen} It has {found}.", remedy)
    return Finding(check, "ok", f"{found}.")


def _target_addresses(settings: Settings) -> Iterator[Finding]:
    if not settings.notify.targets:
        yield Finding(
            "targets", "ok", "None is set, so alerts show only in the pages, the feed and the metrics."
        )
    for name, target in settings.notify.targets.items():
        if error := channel.send(target.url, None):
            yield Finding(
                f"target {name}", "problem", f"{error}.", f"Mend the url of [notify.targets.{name}]."
            )
        else:
            yield Finding(
                f"target {name}", "ok", f"Its url is well formed; `bhi alerts test {name}` tries it."
            )


def _stuck_messages(service: Service) -> Iterator[Finding]:
    with service.store.read() as transaction:
        queues = {name: deliveries.pending(transaction, name) for name in service.settings.notify.targets}
    for name, queue in queues.items():
        if error := next((delivery.error for delivery in queue if delivery.error), ""):
            remedy = f"Mend the target and try it with `bhi alerts test {name}`. The messages are kept."
            yield Finding(f"target {name}", "problem", f"Waiting messages: {len(queue)}, as {error}.", remedy)

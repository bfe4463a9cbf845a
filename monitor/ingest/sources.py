"""The sources that this installation knows, and how each is doing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, Field

from collectors.registry import available_sources
from collectors.rows import SourceError
from collectors.source import Source
from collectors.tables.configured import configured_source
from monitor.errors import NotFoundError, UserError, close_matches
from monitor.ingest.attempts import Outcome
from monitor.ingest.frozen import SLOWER, frozen_reason
from monitor.misspellings import where_it_belongs
from monitor.service import Service
from monitor.settings import Settings, SourceSettings
from monitor.state.current import State, per_state
from monitor.store import SourceState, reviews, sources

_UNSET = SourceSettings()


@dataclass(frozen=True)
class ConfiguredSource:
    source: Source
    enabled: bool
    every_hours: float
    cron: str | None
    options: Mapping[str, Any] = field(repr=False)  # May hold keys.
    scheduled_by_user: bool = False

    @property
    def schedule(self) -> str:
        return self.cron or f"every {self.every_hours:g} h"

    def paced(self, state: SourceState) -> "ConfiguredSource":
        """This source with a longer period if it is frozen, unless the user set its schedule."""
        is_slowed = frozen_reason(state) and not self.scheduled_by_user
        return replace(self, every_hours=self.every_hours * SLOWER) if is_slowed else self


def no_source_advice(settings: Settings) -> str:
    """What to try when every source failed or was skipped."""
    cause = ". Check the network and any proxy, or set BHI_MIRROR to a mirror of the sources"
    if settings.mirror:
        cause = (
            " from the mirror that BHI_MIRROR names. Check that it is up and laid out as host/path, "
            "or unset it to use the sources' own addresses"
        )
    return (
        f"No source could be reached{cause}; `bhi sources` gives each reason. Without a network, "
        "`bhi import FILE` scores your own results and `./run demo` plays a simulated field."
    )


def configured_sources(settings: Settings) -> dict[str, ConfiguredSource]:
    known = dict(available_sources())
    for name, table in settings.sources.items():
        options = table.model_extra or {}
        if name in known:
            _refuse_unknown_options(known[name], options, known, settings)
            continue
        if not options.keys() & {"url", "folder"}:
            raise UserError(
                f"[sources.{name}] in {settings.file} has no url or folder. {_suggest(name, known)}"
            )
        try:
            known[name] = configured_source(name, options)
        except SourceError as error:
            raise UserError(f"{settings.file}: {error}") from None
    return {name: _configure(source, settings.sources.get(name, _UNSET)) for name, source in known.items()}


def _refuse_unknown_options(
    source: Source, given: Iterable[str], known: Mapping[str, Source], settings: Settings
) -> None:
    for key in given:
        if source.options is not None and key not in source.options:
            takers = ", ".join(name for name, other in known.items() if key in (other.options or ()))
            raise UserError(
                f"[sources.{source.name}] in {settings.file}, {key}: {source.name} has no such option"
                f"{where_it_belongs(key, Settings)}{takers and f'; it is an option of {takers}'}. "
                f"Its keys are {', '.join([*SourceSettings.model_fields, *source.options])}."
            )


def _configure(source: Source, table: SourceSettings) -> ConfiguredSource:
    return ConfiguredSource(
        source=source,
        enabled=not source.off_because if table.enabled is None else table.enabled,
        every_hours=table.every_hours or source.every_hours,
        cron=table.cron,
        options=table.model_extra or {},
        scheduled_by_user=bool(table.every_hours or table.cron),
    )


def choose_sources(settings: Settings, names: Iterable[str]) -> list[ConfiguredSource]:
    """The named sources, or else all that are enabled."""
    configured = configured_sources(settings)
    chosen = []
    for name in dict.fromkeys(names):
        found = configured.get(name) or configured.get(name.lower())
        if found is None:
            raise NotFoundError(f"No source is called {name!r}. {_suggest(name, configured)}")
        if not found.enabled:
            raise UserError(
                f"{name} is off: {(found.source.off_because or 'it is disabled').rstrip('.')}. "
                f"To use it, set `enabled = true` under [sources.{name}] in {settings.file}."
            )
        chosen.append(found)
    return chosen or [one for one in configured.values() if one.enabled]


def _suggest(name: str, known: Iterable[str]) -> str:
    nearest = close_matches(name.lower(), known)
    return f"Did you mean {nearest[0]}?" if nearest else f"The sources are {', '.join(sorted(known))}."


def mark_import(service: Service, name: str, *, public: bool) -> None:
    """Say whether an imported source holds other people's published scores or the user's own."""
    with service.store.write() as transaction:
        imports = sources.imports(transaction)
        if name not in imports:
            raise NotFoundError(
                f"No imported source is called {name!r}. The imports are: {', '.join(imports) or 'none'}."
            )
        sources.set_public(transaction, name, public)


class Credit(BaseModel):
    """What has to be shown beside a source's data."""

    source: str
    title: str
    licence: str = ""
    credit: str = ""
    homepage: str = ""


def _credit_of(one: Source) -> Credit:
    return Credit(
        source=one.name, title=one.title, licence=one.licence, credit=one.credit, homepage=one.homepage
    )


def credits_for(settings: Settings, names: Iterable[str]) -> list[Credit]:
    configured = configured_sources(settings)
    return [_credit_of(configured[name].source) for name in sorted(set(names)) if name in configured]


class SourceStatus(BaseModel):
    """A row of `bhi sources`."""

    source: str
    status: str
    scores: int
    last_attempt: datetime | None
    last_success: datetime | None
    last_change: datetime | None
    last_new_model: date | None
    frozen: bool = Field(description="It answers, but has long brought no new model.")
    failures_in_a_row: int
    held: int
    seconds: float | None
    rejected: int
    rejects: list[dict[str, str]]
    reason: str
    public: bool | None = Field(description="For an import: whether its models are part of the field.")
    title: str
    enabled: bool
    imported: bool
    licence: str
    credit: str
    homepage: str
    schedule: str


@per_state()
def source_report(state: State) -> list[SourceStatus]:
    """Collectors first, then imports and those no longer configured."""
    configured = configured_sources(state.settings)
    with state.store.read() as transaction:
        states, attempts = sources.states(transaction), sources.last_attempts(transaction)
        held, imports = reviews.pending_holds(transaction), sources.imports(transaction)
    report = []
    for name in dict.fromkeys([*configured, *states]):
        stored, last, one = states.get(name, SourceState(name=name)), attempts.get(name), configured.get(name)
        title = "Imported files" if stored.imported else "No longer configured"
        is_on, is_off = bool(one and one.enabled), bool(one and not one.enabled)
        frozen = frozen_reason(stored) if is_on and stored.outcome in (Outcome.OK, Outcome.UNCHANGED) else ""
        report.append(
            SourceStatus(
                **stored.model_dump(exclude={"imported"}),
                **dict(_credit_of(one.source) if one else Credit(source=name, title=title)),
                status="off" if is_off else stored.outcome or "waiting",
                frozen=bool(frozen),
                held=held[name],
                seconds=(last.finished - last.started).total_seconds() if last else None,
                rejected=last.rejected if last else 0,
                rejects=last.rejects if last else [],
                reason=one.source.off_because if one and is_off else stored.error or frozen,
                public=imports.get(name),
                enabled=is_on,
                imported=stored.imported and not one,
                schedule=one.paced(stored).schedule if one else "",
            )
        )
    return report

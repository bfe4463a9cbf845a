"""The sources that this installation knows, and how each is doing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from collectors.registry import available_sources
from collectors.rows import SourceError
from collectors.source import Source
from collectors.tables.configured import configured_source
from monitor.errors import NotFoundError, UserError, close_matches
from monitor.ingest.attempts import Outcome
from monitor.ingest.frozen import SLOWER, frozen_reason
from monitor.service import Service
from monitor.setting_keys import where_it_belongs
from monitor.settings import Settings, SourceSettings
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


def source_report(service: Service) -> list[dict[str, Any]]:
    """Each source's state: collectors first, then imports and those no longer configured."""
    configured = configured_sources(service.settings)
    with service.store.read() as transaction:
        states, last_attempts = sources.states(transaction), sources.last_attempts(transaction)
        held, imports = reviews.pending_holds(transaction), sources.imports(transaction)
    report = []
    for name in [*configured, *(name for name in states if name not in configured)]:
        state, last = states.get(name, SourceState(name=name)), last_attempts.get(name)
        terms = _terms(configured.get(name), state)
        is_off = name in configured and not terms["enabled"]
        answers = terms["enabled"] and state.outcome in (Outcome.OK, Outcome.UNCHANGED)
        frozen = frozen_reason(state) if answers else ""
        report.append(
            {
                "source": name,
                "status": "off" if is_off else state.outcome or "waiting",
                "scores": state.scores,
                "last_attempt": state.last_attempt,
                "last_success": state.last_success,
                "last_change": state.last_change,
                "last_new_model": state.last_new_model,
                "frozen": bool(frozen),
                "failures_in_a_row": state.failures_in_a_row,
                "held": held[name],
                "seconds": (last.finished - last.started).total_seconds() if last else None,
                "rejected": last.rejected if last else 0,
                "rejects": last.rejects if last else [],
                "reason": configured[name].source.off_because if is_off else state.error or frozen,
                "public": imports.get(name),
                **terms,
            }
        )
    return report


def _terms(configured: ConfiguredSource | None, state: SourceState) -> dict[str, Any]:
    if configured is None:
        title = "Imported files" if state.imported else "No longer configured"
        blank = dict.fromkeys(("licence", "credit", "homepage", "schedule"), "")
        return {"title": title, "enabled": False, "imported": state.imported, **blank}
    source = configured.source
    return {
        "title": source.title,
        "enabled": configured.enabled,
        "imported": False,
        "licence": source.licence,
        "credit": source.credit,
        "homepage": source.homepage,
        "schedule": configured.paced(state).schedule,
    }


def mark_import(service: Service, name: str, *, public: bool) -> None:
    """Say whether an imported source holds other people's published scores or the user's own."""
    with service.store.write() as transaction:
        imports = sources.imports(transaction)
        if name not in imports:
            raise NotFoundError(
                f"No imported source is called {name!r}. The imports are: {', '.join(imports) or 'none'}."
            )
        sources.set_public(transaction, name, public)


def credits_for(settings: Settings, names: Iterable[str]) -> list[dict[str, str]]:
    """The licence and credit of each of these sources, to show beside their data."""
    configured = configured_sources(settings)
    used = (configured[name].source for name in sorted(set(names)) if name in configured)
    return [
        {
            "source": one.name,
            "title": one.title,
            "licence": one.licence,
            "credit": one.credit,
            "homepage": one.homepage,
        }
        for one in used
    ]


def document_report(service: Service) -> list[dict[str, Any]]:
    """Every report and watched file that was read, or why it could not be."""
    with service.store.read() as transaction:
        return [document.model_dump() for document in sources.documents(transaction)]

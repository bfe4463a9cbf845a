"""The sources that this installation knows, their credits, and when each is next due."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from cronsim import CronSim, CronSimError
from pydantic import BaseModel

from collectors.registry import available_sources
from collectors.rows import SourceError
from collectors.source import Source
from collectors.tables.configured import configured_source
from monitor import clock
from monitor.catalog import ModelCatalog
from monitor.errors import NotFoundError, UserError, close_matches
from monitor.misspellings import where_it_belongs
from monitor.settings import Settings, SourceSettings
from monitor.store import SourceState

_UNSET = SourceSettings()
_FROZEN_DAYS = 120  # Without a new model, although the source answers.
_FROZEN_SLOWDOWN = 4  # A frozen source's period, in its usual periods.
_MOST_JITTER, _CRON_JITTER = timedelta(minutes=10), timedelta(seconds=30)
_FIRST_RETRY = timedelta(minutes=5)
_CLOCK_SKEW = timedelta(minutes=1)  # Between replicas.


class Credit(BaseModel):
    """What has to be shown beside a source's data."""

    source: str
    title: str
    licence: str = ""
    credit: str = ""
    homepage: str = ""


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

    @property
    def credit(self) -> Credit:
        one = self.source
        return Credit(
            source=one.name, title=one.title, licence=one.licence, credit=one.credit, homepage=one.homepage
        )

    def paced(self, state: SourceState) -> "ConfiguredSource":
        """This source with a longer period if it is frozen, unless the user set its schedule."""
        is_slowed = frozen_reason(state) and not self.scheduled_by_user
        return replace(self, every_hours=self.every_hours * _FROZEN_SLOWDOWN) if is_slowed else self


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


def credits_for(settings: Settings, names: Iterable[str]) -> list[Credit]:
    configured = configured_sources(settings)
    return [configured[name].credit for name in sorted(set(names)) if name in configured]


def check_settings(settings: Settings) -> None:
    """Raises now the mistakes that would otherwise show only when that part of the settings is used."""
    for configured in choose_sources(settings, ()):
        scheduled_after(configured, clock.now())
    settings.benchmark_catalog()
    ModelCatalog(aliases=settings.aliases.models)
    settings.scoring_method()


def frozen_reason(state: SourceState) -> str:
    """How long the source had gone without a new model at its last success, if that makes it frozen."""
    if not (state.last_success and state.last_new_model):
        return ""
    days = (state.last_success.date() - state.last_new_model).days
    if days < _FROZEN_DAYS:
        return ""
    return f"It answers, with no new model for {days} days, since {state.last_new_model}."


def scheduled_after(configured: ConfiguredSource, moment: datetime) -> datetime:
    """The source's next time by its schedule. A bad cron line is an error."""
    if not configured.cron:
        return moment + timedelta(hours=configured.every_hours)
    bad = f"[sources.{configured.source.name}] has a bad cron, {configured.cron!r}"
    if len(configured.cron.split()) != 5:
        raise UserError(f"{bad}: it needs five fields: minute, hour, day, month and weekday")
    try:
        return next(CronSim(configured.cron, moment))
    except CronSimError as error:
        raise UserError(f"{bad}: {str(error).lower()}. A range runs upwards, and Sunday is 0 or 7.") from None
    except StopIteration:
        raise UserError(f"{bad}: there is no such day") from None


def lies_ahead(moment: datetime | None, now: datetime) -> bool:
    """Whether a recorded moment is in the future, which means that the clock was set back."""
    return moment is not None and moment > now + _CLOCK_SKEW


def next_attempt(configured: ConfiguredSource, state: SourceState, now: datetime) -> datetime:
    """When the source is next due. Any number of missed attempts make one, now."""
    last = state.last_attempt
    if last is None or lies_ahead(last, now):
        return now
    # So that installations do not all call at once.
    jitter = (
        _CRON_JITTER if configured.cron else min(timedelta(hours=configured.every_hours) / 20, _MOST_JITTER)
    )
    due = scheduled_after(configured, last) + jitter * random.random()
    if state.failures_in_a_row:
        due = min(due, last + _FIRST_RETRY * 2 ** min(state.failures_in_a_row - 1, 10))
    return max(due, now)

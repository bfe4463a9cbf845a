"""Finding at once the mistakes in the settings that would otherwise show only when a part is used."""

from monitor import clock
from monitor.catalog import ModelCatalog
from monitor.ingest.schedule import scheduled_after
from monitor.ingest.sources import choose_sources
from monitor.settings import Settings


def check_settings(settings: Settings) -> None:
    for configured in choose_sources(settings, ()):
        scheduled_after(configured, clock.now())
    settings.benchmark_catalog()
    ModelCatalog(aliases=settings.aliases.models)
    settings.scoring_method()

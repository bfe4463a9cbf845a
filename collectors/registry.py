"""Every source that this installation knows."""

import pkgutil
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module, metadata

from collectors import leaderboards
from collectors.reports import feeds, github, hub
from collectors.rows import Batch, SourceError
from collectors.source import Source, Visit

ENTRY_POINT_GROUP = "bhi_monitor.sources"
REPORT_SOURCES = (hub.SOURCE, github.SOURCE, feeds.ARXIV, feeds.PAGES)


@cache
def available_sources() -> Mapping[str, Source]:
    """The built-in sources and those of installed plug-ins, by name."""
    names = [module.name for module in pkgutil.iter_modules(leaderboards.__path__)]
    modules = [import_module(f"{leaderboards.__name__}.{name}") for name in names]
    built_in = [found for module in modules for found in vars(module).values() if isinstance(found, Source)]
    sources = {source.name: source for source in (*built_in, *REPORT_SOURCES)}
    for entry in metadata.entry_points(group=ENTRY_POINT_GROUP):
        source = _load(entry)
        if source.name in sources:
            source = _broken(entry, f"{source.name}-plugin", f"the name {source.name!r} is taken")
        sources[source.name] = source
    return dict(sorted(sources.items()))


def _load(entry: metadata.EntryPoint) -> Source:
    try:
        source = entry.load()
    except (Exception, SystemExit) as error:  # Importing runs another package's code.
        return _broken(entry, entry.name, f"{type(error).__name__}: {error}")
    if not isinstance(source, Source):
        return _broken(entry, entry.name, "it is not a Source")
    return replace(source, options=source.options or None)  # A plug-in need not declare its options.


def _broken(entry: metadata.EntryPoint, name: str, reason: str) -> Source:
    def collect(_: Visit) -> Batch:
        raise SourceError(f"the plug-in {entry.value} cannot be loaded: {reason}")

    return Source(name=name, title=f"{entry.name} (broken plug-in)", collect=collect, options=None)

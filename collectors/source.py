"""A source: its name, its licence and the function that collects its rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from collectors.fetch import Fetcher
from collectors.rows import Batch
from monitor.catalog import BenchmarkCatalog


@dataclass(frozen=True, slots=True)
class Visit:
    """The argument of a source's `collect`: what one run may use."""

    fetcher: Fetcher
    options: Mapping[str, Any] = field(default_factory=dict)  # The source's table in bhi.toml.
    state: Mapping[str, Any] = field(default_factory=dict)  # `Batch.state` of its last good run.
    catalog: BenchmarkCatalog = field(default_factory=BenchmarkCatalog)  # With the user's benchmarks.


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    name: str
    title: str
    collect: Callable[[Visit], Batch]
    licence: str = "not stated"
    credit: str = ""
    homepage: str = ""
    every_hours: float = 24
    off_because: str = ""  # When set, the source runs only if the user enables it.
    options: tuple[str, ...] | None = ()  # The keys that it reads from `Visit.options`. None allows any.

"""A source: its name, its licence and the function that collects its rows."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from collectors.fetch import Fetcher
from collectors.rows import Batch, SourceError
from monitor.catalog import BenchmarkCatalog


@dataclass(frozen=True, slots=True)
class Visit:
    """The argument of a source's `collect`: what one run may use."""

    fetcher: Fetcher
    options: Mapping[str, Any] = field(default_factory=dict)  # The source's table in bhi.toml.
    state: Mapping[str, Any] = field(default_factory=dict)  # `Batch.state` of its last good run.
    catalog: BenchmarkCatalog = field(default_factory=BenchmarkCatalog)  # With the user's benchmarks.

    def listed(self, name: str, default: Iterable[str] = (), pattern: str = ".+") -> list[str]:
        """An option that is a list. Each entry must match `pattern`."""
        value = self.options.get(name, list(default))
        if not isinstance(value, list | tuple):
            raise SourceError(f"the option {name} must be a list")
        for entry in value:
            if not re.fullmatch(pattern, str(entry)):
                raise SourceError(f"the option {name} holds {entry!r}, which is not valid there")
        return [str(entry) for entry in value]

    def count(self, name: str, default: int) -> int:
        value = self.options.get(name, default)
        if not isinstance(value, int) or isinstance(value, bool) or value < 1:
            raise SourceError(f"the option {name} must be a whole number from 1 up, not {value!r}")
        return value

    def secret(self, name: str, variable: str) -> str:
        """An option, or else the environment variable."""
        return str(self.options.get(name) or os.environ.get(variable, "")).strip()

    def authorization(self, variable: str) -> dict[str, str]:
        """The header for the option `token`, if that or the environment variable is set."""
        token = self.secret("token", variable)
        return {"Authorization": f"Bearer {token}"} if token else {}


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

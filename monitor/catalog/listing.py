"""The catalogue as the readers of result files consult it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from collectors.tables.options import Listing, LookUp
from monitor.catalog.benchmarks import BenchmarkCatalog


def catalog_look_up(
    overrides: Mapping[str, Mapping[str, Any]] = {}, aliases: Mapping[str, str] = {}
) -> LookUp:
    """Looks names up in the shipped catalogue with the user's changes, which is loaded on first use."""
    catalog = cache(lambda: BenchmarkCatalog(overrides, aliases))

    @cache
    def look_up(name: str) -> Listing:
        resolved = catalog().resolve(name)
        if facts := catalog().known.get(resolved.id):
            return Listing(facts.id, resolved.part_of, facts.metrics, facts.items, facts.subtasks)
        return Listing(resolved.id, resolved.part_of) if resolved.part_of else Listing()

    return look_up

"""What a name means: benchmark facts and aliases as data, and the resolver."""

from monitor.catalog.benchmark_names import without_setting
from monitor.catalog.benchmarks import BenchmarkCatalog, BenchmarkName
from monitor.catalog.facts import CRITERIA, BenchmarkFacts, Listing, Notice, StatedFacts, normalise_domain
from monitor.catalog.families import is_provider, organization_name
from monitor.catalog.model_names import hyphenate, parse
from monitor.catalog.models import ModelCatalog, ModelName
from monitor.catalog.relations import Facts, newer_editions, next_benchmarks
from monitor.catalog.releases import EARLIEST_DAY, EARLY_ACCESS_DAYS, Release, Sighting
from monitor.catalog.settings import read_setting
from monitor.catalog.sizes import SETTINGS, ModelFacts, size_in_name

__all__ = [
    "CRITERIA", "EARLIEST_DAY", "EARLY_ACCESS_DAYS", "SETTINGS", "BenchmarkCatalog", "BenchmarkFacts",
    "BenchmarkName", "Facts", "Listing", "ModelCatalog", "ModelFacts", "ModelName", "Notice", "Release",
    "Sighting", "StatedFacts", "hyphenate", "is_provider", "newer_editions", "next_benchmarks",
    "normalise_domain", "organization_name", "parse", "read_setting", "size_in_name", "without_setting",
]  # fmt: skip

"""What a name means: benchmark facts and aliases as data, and the resolver."""

from monitor.catalog.benchmark_names import has_trait, letters_of, without_setting
from monitor.catalog.benchmarks import BenchmarkCatalog, BenchmarkName
from monitor.catalog.editions import EditionGuess
from monitor.catalog.facts import (
    BenchmarkFacts,
    Facts,
    Listing,
    Mention,
    StatedFacts,
    domain_among,
    newer_editions,
    next_benchmarks,
    normalise_domain,
)
from monitor.catalog.guesses import guess_editions
from monitor.catalog.makers import is_provider, maker_accounts, maker_of, organization_name
from monitor.catalog.model_facts import (
    EARLIEST_DAY,
    EARLY_ACCESS_DAYS,
    SETTINGS,
    ModelFacts,
    Release,
    Sighting,
    size_in_name,
)
from monitor.catalog.model_names import hyphenate, parse
from monitor.catalog.models import ModelCatalog, ModelName
from monitor.catalog.notices import Notice, rulings, standing_notices, standing_rulings
from monitor.catalog.settings import SCAFFOLD, attempts_in, read_setting
from monitor.catalog.shipped import pretraining_tasks
from monitor.catalog.tuning import has_tuned_word, named_tuning, setting_says_tuned, stated_tuning

__all__ = [
    "EARLIEST_DAY", "EARLY_ACCESS_DAYS", "SCAFFOLD", "SETTINGS", "BenchmarkCatalog", "BenchmarkFacts",
    "BenchmarkName", "EditionGuess", "Facts", "Listing", "Mention", "ModelCatalog", "ModelFacts", "ModelName",
    "Notice", "Release", "Sighting", "StatedFacts", "attempts_in", "domain_among", "guess_editions",
    "has_trait", "has_tuned_word", "hyphenate", "is_provider", "letters_of", "maker_accounts", "maker_of",
    "named_tuning", "newer_editions", "next_benchmarks", "normalise_domain", "organization_name", "parse",
    "pretraining_tasks", "read_setting", "rulings", "setting_says_tuned", "size_in_name", "standing_notices",
    "standing_rulings", "stated_tuning", "without_setting",
]  # fmt: skip

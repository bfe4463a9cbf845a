"""From observations to a panel. The only place that decides whether and how a score counts. No clock."""

from monitor.dataset.build import Dataset, build, build_from_parts, build_from_rows
from monitor.dataset.checkpoints import GROUPED_BY, group_checkpoints, inferred_families
from monitor.dataset.cohort import membership, narrowed, of_population, without_listed_names
from monitor.dataset.curves import CURVE, checkpoint_results, curve_points, trend
from monitor.dataset.dates import days_seen, impossible_dates, is_possible
from monitor.dataset.exclusions import (
    SCORE,
    TABLE,
    TABLE_KEY,
    WORDING,
    Uncounted,
    in_picture,
    score_id,
    table_id,
)
from monitor.dataset.resolve import counted_name, model_facts, versioned_name
from monitor.dataset.sightings import sightings

__all__ = [
    "CURVE", "GROUPED_BY", "SCORE", "TABLE", "TABLE_KEY", "WORDING", "Dataset", "Uncounted", "build",
    "build_from_parts", "build_from_rows", "checkpoint_results", "counted_name", "curve_points", "days_seen",
    "group_checkpoints", "impossible_dates", "in_picture", "inferred_families", "is_possible", "membership",
    "model_facts", "narrowed", "of_population", "score_id", "sightings", "table_id", "trend",
    "versioned_name", "without_listed_names",
]  # fmt: skip

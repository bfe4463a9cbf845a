"""From observations to a panel. The only place that decides whether and how a score counts."""

from monitor.dataset.build import Dataset, build, build_from_parts, build_from_rows
from monitor.dataset.checkpoints import group_checkpoints, inferred_families
from monitor.dataset.cohort import membership, narrowed, of_population
from monitor.dataset.curves import curve_points
from monitor.dataset.dates import impossible_dates, is_possible, possible_days
from monitor.dataset.decisions import SCORE, TABLE, score_id, table_id
from monitor.dataset.model_facts import model_facts
from monitor.dataset.reasons import WORDING, Uncounted
from monitor.dataset.resolve import counted_name, versioned_name

__all__ = [
    "SCORE", "TABLE", "WORDING", "Dataset", "Uncounted", "build", "build_from_parts",
    "build_from_rows", "counted_name", "curve_points", "group_checkpoints", "impossible_dates",
    "inferred_families", "is_possible", "membership", "model_facts", "narrowed", "of_population",
    "possible_days", "score_id", "table_id", "versioned_name",
]  # fmt: skip

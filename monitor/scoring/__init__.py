"""BHI, capability, the outlook, forecasts and conditions, from arrays. No I/O and no clock."""

from monitor.scoring.bhi import split_change
from monitor.scoring.capability import Capability, Cells, fit_capability, model_capabilities
from monitor.scoring.figures import (
    COLUMNS,
    HORIZONS,
    QUANTILES,
    SATURATION_DAYS,
    Figures,
    Forecast,
    OutlookPoint,
    Verdict,
    field_at,
    level_fields,
)
from monitor.scoring.forecast.backtest import backtest, score_recorded, warning_record
from monitor.scoring.forecast.forecaster import Forecaster
from monitor.scoring.forecast.hurdle import Cases
from monitor.scoring.history import PastDays, Resume, day_digests, last_unchanged_day, reconstruct
from monitor.scoring.ladder import ratio
from monitor.scoring.method import Method, Thresholds
from monitor.scoring.oddities import FAR_APART, far_from_other_sources, surprises, wild_outliers
from monitor.scoring.outlook_trial import outlook_trial
from monitor.scoring.panel import (
    ROUNDING,
    Bools,
    Edition,
    Floats,
    Ints,
    Panel,
    Scale,
    day_numbers,
    from_logit,
    in_window,
    to_logit,
)
from monitor.scoring.robustness import robustness
from monitor.scoring.scorer import assess, figures_of, with_dates

__all__ = [
    "COLUMNS", "FAR_APART", "HORIZONS", "QUANTILES", "ROUNDING", "SATURATION_DAYS",
    "Bools", "Capability", "Cases", "Cells", "Edition", "Figures", "Floats", "Forecast", "Forecaster", "Ints",
    "Method", "OutlookPoint", "Panel", "PastDays", "Resume", "Scale", "Thresholds", "Verdict",
    "assess", "backtest", "day_digests", "day_numbers", "far_from_other_sources", "field_at", "figures_of",
    "fit_capability", "from_logit", "in_window", "last_unchanged_day", "level_fields", "model_capabilities",
    "outlook_trial", "ratio", "reconstruct", "robustness", "score_recorded", "split_change", "surprises",
    "to_logit", "warning_record", "wild_outliers", "with_dates",
]  # fmt: skip

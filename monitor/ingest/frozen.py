"""Sources that still answer but bring no new model."""

from datetime import date

import pandas as pd

from monitor.dataset import Dataset
from monitor.store import SourceState, Transaction, observations, sources

FROZEN_DAYS = 120
SLOWER = 4  # A frozen source's period, in its usual periods.

_DAYS = ["first_seen", "released", "evaluated"]
_DATED_SHARE = 0.25  # The undated are mostly obscure, while new models soon get a date from some source.


def record_new_models(transaction: Transaction, dataset: Dataset) -> None:
    """Store the day of each collected source's last new model."""
    states = {name: state for name, state in sources.states(transaction).items() if not state.imported}
    # Withdrawn scores show that a renamed or rerun model was there before.
    earlier = observations.closed_models(transaction)
    earlier = earlier.assign(
        model=[dataset.models.resolve(name).id for name in earlier["model"]],
        first_seen=pd.to_datetime(earlier["first_seen"], utc=True),
    )
    seen = pd.concat([dataset.scores[["source", "model", *_DAYS]], earlier])
    models = seen[seen["source"].isin(states)].groupby(["source", "model"])[_DAYS].min()
    for source, own in models.groupby("source"):
        states[str(source)].last_new_model = _last_new_model(own)


def _last_new_model(models: pd.DataFrame) -> date:
    """When we first saw the newest arrival, or for a first collection the newest release or first run.

    If too few models of a first collection have either date, the day of that collection stands.
    """
    seen = models["first_seen"].dt.tz_localize(None)
    dated = models[["released", "evaluated"]].max(axis="columns")
    by_dates = seen.max() == seen.min() and dated.notna().mean() >= _DATED_SHARE
    day: date = (min(dated.max(), seen.max()) if by_dates else seen.max()).date()
    return day


def frozen_reason(state: SourceState) -> str:
    """How long the source had gone without a new model at its last success, if that makes it frozen."""
    if not (state.last_success and state.last_new_model):
        return ""
    days = (state.last_success.date() - state.last_new_model).days
    if days < FROZEN_DAYS:
        return ""
    return f"It answers, with no new model for {days} days, since {state.last_new_model}."

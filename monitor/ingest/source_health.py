"""How each source is doing: its last attempt, and when it last brought a new model."""

from datetime import date, datetime

import pandas as pd
from pydantic import BaseModel, Field

from monitor.dataset import Dataset
from monitor.ingest import holds
from monitor.ingest.attempts import Outcome
from monitor.ingest.sources import Credit, configured_sources, frozen_reason
from monitor.state.current import State, per_state
from monitor.store import SourceState, Transaction, observations, sources

_DAYS = ["first_seen", "released", "evaluated"]
_DATED_SHARE = 0.25  # The undated are mostly obscure, while new models soon get a date from some source.


class SourceStatus(BaseModel):
    """A row of `bhi sources`."""

    source: str
    status: str = Field(
        description="The last attempt's outcome; `held` or `refused` while review keeps its rows out."
    )
    scores: int
    last_attempt: datetime | None
    last_success: datetime | None
    last_change: datetime | None
    last_new_model: date | None
    frozen: bool = Field(description="It answers, but has long brought no new model.")
    failures_in_a_row: int
    held: int
    refused: int = Field(description="Rows that it shows and that are not stored, as a run was rejected.")
    seconds: float | None
    rejected: int
    rejects: list[dict[str, str]]
    reason: str
    public: bool | None = Field(description="For an import: whether its models are part of the field.")
    title: str
    enabled: bool
    imported: bool
    licence: str
    credit: str
    homepage: str
    schedule: str


@per_state()
def source_report(state: State) -> list[SourceStatus]:
    """Collectors first, then imports and those no longer configured."""
    configured = configured_sources(state.settings)
    with state.store.read() as transaction:
        states, attempts = sources.states(transaction), sources.last_attempts(transaction)
        imports = sources.imports(transaction)
        names = dict.fromkeys([*configured, *states])
        kept_out = {name: holds.kept_out(transaction, name) for name in names}
    report = []
    for name in names:
        stored, last, one = states.get(name, SourceState(name=name)), attempts.get(name), configured.get(name)
        title = "Imported files" if stored.imported else "No longer configured"
        is_on, is_off = bool(one and one.enabled), bool(one and not one.enabled)
        status, reason = _status(stored, kept_out[name])
        frozen = frozen_reason(stored) if is_on and status in (Outcome.OK, Outcome.UNCHANGED) else ""
        report.append(
            SourceStatus(
                **stored.model_dump(exclude={"imported"}),
                **dict(one.credit if one else Credit(source=name, title=title)),
                status="off" if is_off else status,
                frozen=bool(frozen),
                held=len(kept_out[name].waiting),
                refused=kept_out[name].refused_rows,
                seconds=(last.finished - last.started).total_seconds() if last else None,
                rejected=last.rejected if last else 0,
                rejects=last.rejects if last else [],
                reason=one.source.off_because if one and is_off else reason or frozen,
                public=imports.get(name),
                enabled=is_on,
                imported=stored.imported and not one,
                schedule=one.paced(stored).schedule if one else "",
            )
        )
    return report


def _status(stored: SourceState, kept_out: holds.KeptOut) -> tuple[str, str]:
    """With its reason. Decisions since the last attempt count."""
    if stored.outcome in (Outcome.FAILED, Outcome.SKIPPED):
        return stored.outcome, f"{stored.error} {kept_out.reason}".strip()
    if kept_out.outcome or stored.outcome in (Outcome.HELD, Outcome.REFUSED):
        return kept_out.outcome or Outcome.OK, kept_out.reason
    return stored.outcome or "waiting", stored.error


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

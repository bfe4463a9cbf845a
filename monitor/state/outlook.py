"""The chance that a benchmark is saturated by a day."""

import datetime as dt

from monitor.scoring import chance_within
from monitor.state.standings import Standing
from monitor.wording import odds

_UNLIKELY, _LIKELY = 0.25, 0.6  # Chances of saturation at which the answer changes its word.


def chance_by(row: Standing, day: dt.date, by: dt.date) -> tuple[float | None, str]:
    """The chance of saturation by that day, and the answer in words."""
    if "saturated" in row.conditions:
        return 1.0, "No: it is saturated already."
    if row.is_at_line:
        return 1.0, "Probably not: one model has passed its saturation line, and a second would saturate it."
    forecasts = row.forecasts()
    chance = chance_within([one.p_saturated for one in forecasts], (by - day).days) if forecasts else None
    estimate = f"the chance that today's best models would already saturate it is {odds(row.p_outgrown)}."
    if "outgrown" in row.conditions and (chance or 0) < max(row.p_outgrown or 0, _LIKELY):
        return row.p_outgrown, f"Probably not: {estimate}"
    if chance is not None:
        word = "Probably" if chance < _UNLIKELY else "Uncertain" if chance < _LIKELY else "Probably not"
        return chance, f"{word}: the chance that it saturates by {by} is {odds(chance)}."
    if not forecasts:
        rest = "" if row.p_outgrown is None else f" By estimate, {estimate}"
        return None, f"Unknown: there is no forecast ({row.forecast_declined.rstrip('.')}).{rest}"
    last = forecasts[-1]
    word = "Unknown" if last.p_saturated < _LIKELY else "Probably not"
    return None, (
        f"{word}: forecasts reach {last.days} days, to {day + dt.timedelta(last.days)}. "
        f"The chance of saturation by then is {odds(last.p_saturated)}."
    )

"""One benchmark in full: its verdict in words, its forecast and what both rest on."""

import datetime as dt

from pydantic import BaseModel, Field

from monitor.conditions import ADVICE, Advice
from monitor.errors import UserError
from monitor.ingest.sources import credits_for
from monitor.records import Record, plain
from monitor.scoring import Forecast, chance_within
from monitor.state.current import State
from monitor.state.sentences import successor_name, verdict_sentence
from monitor.state.standings import Standing
from monitor.state.views import NOW, View, catalog_of, find_standing
from monitor.wording import odds

_UNLIKELY, _LIKELY = 0.25, 0.6  # Chances of saturation at which the answer changes its word.


class Outlook(BaseModel):
    """The answer to "will it last until this day?"."""

    date: dt.date
    p_saturated: float | None
    answer: str


class _Heading(BaseModel):
    summary: str = Field(description="The verdict in words.")
    advice: Advice
    date: dt.date


class Explained(Standing, _Heading):
    """A standing with its verdict in words and its forecast by horizon."""

    forecast: list[Forecast]
    saturation_dates: dict[str, dt.date | None]
    by: Outlook | None = Field(None, exclude_if=lambda outlook: outlook is None)
    population: str | None = Field(None, description="For a cohort: its models, and how many were left out.")


class Shown(Explained):
    """What `bhi show` gives."""

    facts: Record
    leaders: list[Record]
    sources: list[Record]
    replacements: list[Record]

    @property
    def has_odds(self) -> bool:
        """Whether saturation is still to come, and has a forecast."""
        return bool(self.forecast) and not self.is_at_line and "saturated" not in self.conditions

    @property
    def saturation_in_words(self) -> str:
        if not self.forecast:
            return f"no forecast: {self.forecast_declined.rstrip('.')}"
        if not self.has_odds:
            return "the best score has reached the line"
        beyond = f"not within {self.forecast[-1].days} days"
        days = [
            f"{bound} {day or beyond}{' (may have passed unobserved)' if day and day < self.date else ''}"
            for bound, day in self.saturation_dates.items()
        ]
        return (
            ", ".join(days)
            if self.saturation_dates["earliest"]
            else f"under 10% likely within {self.forecast[-1].days} days"
        )


def show(state: State, name: str, view: View = NOW, by: dt.date | None = None) -> Shown:
    row, day = find_standing(state, name, view), view.day
    waits = {
        "earliest": row.saturation_earliest,
        "likely": row.saturation_likely,
        "latest": row.saturation_latest,
    }
    return Shown(
        **dict(row),
        facts=catalog_of(state, view).facts(row.benchmark).model_dump(mode="json"),
        leaders=plain(row.background.leaders),
        replacements=plain(row.background.replacements),
        sources=credits_for(state.settings, row.background.sources),
        population=row.background.population,
        summary=verdict_sentence(row),
        advice=ADVICE[row.verdict],
        date=day,
        forecast=row.forecasts(),
        saturation_dates={
            bound: None if days is None else day + dt.timedelta(days) for bound, days in waits.items()
        },
        by=_will_it_last(row, day, by) if by else None,
    )


def _will_it_last(row: Standing, day: dt.date, by: dt.date) -> Outlook:
    if by < day:
        raise UserError(f"The day to last until, {by}, is before {day}.")
    chance, answer = chance_by(row, day, by)
    if "superseded" in row.conditions and row.verdict != "saturated":
        answer = f"No: {successor_name(row)} has superseded it."
    return Outlook(date=by, p_saturated=chance, answer=answer)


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

"""One benchmark in full: its verdict in words, its forecast and what both rest on."""

import datetime as dt
from collections.abc import Iterator

from pydantic import BaseModel, Field

from monitor.analysis.replacements import NONE_KNOWN, WORN, Replacement
from monitor.catalog import BenchmarkFacts, normalise_domain
from monitor.conditions import ADVICE, Advice
from monitor.errors import NotFoundError, UserError
from monitor.ingest.sources import Credit, credits_for
from monitor.scoring import Forecast
from monitor.state.sentences import chance_by, successor_name, verdict_sentence
from monitor.state.standings import CountedScore, Standing
from monitor.state.views import catalog_of, find_standing
from monitor.surfaces.parameters import Benchmark, Day, InDomain, InView
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, TextTable, columns
from monitor.wording import level_range, median_of, notice_line, odds, points


class Outlook(BaseModel):
    """The answer to "will it last until this day?"."""

    date: dt.date
    p_saturated: float | None
    answer: str


class _Heading(BaseModel):
    summary: str = Field(description="The verdict in words.")
    advice: Advice
    date: dt.date


class Shown(Standing, _Heading):
    """What `bhi show` gives."""

    forecast: list[Forecast]
    saturation_dates: dict[str, dt.date | None]
    by: Outlook | None = Field(None, exclude_if=lambda outlook: outlook is None)
    population: str | None = Field(None, description="For a cohort: its models, and how many were left out.")
    facts: BenchmarkFacts
    leaders: list[CountedScore]
    sources: list[Credit]
    replacements: list[Replacement]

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


class OneBenchmark(InView):
    benchmark: Benchmark


class Show(OneBenchmark, InDomain):
    by: Day | None = Field(None, description="Will it last until this day?")


@question("show", "/benchmarks/{benchmark}", gives=Shown)
def show(context: Context, request: Show) -> Answer[Shown]:
    """One benchmark: the verdict in words, then the evidence."""
    state, view = context.state, request.view
    row = find_standing(state, request.benchmark, view)
    if request.domain and row.domain != normalise_domain(request.domain):
        raise NotFoundError(f"{row.name} is not in the domain {request.domain!r}.", "domain")
    waits = {bound: getattr(row, f"saturation_{bound}") for bound in ("earliest", "likely", "latest")}
    shown = Shown(
        **dict(row),
        summary=verdict_sentence(row),
        advice=ADVICE[row.verdict],
        date=view.day,
        forecast=row.forecasts(),
        saturation_dates={
            bound: None if days is None else view.day + dt.timedelta(days) for bound, days in waits.items()
        },
        by=_will_it_last(row, view.day, request.by) if request.by else None,
        population=row.background.population,
        facts=catalog_of(state, view).facts(row.benchmark),
        leaders=row.background.leaders,
        sources=credits_for(state.settings, row.background.sources),
        replacements=row.background.replacements,
    )
    credits = row.background.sources if context.output == "table" else ()  # Other formats hold them.
    return Answer(Shown, [shown], summary=shown, credits=credits, display=_in_words(shown))


def _will_it_last(row: Standing, day: dt.date, by: dt.date) -> Outlook:
    if by < day:
        raise UserError(f"The day to last until, {by}, is before {day}.", "by")
    chance, answer = chance_by(row, day, by)
    if "superseded" in row.conditions and row.verdict != "saturated":
        answer = f"No: {successor_name(row)} has superseded it."
    return Outlook(date=by, p_saturated=chance, answer=answer)


def _in_words(shown: Shown) -> Iterator[Block]:
    yield from filter(None, (shown.population, shown.summary))
    if shown.by:
        yield f"Will it last until {shown.by.date}? {shown.by.answer}"
    yield ""
    yield from (f"{label:<16}{text}" for label, text in _figures(shown))
    if shown.has_odds:
        bounds = [
            Column(key, title, points) for key, title in (("q10", "low"), ("q50", "likely"), ("q90", "high"))
        ]
        yield "\nForecast of the best score"
        yield TextTable(shown.forecast, [Column("days"), *bounds, Column("p_saturated", "saturated", odds)])
    if shown.leaders:
        score = Column("score") if shown.progress is None else Column("score", show=points)
        yield "\nLeaders"
        yield TextTable(
            shown.leaders, [Column("model"), score, *columns("released", "tier", "source", "url")]
        )
    for leader in shown.leaders:
        if pooled := median_of(leader.model_dump(), bounded=shown.progress is not None):
            yield f"The score of {leader.model} is the {pooled}."
    if shown.replacements:
        yield from (
            "\nRun instead",
            TextTable(shown.replacements, [Column("benchmark"), Column("reason", "why")]),
        )
    elif shown.verdict in WORN:
        yield f"\nRun instead: none known. {NONE_KNOWN}"


def _figures(shown: Shown) -> Iterator[tuple[str, str]]:
    if shown.bhi is not None:
        index, place = points(shown.bhi), str(shown.rank)
        if shown.bhi_low is not None:
            index += f" (90% interval {points(shown.bhi_low)} to {points(shown.bhi_high)})"
            place += f" ({shown.rank_low} to {shown.rank_high})"
        yield "BHI", f"{index}, rank {place}"
        axes = ("discrimination", "anti_saturation", "impact")
        yield "Axes", ", ".join(f"{axis.replace('_', '-')} {points(getattr(shown, axis))}" for axis in axes)
    yield "Models", f"{shown.models} in the window, {shown.counted_models} in all"
    if shown.progress is not None:
        yield "Progress", f"{shown.progress:.0%} of the way from chance to the ceiling"
    if shown.facts.ceiling_source:
        yield "Ceiling", f"{shown.facts.ceiling_source} {shown.facts.ceiling_url or ''}".strip()
    if shown.level_models:
        yield (
            "Today's level",
            f"an estimated {level_range(shown)}, if {', '.join(shown.level_models)} and others were run",
        )
    if shown.leader_separation is not None:
        yield "Separation", f"{shown.leader_separation:.0%} of the pairs among the ten best differ clearly"
    if shown.detectable_gap is not None:
        gap = points(shown.detectable_gap)
        yield (
            "Noise",
            f"a gap under {gap} points cannot be detected; leaders within it: {shown.tied_leaders}",
        )
    if shown.verdict != "saturated":
        yield "Saturation", shown.saturation_in_words
    if shown.newest_release:
        yield (
            "Evidence",
            f"its newest model came out on {shown.newest_release}, {shown.evidence_age_days} days ago",
        )
    for text in filter(None, (shown.reason, *shown.facts.caveats)):
        yield "Note", text
    for notice in shown.notices:
        yield "Notice", notice_line(notice)

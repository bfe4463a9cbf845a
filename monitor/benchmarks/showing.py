"""One benchmark in full: its verdict in words, its outlook and what both rest on."""

import datetime as dt
from collections.abc import Iterator

from pydantic import BaseModel, Field

from monitor.analysis.replacements import NONE_KNOWN, TO_REPLACE, Replacement
from monitor.benchmarks.notices import weighed
from monitor.catalog import BenchmarkFacts, Mention, newer_editions, normalise_domain
from monitor.errors import NotFoundError, UserError
from monitor.ingest.sources import Credit, credits_for
from monitor.scoring import Forecast, OutlookPoint
from monitor.state.editions import Guess, facts_by_then, family_of, guesses_about
from monitor.state.sentences import chance_by, verdict_sentence
from monitor.state.standings import CountedScore, Standing
from monitor.state.views import catalog_of, find_standing
from monitor.surfaces.parameters import Benchmark, Day, InDomain, InView
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, TextTable, columns
from monitor.wording import level_range, listed, median_of, notice_line, odds, points


class LastsUntil(BaseModel):
    """The answer to "will it last until this day?"."""

    date: dt.date
    p_saturated: float | None = Field(description="The chance that the outlook is at the line by then.")
    answer: str


class _Heading(BaseModel):
    summary: str = Field(description="The verdict in words.")
    date: dt.date


class Shown(Standing, _Heading):
    """What `bhi show` gives."""

    forecast: list[Forecast] = Field(description="Of the published record. Advice rests on the outlook.")
    saturation_dates: dict[str, dt.date | None] = Field(description="From that forecast.")
    by: LastsUntil | None = Field(None, exclude_if=lambda by: by is None)
    population: str | None = Field(None, description="For a cohort: its models, and how many were left out.")
    facts: BenchmarkFacts
    editions: list[str] = Field(description="The ids of its family, itself among them, oldest first.")
    edition_guesses: list[Guess] = Field(description="Those about it and its later editions.")
    reported_by: list[Mention] = Field(description="Model cards that a source lists for it, newest first.")
    leaders: list[CountedScore]
    sources: list[Credit]
    replacements: list[Replacement]

    @property
    def has_estimate(self) -> bool:
        """False once a score is at the line, which leaves nothing to estimate."""
        return self.level is not None and not self.is_at_line and "saturated" not in self.conditions

    @property
    def ahead(self) -> list[tuple[dt.date, OutlookPoint]]:
        """The outlook by day."""
        return [(self.date + dt.timedelta(one.days), one) for one in self.outlook() if self.has_estimate]

    @property
    def instead(self) -> tuple[str, str] | None:
        """The name of what to run in its place, as the summary has it, and why."""
        if self.replacements:
            return self.replacements[0].name, self.replacements[0].reason
        return ("None known", NONE_KNOWN) if self.advice in TO_REPLACE else None

    @property
    def remarks(self) -> list[str]:
        """What qualifies the figures."""
        among = list(dict.fromkeys(name for one in self.reported_by for name in one.among))
        vague = f"Its list of model cards also counts the names {', '.join(among)}." if among else ""
        beside = (*self.background.remarks, self.background.twin, self.reason, *self.facts.caveats, vague)
        return [text for text in beside if text]


class OneBenchmark(InView):
    benchmark: Benchmark


class Show(OneBenchmark, InDomain):
    by: Day | None = Field(None, description="Will it last until this day?")


@question("show", "/benchmarks/{benchmark}", gives=Shown)
def show(context: Context, request: Show) -> Answer[Shown]:
    """One benchmark: the verdict in words, then the evidence."""
    state, view = context.state, request.view
    row = find_standing(state, request.benchmark, view, or_unscored=True)
    if request.domain and row.domain != normalise_domain(request.domain):
        raise NotFoundError(f"{row.name} is not in the domain {request.domain!r}.", "domain")
    waits = {bound: getattr(row, f"saturation_{bound}") for bound in ("earliest", "likely", "latest")}
    catalog = catalog_of(state, view)
    later = newer_editions(row.benchmark, catalog.facts)
    cards = [one for one in catalog.mentions.get(row.benchmark, ()) if one.day <= view.day]
    shown = Shown(
        **dict(row),
        summary=verdict_sentence(row),
        date=view.day,
        forecast=row.forecasts(),
        saturation_dates={
            bound: None if days is None else view.day + dt.timedelta(days) for bound, days in waits.items()
        },
        by=_will_it_last(row, view.day, request.by) if request.by else None,
        population=row.background.population,
        facts=facts_by_then(state, row.benchmark, view),
        editions=family_of(state, row.benchmark, view),
        edition_guesses=guesses_about(state, [row.benchmark, *later], view),
        reported_by=sorted(cards, key=lambda one: (one.day, one.publisher, one.model), reverse=True),
        leaders=row.background.leaders,
        sources=credits_for(state.settings, row.background.sources),
        replacements=row.background.replacements,
    )
    credits = row.background.sources if context.output == "table" else ()  # Other formats hold them.
    return Answer(Shown, [shown], summary=shown, credits=credits, display=_in_words(shown))


def _will_it_last(row: Standing, day: dt.date, by: dt.date) -> LastsUntil:
    if by < day:
        raise UserError(f"The day to last until, {by}, is before {day}.", "by")
    chance, answer = chance_by(row, day, by)
    return LastsUntil(date=by, p_saturated=chance, answer=answer)


def _in_words(shown: Shown) -> Iterator[Block]:
    yield from filter(None, (shown.population, shown.summary))
    if shown.by:
        yield f"Will it last until {shown.by.date}? {shown.by.answer}"
    yield ""
    lines = (*_about(shown), *(_figures(shown) if shown.has_scores else ()), *_notes(shown))
    yield from (f"{label:<16}{text}" for label, text in lines)
    if shown.ahead:
        line = points(shown.saturation_score)
        yield f"\nOutlook: what the best models of the day would score. It is saturated from {line}."
        yield TextTable(
            ({"day": day, **dict(one)} for day, one in shown.ahead),
            [
                Column("day"),
                *columns("low", "level", "high", show=points),
                Column("p_lasts", "unsaturated", odds),
            ],
        )
    if shown.leaders:
        score = Column("score") if shown.progress is None else Column("score", show=points)
        yield "\nLeaders"
        yield TextTable(
            shown.leaders, [Column("model"), score, *columns("released", "tier", "source", "url")]
        )
    for leader in shown.leaders:
        if pooled := median_of(leader.model_dump(), bounded=shown.progress is not None):
            yield f"The score of {leader.model} is the {pooled}."
    if shown.instead:
        yield f"\nRun instead: {'. '.join(shown.instead)}"
    if others := shown.replacements[1:]:
        yield TextTable(others, [Column("benchmark", "other candidates"), Column("reason", "why")])


def _about(shown: Shown) -> Iterator[tuple[str, str]]:
    facts = shown.facts
    if facts.description:
        yield "About", facts.description + (f" (from {facts.described_by})" if facts.described_by else "")
    if not shown.has_scores:
        known = (
            shown.domain,
            facts.released and f"released {facts.released}",
            facts.items and f"{facts.items:,} items",
            facts.access and f"{facts.access} access",
            facts.unbounded and "no full marks",
            facts.link,
        )
        yield "Facts", ", ".join(map(str, filter(None, known))) or "none are known"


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
    if shown.has_estimate:
        yield "Today's level", f"an estimated {level_range(shown)}"
    if shown.has_estimate and shown.level_models:
        yield "Not run", f"strong models such as {listed(shown.level_models)}"
    if shown.leader_separation is not None:
        yield "Separation", f"{shown.leader_separation:.0%} of the pairs among the ten best differ clearly"
    if shown.detectable_gap is not None:
        gap = points(shown.detectable_gap)
        yield (
            "Noise",
            f"a gap under {gap} points cannot be detected; leaders within it: {shown.tied_leaders}",
        )


def _notes(shown: Shown) -> Iterator[tuple[str, str]]:
    if shown.reported_by:
        yield "Reported by", listed(list(dict.fromkeys(one.publisher for one in shown.reported_by)))
    if len(shown.editions) > 1:
        yield "Editions", f"{', '.join(shown.editions)}; `bhi editions {shown.benchmark}` compares them"
    for guess in shown.edition_guesses:
        yield "Guess", guess.summary
    for text in shown.remarks:
        yield "Note", text
    for notice, weight in weighed(shown):
        yield "Notice", f"{weight}. {notice_line(notice)}"

"""`bhi show` as people read it."""

from collections.abc import Iterator

from monitor.analysis.replacements import NONE_KNOWN, WORN
from monitor.benchmarks.showing import Shown
from monitor.cli.output import Column, Format, emit, say
from monitor.wording import level_range, median_of, notice_line, odds, points


def print_benchmark(shown: Shown) -> None:
    say(shown.summary)
    if shown.by:
        say(f"Will it last until {shown.by.date}? {shown.by.answer}")
    say()
    for label, text in _figures(shown):
        say(f"{label:<16}{text}")
    if shown.has_odds:
        say("\nForecast of the best score")
        bounds = [
            Column(key, title, points) for key, title in (("q10", "low"), ("q50", "likely"), ("q90", "high"))
        ]
        emit(
            shown.forecast,
            Format.TABLE,
            [Column("days"), *bounds, Column("p_saturated", "saturated", odds)],
        )
    if shown.leaders:
        say("\nLeaders")
        score = Column("score") if shown.progress is None else Column("score", show=points)
        emit(
            shown.leaders,
            Format.TABLE,
            [Column("model"), score, *map(Column, ("released", "tier", "source", "url"))],
        )
        for leader in shown.leaders:
            if pooled := median_of(leader, bounded=shown.progress is not None):
                say(f"The score of {leader['model']} is the {pooled}.")
    if shown.replacements:
        say("\nRun instead")
        emit(shown.replacements, Format.TABLE, [Column("benchmark"), Column("reason", "why")])
    elif shown.verdict in WORN:
        say(f"\nRun instead: none known. {NONE_KNOWN}")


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
    if shown.facts.get("ceiling_source"):
        yield "Ceiling", f"{shown.facts['ceiling_source']} {shown.facts['ceiling_url'] or ''}".strip()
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
    for text in filter(None, (shown.reason, *shown.facts["caveats"])):
        yield "Note", text
    for notice in shown.notices:
        yield "Notice", notice_line(notice)

"""`bhi rank`: every benchmark, from the store or from a table on its own."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import Field

from monitor.benchmarks.notices import from_notices
from monitor.catalog import letters_of
from monitor.conditions import ADVICE, Advice
from monitor.dataset import Dataset
from monitor.scoring import (
    HORIZONS,
    Forecaster,
    assess,
    field_at,
    figures_of,
    level_fields,
    with_dates,
)
from monitor.state.current import State
from monitor.state.standings import FiguresWithNotices, Standing
from monitor.state.views import no_such_domain, rank, with_window
from monitor.surfaces.parameters import FromFile, InCommand, InDomain, InView, Name
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.table_file import dataset_of_file
from monitor.surfaces.terminal import Block, Column, Hint, TextTable
from monitor.wording import NO_SCORES, listed, odds, points, stale_warning

_Verdict = Literal[*ADVICE, Advice, "judged", "all"]  # type: ignore[valid-type]
_OUTLOOK = (
    *(field_at("p_lasts", days) for days in HORIZONS),
    *(name for days in (0, *HORIZONS) for name in level_fields(days)),
)
_IN_WORDS = ("name", "verdict", "advice", "domain")
_Sort = Literal[  # type: ignore[valid-type]
    "bhi", *_IN_WORDS, "discrimination", "anti_saturation", "impact", "frontier", "progress",
    "leader_separation", "models", *_OUTLOOK, "p_saturated_90",
]  # fmt: skip
_ORDERS = {"verdict": tuple(ADVICE), "advice": get_args(Advice)}
_NAMED = 5  # Of those with too few scores.
INDEX_COLUMNS = (
    Column("bhi", "BHI", points),
    Column("discrimination", "discr.", points),
    Column("anti_saturation", "anti-sat.", points),
    Column("impact", show=points),
    Column("frontier", "best", points),
)
_COLUMNS = (
    Column("advice"),
    Column("verdict"),
    Column("rank", "#"),
    Column("benchmark"),
    *INDEX_COLUMNS,
    Column("level", "est. today", points),
    Column("p_lasts_90", "unsat. in 90 d", odds),
    Column("models", "recent models"),
    Column("newest_release", "newest"),
    Column("notices"),
)


class Rank(InView, InDomain, FromFile):
    q: Annotated[Name | None, InCommand("--search")] = Field(
        None, description="Words in its id, name or aliases."
    )
    verdict: _Verdict | None = Field(None, description="A verdict, or the advice that several share.")
    watched: Annotated[bool | None, InCommand("--watched/--unwatched")] = Field(
        None, description="Only those on the watch list, or only the others."
    )
    sort: _Sort = Field("bhi", description="The field to sort by.")
    order: Literal["asc", "desc"] | None = Field(None, description="Default: words asc, numbers desc.")

    @property
    def descending(self) -> bool:
        return self.order == "desc" if self.order else self.sort not in _IN_WORDS

    @property
    def is_by_index(self) -> bool:
        return self.sort == "bhi" and self.descending


@question("rank", "/benchmarks", gives=list[Standing])
def ranking(context: Context, request: Rank) -> Answer[FiguresWithNotices]:
    """Every benchmark, best BHI first. A table groups them by verdict."""
    if request.file:
        need_the_store = ("known_at", "evidence", "domain", "q", "verdict", "watched", "sort", "order")
        return rank_table(dataset_of_file(context, request, *need_the_store), request)
    state, view = context.state_about(request.view), request.view
    everything, rows = rank(state, view), chosen_standings(state, request)
    unmatched = no_such_domain(state, view, request.domain) or "No benchmark matches."
    empty = unmatched if everything else NO_SCORES
    stale = stale_warning(everything)
    return Answer(
        Standing,
        rows,
        notes=[f"Warning: {stale}"] if stale else [],
        credits=[source for row in everything for source in row.background.sources],
        empty=empty,
        display=_by_verdict(rows, empty) if request.is_by_index and not request.q else [_table(rows, empty)],
    )


def rank_table(dataset: Dataset, request: Rank) -> Answer[FiguresWithNotices]:
    """Without `as_of`, today is the table's newest release, so every row counts."""
    panel, method = dataset.panel, with_window(dataset.method, request.window)
    day = request.as_of.toordinal() if request.as_of else int(panel.since.max(initial=date.min.toordinal()))
    table = assess(panel, method, day, forecaster=Forecaster(panel, method), intervals=True)
    rows = [FiguresWithNotices(**dict(row)) for row in figures_of(with_dates(table))]
    return Answer(FiguresWithNotices, rows, display=_by_verdict(rows, "Nothing to show."))


def chosen_standings(state: State, request: Rank) -> list[Standing]:
    """A search puts the closest names first, unless an order is asked for."""
    rows = [
        row
        for row in rank(state, request.view, request.domain)
        if _has_verdict(row, request.verdict) and request.watched in (None, row.watched)
    ]
    rows = _in_order(rows, request)
    if search := request.q:
        meant, facts = state.catalog.resolve(search).id, state.catalog.facts
        names = {row.benchmark: (row.benchmark, row.name, *facts(row.benchmark).aliases) for row in rows}
        rows = [row for row in rows if row.benchmark == meant or matches(search, *names[row.benchmark])]
        if not request.model_fields_set & {"sort", "order"}:
            rows.sort(key=lambda row: (row.benchmark != meant, distance(search, *names[row.benchmark][:2])))
    return rows


def _in_order(rows: list[Standing], request: Rank) -> list[Standing]:
    """Those without the figure to sort by come last."""
    if request.is_by_index:
        return rows

    def key(row: Standing) -> float | str:
        value: float | str = getattr(row, request.sort)
        if request.sort in _ORDERS:
            return _ORDERS[request.sort].index(value)
        return value.casefold() if isinstance(value, str) else value

    known = [row for row in rows if getattr(row, request.sort) is not None]
    unknown = [row for row in rows if getattr(row, request.sort) is None]
    return sorted(known, key=key, reverse=request.descending) + unknown


def _has_verdict(row: Standing, wanted: str | None) -> bool:
    return wanted in (None, "all", row.verdict, row.advice) or (
        wanted == "judged" and row.advice != "unjudged"
    )


def matches(search: str, *names: str) -> bool:
    """Whether every word is in one of the names, whatever the case and punctuation."""
    text, written = " ".join(map(letters_of, names)), " ".join(names).casefold()
    return all(letters_of(word) in text if letters_of(word) else word in written for word in search.split())


def distance(search: str, *names: str) -> int:
    """0 if a name is the search; 1 if one begins with its words, 2 if one has them, and otherwise 3."""
    wanted, found = _spaced(search), list(map(_spaced, names))
    return min((name != wanted) + (not name.startswith(wanted)) + (wanted not in name) for name in found)


def _spaced(text: str) -> str:
    """Each word between spaces. A point stays, so that 4 is not the start of 4.1."""
    return " ".join(["", *re.findall(r"[^\W_]+(?:\.\d+)*", text.casefold()), ""])


def _table(rows: Sequence[FiguresWithNotices], empty: str) -> TextTable:
    return TextTable((row.model_dump() | {"notices": from_notices(row)} for row in rows), _COLUMNS, empty)


def _by_verdict(rows: Sequence[FiguresWithNotices], empty: str) -> Iterator[Block]:
    """Those with too few scores are folded into one line."""
    thin = [row.benchmark for row in rows if row.verdict == "insufficient"]
    if len(thin) == len(rows):
        yield _table(rows, empty)
        return
    judged = (row for row in rows if row.verdict != "insufficient")
    yield _table(sorted(judged, key=lambda row: list(ADVICE).index(row.verdict)), empty)
    if thin:
        names = listed([*thin[:_NAMED], *([f"{len(thin) - _NAMED} more"] if len(thin) > _NAMED else [])])
        yield f"insufficient ({len(thin)}): {names}; --format csv has their rows."
    yield Hint(
        "\nest. today: an estimate of what today's best models would score. unsat. in 90 d: the chance that"
        " the best models will then still be under its saturation line. newest: the release of its newest"
        " model. notices: what they decide; `bhi show` has them."
    )

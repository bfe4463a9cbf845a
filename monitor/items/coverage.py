"""How many items test each facet of a use case (BenchBrowser's content validity, arXiv 2603.18019)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from collectors.tables.items import Item
from monitor.errors import UserError
from monitor.items.embedder import Vectors
from monitor.items.facets import of_facet
from monitor.items.ranking import best
from monitor.items.search import UNJUDGED, checked_query
from monitor.items.searching import (
    COPIES_NOTE,
    Count,
    SuiteShare,
    WithEndpoint,
    check_count,
    require_extra,
    searcher_of,
    suite_shares,
)
from monitor.scoring import Bools, Ints
from monitor.state.current import State
from monitor.surfaces.parameters import Name, Text, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Column, columns

_MAX_FACETS = 50
_PLACE = re.compile(r"\{\w*\}")


@dataclass(frozen=True, slots=True)
class FacetCoverage:
    facet: str
    use_case: str
    items: int
    healthy_items: int
    unknown_items: int  # Found only in benchmarks that have no verdict.
    suites: list[SuiteShare]
    judged: int
    relevant: int | None
    examples: list[str]


@dataclass(frozen=True, slots=True)
class Coverage:
    facets: list[FacetCoverage]
    notes: list[str]


class CoverageRequest(WithEndpoint):
    q: Annotated[Text, argument("USE_CASE")] = Field(
        description='Such as "writing {} code"; {} stands for the facet.'
    )
    facet: Annotated[list[Name], argument("FACET...")] = Field(description="Such as Python, Go and COBOL.")
    k: Count = Field(50, description="Items of each facet for the judge.")


@question("items coverage", "/items/coverage", gives=Coverage, command_lists_rows=True, follows_state=False)
def coverage(context: Context, request: CoverageRequest) -> Answer[FacetCoverage]:
    """How many items test each facet of a use case."""
    require_extra()
    check_count(context, request.k, most_over_http=50)
    if not 0 < len(request.facet) <= _MAX_FACETS:
        raise UserError(f"Give from 1 to {_MAX_FACETS} facets.", "facet")
    found = _covered(context.state, request)
    shown = [*columns("facet", "items"), Column("healthy_items", "in healthy benchmarks")]
    shown.append(Column("unknown_items", "of unknown health"))
    shown += columns("judged", "relevant") if any(facet.judged for facet in found.facets) else []
    shown.append(Column("suites", show=_shares))
    return Answer(FacetCoverage, found.facets, summary=found, notes=found.notes, columns=shown)


def _shares(shares: list[dict[str, Any]]) -> str:
    return ", ".join(f"{one['suite']} {one['items']} ({one['verdict'] or 'no scores'})" for one in shares)


def _covered(state: State, request: CoverageRequest) -> Coverage:
    searcher, notes = searcher_of(state.settings)
    endpoint, use_case = request.endpoint(state.settings), checked_query(request.q)
    notes += [*searcher.notes, *([] if endpoint else [UNJUDGED])]
    parts = _PLACE.split(use_case if _PLACE.search(use_case) else f"{use_case} {{}}")
    facets = []
    for facet in dict.fromkeys(map(checked_query, request.facet)):
        phrase = checked_query(facet.join(parts))
        nearness, counted = of_facet(searcher, phrase, facet)
        rows, grades = _ordered(nearness, counted), list[int]()
        if endpoint:
            given, failure = endpoint.judge(phrase, [searcher.texts[row] for row in rows[: request.k]])
            if failure:
                notes.append(f"Warning: unjudged from {facet} on. The endpoint failed: {failure}.")
                endpoint = None
            else:
                grades = [grade for grade in given if grade is not None]
        groups = [searcher.groups[row] for row in rows[: counted.sum()]]
        facets.append(_facet_coverage(state, facet, phrase, groups, grades))
    if any(sum(share.items for share in one.suites) > one.items for one in facets):
        notes.append(COPIES_NOTE)
    return Coverage(facets, notes)


def _facet_coverage(
    state: State, facet: str, phrase: str, groups: Sequence[Sequence[Item]], grades: list[int]
) -> FacetCoverage:
    """`groups` holds the copies of each counted item, nearest first."""
    shares = suite_shares(state, groups)
    healthy = {share.suite for share in shares if share.advice == "keep"}
    unknown = {share.suite for share in shares if share.advice == "unjudged"}
    return FacetCoverage(
        facet=facet,
        use_case=phrase,
        items=len(groups),
        healthy_items=sum(any(item.suite in healthy for item in copies) for copies in groups),
        unknown_items=sum(all(item.suite in unknown for item in copies) for copies in groups),
        suites=shares,
        judged=len(grades),
        relevant=grades.count(1) if grades else None,
        examples=[copies[0].item_id for copies in groups[:5]],
    )


def _ordered(nearness: Vectors, counted: Bools) -> Ints:
    """The counted rows and then the rest, each nearest first."""
    rows = best(nearness, len(nearness))
    return rows[np.argsort(~counted[rows], kind="stable")]

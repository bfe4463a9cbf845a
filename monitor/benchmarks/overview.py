"""The first page: what to keep, watch and retire."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
from fastapi import Response
from pydantic import create_model

from monitor.benchmarks.notices import from_notices
from monitor.benchmarks.ranking import Rank, chosen_standings
from monitor.benchmarks.trends import latest_turns, trends
from monitor.conditions import ADVICE
from monitor.ingest.source_health import source_report
from monitor.records import Record
from monitor.state.current import State
from monitor.state.standings import Standing
from monitor.state.views import View, dataset_of, rank, settled
from monitor.surfaces.links import api_address
from monitor.surfaces.pages import Visit
from monitor.surfaces.parameters import Request
from monitor.surfaces.templates import advice_in_words
from monitor.wording import stale_warning

_ROWS_SHOWN = 200
_FEW = 30  # In a list this short, those without a verdict drown nothing.
_TREND_WIDTH, _TREND_HEIGHT = 78, 20
_LEAST_TREND_RANGE = 0.10  # So that a wobble does not look like a fall.

_Sort: Any = Rank.model_fields["sort"].annotation
ByAdvice = create_model("ByAdvice", __base__=Rank, sort=(_Sort, "advice"))  # The API's order is by BHI.


def overview(visit: Visit[Rank]) -> Response:
    state, query = visit.state, visit.query
    if not rank(state):
        return _first_start(visit)
    everything = rank(state, query.view, query.domain)
    groups = {advice: [row for row in everything if row.advice == advice] for advice in ADVICE.values()}
    for advice in ("watch", "retire"):  # The widely used ones are those that a reader is likely to run.
        groups[advice].sort(key=lambda row: -(row.impact or 0))
    rows, unlisted = chosen_standings(state, query), 0
    judged = [row for row in rows if row.advice != "unjudged"]
    if query.verdict is None and not query.q and judged and len(rows) > _FEW:
        rows, unlisted = judged, len(rows) - len(judged)
        query = query.model_copy(update={"verdict": "judged"})
    pager, past = visit.pager(len(rows), _ROWS_SHOWN), trends(state, query.view)
    return visit.render(
        "benchmarks/overview.html",
        groups=groups,
        verdict_choices=list(_verdict_choices()),
        total=len(everything),
        rows=pager.of(rows),
        pager=pager,
        unlisted=unlisted,
        from_notices=from_notices,
        names={row.benchmark: row.name for row in everything},
        trends={row.benchmark: _trend(past.index.get(row.benchmark, ())) for row in pager.of(rows)},
        turns=latest_turns(state, query.view, query.domain) if includes_past(visit) else None,
        refresh=state.refresh,
        newest=max(filter(None, (row.newest_release for row in everything)), default=None),
        undated=_undated(state, query.view, everything),
        stale=stale_warning(rank(state, query.view)),
        troubled=[
            source for source in source_report(state) if source.status in ("failed", "held", "refused")
        ],
        credits=visit.credits(everything),
        csv=api_address("/benchmarks", query, sort=query.sort, format="csv"),
    )


def includes_past(visit: Visit[Any]) -> bool:
    """A cohort's past is not stored, so its pages leave that part to a second request, with `past=true`.

    The demo's overview replaces itself every few seconds, and has to be whole each time.
    """
    is_cohort = settled(visit.state, visit.query.view).population.is_cohort
    return not is_cohort or visit.state.settings.simulated or visit.request.query_params.get("past") == "true"


def _verdict_choices() -> Iterator[tuple[str, str]]:
    """Each advice, followed by its verdicts where it has several."""
    for advice in dict.fromkeys(ADVICE.values()):
        verdicts = [verdict for verdict in ADVICE if ADVICE[verdict] == advice]
        yield from ((name, advice_in_words(name)) for name in [advice, *(verdicts if verdicts[1:] else [])])


def _undated(state: State, view: View, rows: Sequence[Standing]) -> int:
    """On a past day, how many of the benchmarks have no known release, and so may not have existed."""
    if view.as_of is None:
        return 0
    panel = dataset_of(state, view).panel
    unknown = set(compress(panel.benchmarks, np.isnan(panel.benchmark_released)))
    return sum(row.benchmark in unknown for row in rows)


def _trend(values: Sequence[float | None]) -> Record | None:
    known = {place: value for place, value in enumerate(values) if value is not None}
    if len(known) < 2:
        return None
    first, *_, last = known.values()
    low, high = min(known.values()), max(known.values())
    height, step = _TREND_HEIGHT / max(high - low, _LEAST_TREND_RANGE), _TREND_WIDTH / (len(values) - 1)
    path = "".join(
        f"{'L' if place - 1 in known else 'M'}{place * step:.0f} {((low + high) / 2 - value) * height:.1f}"
        for place, value in known.items()
    )
    return {"path": path, "first": first, "last": last}


def _first_start(visit: Visit[Rank]) -> Response:
    state, worker, sources = visit.state, visit.request.app.state.worker, source_report(visit.state)
    enabled = [source for source in sources if source.enabled]
    if worker and worker.refresh_error:
        stage = "broken"
    elif worker and any(source.status == "waiting" for source in enabled):
        stage = "collecting"
    elif any(source.scores for source in sources):
        stage = "uncounted" if state.has_scored(state.counters.revision) else "scoring"
    else:
        stage = "unreached" if any(source.last_attempt for source in enabled) else "empty"
    response = visit.render("benchmarks/first_start.html", query=Request(), stage=stage, sources=enabled)
    response.headers["Cache-Control"] = "no-store"
    return response

"""The first page: what to keep, watch and retire."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request, Response

from monitor.benchmarks.trends import Trends, trends
from monitor.choices import Basis
from monitor.conditions import ADVICE, VERDICTS
from monitor.ingest.sources import credits_for, source_report
from monitor.records import Record
from monitor.service import Service
from monitor.state.standings import Standing
from monitor.state.views import View, dataset_of, rank
from monitor.web.api.benchmarks import Choice
from monitor.web.pages.links import csv_address
from monitor.web.pages.rendering import Leaf, Leafed, render, words
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import TheState
from monitor.wording import stale_warning

router = APIRouter(route_class=PageRoute)

_TURNS_SHOWN, _ROWS_SHOWN = 6, 200
_FEW = 30  # In a list this short, those without a verdict drown nothing.
_TREND_WIDTH, _TREND_HEIGHT = 78, 20
_LEAST_TREND_RANGE = 0.10  # So that a wobble does not look like a fall.


class _Query(Choice, Leafed):
    pass


@router.get("/")
def overview(request: Request, service: TheState, query: Annotated[_Query, Query()]) -> Response:
    sources = source_report(service)
    if not rank(service):
        return _first_start(request, service, sources)
    everything = rank(service, query.view, query.domain)
    groups = {
        advice: [row for row in everything if ADVICE[row.verdict] == advice] for advice in ADVICE.values()
    }
    for advice in ("watch", "retire"):  # The widely used ones are those that a reader is likely to run.
        groups[advice].sort(key=lambda row: -(row.impact or 0))
    rows, unlisted = query.rows(service), 0
    judged = [row for row in rows if ADVICE[row.verdict] != "unjudged"]
    if query.verdict is None and not query.q and judged and len(rows) > _FEW:
        rows, unlisted, query = (
            judged,
            len(rows) - len(judged),
            query.model_copy(update={"verdict": "judged"}),
        )
    leaf, past = Leaf(query.page, len(rows), _ROWS_SHOWN), trends(service, query.view)
    return render(
        request,
        "overview.html",
        query=query,
        groups=groups,
        verdict_choices=list(_verdict_choices()),
        total=len(everything),
        rows=leaf.of(rows),
        leaf=leaf,
        unlisted=unlisted,
        names={row.benchmark: row.name for row in everything},
        trends={row.benchmark: _trend(past.index.get(row.benchmark, ())) for row in leaf.of(rows)},
        turns=_latest_turns(service, past, everything)[:_TURNS_SHOWN],
        refresh=service.refresh,
        newest=max(filter(None, (row.newest_release for row in everything)), default=None),
        undated=_undated(service, query.view, everything),
        stale=stale_warning(rank(service, query.view)),
        troubled=[source for source in sources if source["status"] in ("failed", "held")],
        credits=credits_for(
            service.settings, (name for one in everything for name in one.background.sources)
        ),
        csv=csv_address("/benchmarks", query),
    )


def _verdict_choices() -> Iterator[tuple[str, str]]:
    """Each advice, followed by its verdicts where it has several."""
    for advice in dict.fromkeys(ADVICE.values()):
        label = advice.replace("unjudged", "not judged").capitalize()
        verdicts = [verdict for verdict in VERDICTS if ADVICE[verdict] == advice]
        yield advice, label
        yield from ((verdict, f"{label}: {words(verdict)}") for verdict in verdicts if len(verdicts) > 1)


def _undated(service: Service, view: View, rows: Sequence[Standing]) -> int:
    """On a past day, how many of the benchmarks have no known release, and so may not have existed."""
    if view.as_of is None:
        return 0
    panel = dataset_of(service, view).panel
    unknown = set(compress(panel.benchmarks, np.isnan(panel.benchmark_released)))
    return sum(row.benchmark in unknown for row in rows)


def _latest_turns(service: Service, past: Trends, rows: Sequence[Standing]) -> list[Record]:
    """The turn that gave each judged benchmark the verdict that it has now, newest first."""
    verdicts = {row.benchmark: row.verdict for row in rows if ADVICE[row.verdict] != "unjudged"}
    # Reconstruction has no day for an edition of unknown release, and takes the last one.
    dated = {row.benchmark for row in rows if service.catalog.facts(row.benchmark).released}
    undated = {row.benchmark for row in rows if row.verdict == "superseded" and row.successor not in dated}
    latest: dict[str, Record] = {}
    for turn in past.turns:
        if turn["basis"] == Basis.RECONSTRUCTED and turn["benchmark"] in undated:
            continue
        latest.setdefault(turn["benchmark"], turn)
    return [turn for name, turn in latest.items() if verdicts.get(name) == turn["verdict"]]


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


def _first_start(request: Request, service: Service, sources: list[Record]) -> Response:
    worker = request.app.state.worker
    enabled = [source for source in sources if source["enabled"]]
    if worker and worker.refresh_error:
        stage = "broken"
    elif worker and any(source["status"] == "waiting" for source in enabled):
        stage = "collecting"
    elif any(source["scores"] for source in sources):
        stage = "uncounted" if service.has_scored(service.counters.revision) else "scoring"
    else:
        stage = "unreached" if any(source["last_attempt"] for source in enabled) else "empty"
    response = render(request, "first_start.html", stage=stage, sources=enabled)
    response.headers["Cache-Control"] = "no-store"
    return response

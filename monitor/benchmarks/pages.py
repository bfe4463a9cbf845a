"""The pages of benchmarks and models."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import Response

from monitor.benchmarks import charts
from monitor.benchmarks.changes import changes, period_in_words
from monitor.benchmarks.editions import editions
from monitor.benchmarks.history import Period, points_of
from monitor.benchmarks.models import ModelSearch, OneModel, benchmark_cells, model_in_full, models
from monitor.benchmarks.notices import weighed
from monitor.benchmarks.overview import ByAdvice, includes_past, overview
from monitor.benchmarks.scores import CountedOrNot, Scores, observations
from monitor.benchmarks.showing import OneBenchmark, Show, show
from monitor.ingest.sources import credits_for
from monitor.items.pages import audit_section
from monitor.state.views import catalog_of, computed_index, find_standing, rank
from monitor.surfaces.links import address, api_address
from monitor.surfaces.pages import Pages, Visit
from monitor.surfaces.parameters import Day, InDomain, InView, Name
from monitor.surfaces.sub_path import public_base

router = Pages()
router.page("/", ByAdvice)(overview)
router.answer(
    "/changes",
    changes,
    "benchmarks/changes.html",
    lambda visit, _: {"period": period_in_words(visit.state, visit.query)},
)


class _BenchmarkPage(OneBenchmark, CountedOrNot):
    by: Day | None = None


@router.page("/benchmarks/{benchmark}", _BenchmarkPage)
def benchmark_page(visit: Visit[_BenchmarkPage]) -> Response:
    state, query, view = visit.state, visit.query, visit.query.view
    shown = show(visit.context, Show.part_of(query, by=None)).summary
    until = Show.part_of(query, by=query.by or view.day + timedelta(days=90))
    lasts = visit.attempt(lambda: show(visit.context, until).summary.by)
    benchmark, ranked = shown.benchmark, rank(state, view)
    cells, seen = benchmark_cells(state, benchmark, view), InView.part_of(query)
    badge = api_address("/benchmarks/{benchmark}/badge.svg", seen, benchmark=benchmark)
    page, base = (
        address(f"/benchmarks/{quote(benchmark, safe='')}", **seen.given()),
        public_base(visit.request),
    )
    period = Period.part_of(seen, benchmark=[benchmark])
    past = points_of(state, period, computed_index) if shown.has_scores and includes_past(visit) else []
    return visit.render(
        "benchmarks/benchmark.html",
        lasts.status,
        lasts=lasts,
        shown=shown,
        names={one: catalog_of(state, view).facts(one).name for one in shown.editions},
        notices=weighed(shown),
        rows={row.benchmark: row for row in ranked},
        ranked=sum(row.rank is not None for row in ranked),
        bounded=all(cell["bounded"] for cell in cells),
        undated=sum(cell["released"] is None for cell in cells),
        scores_chart=charts.scores_by_release(shown, cells),
        includes_past=includes_past(visit),
        history_chart=charts.index_history(past),
        audit=audit_section(visit, benchmark),
        badge=badge,
        badge_markdown=f"[![Benchmark health]({base}{badge})]({base}{page})",
        history_csv=api_address("/benchmarks/{benchmark}/history", seen, benchmark=benchmark, format="csv"),
        **_every_score(visit, Scores.part_of(query, benchmark=benchmark), shown.background.sources),
    )


def _every_score(visit: Visit[Any], asked: Scores, also_credited: Iterable[str]) -> dict[str, Any]:
    found = observations(visit.context, asked)
    pager = visit.pager(len(found.rows))
    return {
        "scores": pager.of(found.rows),
        "pager": pager,
        "credits": credits_for(visit.state.settings, [*found.credits, *also_credited]),
        "csv": api_address("/scores", asked, format="csv"),
    }


@router.page("/editions/{benchmark}", OneBenchmark)
def editions_page(visit: Visit[OneBenchmark]) -> Response:
    found = editions(visit.context, visit.query)
    return visit.render(
        "benchmarks/editions.html",
        family=found.summary,
        credits=credits_for(visit.state.settings, found.credits),
        csv=api_address("/editions/{benchmark}", visit.query, format="csv"),
    )


class _ComparePage(InView, InDomain):
    """The domain narrows the benchmarks that the page suggests."""

    benchmark: list[Name] = []


@router.page("/compare", _ComparePage)
def compare_page(visit: Visit[_ComparePage]) -> Response:
    state, query, view = visit.state, visit.query, visit.query.view
    found = [visit.attempt(partial(find_standing, state, name, view)) for name in query.benchmark]
    rows = list({one.answer.benchmark: one.answer for one in found if one.answer}.values())
    problems: list[object] = [one.problem for one in found if one.problem]
    if len(rows) > charts.MOST_SERIES:
        problems.append(f"benchmark: at most {charts.MOST_SERIES} fit side by side. These are the first.")
        del rows[charts.MOST_SERIES :]
    ids = [row.benchmark for row in rows]
    past, pair = points_of(state, Period.part_of(query, benchmark=ids, domain=None)) if ids else [], None
    if len(rows) > 1:
        first, second = (benchmark_cells(state, benchmark, view) for benchmark in ids[:2])
        pair = charts.shared_models([row.name for row in rows], first, second)
    return visit.render(
        "benchmarks/compare.html",
        422 if problems else 200,
        problems=problems,
        rows=rows,
        ids=ids,
        most=charts.MOST_SERIES,
        known=rank(state, view, query.domain),
        progress_chart=charts.side_by_side(past, "progress", "Progress to the ceiling, %"),
        index_chart=charts.side_by_side(past, "bhi", "BHI"),
        pair_chart=pair,
        credits=visit.credits(rows),
        csv=api_address("/history", query, benchmark=ids, domain=None, format="csv") if ids else None,
    )


@router.page("/models", ModelSearch)
def models_page(visit: Visit[ModelSearch]) -> Response:
    rows = models(visit.context, visit.query).rows
    pager = visit.pager(len(rows))
    return visit.render(
        "benchmarks/models.html",
        rows=pager.of(rows),
        pager=pager,
        credits=visit.credits(rank(visit.state)),
        csv=api_address("/models", visit.query, format="csv"),
    )


class _ModelPage(OneModel, CountedOrNot):
    """With the choice of which scores to list."""


@router.page("/models/{model}", _ModelPage)
def model_page(visit: Visit[_ModelPage]) -> Response:
    shown = model_in_full(visit.context, visit.query).summary
    scores = _every_score(
        visit, Scores.part_of(visit.query, model=shown.model), (one.source for one in shown.sources)
    )
    return visit.render("benchmarks/model.html", shown=shown, **scores)

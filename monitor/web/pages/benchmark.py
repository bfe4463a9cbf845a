"""One benchmark: the verdict, then the evidence."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from monitor.analysis.replacements import NONE_KNOWN, WORN
from monitor.benchmarks.cells import benchmark_cells
from monitor.benchmarks.history import history
from monitor.benchmarks.scores import score_records
from monitor.catalog import BenchmarkFacts
from monitor.ingest.sources import credits_for
from monitor.state.views import rank
from monitor.validity.questions import checklist
from monitor.web.api.benchmarks import BenchmarkName, ShowParameters
from monitor.web.api.scores import ScoreParameters
from monitor.web.errors import blaming
from monitor.web.pages import charts
from monitor.web.pages.answers import attempt
from monitor.web.pages.item_audit import audit_section
from monitor.web.pages.links import address, api_address, csv_address
from monitor.web.pages.rendering import Leaf, Leafed, render
from monitor.web.pages.routes import PageRoute
from monitor.web.parameters import TheState, ViewParameters
from monitor.web.sub_path import public_base

router = APIRouter(route_class=PageRoute)


class _Query(ShowParameters, ScoreParameters, Leafed):
    pass


@router.get("/benchmarks/{benchmark:path}")
def benchmark_page(
    request: Request, service: TheState, benchmark: BenchmarkName, query: Annotated[_Query, Query()]
) -> Response:
    shown = query.model_copy(update={"by": None}).shown(service, benchmark)
    outlook = attempt(lambda: query.shown(service, benchmark).by)
    benchmark, view = shown.benchmark, query.view
    cells, scores = benchmark_cells(service, benchmark, view), query.scores(service, benchmark)
    with blaming("benchmark"):
        past = history(service, [benchmark], view=view)
    leaf, ranked = Leaf(query.page, len(scores)), rank(service, view)
    base = public_base(request)
    seen = ViewParameters(**query.model_dump(include=set(ViewParameters.model_fields)))
    page = address(
        f"/benchmarks/{quote(benchmark, safe='')}", **seen.model_dump(mode="json", exclude_defaults=True)
    )
    badge = api_address(f"/benchmarks/{benchmark}/badge.svg", seen)
    return render(
        request,
        "benchmark.html",
        status=outlook.status,
        query=query,
        outlook=outlook,
        shown=shown,
        none_known=NONE_KNOWN if shown.verdict in WORN else "",
        rows={row.benchmark: row for row in ranked},
        ranked=sum(row.rank is not None for row in ranked),
        bounded=all(cell["bounded"] for cell in cells),
        undated=sum(cell["released"] is None for cell in cells),
        scores_chart=charts.scores_by_release(shown, cells),
        history_chart=charts.index_history(past),
        scores=score_records(scores.iloc[leaf.rows]),
        leaf=leaf,
        audit=audit_section(service, benchmark),
        checklist=checklist(BenchmarkFacts.model_validate(shown.facts)),
        badge=badge,
        badge_markdown=f"[![Benchmark health]({base}{badge})]({base}{page})",
        credits=credits_for(service.settings, [*scores["source"], *(one["source"] for one in shown.sources)]),
        csv=csv_address("/scores", query, benchmark=benchmark, by=None),
        history_csv=csv_address(f"/benchmarks/{benchmark}/history", seen),
    )

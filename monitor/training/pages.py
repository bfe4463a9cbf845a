"""The training runs, and one run with a curve for each benchmark."""

from fastapi import Response

from monitor.surfaces.charts import Figure, dots, figure_of, in_points, line
from monitor.surfaces.links import api_address
from monitor.surfaces.pages import Pages, Visit
from monitor.training.curves import Curve
from monitor.training.questions import OfRun, curves_of, signals
from monitor.training.standings import summary_of

router = Pages()
_CURVES_ON_A_PAGE = 24


@router.page("/runs", OfRun)
def runs_page(visit: Visit[OfRun]) -> Response:
    answer = signals(visit.context, visit.query)
    is_one_run = len({row.family for row in answer.rows}) == 1
    curves = curves_of(visit.state, visit.query.family) if is_one_run else []
    curves.sort(key=lambda one: not one.fall)
    pager = visit.pager(len(curves), _CURVES_ON_A_PAGE) if curves else visit.pager(len(answer.rows))
    return visit.render(
        "training/runs.html",
        family=curves[0].family if curves else None,
        rows=answer.rows if curves else pager.of(answer.rows),
        names={row.benchmark: row.benchmark_name for row in answer.rows},
        curves=[(one, summary_of(one), _chart(one)) for one in pager.of(curves)],
        notes=answer.notes,
        pager=pager,
        csv=api_address("/runs", visit.query, format="csv"),
    )


def _chart(curve: Curve) -> Figure:
    """By step, or by number if a checkpoint has no step."""
    points = curve.points
    has_steps = all(point.step is not None for point in points)
    x = [point.step if has_steps else number for number, point in enumerate(points, 1)]
    scores, names = in_points(point.score for point in points), [point.checkpoint for point in points]
    limits = in_points(point.lowest_allowed and max(0, point.lowest_allowed) for point in points)
    joined = line("Score", x, scores, "--series-1")
    data = [joined | dots("Score", x, scores, names, size=5) | {"mode": "lines+markers"}]
    data.append(line("Regression below", x, limits, "--muted", dash="dot", width=1))
    if curve.chance:
        data.append(
            line("Chance", [x[0], x[-1]], in_points([curve.chance] * 2), "--muted", dash="dash", width=1)
        )
    if fell := [at for at, point in enumerate(points) if point.regression]:
        places = [x[at] for at in fell], [scores[at] for at in fell], [names[at] for at in fell]
        data.append(dots("Regressed", *places, symbol="x", size=11, color="var(--retire)"))
    return figure_of(data, "Score", {"title": {"text": "Step" if has_steps else "Checkpoint"}})

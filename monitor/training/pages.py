"""The training runs, and one run with a curve for each benchmark."""

from fastapi import Response

from monitor.analysis.runs import Curve, Point
from monitor.state.runs import all_runs
from monitor.surfaces.charts import Figure, dots, figure_of, in_points, line
from monitor.surfaces.links import api_address
from monitor.surfaces.pages import Pages, Visit
from monitor.training.curves import axis_of
from monitor.training.questions import AgainstRun, paired_curves, signals
from monitor.training.sentences import curve_sentence, figure, place, some_of
from monitor.wording import in_short

router = Pages()
_CURVES_ON_A_PAGE = 24


@router.page("/runs", AgainstRun)
def runs_page(visit: Visit[AgainstRun]) -> Response:
    answer, runs = signals(visit.context, visit.query), {run.family: run for run in all_runs(visit.state)}
    shown = {row.family for row in answer.rows}
    run = runs[shown.pop()] if len(shown) == 1 else None
    pairs, notes = paired_curves(visit.state, visit.query) if run or visit.query.against else ([], [])
    pairs.sort(key=lambda pair: not pair[0].fall)
    rows = sorted(answer.rows, key=lambda row: not (row.regression or row.is_missing))
    pager = visit.pager(len(pairs), _CURVES_ON_A_PAGE) if run else visit.pager(len(rows))
    return visit.render(
        "training/runs.html",
        run=run,
        others=[one.family for one in runs.values() if run and run.tokens and one.tokens and one is not run],
        latest=run and place(run),
        fallen=some_of([row.benchmark_name for row in rows if row.regression]),
        rows=rows if run else pager.of(rows),
        figure=figure,
        in_short=in_short,
        names={row.benchmark: row.benchmark_name for row in rows},
        curves=[(one, curve_sentence(one, run), _chart(one, other)) for one, other in pager.of(pairs) if run],
        notes=[*answer.notes, *notes],
        pager=pager,
        csv=api_address("/runs", visit.query, format="csv"),
    )


def _chart(curve: Curve, other: Curve | None) -> Figure:
    """By tokens beside another run."""
    points = [point for point in curve.points if not other or point.tokens is not None]
    name, places = ("tokens", {one.position: one.tokens for one in points}) if other else axis_of(points)
    axis, x = name.title(), list(places.values())
    kind, scale = ("Loss", 1) if curve.is_loss else ("Score", 100)

    def scores_of(some: list[Point]) -> list[float | None]:
        return in_points((point.score for point in some), scale)

    scores, names = scores_of(points), [point.checkpoint for point in points]
    limits = in_points((point.lowest_allowed and max(0, point.lowest_allowed) for point in points), scale)
    own = curve.family if other else kind
    data = [
        dots(own, x, scores, names, size=5) | line(own, x, scores, "--series-1") | {"mode": "lines+markers"}
    ]
    if other:
        theirs = [point for point in other.points if point.tokens is not None]
        data.append(line(other.family, [point.tokens for point in theirs], scores_of(theirs), "--series-2"))
    data.append(line("Regression by itself", x, limits, "--muted", dash="dot", width=1))
    if curve.chance:
        data.append(
            line("Chance", x[:1] + x[-1:], in_points([curve.chance] * 2), "--muted", dash="dash", width=1)
        )
    if fell := [at for at, point in enumerate(points) if point.regression]:
        marked = [x[at] for at in fell], [scores[at] for at in fell], [names[at] for at in fell]
        data.append(dots("Regressed", *marked, symbol="x", size=11, color="var(--retire)"))
    if not curve.is_loss:
        return figure_of(data, kind, {"title": {"text": axis}})
    finer = {"hovertemplate": "%{x}, %{y:.4g}<extra></extra>"}
    y_axis = {"title": {"text": "Loss (lower is better)"}, "type": "log"}
    return figure_of([one | finer for one in data], kind, {"title": {"text": axis}}, yaxis=y_axis)

"""A run's curves as they are drawn, on its page and in Grafana."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from monitor.analysis.runs import Point, Run
from monitor.catalog import Facts
from monitor.records import Record

CURVES_NOTE = "training curves"  # The view `checkpoints` reads it.


def axis_of(points: Sequence[Point]) -> tuple[str, dict[float, int]]:
    """What to draw them by, and each position's place on it. Steps start again in a new stage of a run."""
    in_order = sorted(points, key=lambda point: point.position)
    for axis in ("step", "tokens"):
        places = {point.position: getattr(point, axis) for point in in_order}
        if None not in places.values() and all(first < then for first, then in pairwise(places.values())):
            return axis, places
    return "checkpoint", {position: number for number, position in enumerate(places, 1)}


def stored_curves(run: Run, facts: Facts) -> Iterator[Record]:
    axis, places = axis_of([point for curve in run.main_curves for point in curve.points])
    for curve in run.main_curves:
        yield {
            "family": run.family,
            "benchmark": curve.benchmark,
            "name": facts(curve.benchmark).name,
            "is_loss": curve.is_loss,
            "axis": axis,
            "points": [
                [places[one.position], one.checkpoint, one.score, one.regression] for one in curve.points
            ],
        }

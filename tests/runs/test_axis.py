"""What a run's curves are drawn by."""

import pytest

from monitor.analysis.runs import Point
from monitor.training.curves import axis_of


@pytest.mark.parametrize(
    ("steps", "tokens", "axis", "places"),
    [
        ([10, 20, 30], [5, 6, 7], "step", [10, 20, 30]),
        ([10, 20, 10], [5, 6, 7], "tokens", [5, 6, 7]),
        ([10, None, 30], [5, 6, 7], "tokens", [5, 6, 7]),
        ([10, 20, 10], [5, None, 7], "checkpoint", [1, 2, 3]),
    ],
)
def test_a_run_is_drawn_by_the_first_count_that_rises_all_along(steps, tokens, axis, places):
    blank = Point(*[None] * len(Point._fields))
    points = [
        blank._replace(position=at, step=step, tokens=count)
        for at, (step, count) in enumerate(zip(steps, tokens, strict=True))
    ]
    assert axis_of([*points[1:], *points]) == (axis, dict(enumerate(places)))

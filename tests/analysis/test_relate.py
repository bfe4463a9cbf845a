import numpy as np
import pytest

from monitor.analysis.table import Table
from monitor.suites.relate import relate

X = np.linspace(0.05, 0.95, 20)


def table(**columns):
    shares = np.column_stack(list(columns.values()))
    return Table(
        tuple(f"m{row}" for row in range(len(shares))), tuple(columns), shares, np.zeros(len(columns)), shares
    )


@pytest.mark.parametrize(
    ("curve", "y", "a", "b"),
    [
        ("linear", 0.2 + 0.5 * X, 0.2, 0.5),
        ("exponential", 0.02 * np.exp(4 * X), 0.02, 4),
        ("power", 0.9 * X**0.4, 0.9, 0.4),
    ],
)
def test_the_curve_that_made_the_scores_is_named(curve, y, a, b):
    [found] = relate(table(x=X, y=y))
    assert (found.relation, found.given, found.shared) == (curve, "x", 20)
    assert (found.r2, found.a, found.b) == pytest.approx((1, a, b))


def test_curves_are_tried_both_ways():
    [found] = relate(table(y=0.02 * np.exp(4 * X), x=X))
    assert (found.relation, found.given) == ("exponential", "x")


def test_unrelated_scores_have_no_relation():
    [found] = relate(table(x=X, y=np.random.default_rng(0).random(20)))
    assert found.relation == "none"


def test_a_named_pair_that_cannot_be_judged_says_why():
    scores = table(x=X, thin=np.where(X < 0.2, X, np.nan), flat=np.full(20, 0.5))
    assert "share 4 models" in relate(scores, ["x", "thin"])[0].reason
    assert "do not vary" in relate(scores, ["x", "flat"])[0].reason
    assert relate(scores, ["thin"]) == []


def test_models_relate_over_their_shared_benchmarks(world):
    found = relate(Table.of(world(models=5).panel()), ["m00"], models=True)
    assert {(one.first, one.shared) for one in found} == {("m00", 18)}
    assert len(found) == 4

"""What a held run says of itself."""

import pytest

from collectors.rows import ScoreRow, Unit
from monitor.ingest.hold_preview import preview
from tests.support.product import HEALTHY, bhi, board, by_benchmark, run_bhi

SCORES = [0.2, 0.3, 0.4, 0.5, 0.6]
HARDER = [0.15, 0.1, 0.3, 0.2, 0.45]


def rows(benchmark, scores, model="m"):
    return [
        ScoreRow(model=f"{model}{place}", benchmark=benchmark, value=score, unit=Unit.FRACTION)
        for place, score in enumerate(scores)
    ]


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        (rows("Quiz v2", HARDER), "Quiz v1 gave way to a new edition, Quiz v2"),
        (rows("Quiz v1 plus Voice", HARDER), "new edition, Quiz v1 plus Voice"),
        (rows("Quiz 1.0", SCORES), "Quiz v1 was renamed Quiz 1.0"),
        (rows("Riddles", HARDER), "no longer shows Quiz v1"),
        (rows("Quiz v1", [score / 100 for score in SCORES]), "multiplied by 0.01"),
        (rows("Quiz v1", HARDER), "run or graded again"),
        (rows("Quiz v1", SCORES, model="lab/m"), "models of Quiz v1 were renamed"),
        (rows("Quiz v1", SCORES[:2]), "fewer of its models"),
    ],
)
def test_the_likely_cause_is_named(after, cause):
    found = preview(rows("Quiz v1", SCORES), after)
    assert cause in found.cause
    assert bool(found.editions) == ("edition" in cause)


def test_it_counts_each_benchmark_and_shows_the_best_scores_that_would_go():
    before = rows("Quiz", SCORES) + rows("Sums", SCORES) + rows("Same", SCORES)
    after = rows("Quiz", [0.2, 0.3, 0.45]) + rows("Sums", [*SCORES, 0.7]) + rows("Same", SCORES)
    found = preview(before, after)
    assert list(map(str, found.benchmarks)) == [
        "Quiz, 5 scores now: 2 withdrawn, 1 changed",
        "Sums, 5 scores now: 1 added",
    ]
    assert found.examples == [
        "Quiz, m2: 40% becomes 45%",
        "Quiz, m4: 60% vanishes",
        "Quiz, m3: 50% vanishes",
    ]


@pytest.mark.slow
def test_a_benchmark_whose_new_version_was_accepted_is_superseded(leaderboard):
    for scores in (HEALTHY, [score / 2 for score in HEALTHY]):
        leaderboard.show(board("Quiz", scores))
        bhi("collect", "board")
    run_bhi("review", "accept", "run-1", "--as-version", "2")
    old, new = (by_benchmark(bhi("rank"))[name] for name in ("quiz", "quiz-2"))
    assert (old["verdict"], old["successor"]) == ("superseded", "quiz-2")
    assert new["verdict"] != "superseded"

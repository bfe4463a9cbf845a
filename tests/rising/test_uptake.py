"""Who reported a benchmark and when, on invented reports."""

from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest

from collectors.rows import Exclusion, ScoreRow, Tier, Unit
from monitor.catalog.benchmarks import BenchmarkCatalog
from monitor.dataset.build import build_from_rows
from monitor.rising.uptake import Uptakes
from monitor.scoring.method import Method
from monitor.settings import WatchSettings
from tests.rising.field import MAKERS, TODAY, field, page, released, score, taken_up

BOARD = "https://board.example/results"


def scores_of(rows):
    made = [ScoreRow(value=row["score"], unit=Unit.FRACTION, **_without_score(row)) for row in rows]
    scores = build_from_rows(made, Method(), TODAY).scores
    makers = {row["model"]: row["organization"] for row in rows}
    seen = pd.Timestamp(datetime.combine(TODAY, datetime.min.time(), UTC))
    evaluated = pd.to_datetime(pd.Series([row.evaluated for row in made]))
    return scores.assign(
        organization=scores["model"].map(makers), public=True, first_seen=seen, evaluated=evaluated
    )


def _without_score(row):
    return {name: value for name, value in row.items() if name != "score"}


def uptakes(rows, day=TODAY, facts=None, announced=None):
    scores = rows if isinstance(rows, pd.DataFrame) else scores_of([*field(), *rows])
    return Uptakes(scores, BenchmarkCatalog(facts or {}), announced or {}, WatchSettings(), day)


def uptake(rows, name="fresh", **options):
    return {one.benchmark: one for one in uptakes(rows, **options).every()}.get(name)


def test_a_young_benchmark_rises_with_its_third_publisher_and_leaves_when_it_is_old():
    scores = scores_of([*field(), *taken_up("fresh", 9), *taken_up("niche", 9, MAKERS[:2])])
    first, third = released("Acorn", 9), released("Cedar", 9)
    [found] = uptakes(scores).rising()
    assert (found.benchmark, found.first_seen, found.publishers, found.listed_on) == (
        "fresh",
        first,
        4,
        third,
    )
    days = (third - timedelta(1), third, first + timedelta(548), first + timedelta(549))
    assert [[one.publishers for one in uptakes(scores, day).rising()] for day in days] == [[], [3], [4], []]


@pytest.mark.parametrize("quarter", [8, 9, 10])
def test_an_earlier_day_gives_what_a_store_of_that_day_would(quarter):
    rows = [*field(), *taken_up("fresh", 8), *taken_up("brief", 7, last_quarter=8)]
    day = released("Cedar", quarter)
    then = scores_of([row for row in rows if row["released"] <= day])
    assert uptakes(scores_of(rows), day).every() == uptakes(then, day).every()


@pytest.mark.parametrize("url", [page("Acorn", 10), "https://arxiv.org/abs/2500.00001"])
def test_a_report_that_scores_rivals_and_older_models_is_one_publisher_on_its_own_day(url):
    own = [score("Acorn", 10, name, url=url) for name in ("fresh", "second", "third", "fourth")]
    quoted = [score(maker, 1, "fresh", url=url) for maker in MAKERS]
    found = uptake(own + quoted)
    assert (found.first_seen, found.publishers, found.rising) == (released("Acorn", 10), 1, False)
    assert found.adoptions[0].url == url


@pytest.mark.parametrize("tier", [Tier.REPORTED, Tier.INDEPENDENT])
def test_a_leaderboard_is_no_publisher_and_its_old_models_do_not_age_a_benchmark(tier):
    board = taken_up("fresh", 1, last_quarter=1, url=BOARD, tier=tier)
    board += taken_up("fresh", 11, url=BOARD, tier=tier)
    assert uptake(board).publishers == 0
    found = uptake(board + taken_up("fresh", 9))
    assert (found.first_seen, found.rising) == (released("Acorn", 9), True)


def test_a_dated_run_on_a_leaderboard_is_a_first_sighting():
    run = score("Acorn", 1, "fresh", url=BOARD, tier=Tier.INDEPENDENT, evaluated=date(2023, 6, 1))
    found = uptake([run, *taken_up("fresh", 9)])
    assert (found.first_seen, found.rising, found.listed_on) == (date(2023, 6, 1), False, None)


def test_uncited_scores_are_their_makers_and_an_old_baseline_among_them_ages_nothing():
    found = uptake([score("Delta", 1, "fresh", url=""), *taken_up("fresh", 9, MAKERS[:3], url="")])
    assert (found.first_seen, found.publishers) == (released("Acorn", 9), 3)


def test_a_score_from_before_the_release_shows_no_uptake():
    came_out = released("Acorn", 9)
    rows = [*taken_up("fresh", 7, last_quarter=7), *taken_up("fresh", 9, ["Acorn"])]
    found = uptake(rows, facts={"fresh": {"released": came_out}})
    assert (found.first_seen, found.first_seen_by, found.publishers) == (came_out, "release", 1)


@pytest.mark.parametrize(
    ("name", "options", "doubt"),
    [
        ("fresh", {"facts": {"fresh": {"released": date(2021, 1, 1)}}}, None),
        ("fresh", {"announced": {"fresh": date(2021, 1, 1)}}, None),
        (
            "fresh",
            {"facts": {"fresh": {"link": "https://arxiv.org/abs/2101.00001"}}},
            "paper is from 2021-01",
        ),
        ("charlie-maps-benchmark", {}, "another spelling of charlie-maps"),
        ("hellaswagg", {}, "another spelling of hellaswag"),
    ],
)
def test_an_old_benchmark_that_is_taken_up_late_is_not_rising(name, options, doubt):
    found = uptake(taken_up(name, 9), name, **options)
    assert (found.publishers, found.rising, found.listed_on) == (4, False, None)
    assert doubt in found.age_doubt if doubt else found.first_seen == date(2021, 1, 1)


def test_a_board_of_mostly_old_models_puts_an_undated_benchmarks_youth_in_doubt():
    board = taken_up("fresh", 0, url=BOARD, tier=Tier.INDEPENDENT, last_quarter=4)
    found = uptake([*board, *taken_up("fresh", 11), score("Acorn", 11, "fresh", tier=Tier.INDEPENDENT)])
    assert not found.rising
    assert found.age_doubt.startswith("Most of its models came out before")


def test_what_the_first_reports_of_a_store_hold_is_of_unknown_age():
    assert uptakes(taken_up("fresh", 2), released("Delta", 2)).rising()[0].benchmark == "fresh"
    assert uptakes([], released("Delta", 2)).rising() == []


@pytest.mark.parametrize(
    "fields", [{"part_of": "alpha-sums"}, {"exclusion": Exclusion.REVIEW}, {"exclusion": Exclusion.AGGREGATE}]
)
def test_parts_indices_and_unreviewed_scores_make_no_benchmark(fields):
    assert uptake(taken_up("fresh", 9, **fields)) is None


def test_the_users_own_runs_are_no_publisher():
    scores = scores_of([*field(), *taken_up("fresh", 9, MAKERS[:3])])
    scores.loc[scores["organization"] == "Cedar", "public"] = False
    assert uptake(scores).publishers == 2


def test_a_publisher_has_stopped_after_two_full_reports_without_it():
    rows = [
        *taken_up("fresh", 8, ["Acorn"], last_quarter=9),
        *taken_up("fresh", 8, ["Birch"], last_quarter=10),
        *taken_up("fresh", 8, ["Cedar"]),
        score("Birch", 12, "alpha-sums"),
    ]
    found = {one.publisher: (one.last, one.stopped) for one in uptake(rows).adoptions}
    assert found == {
        "Acorn": (released("Acorn", 9), True),
        "Birch": (released("Birch", 10), False),
        "Cedar": (released("Cedar", 11), False),
    }

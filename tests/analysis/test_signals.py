"""Each signal finds an effect that was planted, and stays quiet in worlds that have none."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from monitor.analysis.table import Table
from monitor.catalog.facts import BenchmarkFacts
from monitor.scoring.panel import Panel
from monitor.validity.agreement import arena_agreement, domain_agreement
from monitor.validity.inflation import contamination, narrow_tuning, tuning_against_relatives
from monitor.validity.reporting import selective_reporting, self_reported
from monitor.validity.survey import survey

WORLDS = 20


def catalogue(**known):
    return lambda name: BenchmarkFacts(id=name, name=name, **known.get(name, {}))


def by_prefix(name):
    return BenchmarkFacts(id=name, name=name, domain=name.split("-")[0])


def leads(findings):
    return [finding for finding in findings if finding.lead]


def share_with_a_lead(findings_of):
    """Stricter than a share of flagged cases: one lead anywhere in a world counts against it."""
    return np.mean([bool(leads(findings_of(seed))) for seed in range(WORLDS)])


def twin_scores(seed, boost=0.0):
    random = np.random.default_rng(seed)
    truth = expit(random.normal(size=30) * 0.7)
    old, fresh = (random.binomial(500, truth) / 500 for _ in range(2))
    models = [f"m{number}" for number in range(30)]
    both = np.r_[np.minimum(old + boost, 1), fresh]
    return pd.DataFrame({"model": models * 2, "benchmark": ["old"] * 30 + ["fresh"] * 30, "score": both})


TWINS = catalogue(old={"twins": "fresh", "items": 500}, fresh={"items": 500})
RELATIVES = catalogue(old={"relatives": "fresh"})


def test_models_that_saw_the_items_stand_out_even_when_there_are_several(observations):
    boost = np.r_[0.2, 0.2, 0.2, np.zeros(27)]
    found = leads(contamination(observations(twin_scores(1, boost)), TWINS))
    assert {one.model for one in found} == {"m0", "m1", "m2"}
    assert all(0 < one.low < one.effect < one.high and one.sample_size == 30 for one in found)
    assert all("Check" in one.sentence for one in found)


def test_a_gap_that_all_models_share_points_at_the_benchmark_and_at_no_model(observations):
    [found] = contamination(observations(twin_scores(1, 0.08)), TWINS)
    assert (found.lead, found.model, found.against) == (True, None, "fresh")
    assert found.low < 0.08 < found.high


def test_scores_from_different_settings_make_no_gap(observations):
    scores = twin_scores(1, np.r_[0.3, np.zeros(29)]).assign(variant=["high effort"] + [""] * 59)
    assert not leads(contamination(observations(scores), TWINS))


def test_a_score_far_above_a_harder_relative_is_a_lead(observations):
    scores = twin_scores(2, np.r_[0.3, np.full(29, 0.1)])
    [found] = tuning_against_relatives(observations(scores), RELATIVES)
    assert (found.signal, found.model) == ("narrow_tuning", "m0")


@pytest.mark.parametrize(("signal", "facts"), [(contamination, TWINS), (tuning_against_relatives, RELATIVES)])
def test_honest_twins_are_rarely_flagged(observations, signal, facts):
    assert share_with_a_lead(lambda seed: signal(observations(twin_scores(seed)), facts)) <= 0.05


def tuned_world(world):
    invented = world(filled=0.8)
    model = (invented.wide["coding-2"] - 0.35).abs().idxmin()
    honest = invented.wide.loc[model, "coding-2"]
    invented.wide.loc[model, "coding-2"] = 0.85
    return invented, model, honest


def test_a_score_far_above_the_models_other_scores_is_a_lead(world, observations):
    invented, model, honest = tuned_world(world)
    [found] = narrow_tuning(Table.of(invented.panel()), observations(invented.cells()), catalogue())
    assert (found.model, found.benchmark) == (model, "coding-2")
    assert found.low < 0.85 - honest < found.high
    assert {row.benchmark: row.score for row in found.rows} == pytest.approx(
        invented.wide.loc[model].dropna().to_dict()
    )


def test_a_high_score_that_only_one_scaffold_reached_is_no_lead(world, observations):
    invented, model, honest = tuned_world(world)
    plain_run = pd.DataFrame([{"model": model, "benchmark": "coding-2", "score": honest}])
    assert not narrow_tuning(
        Table.of(invented.panel()), observations(pd.concat([invented.cells(), plain_run])), catalogue()
    )


@pytest.mark.slow
def test_honest_models_are_rarely_called_tuned(world, observations):
    def findings(seed):
        invented = world(seed, models=40, filled=0.7)
        return narrow_tuning(Table.of(invented.panel()), observations(invented.cells()), catalogue())

    assert share_with_a_lead(findings) <= 0.05


def two_tiers(invented, seed, extra=lambda cells: 0.0):
    cells = invented.cells()
    cells["organization"] = "lab" + (cells["model"].str[1:].astype(int) % 6).astype(str)
    noise = np.random.default_rng(seed).normal(scale=0.03, size=len(cells))
    claimed = cells.assign(tier="reported", score=(cells["score"] + noise + extra(cells)).clip(0, 1))
    return pd.concat([cells.assign(tier="independent"), claimed])


def test_a_generous_publisher_and_a_generous_benchmark_are_told_apart(world, observations):
    def extra(cells):
        return 0.05 * (cells["organization"] == "lab2") + 0.08 * (cells["benchmark"] == "law-1")

    found = leads(self_reported(observations(two_tiers(world(filled=0.6), 0, extra)), catalogue()))
    assert {(one.benchmark, one.publisher) for one in found} == {("law-1", None), (None, "lab2")}


@pytest.mark.parametrize("rerun", ["low effort", "thinking 8k", ""])
def test_a_claim_at_high_effort_is_not_held_against_a_rerun_at_another(world, observations, rerun):
    scores = two_tiers(world(), 0, lambda cells: 0.1)
    scores["variant"] = np.where(scores["tier"] == "reported", "high effort", rerun)
    assert self_reported(observations(scores), catalogue()) == []


def test_runs_with_different_numbers_of_shots_are_not_compared(world, observations):
    scores = two_tiers(world(), 0, lambda cells: 0.1)
    scores["variant"] = np.where(scores["tier"] == "reported", "8-shot", "0-shot")
    assert self_reported(observations(scores), catalogue()) == []


@pytest.mark.slow
def test_honest_publishers_are_rarely_flagged(world, observations):
    invented = world(filled=0.4)
    assert (
        share_with_a_lead(lambda seed: self_reported(observations(two_tiers(invented, seed)), catalogue()))
        <= 0.05
    )


def reports(seed):
    """Six publishers with fourteen releases each. Each has its own habit of reporting each benchmark."""
    random = np.random.default_rng(seed)
    habit = random.uniform(0.6, 1, size=(6, 1, 10))
    habit[..., 0] = 0.95
    lab, release, benchmark = np.nonzero(random.random((6, 14, 10)) < habit)
    return pd.DataFrame(
        {
            "organization": [f"lab{number}" for number in lab],
            "model": [f"m{one}-{other}" for one, other in zip(lab, release, strict=True)],
            "released": pd.Timestamp("2025-01-01") + pd.to_timedelta(30 * release + lab, "D"),
            "benchmark": [f"b{number}" for number in benchmark],
            "score": 0.5,
            "tier": "reported",
        }
    )


def test_a_benchmark_that_one_publisher_dropped_is_a_lead_unless_it_had_cause(observations):
    rows = reports(0)
    late = (rows["benchmark"] == "b0") & (rows["released"] > "2025-07-20")
    dropped = observations(rows[~(late & (rows["organization"] == "lab3"))])
    [found] = selective_reporting(dropped, catalogue())
    assert (found.publisher, found.benchmark) == ("lab3", "b0")
    assert 0.5 < found.low < found.effect <= found.high
    peers = [row.score is not None for row in found.rows if not row.note.startswith("lab3")]
    assert (len(peers), np.mean(peers)) == (found.sample_size, pytest.approx(found.effect))

    assert not selective_reporting(dropped, catalogue(), retired={"b0"})
    assert not selective_reporting(dropped, catalogue(b0={"successor": "b1"}))
    assert not selective_reporting(observations(rows[~late]), catalogue())


def test_patchy_reporting_is_rarely_called_selective(observations):
    assert (
        share_with_a_lead(lambda seed: selective_reporting(observations(reports(seed)), catalogue())) <= 0.05
    )


def agreement(invented):
    table = Table.of(invented.panel())
    ratings = (1000 + 400 * invented.truth.mean(axis=1)).to_dict()
    return domain_agreement(table, by_prefix) + arena_agreement(table, "arena", ratings, by_prefix)


def test_a_benchmark_that_ranks_at_random_disagrees_with_its_domain_and_the_arena(world):
    invented = world(models=100)
    invented.wide["law-3"] = np.random.default_rng(7).random(100)
    found = agreement(invented)
    assert {(one.benchmark, one.against) for one in leads(found)} == {("law-3", "law"), ("law-3", "arena")}
    assert len(found) == 2 * 18


@pytest.mark.slow
def test_sound_benchmarks_rarely_disagree(world):
    assert share_with_a_lead(lambda seed: agreement(world(seed, models=25, filled=0.6, noise=0.6))) <= 0.05


def test_the_survey_finds_the_arena_and_reports_drift(world, observations):
    invented = world()
    ratings = (1000 + 400 * invented.truth.mean(axis=1)).rename("score").rename_axis("model").reset_index()
    cells = pd.concat([invented.cells(), ratings.assign(benchmark="preference-arena")], ignore_index=True)
    panel = Panel.from_cells(cells, pd.DataFrame({"bounded": [False]}, index=["preference-arena"]))
    scores = cells.assign(bounded=cells["score"] <= 1, stderr=0.01, evaluated="2026-01-01")
    rerun = scores.iloc[[0]].assign(evaluated="2026-02-01", score=lambda first: first["score"] - 0.1)
    found = survey(panel, observations(pd.concat([scores, rerun])), by_prefix)
    assert [one.signal for one in leads(found)] == ["drift"]
    assert found[0].low < -0.1 < found[0].high < 0
    assert {one.against for one in found if one.signal == "arena_agreement"} == {"preference-arena"}


def test_one_score_gives_no_findings(observations):
    scores = observations({"model": ["a"], "benchmark": ["quiz"], "score": [0.5]})
    assert survey(Panel.from_cells(scores), scores, catalogue()) == []

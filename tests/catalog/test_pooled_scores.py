"""Scores of different models, settings, releases or scales never share a cell."""

from datetime import date

import pandas as pd
import pytest

from collectors.leaderboards import epoch
from collectors.rows import Batch, ScoreRow, Tier, Unit
from monitor.dataset.exclusions import Uncounted
from monitor.ingest.imports import import_batch
from monitor.state.loading import load_dataset
from tests.collectors.samples import collect


@pytest.fixture
def scores_of(service):
    def load(*rows, public=True):
        import_batch(service, Batch(rows=list(rows)), source="board", public=public)
        return load_dataset(service.store, service.settings).scores

    return load


def epoch_rows(*lines):
    table = "\n".join(["Model version,Score,Release date,Name,Notes,id", *lines])
    return collect("epoch", {epoch.URL: {"arc_agi_2_external.csv": table}}).rows


def row(benchmark, value, unit=Unit.FRACTION, **more):
    return ScoreRow(model="lumen", benchmark=benchmark, value=value, unit=unit, **more)


def counted(scores):
    return sorted(scores.loc[scores["counted"], ["model", "score"]].itertuples(index=False, name=None))


def test_efforts_in_epochs_name_column_are_variants(scores_of):
    scores = scores_of(
        *epoch_rows(
            "lumen,0.4,,Lumen (High),,1",
            "lumen,0.2,,Lumen (Med),,2",
            'lumen,0.1,,"Lumen (Thinking, None)",,3',
            "lumen,0.3,,lumen-thinking,,4",
        )
    )
    assert counted(scores) == [("lumen", 0.4)]
    assert set(scores["variant"]) == {"high effort", "medium effort", "no thinking", "thinking"}


def test_a_name_that_repeats_the_versions_effort_adds_no_setting():
    rows = epoch_rows("lumen_xhigh,0.4,,Lumen (X-High),,1", 'lumen_8K,0.3,,"Lumen (Thinking, 8K)",,2')
    assert [row.setting for row in rows] == ["", ""]


def test_two_releases_under_one_version_are_two_models(scores_of):
    scores = scores_of(
        *epoch_rows(
            "gemini-9-deep-preview,0.8,2026-02-12,Gemini 9 Deep (2/26),,1",
            "gemini-9-deep-preview,0.4,2026-02-12,Gemini 9 Deep (Preview),,2",
        )
    )
    assert counted(scores) == [("gemini-9-deep-preview", 0.4), ("gemini-9-deep-preview-2602", 0.8)]
    assert scores.dropna(subset="released")[["score", "released"]].to_numpy().tolist() == [
        [0.8, pd.Timestamp(2026, 2, 12)]
    ]


@pytest.mark.parametrize(
    ("version", "name", "model"),
    [
        ("Lumen-2-70b", "Lumen 2 (7B)", "Lumen 2 (7B)"),
        ("Lumen-3-mini-4k", "Lumen-3-small", "Lumen-3-small"),
        ("Lumen-3.1-70B", "OpenHands + Lumen-3.3-70b", "Lumen-3.3-70b"),
        ("Lumen-33B", "Lumen (30B)", "Lumen-33B"),
        ("Lumen-ViT-6B-13B", "Lumen-13B", "Lumen-ViT-6B-13B"),
    ],
)
def test_a_row_filed_under_a_sibling_takes_its_own_name(version, name, model):
    [found] = epoch_rows(f"{version},0.5,2025-01-02,{name},,1")
    assert (found.model, found.released) == (model, date(2025, 1, 2) if model == version else None)


def test_a_run_in_a_providers_own_harness_does_not_count(scores_of):
    rows = epoch_rows("lumen,0.9,,Lumen (Provider Adapter),,1", "lumen,0.6,,Lumen,,2")
    assert counted(scores_of(*rows)) == [("lumen", 0.6)]


def test_an_agents_step_limits_are_variants(scores_of):
    runs = [row("OSWorld", steps / 200, setting=f"{steps} steps") for steps in (15, 50, 100)]
    assert counted(scores_of(*runs)) == [("lumen", 0.5)]


def test_a_run_with_python_is_apart_from_one_without_tools(scores_of):
    scores = scores_of(row("AIME 2025", 0.8, setting="no tools"), row("AIME 2025", 0.9, setting="python"))
    assert scores.set_index("score")["tools"].to_dict() == {0.8: False, 0.9: True}


def test_a_public_livebench_score_counts_only_under_its_release(scores_of):
    scores = scores_of(row("LiveBench", 0.8), row("LiveBench", 0.6, setting="2024/11/25 release"))
    assert scores.set_index("benchmark")["reason"].fillna("").to_dict() == {
        "livebench": Uncounted.NO_VERSION,
        "livebench-2024-11-25": "",
    }


def test_a_users_own_livebench_score_counts(scores_of):
    assert counted(scores_of(row("LiveBench", 0.8, tier=Tier.OWN), public=False)) == [("lumen", 0.8)]


@pytest.mark.parametrize(
    ("benchmark", "value", "unit", "score"),
    [
        ("MMBench-Video", 0.018, Unit.FRACTION, 0.6),
        ("MMBench-Video", 1.8, Unit.PERCENT, 0.6),
        ("MMBench-Video", 60, Unit.PERCENT, 0.6),
        ("MT-Bench", 0.085, Unit.FRACTION, 0.85),
        ("MT-Bench", 0.5, Unit.OUT_OF_TEN, 0.05),
        ("SimpleQA", 1.8, Unit.PERCENT, 0.018),
    ],
)
def test_a_mark_is_a_share_of_the_top_mark(scores_of, benchmark, value, unit, score):
    assert counted(scores_of(row(benchmark, value, unit))) == [("lumen", score)]

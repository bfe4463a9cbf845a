"""Models' sizes and openness."""

from datetime import date

import pytest

from collectors.rows import Batch, ScoreRow, Unit
from monitor.catalog import ModelFacts, Sighting
from monitor.catalog.models import ModelCatalog
from monitor.ingest.imports import import_batch
from monitor.service import open_service
from monitor.state.loading import load_dataset
from tests.support.product import write_settings


def size_of(name, *facts):
    catalog = ModelCatalog([Sighting(name, "board", None, None, date(2026, 1, 1))], facts=facts)
    return catalog.size(catalog.resolve(name).id)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("Llama-3.1-8B-Instruct", 8),
        ("llama-3-1-8b", 8),
        ("Qwen3-235B-A22B", 235),
        ("Qwen2.5-0.5B", 0.5),
        ("Qwen2.5-7B-Instruct-1M", 7),
        ("EleutherAI/pythia-410m", 0.41),
        ("lab-70b/lumen-3b-4bit", 3),
        ("lumen-1b-300b-tokens", 1),
        ("lumen_2_7b", 7),
    ],
)
def test_a_plain_name_gives_the_size(name, params):
    assert size_of(name) == (params, "name")


@pytest.mark.parametrize(
    "name",
    [
        "Mixtral-8x7B-v0.1",
        "lumen-7bx2",
        "lumen-2x-7b",
        "lumen-17B-16E",
        "Hunyuan-A13B",
        "gemma-3n-E4B",
        "OLMoE-1B-7B",
        "gpt-neo-2_7b",
        "lumen-0-5b",
        "lumen-0b",
        "Llama-3.1-8B + GPT-5",
        "gpt-5",
    ],
)
def test_an_ambiguous_name_gives_no_size(name):
    assert size_of(name) is None


def test_the_user_comes_before_a_source_and_a_source_before_the_name():
    stated = ModelFacts("meta-llama/llama-3.1-8b", "board", params=8.03)
    assert size_of("Llama 3.1 8B", stated) == (8.03, "board")
    assert size_of("Llama 3.1 8B", stated, ModelFacts("llama3.1-8b", "settings", 99)) == (99, "settings")


def test_a_total_below_the_active_parameters_is_passed_over():
    assert size_of("lumen-e4b", ModelFacts("lumen-e4b", "board", params=1.9)) is None
    assert size_of("lumen-e4b", ModelFacts("lumen-e4b", "board", params=8)) == (8, "board")


def test_a_slipped_decimal_point_loses_to_the_name():
    assert size_of("lumen-9b", ModelFacts("lumen-9b", "board", params=88.9)) == (9, "name")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ({}, None),
        ({"a": True, "b": False}, None),
        ({"a": False, "b": True, "c": True, "d": None}, (True, "b")),
        ({"a": True, "b": True, "settings": False}, (False, "settings")),
    ],
    ids=str,
)
def test_openness_is_the_users_word_or_the_majoritys(said, expected):
    facts = [ModelFacts("lumen", source, open_weights=flag) for source, flag in said.items()]
    assert ModelCatalog(facts=facts).openness("lumen") == expected


def test_a_store_joins_the_facts_of_rows_sources_and_settings():
    write_settings('[models."Lumen 2"]\nparams = 3.5')
    rows = [
        ScoreRow(model=name, benchmark="Quiz", value=0.5, unit=Unit.FRACTION, params=7)
        for name in ("lumen-1", "lumen-2")
    ]
    service = open_service()
    import_batch(service, Batch(rows=rows, open_weights={"Lumen 1": True}), source="board")
    models = load_dataset(service.store, service.settings).models
    service.store.close()
    assert [models.size("lumen-1"), models.size("lumen-2")] == [(7, "board"), (3.5, "settings")]
    assert [models.openness("lumen-1"), models.openness("lumen-2")] == [(True, "board"), None]

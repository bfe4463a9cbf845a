import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.catalog import Sighting
from monitor.catalog.benchmarks import BenchmarkCatalog
from monitor.catalog.models import ModelCatalog
from monitor.catalog.settings import read_setting

PIECES = (
    "gpt claude qwen gemini deepseek o3 openai latest high thinking base instruct 7b 4 5 0 v2 0231 2507 "
    "2025-02-30 feb24 mmlu aime 25 hle cot 5-shot pass@2 tools external 数 é ( ) / + . _ - , @ : *"
)
JOINED = st.lists(st.sampled_from([*PIECES.split(), " ", " + ", "-", "-"]), max_size=9).map("".join)
NAMES = st.one_of(st.text(max_size=40), JOINED).filter(str.strip)


@settings(max_examples=400)
@given(NAMES)
def test_any_benchmark_name_gets_a_url_safe_id_that_means_itself(name):
    catalog = BenchmarkCatalog()
    id = catalog.resolve(name).id
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id)
    assert catalog.resolve(id).id == id == catalog.facts(id).id


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(st.tuples(NAMES, st.none() | st.dates()), max_size=4))
def test_any_model_names_get_ids_whatever_order_they_were_seen_in(shown):
    sightings = [Sighting(name, "board", released, None, date(2026, 1, 1)) for name, released in shown]
    forward, backward = ModelCatalog(sightings), ModelCatalog(reversed(sightings))
    for name, released in shown:
        id = forward.resolve(name, released).id
        assert id
        assert id == backward.resolve(name, released).id
        assert forward.release(id) == backward.release(id)
    assert forward.near_matches() == backward.near_matches()


@given(NAMES)
def test_any_settings_variant_reads_back_the_same(text):
    variant = read_setting(text).variant
    assert read_setting(variant).variant == variant

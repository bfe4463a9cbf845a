"""Editions, harder versions, notices and cited ceilings."""

from datetime import date
from pathlib import Path

import pytest

from monitor.catalog import StatedFacts, shipped
from monitor.catalog.benchmarks import BenchmarkCatalog
from monitor.catalog.facts import BenchmarkFacts, newer_editions, next_benchmarks
from monitor.errors import UserError

SHIPPED = BenchmarkCatalog()
NOTICE = {"kind": "flawed", "date": date(2026, 12, 1), "who": "evals team", "text": "The key leaked."}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("terminal-bench", "terminal-bench-2-1"),
        ("simpleqa", "simpleqa-verified"),
        ("tau-bench-airline", "tau2-bench-airline"),
        ("livebench-2024-11-25", "livebench-2026-01-08"),
        ("metr-time-horizons", "metr-time-horizons-v1-1"),
        ("bfcl", "bfcl-v4"),
        ("osworld", "osworld-verified"),
    ],
)
def test_a_reissue_is_an_edition(old, new):
    assert new in newer_editions(old, SHIPPED.facts)


@pytest.mark.parametrize(
    ("old", "new"),
    [("mmlu", "mmlu-pro"), ("swe-bench-verified", "swe-bench-pro"), ("ifeval", "ifbench"), ("bbh", "bbeh")],
)
def test_a_harder_version_is_no_edition(old, new):
    assert newer_editions(old, SHIPPED.facts) == []
    assert next_benchmarks(old, SHIPPED.facts)[0] == new
    assert new in SHIPPED.facts(old).relatives


def test_a_user_sets_and_clears_relations_by_any_alias():
    catalog = BenchmarkCatalog(
        {"Quiz": {"successor": "Quiz II", "harder": "HLE"}, "SimpleQA": {"successor": ""}}
    )
    assert newer_editions("quiz", catalog.facts) == ["quiz-ii"]
    assert next_benchmarks("quiz", catalog.facts)[:2] == ["quiz-ii", "humanitys-last-exam"]
    assert newer_editions("simpleqa", catalog.facts) == []


def test_editions_in_a_loop_supersede_nothing():
    catalog = BenchmarkCatalog({"a": {"successor": "b"}, "b": {"successor": "a"}})
    assert newer_editions("a", catalog.facts) == []
    assert next_benchmarks("a", catalog.facts) == ["b"]


def test_a_users_notice_joins_the_shipped_ones_newest_first():
    facts = BenchmarkCatalog({"FrontierMath Tier 4": {"notices": [NOTICE]}}).facts("frontiermath-tier-4")
    assert facts.notices[0].text == "The key leaked."
    assert facts.notices[1:] == SHIPPED.facts("frontiermath-tier-4").notices != ()
    assert facts.notices_until(date(2026, 11, 30)) == facts.notices[1:]


@pytest.mark.parametrize(
    "wrong", [{"kind": "odd"}, {"date": "soon"}, {"url": "javascript:alert(1)"}], ids=str
)
def test_a_bad_notice_is_refused_with_its_field(wrong):
    with pytest.raises(UserError, match=rf"\[benchmarks.quiz\] notices.0.{next(iter(wrong))}"):
        BenchmarkCatalog({"quiz": {"notices": [NOTICE | wrong]}})


def test_every_shipped_notice_has_a_benchmark_and_a_link():
    assert shipped.rules("notices").keys() <= SHIPPED.known.keys()
    assert all(notice.url for facts in SHIPPED.known.values() for notice in facts.notices)


def test_a_ceiling_names_who_set_it():
    stated = StatedFacts(benchmark="Quiz", ceiling=0.8, publisher="Quiz Lab", url="https://example.com/q")
    catalog = BenchmarkCatalog({"MMLU": {"ceiling": 0.9}}, stated=[stated])
    cited = {id: (catalog.facts(id).ceiling_by, catalog.facts(id).ceiling_url) for id in ("quiz", "mmlu")}
    assert cited == {"quiz": ("Quiz Lab", "https://example.com/q"), "mmlu": ("your settings", None)}


def test_the_manual_explains_every_field():
    manual = (Path(__file__).parents[2] / "docs/names.md").read_text(encoding="utf-8")
    assert [field for field in BenchmarkFacts.model_fields if f"`{field}`" not in manual] == ["id"]

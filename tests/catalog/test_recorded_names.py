import csv
from collections import defaultdict
from datetime import date

import pytest

from collectors.fetch import Fetcher
from collectors.registry import available_sources
from collectors.source import Visit
from monitor.catalog import Sighting
from monitor.catalog.benchmarks import BenchmarkCatalog
from monitor.catalog.models import ModelCatalog

SOURCES = ("epoch", "llm-stats", "models-dev", "benchpress", "aider", "livebench", "bfcl", "evalplus")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rows(shared):
    sources, visit = available_sources(), Visit(Fetcher(mirror=str(shared / "mirror")))
    return [(name, row) for name in SOURCES for row in sources[name].collect(visit).rows]


@pytest.fixture(scope="module")
def models(rows):
    return ModelCatalog({Sighting(r.model, s, r.released, r.evaluated, date(2026, 12, 1)) for s, r in rows})


@pytest.fixture(scope="module")
def benchmarks(rows):
    return BenchmarkCatalog(seen=[row.benchmark for _, row in rows])


@pytest.mark.parametrize("informed", [False, True])
def test_labelled_pairs_are_joined_or_kept_apart(shared, models, benchmarks, informed):
    with (shared / "reference/names/pairs.csv").open(encoding="utf-8") as file:
        pairs = list(csv.DictReader(file))
    wrong = []
    for pair in pairs:
        if pair["kind"] == "model":
            catalog = models if informed else ModelCatalog()
        else:
            catalog = benchmarks if informed else BenchmarkCatalog()
        if (catalog.resolve(pair["first"]).id == catalog.resolve(pair["second"]).id) != (pair["same"] == "1"):
            wrong.append(pair)
    assert len(pairs) > 50
    assert wrong == []


def test_every_benchmark_with_five_models_has_a_domain_and_a_rule_for_tools(rows, benchmarks):
    measured = defaultdict(set)
    for _, row in rows:
        if not row.part_of:
            measured[benchmarks.resolve(row.benchmark, row.setting).id].add(row.model)
    common = [benchmarks.facts(id) for id, names in measured.items() if len(names) >= 5]
    assert len(common) > 150
    assert [facts.id for facts in common if facts.domain is None or facts.tools_optional is None] == []


def test_most_of_benchpresss_models_join_those_of_other_sources(rows, models):
    ids = defaultdict(set)
    for source, row in rows:
        ids[source].add(models.resolve(row.model, row.released, row.setting).id)
    assert len(ids["benchpress"] & (ids["epoch"] | ids["llm-stats"])) >= 75


def test_only_moving_names_are_flagged_and_every_id_means_itself(rows, models):
    names = {models.resolve(row.model, row.released) for _, row in rows}
    assert [name.id for name in names if bool(models.release(name.id).flag) != name.moving] == []
    assert [name.id for name in names if models.resolve(name.id).id != name.id] == []

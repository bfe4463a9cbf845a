import json
from datetime import UTC, datetime

import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families
from prometheus_client.parser import text_string_to_metric_families as page_families

from monitor.benchmarks.metrics import benchmark_metrics
from monitor.scoring.figures import Figures
from monitor.surfaces.metrics import exposition
from tests.grafana.installation import backfill, days_ago
from tests.grafana.viewer import load
from tests.support.product import HEALTHY, NEARING, bhi, board, run_bhi, start_with_rows
from tests.support.prometheus import prometheus, promtool


@pytest.fixture
def scored():
    start_with_rows(board("Steady", HEALTHY, days_ago(170)) + board("Close", NEARING, days_ago(170)))


def exported(*arguments):
    result = run_bhi("export", "openmetrics", *arguments)
    assert result.code == 0, result.err
    return {family.name: family for family in text_string_to_metric_families(result.out)}


@pytest.mark.parametrize(
    ("database", "options", "history"),
    [
        ("", [], "prometheus"),
        ("postgresql://127.0.0.1/never-opened", [], "postgresql"),
        ("", ["--history", "postgresql"], "postgresql"),
    ],
)
def test_dashboards_suit_the_store_unless_told_otherwise(tmp_path, monkeypatch, database, options, history):
    monkeypatch.setenv("BHI_DATABASE_URL", database)
    result = run_bhi("export", "dashboards", tmp_path / "new" / "folder", *options)

    files = sorted((tmp_path / "new" / "folder").iterdir())
    assert result.out.split() == list(map(str, files))
    boards = [json.loads(file.read_text()) for file in files if file.suffix == ".json"]
    names = "benchmark", "cohorts", "compare", "operations", "overview", "runs"
    assert boards == [load(history, name) for name in names]
    assert (files[-1].name == "reader.sql") == (history == "postgresql")


def test_links_lead_to_the_users_own_addresses(tmp_path, monkeypatch):
    # The service has the address that Grafana has in the shipped rules, which must not be replaced twice.
    monkeypatch.setenv("BHI_PUBLIC_URL", "http://localhost:3000/bhi/")
    assert run_bhi("export", "dashboards", tmp_path).code == 0
    assert run_bhi("export", "rules", tmp_path, "--grafana-url", "https://grafana.example").code == 0

    promtool("check", "config", tmp_path / "prometheus.yml")
    rules, overview = ((tmp_path / name).read_text() for name in ("rules.yml", "bhi-overview.json"))
    assert "runbook_url: http://localhost:3000/bhi/runbooks/BenchmarkSaturated" in rules
    assert "dashboard_url: https://grafana.example/d/bhi-operations" in rules
    assert "http://localhost:3000/bhi/sources" in overview
    assert ":8642" not in rules + overview


@pytest.mark.parametrize(
    "address",
    ["bhi.example", 'https://a.example/"x', "https://a.example/{{x}}", "https://me:secret@a.example"],
)
def test_an_address_that_would_break_the_files_is_refused(tmp_path, address):
    result = run_bhi("export", "rules", tmp_path / "out", "--public-url", address)

    assert (result.code, (tmp_path / "out").exists()) == (1, False)
    assert "plain address" in result.err
    assert "secret" not in result.err


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "taken").touch()
    result = run_bhi("export", "dashboards", tmp_path / "taken")
    assert result.code == 1
    assert f"Cannot write {tmp_path / 'taken'}" in result.err


def test_a_backfilled_day_is_the_metrics_page_of_that_day_less_info_and_zero_flags(scored):
    families = exported()

    for day in (days_ago(100), days_ago(1)):
        rows = [bhi("history", name, "--from", day, "--to", day)[0] for name in ("steady", "close")]
        page = exposition(benchmark_metrics([Figures.model_validate(row) for row in rows]))
        noon = datetime(day.year, day.month, day.day, 12, tzinfo=UTC).timestamp()
        for family in page_families(page.decode()):
            is_flag = family.name.endswith(("advice", "condition", "verdict"))
            wanted = [(one.labels, one.value) for one in family.samples if one.value or not is_flag]
            if family.name.endswith("info"):
                assert family.name not in families
            elif wanted:
                found = [one for one in families[family.name].samples if float(one.timestamp) == noon]
                assert {str(sorted(one.labels.items())): one.value for one in found} == {
                    str(sorted(labels.items())): value for labels, value in wanted
                }
                assert families[family.name].documentation == family.documentation


def test_the_backfill_keeps_to_the_days_and_benchmarks_asked_for_and_never_reaches_today(scored):
    samples = exported("CLOSE", "--from", days_ago(3), "--to", days_ago(-5))["bhi_benchmark_index"].samples

    assert [(one.labels, datetime.fromtimestamp(float(one.timestamp), UTC).date()) for one in samples] == [
        ({"benchmark": "close"}, days_ago(ago)) for ago in (3, 2, 1)
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["Stedy"], "steady"),
        (["--from", "soon"], "--from needs a day"),
        (["--from", "2999-01-01"], "is after"),
    ],
)
def test_a_bad_request_for_a_backfill_prints_no_samples(scored, arguments, said):
    result = run_bhi("export", "openmetrics", *arguments)
    assert (result.code, result.out) == (1, "")
    assert said in result.err


def test_an_empty_store_gives_a_valid_empty_backfill():
    assert exported() == {}


def test_a_trend_has_no_hole_at_any_hour_and_follows_a_scrape_over_a_higher_old_sample(scored, tmp_path):
    backfill(tmp_path, "steady", "--from", days_ago(10))
    noon = datetime.fromisoformat(f"{days_ago(5)}T12:00Z").timestamp()
    scraped = f'bhi_benchmark_index{{benchmark="steady",instance="new"}} 0.001 {noon + 3600}\n# EOF\n'
    (tmp_path / "scraped.om").write_text(scraped)
    promtool("tsdb", "create-blocks-from", "openmetrics", tmp_path / "scraped.om", tmp_path / "tsdb")
    trend = next(panel for panel in load("prometheus", "compare")["panels"] if panel["title"] == "BHI")
    query = trend["targets"][0]["expr"].replace("$benchmark", "steady")
    query = query.replace("${__to:date:seconds}", str(noon))

    with prometheus(tmp_path) as server:
        asked = {"query": query, "start": noon - 48 * 3600, "end": noon + 48 * 3600, "step": 3600}
        (series,) = server.get("/api/v1/query_range", **asked)["data"]["result"]

    assert len(series["values"]) == 97
    assert float(dict(series["values"])[noon + 3600]) == pytest.approx(0.1)

"""What a page claims leads to the scores behind it."""

import csv
import io

import pytest

from tests.support.product import HEALTHY, bhi, board, import_rows, run_bhi, start_with_rows, write_settings
from tests.web.reading import page, texts


def rows_in(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def leaked(connect):
    """Twelve models score about ten points more on a test than on its twin."""
    write_settings('[benchmarks."Old Quiz"]\ntwins = ["fresh-quiz"]\n[benchmarks."Fresh Quiz"]\nitems = 500')
    higher = [score + 0.1 + place % 2 / 100 for place, score in enumerate(HEALTHY)]
    start_with_rows([*board("Old Quiz", higher), *board("Fresh Quiz", HEALTHY)], "--source", "lab")
    return connect()


def test_a_lead_lists_its_scores_and_links_its_models_and_twin_by_name(leaked):
    for address in ("/validity?signal=contamination", "/validity/old-quiz"):
        found = page(leaked, address)
        assert "12 models score +10.5 points" in texts(found, "td.prose")[0]
        assert "on Old Quiz against its twin Fresh Quiz" in texts(found, "td.prose")[0]
        assert texts(found, "td.prose .dotted a")[:2] == ["Old Quiz", "Fresh Quiz"]
        assert len(found.css_first("details.rows").css("a[href^='/models/lumen-']")) == 12


@pytest.mark.slow
def test_a_leads_rows_average_to_its_effect_in_the_download_and_the_command(leaked):
    [lead] = bhi("validity")
    download = page(leaked, "/validity").css_first("a[href*='rows=true']").attributes["href"]
    rows = rows_in(leaked.get(download).text)
    assert rows == rows_in(run_bhi("validity", "--rows", "--format", "csv").out)
    assert sum(float(row["score"]) - float(row["compared"]) for row in rows) / 12 == pytest.approx(
        lead["effect"]
    )
    assert {row["model"]: float(row["compared"]) for row in rows} == {
        row["model"]: row["score"] for row in bhi("scores", "--benchmark", "fresh-quiz")
    }
    assert run_bhi("validity", "Old Quiz").out.count("lumen-") == 12


def test_a_past_day_has_only_the_leads_that_its_scores_gave(leaked):
    [then] = leaked.get("/api/v1/validity?as_of=2025-04-01").json()
    assert then["sample_size"] == len(leaked.get("/api/v1/models?as_of=2025-04-01").json()) < 12


@pytest.mark.slow
def test_changes_of_verdict_come_first_with_their_period_and_models(leaked):
    import_rows(board("Old Quiz", [0.95, 0.96], model="nova"))
    found = page(leaked, "/changes")
    assert texts(found, "#turns tbody a")[-3:] == ["Old Quiz", "nova-2", "nova-1"]
    assert texts(found, "#period")[0].endswith("to now. Both ends are as recorded.")


@pytest.mark.parametrize(
    ("full", "empty"),
    [
        ("benchmarks?", "q=zzz"),
        ("models?", "q=zzz"),
        ("scores?", "counted=false"),
        ("models/lumen-3?", "domain=none"),
        ("history?benchmark=old-quiz", "to=2020-01-01"),
        ("events?", "condition=stale"),
        ("changes?since=2025-02-01", "domain=none"),
        ("validity?rows=true", "signal=drift"),
    ],
)
def test_an_empty_download_has_the_columns_of_a_full_one(leaked, full, empty):
    header, *rows = leaked.get(f"/api/v1/{full}&format=csv").text.splitlines()
    [alone] = leaked.get(f"/api/v1/{full}&{empty}&format=csv").text.splitlines()
    assert (bool(rows), set(alone.split(","))) == (True, set(header.split(",")))

"""A score that is the median of several reports says so, and lists them."""

import pytest

from tests.support.product import bhi, filled_once, import_rows, run_bhi, web_client


@pytest.fixture(autouse=True)
@filled_once
def two_reports():
    for source, scores in (
        ("first", {"alpha": 78.0, "beta": 50.0}),
        ("second", {"alpha": 75.0, "beta": 50.02}),
    ):
        rows = [{"model": model, "benchmark": "Quiz", "score": score} for model, score in scores.items()]
        import_rows(rows, "--source", source)


def test_a_leader_lists_the_reports_that_differ():
    alpha, beta = bhi("show", "Quiz")["leaders"]
    assert (alpha["score"], beta["median_of"]) == (0.765, [])
    assert [(one["score"], one["source"]) for one in alpha["median_of"]] == [
        (0.78, "first"),
        (0.75, "second"),
    ]


def test_the_command_and_the_api_list_them_too():
    assert "alpha is the median of 78.0 (first) and 75.0 (second)" in run_bhi("show", "Quiz").out
    with web_client() as client:
        cells = (
            client.get("/api/v1/benchmarks/quiz").json()["leaders"],
            client.get("/api/v1/models/alpha").json()["scores"],
        )
        assert [len(listed[0]["median_of"]) for listed in cells] == [2, 2]
        assert client.get("/api/v1/scores").text.count('"reports":2') == 2


def test_each_report_names_the_median_that_it_is_in():
    assert [(row["median"], row["reports"]) for row in bhi("scores")] == [(0.765, 2)] * 2 + [(None, None)] * 2
    assert "in the median of 2 reports, 76.5" in run_bhi("scores").out


def test_the_pages_of_the_model_and_of_the_benchmark_agree():
    with web_client() as client:
        pages = [client.get(path).text for path in ("/models/alpha", "/benchmarks/quiz")]
    for page in pages:
        assert all(text in page for text in ("76.5", "Median of 2 reports", "78.0 first", "75.0 second"))
        assert "in the median of 2 reports, 76.5" in page

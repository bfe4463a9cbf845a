import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.product import web_client


@pytest.fixture
def page(write, bhi, monkeypatch, tmp_path):
    monkeypatch.setenv("BHI_ITEMS__MODEL", str(tmp_path / "no-model"))
    texts = {
        "sky": ["Mars has two moons.", "Mars is red."],
        "copy": ["Mars is red."],
        "new": ["Mars is cold."],
    }
    items = [{"suite": suite, "text": text} for suite, some in texts.items() for text in some]
    bhi("items", "index", write("items.jsonl", items), "--no-embed")
    bhi("import", write("scores.csv", "\n".join(["model,sky", *(f"m{n},0.9{n + 3}" for n in range(6))])))
    with web_client() as client:
        yield lambda address, **query: LexborHTMLParser(client.get(address, params=query).text)


def test_coverage_links_each_verdict_and_explains_its_counts(page):
    found = page("/items/coverage", q="Mars and {}", facet="Mars")
    row = found.css_first("tbody tr")
    assert [cell.text().strip() for cell in row.css("td")[:3]] == ["3", "0", "1"]
    verdicts = [each.text() for each in row.css(".verdict")]
    assert verdicts == ["Retire: saturated", "Not judged: no scores", "Not judged: no scores"]
    assert [link.attributes["href"] for link in row.css("td a")] == ["/benchmarks/sky"]
    assert "counts for each" in found.css_first(".notes").text()
    assert row.css_first("th a").attributes["href"] == "/items?q=Mars+and+Mars&facet=Mars"


def test_a_benchmark_without_scores_is_of_unknown_health(page):
    assert (
        page("/items", q="cold").css_first(".summary").text()
        == "Of unknown health, for want of scores: new (1)."
    )


@pytest.mark.parametrize(("length", "hits"), [(700, 3), (6000, 0)])
def test_a_long_use_case_keeps_the_form(page, length, hits):
    use_case = "Mars " * (length // 5)
    found = page("/items", q=use_case)
    assert found.css_first("input[name=q]").attributes["value"] == use_case
    assert len(found.css("tbody tr")) == hits
    assert ("longer than 5,000" in found.text()) == (not hits)


def test_a_page_offers_the_nearest_items_by_its_own_control(indexed):
    with web_client() as client:
        nothing = LexborHTMLParser(client.get("/items", params={"q": "baking sourdough bread"}).text)
        assert "--closest" not in nothing.text()
        nearest = client.get(nothing.css_first("a[href*=closest]").attributes["href"])
        assert len(LexborHTMLParser(nearest.text).css("tbody tr")) == 20

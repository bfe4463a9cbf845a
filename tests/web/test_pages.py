import csv
import io
import sys
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families
from selectolax.lexbor import LexborHTMLParser

from monitor.wording import points, words
from tests.support.product import HEALTHY, as_csv, bhi, board, home, import_rows, run_bhi
from tests.web.field import MARKUP
from tests.web.reading import PAGES, page, texts, traces


def ranking(overview):
    """Each listed benchmark's verdict, BHI and best score, as printed."""
    return {
        urlsplit(row.css_first("a").attributes["href"]).path.removeprefix("/benchmarks/"): [
            texts(row, "td")[place].partition("By notice:")[0] for place in (0, 1, 4)
        ]
        for row in overview.css(".ranking tbody tr")
    }


def printed(rows):
    return {
        quote(row["benchmark"], safe=""): [
            f"{row['advice'].replace('unjudged', 'not judged').capitalize()}: {words(row['verdict'])}",
            points(row["bhi"]),
            points(row["frontier"]),
        ]
        for row in rows
    }


def test_the_overview_says_what_to_keep_watch_and_retire(client):
    overview = page(client, "/")
    assert "Quill" in texts(overview, "#keep tbody a")
    assert sorted(texts(overview, "#watch tbody a")) == ["Ledger", "Plateau"]
    assert texts(overview, "#retire tbody a") == ["Abacus"]
    assert texts(overview, "#retire tbody td") == ["saturated"]


def test_what_changed_lately_gives_each_benchmark_once_with_its_last_turn(client):
    turns = texts(page(client, "/?as_of=2025-07-01"), ".turns li")
    days = [row for row in bhi("history", "abacus") if row["verdict"] == "saturated"]
    assert any(turn.startswith(f"Abacus Retire: saturated {days[0]['date']}") for turn in turns)
    assert len({turn.split()[0] for turn in turns}) == len(turns)


def test_many_benchmarks_without_a_verdict_do_not_drown_the_rest(connect):
    import_rows([*board("Quill", HEALTHY), *(board(f"Stub {number}", [0.3])[0] for number in range(40))])
    client = connect()
    assert list(ranking(page(client, "/"))) == ["quill"]
    assert len(ranking(page(client, "/?verdict=all"))) == 41
    assert "stub-7" in ranking(page(client, "/?q=stub+7"))


@pytest.mark.parametrize("day", [None, "2025-04-01"])
def test_the_overview_and_its_download_give_the_command_lines_figures(client, day):
    rows = bhi("rank", "--sort", "advice", *(["--as-of", day] if day else []))
    overview = page(client, f"/?as_of={day or ''}")
    assert list(ranking(overview).items()) == list(printed(rows).items())
    download = client.get(overview.css_first("a[download]").attributes["href"]).text
    assert [row["bhi"] for row in csv.DictReader(io.StringIO(download))] == [
        str(row["bhi"] or "") for row in rows
    ]


def test_the_command_line_api_pages_and_metrics_agree_on_the_recorded_data(mirror_home, connect):
    rows, client = bhi("rank"), connect()
    assert len(rows) > 200
    assert client.get("/api/v1/benchmarks").json() == rows
    listed = {}
    for number in range(1, len(rows) // 200 + 2):
        listed |= ranking(page(client, f"/?verdict=all&page={number}"))
    assert listed == printed(rows)

    metrics = {
        family.name: family.samples for family in text_string_to_metric_families(client.get("/metrics").text)
    }
    for name, figure in (("index", "bhi"), ("frontier_ratio", "frontier")):
        scraped = {sample.labels["benchmark"]: sample.value for sample in metrics[f"bhi_benchmark_{name}"]}
        assert scraped == {row["benchmark"]: row[figure] for row in rows if row[figure] is not None}
    verdicts = {
        one.labels["benchmark"]: one.labels["verdict"]
        for one in metrics["bhi_benchmark_verdict"]
        if one.value
    }
    assert verdicts == {row["benchmark"]: row["verdict"] for row in rows}

    for row in rows[:: len(rows) // 12]:
        shown = page(client, f"/benchmarks/{quote(row['benchmark'], safe='')}")
        assert texts(shown, ".figures strong")[0] == points(row["bhi"])
        today = client.get(f"/api/v1/benchmarks/{row['benchmark']}/history?basis=recorded").json()[-1]
        assert (today["bhi"], today["verdict"]) == (row["bhi"], row["verdict"])
    assert "Epoch AI" in page(client, "/").css_first("footer").text()


def test_a_benchmarks_page_gives_the_verdict_and_why_each_score_counts_or_not(client):
    shown, quill = bhi("show", "quill"), page(client, "/benchmarks/Penmanship")
    assert texts(quill, ".summary > span")[-1] == shown["summary"]
    assert texts(quill, ".figures strong")[0] == points(shown["bhi"])
    assert len(quill.css("#scores tbody tr")) == 13
    assert "several attempts" in texts(page(client, "/benchmarks/quill?counted=false"), "#scores tbody tr")[0]


def test_the_charts_draw_the_frontier_the_outlook_and_both_kinds_of_history(client):
    shown, ledger = bhi("show", "ledger"), page(client, "/benchmarks/ledger")
    scores, history = traces(ledger), traces(ledger, 1)
    assert scores["Best so far"]["y"][-1] == max(scores["Your own"]["y"]) == 82
    assert {"Ceiling 100.0", "Saturated from 90.0"} < set(scores)
    assert history["BHI, recorded"]["y"] == [pytest.approx(100 * shown["bhi"], abs=1e-3)]
    assert history["BHI, reconstructed"]["x"][-1] < history["BHI, recorded"]["x"][0]

    then = bhi("show", "ledger", "--as-of", "2025-06-10")
    drawn = traces(page(client, "/benchmarks/ledger?as_of=2025-06-10"))
    assert drawn["Outlook"]["x"][:3] == [drawn["Best so far"]["x"][-1], "2025-06-10", "2025-07-10"]
    curve = ("frontier", "level", "level_30", "level_90", "level_180", "level_365")
    assert drawn["Outlook"]["y"] == pytest.approx([100 * then[name] for name in curve], abs=1e-3)
    assert max(drawn["80% range"]["y"]) == pytest.approx(100 * then["level_365_high"], abs=1e-3)


@pytest.mark.essential
def test_every_link_leads_somewhere_under_the_sub_path_and_no_name_becomes_markup(invented, connect):
    client = connect(public_url="https://example.org/bhi")
    waiting, seen = [*PAGES, f"/compare?benchmark={quote(MARKUP)}&benchmark=quill"], set()
    while waiting:
        address = waiting.pop()
        parts = urlsplit(address)
        kind = parts.path.removeprefix("/bhi"), "benchmark=" in parts.query
        if kind in seen:
            continue
        seen.add(kind)
        reply = client.get(address)
        assert reply.status_code == 200, address
        if reply.headers["Content-Type"].startswith("text/html") and kind[0] != "/docs":
            found = LexborHTMLParser(reply.text)
            assert not found.css("[onerror], [style], script:not([src])"), address
            names = ("href", "src", "action", "data-include")
            links = [one.attributes[name] for name in names for one in found.css(f"[{name}]")]
            assert [link for link in links if not link.startswith(("/bhi/", "#", "https://"))] == [], address
            waiting += [link for link in links if link.startswith("/")]
    assert len(seen) > 60
    assert MARKUP in texts(page(client, "/"), ".ranking a")


@pytest.mark.slow
def test_every_page_says_when_the_data_is_simulated(invented, connect):
    real = connect()
    assert "imulated" not in real.get("/").text
    assert "X-BHI-Simulated" not in real.get("/api/v1/benchmarks").headers
    client = connect(simulated="true")
    for address in [*PAGES, "/benchmarks/quill", "/models/lumen-3", "/nothing"]:
        assert "Simulated data." in client.get(address).text
    assert client.get("/api/v1/benchmarks").headers["X-BHI-Simulated"] == "true"
    assert "simulated" in client.get("/api/v1/benchmarks/quill/badge.svg").text
    assert "simulated" in client.get("/api/v1/scores?format=csv").headers["Content-Disposition"]


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/?as_of=soon", 422, "as_of: it needs a day"),
        ("/?page=0", 422, "page:"),
        ("/benchmarks/quil", 404, "Did you mean quill?"),
        ("/models/nobody", 404, "nobody"),
        ("/compare?benchmark=quill&benchmark=nothing", 422, "nothing"),
        ("/suites?require=nothing", 404, "require:"),
        ("/nothing/<b>", 404, "Nothing is at /nothing/<b>."),
    ],
)
def test_a_mistake_gets_a_page_that_names_it(client, address, status, said):
    assert said in page(client, address, status).css_first("[role=alert]").text()


def test_a_model_is_found_by_its_makers_name_for_it_and_a_bare_name_suggests_its_snapshots(connect):
    models = ["mistral-medium-2604", "gpt-4o-2024-08-06", "gpt-4o-2024-11-20", "gpt-4", "Wren 2 (high)"]
    import_rows([row | {"model": model} for row, model in zip(board("Quill", HEALTHY), models, strict=False)])
    client = connect()
    assert texts(page(client, "/models?q=Mistral+Medium+3.5"), "tbody a") == ["mistral-medium-2604"]
    assert len(texts(page(client, "/models?q=wren+high"), "tbody a")) == 1
    for address in ("/models/GPT-4o", "/suites/predict?model=gpt-4o"):
        said = texts(page(client, address, 404), "[role=alert]")[0]
        assert said.endswith("Did you mean gpt-4o-2024-08-06, gpt-4o-2024-11-20?")


def test_a_day_before_any_score_and_a_filter_that_matches_nothing_say_so(client):
    assert "No benchmark had a counted score then." in texts(page(client, "/?as_of=2001-01-01"), ".empty")
    assert page(client, "/?evidence=public").css_first(".empty")
    assert "No benchmark matches." in page(client, "/?q=zzz&utm_source=mail").css_first("#results").text()
    assert page(client, "/models?as_of=2001-01-01").css_first(".empty")


def test_every_page_works_on_an_empty_store(connect):
    client = connect()
    for address in PAGES:
        assert page(client, address).css_first("h1")


def test_a_first_start_shows_its_progress_and_then_points_to_the_demo(connect):
    client = connect()
    client.app.state.worker = SimpleNamespace(refresh_error="")
    collecting = page(client, "/")
    assert texts(collecting, "h1") == ["Collecting the first scores"]
    assert collecting.css_first("meta[http-equiv=refresh]")

    run_bhi("collect")
    unreached = page(client, "/")
    assert texts(unreached, "h1") == ["No source could be reached"]
    # This service holds the default port, so the demo has to ask for a free one.
    assert "./run demo --port 0" in texts(unreached, "code")


@pytest.mark.slow
def test_a_failure_and_a_held_run_show_with_their_reasons(leaderboard, connect):
    leaderboard.show(board("Quill", HEALTHY))
    bhi("collect", "board")
    client = connect()
    assert not page(client, "/").css(".notice.bad")

    leaderboard.show(board("Quill", HEALTHY[:1]))
    bhi("collect", "board")
    assert "board is held for review" in page(client, "/").css_first(".notice.bad").text()
    assert "Held run (1)" in texts(page(client, "/review"), ".tabs a")

    leaderboard.show(b"<html>Loading</html>")
    run_bhi("collect", "board")
    reason = {source["source"]: source for source in bhi("sources")}["board"]["reason"]
    assert "board failed" in page(client, "/").css_first(".notice.bad").text()
    assert reason in texts(page(client, "/sources"), "td small")


def test_indexed_items_are_searched_and_stay_text(invented, connect):
    pytest.importorskip("bm25s")
    client = connect(items__model=str(home()))  # No model is there, so search goes by words.
    assert "No items are indexed yet." in texts(page(client, "/items"), ".notice")
    questions = [f"Write a sonnet about {thing}. {MARKUP}" for thing in ("rain", "salt")] + [
        "Add two and two."
    ]
    file = home() / "quill.csv"
    file.write_bytes(as_csv([{"id": place, "question": text} for place, text in enumerate(questions)]))
    bhi("items", "index", file, "--no-embed")

    found = page(client, "/items?q=a+sonnet+about+rain")
    assert texts(found, "tbody td")[0].startswith(questions[0])
    assert texts(found, "tbody .verdict")[0] == "Keep: healthy"
    assert client.get("/api/v1/items/search?q=sonnet+rain&k=1").json()["hits"][0]["text"] == questions[0]
    facets = client.get("/api/v1/items/coverage?q=a+sonnet+about+{}&facet=rain&facet=trains").json()["facets"]
    assert [facet["items"] for facet in facets] == [1, 0]
    assert "Nothing here tests this." in page(client, "/items/coverage?q=sonnet&facet=rain,trains").text()
    assert (
        "No results"
        in page(client, "/items/agreement?trusted=quill&items=quill", 422).css_first(".bad").text()
    )


def test_without_the_extra_the_items_page_says_how_to_install_it(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert ".[items]" in page(client, "/items").css_first(".notice").text()
    reply = client.get("/api/v1/items/search?q=sonnets")
    assert (reply.status_code, ".[items]" in reply.json()["detail"]) == (501, True)

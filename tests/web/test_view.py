"""The day, evidence, domain and cohort are one value, which every page keeps and follows or disclaims."""

import csv
import io
from datetime import date
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

import pytest

from monitor.wording import points
from tests.support.product import (
    HEALTHY,
    LEVEL,
    SATURATED,
    bhi,
    board,
    import_rows,
    run_bhi,
    start_with_rows,
    write_settings,
)
from tests.web.reading import PAGES, page, texts, traces

SETTINGS = """
[benchmarks.Sums]
domain = "math"
[benchmarks.Proofs]
domain = "math"
[benchmarks.Essays]
domain = "writing"
[cohorts.small]
params = "1..4"
"""
VIEW = {"as_of": "2025-09-01", "evidence": "independent", "domain": "math", "cohort": "small", "open": "true"}
# What each download's route can follow. The others are on pages that say what they cannot.
FOLLOWED = {
    "benchmarks": {"as_of", "evidence", "cohort", "open"},
    "history": {"as_of", "evidence", "cohort", "open"},
    "scores": {"as_of", "evidence", "cohort", "open"},
    "models": set(VIEW),
    "suites": {"domain", "cohort", "open"},
    "plan": {"domain", "cohort", "open"},
    "rising": set(VIEW),
    "validity": {"as_of", "evidence"},
    "events": {"as_of", "domain", "cohort"},
    "changes": {"as_of", "domain"},
}


def store_field(settings=""):
    """Large models report that they saturate Sums. Small ones, run independently, have room on it."""
    write_settings(SETTINGS + settings)
    large = [*board("Sums", SATURATED), *board("Proofs", HEALTHY), *board("Essays", LEVEL)]
    small = [row for name in ("Sums", "Proofs", "Essays") for row in board(name, HEALTHY, model="wren")]
    rows = [row | {"params": 70, "tier": "reported", "open_weights": False} for row in large]
    rows += [row | {"params": 3, "tier": "independent", "open_weights": True} for row in small]
    rows.append(rows[0] | {"model": "enigma", "params": ""})
    start_with_rows(rows, "--public")


@pytest.fixture
def client(connect):
    store_field()
    return connect()


def parameters(address):
    return dict(parse_qsl(urlsplit(address).query))


def submitted(form):
    """What the form sends if nothing in it is touched."""
    sent = {}
    for field in form.css("input, select:has(option)"):
        about = field.attributes
        if field.tag == "select":
            about = about | (field.css_first("option[selected]") or field.css_first("option")).attributes
        if about.get("type") != "checkbox" or "checked" in about:
            assert about["name"] not in VIEW.keys() & sent.keys(), f"{about['name']} is sent twice"
            sent[about["name"]] = about.get("value")
    return sent


@pytest.mark.slow
def test_every_link_form_and_download_on_every_page_keeps_the_view(client):
    query = "&".join(map("=".join, VIEW.items()))
    waiting, seen = [f"{path}?{query}" for path in PAGES], set()
    while waiting:
        address = waiting.pop()
        path = urlsplit(address).path
        kind = path.rstrip("0123456789"), "benchmark" in parameters(address)
        if kind in seen:
            continue
        seen.add(kind)
        if path.startswith("/api/"):
            assert client.get(address).status_code == 200, address
            wanted = {name: VIEW[name] for name in FOLLOWED.get(path.split("/")[3], ())}
            assert wanted.items() <= parameters(address).items(), address
            continue
        assert VIEW.items() <= parameters(address).items(), address
        found = page(client, address)
        for form in found.css("form:not([method=post])"):
            assert VIEW.items() <= submitted(form).items(), (address, form.html)
        links = [
            one.attributes["href"]
            for one in found.css("header a, main a")
            if "data-other-view" not in one.attributes
        ]
        links += [one.attributes["src"] for one in found.css("main img")]
        links += [one.attributes["data-include"] for one in found.css("[data-include]")]
        waiting += [link for link in links if link.startswith("/") and not link.endswith(".atom")]
        assert all(VIEW.items() <= parameters(link).items() for link in waiting if "/api/" not in link), (
            address
        )
    assert {"/benchmarks/sums", "/models/wren-", "/validity/sums", "/api/v1/benchmarks/sums/badge.svg"} < {
        path for path, _ in seen
    }


@pytest.mark.parametrize(
    ("address", "ignored"),
    [
        ("/", None),
        ("/models", None),
        ("/suites/replace", "the day and the evidence"),
        ("/validity", "the cohort"),
        ("/changes", "the evidence and the cohort"),
        ("/sources", "the day, the evidence, the domain and the cohort"),
    ],
)
def test_a_page_says_which_parts_of_the_view_it_cannot_follow(client, address, ignored):
    found = page(client, f"{address}?as_of=2025-09-01&evidence=independent&domain=math&cohort=small")
    assert texts(found, "#ignored") == (
        [f"This page does not follow {ignored} that you chose."] if ignored else []
    )


@pytest.mark.parametrize("view", ["cohort=small", "params=1..4", "evidence=independent"])
def test_charts_trends_and_downloads_draw_the_views_history(client, view):
    best = 100 * max(HEALTHY)
    compared = page(client, f"/compare?benchmark=sums&{view}")
    assert traces(compared)["Sums"]["y"][-1] == pytest.approx(best)
    assert traces(page(client, "/compare?benchmark=sums"))["Sums"]["y"][-1] > 90
    download = client.get(compared.css_first("a[download]").attributes["href"]).text
    assert 100 * float(list(csv.DictReader(io.StringIO(download)))[-1]["frontier"]) == pytest.approx(best)

    index = client.get(f"/api/v1/benchmarks/sums?{view}").json()["bhi"]
    drawn = traces(page(client, f"/benchmarks/sums?{view}&past=true"), 1)["BHI, reconstructed"]["y"][-1]
    assert drawn == pytest.approx(100 * index, abs=1e-3)
    assert texts(page(client, f"/?q=sums&{view}"), ".trend title")[0].endswith(f"to {points(index)}")


def later_part(client, address, name):
    """The part that the page leaves to a second request."""
    found = page(client, address)
    assert not found.css(name)
    return page(client, found.css_first(f"[data-include$='{name}']").attributes["data-include"]).css_first(
        name
    )


def test_a_cohorts_pages_leave_its_past_for_later_and_agree_with_its_history(client):
    view = "params=60..80&as_of=2025-09-01"
    days = client.get(f"/api/v1/benchmarks/sums/history?{view}").json()
    before, after = [pair for pair in pairwise(days) if pair[0]["verdict"] != pair[1]["verdict"]][-1]
    turns = texts(later_part(client, f"/?{view}", "#turns"), "li")
    assert turns[0].startswith(f"Sums Retire: saturated {after['date']}, was {before['verdict']}")

    drawn = traces(later_part(client, f"/benchmarks/sums?{view}", "#history"))
    for name, figure in (("BHI, reconstructed", "bhi"), ("Anti-saturation", "anti_saturation")):
        steps, shown = dict(zip(drawn[name]["x"], drawn[name]["y"], strict=True)), None
        for day in days:
            shown = steps.get(day["date"], shown)
            assert shown == pytest.approx(day[figure] and 100 * day[figure], abs=1e-3)


@pytest.mark.slow
def test_the_badge_gives_and_names_the_views_verdict(client):
    def badge(view):
        return client.get(
            page(client, f"/benchmarks/sums?{view}").css_first("main img").attributes["src"]
        ).text

    assert "saturated" in badge("")
    for view, said in (
        ("cohort=small", "for small"),
        ("evidence=independent&as_of=2025-09-01", "as of 2025-09-01"),
    ):
        assert ("healthy" in badge(view), said in badge(view)) == (True, True)


def test_a_cohorts_pages_say_whom_it_leaves_out(client):
    for address in ("/", "/benchmarks/sums", "/compare", "/models", "/suites/replace"):
        assert "Left out: 1 of unknown size." in texts(page(client, f"{address}?cohort=small"), "#view")[0]
    assert "not in the cohort" in page(client, "/models/lumen-3?cohort=small").text()
    assert "not in the cohort" not in page(client, "/models/wren-3?cohort=small").text()


@pytest.mark.slow
def test_a_default_cohort_answers_until_the_field_is_picked(connect):
    store_field("default = true")
    client = connect()
    assert texts(page(client, "/"), "select[name=cohort] option") == ["small", "The field"]
    assert texts(page(client, "/"), "#retire tbody a") == []
    field = page(client, "/?cohort=field")
    link = field.css_first("#retire tbody a").attributes["href"]
    assert "Retire Sums: it is saturated" in texts(page(client, link), ".summary")[0]
    assert texts(page(client, "/changes"), "#ignored") != []
    assert texts(page(client, "/changes?cohort=field"), "#ignored") == []


@pytest.mark.slow
def test_an_event_leads_to_the_verdict_of_its_own_cohort(connect):
    store_field("default = true")
    import_rows([row | {"params": 2} for row in board("Proofs", [0.95, 0.96], model="finch")], "--public")
    client = connect()
    links = {one.text(): one.attributes["href"] for one in page(client, "/events").css("tbody th a")}
    assert links["Proofs is saturated for the cohort small"] == "/benchmarks/proofs?cohort=small"
    assert links["Proofs is saturated"] == "/benchmarks/proofs?cohort=field"
    events = client.get("/api/v1/events?cohort=small&condition=saturated").json()
    assert [(one["benchmark"], one["cohort"]) for one in events] == [("proofs", "small")]


@pytest.mark.slow
def test_the_domain_narrows_the_cards_models_events_and_replacements(client):
    assert texts(page(client, "/?domain=writing"), ".card tbody a") == ["Essays"]
    assert texts(page(client, "/models/wren-3?domain=writing"), "tbody th a") == ["Essays", "essays"]
    assert {one["benchmark"] for one in client.get("/api/v1/events?domain=writing").json()} == {"essays"}
    write_settings(SETTINGS.replace("[benchmarks.Proofs]", 'relatives = ["proofs"]\n[benchmarks.Proofs]'))
    assert [one["benchmark"] for one in bhi("suite", "replace", "sums", "--domain", "math")] == ["proofs"]
    assert bhi("suite", "replace", "sums", "--domain", "writing") == []


@pytest.mark.parametrize("path", ["/suites/replace", "/suites/novelty", "/events", "/changes"])
def test_a_domain_from_another_page_does_not_hide_a_named_benchmarks_answer(connect, path):
    store_field()
    write_settings(SETTINGS.replace("[benchmarks.Proofs]", 'relatives = ["proofs"]\n[benchmarks.Proofs]'))
    client, address = connect(), f"{path}?benchmark=Sums&since=2025-03-01"
    plain, found = page(client, address), page(client, f"{address}&domain=writing")
    assert texts(found, "tbody tr") == texts(plain, "tbody tr") != []
    assert texts(found, "#view p") == ["This page does not follow the domain that you chose. Reset"]
    assert texts(page(client, f"{address}&domain=math"), "#view p") == ["Domain: math. Reset"]


def test_replace_says_when_it_found_nothing_within_a_domain(client):
    said = texts(page(client, "/suites/replace?domain=writing"), ".empty")[0]
    assert said == "No replacement is known within writing. Try all domains"


def test_the_command_names_the_domain_that_has_no_replacement():
    store_field()
    said = run_bhi("suite", "replace", "Sums", "--domain", "writing").err
    assert "None known for sums within writing." in said


def test_a_models_page_gives_advice_and_names_a_domain_without_its_scores(connect):
    store_field()
    import_rows([board("Sums", HEALTHY)[0] | {"model": "finch"}])
    client = connect()
    assert texts(page(client, "/models/finch"), "td .verdict") == ["Retire: saturated"]
    assert texts(page(client, "/models/finch?domain=writing"), ".empty")[0] == (
        "It has no score that counts within writing. Try all domains"
    )


def test_a_message_shows_its_backticks_as_code_and_its_markup_as_text(client):
    assert texts(page(client, "/announcements"), ".empty code") == ["arxiv", "model-cards"]
    refused = client.get("/suites/novelty", params={"benchmark": "`<img src=x>`"}).text
    assert "<code>&lt;img src=x&gt;</code>" in refused


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("/?as_of=&evidence=all&sort=advice&q=sums&page=2", "/?q=sums&page=2"),
        ("/?sort=bhi&domain=", "/?sort=bhi"),
        ("/suites?coverage=0.95&require=sums&require=&require=essays", "/suites?require=sums&require=essays"),
        ("/models/a%2Fb%3F?domain=", "/models/a/b%3F"),
    ],
)
def test_an_address_loses_its_empty_and_default_values(client, sent, kept):
    assert client.get(sent, follow_redirects=False).headers["Location"] == kept


def test_back_to_today_works_after_asking_about_a_day_that_has_passed(client):
    then = page(client, "/benchmarks/proofs?as_of=2025-06-01&by=2025-08-01")
    assert page(client, then.css_first("#view a").attributes["href"]).css_first(".summary")
    late = page(client, "/benchmarks/proofs?by=2025-08-01", 422)
    assert ("is before" in texts(late, "[role=alert]")[0], bool(late.css("input[name=by]"))) == (True, True)


def test_a_benchmark_that_had_no_score_yet_says_so_beside_the_picker(client):
    found = page(client, "/benchmarks/sums?as_of=2020-01-01", 404)
    assert "for the field as of 2020-01-01" in texts(found, "[role=alert]")[0]
    assert found.css_first(".picker input[name=as_of]").attributes["value"] == "2020-01-01"


@pytest.mark.parametrize(
    ("address", "name", "typed"),
    [
        ("/?q=sums&params=9..1", "params", "9..1"),
        ("/?as_of=soon", "as_of", "soon"),
        ("/suites?coverage=7", "coverage", "7"),
        ("/plan?budget=lots", "budget", "lots"),
        ("/changes?since=yesterday", "since", "yesterday"),
    ],
)
def test_a_bad_value_comes_back_in_its_form_with_the_message(client, address, name, typed):
    client.get(address.partition("?")[0])  # The page without it is now cached.
    found = page(client, address, 422)
    assert found.css_first(f"form input[name={name}][aria-invalid]").attributes["value"] == typed
    assert texts(found, "[role=alert]")[0].startswith(f"{name}: ")


@pytest.mark.slow
def test_the_overview_reports_no_change_where_recorded_history_takes_over(calendar, connect):
    """Undated models count from the day on which they were seen, which is the first recorded one."""
    write_settings(SETTINGS)
    late = board("Sums", [0.95, 0.96], first=date(2025, 1, 6), model="nova")
    import_rows([*board("Sums", HEALTHY), *(row | {"released": ""} for row in late)])
    assert [row["verdict"] for row in bhi("history", "sums")[-2:]] == ["healthy", "saturated"]
    assert texts(page(connect(), "/"), ".turns li") == []

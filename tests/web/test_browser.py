"""Using the pages in headless Chromium."""

from datetime import date
from itertools import permutations
from urllib.parse import quote

import httpx
import pytest
from playwright.sync_api import expect

from monitor.wording import points
from tests.support.product import (
    HEALTHY,
    SATURATED,
    bhi,
    board,
    by_benchmark,
    import_rows,
    start_with_replies,
)
from tests.support.servers import wait_for
from tests.web.field import MARKUP
from tests.web.reading import drawn

PHONE = {"width": 360, "height": 740}
TOKEN = "a-write-token-0123456789"
NAMES = ".ranking tbody th a"


class Proxy:
    """Routes for a `Site` that pass on whatever is asked under `path`, with or without that path."""

    def __init__(self, site, path, strips):
        self.url, self.upstream, self._removed = site.url + path, None, path if strips else ""
        site.routes = self

    def get(self, *_):
        return self._forward

    def _forward(self, request):
        reply = httpx.get(
            self.upstream + request.path.removeprefix(self._removed), trust_env=False, timeout=60
        )
        names = {"content-type", "content-security-policy"} & reply.headers.keys()
        return reply.status_code, {name: reply.headers[name] for name in names}, reply.content


def test_a_cohorts_past_follows_its_pages(browse, connect):
    import_rows(board("Sums", SATURATED) + board("Proofs", HEALTHY))
    with browse(connect()) as page:
        page.goto("/?own=true&as_of=2025-09-01")
        page.locator("[data-include]").scroll_into_view_if_needed()
        page.locator("#turns").get_by_role("link", name="Sums").click()
        page.locator("[data-include$='#history']").scroll_into_view_if_needed()
        expect(page.locator("#history")).to_be_visible()
        assert drawn(page) == 2


def test_what_changed_lately_follows_the_domain_under_a_cohort(browse, connect):
    import_rows(board("GSM8K", SATURATED) + board("HumanEval", SATURATED))
    with browse(connect()) as page:
        page.goto("/?own=true&as_of=2025-09-01")
        page.locator("[data-include]").scroll_into_view_if_needed()
        expect(page.locator(".turns a", has_text="HumanEval").first).to_be_attached()
        page.get_by_label("Domain").select_option("math")
        expect(page.locator("#view")).to_contain_text("Domain: math")
        page.locator("[data-include]").scroll_into_view_if_needed()
        expect(page.locator(".turns a", has_text="GSM8K").first).to_be_attached()
        assert set(page.locator(".turns a").all_inner_texts()) == {"GSM8K"}


def test_a_reader_goes_from_the_overview_to_a_scores_source(browse, client):
    with browse(client) as page:
        page.goto("/")
        page.locator("#retire").get_by_role("link", name="Abacus").click()
        expect(page.locator(".summary")).to_contain_text("Retire Abacus: it is saturated")
        assert drawn(page) == 2
        page.locator("[data-include]").scroll_into_view_if_needed()
        expect(page.locator("#leads")).to_be_visible()

        page.route(
            "https://lab.example/**", lambda route: route.fulfill(body="The run", content_type="text/plain")
        )
        page.locator("#scores tbody tr").first.get_by_role("link", name="lab").click()
        expect(page).to_have_url("https://lab.example/runs/lumen-12")


def test_filters_and_sorting_apply_at_once_and_have_their_own_address(browse, client):
    with browse(client) as page:
        page.goto("/")
        page.get_by_label("Search").fill("penman")
        expect(page.locator(NAMES)).to_have_text(["Quill"])
        page.get_by_label("Search").fill("")
        page.get_by_label("Domain").select_option("math")
        expect(page.locator(NAMES)).to_have_count(2)
        page.locator("#sort-frontier").click()
        expect(page.locator("[aria-sort=descending]")).to_have_text("Best score")
        expect(page.locator(NAMES)).to_have_text(["Abacus", "Ledger"])
        page.keyboard.press("Enter")
        expect(page.locator(NAMES)).to_have_text(["Ledger", "Abacus"])

        page.reload()
        expect(page.locator(NAMES)).to_have_text(["Ledger", "Abacus"])
        page.get_by_role("combobox", name="Advice").select_option("retire")
        expect(page.locator(NAMES)).to_have_text(["Abacus"])
        expect(page.locator("[aria-sort=ascending]")).to_have_text("Best score")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        assert [line.split(",")[0] for line in download.value.path().read_text().splitlines()] == [
            "benchmark",
            "abacus",
        ]


CHOICES = {
    "clear": lambda page: page.get_by_label("Search").fill(""),
    "domain": lambda page: page.get_by_label("Domain").select_option("math"),
    "sort": lambda page: page.locator("#sort-frontier").click(),
}


def hold_replies(page):
    """Keeps back what the page's script asks for, until the function that this returns is called."""
    page.evaluate("""() => {
        const gate = new Promise((open) => (window.release = open)), ask = fetch;
        window.fetch = (address) => gate.then(() => ask(address));
    }""")
    return lambda: page.evaluate("release()")


@pytest.mark.parametrize("order", list(permutations(CHOICES)), ids="-".join)
def test_choices_made_before_a_reply_arrives_all_count(browse, client, order):
    with browse(client) as page:
        page.goto("/?q=penman")
        release = hold_replies(page)
        for choice in order:
            CHOICES[choice](page)
        release()
        expect(page.locator(NAMES)).to_have_text(["Abacus", "Ledger"])
        expect(page.locator("[aria-sort=descending]")).to_have_text("Best score")
        page.reload()
        expect(page.locator(NAMES)).to_have_text(["Abacus", "Ledger"])


@pytest.mark.parametrize("button", ["Show", "Filter"])
def test_a_forms_button_takes_along_the_choices_that_await_a_reply(browse, client, button):
    with browse(client) as page:
        page.goto("/?q=penman")
        hold_replies(page)
        for choose in CHOICES.values():
            choose(page)
        page.get_by_role("button", name=button).click()
        expect(page.locator(NAMES)).to_have_text(["Abacus", "Ledger"])
        expect(page.locator("[aria-sort=descending]")).to_have_text("Best score")


def test_showing_the_same_view_again_does_not_leave_the_page_dimmed(browse, client):
    with browse(client) as page:
        page.goto("/#all")
        with page.expect_event("load"):
            page.get_by_role("button", name="Show").click()
        page.get_by_role("button", name="Show").click()
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_past_day_stays_chosen_from_page_to_page(browse, client, scripts):
    then = bhi("show", "abacus", "--as-of", "2025-03-20")
    with browse(client, java_script_enabled=scripts) as page:
        page.goto("/")
        page.get_by_label("Day, if not today").fill("2025-03-20")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("#view")).to_contain_text("As of 2025-03-20")
        expect(page.locator("#retire tbody a")).to_have_count(0)
        page.get_by_label("Search").fill("abacus")
        page.keyboard.press("Enter")
        expect(page.locator(NAMES)).to_have_text(["Abacus"])
        page.locator(NAMES).click()
        expect(page.locator(".summary")).to_contain_text(then["summary"])
        expect(page.locator(".figures strong").first).to_have_text(points(then["bhi"]))
        expect(page.locator("#scores tbody tr")).to_have_count(6)
        page.get_by_role("link", name="Back to today").click()
        expect(page.locator(".summary")).to_contain_text("Retire Abacus: it is saturated")


def test_the_demos_overview_follows_the_scores_by_itself(browse, invented, connect):
    with browse(connect(simulated="true")) as page:
        page.goto("/")
        expect(page.locator("#retire tbody a")).to_have_text(["Abacus"])
        import_rows(board("Ledger", [0.95, 0.96], model="nova"))
        expect(page.locator("#retire tbody a")).to_have_count(2)


def test_markup_in_a_name_stays_text_in_charts(browse, client):
    with browse(client, viewport=PHONE) as page:
        page.goto(f"/compare?benchmark={quote(MARKUP)}&benchmark=quill")
        assert drawn(page) == 3
        expect(page.locator(".legendtext").first).to_have_text(f"{MARKUP[:39]}…")
        expect(page.locator(".xtitle").last).to_have_text(f"{MARKUP[:39]}…")
        assert page.locator("a[*|href^='javascript' i], main img").count() == 0
        assert page.evaluate("window.hit") is None
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_keyboard_reaches_the_content_and_the_theme_is_remembered(browse, client):
    def colours():
        background = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
        return background, page.locator(".legendtext").first.evaluate("text => text.style.fill")

    with browse(client, color_scheme="dark") as page:
        page.goto("/benchmarks/quill")
        for key in ("Tab", "Enter", "Tab"):
            page.keyboard.press(key)
        expect(page.locator("main :focus")).to_have_count(1)
        dark = colours()
        page.get_by_role("button", name="Light theme").press("Enter")
        wait_for(lambda: not set(colours()) & set(dark), "the light theme")
        light = colours()
        page.reload()
        assert colours() == light


@pytest.mark.parametrize("strips", [True, False], ids=["stripped", "kept"])
def test_pages_work_under_a_proxys_sub_path(browse, invented, connect, site, strips):
    proxy = Proxy(site, "/tools/bhi", strips)
    with browse(connect(public_url=proxy.url), proxy) as page:
        page.goto(f"{proxy.url}/")
        page.get_by_label("Search").fill("abacus")
        expect(page.locator(NAMES)).to_have_text(["Abacus"])
        page.locator(NAMES).click()
        expect(page.locator(".summary")).to_contain_text("Retire Abacus: it is saturated")
        assert drawn(page) == 2
        page.locator("[data-include]").scroll_into_view_if_needed()
        expect(page.locator("#leads")).to_be_visible()
        page.get_by_role("link", name="API", exact=True).click()
        expect(page.get_by_text("/api/v1/benchmarks").first).to_be_visible()


def test_the_read_token_opens_pages_charts_and_the_api_documentation(browse, invented, connect):
    with browse(connect(read_token="open"), http_credentials={"username": "me", "password": "open"}) as page:
        page.goto("/benchmarks/quill")
        assert drawn(page) == 2
        page.goto("/docs")
        expect(page.get_by_text("/api/v1/sources").last).to_be_visible()
        expect(page.locator(".opblock-post")).to_have_count(1)


def test_a_domain_a_day_and_a_cohort_stay_chosen_in_any_order(browse, client):
    with browse(client) as page:
        page.goto("/")
        page.get_by_label("Domain").select_option("math")
        expect(page.locator(".card tbody a")).to_have_text(["Ledger", "Abacus"])
        expect(page.get_by_role("link", name="Models", exact=True).first).to_have_attribute(
            "href", "/models?domain=math"
        )
        page.get_by_label("Day, if not today").fill("2025-06-01")
        page.get_by_label("Our own").check()
        page.get_by_role("button", name="Show").click()
        expect(page.locator("#view")).to_contain_text("For your own models")
        page.wait_for_load_state()  # The search applies by itself only once the script has run.
        page.get_by_label("Search").fill("abacus")
        expect(page.locator(NAMES)).to_have_text(["Abacus"])
        page.get_by_role("link", name="Sources").click()
        expect(page.locator("#ignored")).to_contain_text("the day, the domain and the cohort")
        page.get_by_role("link", name="Overview").click()
        expect(page.locator(NAMES)).to_have_count(2)
        expect(page.get_by_label("Day, if not today")).to_have_value("2025-06-01")
        expect(page.get_by_label("Our own")).to_be_checked()


def frontiers():
    return {name: row["frontier"] for name, row in by_benchmark(bhi("rank")).items()}


def test_a_person_keeps_both_versions_and_takes_it_back(held_run, connect, browse):
    with browse(connect(token=TOKEN), viewport={"width": 390, "height": 800}) as page:
        page.goto("/sources")
        page.get_by_role("link", name="Awaiting review").click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_label("Keep both").check()
        page.get_by_label("Version label").fill("2")
        page.get_by_label("Write token").fill(TOKEN)
        page.get_by_role("button", name="Apply choices").click()
        page.get_by_text("Decisions applied: 1").wait_for()
        assert frontiers() == {"quiz": 0.54, "quiz-2": 0.27}
        page.get_by_label("Undo").check()
        page.get_by_label("Write token").fill(TOKEN)
        page.get_by_role("button", name="Apply choices").click()
        page.get_by_label("Keep both").wait_for()
        assert frontiers() == {"quiz": 0.54}


def test_each_kind_of_decision_is_taken_and_undone_on_the_page(leaderboard, connect, browse):
    rows = board("Quiz", HEALTHY) + board("Quiz 2.0", HEALTHY[:6], first=date(2025, 5, 1), model="vega")
    start_with_replies(leaderboard, rows + board("Quiz", [0.99], model="comet"))

    def quiz():
        return [by_benchmark(bhi("rank"))["quiz"][name] for name in ("frontier", "successor")]

    def apply(page):
        page.get_by_label("Write token").fill(TOKEN)
        page.get_by_role("button", name="Apply choices").click()
        page.get_by_text("Decisions applied").wait_for()

    before = quiz()
    with browse(connect(token=TOKEN)) as page:
        page.goto("/review")
        expect(page.locator(".review")).to_contain_text("best score up from 54.0 to 99.0")
        page.get_by_label("Count it").check()
        apply(page)
        page.get_by_role("link", name="Guesses (1)").click()
        page.get_by_label("Not an edition").check()
        apply(page)
        assert (before[0], bool(before[1]), quiz()) == (0.54, True, [0.99, None])
        page.get_by_role("link", name="Decided (2)").click()
        for number in range(2):  # Unlike `all`, this waits for the tab to load.
            page.get_by_label("Undo").nth(number).check()
        apply(page)
        assert quiz() == before


def test_a_form_on_another_site_is_refused_even_with_the_token(held_run, connect, browse, browser, site):
    with browse(connect(token=TOKEN)) as ours:
        ours.goto("/review")
        fields = f'<input name="run-1" value="accept"><input name="token" value="{TOKEN}">'
        form = f'<form method="post" action="{ours.url}">{fields}<button>Go</button></form>'
        site.routes["/form"] = (200, {"Content-Type": "text/html"}, form.encode())
        with browser.new_context() as context:
            theirs = context.new_page()
            theirs.goto(f"{site.url}/form")
            theirs.get_by_role("button").click()
            theirs.get_by_text("another site").wait_for()
    assert bhi("review", "--decided") == []

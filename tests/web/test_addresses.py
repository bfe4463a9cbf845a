"""In Chromium, a page's fields, figures and address agree, whatever the reader did before."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.product import run_bhi
from tests.web.reading import PAGES

DAY = "Day, if not today"
FIELDS = """[...document.querySelectorAll("form :is(input, select):not([type=hidden])")]
    .map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value])"""


def submit(page, button):
    with page.expect_event("load"):
        button.click()


@pytest.mark.parametrize("is_kept_whole", [False, True], ids=["loaded again", "kept whole"])
def test_after_back_the_fields_are_those_of_the_figures(browse, client, is_kept_whole):
    choices = [
        ("/", lambda page: page.get_by_label(DAY).fill("2025-06-01"), "Show"),
        ("/models", lambda page: page.get_by_label("Our own").check(), "Show"),
        ("/suites", lambda page: page.get_by_label("Domain").select_option("math"), "Show"),
        ("/plan", lambda page: page.get_by_label("Budget").fill("2"), "Plan"),
    ]
    with browse(client) as page:
        for address, choose, button in choices:
            page.goto(address)
            before = page.evaluate(FIELDS)
            choose(page)
            if is_kept_whole:  # Playwright cannot follow a page into the back-forward cache.
                with page.expect_event("load"):
                    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
            else:
                submit(page, page.get_by_role("button", name=button).first)
                page.go_back()
            assert page.evaluate(FIELDS) == before, address


def test_back_within_a_page_brings_the_figures_of_its_address(browse, client):
    with browse(client) as page:
        page.goto("/")
        page.get_by_role("link", name="Skip to the content").press("Enter")
        page.get_by_label("Domain").select_option("math")
        expect(page.locator("#view")).to_contain_text("Domain: math")
        page.go_back()
        expect(page.locator("#keep")).to_contain_text("Quill")
        expect(page.get_by_label("Domain")).to_have_value("")


def test_a_form_that_is_sent_as_it_came_adds_nothing_to_the_address(browse, client, calendar):
    with browse(client, java_script_enabled=False) as page:
        for address in PAGES:
            page.goto(address)
            buttons = page.locator("form:not([method=post], :has([required])) button")
            for place in range(buttons.count()):
                submit(page, buttons.nth(place))
                assert urlsplit(page.url).query == "", address
        page.goto("/")
        page.get_by_label("Our own").check()
        calendar.shift(timedelta(days=1))  # The page was left open overnight.
        submit(page, page.get_by_role("button", name="Show"))
        assert urlsplit(page.url).query == "own=true"


def test_a_page_that_changed_in_place_reads_as_its_address_does(browse, client, calendar):
    calendar.shift(timedelta(days=200))
    run_bhi("refresh")
    with browse(client) as page:
        page.goto("/")
        expect(page.locator("main")).to_contain_text("No verdict knows of later ones")
        page.get_by_label(DAY).fill("2025-06-01")
        page.get_by_label("Domain").select_option("math")
        expect(page.locator("#view")).to_contain_text("As of 2025-06-01")
        changed = page.inner_text("body")
        page.reload()
        assert changed == page.inner_text("body")
        assert "No verdict knows of later ones" not in changed

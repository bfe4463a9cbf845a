"""How the pages of the recorded mirror lie on a wide screen and on a phone, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.product import bhi
from tests.web.reading import PAGES, drawn

SCREENS = [{"width": 1280, "height": 800}, {"width": 390, "height": 844}]
on_both_screens = pytest.mark.parametrize("screen", SCREENS, ids=["wide", "phone"])
OFF_THE_SCREEN = """[...document.querySelectorAll(".scroll")]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel)"""
BROKEN_WORDS = """[...document.querySelectorAll("tbody th > a")].flatMap(({ firstChild: text }) =>
    [...text.data.matchAll(/[a-z]+/gi)].filter((word) => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map((word) => word[0]))"""
# Text with under 4.5 times the contrast of what lies behind it, which is the limit of WCAG AA.
FAINT_TEXT = """() => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const brightness = (layers) => {
        for (pen.fillStyle of layers) pen.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((one) => (one / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (one) => one ? [...behind(one.parentElement), getComputedStyle(one).backgroundColor] : [];
    const isText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
    return [...document.querySelectorAll("body :not(svg *, option, noscript)")]
        .filter((one) => one.placeholder || [...one.childNodes].some(isText))
        .filter((one) => {
            const { color } = getComputedStyle(one, one.placeholder ? "::placeholder" : null);
            const ratio = brightness([...behind(one), color]) / brightness(behind(one));
            return Math.max(ratio, 1 / ratio) < 4.5;
        }).map((one) => one.placeholder || one.textContent);
}"""


def top(page, selector):
    return page.locator(selector).first.bounding_box()["y"]


@pytest.mark.parametrize("width", [1280, 360])
def test_nothing_is_off_the_screen_broken_in_a_word_or_faint(browse, mirror_home, connect, width):
    addresses = [
        *PAGES, "/benchmarks/gpqa-diamond", "/compare?benchmark=mmlu&benchmark=gsm8k", "/models/gpt-5",
        "/suites?domain=coding", "/suites/predict?model=gpt-5", "/changes?since=2026-01-01",
        "/validity/aime-2024", "/editions/swe-bench", "/?verdict=unjudged",
    ]  # fmt: skip
    with browse(connect(), viewport={"width": width, "height": 740}) as page:
        for address in addresses:
            assert page.goto(address).status == 200
            drawn(page)
            for _ in range(page.locator(":is(.rows, .fold):not([open])").count()):
                page.locator(":is(.rows, .fold):not([open]) > summary").first.click()
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            assert page.evaluate("document.documentElement.scrollWidth") == width, address
            assert page.evaluate(OFF_THE_SCREEN) == [], address
            assert page.evaluate(BROKEN_WORDS) == [], address
            for theme in ("dark", "light"):
                page.emulate_media(color_scheme=theme)
                assert page.evaluate(FAINT_TEXT) == [], (address, theme)


@on_both_screens
def test_the_overview_leads_with_the_advice_and_to_the_plan(browse, mirror_home, connect, screen):
    ranked = bhi("rank")
    wanted = [
        f"{advice.title()}: {row['verdict'].replace('_', ' ')}"
        for advice in ("keep", "watch", "retire")
        for row in ranked
        if row["advice"] == advice
    ]
    with browse(connect(), viewport=screen) as page:
        page.goto("/")
        assert page.locator(".ranking .verdict").all_inner_texts() == wanted[:200]
        assert page.inner_text("main").partition("BHI")[2].startswith(" is the Benchmark Health Index")
        assert top(page, "#keep tbody a") < screen["height"]
        assert page.locator(".picker").bounding_box()["height"] < 80  # One line.
        page.locator("#sort-bhi").click()
        best = next(row["name"] for row in ranked if row["advice"] != "unjudged")
        expect(page.locator(".ranking tbody a").first).to_have_text(best)
        page.locator("#pages").get_by_role("link", name="Plan").click()
        expect(page.locator("#pages [aria-current]")).to_have_text("Plan")
        expect(page.locator(".summary")).to_contain_text(re.compile(r"^To last until \d{4}-"))


@on_both_screens
def test_a_benchmarks_page_answers_before_it_gives_evidence(browse, mirror_home, connect, screen):
    with browse(connect(), viewport=screen) as page:
        page.goto("/benchmarks/swe-bench-verified")
        expect(page.locator(".summary .verdict")).to_have_text("Retire: withdrawn")
        expect(page.locator("#outlook [role=status]")).to_contain_text("No: it is withdrawn by its makers.")
        parts = [".summary", "#outlook", "#notices", "#instead", ".figures", ".chart"]
        assert sorted(parts, key=lambda part: top(page, part)) == parts
        assert top(page, "#outlook [role=status]") < screen["height"]
        assert page.inner_text("main").partition("BHI")[0].endswith("Benchmark Health Index (")


def test_on_a_phone_the_fullest_benchmarks_are_short_and_every_score_is_within_reach(
    browse, mirror_home, connect
):
    fullest = sorted(bhi("rank"), key=lambda row: row["counted_models"])[-3:]
    with browse(connect(), viewport=SCREENS[1]) as page:
        for name in ("swe-bench-verified", *(row["benchmark"] for row in fullest)):
            page.goto(f"/benchmarks/{name}")
            assert page.evaluate("document.documentElement.scrollHeight") < 6000, name
        for section in ("#leaders", "#scores"):
            page.locator(f"{section} > summary").click()
            expect(page.locator(f"{section} tbody tr").last).to_be_visible()
        page.get_by_role("link", name="Next").click()
        expect(page.locator(".pager")).to_contain_text("101 to 200")
        expect(page.locator("#scores tbody tr").first).to_be_in_viewport()

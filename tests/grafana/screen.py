"""Chromium with Grafana's own components, built from `drawing/` on first use."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from playwright.sync_api import sync_playwright

from tests.support.servers import program

WIDTH = 1280
_SOURCES = Path(__file__).with_name("drawing")
_BUILT = Path(__file__).resolve().parents[2] / ".tools" / "drawing"
_ADDRESS = "http://127.0.0.1/"  # Never asked: the browser's requests are all answered here.
_PAGE = (
    '<!doctype html><link rel="stylesheet" href="bundle.css"><main></main><script src="bundle.js"></script>'
)
_FONTS = {"Inter-Regular.woff2": 400, "Inter-Medium.woff2": 500}


def _npm_when_changed(files, *arguments):
    stamp = _BUILT / f"{arguments[0]}.done"
    digest = sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        done = subprocess.run([program("npm", "npm"), *arguments], cwd=_BUILT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        stamp.write_text(digest)


def _build():
    with FileLock(_BUILT.with_suffix(".lock")):
        shutil.copytree(_SOURCES, _BUILT, dirs_exist_ok=True)
        _npm_when_changed(_SOURCES.glob("package*"), "ci")
        _npm_when_changed(_SOURCES.iterdir(), "run", "build")


def _answer(route):
    path, packages = route.request.url.removeprefix(_ADDRESS), _BUILT / "node_modules"
    if not path:
        return route.fulfill(body=_PAGE, content_type="text/html; charset=utf-8")
    if weight := _FONTS.get(Path(path).name):
        return route.fulfill(path=packages / f"@fontsource/inter/files/inter-latin-{weight}-normal.woff2")
    icon = packages / "@grafana/ui/dist" / path.replace("build/", "")
    return route.fulfill(path=icon if path.endswith(".svg") else _BUILT / path)


class Screen:
    def __init__(self, page):
        self._page, self._errors = page, []
        page.on("pageerror", lambda error: self._errors.append(error.stack))
        page.on("console", lambda said: said.type == "error" and self._errors.append(said.text))
        page.route("**", _answer)
        page.goto(_ADDRESS)

    def draw(self, panels, theme):
        """What each panel then holds. A panel comes with its `replies` and its `span` of time."""
        rows = max(panel["gridPos"]["y"] + panel["gridPos"]["h"] for panel in panels)
        self._page.set_viewport_size({"width": WIDTH, "height": 38 * rows + 24})
        self._errors.clear()
        try:
            return json.loads(self._page.evaluate("(given) => draw(...given)", [json.dumps(panels), theme]))
        finally:
            assert self._errors == []

    def save(self, file):
        self._page.screenshot(path=file)


@contextmanager
def screen():
    chromium = program("chromium", "chromium")
    _build()
    with sync_playwright() as playwright:
        # A scroll bar takes width from its table.
        browser = playwright.chromium.launch(
            executable_path=chromium, ignore_default_args=["--hide-scrollbars"]
        )
        yield Screen(browser.new_page())

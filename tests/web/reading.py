"""Reading pages."""

import json

from selectolax.lexbor import LexborHTMLParser

PAGES = [
    "/", "/compare", "/models", "/events", "/changes", "/sources", "/suites", "/suites/relate",
    "/suites/predict", "/suites/replace", "/suites/novelty", "/validity", "/items", "/items/coverage",
    "/items/agreement", "/items/leaders", "/items/audit", "/plan", "/review", "/runs",
    "/rising", "/rising/reported", "/announcements",
]  # fmt: skip
NEED_A_PARAMETER = [
    "/api/v1/items/agreement", "/api/v1/items/audit", "/api/v1/items/coverage", "/api/v1/items/search",
    "/api/v1/suites/novelty", "/api/v1/suites/predict",
]  # fmt: skip


def page(client, address, status=200):
    reply = client.get(address)
    assert reply.status_code == status, address
    return LexborHTMLParser(reply.text)


def texts(node, selector):
    return [" ".join(one.text().split()) for one in node.css(selector)]


def traces(node, place=0):
    figure = json.loads(node.css(".chart")[place].attributes["data-figure"])
    return {trace["name"]: trace for trace in figure["data"]}


def drawn(in_browser):
    """Waits for the page's charts, and counts them."""
    in_browser.wait_for_load_state()
    charts = in_browser.locator(".chart").all()
    for chart in charts:
        chart.locator(".scatterlayer .trace").first.wait_for(state="attached")
    return len(charts)

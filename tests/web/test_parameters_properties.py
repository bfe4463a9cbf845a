"""Valid parameters select the right rows. Any others get an answer or a refusal."""

import csv
import re
from datetime import date
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from monitor.surfaces.errors import Problem
from tests.support.product import HEALTHY, NEARING, SATURATED, board
from tests.web.reading import NEED_A_PARAMETER, PAGES, texts

VALUES = st.text(max_size=12) | st.sampled_from(
    [
        "", " ", "\0", "\r\n", "%", "..", "/", "(", "-1", "0", "1", "1e999", "9" * 30, "true", "all", "csv",
        "quill", "sprout", "lumen-3", "math", "quill=2", "1900-01-01", "2025-03-01", "2999-12-31",
        "2025-03-01T23:00:00-23:00",
    ]
)  # fmt: skip
BOARDS = {"Quill": HEALTHY, "Ledger": NEARING, "Abacus": SATURATED}
KNOWN = {"benchmark": ("quill", "sprout"), "model": ("lumen-3",)}
MAY_BE_BLANK = {"/api/v1/scores": ("benchmark", "model", "source"), "/api/v1/changes": ("benchmark",)}
SHAPES = {
    "integer": r"[-+]?[\d_.]+",
    "number": r"[-+\d_.eE]+",
    "boolean": "(?i)true|false|[01tfyn]|yes|no|on|off",
    "date": r"\d{4}.+",
    "date-time": r"\d{4}.+",
}
one_store = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])


def get(client, path, **query):
    return client.get(f"/api/v1/{path}", params=query).raise_for_status()


@pytest.mark.slow
@one_store
@given(
    name=st.sampled_from(sorted(BOARDS)),
    spell=st.sampled_from([str, str.upper, str.lower]),
    day=st.dates(date(2025, 1, 6), date(2025, 7, 1)),
)
def test_a_past_day_gives_the_best_score_released_by_then_in_the_api_and_the_page(client, name, spell, day):
    released = [row for row in board(name, BOARDS[name]) if row["released"] <= day]
    best = released[-1]
    shown = get(client, f"benchmarks/{spell(name)}", as_of=str(day)).json()
    assert (shown["name"], shown["date"]) == (name, str(day))
    assert (shown["leader"], shown["frontier"]) == (best["model"], best["score"])
    page = client.get(f"/benchmarks/{spell(name)}", params={"as_of": str(day)}).raise_for_status()
    assert set(re.findall(r"lumen-\d+", page.text)) == {row["model"] for row in released}


@pytest.mark.slow
@one_store
@given(name=st.sampled_from(["Ledger", "Abacus"]), limit=st.integers(1, 14), offset=st.integers(0, 14))
def test_a_page_of_scores_is_that_slice_of_the_imported_rows_in_json_and_csv(client, name, limit, offset):
    expected = [(row["model"], row["score"]) for row in reversed(board(name, BOARDS[name]))]
    query = {"benchmark": name, "limit": limit, "offset": offset}
    reply = get(client, "scores", **query)
    assert reply.headers["X-Total-Count"] == str(len(expected))
    for rows in (reply.json(), csv.DictReader(get(client, "scores", format="csv", **query).iter_lines())):
        assert [(row["model"], float(row["score"])) for row in rows] == expected[offset : offset + limit]


@one_store
@given(sort=st.sampled_from(["name", "frontier", "progress"]), order=st.sampled_from(["asc", "desc"]))
def test_a_domain_sorted_either_way_lists_its_benchmarks_in_that_order(client, sort, order):
    ascending = ["Abacus", "Ledger"] if sort == "name" else ["Ledger", "Abacus"]
    rows = get(client, "benchmarks", domain="math", sort=sort, order=order).json()
    assert [row["name"] for row in rows] == (ascending if order == "asc" else ascending[::-1])


def fits(schema, text):
    """False if the published schema rules the value out. Free text is for the question to judge."""
    kind = schema.get("format", schema["type"])
    if "enum" in schema:
        return text in schema["enum"]
    return bool(re.fullmatch(SHAPES[kind], text.strip()) if kind in SHAPES else text.strip())


def status_without_a_query(route, name):
    if not name.strip() or "\0" in name:
        return 422
    if any(f"{{{kind}}}" in route and name not in names for kind, names in KNOWN.items()):
        return 404
    return 422 if route in NEED_A_PARAMETER else 200


@pytest.mark.slow
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_parameters_give_an_answer_or_a_refusal_that_names_one_in_the_api_and_the_pages(client, data):
    routes = {path: item["get"] for path, item in client.app.openapi()["paths"].items() if "/api/" in path}
    route = data.draw(st.sampled_from(sorted(routes)))
    taken = {one["name"]: one["schema"] for one in routes[route]["parameters"] if one["in"] == "query"}
    query = data.draw(st.lists(st.tuples(st.sampled_from([*taken, "page"]), VALUES), max_size=2))
    # No route matches a path with a line break.
    names = st.sampled_from(["quill", "lumen-3"]) | VALUES.filter(lambda text: "\n" not in text)
    name = data.draw(names) if "{" in route else "quill"
    quoted = quote(name, safe="").replace(".", "%2E")  # A client would resolve `..` before sending it.
    path = route.format(benchmark=quoted, model=quoted)
    unfit = {key for key, text in dict(query).items() if key not in taken or not fits(taken[key], text)}
    unfit -= {
        key for key in ("domain", *MAY_BE_BLANK.get(route, ())) if key in taken and dict(query).get(key) == ""
    }

    reply = client.get(path, params=query)
    if unfit:
        assert reply.status_code == 422
    elif not query:
        assert reply.status_code == status_without_a_query(route, name)
    if reply.status_code != 200:
        problem = Problem(**reply.json())
        is_unknown = bool(
            re.match(r"(\w+: )?(No .* ['\"]|There is no |.* is not in the domain)", problem.detail)
        )
        assert reply.status_code == problem.status == (404 if is_unknown else 422), problem
        if status_without_a_query(route, name) == 200:
            assert problem.parameter in dict(query) or f"{{{problem.parameter}}}" in route, problem

    address = path.removeprefix("/api/v1").removesuffix("/select").removesuffix("/search")
    address = "/" if address == "/benchmarks" else address
    shown, plain = client.get(address, params=query), client.get(address)
    if address in PAGES:
        assert plain.status_code == 200
    elif route.endswith("}"):
        assert plain.status_code == status_without_a_query(route, name)
    else:
        assert plain.status_code == (422 if "\0" in name else 404)  # A benchmark's page takes the whole path.
    # A page passes over empty fields and the parameters of other pages, but refuses nothing more.
    if reply.status_code == 200 or not any(text.strip() for _, text in query):
        assert shown.status_code == plain.status_code
    elif shown.status_code != plain.status_code:
        assert shown.is_client_error
        assert texts(LexborHTMLParser(shown.text), "[role=alert]")

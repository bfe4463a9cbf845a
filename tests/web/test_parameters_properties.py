"""Valid parameters select the right rows. Any others get an answer or a refusal."""

import csv
import re
from datetime import date
from urllib.parse import quote

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from monitor.surfaces.errors import Problem
from tests.support.product import HEALTHY, NEARING, SATURATED, board

VALUES = st.text(max_size=12) | st.sampled_from(
    [
        "", " ", "\0", "\r\n", "%", "..", "/", "(", "-1", "0", "1", "1e999", "9" * 30, "true", "all", "csv",
        "quill", "sprout", "lumen-3", "math", "quill=2", "1900-01-01", "2025-03-01", "2999-12-31",
        "2025-03-01T23:00:00-23:00",
    ]
)  # fmt: skip
BOARDS = {"Quill": HEALTHY, "Ledger": NEARING, "Abacus": SATURATED}
one_store = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])


def get(client, path, **query):
    return client.get(f"/api/v1/{path}", params=query).raise_for_status()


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


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_parameters_give_an_answer_or_a_refusal_in_the_api_and_the_pages(client, data):
    routes = {path: item["get"] for path, item in client.app.openapi()["paths"].items() if "/api/" in path}
    path = data.draw(st.sampled_from(sorted(routes)))
    names = [one["name"] for one in routes[path].get("parameters", ()) if one["in"] == "query"]
    query = data.draw(st.lists(st.tuples(st.sampled_from([*names, "page"]), VALUES), max_size=2))
    name = quote(data.draw(st.sampled_from(["quill", "lumen-3"]) | VALUES), safe="")
    path = path.format(benchmark=name, model=name)

    reply = client.get(path, params=query)
    assert reply.status_code in (200, 404, 422)
    if reply.status_code != 200 and "/api/" in reply.url.path:
        assert Problem(**reply.json()).detail
    page = path.removeprefix("/api/v1").removesuffix("/select").removesuffix("/search")
    assert client.get("/" if page == "/benchmarks" else page, params=query).status_code in (200, 404, 422)

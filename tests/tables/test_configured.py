import json
import re
import tomllib

import pytest

from collectors.fetch import Fetcher
from collectors.rows import SourceError, Tier, Unit
from collectors.source import Visit
from collectors.tables.configured import configured_source
from monitor.catalog import BenchmarkCatalog

MAPPED = {"columns": {"model": "Entrant", "score": "Pass rate"}, "benchmark": "Quiz", "scale": "percent"}


def collect(options, state=None):
    return configured_source("board", options).collect(Visit(Fetcher(), options, state or {}))


def collect_reply(site, body, options):
    site.routes["/board"] = body.encode()
    return collect({"url": f"{site.url}/board", **options})


def test_mapped_columns_win_over_those_with_our_names(site):
    body = "Our board\nEntrant,model,Pass rate,score,date,tier\nalpha,x,82,1,?!,own\ntiny,y,0.9,2,?!,own"
    batch = collect_reply(site, body, {**MAPPED, "every_hours": 6, "enabled": True})
    assert [(r.model, r.benchmark, r.value, r.unit, r.tier) for r in batch.rows] == [
        ("alpha", "Quiz", 82, Unit.PERCENT, Tier.REPORTED),
        ("tiny", "Quiz", 0.9, Unit.PERCENT, Tier.REPORTED),
    ]
    assert batch.rejects == []


def test_an_address_with_our_headings_needs_no_mapping(site):
    batch = collect_reply(site, "model,Quiz,Exam\nalpha,0.5,0.25", {"tier": "independent"})
    assert [(row.benchmark, row.tier) for row in batch.rows] == [
        ("Quiz", "independent"),
        ("Exam", "independent"),
    ]


def test_nested_json_is_reached_by_dotted_paths(site):
    body = json.dumps({"data": {"runs": [{"model": {"name": "alpha"}, "v1.0": [{"acc": 0.5}]}]}})
    options = {
        "rows": "data.runs",
        "benchmark": "Q",
        "columns": {"model": "model.name", "score": "v1.0.0.acc"},
    }
    assert [(row.model, row.value) for row in collect_reply(site, body, options).rows] == [("alpha", 0.5)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("Entrant,Pass rate\nalpha,\nbeta,", "no valid score"),
        ("Entrant,Pass rate\n,\n,", "no rows"),
        ("Entrant,score\nalpha,82", "no 'Pass rate' column .*'score'"),
        ('[{"Entrant": "alpha", "acc": 82}]', "no 'Pass rate' column .*'acc'"),
        ("[]", "empty"),
    ],
)
def test_an_emptied_or_reshaped_reply_fails(site, body, cause):
    with pytest.raises(SourceError, match=cause):
        collect_reply(site, body, MAPPED)


def test_headers_take_their_secrets_from_the_environment(site, monkeypatch):
    options = {**MAPPED, "headers": {"Authorization": "Bearer ${BOARD_KEY}"}}
    with pytest.raises(SourceError, match="BOARD_KEY"):
        collect_reply(site, "Entrant,Pass rate\nalpha,82", options)
    monkeypatch.setenv("BOARD_KEY", "invented")
    collect_reply(site, "Entrant,Pass rate\nalpha,82", options)
    assert [request.headers["Authorization"] for request in site.requests] == ["Bearer invented"]


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({}, "either url or folder"),
        ({"url": "board.csv"}, "url"),
        ({"folder": "runs", "scale": "percentage"}, "scale"),
        ({"folder": "runs", "colums": {}}, "colums: unknown key"),
        ({"folder": "runs", "rows": "data"}, "rows"),
        ({"url": "https://board.example/", "columns": {"points": "x"}}, "columns: 'points'"),
    ],
)
def test_a_mistake_in_the_options_names_its_key(options, key):
    with pytest.raises(SourceError, match=rf"\[sources\.board\].*{key}"):
        configured_source("board", options)


def test_a_watched_folder_reads_each_change_once(tmp_path):
    options = {"folder": str(tmp_path)}
    (tmp_path / "a.csv").write_text("model,Quiz,tier\nalpha,0.5,independent\n")  # No file makes it public.
    (tmp_path / "config.json").write_text("{}")
    first = collect(options)
    assert [(row.document, row.tier) for row in first.rows] == [("a.csv", Tier.OWN)]
    (tmp_path / "b.csv").write_text("model,Quiz\nbeta,0.6\n")
    second = collect(options, first.state)
    assert [document.url for document in second.documents] == ["b.csv"]
    assert collect(options, second.state).documents == []


@pytest.mark.parametrize("half", ["", "mod", "model,benchmark,score\nalpha,Q,0.5\nbeta,Q", '[{"model": "al'])
def test_a_half_written_file_is_unread_until_it_is_whole(tmp_path, half):
    options, whole = {"folder": str(tmp_path)}, "model,benchmark,score\nalpha,Q,0.5\nbeta,Q,0.6\n"
    (tmp_path / "a.csv").write_text(whole)
    state = collect(options).state
    (tmp_path / "a.csv").write_text(half)
    batch = collect(options, state)
    assert (batch.rows, [bool(document.unread) for document in batch.documents]) == ([], [True])
    (tmp_path / "a.csv").write_text(whole + "gamma,Q,0.7\n")
    assert len(collect(options, batch.state).rows) == 3


def test_a_missing_folder_fails(tmp_path):
    with pytest.raises(SourceError, match="not a folder"):
        collect({"folder": str(tmp_path / "gone")})


def test_an_unclear_column_is_read_with_the_key_that_its_message_gives(site):
    body = "model,Quiz,Open Refunds\nalpha,82.5,70\nbeta,61.5,55"
    [asked] = collect_reply(site, body, {}).rejects
    given = tomllib.loads(re.search("`(.*)` in bhi.toml", asked.reason)[1])
    for reply in (body, json.dumps([{"model": "alpha", "Quiz": 82.5, "Open Refunds": 70}])):
        assert {row.benchmark for row in collect_reply(site, reply, given).rows} == {"Quiz", "Open Refunds"}


def test_a_folder_asks_about_a_column_until_the_catalogue_has_it(tmp_path):
    options = {"folder": str(tmp_path)}
    (tmp_path / "a.csv").write_text("model,Quiz,Telling Time\nalpha,82.5,70.5\n")
    again = collect(options, collect(options).state)
    [asked] = again.rejects
    given = tomllib.loads(re.search("`(.*)` in bhi.toml", asked.reason)[1])
    visit = Visit(Fetcher(), options, again.state, BenchmarkCatalog(given["benchmarks"]))
    assert [row.benchmark for row in configured_source("board", options).collect(visit).rows] == [
        "Quiz",
        "Telling Time",
    ]

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from collectors.reports import discovery
from collectors.rows import Batch, Unit
from collectors.source import Source
from monitor.ingest import sources
from tests.operations.watching import dump, only_configured
from tests.support.product import HEALTHY, as_csv, bhi, board, run_bhi, write_settings


def health():
    """What says how the source is doing, and where it resumes."""
    of_scores = ("scores", "last_change", "last_new_model")
    return [{k: v for k, v in row.items() if k not in of_scores} for row in dump()["source"]]


def current():
    return sorted((row["model"], row["value"]) for row in dump()["observation"] if not row["seen_until"])


@pytest.mark.slow
def test_a_mended_mapping_reads_the_reply_that_failed_with_no_fetch(either_database, board_only):
    board_only.show(as_csv(board("quiz", HEALTHY)).replace(b"score", b"hits"))
    assert run_bhi("collect").code == 1
    before = health()
    write_settings(board_only.settings(only_configured()).replace('= "score"', '= "hits"'))
    assert bhi("collect", "--from-kept")[0]["added"] == 12
    assert bhi("rank")[0]["frontier"] == 0.54
    assert board_only.fetches() == 1
    assert health() == before


def test_with_nothing_kept_it_is_skipped(board_only):
    assert bhi("collect", "--from-kept")[0]["outcome"] == "skipped"
    assert board_only.fetches() == 0


def test_a_file_that_the_source_withdrew_does_not_come_back(board_only, site, monkeypatch):
    def collect(visit):
        batch = Batch()
        for name in "abcd":
            if reply := visit.fetcher.get_optional(f"https://files.example/{name}"):
                batch.add(name, model=name, benchmark="quiz", value=float(reply.body), unit=Unit.FRACTION)
        return batch

    write_settings("")
    monkeypatch.setattr(
        sources, "available_sources", lambda: {"f": Source(name="f", title="", collect=collect)}
    )
    site.routes |= {f"/files.example/{name}": b"0.5" for name in "abcd"}
    bhi("collect")
    del site.routes["/files.example/d"]
    assert bhi("collect")[0]["removed"] == 1
    assert bhi("collect", "--from-kept")[0]["outcome"] == "unchanged"
    assert len(current()) == 3


@pytest.mark.slow
def test_documents_are_all_read_again_and_keep_their_rows_and_resume_state(board_only, site, monkeypatch):
    pages = [f"https://lab.example/{number}.md" for number in range(3)]
    for number in range(3):
        site.routes[f"/lab.example/{number}.md"] = (
            f"| Model | MMLU | GSM8K |\n|-|-|-|\n| Orion-{number + 1}B | 7{number}.5 | 60.5 |\n".encode()
        )
    site.routes["/lab.example/feed"] = (
        b'<rss version="2.0"><channel><item><link>https://lab.example/post.md</link></item></channel></rss>'
    )
    site.routes["/lab.example/post.md"] = b"| Model | MMLU | GSM8K |\n|-|-|-|\n| Vega-9B | 80.5 | 50.5 |\n"
    urls = json.dumps([*pages, "https://lab.example/feed"])
    write_settings(f"[sources.pages]\nenabled = true\nmax_documents = 1\nurls = {urls}")
    for _ in range(4):
        bhi("collect", "pages")
    before, scores, fetches = health(), current(), len(site.requests)
    assert len(scores) == 8
    assert len(before[0]["resume"]["seen"]) == 4

    def mended(*arguments, extract=discovery.extract, **options):
        batch = extract(*arguments, **options)
        return replace(batch, rows=[replace(row, value=row.value + 1) for row in batch.rows])

    monkeypatch.setattr(discovery, "extract", mended)
    run = bhi("collect", "pages", "--from-kept")[0]
    assert (run["corrected"], run["removed"]) == (6, 0)
    # A post that a feed links to is not kept, so its rows stay as they were.
    assert current() == [(model, value + (model != "Vega-9B")) for model, value in scores]
    assert (health(), len(site.requests)) == (before, fetches)


@pytest.mark.slow
def test_replies_are_kept_once_and_for_the_days_set_but_the_newest_always(either_database, board_only):
    write_settings("keep_replies_days = 30\n" + board_only.settings(only_configured()))
    kept = []
    for day, size in ((0, 5), (1, 5), (10, 6), (35, 7), (400, None)):
        board_only.show(board("quiz", HEALTHY[:size]) if size else (403, {}, b""))
        with time_machine.travel(datetime(2026, 1, 1, tzinfo=UTC) + timedelta(day)):
            run_bhi("collect")
        kept.append(len(dump()["reply_body"]))
    assert kept == [1, 1, 2, 2, 1]
    assert bhi("collect", "--from-kept")[0]["rows"] == 7

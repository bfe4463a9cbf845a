import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collectors.fetch import Fetcher, Reply
from collectors.registry import REPORT_SOURCES
from collectors.reports.extract import extract
from collectors.reports.metadata import eval_results_table
from collectors.reports.models import Subject
from collectors.reports.pdf import read_pdf
from collectors.reports.scores import score_report
from collectors.reports.tables import Report
from collectors.rows import Exclusion, SourceError
from collectors.source import Visit
from tests.reports.samples import CATALOG, pdf, table

WORDS = [
    *(
        "",
        "-",
        "Model",
        "Shots",
        "Params",
        "MMLU",
        "AIME 24/25",
        "(pass@1 / cons@8)",
        "Orion-7B",
        "GPT-4o",
        "Base",
    ),
    *(
        "8B",
        "5",
        "0.5",
        "71.5",
        "2029",
        "1 / 2",
        "5.0 (9.0)",
        "*",
        "(",
        "Avg.",
        "Table 1: x",
        "1.5<br>2.5",
        "a<br>b",
    ),
]
cells = st.sampled_from(WORDS) | st.text(max_size=6)
grids = st.lists(st.lists(cells, min_size=1, max_size=5), min_size=1, max_size=6)
KEYS = [
    *("id", "sha", "tags", "name", "tree", "path", "content", "pushed_at"),
    *("dataset", "task_id", "value", "results", "metrics"),
]
documents = st.recursive(
    st.none() | st.floats() | st.sampled_from(["acme/x", "README.md", "eval-results", "mmlu"]) | cells,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


def assert_sound(read):
    with contextlib.suppress(SourceError):
        batch = read()
        assert all(bool(row.note) == (row.exclusion is Exclusion.REVIEW) for row in batch.rows)
        assert {row.document for row in batch.rows} <= {document.url for document in batch.documents}


@given(st.binary(max_size=200) | st.text().map(str.encode), st.sampled_from(["a.md", "a.html", "a"]))
def test_any_bytes_give_rows_or_a_source_error(data, name):
    assert_sound(lambda: extract(data, name))


@pytest.mark.slow
@settings(max_examples=200)
@given(grids, st.randoms())
def test_any_table_gives_rows_or_a_source_error(grid, chance):
    spans = ("", "", "", " colspan=2", " rowspan=2", " colspan=0")
    page = "".join("<tr>" + "".join(f"<td{chance.choice(spans)}>{cell}" for cell in row) for row in grid)
    assert_sound(lambda: extract(f"<h2>Results</h2><table>{page}".encode(), "a.html"))
    assert_sound(lambda: extract(table(*map(" | ".join, grid)).encode(), "a.md"))


@pytest.mark.slow
@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=5), max_size=7), st.randoms())
def test_any_placing_of_words_gives_rows_or_a_source_error(grid, chance):
    page = [
        (50 + 70 * column + chance.choice([0, 0, 30]), 100 + 13 * row + chance.choice([0, 0, 0, 6]), text)
        for row, texts in enumerate(grid)
        for column, text in enumerate(texts)
    ]
    assert_sound(lambda: score_report(read_pdf(pdf(page)), "a.pdf", Subject(), CATALOG))


@given(documents)
def test_any_metadata_gives_rows_or_a_source_error(value):
    text = json.dumps(value)
    assert_sound(lambda: extract(f"---\nmodel-index: {text}\n---\n".encode(), "a.md"))
    assert_sound(
        lambda: score_report(Report(tables=[eval_results_table(text.encode(), "x")]), "a", Subject(), CATALOG)
    )


@given(
    documents.map(lambda value: json.dumps(value).encode())
    | st.text().map(lambda text: f"<feed>{text}".encode())
)
def test_any_reply_gives_a_batch_or_a_source_error(body):
    visit = Visit(
        Fetcher.replaying(lambda url: Reply(url, body)), {"labs": ["acme"], "urls": ["https://a.example"]}
    )
    for source in REPORT_SOURCES:
        assert_sound(lambda source=source: source.collect(visit))

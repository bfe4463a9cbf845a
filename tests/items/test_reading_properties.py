"""Questions and results come back as they were written. Anything else gives sound items or an error."""

import contextlib
import gzip
import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collectors.rows import SourceError
from collectors.tables.questions import read_bytes
from tests.items.conftest import scores_in
from tests.support.product import as_csv

KEYS = (
    "id",
    "text",
    "input",
    "choices",
    "model",
    "correct",
    "context",
    "content",
    "role",
    "value",
    "acc",
    "metrics",
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=6,
)
RECORDS = st.dictionaries(st.sampled_from([*KEYS, "scores", "arguments", "metadata"]), VALUES, max_size=6)
PRINTED = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(' ,;"\n'), max_size=12)
# For each id: a question, and whether each attempt at it was right.
ANSWERED = st.dictionaries(
    st.integers(0, 999),
    st.tuples(PRINTED.map("Is {} so?".format), st.lists(st.booleans(), min_size=1, max_size=3)),
    min_size=1,
    max_size=5,
)


def json_lines(records):
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records).encode()


def as_cell(text):
    """A table's cells have composed letters, and single spaces unless they have several lines."""
    return unicodedata.normalize("NFC", text.rstrip() if "\n" in text else " ".join(text.split()))


def attempts(answered):
    return [(id, text, right) for id, (text, outcomes) in answered.items() for right in outcomes]


def assert_read_back(data, name, answered, prefix=""):
    reading = read_bytes(data, Path("lab__alpha", name))
    texts = {f"{prefix}{id}": text for id, (text, _) in answered.items()}
    rates = {f"{prefix}{id}": sum(outcomes) / len(outcomes) for id, (_, outcomes) in answered.items()}
    assert reading.rejects == []
    assert {item.item_id: item.text for item in reading.items} == texts
    assert scores_in(reading) == {"quiz": {"lab/alpha": pytest.approx(rates)}}


WRITERS = {
    "quiz.csv": as_csv,
    "quiz.json": lambda records: json.dumps(records).encode(),
    "quiz.jsonl": json_lines,
    "quiz.jsonl.gz": lambda records: gzip.compress(json_lines(records)),
}


@given(ANSWERED, st.sampled_from(sorted(WRITERS)))
def test_a_table_gives_back_its_questions_and_pass_rates(answered, name):
    records = [
        {"id": id, "text": text, "model": "lab/alpha", "correct": right}
        for id, text, right in attempts(answered)
    ]
    if name == "quiz.csv":
        answered = {id: (as_cell(text), outcomes) for id, (text, outcomes) in answered.items()}
    assert_read_back(WRITERS[name](records), name, answered)


@given(ANSWERED)
def test_harness_samples_give_back_their_questions_and_results(answered):
    once = {id: (text, outcomes[:1]) for id, (text, outcomes) in answered.items()}
    samples = [
        {"doc_id": id, "doc": {"question": text}, "metrics": ["acc"], "acc": float(right)}
        for id, text, right in attempts(once)
    ]
    assert_read_back(json_lines(samples), "samples_quiz_2026-01-02T03-04-05.678.jsonl", once, "quiz/")


@given(ANSWERED)
def test_an_inspect_log_gives_back_its_questions_and_pass_rates(answered):
    samples = [
        {"id": id, "input": text, "scores": {"match": {"value": "C" if right else "I"}}}
        for id, text, right in attempts(answered)
    ]
    log = {"eval": {"task": "quiz", "model": "lab/alpha"}, "samples": samples}
    assert_read_back(json.dumps(log).encode(), "log.json", answered, "quiz/")


def check(data, name="quiz"):
    with contextlib.suppress(SourceError):
        reading = read_bytes(data, Path("lab__alpha", name))
        assert all(item.item_id and item.text.strip() and item.content.encode() for item in reading.items)
        for models in scores_in(reading).values():
            assert all(0 <= score <= 1 for scores in models.values() for score in scores.values())


@given(
    st.sampled_from([b"", b"{", b"\x1f\x8b", b"PK\x03\x04", b"text\n", b"id,text,model,correct\n"]),
    st.binary(),
)
def test_any_bytes_give_items_or_an_error(start, rest):
    check(start + rest)


@pytest.mark.slow
@given(st.lists(RECORDS, max_size=4))
def test_any_records_give_items_or_an_error(records):
    check("\n".join(map(json.dumps, records)).encode(), "quiz.jsonl")


@given(st.lists(st.tuples(RECORDS, RECORDS), max_size=3))
def test_any_harness_samples_give_items_or_an_error(samples):
    check("\n".join(json.dumps({**rest, "doc_id": 0, "doc": doc}) for doc, rest in samples).encode())


@given(st.lists(RECORDS, max_size=3))
def test_any_inspect_samples_give_items_or_an_error(samples):
    samples = [{"id": 1, "input": "Why?", **sample} for sample in samples]
    check(json.dumps({"eval": {"task": "t", "model": "m"}, "samples": samples}).encode())

import copy
import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collectors.rows import SourceError
from collectors.tables.scores import read_bytes
from collectors.text import decode, parse_date
from tests.tables.test_evaluation_logs import QUIZ, archive, harness, inspect_log, record
from tests.tables.test_tools import MTEB, lighteval, olmes_line

WORDS = st.sampled_from(
    [
        *("model", "benchmark", "score", "released", "unit", "stderr", "Q", "", '"', "%", "columns", "data"),
        *(
            "step",
            "params",
            "metric",
            "Name",
            "State",
            "Runtime",
            "a - mmlu",
            "a - mmlu__MIN",
            "acc",
            "#REF!",
        ),
        *("0.5", "85%", "1,5", "1.234", "01/02/2024", "45000", "1e999", "0001-01-01T01:00+09:00"),
    ]
) | st.text(max_size=6)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
DOCUMENTS = [
    harness(QUIZ, group_subtasks={"quiz": ["quiz_arts"]}, date=1.7e9),
    inspect_log(),
    lighteval({f"musr:{part}|0": {"acc": 0.5, "acc_stderr": 0.1} for part in "abc"}, dtype="4bit"),
    [olmes_line("exam:mc::olmes", 0.3, primary_score_macro=0.3), olmes_line("exam_law:mc", 0.2, limit=9)],
    {"dataset_name": "Q", "model_name": "alpha", "metrics": [{"name": "acc", "num": 50, "score": 0.5}]},
    {
        "config": {"description": "Q"},
        "results": {"prompts": [{"provider": "a:b", "metrics": {"testPassCount": 3}}]},
    },
    MTEB,
    record(("Score", "Quiz", 0.5), ("Math", "Quiz", 0.5)),
    [{"model": "alpha", "benchmark": "Q", "score": 0.5, "released": "2025-01-01"}],
    {"columns": ["model", "Q"], "data": [["alpha", 0.5]]},
]


def gives_rows_or_a_message(data):
    try:
        return bool(read_bytes(data).rows)
    except SourceError as error:
        return bool(str(error))


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_content_gives_rows_or_a_message(data):
    assert gives_rows_or_a_message(data)


@settings(max_examples=200)
@given(st.lists(st.lists(WORDS, max_size=5), max_size=5), st.sampled_from(",;\t"))
def test_any_table_gives_rows_or_a_message(lines, delimiter):
    assert gives_rows_or_a_message(("model" + delimiter + "\n".join(map(delimiter.join, lines))).encode())


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(DOCUMENTS), st.lists(st.integers(0, 20), min_size=1, max_size=6), JSON)
def test_results_with_any_field_replaced_give_rows_or_a_message(original, steps, value):
    inner = document = copy.deepcopy(original)
    for step in steps:
        if isinstance(inner, dict | list) and inner:
            holder, key = (
                inner,
                list(inner if isinstance(inner, dict) else range(len(inner)))[step % len(inner)],
            )
            inner = holder[key]
    holder[key] = value
    assert gives_rows_or_a_message(json.dumps(document).encode())


@given(st.integers(0, 10_000), st.integers(0, 255))
def test_a_damaged_archive_gives_rows_or_a_message(place, byte):
    data = bytearray(archive("header.json", inspect_log()))
    data[place % len(data)] = byte
    assert gives_rows_or_a_message(bytes(data))


@given(
    st.dictionaries(st.from_regex(r'x[a-z,;|"é]{1,8}', fullmatch=True), st.floats(0, 1), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_what_a_csv_writer_saves_is_read_back(scores, delimiter, encoding):
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows([("model", "Quiz"), *scores.items()])
    assert {row.model: row.value for row in read_bytes(saved.getvalue().encode(encoding)).rows} == scores


@given(st.binary(), st.dates())
def test_any_bytes_decode_and_any_day_is_read_back(data, day):
    assert isinstance(decode(data), str)
    assert parse_date(day.isoformat()) == day

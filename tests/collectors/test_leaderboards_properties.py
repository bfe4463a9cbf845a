"""Whatever a source sends, a collector gives storable rows or a SourceError."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collectors.rows import SourceError
from collectors.unpack import load_json, load_yaml, tar_members, zip_members
from tests.collectors.samples import SAMPLES, collect, tarred, zipped

ODD = st.sampled_from([None, True, 0, -1, 10**400, 1e308, float("nan"), "", "N/A", "\0", "\ud800", "x" * 400])
VALUES = st.recursive(
    ODD | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=3,
)
CELLS = st.sampled_from(["", '"', "\0", "nan", "1e999", "-1", "0", "a,b", "\n", "x" * 400]) | st.text(
    max_size=6
)


def mutated(draw, content):
    """The content with one value, cell or run of bytes replaced."""
    if isinstance(content, bytes):
        at = draw(st.integers(0, len(content) - 1))
        return content[:at] + draw(st.binary(max_size=4)) + content[at + draw(st.integers(0, 4)) :]
    if isinstance(content, str) and "\n" in content:
        cells = content.split(",")
        cells[draw(st.integers(0, len(cells) - 1))] = draw(CELLS)
        return ",".join(cells)
    if content and isinstance(content, dict | list) and draw(st.integers(0, 9)) < 9:
        copy = content.copy()
        key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
        copy[key] = mutated(draw, copy[key])
        return copy
    value = draw(VALUES)
    return [value] if isinstance(value, str) and isinstance(content, dict | list) else value


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_a_reply_with_any_value_in_any_place_gives_rows_or_an_error(name, data):
    replies = SAMPLES[name][1]
    url = data.draw(st.sampled_from(list(replies)))
    try:
        batch = collect(name, {**replies, url: mutated(data.draw, replies[url])})
    except SourceError:
        return
    assert batch.rows
    for row in batch.rows:
        assert b"\0" not in (row.model + row.benchmark + row.setting + row.url + row.run).encode()


@pytest.mark.parametrize(
    ("load", "sample"),
    [
        (load_json, b'{"a": [1, 2.5, "x", null], "b": {"c": true}}'),
        (load_yaml, b"- a: &x [1, 2025-01-02]\n  b: *x\n  c: !!int 5\n  <<: {d: !!timestamp 2025-01-02}\n"),
        (lambda data: zip_members(data, bool), zipped({"a.csv": "a,b\n1,2\n"})),
        (lambda data: tar_members(data, bool), tarred({"a.json": "{}"})),
    ],
    ids=["json", "yaml", "zip", "tar"],
)
@settings(max_examples=150)
@given(data=st.data())
def test_damaged_bytes_are_loaded_or_refused(load, sample, data):
    assert load(sample)
    with contextlib.suppress(SourceError):
        load(mutated(data.draw, sample))

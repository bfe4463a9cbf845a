"""Output on the released stores. After an intended change: `BHITEST_REGENERATE=1 pytest tests/released`."""

import os
from pathlib import Path

import pytest

from tests.released.outputs import GOLDEN, field_of, is_text, lines_of, output_of


@pytest.mark.parametrize(("schema", "name"), [(schema, name) for schema in GOLDEN for name in GOLDEN[schema]])
def test_the_output_is_as_recorded_but_for_added_fields(opened, schema, name):
    file = Path(__file__).parent / "golden" / f"{name}.txt"
    with opened(schema):
        lines = lines_of(name, output_of(GOLDEN[schema][name], is_text(name)))
    if file.exists() and not is_text(name):
        recorded_fields = set(map(field_of, file.read_text().splitlines()))
        lines = [line for line in lines if field_of(line) in recorded_fields]
    if os.environ.get("BHITEST_REGENERATE"):
        file.write_text("".join(f"{line}\n" for line in lines))
    recorded = file.read_text().splitlines()
    assert [line for line in lines if line not in recorded] == [one for one in recorded if one not in lines]
    assert lines == recorded if is_text(name) else _order_of_rows(lines) == _order_of_rows(recorded)
    assert recorded


def _order_of_rows(lines):
    """For each field, its rows in order. The order of the fields is free."""
    return sorted(lines, key=field_of)

"""Reading files as the commands do, with the shipped catalogue."""

import json

from collectors.rows import FULL_MARKS
from collectors.tables.options import ReadOptions
from collectors.tables.scores import read_bytes


def read_text(text, name="", **options):
    return read_bytes(text.encode(), name, ReadOptions(**options))


def read_json(document, name="", **options):
    return read_text(json.dumps(document), name, **options)


def counted(batch):
    """Each counted score as a fraction, by model and benchmark."""
    scores = [
        ((row.model, row.benchmark), round(row.value / FULL_MARKS.get(row.unit, 1), 4))
        for row in batch.rows
        if not row.exclusion
    ]
    assert len(dict(scores)) == len(scores), "a cell has several counted scores"
    return dict(scores)

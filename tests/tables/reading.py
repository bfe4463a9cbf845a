"""Reading files as the commands do, with the shipped catalogue."""

import json
from dataclasses import replace

from collectors.rows import FULL_MARKS
from collectors.tables.options import ReadOptions
from collectors.tables.scores import read_bytes
from monitor.catalog.listing import catalog_look_up

CATALOGUED = ReadOptions(look_up=catalog_look_up())


def read_text(text, name="", **options):
    return read_bytes(text.encode(), name, replace(CATALOGUED, **options))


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

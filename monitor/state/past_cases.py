"""The forecaster's past cases, kept between refreshes: each rests on a fit of all scores up to its day."""

import base64
import io
from collections.abc import Mapping

import numpy as np

from monitor.dataset import Dataset
from monitor.scoring import Cases, Forecaster
from monitor.store import Transaction, notes

_PREFIX = "cases "


def resumed_forecaster(transaction: Transaction, dataset: Dataset, digests: Mapping[int, str]) -> Forecaster:
    """A forecaster that has those stored cases which follow from this dataset, given its `day_digests`."""
    forecaster = Forecaster(dataset.panel, dataset.method)
    for name in notes.names(transaction, _PREFIX):
        end = int(name.split()[1])
        if name == _name(end, digests):
            table = np.load(io.BytesIO(base64.b64decode(notes.read_note(transaction, name))))
            forecaster.cases_by_end[end] = Cases(table[:, :-2], table[:, -2], table[:, -1])
    return forecaster


def store_cases(transaction: Transaction, forecaster: Forecaster, digests: Mapping[int, str]) -> None:
    stored = set(notes.names(transaction, _PREFIX))
    wanted = {_name(end, digests): cases for end, cases in forecaster.cases_by_end.items() if len(cases.gain)}
    notes.delete_notes(transaction, stored - wanted.keys())
    for name in wanted.keys() - stored:
        cases, file = wanted[name], io.BytesIO()
        np.save(file, np.column_stack([cases.terms, cases.gain, cases.weight]))
        notes.write_note(transaction, name, base64.b64encode(file.getvalue()).decode())


def _name(end: int, digests: Mapping[int, str]) -> str:
    """It holds the digest of what counts by `end`, so cases whose inputs changed are not found."""
    day = max((day for day in digests if day <= end), default=min(digests))
    return f"{_PREFIX}{end} {digests[day]}"

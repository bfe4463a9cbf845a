"""What counts as a correction when a source is read again."""

from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from collectors.rows import ScoreRow, Unit
from monitor.ingest.reconcile import Changes, Origin, keep_all, reconcile
from monitor.store import notes, observations
from monitor.store.database import Store

ROW = ScoreRow(model="lumen-1", benchmark="Quiz", value=0.5, unit=Unit.FRACTION, released=date(2026, 1, 2))


@pytest.fixture
def read(tmp_path):
    """Stores the rows as one run, and gives its changes, the current observations and the revision."""
    store = Store(f"sqlite:///{tmp_path}/store.sqlite")
    store.migrate()
    days = iter(range(1, 29))

    def run(*rows):
        with store.write() as transaction:
            origin = Origin("board", datetime(2026, 2, next(days), tzinfo=UTC))
            changes = reconcile(
                transaction, origin, observations.current(transaction, "board"), keep_all(rows)
            )
            return changes, observations.current(transaction, "board"), notes.revision(transaction)

    yield run
    store.close()


def test_a_row_keeps_the_key_and_digest_that_stores_hold(read):
    _, [stored], _ = read(replace(ROW, params=8.0, open_weights=True))
    assert (stored.key, stored.digest) == ("dc7771b71263ccbde9d35053", "b40f46e8999a7360feac3dd2")


def test_learning_a_size_rescores_but_corrects_nothing(read):
    _, [before], revision = read(ROW)
    changes, [after], later = read(replace(ROW, params=8.0, open_weights=True))
    assert changes == Changes()
    assert (after.id, after.params, after.open_weights) == (before.id, 8.0, True)
    assert later > revision


def test_a_row_without_a_size_keeps_the_known_one(read):
    read(replace(ROW, params=8.0, open_weights=False))
    changes, [after], _ = read(replace(ROW, value=0.6))
    assert (changes, after.params, after.open_weights) == (Changes(corrected=1), 8.0, False)


def test_a_score_at_another_step_is_another_score(read):
    read(replace(ROW, step=1000))
    changes, _, _ = read(replace(ROW, step=1000), replace(ROW, step=2**40, value=0.1))
    assert changes == Changes(added=1)


def test_a_reworded_setting_is_no_new_score(read):
    _, [before], _ = read(ROW)
    changes, [after], _ = read(replace(ROW, setting="high effort"))
    assert (changes, after.first_seen) == (Changes(corrected=1), before.first_seen)


@pytest.mark.parametrize("fields", [{"params": 0}, {"params": 8e9}, {"step": -1}, {"step": 1.5}], ids=str)
def test_an_impossible_size_or_step_is_refused(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        replace(ROW, **fields)

"""Bringing reconstructed history and the resolved scores up to date, without redoing what is unchanged."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from monitor.dataset import WORDING, Dataset
from monitor.records import digest
from monitor.scoring import Forecaster, Resume, day_digests, last_unchanged_day, reconstruct, with_dates
from monitor.state.current import State, release_digest
from monitor.state.past_cases import resumed_forecaster, store_cases
from monitor.state.standings import last_conditions
from monitor.store import Score, Transaction, notes, snapshots

_HISTORY, _SCORES = "history digests", "score digests"


@dataclass(frozen=True)
class NewHistory:
    """The rows that replace the stored ones after the day `after`, or all of them if that is None."""

    rows: pd.DataFrame
    after: date | None
    conditions: dict[str, frozenset[str]]  # Those that hold at its end.
    digests: dict[int, str]
    forecaster: Forecaster

    def store(self, transaction: Transaction) -> None:
        snapshots.replace_reconstructed(transaction, self.rows, self.after)
        notes.write_note(transaction, _HISTORY, list(self.digests.items()))
        store_cases(transaction, self.forecaster, self.digests)


def new_history(state: State, dataset: Dataset, day: date) -> NewHistory:
    """Reconstructs from the first day whose inputs differ from those of the stored history."""
    panel, method, until = dataset.panel, dataset.method, day.toordinal()
    digests, after, held = day_digests(panel, method, until, release_digest()), None, {}
    with state.store.read() as transaction:
        forecaster = resumed_forecaster(transaction, dataset, digests)
        if unchanged := last_unchanged_day(dict(notes.read_note(transaction, _HISTORY, [])), digests):
            after = date.fromordinal(unchanged)
            held = snapshots.conditions_on(transaction, after)
    resume = Resume(unchanged, held) if unchanged else None
    rows = with_dates(reconstruct(panel, method, until, forecaster, resume))
    return NewHistory(rows, after, held | last_conditions(rows), digests, forecaster)


def store_scores(transaction: Transaction, dataset: Dataset) -> None:
    """Rewrites only the blocks of consecutive observations in which something differs."""
    scores = dataset.scores.rename(columns={"id": "observation"})[list(Score.model_fields)]
    scores["reason"] = scores["reason"].map(WORDING).fillna("")
    blocks = scores["observation"].astype(int) // snapshots.SCORE_BLOCK
    hashes = pd.util.hash_pandas_object(scores, index=False).groupby(blocks).sum()
    digests = {int(block): digest(release_digest(), str(total)) for block, total in dict(hashes).items()}
    before = dict(notes.read_note(transaction, _SCORES, []))
    unchanged = [block for block in digests if before.get(block) == digests[block]]
    changed = scores[~blocks.isin(unchanged)]
    snapshots.replace_scores(transaction, changed.assign(released=changed["released"].dt.date), unchanged)
    notes.write_note(transaction, _SCORES, list(digests.items()))

"""The matrix that every analysis starts from (models by benchmarks, as progress), and its capability fit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from monitor.errors import UserError
from monitor.scoring import (
    Bools,
    Capability,
    Cells,
    Floats,
    Ints,
    Panel,
    Scale,
    fit_capability,
    from_logit,
    to_logit,
)

MIN_SHARED = 8  # With fewer points, a correlation of 0.7 is still within chance.


class TooFewScoresError(UserError):
    """The scores cannot support the claim that was asked for. The message says what is missing."""


@dataclass(frozen=True, eq=False)
class Table:
    models: tuple[str, ...]
    benchmarks: tuple[str, ...]
    progress: Floats  # 0 at chance or below, 1 at the ceiling, NaN where there is no score.
    scale: Scale
    scores: Floats  # As they count, on their own scales.

    @classmethod
    def of(cls, panel: Panel) -> Self:
        """Ratings and dollars have no progress, so they are left out."""
        scale, scores = Scale.of(panel), panel.matrix()
        progress = np.maximum(scale.progress(scores), 0)
        return cls(panel.models, panel.benchmarks, progress, scale, scores).trimmed(1, 1)

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.progress)

    def take(self, rows: Bools | Ints | None = None, columns: Bools | Ints | None = None) -> Self:
        kept_rows = np.arange(len(self.models))[slice(None) if rows is None else rows]
        kept_columns = np.arange(len(self.benchmarks))[slice(None) if columns is None else columns]
        return type(self)(
            tuple(self.models[row] for row in kept_rows),
            tuple(self.benchmarks[column] for column in kept_columns),
            self.progress[np.ix_(kept_rows, kept_columns)],
            self.scale[kept_columns],
            self.scores[np.ix_(kept_rows, kept_columns)],
        )

    def only(self, benchmarks: Iterable[str]) -> Self:
        """Those of these benchmarks that have scores, with the models that took any of them."""
        wanted = set(benchmarks)
        return self.take(columns=np.array([name in wanted for name in self.benchmarks], bool)).trimmed(1, 1)

    def trimmed(self, per_model: int, per_benchmark: int) -> Self:
        """The largest part in which every model and every benchmark has at least that many scores."""
        known = self.known
        rows, columns = np.ones(len(self.models), bool), np.ones(len(self.benchmarks), bool)
        while True:
            next_rows = rows & (known[:, columns].sum(axis=1) >= per_model)
            next_columns = columns & (known[next_rows].sum(axis=0) >= per_benchmark)
            if (next_rows == rows).all() and (next_columns == columns).all():
                return self.take(rows, columns)
            rows, columns = next_rows, next_columns


def fit_matrix(progress: Floats, skills: int = 1) -> Capability:
    return fit_capability(Cells.of_matrix(to_logit(progress)), skills)


def completed(progress: Floats, skills: int) -> Floats:
    """The matrix with a quick estimate in every gap."""
    missing = np.isnan(progress)
    if not missing.any():
        return progress
    return np.where(missing, from_logit(fit_matrix(progress, skills).expected), progress)


def beyond_capability(progress: Floats) -> Floats:
    """What is left of each score once one general capability per model is taken out, in units of noise."""
    fit = fit_matrix(progress)
    return np.clip((to_logit(progress) - fit.expected) / fit.spread, -4, 4)


def standardise(logits: Floats) -> tuple[Floats, Floats, Floats]:
    """Standard scores by column, with their centres and scales. A short column borrows the usual scale."""
    count = (~np.isnan(logits)).sum(axis=0)
    centre = np.nansum(logits, axis=0) / np.maximum(count, 1)
    squares = np.nansum((logits - centre) ** 2, axis=0)
    usual = max(squares.sum() / max(np.maximum(count - 1, 0).sum(), 1), 1e-6)
    scale = np.sqrt((squares + usual) / np.maximum(count, 1))
    return (logits - centre) / scale, centre, scale

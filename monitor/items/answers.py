"""Per-question results as tables of questions by models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.errors import UserError
from monitor.scoring import Bools, Floats, Ints, ratio

MAX_CELLS = 25_000_000
NO_CHOICE = -1
_NEARLY_ALL = 0.8


@dataclass(frozen=True, slots=True)
class Answers:
    """One benchmark's results. Questions and models are sorted by name, so file order changes nothing."""

    scores: pd.DataFrame  # Each a pass rate from 0 to 1. NaN is unknown, not wrong.
    choices: NDArray[np.int32]  # The shape of `scores`: a place in `options`, or NO_CHOICE.
    options: list[str]
    subjects: list[str]  # Of each question; "" if it has none.


def tabulate(results: pd.DataFrame) -> Answers:
    """From rows of `item_id model score trials choice subject`. Repeated rows are averaged by trials."""
    question, questions = _sorted_codes(results["item_id"])
    model, models = _sorted_codes(results["model"])
    shape = (len(questions), len(models))
    size = shape[0] * shape[1]
    if size > MAX_CELLS:
        raise UserError(
            f"{shape[0]:,} questions by {shape[1]:,} models is over the limit of {MAX_CELLS:,} pairs."
        )
    cell = question * shape[1] + model
    trials = results["trials"].to_numpy(float)
    passed = np.bincount(cell, results["score"].to_numpy(float) * trials, size)
    scores = ratio(passed, np.bincount(cell, trials, size)).round(12)

    choice, options = _sorted_codes(results["choice"])
    choices = np.full(size, NO_CHOICE, np.int32)
    if any(options):
        known = (np.asarray(options, object) != "")[choice]
        choices[cell[known]] = choice[known]
        choices[cell[choices[cell] != choice]] = NO_CHOICE  # Runs that chose differently.

    subject, subjects = _sorted_codes(results["subject"])
    subject_of = np.zeros(shape[0], np.intp)
    if len(subjects) > 1:
        np.maximum.at(subject_of, question, subject)
    return Answers(
        pd.DataFrame(scores.reshape(shape), questions, models, copy=False),
        choices.reshape(shape),
        options,
        [subjects[place] for place in subject_of.tolist()],
    )


def _sorted_codes(column: "pd.Series[str]") -> tuple[Ints, list[str]]:
    """Each row's place among the column's distinct values, and those values in order."""
    codes, distinct = pd.factorize(column)
    names, places = np.unique(np.asarray(distinct, object), return_inverse=True)
    return places[codes], names.tolist()


def well_covered(scores: pd.DataFrame) -> "pd.Index[str]":
    """The models that ran nearly as many questions as the fullest run. A partial run's mean says little."""
    counts = np.isfinite(scores.to_numpy(float)).sum(axis=0)
    covered: Bools = (counts >= _NEARLY_ALL * counts.max(initial=0)) & (counts > 0)
    return scores.columns[covered]


def kendall(one: Floats, other: Floats) -> Floats:
    """τ-b along the last axis, and 0 where one side ties every model. SciPy's takes a millisecond a pair."""
    first, second = np.triu_indices(one.shape[-1], 1)
    ours, theirs = (np.sign((each[..., first] - each[..., second]).round(12)) for each in (one, other))
    untied = np.abs(ours).sum(axis=-1) * np.abs(theirs).sum(axis=-1)
    return np.asarray((ours * theirs).sum(axis=-1) / np.sqrt(np.maximum(untied, 1)))

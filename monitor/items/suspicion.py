"""Each question's figures, and how likely it is to be broken."""

from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from monitor.items.answers import NO_CHOICE, Answers
from monitor.scoring import Bools, Floats, Ints, ratio

Columns = dict[str, NDArray[Any]]

MIN_RESULTS = 3
_AGREED = 0.75  # The share of the models, weighted by strength, that must choose one wrong option.
_REVERSAL_P = 0.01
_SUBJECT_PRIOR = 20  # A subject's mean is drawn toward the benchmark's by this many average questions.


class Flag(StrEnum):
    SUSPECT = "suspect"
    SOLVED_BY_ALL = "solved_by_all"
    SOLVED_BY_NONE = "solved_by_none"
    OTHER_ANSWER = "other_answer"
    WEAKER_DO_BETTER = "weaker_do_better"
    FEW_RESULTS = "few_results"


def strengths(scores: Floats) -> Floats:
    """Each model's mean lead over the others on the questions it ran, so skipping hard ones gains nothing."""
    return np.asarray(np.nanmean(scores - np.nanmean(scores, axis=1, keepdims=True), axis=0).round(12))


def measure_items(answers: Answers, *, unsolved_is_suspect: bool) -> Columns:
    """By question: `models pass_rate discrimination suspicion other_answer_chosen`, and a column per flag."""
    scores = answers.scores.to_numpy()
    ran, passed = np.isfinite(scores), np.fmax(scores, 0)
    counts, strength = ran.sum(axis=1), strengths(scores)
    weights = np.asarray(pd.Series(strength).rank(), np.float64)
    pass_rate = passed.sum(axis=1) / counts
    strong_fail = 1 - passed @ weights / (ran @ weights)
    agreement, option = _wrong_option(answers.choices, ran & (passed == 0), weights)
    agreement /= ran @ weights
    discrimination = _discrimination(passed, ran, strength)

    enough = counts >= MIN_RESULTS
    unsolved = enough & (pass_rate == 0)
    other_answer = enough & (agreement >= _AGREED)
    reversed_ = _is_surely_negative(discrimination, counts)
    suspect = other_answer | (unsolved & unsolved_is_suspect) | (reversed_ & (pass_rate < 0.5))
    subjects = pd.factorize(np.array(_subjects(answers), object))[0]
    return {
        "models": counts,
        "pass_rate": pass_rate,
        "discrimination": discrimination,
        "suspicion": _suspicion(1 - pass_rate, strong_fail, agreement, counts, subjects),
        "other_answer_chosen": np.array([*answers.options, None])[np.where(other_answer, option, -1)],
        Flag.SUSPECT: suspect,
        Flag.SOLVED_BY_ALL: enough & (pass_rate == 1),
        Flag.SOLVED_BY_NONE: unsolved,
        Flag.OTHER_ANSWER: other_answer,
        Flag.WEAKER_DO_BETTER: reversed_,
        Flag.FEW_RESULTS: ~enough,
    }


def _suspicion(fail: Floats, strong_fail: Floats, agreement: Floats, counts: Ints, subjects: Ints) -> Floats:
    """From 0 to 1. It orders the questions, and is not a probability."""
    if agreement.any():
        evidence = _discounted((strong_fail + agreement) / 2, counts)
        return (evidence + _subject_mean(evidence, subjects)) / 2
    # Right and wrong cannot tell a hard subject from a faulty one, so here the rest only orders ties.
    tie_weight = 0.1 / counts.max()
    ties = (strong_fail + _subject_mean(strong_fail, subjects)) / 2
    return np.asarray((1 - tie_weight) * _discounted(fail, counts) + tie_weight * ties)


def _discounted(evidence: Floats, counts: Ints) -> Floats:
    """Draws a question with under half the usual number of results toward the mean."""
    trust = np.minimum(counts / max(float(np.median(counts)) / 2, MIN_RESULTS), 1)
    return np.asarray(trust * evidence + (1 - trust) * evidence.mean())


def _subject_mean(evidence: Floats, subjects: Ints) -> Floats:
    """The mean over the other questions of each question's subject. Faults cluster by a question's source."""
    others = np.bincount(subjects, evidence)[subjects] - evidence
    return np.asarray(
        (others + _SUBJECT_PRIOR * evidence.mean()) / (np.bincount(subjects)[subjects] - 1 + _SUBJECT_PRIOR)
    )


def _subjects(answers: Answers) -> list[str]:
    """The stated subject, or else the id up to its last slash, as in `mmlu/virology/12`."""
    ids = answers.scores.index.tolist()
    return [stated or each.rpartition("/")[0] for each, stated in zip(ids, answers.subjects, strict=True)]


def _wrong_option(choices: NDArray[np.int32], wrong: Bools, weights: Floats) -> tuple[Floats, Ints]:
    """For each question, the weight of the models on its most chosen wrong option, and that option."""
    question, model = np.divmod(np.flatnonzero(wrong & (choices != NO_CHOICE)), len(weights))
    options = max(int(choices.max()), 0) + 1
    pairs, pair_of = np.unique(question * options + choices[question, model], return_inverse=True)
    votes = np.bincount(pair_of, weights[model])
    weight, option = np.zeros(len(choices)), np.zeros(len(choices), np.intp)
    np.maximum.at(weight, pairs // options, votes)
    most = pairs[votes == weight[pairs // options]]
    option[most // options] = most % options
    return weight, option


def _discrimination(passed: Floats, ran: Bools, strength: Floats) -> Floats:
    """The correlation of a question's results with the models' strength on the other questions."""
    counts = ran.sum(axis=1)

    def centred(values: Floats) -> Floats:
        return np.asarray((values - (np.einsum("ij,ij->i", values, ran) / counts)[:, None]) * ran)

    own, runs = centred(passed), ran.sum(axis=0)
    rest = centred((strength * runs - own) / np.maximum(runs - 1, 1))
    spread = np.sqrt(np.einsum("ij,ij->i", own, own) * np.einsum("ij,ij->i", rest, rest))
    spread[(spread < 1e-9) | (counts < MIN_RESULTS)] = 0
    return ratio(np.einsum("ij,ij->i", own, rest), spread).clip(-1, 1)


def _is_surely_negative(correlation: Floats, counts: Ints) -> Bools:
    """A one-sided test on Fisher's z."""
    z = np.arctanh(correlation.clip(-0.999, 0.999)) * np.sqrt(np.maximum(counts - 3, 0))
    return np.asarray(z < special.ndtri(_REVERSAL_P))

"""The whole audit of one benchmark's results."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from monitor.errors import UserError
from monitor.items.answers import Answers, well_covered
from monitor.items.leaders import (
    MODELS_FOR_SHORTER,
    Leader,
    PairedTest,
    ShorterTest,
    compare_leaders,
    shorter_test,
)
from monitor.items.suspicion import MIN_RESULTS, Columns, Flag, measure_items, strengths
from monitor.scoring import Bools, Floats

CONFIRMED, DISMISSED = "confirmed", "dismissed"
_FIGURES = ("item_id", "pass_rate", "discrimination", "suspicion", "models", "other_answer_chosen")
_FEW_MODELS = 10
_MOST_OF_THEM = 0.9
_NEAR_THE_TOP = 2 / 3  # Until the best model passes this, an unsolved question is most likely just hard.
_GENERATIONS = 2


@dataclass(frozen=True, slots=True)
class Summary:
    """The counts and the ceiling are of the `audited` questions: those with three results or more."""

    benchmark: str
    models: int
    questions: int
    audited: int
    solved_by_all: int
    solved_by_none: int
    suspected: int  # And not yet confirmed or dismissed.
    confirmed: int
    dismissed: int
    best_score: float
    ceiling_low: float
    ceiling_high: float
    headroom_low: float  # From the best score to each end of the ceiling.
    headroom_high: float
    leaders: list[Leader]
    shared: int  # The questions that every leader ran, on which they are scored and compared.
    pairs: tuple[PairedTest, ...]
    shorter: ShorterTest | None
    notes: list[str]


@dataclass(slots=True)
class AuditedItem:
    item_id: str
    pass_rate: float
    discrimination: float | None  # None where all models did alike, or under three ran it.
    suspicion: float
    flags: tuple[str, ...]
    models: int
    other_answer: str | None  # The option that the strong models chose instead of the key.


@dataclass(frozen=True, slots=True)
class Audit:
    summary: Summary
    columns: Columns  # `item_id`, what `measure_items` gives, and the decisions. Most suspect first.

    def items(self, *, only_suspects: bool = False) -> list[AuditedItem]:
        """Suspects include every question that a person has decided on."""
        flags, columns = [*map(str, Flag), CONFIRMED, DISMISSED], self.columns
        rows = (columns[Flag.SUSPECT] | columns[CONFIRMED] | columns[DISMISSED]) | (not only_suspects)
        # A benchmark has few distinct sets of flags, so each is worded once.
        codes = (2 ** np.arange(len(flags)) @ np.array([columns[flag][rows] for flag in flags])).tolist()
        worded = {code: tuple(f for bit, f in enumerate(flags) if code >> bit & 1) for code in set(codes)}
        ids, rates, correlations, suspicions, models, others = (
            columns[name][rows].tolist() for name in _FIGURES
        )
        known = (None if math.isnan(each) else each for each in correlations)
        return list(
            map(AuditedItem, ids, rates, known, suspicions, map(worded.__getitem__, codes), models, others)
        )


def audit(
    benchmark: str,
    answers: Answers,
    decided: Mapping[str, bool] | None = None,
    *,
    top: int = 5,
    size: int | None = None,
    total: int | None = None,
) -> Audit:
    """`decided` says, by question id, whether a person found it broken. `size` is the shorter test's.

    `total` is how many questions the benchmark is known to have.
    """
    scores = answers.scores.to_numpy()
    audited = _audited(answers.scores)
    leaders = compare_leaders(benchmark, answers.scores, top)
    best = _best_score(answers.scores if audited.all() else answers.scores[audited])
    columns = measure_items(answers, unsolved_is_suspect=best >= _NEAR_THE_TOP)
    columns["item_id"] = np.asarray(answers.scores.index, object)
    verdicts = np.array([(decided or {}).get(each, np.nan) for each in columns["item_id"]], float)
    columns[CONFIRMED], columns[DISMISSED] = verdicts == 1, verdicts == 0
    columns[Flag.SUSPECT] &= np.isnan(verdicts)

    has = {name: columns[name][audited] for name in (*Flag, CONFIRMED, DISMISSED)}
    lasting = _lasting_share(scores[audited], strengths(scores)) if best >= _NEAR_THE_TOP else 0
    ceiling_low, ceiling_high = _ceiling_range(has, lasting)
    shorter = shorter_test(answers.scores, columns[CONFIRMED], size)
    summary = Summary(
        benchmark=benchmark,
        models=scores.shape[1],
        questions=len(scores),
        audited=int(audited.sum()),
        solved_by_all=int(has[Flag.SOLVED_BY_ALL].sum()),
        solved_by_none=int(has[Flag.SOLVED_BY_NONE].sum()),
        suspected=int(has[Flag.SUSPECT].sum()),
        confirmed=int(has[CONFIRMED].sum()),
        dismissed=int(has[DISMISSED].sum()),
        best_score=best,
        ceiling_low=ceiling_low,
        ceiling_high=ceiling_high,
        headroom_low=max(ceiling_low - best, 0),
        headroom_high=max(ceiling_high - best, 0),
        leaders=leaders.leaders,
        shared=leaders.items,
        pairs=leaders.pairs,
        shorter=shorter,
        notes=_notes(scores.shape[1], audited, total, best, leaders.reason, has_shorter=shorter is not None),
    )
    order = np.argsort(-columns["suspicion"], kind="stable")
    return Audit(summary, {name: column[order] for name, column in columns.items()})


def _audited(scores: pd.DataFrame) -> Bools:
    """The questions with enough results. Refuses results that have none."""
    if scores.shape[1] < MIN_RESULTS:
        raise UserError(
            f"Too few models: an audit needs results from at least {MIN_RESULTS}, and these are from "
            f"{scores.shape[1]} ({', '.join(scores.columns)})."
        )
    ran = np.isfinite(scores.to_numpy())
    audited: Bools = ran.sum(axis=1) >= MIN_RESULTS
    linked = _linked_to_first(ran)
    if linked.all() and audited.any():
        return audited
    one, other = scores.columns[0], scores.columns[-1 if linked.all() else int(linked.argmin())]
    cause = f"none has results from {MIN_RESULTS} models" if linked.all() else f"{one} and {other} have none"
    raise UserError(
        f"No shared questions: {cause}. Check that the runs are of one benchmark and use the same ids "
        f"({one} has {scores[one].first_valid_index()!s}; {other} has {scores[other].first_valid_index()!s})."
    )


def _linked_to_first(ran: Bools) -> Bools:
    """The models that share a question with the first one, directly or through other models."""
    linked: Bools = np.arange(ran.shape[1]) == 0
    while (wider := ran[ran[:, linked].any(axis=1)].any(axis=0)).sum() > linked.sum():
        linked = np.asarray(wider)
    return linked


def _lasting_share(scores: Floats, strength: Floats) -> float:
    """The share of today's unsolved questions that is expected to stay unsolved.

    The stronger half of the models solved some share of what the weaker half left. Each of the next two
    generations is taken to do as well again.
    """
    solved = scores > 0
    weaker = np.argsort(strength, kind="stable")[: len(strength) // 2]
    left_by_weaker = ~solved[:, weaker].any(axis=1)
    # Counts one more as solved than was, so that a handful of questions is never taken as sure to stay.
    return float((~solved.any(axis=1)).sum() / (left_by_weaker.sum() + 1)) ** _GENERATIONS


def _ceiling_range(has: Columns, lasting: float) -> tuple[float, float]:
    """The share of the questions that can be answered. A person's decision replaces what the results suggest.

    The low end takes every doubtful question as broken. The high end takes only the confirmed ones, and the
    `lasting` share of the unsolved ones.
    """
    undecided, unsolved = ~(has[CONFIRMED] | has[DISMISSED]), has[Flag.SOLVED_BY_NONE]
    most_broken = has[CONFIRMED].sum() + ((has[Flag.SUSPECT] | unsolved) & undecided).sum()
    fewest_broken = has[CONFIRMED].sum() + int(lasting * (unsolved & undecided).sum())
    return float(1 - most_broken / len(unsolved)), float(1 - fewest_broken / len(unsolved))


def _best_score(scores: pd.DataFrame) -> float:
    return float(np.nanmean(scores[well_covered(scores)].to_numpy(), axis=0).max())


def _notes(
    models: int, audited: Bools, total: int | None, best: float, no_leaders: str, *, has_shorter: bool
) -> list[str]:
    notes = []
    if models < _FEW_MODELS:
        notes.append(f"With only {models} models, many suspects will be questions that are merely hard.")
    if total and len(audited) < _MOST_OF_THEM * total:
        notes.append(f"The results cover {len(audited):,} of the benchmark's {total:,} questions.")
    if left_out := int((~audited).sum()):
        notes.append(
            f"Questions with fewer than {MIN_RESULTS} results ({left_out:,}) are listed, but left out of the "
            "counts and the ceiling."
        )
    if best < _NEAR_THE_TOP:
        notes.append(
            "The best model solves under two thirds of the questions, so being unsolved makes none a suspect "
            "and does not lower the top of the range."
        )
    if no_leaders:
        notes.append(f"The leaders cannot be compared: {no_leaders}.")
    if not has_shorter:
        notes.append(f"A shorter test needs {MODELS_FOR_SHORTER} models with nearly full runs that differ.")
    return notes

"""A plan for one training run: by the signal that each benchmark gives it, and by models at its level."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from monitor.analysis.regression import NEAR_CHANCE
from monitor.analysis.runs import Curve, Run
from monitor.analysis.signals import Signal
from monitor.catalog import BenchmarkCatalog, BenchmarkFacts, normalise_domain, pretraining_tasks
from monitor.conditions import Advice
from monitor.dataset import membership
from monitor.errors import UserError, errors_about, option
from monitor.population import DEFAULT, Population
from monitor.state.current import State
from monitor.state.loading import find_benchmark
from monitor.state.runs import all_runs, find_run
from monitor.suites.budget import NO_ROOM, Budget
from monitor.suites.plan import Action, Plan, PlanRequest, Step
from monitor.surfaces.parameters import costs_by_name
from monitor.wording import counted, listed, points

# How far behind and ahead of the run a peer may be, as a share of the way from chance to full marks.
_BEHIND, _AHEAD = 0.03, 0.1
_FEWEST_SHARED, _FEWEST_BASE_MODELS, _MOST_ADDED = 2, 3, 5
_CLEAR = 3  # Standard errors.
_DECISIONS: dict[Signal, tuple[Action, Advice, str]] = {
    Signal.RISING: ("keep", "keep", "The run is still gaining on it"),
    Signal.FALLING: ("keep", "watch", "The run is losing on it"),
    Signal.FLAT: ("keep", "watch", "It is flat, but above chance, so it would show a fall"),
    Signal.TOO_EARLY: ("keep", "unjudged", "It has too few checkpoints to say"),
    Signal.AT_CHANCE: ("drop", "retire", "The run is at chance on it"),
    Signal.AT_CEILING: ("drop", "retire", "The run is at its ceiling"),
}


def plan_for_run(state: State, request: PlanRequest) -> Plan:
    if request.running or request.until or request.population != DEFAULT:
        raise UserError(
            f"{option('run')} plans for the run as it is now, so it takes no cohort, "
            f"{option('running')} or {option('until')}.",
            "run",
        )
    with errors_about("run"):
        run = find_run(state, request.run or "")
    catalog = state.dataset.benchmarks
    own = [_own_step(list(both), catalog) for _, both in groupby(run.main_curves, lambda one: one.benchmark)]
    peers = _peers(state, run)
    added = [step for step in _additions(state, peers) if all(step.benchmark != one.benchmark for one in own)]
    domain = request.domain and normalise_domain(request.domain)
    steps = [step for step in (*own, *added) if domain in (None, step.domain)]
    known = {step.benchmark for step in steps} | catalog.heard
    with errors_about("cost"):
        costs = {find_benchmark(catalog, name, known): x for name, x in costs_by_name(request.cost).items()}
    budget = Budget(request.budget, [step.benchmark for step in steps], costs, catalog.facts)
    kept = sorted((step for step in steps if step.action == "keep"), key=lambda step: step.advice != "keep")
    wanted = (
        kept + [step for step in steps if step.action == "add"][: None if request.budget else _MOST_ADDED]
    )
    chosen, spent = budget.choose([step.benchmark for step in wanted], [step.benchmark for step in kept])
    dropped = [step for step in steps if step.action == "drop"]
    dropped += (replace(step, action="drop", reason=NO_ROOM) for step in kept if step.benchmark not in chosen)
    picks = [step for step in wanted if step.benchmark in chosen]
    return Plan(
        until=state.day,
        notes=[*filter(None, (_basis(run, peers), spent))],
        steps=[replace(step, cost=budget.known.get(step.benchmark)) for step in (*picks, *dropped)],
    )


def _own_step(curves: list[Curve], catalog: BenchmarkCatalog) -> Step:
    """From a benchmark's score and its loss, in that order."""
    curve, last = curves[0], curves[0].points[-1]
    action, advice, why = _DECISIONS[curve.signal]
    if curve.signal == Signal.AT_CHANCE and curves[-1].signal == Signal.RISING:
        action, advice, why = "keep", "watch", "Its loss is improving, though its score is at chance"
    chance = f", where guessing gives {points(curve.chance)}" * (curve.signal == Signal.AT_CHANCE)
    figures = "" if curve.is_loss or last.score is None else f": {points(last.score)}{chance}"
    return Step.of(catalog.facts(curve.benchmark), action, f"{why}{figures}.", curve.signal, advice)


def _peers(state: State, run: Run) -> pd.DataFrame:
    """The scores of the base models, and of each other run's checkpoints, that are at the run's level."""
    dataset, panel = state.dataset, state.dataset.panel
    others = [one for one in all_runs(state) if one is not run]
    rows = [
        (one.family, True, point.checkpoint, curve.benchmark, point.score)
        for one in others
        for curve in one.main_curves
        for point in curve.points
        if not (curve.is_loss or point.regression)
    ]
    scores = dataset.scores
    base = np.array(panel.models, dtype=object)[membership(dataset, Population(base=True)).members]
    scores = scores[
        scores["counted"] & scores["bounded"] & scores["position"].isna() & scores["model"].isin(base)
    ]
    rows += (
        (model, False, "", name, x) for model, name, x in scores[["model", "benchmark", "score"]].to_numpy()
    )
    found = pd.DataFrame(rows, columns=["peer", "is_run", "checkpoint", "benchmark", "score"])

    curves = [one for one in run.main_curves if not one.is_loss and one.level is not None]
    telling = [one for one in curves if _DECISIONS[one.signal_before][0] == "keep"] or curves
    level = found["benchmark"].map({one.benchmark: one.level for one in telling}).astype("float64")
    room = found["benchmark"].map({one.benchmark: 1 - one.chance for one in telling}).astype("float64")
    peer = [found["peer"], found["checkpoint"]]
    lead = ((found["score"].astype("float64") - level) / room).groupby(peer)
    is_compared = lead.transform("count") >= min(_FEWEST_SHARED, len(telling))
    # A specialist can match the run on common sense, and be far ahead where the run still guesses.
    stuck = {one.benchmark: one.chance for one in curves if one.signal_before == Signal.AT_CHANCE}
    chance = found["benchmark"].map(stuck).astype("float64")
    beyond = ((found["score"].astype("float64") - chance) / (1 - chance)).groupby(peer).transform("median")
    near = found[is_compared & lead.transform("median").between(-_BEHIND, _AHEAD) & ~(beyond > _AHEAD)]
    return near.groupby(["benchmark", "peer", "is_run"], as_index=False)[["score"]].median()


def _additions(state: State, peers: pd.DataFrame) -> Iterator[Step]:
    """What the peers are clear of chance on, the best attested first. Without peers, what moves early."""
    catalog = state.dataset.benchmarks
    if peers.empty:
        for facts in map(catalog.facts, pretraining_tasks("early")):
            yield Step.of(facts, "add", "Small models leave chance on it early.", None, "unjudged")
    for name, rows in sorted(peers.groupby("benchmark"), key=lambda group: -len(group[1])):
        # Models of one level differ widely on what their data had much of, such as code. So most must agree.
        facts, score = catalog.facts(str(name)), float(rows["score"].quantile(0.25, interpolation="lower"))
        is_usual = facts.id in pretraining_tasks("usual")
        is_attested = rows["is_run"].any() or (is_usual and len(rows) >= _FEWEST_BASE_MODELS)
        if is_attested and _has_moved(facts, score, state.dataset.method.thresholds_of(facts.id).saturated):
            guessing = f", where guessing gives {points(facts.guessing)}" * bool(facts.guessing)
            why = (
                f"At this run's level, {_in_words(rows)}, most scores are {points(score)} or more{guessing}."
            )
            yield Step.of(facts, "add", why, None, "keep")


def _has_moved(facts: BenchmarkFacts, score: float, saturated: float) -> bool:
    error = np.sqrt(score * (1 - score) / facts.items) if facts.items else 0
    is_clear = score >= facts.guessing + max(NEAR_CHANCE, _CLEAR * error)
    return bool(is_clear and score < saturated * (facts.ceiling or 1))


def _in_words(peers: pd.DataFrame) -> str:
    kinds = peers.drop_duplicates("peer")["is_run"]
    counts = {"other run": int(kinds.sum()), "base model": int((~kinds.astype(bool)).sum())}
    return "in " + listed([counted(count, kind) for kind, count in counts.items() if count])


def _basis(run: Run, peers: pd.DataFrame) -> str:
    if peers.empty:
        return (
            f"No other run or base model is known at the level of {run.family}, so only the usual early "
            "tasks are added. Import other runs, or run `bhi collect`."
        )
    return f"The level of {run.family} was found {_in_words(peers)}. Additions rest on those."

"""What to run until a day: for each benchmark, whether to keep, add or drop it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import zip_longest
from statistics import median
from typing import Literal

from pydantic import Field

from monitor import clock
from monitor.analysis.table import TooFewScoresError
from monitor.conditions import ADVICE
from monitor.errors import UserError, errors_about
from monitor.scoring import HORIZONS
from monitor.state.current import State
from monitor.state.loading import find_benchmark
from monitor.state.sentences import chance_by, verdict_sentence
from monitor.state.standings import Standing
from monitor.state.views import cohort_in_words
from monitor.state.watching import assumed_suite
from monitor.suites.pool import choose_suite, pool_of_store
from monitor.suites.select import Constraints, Selection, near_random_warning
from monitor.surfaces.parameters import Costs, Day, ForCohort, InDomain, Running, costs_by_name
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Column, columns
from monitor.wording import listed, odds, stale_warning

Action = Literal["keep", "add", "drop"]

_LEAST_CHANCE_TO_LAST = 0.5
_HALF_A_YEAR = timedelta(182)
_TASK_SEPARATORS = {"lm-eval": ",", "inspect": " "}
_MARKUP = re.compile(r"[\\`*_\[\]<>|]")


@dataclass(frozen=True, kw_only=True)
class Step:
    benchmark: str
    action: Action
    reason: str
    p_lasts: float | None  # The chance that it is neither saturated nor replaced by then.
    name: str
    domain: str | None
    verdict: str | None  # None if these models have no score on it.
    cost: float | None
    harness_task: str | None
    inspect_task: str | None


@dataclass(frozen=True, kw_only=True)
class Plan:
    until: date
    notes: list[str]  # What the plan assumes, and where it is weak.
    steps: list[Step]  # Those to keep, then to add, then to drop.


class PlanRequest(InDomain, ForCohort):
    until: Day | None = Field(
        None, description="The last day on which the choice has to work. Default: in half a year."
    )
    running: Running = []
    budget: float | None = Field(
        None, gt=0, description="In the unit of the costs; without costs, a number of benchmarks."
    )
    cost: Costs = []


@question("plan", "/plan", gives=Plan, formats=("markdown", "lm-eval", "inspect"), command_lists_rows=True)
def plan(context: Context, request: PlanRequest) -> Answer[Step]:
    """What to keep, add and drop, each with a reason and the odds that it lasts.

    The formats lm-eval and inspect give task lists.
    """
    until = request.until or clock.today() + _HALF_A_YEAR
    if until < clock.today():
        raise UserError(f"The day to plan until, {until}, is over.", "until")
    made = _Planner(context.state, request, until).plan()
    if context.output == "markdown":
        return Answer(Step, made.steps, text=_markdown(made))
    if context.output in _TASK_SEPARATORS:
        return _task_list(made, context.output)
    shown = [*columns("action", "benchmark", "domain"), Column("p_lasts", "lasts", odds)]
    shown += columns(*["cost"] * any(step.cost for step in made.steps), "reason")
    empty = "No benchmark is known to be worth running."
    return Answer(Step, made.steps, summary=made, notes=made.notes, columns=shown, empty=empty)


def _task_list(made: Plan, tool: str) -> Answer[Step]:
    """One line: what follows `lm_eval --tasks`, or `inspect eval`."""
    tasks = {
        step.benchmark: step.harness_task if tool == "lm-eval" else step.inspect_task
        for step in made.steps
        if step.action != "drop"
    }
    unknown = [benchmark for benchmark, task in tasks.items() if not task]
    left_out = f"Left out, since the catalogue knows no {tool} task: {listed(unknown)}." if unknown else ""
    text = _TASK_SEPARATORS[tool].join(filter(None, tasks.values())) + "\n"
    return Answer(Step, made.steps, text=text, notes=[*made.notes, left_out])


def _markdown(made: Plan) -> str:
    rows = [
        (step.action, step.name, step.domain or "", odds(step.p_lasts), step.reason) for step in made.steps
    ]
    table = [("Action", "Benchmark", "Domain", "Chance that it lasts", "Reason"), ("---",) * 5, *rows]
    lines = [f"# What to run until {made.until}", ""]
    lines += [f"| {' | '.join(map(_as_text, row))} |" for row in table]
    lines += ["", *(f"- {_as_text(note)}" for note in made.notes)]
    return "\n".join(lines) + "\n"


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


class _Planner:
    def __init__(self, state: State, request: PlanRequest, until: date) -> None:
        self._until = until
        self._request, self._dataset = request, state.dataset
        self._pool = pool_of_store(state, domain=request.domain, population=request.population)
        self._rows = {
            row.benchmark: row for row in self._pool.ranked or () if row.benchmark in self._pool.scope
        }
        self._notes = [stale_warning(self._pool.ranked or ())]
        self._notes.append(cohort_in_words(state, request.view))
        self._running = self._current(state)
        self._costs = {name: cost for name in self._rows if (cost := self._pool.facts(name).cost)}
        self._costs |= {self._id(name, "cost"): cost for name, cost in costs_by_name(request.cost).items()}
        self._usual_cost = median(self._costs.values()) if self._costs else 1.0
        self._last_day = min(until, clock.today() + timedelta(HORIZONS[-1]))

    def plan(self) -> Plan:
        dropped = {name: why for name in self._running if (why := self._why_not(name))}
        kept = [name for name in self._running if name not in dropped]
        suites = {domain: self._suite(domain, kept) for domain in self._domains()}
        wanted = [*self._alternating_domains(kept), *self._alternating_domains(self._additions(suites))]
        chosen = self._within_budget(wanted)
        dropped |= {name: "It does not fit the budget." for name in kept if name not in chosen}
        steps = [self._chosen(name, suites) for name in chosen]
        steps += [
            self._step(name, "drop", f"{why} {self._instead(name)}".strip()) for name, why in dropped.items()
        ]
        self._notes += [_weakness(domain, suite, chosen) for domain, suite in suites.items() if suite]
        if self._last_day < self._until:
            self._notes.append(f"Forecasts reach only to {self._last_day}. The plan rests on that day.")
        return Plan(until=self._until, notes=list(filter(None, self._notes)), steps=steps)

    def _id(self, name: str, parameter: str) -> str:
        catalog = self._dataset.benchmarks
        with errors_about(parameter):
            return find_benchmark(catalog, name, {*self._dataset.panel.benchmarks, *catalog.known})

    def _current(self, state: State) -> list[str]:
        """Those named, or else the assumed suite."""
        if self._request.running:
            return list(dict.fromkeys(self._id(name, "running") for name in self._request.running))
        known, basis, _ = assumed_suite(
            state.watch_list(self._dataset.benchmarks), self._dataset, self._rows.values()
        )
        self._notes.append(f"You did not say what you run now, so the plan starts from {basis}.")
        return sorted(name for name in known if name in self._rows or not self._request.domain)

    def _p_lasts(self, row: Standing, day: date) -> float | None:
        if "superseded" in row.conditions:
            return 0.0
        chance = chance_by(row, clock.today(), day)[0]
        return None if chance is None else 1 - chance

    def _why_not(self, name: str) -> str:
        """Why it should not be run; empty if nothing speaks against it."""
        if (row := self._rows.get(name)) is None:
            return ""
        if ADVICE[row.verdict] == "retire":
            return verdict_sentence(row)
        lasts = self._p_lasts(row, self._last_day)
        if lasts is not None and lasts < _LEAST_CHANCE_TO_LAST:
            return f"The chance that it lasts until {self._last_day} is only {odds(lasts)}."
        return ""

    def _domain(self, name: str) -> str | None:
        return self._pool.facts(name).domain

    def _domains(self) -> list[str | None]:
        """The user's first, then the most reported. None is among them only if no benchmark has a domain."""
        rows = sorted(self._rows.values(), key=lambda row: (row.benchmark not in self._running, -row.models))
        domains = list(dict.fromkeys(row.domain for row in rows))
        return [domain for domain in domains if domain or len(domains) == 1]

    def _suite(self, domain: str | None, kept: list[str]) -> Selection | None:
        pool, budget = self._pool, self._request.budget or math.inf
        scope = [name for name, row in self._rows.items() if row.domain == domain]
        unfit = (
            name for name in scope if name not in kept and (self._why_not(name) or self._cost(name) > budget)
        )
        asked = Constraints(
            require=[name for name in scope if name in kept and name in pool.table.benchmarks],
            exclude=dict.fromkeys(unfit, "it would not last, or costs more than the budget"),
            costs={name: self._cost(name) for name in scope},
        )
        try:
            return choose_suite(replace(pool, scope=scope), asked)
        except TooFewScoresError:
            if any(name in self._running for name in scope):
                self._notes.append(
                    f"{_title(domain)}: no benchmark is known that would last and tell these models apart."
                )
            return None

    def _additions(self, suites: Mapping[str | None, Selection | None]) -> list[str]:
        """A shortlist measures no coverage, so it only gives a domain its first benchmark."""
        picks = [one.subset[:1] if one.coverage is None else one.subset for one in suites.values() if one]
        return [name for names in picks for name in names if name not in self._running]

    def _alternating_domains(self, names: list[str]) -> list[str]:
        """Each domain's first, then each one's second, and so on."""
        by_domain: dict[str | None, list[str]] = {}
        for name in names:
            by_domain.setdefault(self._domain(name), []).append(name)
        return [name for turn in zip_longest(*by_domain.values()) for name in turn if name]

    def _cost(self, name: str) -> float:
        return self._costs.get(name, self._usual_cost)

    def _within_budget(self, wanted: list[str]) -> list[str]:
        budget, spent, chosen = self._request.budget, 0.0, []
        if budget is None:
            return wanted
        # A domain's first benchmark tells more than another's second, whether or not it is run already.
        for name in self._alternating_domains(wanted):
            if spent + self._cost(name) <= budget + 1e-9:
                spent += self._cost(name)
                chosen.append(name)
        rule = f"An unknown cost counts as {self._usual_cost:g}" if self._costs else "Each benchmark costs 1"
        missed = [name for name in wanted if name not in chosen and name not in self._running]
        more = f" With more, add {listed(missed[:3])}." if missed else ""
        self._notes.append(f"The plan costs {spent:g} of {budget:g}. {rule}.{more}")
        return [name for name in wanted if name in chosen]

    def _chosen(self, name: str, suites: Mapping[str | None, Selection | None]) -> Step:
        if name not in self._rows:
            return self._step(name, "keep", "These models have no score on it, so it was not judged.")
        sentence = verdict_sentence(self._rows[name])
        if name in self._running:
            return self._step(name, "keep", sentence)
        suite = suites[self._domain(name)]
        measured = suite is not None and suite.coverage is not None
        why = (
            "Helps to rank models as the whole domain does."
            if measured
            else "Has the domain's best BHI of those that last."
        )
        return self._step(name, "add", f"{why} {sentence}")

    def _instead(self, name: str) -> str:
        offers = self._rows[name].background.replacements if name in self._rows else []
        lasting = [one.benchmark for one in offers if not self._why_not(one.benchmark)]
        return f"The closest replacement is {lasting[0]}." if lasting else ""

    def _step(self, name: str, action: Action, reason: str) -> Step:
        row, facts = self._rows.get(name), self._pool.facts(name)
        return Step(
            benchmark=name,
            action=action,
            reason=reason,
            p_lasts=self._p_lasts(row, self._until) if row else None,
            name=facts.name,
            domain=facts.domain,
            verdict=row.verdict if row else None,
            cost=self._costs.get(name),
            harness_task=facts.harness_task,
            inspect_task=facts.inspect_task,
        )


def _title(domain: str | None) -> str:
    return (domain or "all benchmarks").capitalize()


def _weakness(domain: str | None, suite: Selection, chosen: list[str]) -> str:
    """A note where the domain's choice hardly beats a random one, or the budget cut it short."""
    taken = [name for name in suite.subset if name in chosen]
    if not taken or suite.coverage is None:
        return ""
    if len(taken) < len(suite.subset):
        return f"{_title(domain)}: the budget allows {len(taken)} of its {len(suite.subset)} benchmarks."
    remark = near_random_warning(suite)
    return f"{_title(domain)}: {remark}" if remark else ""

"""Audits of saved results, and what people decide about their suspects and ceilings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from collectors.tables.options import ReadOptions
from monitor import clock
from monitor.catalog import BenchmarkFacts
from monitor.errors import NotFoundError, UserError
from monitor.items import results
from monitor.items.audit.answers import tabulate
from monitor.items.audit.report import Audit, Question, Summary, audit
from monitor.items.index import Index
from monitor.items.result_files import (
    Report,
    joined_rows,
    mixed_benchmarks,
    read_results,
    whole_of,
)
from monitor.items.selection import listed, owners
from monitor.records import digest
from monitor.service import Service
from monitor.state.loading import BY_AUDIT, CEILING
from monitor.store import Decision, notes, reviews
from monitor.wording import points

_QUESTION = "question"
_ROUNDING = 0.0005  # The range is printed to a tenth of a point.


@dataclass(frozen=True, slots=True)
class Suspect:
    question: Question
    text: str  # Empty unless the question is indexed.
    choices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Overview:
    summary: Summary
    suspects: list[Suspect]
    accepted: BenchmarkFacts | None  # If the ceiling in use was accepted from an audit.


def save_files(service: Service, paths: Sequence[Path], options: ReadOptions, report: Report) -> str:
    """Returns the benchmark's id, which is also the name of the set."""
    options = replace(options, catalog=service.settings.benchmark_catalog())
    found = read_results(paths, service.state().catalog, service.state().dataset.models, options, report)
    results.save(service, [found])
    return found.name


def audit_saved(service: Service, names: Sequence[str], *, top: int = 5, size: int | None = None) -> Audit:
    """Each name is a set of results, or a benchmark, which stands for all its sets."""
    catalog, saved = (
        service.state().catalog,
        {each.name: each.benchmark for each in results.saved_sets(service)},
    )
    benchmarks = {name: saved.get(name) or whole_of(catalog, name) for name in names}
    if unknown := [name for name, benchmark in benchmarks.items() if benchmark not in saved.values()]:
        raise NotFoundError(
            f"No file or saved results are called {unknown[0]!r}. Saved: {listed(set(saved))}."
        )
    if len(set(benchmarks.values())) > 1:
        raise mixed_benchmarks(list(benchmarks.values()), "Give one at a time.")
    benchmark = benchmarks[names[0]]
    whole = any(name not in saved or catalog.resolve(name).id == benchmark for name in names)
    sets = results.load(service, [name for name in saved if saved[name] == benchmark] if whole else names)
    with service.store.read() as transaction:
        decided = {
            one.subject["item_id"]: one.accepted
            for one in reviews.decisions(transaction)
            if one.kind == _QUESTION and catalog.resolve(one.subject["benchmark"]).id == benchmark
        }
    total = catalog.facts(benchmark).items
    return audit(benchmark, tabulate(joined_rows(sets)), decided, top=top, size=size, total=total)


def overview(service: Service, benchmark: str) -> Overview | None:
    """A benchmark's audit, with the text of its suspects. None if no results are saved for it."""
    if not (names := [each.name for each in results.saved_sets(service) if each.benchmark == benchmark]):
        return None
    found = audit_saved(service, names)
    catalog, items = service.state().catalog, Index.of(service.settings.home).items()
    suites = {suite for suite in {item.suite for item in items} if whole_of(catalog, suite) == benchmark}
    # An id such as 7 is in many suites. Only one with a slash, as in mbpp/7, may come from another.
    items = [item for item in items if item.suite in {*suites, *names} or "/" in item.item_id]
    indexed = {item_id: items[place] for item_id, place in owners(items, min(suites, default="")).items()}
    suspects = []
    for question in found.questions(only_suspects=True):
        item = indexed.get(question.item_id)
        suspects.append(Suspect(question, item.text if item else "", item.choices if item else ()))
    facts = catalog.facts(benchmark)
    return Overview(found.summary, suspects, facts if facts.ceiling_by == BY_AUDIT else None)


def decide_questions(service: Service, name: str, item_ids: Sequence[str], *, broken: bool) -> Summary:
    """Any of the benchmark's questions may be decided on, not only suspects. Returns the audit after it."""
    benchmark, found = _whole_audit(service, name)
    if unknown := sorted(set(item_ids).difference(found.columns["item_id"])):
        raise NotFoundError(f"The results of {benchmark} have no question {unknown[0]!r}.")
    _record(
        service,
        [
            Decision(
                id=f"question-{digest(benchmark, each, length=10)}",
                kind=_QUESTION,
                accepted=broken,
                summary=f"{each} of {benchmark} is broken",
                subject={"benchmark": benchmark, "item_id": each},
                decided_at=clock.now(),
            )
            for each in item_ids
        ],
    )
    return _whole_audit(service, name)[1].summary


def accept_ceiling(service: Service, name: str, ceiling: float) -> Decision:
    """`ceiling` is a fraction or a percentage, within the audit's range. Verdicts use it from now on."""
    benchmark, found = _whole_audit(service, name)
    summary, facts = found.summary, service.state().catalog.facts(benchmark)
    ceiling = ceiling / 100 if ceiling > 1 else ceiling
    span = f"{points(summary.ceiling_low)} to {points(summary.ceiling_high)}"
    if not summary.ceiling_low - _ROUNDING <= ceiling <= min(summary.ceiling_high + _ROUNDING, 1):
        raise UserError(
            f"The audit puts the ceiling of {benchmark} at {span}, and {points(ceiling)} is outside that. "
            "Confirm or dismiss questions to move the range, or set any ceiling in bhi.toml."
        )
    if ceiling <= (facts.chance or 0):
        raise UserError(f"The ceiling must be above chance, which is {points(facts.chance or 0)}.")
    if facts.ceiling_by == "your settings":
        raise UserError(f"bhi.toml sets the ceiling of {benchmark}, and comes first. Remove it there.")
    source = (
        f"Accepted on {clock.today()} from an audit of {summary.audited:,} questions and "
        f"{summary.models} models, which gave {span}, with {summary.confirmed:,} confirmed broken."
    )
    decision = Decision(
        id=f"ceiling-{benchmark}",
        kind=CEILING,
        accepted=True,
        summary=f"The ceiling of {benchmark} is {points(ceiling)}",
        subject={"benchmark": benchmark, "ceiling": ceiling, "source": source},
        decided_at=clock.now(),
    )
    _record(service, [decision])
    return decision


def _whole_audit(service: Service, name: str) -> tuple[str, Audit]:
    benchmark = next((each.benchmark for each in results.saved_sets(service) if each.name == name), name)
    found = audit_saved(service, [benchmark])
    return found.summary.benchmark, found


def _record(service: Service, decisions: Sequence[Decision]) -> None:
    with service.store.write() as transaction:
        for decision in decisions:
            transaction.merge(decision)
        notes.mark_changed(transaction)

"""What people decide after an audit: which questions are broken, and what the benchmark's ceiling is."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from monitor import clock
from monitor.errors import NotFoundError, UserError
from monitor.items import results
from monitor.items.audit import Audit
from monitor.items.auditing import ITEM_DECISION, audit_saved, ceiling_sentence
from monitor.records import digest
from monitor.service import Service
from monitor.state.current import State
from monitor.state.loading import CEILING
from monitor.store import Decision, notes, reviews
from monitor.surfaces.parameters import Name, Request, argument
from monitor.surfaces.question import Context, question
from monitor.surfaces.terminal import say
from monitor.wording import points

_ROUNDING = 0.0005  # The range is printed to a tenth of a point.


class _OfSavedResults(Request):
    benchmark: Annotated[Name, argument("BENCHMARK")] = Field(description="One whose results are saved.")


class ItemsRequest(_OfSavedResults):
    ids: Annotated[list[Name], argument("ITEM_ID...")] = Field(description="As `bhi items audit` lists them.")


class CeilingRequest(_OfSavedResults):
    ceiling: Annotated[float, argument("CEILING")] = Field(
        description="Within the audit's range, such as 94.5 or 0.945."
    )


@question("items confirm")
def confirm(context: Context, request: ItemsRequest) -> None:
    """Record that questions are broken. That moves the audit's range, and no verdict."""
    _decide(context, request, broken=True)


@question("items dismiss")
def dismiss(context: Context, request: ItemsRequest) -> None:
    """Record that questions are sound."""
    _decide(context, request, broken=False)


@question("items accept")
def accept(context: Context, request: CeilingRequest) -> None:
    """Judge the benchmark against this ceiling from now on, citing its audit."""
    state = context.service.state()
    summary = _whole_audit(state, request.benchmark).summary
    benchmark, facts = summary.benchmark, state.catalog.facts(summary.benchmark)
    ceiling = request.ceiling / 100 if request.ceiling > 1 else request.ceiling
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
    _record(context.service, [decision])
    context.rescore()
    say(f"{decision.summary}. `bhi review undo {decision.id}` takes that back.")


def _decide(context: Context, request: ItemsRequest, *, broken: bool) -> None:
    """Any of the benchmark's questions may be decided on, not only suspects."""
    found = _whole_audit(context.service.state(), request.benchmark)
    benchmark = found.summary.benchmark
    if unknown := sorted(set(request.ids).difference(found.columns["item_id"])):
        raise NotFoundError(f"The results of {benchmark} have no question {unknown[0]!r}.")
    decisions = (
        Decision(
            id=f"question-{digest(benchmark, each, length=10)}",
            kind=ITEM_DECISION,
            accepted=broken,
            summary=f"{each} of {benchmark} is broken",
            subject={"benchmark": benchmark, "item_id": each},
            decided_at=clock.now(),
        )
        for each in request.ids
    )
    _record(context.service, decisions)
    after = _whole_audit(context.service.state(), request.benchmark).summary
    say(
        f"Suspects left: {after.suspected:,}. Confirmed: {after.confirmed:,}. Dismissed: {after.dismissed:,}."
    )
    say(ceiling_sentence(after))


def _whole_audit(state: State, name: str) -> Audit:
    """Of all the benchmark's sets of results, also where the name is that of one set."""
    return audit_saved(state, [results.benchmark_of(state, name)])


def _record(service: Service, decisions: Iterable[Decision]) -> None:
    with service.store.write() as transaction:
        for decision in decisions:
            reviews.decide(transaction, decision)
        notes.mark_changed(transaction)

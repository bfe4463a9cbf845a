"""Whether a benchmark's scores can be believed: the signals, and the design checklist beside them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from typing import Annotated

from pydantic import Field

from monitor.catalog.facts import ChecklistAnswer
from monitor.errors import UserError
from monitor.state.current import State, per_state
from monitor.state.editions import facts_by_then
from monitor.state.views import View, dataset_of, find_standing, no_such_domain, rank, scores_by_then
from monitor.surfaces.parameters import Benchmark, InCommand, InDomain, Name, OfDayAndEvidence
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, Hint, TextTable, columns, signed_points
from monitor.validity.finding import CitedScore, Finding, Measurement, Signal
from monitor.validity.survey import survey
from monitor.wording import points, words

_FINDING = Column("signal", show=words), Column("sample_size", "n"), Column("sentence", "finding")
_CAUTION = "A lead is something to check, not proof: settings, harnesses and mistaken names cause them too."


@dataclass(frozen=True, slots=True, kw_only=True)
class Validity:
    benchmark: str
    name: str
    findings: list[Finding]  # Leads first, then the measurements that did not stand out.
    checklist: list[ChecklistAnswer]
    caveats: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingRow(CitedScore):
    """A row, with the finding that it belongs to."""

    finding: int  # Its place in the list, from 1.
    signal: Signal
    lead: bool
    compared_with: str | None


class _WithRows(OfDayAndEvidence):
    rows: bool = Field(False, description="List the scores behind the findings, in their place.")


class ValidityRequest(_WithRows):
    benchmark: Benchmark


class LeadsRequest(_WithRows, InDomain):
    benchmark: Annotated[Name | None, InCommand(metavar="[BENCHMARK]", argument=True, only=True)] = Field(
        None, description="Any of its names. Default: the leads of all."
    )
    signal: Signal | None = Field(None, description="Only the findings of this kind.")
    all: bool = Field(False, description="Also the measurements that do not stand out.")


@question("validity", "/validity", gives=list[Finding])
def leads(context: Context, request: LeadsRequest) -> Answer[Measurement | FindingRow]:
    """Leads on contamination, narrow tuning, self-reporting and drift. A lead is not proof."""
    if request.benchmark:
        if request.signal or request.domain:
            raise UserError("--signal and --domain choose among all benchmarks, so they take no name.")
        return validity(context, ValidityRequest.part_of(request))
    found = [
        one
        for one in findings(context, request)
        if (one.lead or request.all) and request.signal in (None, one.signal)
    ]
    if request.domain:
        ids = {row.benchmark for row in rank(context.state, request.view, request.domain)}
        found = [one for one in found if one.benchmark in ids]
    empty = no_such_domain(context.state, request.view, request.domain) or "No leads."
    display = _in_words(found, with_others=request.all, with_rows=request.rows, empty=empty)
    return _answer(context, request, found, display)


@question(route="/validity/{benchmark}", gives=Validity)
def validity(context: Context, request: ValidityRequest) -> Answer[Measurement | FindingRow]:
    """One benchmark's signals and design checklist."""
    state, view = context.state, request.view
    facts = facts_by_then(state, find_standing(state, request.benchmark, view).benchmark, view)
    report = Validity(
        benchmark=facts.id,
        name=facts.name,
        findings=[one for one in findings(context, request) if one.benchmark == facts.id],
        checklist=facts.checklist_answers(),
        caveats=list(facts.caveats),
    )
    return _answer(context, request, report.findings, _report_in_words(report, request.rows), report)


def findings(context: Context, request: OfDayAndEvidence) -> list[Finding]:
    """Of all benchmarks, leads or not."""
    state = context.state
    context.progress.step("Weighing the signals")
    return _surveyed(state, request.view)


def _answer(
    context: Context,
    request: _WithRows,
    found: list[Finding],
    display: Iterator[Block],
    report: Validity | None = None,
) -> Answer[Measurement | FindingRow]:
    if request.rows:
        rows = [
            FindingRow(
                **asdict(row),
                finding=place,
                signal=one.signal,
                lead=one.lead,
                compared_with=one.compared_with,
            )
            for place, one in enumerate(found, 1)
            for row in one.rows
        ]
        return Answer(FindingRow, rows, display=display)
    if context.output == "csv":  # One cell cannot hold a finding's rows.
        flat = [
            Measurement(**{field.name: getattr(one, field.name) for field in fields(Measurement)})
            for one in found
        ]
        return Answer(Measurement, flat)
    return Answer(Finding, found, summary=report, display=display)


def _in_words(found: list[Finding], *, with_others: bool, with_rows: bool, empty: str) -> Iterator[Block]:
    yield TextTable(found, (Column("lead"), *_FINDING) if with_others else _FINDING, empty)
    yield from _rows_in_words(found if with_rows else [])
    if any(one.lead for one in found):
        yield Hint(_CAUTION if with_rows else f"{_CAUTION} --rows lists the scores behind each.")


def _report_in_words(report: Validity, with_rows: bool) -> Iterator[Block]:
    found = report.findings
    yield TextTable(found, (Column("lead"), *_FINDING), f"{report.name} has too few scores for any signal.")
    yield from _rows_in_words([one for one in found if with_rows or one.lead])
    yield f"\nDesign of {report.name} (– is unknown; none of this enters BHI)"
    yield TextTable(report.checklist, (Column("question", "check"), *columns("met", "evidence")))
    yield from (f"Caveat: {caveat}" for caveat in report.caveats)
    if any(one.lead for one in found):
        yield Hint(_CAUTION)


def _rows_in_words(found: list[Finding]) -> Iterator[Block]:
    for one in found:
        shown = [*columns("model", "benchmark"), Column("score", show=points)]
        if one.compared_with:
            shown += Column("compared", one.compared_with, points), Column("gap", show=signed_points)
        yield from (f"\n{one.sentence}", TextTable(one.rows, [*shown, Column("note")]))


@per_state(4)
def _surveyed(state: State, view: View) -> list[Finding]:
    dataset = dataset_of(state, view)
    panel = dataset.panel.until(view.day.toordinal()) if view.as_of else dataset.panel
    # Nobody is expected to go on reporting what we would not keep ourselves. Few scores are no such reason.
    rows = rank(state, view)
    retired = {row.benchmark for row in rows if row.advice != "keep" and row.verdict != "insufficient"}
    return survey(panel, scores_by_then(state, dataset.scores, view), dataset.benchmarks.facts, retired)

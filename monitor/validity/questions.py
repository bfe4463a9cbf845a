"""Whether a benchmark's scores can be believed: the signals, and the design checklist beside them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

from monitor.catalog import CRITERIA, BenchmarkFacts
from monitor.records import Record
from monitor.state.current import State, per_state
from monitor.state.names import find_benchmark
from monitor.state.views import NOW, View, dataset_of, rank, scores_by_then
from monitor.validity.finding import Finding, Row
from monitor.validity.survey import survey

_NO_LONGER_EXPECTED = ("saturated", "superseded", "outgrown", "imminent", "nearing", "dormant")


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    criterion: str
    question: str
    met: bool | None  # None: unknown.
    evidence: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Validity:
    benchmark: str
    name: str
    findings: list[Finding]  # Leads first, then the measurements that did not stand out.
    checklist: list[Answer]
    caveats: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingRow(Row):
    """A row, with the finding that it belongs to."""

    finding: int  # Its place in the list, from 1.
    signal: str
    lead: bool
    compared_with: str | None


def findings(
    state: State, view: View = NOW, domain: str | None = None, *, leads_only: bool = True
) -> list[Finding]:
    """Of all benchmarks, or of a domain's. Computed once for each refresh and view, on first use."""
    found = _surveyed(state, view)
    if domain:
        ids = {row.benchmark for row in rank(state, view, domain)}
        found = [finding for finding in found if finding.benchmark in ids]
    return [finding for finding in found if finding.lead or not leads_only]


def validity_of(state: State, name: str, view: View = NOW) -> Validity:
    dataset = state.dataset
    benchmark = find_benchmark(dataset.benchmarks, name, dataset.panel.benchmarks)
    facts = dataset.benchmarks.facts(benchmark)
    return Validity(
        benchmark=benchmark,
        name=facts.name,
        findings=[one for one in findings(state, view, leads_only=False) if one.benchmark == benchmark],
        checklist=checklist(facts),
        caveats=list(facts.caveats),
    )


def rows_of(found: Sequence[Finding]) -> list[FindingRow]:
    """The scores behind these findings, as one table."""
    return [
        FindingRow(
            **asdict(row), finding=place, signal=one.signal, lead=one.lead, compared_with=one.compared_with
        )
        for place, one in enumerate(found, 1)
        for row in one.rows
    ]


def without_rows(found: Sequence[Finding]) -> list[Record]:
    """For CSV, where one cell cannot hold them."""
    return [
        {field.name: getattr(one, field.name) for field in fields(one) if field.name != "rows"}
        for one in found
    ]


def checklist(facts: BenchmarkFacts) -> list[Answer]:
    answers = []
    for criterion, question in CRITERIA.items():
        check = facts.checklist.get(criterion)
        met, evidence = (check.met, check.evidence) if check else (None, None)
        answers.append(Answer(criterion=criterion, question=question, met=met, evidence=evidence))
    return answers


@per_state(4)
def _surveyed(state: State, view: View) -> list[Finding]:
    dataset = dataset_of(state, view)
    panel = dataset.panel.until(view.day.toordinal()) if view.as_of else dataset.panel
    retired = {row.benchmark for row in rank(state, view) if row.verdict in _NO_LONGER_EXPECTED}
    return survey(panel, scores_by_then(state, dataset.scores, view), dataset.benchmarks.facts, retired)

"""The question audit, and what is saved and indexed. None of this needs the `items` extra."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from collectors.rows import Reject
from collectors.tables.options import ReadOptions
from monitor.errors import UserError, errors_about
from monitor.ingest.receipt import notes_on_rejects
from monitor.items import audits, holdings, results
from monitor.items.audit.answers import tabulate
from monitor.items.audit.leaders import Leaders, compare_leaders
from monitor.items.audit.report import Audit, Question, Summary
from monitor.items.reports import Holding
from monitor.items.result_files import audit_files
from monitor.records import Record
from monitor.surfaces.parameters import COMMAND_ONLY, InCommand, Name, Place, Request, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, TextTable, columns, excerpt, say
from monitor.wording import points

_COLUMNS = (
    Column("item_id", "question"),
    Column("pass_rate", show=points),
    *(Column(key, show="{:.2f}".format) for key in ("discrimination", "suspicion")),
    Column("flags"),
    Column("other_answer"),
)


_Leaders = Annotated[int, InCommand("--top"), Field(ge=2, le=50, description="How many leaders to compare.")]


class AuditRequest(Request):
    results: Annotated[list[Place], argument("RESULTS...")] = Field(
        description="A benchmark, or sets of its saved results. The command also takes files and folders."
    )
    suspects: bool = Field(False, description="List only the suspects.")
    leaders: _Leaders = 5
    size: int | None = Field(None, ge=1, le=10**7, description="The shorter test's length. Default: a fifth.")
    benchmark: Annotated[str, COMMAND_ONLY] = Field("", description="Which benchmark the files are of.")
    model: Annotated[str, COMMAND_ONLY] = Field("", description="The model, for a file that names none.")
    encoding: Annotated[Name | None, COMMAND_ONLY] = Field(None, description="For text that is not UTF-8.")
    save: Annotated[bool, COMMAND_ONLY] = Field(
        False, description="Add the files to the benchmark's saved results."
    )
    summary: Annotated[bool, COMMAND_ONLY] = Field(
        False, description="Print only the summary, as one object."
    )
    shorter: Annotated[Path | None, COMMAND_ONLY] = Field(None, description="Write the shorter test's ids.")


@dataclass(frozen=True)
class QuestionAudit:
    summary: Summary
    questions: list[Question]


@question("items audit", "/items/audit", gives=QuestionAudit, follows_state=False)
def audit(context: Context, request: AuditRequest) -> Answer[Question | Summary]:
    """Which questions look broken, and how much of the headroom is real. Most suspect first."""
    found = _audited(context, request)
    if request.shorter:
        _write_ids(request.shorter, found.summary)
    sentences = list(_sentences(found.summary))
    notes = [*(() if context.output == "table" else sentences), *found.summary.notes]
    if request.summary:
        return Answer(Summary, [found.summary], summary=found.summary, notes=notes, display=sentences)
    rows = found.questions(only_suspects=request.suspects)
    whole = QuestionAudit(found.summary, rows) if context.over_http else None
    display: list[Block] = [TextTable(rows, _COLUMNS, "No question is suspect."), *sentences]
    return Answer(Question, rows, summary=whole, notes=notes, display=display)


def _audited(context: Context, request: AuditRequest) -> Audit:
    names, top, size = request.results, request.leaders, request.size
    if not context.over_http and any(map(os.path.lexists, names)):
        files = list(map(Path, names))
        options = ReadOptions(benchmark=request.benchmark, model=request.model, encoding=request.encoding)

        def report(rejects: list[Reject]) -> None:
            context.notes += notes_on_rejects(rejects)

        if not request.save:
            return audit_files(context.settings, files, options, report, top=top, size=size)
        names = [audits.save_files(context.service, files, options, report)]
        context.notes.append(f"Saved under {names[0]}.")
    with errors_about("results"):
        return audits.audit_saved(context.service, names, top=top, size=size)


class _Audited(Request):
    benchmark: Annotated[Name, argument("BENCHMARK")] = Field(description="One whose results are saved.")


class SomeQuestions(_Audited):
    ids: Annotated[list[Name], argument("ITEM_ID...")] = Field(description="As `bhi items audit` lists them.")


class Ceiling(_Audited):
    ceiling: Annotated[float, argument("CEILING")] = Field(
        description="Within the audit's range, such as 94.5 or 0.945."
    )


@question("items confirm")
def confirm(context: Context, request: SomeQuestions) -> None:
    """Record that questions are broken. That moves the audit's range, and no verdict."""
    _decide(context, request, broken=True)


@question("items dismiss")
def dismiss(context: Context, request: SomeQuestions) -> None:
    """Record that questions are sound."""
    _decide(context, request, broken=False)


@question("items accept")
def accept(context: Context, request: Ceiling) -> None:
    """Judge the benchmark against this ceiling from now on, citing its audit."""
    decision = audits.accept_ceiling(context.service, request.benchmark, request.ceiling)
    context.rescore()
    say(f"{decision.summary}. `bhi review undo {decision.id}` takes that back.")


def _decide(context: Context, request: SomeQuestions, *, broken: bool) -> None:
    after = audits.decide_questions(context.service, request.benchmark, request.ids, broken=broken)
    say(
        f"Suspects left: {after.suspected:,}. Confirmed: {after.confirmed:,}. Dismissed: {after.dismissed:,}."
    )
    say(_ceiling(after))


def _ceiling(found: Summary) -> str:
    return (
        f"The true ceiling is from {points(found.ceiling_low)} to {points(found.ceiling_high)}. "
        f"The best model scores {points(found.best_score)}."
    )


def _sentences(found: Summary) -> Iterator[str]:
    decided = f", {found.confirmed:,} confirmed, {found.dismissed:,} dismissed"
    yield (
        f"{found.benchmark}: {found.audited:,} questions, {found.models} models. "
        f"{found.solved_by_all:,} solved by all, {found.solved_by_none:,} solved by none, "
        f"{found.suspected:,} suspected broken{decided if found.confirmed or found.dismissed else ''}."
    )
    yield _ceiling(found)
    if found.leaders:
        shared = (
            f", on the {found.shared:,} questions that they all ran" if found.shared < found.audited else ""
        )
        yield (
            f"Leaders{shared}: "
            + ", ".join(f"{one.model} {points(one.score)}" for one in found.leaders)
            + "."
        )
        differing = [pair for pair in found.pairs if pair.differs]
        yield f"Pairs of leaders that really differ: {len(differing)} of {len(found.pairs)}."
        for pair in differing:
            gap = f"{points(pair.gap)} points ({points(pair.low)} to {points(pair.high)})"
            yield f"  {pair.better} over {pair.worse} by {gap}"
    if test := found.shorter:
        yield (
            f"A shorter test: {len(test.item_ids):,} questions that separate the best {test.models} models. "
            f"On held-out models, its ranking agrees with the whole's at τ = {test.tau:.2f}, "
            f"against {test.tau_random:.2f} for a random subset of that size."
        )


def _write_ids(file: Path, found: Summary) -> None:
    if found.shorter is None:
        raise UserError(f"There is no shorter test to write to {file}.")
    try:
        file.write_text("".join(f"{each}\n" for each in found.shorter.item_ids), encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}.") from None


class LeadersRequest(Request):
    results: Annotated[list[Name], argument("[RESULTS]...")] = Field(
        [], description="Default: every set of results."
    )
    leaders: _Leaders = 5
    pairs: Annotated[bool, COMMAND_ONLY] = Field(False, description="List the paired tests instead.")


@question("items leaders", "/items/leaders", gives=list[Leaders], follows_state=False)
def leaders(context: Context, request: LeadersRequest) -> Answer[Leaders | Record]:
    """The shares of items that all leading models solve and that none does, and which leaders differ."""
    with errors_about("results"):
        saved = results.load(context.service, request.results)
    found = [compare_leaders(each.name, tabulate(each.rows).scores, request.leaders) for each in saved]
    empty = "No per-item results to compare."
    if request.pairs:
        shown = [*columns("results", "better", "worse"), *columns("gap", "low", "high", show=points)]
        rows = [{"results": each.results, **asdict(pair)} for each in found for pair in each.pairs]
        return Answer(dict, rows, columns=[*shown, *columns("p_adjusted", "differs")], empty=empty)
    shown = [
        *columns("results", "models", "items"),
        *columns("all_solve", "none_solve", show=points),
        Column(
            "pairs", "pairs that differ", lambda tests: f"{sum(t['differs'] for t in tests)} of {len(tests)}"
        ),
        Column(
            "leaders", show=lambda best: ", ".join(f"{one['model']} {points(one['score'])}" for one in best)
        ),
    ]
    notes = [f"{each.results}: {each.reason}." for each in found if each.reason]
    return Answer(Leaders, found, notes=notes, columns=shown, empty=empty)


@question("items suites")
def suites(context: Context, _: Request) -> Answer[Holding]:
    """The indexed suites and sets of results."""
    shown = [
        *columns("name", "items", "models", "results"),
        Column("labels", show=lambda labels: excerpt(", ".join(labels))),
    ]
    return Answer(
        Holding, holdings.list_holdings(context.service), columns=shown, empty="Nothing is indexed."
    )


class Remove(Request):
    name: Annotated[Name, argument("NAME")] = Field(description="As `bhi items suites` lists it.")


@question("items remove")
def remove(context: Context, request: Remove) -> None:
    """Remove a suite from the index, and the results of that name from the store."""
    holdings.remove(context.service, request.name)

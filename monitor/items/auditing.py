"""`bhi items audit` and `bhi items leaders`: what per-question results in files or the store say."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from collectors.tables.options import ReadOptions
from monitor.catalog import ModelCatalog
from monitor.errors import NotFoundError, UserError, errors_about
from monitor.items import results
from monitor.items.answers import tabulate
from monitor.items.audit import Audit, AuditedItem, Summary, audit
from monitor.items.leaders import Leaders, compare_leaders
from monitor.items.result_files import joined_rows, mixed_benchmarks, name_list, read_results
from monitor.records import Record
from monitor.state.current import State
from monitor.store import reviews
from monitor.surfaces.parameters import COMMAND_ONLY, InCommand, Name, NameOrBlank, Place, Request, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, TextTable, columns
from monitor.wording import points

ITEM_DECISION = "question"  # The kind of a stored decision that an item is broken or sound.
_COLUMNS = (
    Column("item_id", "question"),
    Column("pass_rate", show=points),
    *(Column(key, show="{:.2f}".format) for key in ("discrimination", "suspicion")),
    Column("flags"),
    Column("other_answer"),
)
_Leaders = Annotated[int, InCommand("--top"), Field(ge=2, le=50, description="How many leaders to compare.")]


class _SavedNames(Request):
    """Over HTTP they are names, and never files."""

    results: list[Name]


class AuditRequest(Request):
    results: Annotated[list[Place], argument("RESULTS...")] = Field(
        description="A benchmark, or sets of its saved results. The command also takes files and folders."
    )
    suspects: bool = Field(False, description="List only the suspects.")
    leaders: _Leaders = 5
    size: int | None = Field(None, ge=1, le=10**7, description="The shorter test's length. Default: a fifth.")
    benchmark: Annotated[str, COMMAND_ONLY] = Field("", description="Which benchmark the files are of.")
    model: Annotated[str, COMMAND_ONLY] = Field("", description="The model, for a file that names none.")
    encoding: Annotated[NameOrBlank, COMMAND_ONLY] = Field(None, description="For text that is not UTF-8.")
    save: Annotated[bool, COMMAND_ONLY] = Field(
        False, description="Add the files to the benchmark's saved results."
    )
    summary: Annotated[bool, COMMAND_ONLY] = Field(
        False, description="Print only the summary, as one object."
    )
    shorter: Annotated[Path | None, COMMAND_ONLY] = Field(None, description="Write the shorter test's ids.")


@dataclass(frozen=True)
class AuditReport:
    summary: Summary
    questions: list[AuditedItem]


@question("items audit", "/items/audit", gives=AuditReport, follows_state=False)
def audit_report(context: Context, request: AuditRequest) -> Answer[AuditedItem | Summary]:
    """Which questions look broken, and how much of the headroom is real. Most suspect first."""
    found = audit_of(context, request)
    if request.shorter:
        _write_ids(request.shorter, found.summary)
    sentences = list(_sentences(found.summary))
    notes = [*(() if context.output == "table" else sentences), *found.summary.notes]
    if request.summary:
        return Answer(Summary, [found.summary], summary=found.summary, notes=notes, display=sentences)
    rows = found.items(only_suspects=request.suspects)
    whole = AuditReport(found.summary, rows) if context.over_http else None
    display: list[Block] = [TextTable(rows, _COLUMNS, "No question is suspect."), *sentences]
    return Answer(AuditedItem, rows, summary=whole, notes=notes, display=display)


def audit_of(context: Context, request: AuditRequest) -> Audit:
    """Only a command takes a name for a file."""
    names, top, size = request.results, request.leaders, request.size
    if context.over_http:
        _SavedNames.read({"results": request.results})
    elif any(map(os.path.lexists, names)):
        files, catalog = list(map(Path, names)), context.settings.benchmark_catalog()
        options = ReadOptions(
            benchmark=request.benchmark, model=request.model, encoding=request.encoding, catalog=catalog
        )
        if not request.save:
            models = ModelCatalog(aliases=context.settings.aliases.models)
            found = read_results(files, catalog, models, options, context.notes)
            total = catalog.facts(found.benchmark).items
            return audit(found.benchmark, tabulate(found.rows), top=top, size=size, total=total)
        state = context.service.state()
        found = read_results(files, state.catalog, state.dataset.models, options, context.notes)
        results.save(context.service, [found])
        context.notes.append(f"Saved under {found.name}.")
        names = [found.name]
    with errors_about("results"):
        return audit_saved(context.service.state(), names, top=top, size=size)


def audit_saved(state: State, names: Sequence[str], *, top: int = 5, size: int | None = None) -> Audit:
    """Each name is a set of results, or a benchmark, which stands for all its sets."""
    catalog, saved = state.catalog, {each.name: each.benchmark for each in results.saved_sets(state)}
    benchmarks = {name: results.benchmark_of(state, name) for name in names}
    if unknown := [name for name, benchmark in benchmarks.items() if benchmark not in saved.values()]:
        raise NotFoundError(f"No file or saved results are called {unknown[0]!r}. Saved: {name_list(saved)}.")
    if len(set(benchmarks.values())) > 1:
        raise mixed_benchmarks(list(benchmarks.values()), "Give one at a time.")
    benchmark = benchmarks[names[0]]
    whole = any(name not in saved or catalog.resolve(name).id == benchmark for name in names)
    sets = results.load(state, [name for name in saved if saved[name] == benchmark] if whole else names)
    with state.store.read() as transaction:
        decided = {
            one.subject["item_id"]: one.accepted
            for one in reviews.decisions(transaction)
            if one.kind == ITEM_DECISION and catalog.resolve(one.subject["benchmark"]).id == benchmark
        }
    total = catalog.facts(benchmark).items
    return audit(benchmark, tabulate(joined_rows(sets)), decided, top=top, size=size, total=total)


def ceiling_sentence(found: Summary) -> str:
    return (
        f"The true ceiling is from {points(found.ceiling_low)} to {points(found.ceiling_high)}. "
        f"The best model scores {points(found.best_score)}. Of the {points(1 - found.best_score)} points "
        f"that it leaves, {points(found.headroom_low)} to {points(found.headroom_high)} are real headroom."
    )


def _sentences(found: Summary) -> Iterator[str]:
    decided = f", {found.confirmed:,} confirmed, {found.dismissed:,} dismissed"
    yield (
        f"{found.benchmark}: {found.audited:,} questions, {found.models} models. "
        f"{found.solved_by_all:,} solved by all, {found.solved_by_none:,} solved by none, "
        f"{found.suspected:,} suspected broken{decided if found.confirmed or found.dismissed else ''}."
    )
    yield ceiling_sentence(found)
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
def leading_models(context: Context, request: LeadersRequest) -> Answer[Leaders | Record]:
    """The shares of items that all leading models solve and that none does, and which leaders differ."""
    with errors_about("results"):
        saved = results.load(context.service.state(), request.results)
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

"""Commands for the question audit, which work without the `items` extra."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import report_rejects, rescored
from monitor.cli.output import Column, Format, FormatOption, emit, note, points, say
from monitor.errors import UserError

if TYPE_CHECKING:
    from collectors.tables.options import ReadOptions
    from monitor.items.audit.report import Audit, Summary

app = typer.Typer(rich_markup_mode=None)

_Benchmark = Annotated[str, typer.Argument(metavar="BENCHMARK", help="One whose results are saved.")]
_Ids = Annotated[list[str], typer.Argument(metavar="ITEM_ID...", help="As `bhi items audit` lists them.")]
_COLUMNS = (
    Column("item_id", "question"),
    Column("pass_rate", show=points),
    *(Column(key, show="{:.2f}".format) for key in ("discrimination", "suspicion")),
    Column("flags"),
    Column("other_answer"),
)


@app.command()
def audit(
    results: Annotated[
        list[str],
        typer.Argument(metavar="RESULTS...", help="Files, folders of logs, or saved results by name."),
    ],
    benchmark: Annotated[str, typer.Option(metavar="NAME", help="Which benchmark the files are of.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="The model, for a file that names none.")] = "",
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="For text that is not UTF-8.")] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Add the files to the benchmark's saved results.")
    ] = False,
    suspects: Annotated[bool, typer.Option("--suspects", help="List only the suspects.")] = False,
    summary: Annotated[
        bool, typer.Option("--summary", help="Print only the summary, as one object.")
    ] = False,
    top: Annotated[int, typer.Option(min=2, max=50, metavar="N", help="How many leaders to compare.")] = 5,
    shorter: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the shorter test's ids.")
    ] = None,
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The shorter test's length. Default: a fifth.")
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Which questions look broken, and how much of the headroom is real. Most suspect first."""
    from collectors.tables.options import ReadOptions

    found = _audit(
        results, ReadOptions(benchmark=benchmark, model=model, encoding=encoding), top, size, save=save
    )
    if not summary:
        emit(found.questions(only_suspects=suspects), output, _COLUMNS, "No question is suspect.")
    elif output != Format.TABLE:
        emit(asdict(found.summary), output)
    for line in _sentences(found.summary):
        (say if output == Format.TABLE else note)(line)
    for each in found.summary.notes:
        note(each)
    if shorter:
        _write_ids(shorter, found.summary)


def _audit(results: list[str], options: "ReadOptions", top: int, size: int | None, *, save: bool) -> "Audit":
    from monitor.items.result_files import audit_files
    from monitor.settings import load_settings

    are_files = any(os.path.lexists(each) for each in results)
    if are_files and not save:
        return audit_files(
            load_settings(), list(map(Path, results)), options, report_rejects, top=top, size=size
        )
    from monitor.items import audits
    from monitor.service import open_service

    service = open_service()
    if are_files:
        results = [audits.save_files(service, list(map(Path, results)), options, report_rejects)]
        note(f"Saved under {results[0]}.")
    return audits.audit_saved(service, results, top=top, size=size)


@app.command()
def confirm(benchmark: _Benchmark, ids: _Ids) -> None:
    """Record that questions are broken. That moves the audit's range, and no verdict."""
    _decide(benchmark, ids, broken=True)


@app.command()
def dismiss(benchmark: _Benchmark, ids: _Ids) -> None:
    """Record that questions are sound."""
    _decide(benchmark, ids, broken=False)


@app.command()
def accept(
    benchmark: _Benchmark,
    ceiling: Annotated[float, typer.Argument(help="Within the audit's range, such as 94.5 or 0.945.")],
) -> None:
    """Judge the benchmark against this ceiling from now on, citing its audit."""
    from monitor.items.audits import accept_ceiling
    from monitor.service import open_service

    service = open_service()
    decision = accept_ceiling(service, benchmark, ceiling)
    rescored(service)
    say(f"{decision.summary}. `bhi review undo {decision.id}` takes that back.")


def _decide(benchmark: str, ids: list[str], *, broken: bool) -> None:
    from monitor.items.audits import decide_questions
    from monitor.service import open_service

    after = decide_questions(open_service(), benchmark, ids, broken=broken)
    say(
        f"Suspects left: {after.suspected:,}. Confirmed: {after.confirmed:,}. Dismissed: {after.dismissed:,}."
    )
    say(_ceiling(after))


def _ceiling(found: "Summary") -> str:
    return (
        f"The true ceiling is from {points(found.ceiling_low)} to {points(found.ceiling_high)}. "
        f"The best model scores {points(found.best_score)}."
    )


def _sentences(found: "Summary") -> Iterator[str]:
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


def _write_ids(file: Path, found: "Summary") -> None:
    if found.shorter is None:
        raise UserError(f"There is no shorter test to write to {file}.")
    try:
        file.write_text("".join(f"{each}\n" for each in found.shorter.item_ids), encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}.") from None

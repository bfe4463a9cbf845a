"""Commands for items. Indexing and searching need the `items` extra."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from monitor.cli import audit
from monitor.cli.options import fresh_service, report_rejects
from monitor.cli.output import Column, Format, FormatOption, emit, note, points, progress, say
from monitor.errors import UserError
from monitor.items.anchors import Anchors

app = typer.Typer(
    help="Audit benchmark questions, and search them by use case.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(audit.app)

_EXTRA = ("bm25s", "huggingface_hub", "onnxruntime", "tokenizers")

_Judge = Annotated[
    bool, typer.Option("--judge/--no-judge", help="Use the configured endpoint, if there is one.")
]
_Anchors = Annotated[
    Anchors, typer.Option(case_sensitive=False, help="How the endpoint rewrites the use case.")
]
_Timeout = Annotated[
    float, typer.Option(min=0.01, max=3600, metavar="SECONDS", help="For each endpoint request.")
]


@app.command()
def index(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="Items or results.")] = None,
    download: Annotated[
        list[str] | None, typer.Option(metavar="SUITE", help="An open suite; repeatable.")
    ] = None,
    suite: Annotated[str, typer.Option(metavar="NAME", help="Default: the file's own, or its name.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="The model whose results these are.")] = "",
    embed: Annotated[
        bool, typer.Option("--embed/--no-embed", help="Without vectors, search uses BM25.")
    ] = True,
    output: FormatOption = Format.TABLE,
) -> None:
    """Add items and per-item results, and embed what is new. Exits 1 if an input failed."""
    _need_extra()
    from monitor.items.finding import index_items
    from monitor.service import open_service

    with _stages() as advance:
        report = index_items(
            open_service(),
            files or (),
            download or (),
            suite=suite,
            model=model,
            embed=embed,
            progress=advance,
        )
    for each in report.inputs:
        if each.error:
            note(f"Error: {each.input}: {each.error}.")
        elif each.rejects:
            note(f"In {each.input}:")
            report_rejects(each.rejects)
    columns = [*map(Column, ("input", "items", "added", "replaced", "results"))]
    columns += [Column("rejects", "rejected", lambda rejects: str(len(rejects))), Column("error")]
    emit(report.inputs, output, columns, empty="No input was given.")
    held = f"The index holds {report.items:,} items, {report.distinct:,} of them distinct"
    _notes([*report.notes, f"{held}; {report.embedded:,} were embedded now."])
    if any(each.error for each in report.inputs):
        raise typer.Exit(1)


@app.command()
def search(
    text: Annotated[str, typer.Argument(help="A use case, in plain words.")],
    count: Annotated[int, typer.Option("-k", metavar="N", help="How many items.")] = 20,
    closest: Annotated[
        bool, typer.Option("--closest", help="List items even if none seems related.")
    ] = False,
    bm25: Annotated[bool, typer.Option("--bm25", help="Match words only: the baseline.")] = False,
    judge: _Judge = True,
    anchors: _Anchors = Anchors.EXAMPLES,
    timeout: _Timeout = 60,
    output: FormatOption = Format.TABLE,
) -> None:
    """The items that test a use case, each with its benchmark's verdict."""
    _need_extra()
    from monitor.items import finding as items

    found = items.search(
        fresh_service(), text, count, items.SearchOptions(judge, anchors, timeout, bm25), closest=closest
    )
    columns = [
        Column("relevance", show=points),
        Column("item_id", "item"),
        Column("suite"),
        Column("verdict"),
    ]
    if any(hit.judged for hit in found.hits):
        columns.append(Column("grade", "judge", lambda grade: "relevant" if grade else "partly"))
    emit(found.hits, output, [*columns, Column("text", show=_excerpt)], empty="No items.")
    if found.summary:
        (say if output == Format.TABLE else note)(found.summary)
    _notes(found.notes + (["--closest lists the nearest anyway."] if found.withheld else []))


@app.command()
def coverage(
    use_case: Annotated[str, typer.Argument(help='Such as "writing {} code"; {} stands for the facet.')],
    facets: Annotated[list[str], typer.Argument(metavar="FACET...", help="Such as Python Go COBOL.")],
    count: Annotated[int, typer.Option("-k", metavar="N", help="Items of each facet for the judge.")] = 50,
    judge: _Judge = True,
    timeout: _Timeout = 60,
    output: FormatOption = Format.TABLE,
) -> None:
    """How many items test each facet of a use case."""
    _need_extra()
    from monitor.items import finding as items

    found = items.coverage(
        fresh_service(), use_case, facets, count, items.SearchOptions(judge, timeout=timeout)
    )
    columns = [Column("facet"), Column("items"), Column("healthy_items", "in healthy benchmarks")]
    columns.append(Column("unknown_items", "of unknown health"))
    if any(facet.judged for facet in found.facets):
        columns += [Column("judged"), Column("relevant")]
    emit(found.facets, output, [*columns, Column("suites", show=_shares)])
    _notes(found.notes)


@app.command()
def agreement(
    trusted: Annotated[
        str, typer.Option(metavar="SUITE[:LABEL,…]", help="The items whose ranking you trust.")
    ],
    use_case: Annotated[str, typer.Argument(help="Compare the items found for this.")] = "",
    selection: Annotated[
        str, typer.Option("--items", metavar="SUITE[:LABEL,…]", help="Or a draw of these.")
    ] = "",
    count: Annotated[
        int, typer.Option("-k", min=1, metavar="N", help="How many items to find or draw.")
    ] = 200,
    results: Annotated[str, typer.Option(metavar="NAME", help="Which results, if items have several.")] = "",
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the random draws.")] = 0,
    judge: _Judge = True,
    anchors: _Anchors = Anchors.EXAMPLES,
    timeout: _Timeout = 60,
    output: FormatOption = Format.TABLE,
) -> None:
    """Whether some items rank models as a trusted set does. Prints one object."""
    _need_extra()
    from monitor.items import finding as items
    from monitor.service import open_service

    asking = items.SearchOptions(judge, anchors, timeout)
    found = items.agreement(
        open_service(),
        trusted,
        use_case=use_case,
        selection=selection,
        count=count,
        preferred=results,
        seed=seed,
        asking=asking,
    )
    figures = [
        Column(key, show="{:.3f}".format)
        for key in ("delta", "low", "high", "tau_gold", "tau_retrieved", "p_value")
    ]
    emit(found, output, [*figures, *map(Column, ("differs", "models", "retrieved", "trusted", "overlap"))])
    _notes(found.notes)


@app.command()
def leaders(
    results: Annotated[list[str] | None, typer.Argument(metavar="[RESULTS]...", help="Default: all.")] = None,
    top: Annotated[int, typer.Option(metavar="N", help="How many models lead.")] = 5,
    pairs: Annotated[bool, typer.Option("--pairs", help="List the paired tests instead.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """The shares of items that all leading models solve and that none does, and which leaders differ."""
    from monitor.items import holdings
    from monitor.service import open_service

    found = holdings.leaders(open_service(), results or (), top)
    empty = "No per-item results to compare."
    if pairs:
        rows = [{"results": each.results, **asdict(pair)} for each in found for pair in each.pairs]
        columns = [
            *map(Column, ("results", "better", "worse")),
            *(Column(key, show=points) for key in ("gap", "low", "high")),
        ]
        emit(rows, output, [*columns, *map(Column, ("p_adjusted", "differs"))], empty)
        return
    columns = [
        *map(Column, ("results", "models", "items")),
        *(Column(key, show=points) for key in ("all_solve", "none_solve")),
        Column(
            "pairs", "pairs that differ", lambda tests: f"{sum(t['differs'] for t in tests)} of {len(tests)}"
        ),
        Column(
            "leaders", show=lambda best: ", ".join(f"{one['model']} {points(one['score'])}" for one in best)
        ),
    ]
    emit(found, output, columns, empty)
    _notes(f"{each.results}: {each.reason}." for each in found if each.reason)


@app.command()
def suites(output: FormatOption = Format.TABLE) -> None:
    """The indexed suites and sets of results."""
    from monitor.items.holdings import list_holdings
    from monitor.service import open_service

    columns = [
        *map(Column, ("name", "items", "models", "results")),
        Column("labels", show=lambda labels: _excerpt(", ".join(labels))),
    ]
    emit(list_holdings(open_service()), output, columns, empty="Nothing is indexed.")


@app.command()
def remove(name: Annotated[str, typer.Argument(help="As `bhi items suites` lists it.")]) -> None:
    """Remove a suite from the index, and the results of that name from the store."""
    from monitor.items import holdings
    from monitor.service import open_service

    holdings.remove(open_service(), name)


def _need_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise UserError(
            "Item search is an optional extra. Install it with `pip install 'bhi-monitor[items]'`; "
            "in a checkout, `./run items …` does that."
        )


@contextmanager
def _stages() -> Iterator[Callable[[str, int, int], None]]:
    """One progress display after another."""
    with ExitStack() as stack:
        started: dict[str, Callable[[int, int], None]] = {}

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in started:
                stack.close()
                started[stage] = stack.enter_context(progress(stage))
            started[stage](done, total)

        yield advance


def _notes(notes: Iterable[str]) -> None:
    for each in notes:
        note(each)


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 110 else f"{text[:109]}…"


def _shares(shares: list[dict[str, Any]]) -> str:
    return ", ".join(f"{one['suite']} {one['items']} ({one['verdict'] or 'no scores'})" for one in shares)

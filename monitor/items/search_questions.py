"""Indexing items, and searching them by use case. The `items` extra is loaded on first use."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from monitor.errors import NotInstalledError, UserError, errors_about, option
from monitor.ingest.receipt import notes_on_rejects
from monitor.items.anchors import Anchors, SearchOptions
from monitor.items.audit.agreement import Agreement
from monitor.items.reports import Coverage, FacetCoverage, Hit, InputReport, SearchResult
from monitor.surfaces.parameters import InCommand, InvalidRequestError, Name, Request, Text, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, TextTable, columns, excerpt
from monitor.wording import points

NO_EXTRA = (
    "Item search is an optional extra. Install it with `pip install 'bhi-monitor[items]'`, or in a checkout "
    "with `./run items --help`, and then index some items with `bhi items index`."
)
_EXTRA = ("bm25s", "huggingface_hub", "onnxruntime", "tokenizers")
_K = InCommand("-k")


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def _check(context: Context, count: int = 0, most_over_http: int = 200) -> None:
    if not has_extra():
        raise NotInstalledError(NO_EXTRA)
    if context.over_http and count > most_over_http:
        raise InvalidRequestError({"k": f"should be less than or equal to {most_over_http}"})


class IndexRequest(Request):
    files: Annotated[list[Path], argument("[FILE]...")] = Field([], description="Items or results.")
    download: Annotated[list[Name], InCommand(metavar="SUITE")] = Field([], description="An open suite.")
    suite: str = Field("", description="Default: the file's own, or its name.")
    model: str = Field("", description="The model whose results these are.")
    embed: Annotated[bool, InCommand("--embed/--no-embed")] = Field(
        True, description="Without vectors, search uses BM25."
    )


@question("items index")
def index(context: Context, request: IndexRequest) -> Answer[InputReport]:
    """Add items and per-item results, and embed what is new. Exits 1 if an input failed."""
    _check(context)
    from monitor.items.finding import index_items

    options = request.model_dump(include={"suite", "model", "embed"})
    report = index_items(
        context.service, request.files, request.download, **options, counter=context.progress.counter
    )
    notes = []
    for each in report.inputs:
        if each.error:
            notes.append(f"Error: {each.input}: {each.error}.")
        elif each.rejects:
            notes.append("\n".join([f"In {each.input}:", *notes_on_rejects(each.rejects)]))
    held = f"The index holds {report.items:,} items, {report.distinct:,} of them distinct"
    rejected = Column("rejects", "rejected", lambda rejects: str(len(rejects)))
    return Answer(
        InputReport,
        report.inputs,
        notes=[*notes, *report.notes, f"{held}; {report.embedded:,} were embedded now."],
        columns=[*columns("input", "items", "added", "replaced", "results"), rejected, Column("error")],
        empty="No input was given.",
        failed=any(each.error for each in report.inputs),
    )


class _Judged(Request):
    judge: Annotated[bool, InCommand("--judge/--no-judge")] = Field(
        True, description="Use the configured endpoint, if there is one."
    )
    anchors: Anchors = Field(Anchors.EXAMPLES, description="How the endpoint rewrites the use case.")
    timeout: Annotated[float, InCommand(metavar="SECONDS", only=True)] = Field(
        60, ge=0.01, le=3600, description="For each endpoint request."
    )

    def asking(self, *, bm25: bool = False) -> SearchOptions:
        return SearchOptions(self.judge, self.anchors, self.timeout, bm25)


class Search(_Judged):
    q: Annotated[Text, argument("TEXT")] = Field(description="A use case, in plain words.")
    k: Annotated[int, _K] = Field(20, description="How many items.")
    closest: bool = Field(False, description="List the nearest items even if none seems related.")
    bm25: bool = Field(False, description="Match words only: the baseline.")


@question("items search", "/items/search", gives=SearchResult, command_lists_rows=True, follows_state=False)
def search(context: Context, request: Search) -> Answer[Hit]:
    """The items that test a use case, each with its benchmark's verdict."""
    _check(context, request.k)
    from monitor.items import finding

    with errors_about("q"):
        found = finding.search(
            context.state, request.q, request.k, request.asking(bm25=request.bm25), closest=request.closest
        )
    shown = [Column("relevance", show=points), Column("item_id", "item"), *columns("suite", "verdict")]
    if any(hit.judged for hit in found.hits):
        shown.append(Column("grade", "judge", lambda grade: "relevant" if grade else "partly"))
    display: list[Block] = [
        TextTable(found.hits, [*shown, Column("text", show=excerpt)], "No items."),
        *filter(None, [found.summary]),
    ]
    notes = [found.summary if context.output in ("json", "csv") else "", *found.notes]
    notes.append(
        f"{option('closest')} lists the nearest anyway."
        if found.withheld and context.output != "page"
        else ""
    )
    return Answer(Hit, found.hits, summary=found, notes=notes, display=display)


class Facets(_Judged):
    q: Annotated[Text, argument("USE_CASE")] = Field(
        description='Such as "writing {} code"; {} stands for the facet.'
    )
    facet: Annotated[list[Name], argument("FACET...")] = Field(
        max_length=50, description="Such as Python, Go and COBOL."
    )
    k: Annotated[int, _K] = Field(50, description="Items of each facet for the judge.")


@question("items coverage", "/items/coverage", gives=Coverage, command_lists_rows=True, follows_state=False)
def coverage(context: Context, request: Facets) -> Answer[FacetCoverage]:
    """How many items test each facet of a use case."""
    _check(context, request.k, 50)
    from monitor.items import finding

    found = finding.coverage(context.state, request.q, request.facet, request.k, request.asking())
    shown = [*columns("facet", "items"), Column("healthy_items", "in healthy benchmarks")]
    shown.append(Column("unknown_items", "of unknown health"))
    shown += columns("judged", "relevant") if any(facet.judged for facet in found.facets) else []
    shown.append(Column("suites", show=_shares))
    return Answer(FacetCoverage, found.facets, summary=found, notes=found.notes, columns=shown)


def _shares(shares: list[dict[str, Any]]) -> str:
    return ", ".join(f"{one['suite']} {one['items']} ({one['verdict'] or 'no scores'})" for one in shares)


class AgreesWith(_Judged):
    trusted: Annotated[Name, InCommand(metavar="SUITE[:LABEL,…]")] = Field(
        description="The items whose ranking you trust."
    )
    q: Annotated[Text | None, argument("[USE_CASE]")] = Field(
        None, description="Compare the items found for this."
    )
    items: Annotated[Name | None, InCommand(metavar="SUITE[:LABEL,…]")] = Field(
        None, description="Or a draw of these."
    )
    k: Annotated[int, _K] = Field(200, ge=1, description="How many items to find or draw.")
    results: Name | None = Field(None, description="Which results, if items have several.")
    seed: int = Field(0, ge=0, le=2**32, description="For the random draws.")


@question("items agreement", "/items/agreement", gives=Agreement, follows_state=False)
def agreement(context: Context, request: AgreesWith) -> Answer[Agreement]:
    """Whether some items rank models as a trusted set does. It gives one object."""
    _check(context, request.k, 2000)
    from monitor.items import finding

    if bool(request.q) == bool(request.items):
        raise UserError(f"Give either a use case or {option('items')}, to compare with the trusted set.", "q")
    found = finding.agreement(
        context.service,
        request.trusted,
        use_case=request.q or "",
        selection=request.items or "",
        count=request.k,
        preferred=request.results or "",
        seed=request.seed,
        asking=request.asking(),
    )
    shown = columns("delta", "low", "high", "tau_gold", "tau_retrieved", "p_value", show="{:.3f}".format)
    shown += columns("differs", "models", "retrieved", "trusted", "overlap")
    return Answer(Agreement, [found], summary=found, notes=found.notes, columns=shown)

"""Adding items and results to the index and the store, listing them and removing them."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from collectors.fetch import Fetcher
from collectors.rows import Reject, SourceError
from collectors.tables.items import Item, Reading
from collectors.tables.options import ReadOptions
from collectors.tables.questions import read_file
from collectors.text import printable
from monitor.ingest.imports import notes_on_rejects
from monitor.items import results
from monitor.items.downloads import SUITES, download
from monitor.items.embedder import Embedder, ModelError
from monitor.items.index import Index, join_duplicates, places_by_id
from monitor.items.ranking import WordIndex
from monitor.items.result_files import ResultSet, sets_in, with_benchmark_of_ids
from monitor.items.searching import embedder_of, require_extra
from monitor.state.current import State
from monitor.store import notes, question_results
from monitor.surfaces.parameters import InCommand, Name, Request, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Column, columns, excerpt


@dataclass(frozen=True, slots=True)
class InputReport:
    input: str
    items: int = 0
    added: int = 0
    replaced: int = 0
    results: int = 0
    rejects: list[Reject] = field(default_factory=list)
    error: str | None = None


class IndexRequest(Request):
    files: Annotated[list[Path], argument("[FILE]...")] = Field([], description="Items or results.")
    download: Annotated[list[Name], InCommand(metavar="SUITE")] = Field([], description="An open suite.")
    suite: str = Field("", description="Default: the file's own, or its name.")
    model: str = Field("", description="The model whose results these are.")
    embed: Annotated[bool, InCommand("--embed/--no-embed")] = Field(
        True, description="Without vectors, search uses BM25."
    )


@question("items index")
def add_to_index(context: Context, request: IndexRequest) -> Answer[InputReport]:
    """Add items and per-item results, and embed what is new. Exits 1 if an input failed."""
    require_extra()
    catalog = context.settings.benchmark_catalog()
    ids = {suite: catalog.resolve(suite).id for suite in SUITES}
    wanted = [suite for name in request.download for suite in results.named_by(catalog, name, ids)]
    results.check_known(wanted, SUITES, "There is no download called")
    request = request.model_copy(update={"download": wanted})
    settings, embedded, warning = context.settings, 0, ""
    index = Index.of(settings.home)
    with index.writing():
        inputs, items, found = _read_inputs(context, request, index)
        texts = index_words(index, items)
        # Without new results too, since the audit's pages show the text of newly indexed items.
        if found or results.saved_sets(context.service.state()):
            results.save(context.service, found)
        if request.embed and texts:
            try:
                embedder = embedder_of(settings.items.model)
                embedded = embed_new(index, embedder, texts, context.progress.counter("Embedding"))
            except ModelError as error:
                warning = f"Warning: nothing was embedded, so search will use the BM25 fallback: {error}."
    held = f"The index holds {len(items):,} items, {len(texts):,} of them distinct"
    rejected = Column("rejects", "rejected", lambda rejects: str(len(rejects)))
    return Answer(
        InputReport,
        inputs,
        notes=[
            *map(_problems_of, inputs),
            warning,
            *_unmatched_ids(context.service.state(), items),
            f"{held}; {embedded:,} were embedded now.",
        ],
        columns=[*columns("input", "items", "added", "replaced", "results"), rejected, Column("error")],
        empty="No input was given.",
        failed=any(each.error for each in inputs),
    )


def _read_inputs(
    context: Context, request: IndexRequest, index: Index
) -> tuple[list[InputReport], list[Item], list[ResultSet]]:
    """Adds the items of each input that can be read. Also returns all items, and the inputs' results."""
    settings, catalog = context.settings, context.service.state().catalog
    options = ReadOptions(benchmark=request.suite, model=request.model, catalog=settings.benchmark_catalog())
    fetcher, count = Fetcher(mirror=settings.mirror), context.progress.counter("Reading")
    readers = [(printable(str(file)), partial(read_file, file, options)) for file in request.files]
    readers += [(name, partial(download, name, fetcher)) for name in request.download]
    before = {(item.suite, item.item_id): item for item in index.items()}
    items, inputs, found = dict(before), [], []
    for done, (name, read) in enumerate(readers):
        count(done, len(readers))
        try:
            reading = read()
        except SourceError as error:
            inputs.append(InputReport(name, error=printable(str(error))))
            continue
        inputs.append(_add_items(items, name, reading))
        for each in sets_in(reading, catalog):
            found.append(with_benchmark_of_ids(catalog, each) if each.name == reading.name else each)
    if items != before:
        index.save_items(items.values())
    return inputs, list(items.values()), found


def _add_items(items: dict[tuple[str, str], Item], name: str, reading: Reading) -> InputReport:
    """An item replaces the one with its suite and id."""
    added = replaced = 0
    for item in reading.items:
        old = items.get((item.suite, item.item_id))
        added += old is None
        replaced += old is not None and old.content != item.content
        items[item.suite, item.item_id] = item
    count = len(reading.results.drop_duplicates(["suite", "model", "item_id"]))
    return InputReport(name, len(reading.items), added, replaced, count, reading.rejects)


def index_words(index: Index, items: Iterable[Item]) -> list[str]:
    """Saves the BM25 index of the distinct items, and returns their texts."""
    texts = [copies[0].content for copies in join_duplicates(items)]
    if texts:
        WordIndex(texts, index.folder).save()
    return texts


def embed_new(
    index: Index, embedder: Embedder, texts: list[str], progress: Callable[[int, int], None]
) -> int:
    """Embed the texts that have no vector. Each chunk is stored when it is finished."""
    _, stored = index.vectors(embedder, texts)
    missing = [text for text, has_vector in zip(texts, stored, strict=True) if not has_vector]
    done = 0
    if missing:
        progress(done, len(missing))
    for vectors in embedder.embed_chunks(missing):
        index.add_vectors(embedder, missing[done : done + len(vectors)], vectors)
        done += len(vectors)
        progress(done, len(missing))
    return done


def _problems_of(report: InputReport) -> str:
    if report.error:
        return f"Error: {report.input}: {report.error}."
    return "\n".join([f"In {report.input}:", *notes_on_rejects(report.rejects)]) if report.rejects else ""


def _unmatched_ids(state: State, items: list[Item]) -> list[str]:
    return [
        f"{count:,} ids in the results {each.name} match no one item; agreement omits them."
        for each in results.load(state)
        if (count := len(set(each.rows["item_id"]) - places_by_id(items, each.name).keys()))
    ]


@dataclass(frozen=True, slots=True)
class Holding:
    """A suite, a set of results, or both if they share a name."""

    name: str
    items: int
    labels: list[str]
    models: int
    results: int


def holdings(state: State) -> list[Holding]:
    items = Index.of(state.settings.home).items()
    saved = {each.name: (each.models, each.results) for each in results.saved_sets(state)}
    counts = Counter(item.suite for item in items)
    labels = sorted({(item.suite, item.label) for item in items if item.label})
    return [
        Holding(
            name, counts[name], [label for suite, label in labels if suite == name], *saved.get(name, (0, 0))
        )
        for name in sorted({*counts, *saved})
    ]


@question("items suites")
def suites(context: Context, _: Request) -> Answer[Holding]:
    """The indexed suites and sets of results."""
    shown = [
        *columns("name", "items", "models", "results"),
        Column("labels", show=lambda labels: excerpt(", ".join(labels))),
    ]
    return Answer(Holding, holdings(context.service.state()), columns=shown, empty="Nothing is indexed.")


class RemoveRequest(Request):
    name: Annotated[Name, argument("NAME")] = Field(description="As `bhi items suites` lists it.")


@question("items remove")
def remove(context: Context, request: RemoveRequest) -> None:
    """Remove a suite from the index, and the results of that name from the store."""
    held = {each.name: each for each in holdings(context.service.state())}
    results.check_known([request.name], held, "Nothing indexed is called")
    if held[request.name].items:
        index = Index.of(context.settings.home)
        with index.writing():  # The vectors stay, in case the suite comes back.
            index.save_items(item for item in index.items() if item.suite != request.name)
    with context.service.store.write() as transaction:
        question_results.delete_set(transaction, request.name)
        notes.mark_changed(transaction)

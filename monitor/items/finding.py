"""Item search, coverage and agreement. Importing this needs the `items` extra."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from collectors.fetch import Fetcher
from collectors.rows import SourceError
from collectors.tables.items import Item, Reading
from collectors.tables.options import ReadOptions
from collectors.tables.questions import read_file
from collectors.text import printable
from monitor.conditions import ADVICE
from monitor.errors import NotFoundError, UserError
from monitor.items import results
from monitor.items.anchors import SearchOptions
from monitor.items.audit.agreement import Agreement, measure_agreement
from monitor.items.audit.answers import tabulate, well_covered
from monitor.items.coverage import cover
from monitor.items.embedder import Embedder, ModelError
from monitor.items.endpoint import Endpoint
from monitor.items.index import Index
from monitor.items.indexing import Editor, embed_new
from monitor.items.reports import (
    Coverage,
    FacetCoverage,
    Hit,
    IndexReport,
    InputReport,
    SearchResult,
    SuiteShare,
)
from monitor.items.result_files import ResultSet, identified, sets_in
from monitor.items.search import Searcher
from monitor.items.selection import listed, owners, scores_of, select
from monitor.items.suites import SUITES, download
from monitor.service import Service
from monitor.settings import Settings
from monitor.state.current import State
from monitor.state.views import rank

MAX_HITS = 5000
_COPIES = (
    "An item that is in several suites counts for each, so the suites' counts add up to more than the total."
)


_DEFAULT = SearchOptions()


def index_items(
    service: Service,
    files: Sequence[Path] = (),
    downloads: Sequence[str] = (),
    *,
    suite: str = "",
    model: str = "",
    embed: bool = True,
    counter: Callable[[str], Callable[[int, int], None]] = lambda _: lambda *_: None,
) -> IndexReport:
    """Adds every input that can be read, then embeds all that lack a vector. Results go to the store."""
    if unknown := [name for name in downloads if name not in SUITES]:
        raise NotFoundError(f"There is no download called {unknown[0]!r}. There are: {listed(set(SUITES))}.")
    settings, notes, embedded = service.settings, [], 0
    index = Index.of(settings.home)
    options = ReadOptions(benchmark=suite, model=model, catalog=settings.benchmark_catalog())
    fetcher = Fetcher(mirror=settings.mirror)
    with index.writing():
        editor, found = Editor(index), list[ResultSet]()
        readers = [(str(file), partial(read_file, file, options)) for file in files]
        readers += [(name, partial(download, name, fetcher)) for name in downloads]
        inputs, count = [], counter("Reading")
        for done, (name, read) in enumerate(readers):
            count(done, len(readers))
            inputs.append(_add(service, editor, found, printable(name), read))
        texts = editor.save()
        results.save(service, found)
        if embed and texts:
            try:
                embedded = embed_new(index, _embedder(settings.items.model), texts, counter("Embedding"))
            except ModelError as error:
                notes.append(f"Warning: nothing was embedded, so search will use the BM25 fallback: {error}.")
    items = list(editor.items.values())
    for each in results.load(service):
        if unmatched := len(set(each.rows["item_id"]) - owners(items, each.name).keys()):
            notes.append(
                f"{unmatched:,} ids in the results {each.name} match no one item; agreement omits them."
            )
    return IndexReport(inputs, len(items), len(texts), embedded, notes)


def _add(
    service: Service, editor: Editor, found: list[ResultSet], name: str, read: Callable[[], Reading]
) -> InputReport:
    """Gives one input's items to the editor, and adds its results to `found`."""
    try:
        reading = read()
    except SourceError as error:
        return InputReport(name, error=printable(str(error)))
    change, catalog = editor.add(reading), service.state().catalog
    found += (
        identified(catalog, each) if each.name == reading.name else each for each in sets_in(reading, catalog)
    )
    count = len(reading.results.drop_duplicates(["suite", "model", "item_id"]))
    return InputReport(name, len(reading.items), change.added, change.replaced, count, reading.rejects)


def search(
    state: State,
    use_case: str,
    count: int = 20,
    asking: SearchOptions = _DEFAULT,
    *,
    closest: bool = False,
) -> SearchResult:
    searcher, endpoint, notes = _prepare(state.settings, asking, count)
    found = searcher.find(use_case, count, endpoint, asking.anchors, closest=closest)
    shares = _shares(state, [match.copies for match in found.matches])
    by_suite = {share.suite: share for share in shares}
    hits = []
    for match in found.matches:
        item, *others = match.copies
        hits.append(
            Hit(
                item_id=item.item_id,
                suite=item.suite,
                text=item.text,
                relevance=match.relevance,
                choices=list(item.choices),
                benchmark=by_suite[item.suite].benchmark,
                verdict=by_suite[item.suite].verdict,
                judged=match.grade is not None,
                grade=match.grade,
                also_in=sorted({other.suite for other in others} - {item.suite}),
            )
        )
    notes += found.notes + ([_COPIES] if any(hit.also_in for hit in hits) else [])
    return SearchResult(hits, searcher.method, found.anchors, shares, _summary(shares), notes, found.withheld)


def coverage(
    state: State, use_case: str, facets: Sequence[str], count: int = 50, asking: SearchOptions = _DEFAULT
) -> Coverage:
    """`{}` in the use case marks the facet's place. A judge grades `count` items of each facet."""
    searcher, endpoint, notes = _prepare(state.settings, asking, count)
    covered, said = cover(searcher, use_case, facets, endpoint, count)
    rows = []
    for each in covered:
        shares = _shares(state, each.groups)
        healthy = {share.suite for share in shares if share.verdict == "healthy"}
        unknown = {share.suite for share in shares if _is_unknown(share)}
        rows.append(
            FacetCoverage(
                facet=each.facet,
                use_case=each.phrase,
                items=len(each.groups),
                healthy_items=sum(any(item.suite in healthy for item in copies) for copies in each.groups),
                unknown_items=sum(all(item.suite in unknown for item in copies) for copies in each.groups),
                suites=shares,
                judged=each.judged,
                relevant=each.relevant,
                examples=[copies[0].item_id for copies in each.groups[:5]],
            )
        )
    has_copies = any(sum(share.items for share in row.suites) > row.items for row in rows)
    return Coverage(rows, notes + said + ([_COPIES] if has_copies else []))


def agreement(
    service: Service,
    trusted: str,
    *,
    use_case: str = "",
    selection: str = "",
    count: int = 200,
    preferred: str = "",
    seed: int = 0,
    asking: SearchOptions = _DEFAULT,
) -> Agreement:
    """Compares the trusted items with `count` found for the use case, or drawn at random from a selection."""
    settings = service.settings
    items, stored = Index.of(settings.home).items(), results.load(service)
    results.check_names([preferred] if preferred else [], {each.name for each in stored})
    scores = scores_of(items, {each.name: tabulate(each.rows).scores for each in stored}, preferred)
    gold = scores[scores.index.isin(select(items, trusted))]
    if gold.empty:
        raise UserError(f"No results are indexed for the items of {trusted}.")
    ran = scores[well_covered(gold)].count(axis="columns")
    comparable = ran.index[2 * ran >= ran.max()]
    notes: list[str] = []
    if selection:
        chosen = np.random.default_rng([seed, 1]).permutation(
            comparable.intersection(select(items, selection))
        )
        places = chosen[:count].tolist()
    else:
        places, notes = _retrieved(
            settings, use_case, {items[place]: place for place in comparable}, count, asking
        )
    if not places:
        raise UserError(" ".join(["No such items have results for the trusted set's models.", *notes]))
    measured = measure_agreement(scores.loc[places], gold, seed)
    return replace(measured, notes=(*notes, *measured.notes))


def _retrieved(
    settings: Settings, use_case: str, places: dict[Item, int], count: int, asking: SearchOptions
) -> tuple[list[int], list[str]]:
    searcher, endpoint, notes = _prepare(settings, asking, count)
    among = np.array([any(item in places for item in copies) for copies in searcher.groups])
    found = searcher.find(use_case, count, endpoint, asking.anchors, among)
    if not found.matches:
        raise UserError(found.notes[-1])
    chosen = [next(places[item] for item in match.copies if item in places) for match in found.matches]
    return chosen, notes + found.notes


@lru_cache(maxsize=1)
def _embedder(model: str) -> Embedder:
    return Embedder(model)


@lru_cache(maxsize=2)
def _searcher(folder: Path, state: object, embedder: Embedder | None) -> Searcher:
    """The cached searcher. A new `state` of the index replaces it."""
    return Searcher(Index(folder), embedder)


def _prepare(
    settings: Settings, asking: SearchOptions, count: int
) -> tuple[Searcher, Endpoint | None, list[str]]:
    if not 1 <= count <= MAX_HITS:
        raise UserError(f"The number of items must be from 1 to {MAX_HITS:,}.")
    index, chosen = Index.of(settings.home), settings.items
    embedder, endpoint, notes, state = None, None, [], index.state()
    if state and not asking.bm25:
        try:
            embedder = _embedder(chosen.model)
        except ModelError as error:
            notes.append(f"Warning: BM25 fallback, which matches only words: {error}.")
    if chosen.endpoint and asking.judge:
        key = chosen.api_key.get_secret_value() if chosen.api_key else ""
        endpoint = Endpoint(chosen.endpoint, chosen.endpoint_model, key, asking.timeout)
    return _searcher(index.folder, state, embedder), endpoint, notes


def _shares(state: State, groups: Sequence[Sequence[Item]]) -> list[SuiteShare]:
    """A question counts for every suite that has it. A part of a benchmark takes the whole's verdict."""
    counts = Counter(suite for copies in groups for suite in sorted({item.suite for item in copies}))
    verdicts = {row.benchmark: row.verdict for row in rank(state)}
    catalog = state.catalog
    shares = []
    for suite, count in counts.most_common():
        name = catalog.resolve(suite)
        benchmark = name.part_of or name.id
        shares.append(SuiteShare(suite, benchmark, verdicts.get(benchmark), count))
    return shares


def _is_unknown(share: SuiteShare) -> bool:
    """Whether the benchmark has no scores, or too few for a verdict."""
    return ADVICE.get(share.verdict or "", "unjudged") == "unjudged"


def _summary(shares: Sequence[SuiteShare]) -> str:
    healthy = [f"{one.suite} ({one.items})" for one in shares if one.verdict == "healthy"]
    unknown = [f"{one.suite} ({one.items})" for one in shares if _is_unknown(one)]
    others = [
        f"{one.suite} ({one.items}, {one.verdict})"
        for one in shares
        if one.verdict != "healthy" and not _is_unknown(one)
    ]
    parts = {
        "Healthy benchmarks with these items": healthy,
        "Others" if healthy else "Benchmarks with these items that are not healthy": others,
        "Of unknown health, for want of scores": unknown,
    }
    return " ".join(f"{title}: {', '.join(suites)}." for title, suites in parts.items() if suites)

"""`bhi items search`, and what it shares with the other commands that search the index."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import Field

from collectors.tables.items import Item
from monitor.conditions import ADVICE, Advice
from monitor.errors import NotInstalledError, errors_about, option
from monitor.items.embedder import Embedder, ModelError
from monitor.items.endpoint import Anchors, Endpoint
from monitor.items.index import Index
from monitor.items.search import Match, Searcher
from monitor.settings import Settings
from monitor.state.current import State
from monitor.state.views import rank
from monitor.surfaces.parameters import InCommand, InvalidRequestError, NameOrBlank, Request, Text, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import Block, Column, TextTable, columns, excerpt
from monitor.wording import points

NO_EXTRA = (
    "Item search is an optional extra. Install it in the checkout with `pip install '.[items]'` or "
    "`./run items --help`, and then index some items with `bhi items index`."
)
_EXTRA = ("bm25s", "huggingface_hub", "onnxruntime", "tokenizers")
COPIES_NOTE = (
    "An item that is in several suites counts for each, so the suites' counts add up to more than the total."
)
_MOST_ITEMS = 5000

Count = Annotated[int, InCommand("-k")]


@dataclass(frozen=True, slots=True)
class Hit:
    item_id: str
    suite: str
    text: str
    relevance: float
    choices: list[str]
    benchmark: str
    verdict: str | None  # None if the store has no scores for the benchmark.
    judged: bool
    grade: int | None
    also_in: list[str]


@dataclass(frozen=True, slots=True)
class SuiteShare:
    suite: str
    benchmark: str
    verdict: str | None
    items: int

    @property
    def advice(self) -> Advice:
        return ADVICE.get(self.verdict or "", "unjudged")


@dataclass(frozen=True, slots=True)
class SearchResult:
    hits: list[Hit]
    method: str
    anchors: list[str]
    suites: list[SuiteShare]
    summary: str
    notes: list[str]
    withheld: bool  # Some of the nearest items seemed unrelated. Asking for the closest lists them.


class WithEndpoint(Request):
    judge: Annotated[bool, InCommand("--judge/--no-judge")] = Field(
        True, description="Use the configured endpoint, if there is one."
    )
    anchors: Anchors = Field(Anchors.EXAMPLES, description="How the endpoint rewrites the use case.")
    timeout: Annotated[float, InCommand(metavar="SECONDS", only=True)] = Field(
        60, ge=0.01, le=3600, description="For each endpoint request."
    )

    def endpoint(self, settings: Settings) -> Endpoint | None:
        """With None, nothing leaves the machine."""
        chosen = settings.items
        if not (chosen.endpoint and self.judge):
            return None
        key = chosen.api_key.get_secret_value() if chosen.api_key else ""
        return Endpoint(chosen.endpoint, chosen.endpoint_model, key, self.timeout, self.anchors)


class SearchRequest(WithEndpoint):
    q: Annotated[Text, argument("TEXT")] = Field(description="A use case, in plain words.")
    k: Count = Field(20, description="How many items.")
    facet: NameOrBlank = Field(
        None, description="A part of the use case that items must show, as in coverage."
    )
    closest: bool = Field(False, description="List the nearest items even if they seem unrelated.")
    bm25: bool = Field(False, description="Match words only: the baseline.")


@question("items search", "/items/search", gives=SearchResult, command_lists_rows=True, follows_state=False)
def search(context: Context, request: SearchRequest) -> Answer[Hit]:
    """The items that test a use case, each with its benchmark's verdict."""
    require_extra()
    check_count(context, request.k, most_over_http=200)
    state = context.state
    with errors_about("q"):
        searcher, notes = searcher_of(state.settings, by_words=request.bm25)
        found = searcher.find(
            request.q,
            request.k,
            request.endpoint(state.settings),
            closest=request.closest,
            facet=(request.facet or "").strip(),
        )
    shares = suite_shares(state, [match.copies for match in found.matches])
    hits, summary = [_hit(match, shares) for match in found.matches], _summary(shares)
    notes += found.notes + ([COPIES_NOTE] if any(hit.also_in for hit in hits) else [])
    result = SearchResult(hits, searcher.method, found.anchors, shares, summary, notes, found.withheld)

    shown = [Column("relevance", show=points), Column("item_id", "item"), *columns("suite", "verdict")]
    if any(hit.judged for hit in hits):
        shown.append(Column("grade", "judge", lambda grade: "relevant" if grade else "partly"))
    shown.append(Column("text", show=excerpt))
    display: list[Block] = [TextTable(hits, shown, "No items."), *filter(None, [summary])]
    beside = [summary if context.output in ("json", "csv") else "", *notes]
    if found.withheld and context.output != "page":
        beside.append(f"{option('closest')} lists the nearest anyway.")
    return Answer(Hit, hits, summary=result, notes=beside, display=display)


def _hit(match: Match, shares: Sequence[SuiteShare]) -> Hit:
    item, *others = match.copies
    share = next(share for share in shares if share.suite == item.suite)
    return Hit(
        item_id=item.item_id,
        suite=item.suite,
        text=item.text,
        relevance=match.relevance,
        choices=list(item.choices),
        benchmark=share.benchmark,
        verdict=share.verdict,
        judged=match.grade is not None,
        grade=match.grade,
        also_in=sorted({other.suite for other in others} - {item.suite}),
    )


def _summary(shares: Sequence[SuiteShare]) -> str:
    healthy = [f"{one.suite} ({one.items})" for one in shares if one.advice == "keep"]
    unknown = [f"{one.suite} ({one.items})" for one in shares if one.advice == "unjudged"]
    others = [
        f"{one.suite} ({one.items}, {one.verdict})" for one in shares if one.advice in ("watch", "retire")
    ]
    parts = {
        "Healthy benchmarks with these items": healthy,
        "Others" if healthy else "Benchmarks with these items that are not healthy": others,
        "Of unknown health, for want of scores": unknown,
    }
    return " ".join(f"{title}: {', '.join(suites)}." for title, suites in parts.items() if suites)


def suite_shares(state: State, groups: Sequence[Sequence[Item]]) -> list[SuiteShare]:
    """An item counts for every suite that has it. A part of a benchmark takes the whole's verdict."""
    counts = Counter(suite for copies in groups for suite in sorted({item.suite for item in copies}))
    verdicts = {row.benchmark: row.verdict for row in rank(state)}
    shares = []
    for suite, count in counts.most_common():
        name = state.catalog.resolve(suite)
        benchmark = name.part_of or name.id
        shares.append(SuiteShare(suite, benchmark, verdicts.get(benchmark), count))
    return shares


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def require_extra() -> None:
    if not has_extra():
        raise NotInstalledError(NO_EXTRA)


def check_count(context: Context, count: int, *, most_over_http: int) -> None:
    most = most_over_http if context.over_http else _MOST_ITEMS
    if not 1 <= count <= most:
        raise InvalidRequestError({"k": f"it must be from 1 to {most:,}"})


def searcher_of(settings: Settings, *, by_words: bool = False) -> tuple[Searcher, list[str]]:
    """The index in memory, and a warning if its model cannot be used."""
    index = Index.of(settings.home)
    embedder, notes, version = None, [], index.version()
    if version and not by_words:
        try:
            embedder = embedder_of(settings.items.model)
        except ModelError as error:
            notes.append(f"Warning: BM25 fallback, which matches only words: {error}.")
    return _loaded(index.folder, version, embedder), notes


# A model and an index take seconds to load, and do not change with the `State`.
embedder_of = lru_cache(maxsize=1)(Embedder)


@lru_cache(maxsize=2)
def _loaded(folder: Path, _version: object, embedder: Embedder | None) -> Searcher:
    return Searcher(Index(folder), embedder)

"""Item search: its quality against subject labels, and its speed. Exits 1 if a target is missed.

Embedding every item takes five minutes of one core, so the vectors are kept in --cache.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from collectors.tables.items import Item
from collectors.tables.questions import read_file
from monitor.items.coverage import CoverageRequest, coverage
from monitor.items.embedder import Embedder, Vectors
from monitor.items.index import Index
from monitor.items.indexing import embed_new, index_words
from monitor.items.ranking import best
from monitor.items.search import Searcher
from monitor.items.searching import SearchRequest, search
from monitor.settings import Settings
from monitor.surfaces.question import Context
from perf.processes import least_seconds

# The method's constants were chosen on the first, and its scaling for a small index on the second.
_LABELLED = ("mmlu+bbh", "truthfulqa", "mmlu_pro", "agieval", "humaneval_x", "ifeval")
_CODE = ("humaneval", "humaneval_x", "mbpp", "cruxeval", "ifeval")
_CHECKS = (*_LABELLED, "coverage", "speed")
_PRECISION_TARGET = 0.53
_SPEED_TARGET = 3
_K = 20
_USE_CASES = ("college chemistry", "writing Python code", "advising a tenant about a lease that ended early")


def _load(index: Index, embedder: Embedder, files: Sequence[Path]) -> Searcher:
    with index.writing():
        index.save_items(item for file in files for item in read_file(file).items)
        texts = index_words(index, index.items())
        embed_new(
            index, embedder, texts, lambda done, total: print(f"{done} of {total}", end="\r", file=sys.stderr)
        )
    return Searcher(index, embedder)


def _quality(searcher: Searcher, find: Callable[[str, int], list[Item]]) -> Vectors:
    """Mean precision at 20, recall at 20 and 100, and NDCG at 20. A missing hit is a wrong one."""
    labels = [copies[0].label for copies in searcher.groups]
    gains = 1 / np.log2(np.arange(_K) + 2)
    figures = []
    for label in sorted(set(labels)):
        query, total = label.replace("_", " "), labels.count(label)
        right = np.array([item.label == label for item in find(query, _K)], dtype=float)
        deep = sum(item.label == label for item in find(query, 100))
        ndcg = right @ gains[: len(right)] / gains[:total].sum()
        figures.append((right.sum() / _K, right.sum() / total, deep / total, ndcg))
    return np.asarray(np.mean(figures, axis=0), dtype=np.float32)


def _found(searcher: Searcher, query: str, count: int, *, closest: bool = False) -> list[Item]:
    return [match.copies[0] for match in searcher.find(query, count, closest=closest).matches]


def _compare(name: str, index: Index, embedder: Embedder, searcher: Searcher) -> dict[str, float]:
    """Each method's precision at 20."""
    vectors, _ = index.vectors(embedder, searcher.texts)

    def nearest(query: str, count: int) -> list[Item]:
        return [searcher.groups[row][0] for row in best(vectors @ embedder.embed(query), count)]

    queries = len({copies[0].label for copies in searcher.groups})
    print(f"{name}: {len(searcher.groups):,} distinct items, {queries} queries")
    print(f"  {'':18}P@20  R@20  R@100 NDCG@20")
    methods: dict[str, Callable[[str, int], list[Item]]] = {
        "BM25": partial(_found, Searcher(index, None)),
        "cosine": nearest,
        "search": partial(_found, searcher),
        "search --closest": partial(_found, searcher, closest=True),
    }
    precision = {}
    for method, find in methods.items():
        figures = _quality(searcher, find)
        print(f"  {method:18}" + " ".join(f"{figure:.3f}" for figure in figures))
        precision[method] = float(figures[0])
    return precision


def _speed(context: Context, embedder: Embedder, vectors: Vectors) -> float:
    worst = 0.0

    def baseline(query: str) -> Vectors:
        return vectors @ embedder.embed(query)

    print(f"A warm search over {len(vectors):,} distinct items, beside embedding the query and one product")
    for query in _USE_CASES:
        request = SearchRequest.read({"q": query})
        floor = least_seconds(partial(baseline, query), 20)
        ours = least_seconds(partial(search, context, request), 20)
        print(f"  {query:50}{1000 * ours:6.1f} ms {1000 * floor:6.1f} ms  {ours / floor:.2f} times")
        worst = max(worst, ours / floor)
    return worst


def _coverage(context: Context) -> bool:
    def counts(use_case: str) -> list[int]:
        found = coverage(
            context, CoverageRequest.read({"q": use_case, "facet": ["Python", "Go", "COBOL"]})
        ).rows
        print(f"{use_case:32}" + ", ".join(f"{each.facet} {each.items:,}" for each in found))
        return [each.items for each in found]

    python, go, cobol = counts("writing {} code")
    dates = counts("parsing dates in {}")
    unrelated = counts("baking sourdough bread with {}") + counts("writing a web server in {}")
    return python > 3 * go > cobol == 0 and 10 <= dates[0] <= 20 and dates[1] == 1 and not any(unrelated)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the index")
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/data/items"), help="holds SUITE.jsonl.gz"
    )
    parser.add_argument("--only", nargs="+", choices=_CHECKS, default=_CHECKS)
    options = parser.parse_args()
    settings = Settings(home=options.cache).model_copy(update={"home": options.cache, "database_url": None})
    index, embedder = Index(options.cache / "items"), Embedder(settings.items.model)
    context = Context("json")
    context.settings = settings
    missed = []
    for name in (name for name in _LABELLED if name in options.only):
        searcher = _load(index, embedder, [options.data / f"{suite}.jsonl.gz" for suite in name.split("+")])
        precision = _compare(name, index, embedder, searcher)
        floor = _PRECISION_TARGET if name == _LABELLED[0] else 0
        if precision["search"] < (target := max(precision["BM25"], precision["cosine"], floor)):
            missed.append(f"precision at 20 of {target:.3f} on {name}")
    if "coverage" in options.only:
        _load(index, embedder, [options.data / f"{suite}.jsonl.gz" for suite in _CODE])
        if not _coverage(context):
            missed.append("counts that follow the use case")
    if "speed" in options.only:
        searcher = _load(index, embedder, sorted(options.data.glob("*.jsonl.gz")))
        vectors, _ = index.vectors(embedder, searcher.texts)
        if _speed(context, embedder, vectors) > _SPEED_TARGET:
            missed.append(f"a search within {_SPEED_TARGET} times the baseline")
    for name in missed:
        print(f"Missed: {name}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())

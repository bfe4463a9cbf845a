"""Kaggle Benchmarks: its own reruns of well-known benchmarks, one JSON reply for each board."""

import re

from collectors.fields import field_at, object_at
from collectors.leaderboards.reading import (
    Record,
    add_score,
    available,
    finish,
    joined,
    labelled,
    records,
    stderr_of_interval,
    text,
)
from collectors.rows import Batch, SourceError, Tier, Unit
from collectors.source import Source, Visit
from collectors.text import parse_date

URL = "https://www.kaggle.com/api/v1/benchmarks/{}/leaderboard"

_HOMEPAGE = "https://www.kaggle.com/benchmarks"
_NAMES = {
    "open-benchmarks/mmlu-pro": "MMLU-Pro",
    "open-benchmarks/mmlu": "MMLU",
    "deepmind/simpleqa-verified": "SimpleQA Verified",
}


def collect(visit: Visit) -> Batch:
    chosen = visit.listed("boards") or list(_NAMES)
    if wrong := [board for board in chosen if not re.fullmatch(r"[\w-]+/[\w-]+", board)]:
        raise SourceError(f"the option 'boards' takes names such as open-benchmarks/mmlu, not {wrong[0]!r}")
    boards = {URL.format(board): board for board in chosen}
    batch = Batch()
    for reply in available(visit.fetcher, boards):
        board, before = boards[reply.url], len(batch.rows)
        what = f"Kaggle's board {board}"
        for entry in records(field_at(reply.json(), "rows"), what, "modelVersionSlug", "taskResults"):
            tasks = records(entry.get("taskResults", []), what)
            if len(tasks) > 1:
                raise SourceError(f"{what} has several tasks, and does not say which is its score")
            for task in tasks:
                _read_result(board, entry, task, batch)
        if len(batch.rows) == before:
            raise SourceError(f"{what} has changed shape: no 'numericResult' is a fraction")
    return finish(batch, "Kaggle's reply")


def _read_result(board: str, entry: Record, task: Record, batch: Batch) -> None:
    model, result = text(entry.get("modelVersionSlug")), object_at(task, "result")
    figures = object_at(result, "numericResult")
    add_score(
        batch,
        f"{board}: {model}",
        figures.get("value"),
        model=model.removesuffix("-default"),
        benchmark=_NAMES.get(board, board.partition("/")[2]),
        unit=Unit.FRACTION if task.get("displayType", "percentages") == "percentages" else Unit.UNBOUNDED,
        tier=Tier.INDEPENDENT,
        setting=joined(entry.get("modelVersionConfigName"), labelled("scaffold", entry.get("agentName"))),
        stderr=stderr_of_interval(figures.get("confidenceInterval")),
        evaluated=parse_date(result.get("evaluationDate")),
        url=f"{_HOMEPAGE}/{board}",
        publisher="Kaggle",
    )


SOURCE = Source(
    name="kaggle",
    title="Kaggle Benchmarks",
    collect=collect,
    credit="Kaggle",
    homepage=_HOMEPAGE,
    options=("boards",),
)

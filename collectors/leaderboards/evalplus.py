"""EvalPlus: HumanEval and MBPP, each with the original tests and with many more."""

from collectors.fields import object_at
from collectors.leaderboards.reading import add_score, finish, text
from collectors.rows import Batch, Tier, Unit
from collectors.source import Source, Visit

URL = "https://evalplus.github.io/results.json"

_NAMES = {"humaneval": "HumanEval", "humaneval+": "HumanEval+", "mbpp": "MBPP", "mbpp+": "MBPP+"}
_HOMEPAGE = "https://evalplus.github.io/leaderboard.html"


def collect(visit: Visit) -> Batch:
    batch = Batch()
    for model, entry in object_at(visit.fetcher.get(URL).json()).items():
        for benchmark, score in object_at(entry, "pass@1").items():
            add_score(
                batch,
                text(f"{model}: {benchmark}"),
                score,
                model=text(model),
                benchmark=_NAMES.get(benchmark, text(benchmark)),
                unit=Unit.PERCENT,
                tier=Tier.INDEPENDENT,
                setting="pass@1; chat prompt" if entry.get("prompted") else "pass@1; code completion",
                url=_HOMEPAGE,
                publisher="EvalPlus",
            )
    return finish(batch, "EvalPlus's 'pass@1'")


SOURCE = Source(
    name="evalplus",
    title="EvalPlus",
    collect=collect,
    licence="Apache-2.0",
    credit="EvalPlus",
    homepage=_HOMEPAGE,
    every_hours=168,
)

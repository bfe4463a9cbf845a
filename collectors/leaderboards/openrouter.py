"""OpenRouter: its own runs of the models that it serves, in one reply behind a key."""

from collectors.fields import field_at, number_at
from collectors.leaderboards.reading import add_score, api_key, finish, records, text
from collectors.rows import LEAST_COMPLETED, Batch, Exclusion, Tier, Unit
from collectors.source import Source, Visit
from collectors.text import parse_date

URL = "https://openrouter.ai/api/v1/benchmarks?source=openrouter"

_KEY_VARIABLE = "OPENROUTER_API_KEY"
_HOMEPAGE = "https://openrouter.ai/rankings"
_BENCHMARKS = {  # The name, and the tasks of a whole run.
    "gpqa_diamond": ("GPQA Diamond", 198),
    "tau_bench_verified_airline": ("τ²-bench Verified Airline", 50),
}


def collect(visit: Visit) -> Batch:
    headers = {"Authorization": f"Bearer {api_key(visit, _KEY_VARIABLE, 'OpenRouter')}"}
    listed = field_at(visit.fetcher.get(URL, headers=headers).json(), "data")
    batch = Batch()
    for result in records(listed, "OpenRouter's 'data'", "model_permaslug", "benchmark_type", "accuracy"):
        model, kind = text(result.get("model_permaslug")), text(result.get("benchmark_type"))
        # The route also reprints other boards, and scores search engines.
        if result.get("source", "openrouter") != "openrouter" or kind.startswith("search_"):
            continue
        benchmark, size = _BENCHMARKS.get(kind, (kind.replace("_", " "), 0))
        tasks = number_at(result, "total_tasks")
        add_score(
            batch,
            f"{model}: {kind}",
            result.get("accuracy"),
            model=model,
            benchmark=benchmark,
            unit=Unit.FRACTION,
            tier=Tier.INDEPENDENT,
            evaluated=parse_date(result.get("last_run_timestamp")),
            url=_HOMEPAGE,
            organization=model.rpartition("/")[0],
            publisher="OpenRouter",
            exclusion=Exclusion.PARTIAL if tasks is not None and tasks < LEAST_COMPLETED * size else None,
        )
    return finish(batch, "OpenRouter's reply")


SOURCE = Source(
    name="openrouter",
    title="OpenRouter benchmarks",
    collect=collect,
    credit="OpenRouter (openrouter.ai)",
    homepage=_HOMEPAGE,
    off_because=f"it needs a key ({_KEY_VARIABLE})",
    options=("api_key",),
)

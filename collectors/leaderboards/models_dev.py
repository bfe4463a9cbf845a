"""models.dev: one entry per model, some with scores that they cite from vendors and boards."""

import re

from collectors.fields import field_at, list_at, object_at
from collectors.leaderboards.reading import (
    Record,
    add_score,
    finish,
    index_exclusion,
    joined,
    labelled,
    origin,
    text,
)
from collectors.rows import Batch, SourceError, Unit
from collectors.source import Source, Visit
from collectors.text import parse_date

# Not api.json, where each reseller gives a model its own release date.
URL = "https://models.dev/models.json"

_UNBOUNDED = re.compile(r"\b(elo|rating|usd|dollars?)\b|\$", re.IGNORECASE)
_ERROR_RATE = re.compile(r"\b(wer|(error|hallucination) rate)\b", re.IGNORECASE)


def collect(visit: Visit) -> Batch:
    models = visit.fetcher.get(URL).json()
    if not isinstance(models, dict):
        raise SourceError("models.json has changed shape: an object keyed by model was expected")
    batch = Batch()
    for name, model in models.items():
        if text(name) and isinstance(flag := field_at(model, "open_weights"), bool):
            batch.open_weights[text(name)] = flag
        for score in list_at(model, "benchmarks"):
            _read_score(text(name), model, object_at(score), batch)
    return finish(batch, "models.json ('benchmarks', with 'name' and 'score')")


def _read_score(name: str, model: Record, score: Record, batch: Batch) -> None:
    benchmark, metric, link = _benchmark(score), text(score.get("metric")), text(score.get("source"))
    cited = origin(link)
    add_score(
        batch,
        f"{name}: {benchmark}",
        score.get("score"),
        model=name,
        benchmark=benchmark,
        unit=Unit.UNBOUNDED if _UNBOUNDED.search(f"{benchmark} {metric}") else Unit.PERCENT,
        lower_is_better=bool(_ERROR_RATE.search(metric)),
        tier=cited.tier,
        setting=joined(metric, score.get("variant"), labelled("scaffold", score.get("harness"))),
        released=parse_date(model.get("release_date")),
        evaluated=parse_date(score.get("date")),
        url=link,
        organization=name.rpartition("/")[0],
        publisher=cited.host,
        copied_from=cited.board,
        exclusion=index_exclusion(benchmark),
    )


def _benchmark(score: Record) -> str:
    name = text(score.get("name"))
    for part in (text(score.get("version")), text(score.get("dataset"))):
        # The public set is the one that everyone means by the bare name.
        if name and part and part != "public" and part.lower() not in name.lower().split():
            name = f"{name} {part}"
    return name


SOURCE = Source(
    name="models-dev",
    title="models.dev",
    collect=collect,
    licence="MIT",
    credit="models.dev",
    homepage="https://models.dev",
)

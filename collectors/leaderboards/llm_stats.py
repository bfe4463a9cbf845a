"""llm-stats: scores from vendors' reports, as JSON files in a repository archive."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from collectors.fields import field_at, list_at, number_at, object_at
from collectors.leaderboards.reading import (
    Record,
    add_score,
    finish,
    origin,
    records,
    text,
)
from collectors.rows import MAX_PARAMS, Batch, SourceError, Tier, Unit
from collectors.source import Source, Visit
from collectors.text import parse_date
from collectors.unpack import load_json, tar_members
from monitor.catalog import StatedFacts

URL = "https://codeload.github.com/JonathanChavezTamales/llm-leaderboard/tar.gz/refs/heads/main"

_WANTED = re.compile(r"(^|/)(data/benchmarks/[^/]+|organization|model|benchmarks)\.json$")
_BROAD_CATEGORIES = ("reasoning", "general")
_ERROR_RATE = re.compile(r"\bWER\b|word error rate", re.IGNORECASE)
_VERSION = re.compile(r"(v\d+(\.\d+)?|20\d\d/\d\d/\d\d)(?!\S)")


def collect(visit: Visit) -> Batch:
    members = tar_members(visit.fetcher.get(URL).body, lambda name: bool(_WANTED.search(name)))
    batch = Batch()
    files: dict[PurePosixPath, Any] = {}
    for name, data in sorted(members.items()):
        try:
            files[PurePosixPath(name)] = load_json(data)
        except SourceError as error:
            batch.reject(name, str(error))
    benchmarks = {path.stem: object_at(files[path]) for path in files if path.parent.name == "benchmarks"}
    batch.facts = [facts for each in benchmarks.values() if (facts := _facts(each))]
    for path, content in files.items():
        if path.name != "model.json":
            continue
        model = object_at(content)
        # The older layout keeps the scores inside the model's file, and has no file per organisation.
        scores = files.get(path.with_name("benchmarks.json"), model.get("qualitative_metrics") or [])
        maker = text(field_at(files.get(path.parent.parent.with_name("organization.json")), "name"))
        about_model = {
            # Names drop the date that tells two releases apart; ids keep it.
            "model": text(model.get("model_id")) or path.parent.name,
            "released": parse_date(model.get("release_date")),
            "organization": maker or path.parent.parent.name,
            **_size_and_openness(model),
        }
        where = text("/".join(path.parts[1:-1]))
        try:
            for score in records(scores, "its list of scores", "score"):
                _read_score(
                    where, score, benchmarks.get(text(score.get("benchmark_id")), {}), about_model, batch
                )
        except SourceError as error:
            batch.reject(where, str(error))
    _mark_error_rates(batch)
    return finish(batch, "the llm-stats archive")


def _size_and_openness(model: Record) -> dict[str, Any]:
    """The source's licences are often wrong, so only a link to the weights shows that they are open."""
    billions = (number_at(model, "param_count") or 0) / 1e9
    is_proprietary = text(model.get("license_id") or model.get("license")).lower() == "proprietary"
    return {
        "params": round(billions, 3) if 0.001 <= billions <= MAX_PARAMS else None,
        "open_weights": True if text(model.get("source_weights_link")) else False if is_proprietary else None,
    }


def _facts(benchmark: Record) -> StatedFacts | None:
    name = text(benchmark.get("name"))
    categories = [text(each) for each in list_at(benchmark, "categories") or [benchmark.get("category")]]
    domain = min(categories, key=lambda category: (category in _BROAD_CATEGORIES, category == "general"))
    return StatedFacts(benchmark=name, domain=domain) if name and domain else None


def _read_score(where: str, score: Record, benchmark: Record, about_model: Record, batch: Batch) -> None:
    names = (benchmark.get("name"), *map(score.get, ("benchmark_name", "dataset_name", "benchmark_id")))
    name = next(filter(None, map(text, names)), "")
    where, method = f"{where}: {name}", text(score.get("analysis_method"))
    if (version := _VERSION.match(method)) and not re.search(r"\d", name):
        name = f"{name} {version[1].replace('/', '-')}"
    value, unit = _value(score, number_at(benchmark, "max_score") or 1)
    if value == 0:
        batch.reject(where, "a score of exactly 0 stands for a test that the model cannot take")
        return
    link = text(score.get("self_reported_source_link") or score.get("source_link"))
    cited = origin(link)
    add_score(
        batch,
        where,
        value,
        **about_model,
        benchmark=name,
        unit=unit,
        tier=Tier.INDEPENDENT if score.get("verified_by_llmstats") is True else cited.tier,
        setting=method,
        url=link,
        publisher=about_model["organization"] if score.get("is_self_reported") is True else cited.host,
        copied_from=cited.board if cited.board != "llm-stats" else "",
    )


def _value(score: Record, maximum: float) -> tuple[object, Unit]:
    """The score and its unit. `score` has changed scale, so `normalized_score` replaces one over 1."""
    given, normalised = number_at(score, "score"), number_at(score, "normalized_score")
    if maximum > 100 and given is not None:
        return (given if given > 1 else round(given * maximum, 0)), Unit.UNBOUNDED
    if given is not None and given > 1 and normalised is not None:
        return normalised, Unit.FRACTION
    return score.get("score"), Unit.FRACTION


def _mark_error_rates(batch: Batch) -> None:
    """Mark the error rates on speech benchmarks as lower-is-better. The source does not say."""
    speech = {row.benchmark for row in batch.rows if _ERROR_RATE.search(row.setting)}
    batch.rows = [
        replace(row, lower_is_better=True) if row.benchmark in speech and row.value < 0.5 else row
        for row in batch.rows
    ]


SOURCE = Source(
    name="llm-stats",
    title="llm-stats",
    collect=collect,
    licence="CC BY 4.0",
    credit="llm-stats.com (JonathanChavezTamales/llm-leaderboard)",
    homepage="https://github.com/JonathanChavezTamales/llm-leaderboard",
    every_hours=168,
)

"""Every Eval Ever records: one model's results on one board."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from collectors.fields import day_at, field_at, list_at, number_at, object_at, setting_of, text_at
from collectors.rows import FULL_MARKS, MAX_NAME_LENGTH, Batch, Exclusion, Tier, Unit
from collectors.tables.metrics import is_accuracy, is_raw_overlap
from collectors.text import is_missing, letters, parse_number
from monitor.catalog import attempts_in

_MISSING_SCORE = -1
_AVERAGE = re.compile(r"(mean|average|avg)\b", re.IGNORECASE)
_TOTAL = re.compile(r"(.*?)[ (:-]*\b(overall(?: score)?|all subjects|^score|^total)\)?", re.IGNORECASE)
_DIFFICULTY = re.compile(r"(easy|medium|hard)( \w+)?", re.IGNORECASE)
_VARIANTS = ("agent_scaffold", "inference_effort", "reasoning_effort", "prompt_style", "precision")
_NAMED_UNITS = {"proportion": Unit.FRACTION, "percent": Unit.PERCENT, "percentage": Unit.PERCENT}
# These boards run a few subjects or the easiest level under the name of the whole benchmark.
_SUBSETS = {"helm_classic": {"MMLU"}, "helm_lite": {"MMLU", "MATH", "LegalBench"}}


class _Meaning(NamedTuple):
    benchmark: str
    exclusion: Exclusion | None = None
    part_of: str = ""


def is_record(document: object) -> bool:
    return isinstance(document, dict) and "evaluation_results" in document and "model_info" in document


def read_record(record: dict[str, Any], batch: Batch, where: str, tier: Tier | None = None) -> None:
    """Add a record's scores to `batch`. Without a `tier`, its evaluator's relationship decides."""
    results = list_at(record, "evaluation_results")
    printed = text_at(record, "model_info", "name")
    model = text_at(record, "model_info", "id") or printed
    if not results or not model:
        batch.reject(where, "the record has no evaluation_results" if model else "the record names no model")
        return
    source = object_at(record, "source_metadata")
    third_party = source.get("evaluator_relationship") == "third_party"
    developer = text_at(record, "model_info", "developer")
    board = text_at(source, "source_name")
    scored, counted = [], dict[str, str]()
    for result, meaning in zip(results, _meanings(results, board), strict=True):
        try:
            score = parse_number(field_at(result, "score_details", "score"))
        except ValueError as error:
            batch.reject(f"{where}, {meaning.benchmark}", str(error))
            continue
        if score is None or score == _MISSING_SCORE:
            continue
        metric = text_at(result, "metric_config", "metric_name")
        scored.append((result, meaning, metric, score))
        first = counted.setdefault(meaning.benchmark, metric)
        if is_raw_overlap(first) and is_accuracy(metric) and not attempts_in(metric):
            counted[meaning.benchmark] = metric
    for result, meaning, metric, score in scored:
        other_metric = counted[meaning.benchmark] != metric
        batch.add(
            f"{where}, {meaning.benchmark}",
            model=model,
            benchmark=meaning.benchmark,
            value=score,
            unit=_unit(object_at(result, "metric_config")),
            tier=tier or (Tier.INDEPENDENT if third_party else Tier.REPORTED),
            setting=setting_of(board, *_variants(record, result), metric if other_metric else ""),
            lower_is_better=field_at(result, "metric_config", "lower_is_better") is True,
            stderr=number_at(result, "score_details", "uncertainty", "standard_error", "value"),
            # Never `retrieved_timestamp`, which is when the board was scraped.
            evaluated=day_at(result, "evaluation_timestamp") or day_at(record, "evaluation_timestamp"),
            url=text_at(source, "source_organization_url"),
            organization="" if is_missing(developer) else developer,
            publisher=text_at(source, "source_organization_name"),
            exclusion=meaning.exclusion or _exclusion(result, other_metric),
            part_of=meaning.part_of,
            # Boards file several runs under one id, and only the printed name tells them apart.
            run="" if letters(printed) in letters(model) else printed,
        )


def _meanings(results: list[Any], board: str) -> list[_Meaning]:
    """What each result measures. Those that share a dataset with a total are its parts."""
    labels = [(text_at(r, "evaluation_name"), text_at(r, "source_data", "dataset_name")) for r in results]
    totals: dict[str, str] = defaultdict(str)
    for name, dataset in labels:
        totals[dataset] = totals[dataset] or _total_name(name, dataset)
    return [_meaning(name, dataset, totals[dataset], board) for name, dataset in labels]


def _total_name(name: str, dataset: str) -> str:
    if found := _TOTAL.fullmatch(name[:MAX_NAME_LENGTH]):
        return found[1] or dataset
    return name if letters(name) == letters(dataset) else ""


def _meaning(name: str, dataset: str, total: str, board: str) -> _Meaning:
    if _AVERAGE.match(name):
        return _Meaning(f"{board} {name}".strip(), Exclusion.AGGREGATE)
    if _DIFFICULTY.fullmatch(name) and total in ("", name):
        return _Meaning(f"{board} ({name})")
    if name in _SUBSETS.get(board, ()):
        return _Meaning(f"{name} ({board} subset)")
    if whole := _total_name(name, dataset):
        return _Meaning(whole)
    if total and dataset and name:
        return _Meaning(name if name.startswith(total) else f"{total} - {name}", Exclusion.PART, total)
    return _Meaning(name)


def _unit(metric: dict[str, Any]) -> Unit:
    if named := _NAMED_UNITS.get(text_at(metric, "metric_unit").casefold()):
        return named
    top = number_at(metric, "max_score") if (number_at(metric, "min_score") or 0) >= 0 else None
    return next((unit for unit, marks in FULL_MARKS.items() if marks == top), Unit.UNBOUNDED)


def _variants(record: dict[str, Any], result: Any) -> list[str]:
    holders = (
        record.get("model_info"),
        *(field_at(result, key) for key in ("generation_config", "metric_config")),
    )
    return [text_at(holder, "additional_details", key) for key in _VARIANTS for holder in holders]


def _exclusion(result: Any, other_metric: bool) -> Exclusion | None:
    metric = object_at(result, "metric_config")
    if attempts_in(text_at(metric, "metric_name") or text_at(metric, "evaluation_description")):
        return Exclusion.ATTEMPTS
    return Exclusion.OTHER_METRIC if other_metric else None

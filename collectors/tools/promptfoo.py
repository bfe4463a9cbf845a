"""The JSON output of promptfoo: the share of a suite's tests that each provider and prompt passes."""

import re
from typing import Any

from collectors.fields import day_at, list_at, number_at, object_at, text_at
from collectors.rows import LEAST_COMPLETED, Batch, SourceError
from collectors.tables.options import FileLocation, ReadOptions
from collectors.tools.tasks import Measure, Run, Task, read_run
from monitor.errors import option

_PROVIDER = re.compile(r"(\w+):(?!//)(?:(?:chat|completion|messages|responses|converse):)?(.+)")


def is_output(document: object) -> bool:
    return any("testPassCount" in object_at(prompt, "metrics") for prompt in _prompts(document))


def read_output(document: dict[str, Any], options: ReadOptions, _: FileLocation) -> Batch:
    suite = options.benchmark or text_at(document, "config", "description")
    if not suite:
        raise SourceError(
            f"the promptfoo configuration has no description; name the suite with {option('benchmark')}"
        )
    day, prompts = day_at(document, "results", "timestamp"), _prompts(document)
    providers = [text_at(prompt, "provider") for prompt in prompts]
    batch = Batch()
    for place, (prompt, provider) in enumerate(zip(prompts, providers, strict=True)):
        passed, failed, errors = (
            number_at(prompt, "metrics", f"test{outcome}Count") or 0 for outcome in ("Pass", "Fail", "Error")
        )
        found = _PROVIDER.fullmatch(provider)
        model = options.model_or(
            f"{found[1]}/{found[2]}" if found else provider, "a prompt names no provider"
        )
        if (total := passed + failed + errors) <= 0:
            batch.reject(provider, "no test was run", model, suite)
            continue
        several = providers.count(provider) > 1
        task = Task(
            suite,
            [Measure("pass rate", passed / total)],
            f"prompt {providers[: place + 1].count(provider)}" if several else "",
            partial=passed + failed < LEAST_COMPLETED * total,
        )
        batch.extend(read_run(Run(model, day), [task], options.catalog))
    return batch


def _prompts(document: object) -> list[Any]:
    """One entry for each provider and prompt. Version 2 of the format has them in its table."""
    return list_at(document, "results", "prompts") or list_at(document, "results", "table", "head", "prompts")

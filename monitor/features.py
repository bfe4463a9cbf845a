"""The features. Each is a folder, and is imported only as far as it is asked for.

A feature may have these parts:

    __init__.py    COMMANDS, its lines in `bhi --help`; and QUESTIONS_IN, the modules that declare questions
    pages.py       `router`, with its pages, feeds and other routes of its own
    metrics.py     `metrics(state)`, its part of the Prometheus page
    judge.py       its part in a refresh
    upgrade.py     `move_in(service, files)`, for what an earlier release kept in the home
    templates/     found as `FEATURE/NAME`
"""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

FEATURES = ("ops", "ingest", "benchmarks", "training", "alerts", "validity", "suites", "rising", "items")


def offered(module: str, name: str) -> Iterator[Any]:
    """That attribute of that module, from each feature that has it."""
    for feature in FEATURES:
        if find_spec(path := f"monitor.{feature}.{module}") and hasattr(found := import_module(path), name):
            yield getattr(found, name)

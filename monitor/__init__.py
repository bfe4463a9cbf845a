"""Tells which LLM benchmarks still measure anything."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: str) -> Path:
    """Where a folder is that stands at the top of the repository and is copied into the wheel."""
    in_wheel = _PACKAGE / "_bundled" / folder
    return in_wheel if in_wheel.exists() else _PACKAGE.parent / folder

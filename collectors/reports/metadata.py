"""Turns the scores that Hugging Face keeps as YAML into tables for the reader."""

import re

from collectors.fields import objects_at, text_at
from collectors.reports.models import squeezed
from collectors.reports.tables import Cell, Table
from collectors.rows import SourceError
from collectors.unpack import load_yaml

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\r?\n(.*?)\n---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_WHOLE_TASK = re.compile(r"(?i)default|main|test|all|overall|full|.*(resolved|accuracy)")


def split_front_matter(text: str) -> tuple[str, str]:
    """A Markdown file's YAML block, if it has one, and the rest."""
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def _table(model: str, results: list[tuple[str, str, str]], location: str) -> Table:
    rows = [("Benchmark", "Metric", model), *results]
    return Table([[Cell(text) for text in row] for row in rows], location, headings=["Evaluation results"])


def model_index_tables(front_matter: str) -> list[Table]:
    if "model-index" not in front_matter:
        return []
    try:
        card = load_yaml(front_matter.encode())
    except SourceError:
        return []  # The card's own tables are still good.
    tables = []
    for number, model in enumerate(objects_at(card, "model-index"), 1):
        results = []
        for result in objects_at(model, "results"):
            # That board rescales its scores above chance, so they are not the benchmarks' own.
            if re.search(r"(?i)open.llm.leaderboard", str(result.get("source"))):
                continue
            benchmark = text_at(result, "dataset", "name") or text_at(result, "dataset", "type")
            shots = text_at(result, "dataset", "args", "num_few_shot")
            for metric in objects_at(result, "metrics"):
                parts = [text_at(metric, "name") or text_at(metric, "type"), shots and f"{shots}-shot"]
                results.append((benchmark, "; ".join(filter(None, parts)), text_at(metric, "value")))
        tables.append(_table(text_at(model, "name"), results, f"model-index {number}"))
    return tables


def eval_results_table(data: bytes, model: str) -> Table:
    """One file of a repository's `.eval_results` folder."""
    if not isinstance(entries := load_yaml(data), list):
        raise SourceError("expected a list of results")
    results = []
    for entry in objects_at(entries):
        name, task = (text_at(entry, "dataset", key).rpartition("/")[2] for key in ("id", "task_id"))
        if squeezed(task) not in squeezed(name) and not _WHOLE_TASK.fullmatch(task):
            name = task if squeezed(task).startswith(squeezed(name)) else f"{name} ({task})"
        results.append((name, text_at(entry, "notes"), text_at(entry, "value")))
    return _table(model, results, "evaluation results")

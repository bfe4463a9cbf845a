"""The counted scores that differ between two days or two states of the store, and who reported them."""

from collections import defaultdict
from datetime import date

import pandas as pd

from monitor.dataset import Dataset
from monitor.records import Record, records_of
from monitor.scoring import in_window
from monitor.state.standings import cells_with_sources

UNDATED = "undated scores"  # Known at both ends, and perhaps older than the period.
_CELL = ["benchmark", "model"]
_REPORT = ["source", "url", "document"]
_ORIGIN = [*_REPORT, "median_of"]
_EXAMPLES = 5


def moved_scores(before: Dataset, first_day: date, after: Dataset, last_day: date) -> pd.DataFrame:
    """A row for each cell and `cause` that applies to it, the highest score first.

    `tools` is true if only the score with tools moved; `before` and `after` are then that score.
    `leads` is true for a model that was or is among the benchmark's two best.
    """
    both = _cells(before, first_day).merge(_cells(after, last_day), "outer", _CELL, suffixes=("_before", ""))
    was, is_ = both["tool_score_before"].notna(), both["tool_score"].notna()
    plain, tooled = (
        both[name].fillna(-1) != both[f"{name}_before"].fillna(-1) for name in ("score", "tool_score")
    )
    both["tools"] = tooled & ~plain
    for moment, suffix in (("before", "_before"), ("after", "")):
        shown = both[f"score{suffix}"].mask(both["tools"])
        both[moment] = shown.fillna(both[f"tool_score{suffix}"])
    both["leads"] = plain & (both["leads"].eq(True) | both["leads_before"].eq(True))
    for name in _ORIGIN:
        both[name] = both[name].where(both[name].notna(), both[f"{name}_before"])
    known = before.panel.keep(before.panel.undated_cells())
    undated = pd.MultiIndex.from_frame(both[_CELL]).isin(
        [(known.benchmarks[b], known.models[m]) for b, m in zip(known.benchmark, known.model, strict=True)]
    )
    kinds = {
        "new scores": is_ & ~was & ~undated,
        UNDATED: is_ & ~was & undated,
        "corrected or replaced scores": is_ & was & (plain | tooled),
        "withdrawn scores": was & ~is_,
        "models left the window": both["in_window_before"].eq(True) & both["in_window"].eq(False),
        "models entered the window": both["in_window_before"].eq(False) & both["in_window"].eq(True),
    }
    # A cell's usual origin is the report nearest to its score, which need not be the one that moved it.
    movers = both[[*_CELL, "tools"]].join(_changed_reports(before, after), on=[*_CELL, "tools"])
    is_known = kinds["corrected or replaced scores"] & movers["source"].notna()
    both.loc[is_known, _REPORT] = movers.loc[is_known, _REPORT]
    moved = pd.concat([both[applies].assign(cause=kind) for kind, applies in kinds.items()])
    moved["cause"] = pd.Categorical(moved["cause"], list(kinds))
    return moved.sort_values(["after", "before", "model"], ascending=[False, False, True])


def causes_of(moved: pd.DataFrame) -> dict[str, list[Record]]:
    """For each benchmark, each cause in words and with a few examples."""
    groups = moved.groupby(["benchmark", "cause"], observed=True)
    examples: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for cell in records_of(groups.head(_EXAMPLES)[["cause", *_CELL, "before", "after", "tools", *_ORIGIN]]):
        examples[cell.pop("benchmark"), cell.pop("cause")].append(cell)
    causes: dict[str, list[Record]] = defaultdict(list)
    for benchmark, kind, count in groups.size().reset_index().itertuples(index=False):
        causes[benchmark].append(_cause(kind, count, examples[benchmark, kind]))
    return causes


def _cause(kind: str, count: int, examples: list[Record]) -> Record:
    names = (cell["model"] + " with tools" * cell["tools"] for cell in examples[:3])
    text = f"{kind}: {', '.join(names)}"
    if count > 3:
        text += f" and {count - 3} more"
    if "scores" in kind:
        text += f" (from {', '.join(dict.fromkeys(cell['document'] or cell['source'] for cell in examples))})"
    return {"cause": kind, "count": count, "text": text, "examples": examples}


def _cells(dataset: Dataset, day: date) -> pd.DataFrame:
    panel, number = dataset.panel, day.toordinal()
    window = pd.Series(in_window(panel, number, dataset.method.window_days), index=panel.models)
    cells = cells_with_sources(dataset, panel.until(number))
    cells["in_window"] = window.reindex(cells["model"]).to_numpy(dtype=bool)
    cells["leads"] = cells.groupby("benchmark")["score"].rank(method="min", ascending=False) <= 2
    return cells[[*_CELL, "score", "tool_score", "in_window", "leads", *_ORIGIN]]


def _changed_reports(before: Dataset, after: Dataset) -> pd.DataFrame:
    """For each cell, with and without tools: a report that now counts, or else one that no longer does."""
    side = [*_CELL, "tools"]
    counted = [
        one.scores.loc[one.scores["counted"], [*side, "score", *_REPORT]].drop_duplicates()
        for one in (after, before)
    ]
    changed = pd.concat(counted).drop_duplicates(keep=False)
    return changed.drop_duplicates(side).set_index(side)[_REPORT]

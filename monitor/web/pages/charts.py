"""Figures for Plotly, as plain data. Colours are the style sheet's variables, so they follow the theme."""

import html
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from monitor.benchmarks.history import HistoryPoint
from monitor.benchmarks.showing import Shown
from monitor.choices import Basis
from monitor.records import Record
from monitor.suites.select import CurvePoint
from monitor.training.curves import Curve
from monitor.wording import median_of

Figure = dict[str, Any]

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_TIERS = {
    "independent": ("Independent run", "circle", "--series-1"),
    "reported": ("Self-reported", "diamond", "--series-2"),
    "own": ("Your own", "square", "--series-3"),
}
_LONGEST_LABEL = 40
MOST_SERIES = len(_DASHES)


def _text(name: str) -> str:
    """Plotly reads some HTML in labels, links among it."""
    return html.escape(name, quote=False)


def _label(name: str) -> str:
    """For a legend or an axis, where a long one would squeeze the plot out."""
    return _text(name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…")


def _points(fractions: Iterable[float | None], scale: int = 100) -> list[float | None]:
    return [None if one is None else round(scale * one, 3) for one in fractions]


def _line(name: str, x: Sequence[object], y: Sequence[object], colour: str, **line: object) -> Figure:
    return {
        "name": _label(name),
        "x": x,
        "y": y,
        "mode": "lines",
        "line": {"color": f"var({colour})", "width": 2, **line},
        "yhoverformat": ".1f",
    }


def _dots(
    name: str, x: Sequence[object], y: Sequence[object], labels: Iterable[str], **marker: object
) -> Figure:
    return {
        "name": name,
        "x": x,
        "y": y,
        "text": list(map(_text, labels)),
        "mode": "markers",
        "marker": {"size": 7, "opacity": 0.85, "color": "var(--series-1)", **marker},
        "hovertemplate": "%{text}<br>%{x}, %{y:.1f}<extra></extra>",
    }


def _band(name: str, x: Sequence[str], low: Sequence[object], high: Sequence[object]) -> Figure:
    outline = _line(name, [*x, *reversed(x)], [*high, *reversed(low)], "--band", width=0)
    return outline | {"fill": "toself", "fillcolor": "var(--band)", "hoverinfo": "skip"}


def _figure(data: list[Figure], y_title: str, x_axis: Figure | None = None, **layout: object) -> Figure:
    axes = {"xaxis": x_axis or {"type": "date"}, "yaxis": {"title": {"text": _label(y_title)}}}
    return {"data": data, "layout": axes | layout}


def scores_by_release(shown: Shown, cells: Sequence[Record]) -> Figure | None:
    dated = sorted((cell for cell in cells if cell["released"]), key=lambda cell: cell["released"])
    if not dated:
        return None
    scale = 100 if dated[0]["bounded"] else 1
    plain = [cell for cell in dated if cell["score"] is not None]
    groups = [
        (name, [cell for cell in plain if cell["tier"] == tier], "score", symbol, colour)
        for tier, (name, symbol, colour) in _TIERS.items()
    ]
    tooled = [cell for cell in dated if cell["tool_score"] != cell["score"]]
    groups.append(("With tools", tooled, "tool_score", "x-thin-open", "--muted"))
    data = [
        _dots(
            name,
            [cell["released"] for cell in group],
            _points((cell[key] for cell in group), scale),
            (_label_of(cell, with_tools=key == "tool_score") for cell in group),
            symbol=symbol,
            color=f"var({colour})",
        )
        for name, group, key, symbol, colour in groups
        if group
    ]
    if shown.frontier is not None:
        data += _frontier(shown, plain, dated[0]["released"])
    return _figure(data, "Score", {"type": "date", "title": {"text": "Release of the model"}})


def _label_of(cell: Record, *, with_tools: bool) -> str:
    is_shown = not with_tools or cell["score"] is None
    pooled = median_of(cell, bounded=cell["bounded"]) if is_shown else ""
    return f"{cell['model']}: {pooled}" if pooled else str(cell["model"])


def _frontier(shown: Shown, cells: Sequence[Record], first: str) -> list[Figure]:
    """The records, the forecast, and the two levels that they approach."""
    records: dict[str, float] = {}
    for cell in cells:
        if cell["score"] > max(records.values(), default=-1):
            records[cell["released"]] = cell["score"]
    records[str(shown.date)] = shown.frontier or 0
    data = [_line("Best so far", list(records), _points(records.values()), "--text", shape="hv")]
    days = [str(shown.date)]
    if forecast := shown.forecast:
        days += [str(shown.date + timedelta(one.days)) for one in forecast]
        low, middle, high = (
            _points([shown.frontier, *(getattr(one, bound) for one in forecast)])
            for bound in ("q10", "q50", "q90")
        )
        data += [
            _line("Forecast", days, middle, "--series-1", dash="dot"),
            _band("80% band", days, low, high),
        ]
    levels = (
        ("Saturated from", shown.saturation_score, "--retire", "dash"),
        ("Ceiling", shown.facts["ceiling"] or 1, "--muted", "longdashdot"),
    )
    for name, level, colour, dash in levels:
        if level is not None:
            label, ends = f"{name} {100 * level:.1f}", [first, days[-1]]
            data.append(_line(label, ends, _points([level] * 2), colour, dash=dash, width=1.25))
    return data


def _steps(rows: Sequence[HistoryPoint], figure: str) -> tuple[list[str], list[float | None]]:
    """Only the days on which it changes, and the last."""
    values = _points(getattr(row, figure) for row in rows)
    kept = [at for at in range(len(rows)) if at in (0, len(rows) - 1) or values[at] != values[at - 1]]
    return [str(rows[at].date) for at in kept], [values[at] for at in kept]


def _join(rows: Sequence[HistoryPoint]) -> Figure:
    """Marks the first recorded day."""
    day = min((str(row.date) for row in rows if row.basis == Basis.RECORDED), default=None)
    if day is None:
        return {}
    place = {"x0": day, "x1": day, "y0": 0, "y1": 1, "yref": "paper"}
    label = {"x": day, "y": 1, "yref": "paper", "xanchor": "right", "yanchor": "bottom", "showarrow": False}
    return {
        "shapes": [{"type": "line", **place, "line": {"color": "var(--muted)", "width": 1, "dash": "dot"}}],
        "annotations": [{"text": f"recorded from {day}", **label}],
    }


def index_history(rows: Sequence[HistoryPoint]) -> Figure | None:
    if all(row.bhi is None for row in rows):
        return None
    past, recorded = ([row for row in rows if row.basis == basis] for basis in reversed(Basis))
    data = []
    if past:
        data.append(_line("BHI, reconstructed", *_steps(past, "bhi"), "--series-1", dash="dot", shape="hv"))
    if recorded:
        # Day by day, with a gap where the service did not run.
        first, last = recorded[0].date, recorded[-1].date
        days = [str(first + timedelta(step)) for step in range((last - first).days + 1)]
        index = {str(row.date): row.bhi for row in recorded}
        line = _line("BHI, recorded", days, _points(map(index.get, days)), "--series-1", width=3)
        data.append(line | {"mode": "lines+markers", "marker": {"size": 7 if len(days) < 30 else 3}})
    if len(bounded := [row for row in recorded if row.bhi_low is not None]) > 1:
        low, high = (_points(getattr(row, end) for row in bounded) for end in ("bhi_low", "bhi_high"))
        data.append(_band("90% interval", [str(row.date) for row in bounded], low, high))
    for place, axis in enumerate(("discrimination", "anti_saturation", "impact")):
        name = axis.replace("_", "-").capitalize()
        line = _line(
            name, *_steps(rows, axis), f"--series-{place + 2}", dash=_DASHES[place + 3], shape="hv", width=1
        )
        data.append(line | {"visible": "legendonly"})
    # From zero, so that a wobble does not look like a fall.
    upright = {"title": {"text": "BHI"}, "rangemode": "tozero"}
    return _figure(data, "BHI", yaxis=upright, hovermode="x", **_join(rows))


def side_by_side(rows: Sequence[HistoryPoint], figure: str, title: str) -> Figure | None:
    """A line for each benchmark in these rows of history."""
    if all(getattr(row, figure) is None for row in rows):
        return None
    data = []
    for place, benchmark in enumerate(dict.fromkeys(row.benchmark for row in rows)):
        own = [row for row in rows if row.benchmark == benchmark]
        colour = f"--series-{place + 1}"
        data.append(_line(own[0].name, *_steps(own, figure), colour, dash=_DASHES[place], shape="hv"))
    return _figure(data, title, **_join(rows))


def shared_models(names: Sequence[str], first: Sequence[Record], second: Sequence[Record]) -> Figure | None:
    """The models that have a score on both of two benchmarks."""
    x, y = (
        {
            cell["model"]: cell["score"] * (100 if cell["bounded"] else 1)
            for cell in cells
            if cell["score"] is not None
        }
        for cells in (first, second)
    )
    if not (models := [model for model in x if model in y]):
        return None
    dots = _dots("", [x[model] for model in models], [y[model] for model in models], models)
    axis = {"title": {"text": _label(names[0])}, "hoverformat": ".1f"}
    return _figure([dots], names[1], axis, showlegend=False)


def coverage_curve(curve: Sequence[CurvePoint], target: float) -> Figure | None:
    if len(curve) < 2:
        return None
    sizes = [point.size for point in curve]
    chosen = _line("Chosen order", sizes, [point.coverage for point in curve], "--series-1")
    data = [
        chosen | {"mode": "lines+markers", "text": [_text(point.benchmark) for point in curve]},
        _line("Random order", sizes, [point.random for point in curve], "--muted", dash="dot"),
        _line("Target", [sizes[0], sizes[-1]], [target] * 2, "--keep", dash="dash", width=1.25),
    ]
    axis = {"title": {"text": "Benchmarks in the suite"}, "tick0": 1, "dtick": 1 + len(sizes) // 12}
    return _figure([trace | {"yhoverformat": ".3f"} for trace in data], "Coverage", axis)


def run_curve(curve: Curve) -> Figure:
    """By step, or by number if a checkpoint has no step."""
    points = curve.points
    has_steps = all(point.step is not None for point in points)
    x = [point.step if has_steps else number for number, point in enumerate(points, 1)]
    scores, names = _points(point.score for point in points), [point.checkpoint for point in points]
    limits = _points(point.lowest_allowed and max(0, point.lowest_allowed) for point in points)
    line = _line("Score", x, scores, "--series-1")
    data = [line | _dots("Score", x, scores, names, size=5) | {"mode": "lines+markers"}]
    data.append(_line("Regression below", x, limits, "--muted", dash="dot", width=1))
    if curve.chance:
        data.append(
            _line("Chance", [x[0], x[-1]], _points([curve.chance] * 2), "--muted", dash="dash", width=1)
        )
    if fell := [at for at, point in enumerate(points) if point.regression]:
        places = [x[at] for at in fell], [scores[at] for at in fell], [names[at] for at in fell]
        data.append(_dots("Regressed", *places, symbol="x", size=11, color="var(--retire)"))
    return _figure(data, "Score", {"title": {"text": "Step" if has_steps else "Checkpoint"}})

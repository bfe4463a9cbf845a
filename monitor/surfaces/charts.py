"""Figures for Plotly, as plain data. Colours are the style sheet's variables, so they follow the theme."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

Figure = dict[str, Any]

DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_LONGEST_LABEL = 40


def plain_text(name: str) -> str:
    """Plotly reads some HTML in labels, links among it."""
    return html.escape(name, quote=False)


def short_label(name: str) -> str:
    """For a legend or an axis, where a long one would squeeze the plot out."""
    return plain_text(name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…")


def in_points(fractions: Iterable[float | None], scale: int = 100) -> list[float | None]:
    return [None if one is None else round(scale * one, 3) for one in fractions]


def line(name: str, x: Sequence[object], y: Sequence[object], colour: str, **style: object) -> Figure:
    return {
        "name": short_label(name),
        "x": x,
        "y": y,
        "mode": "lines",
        "line": {"color": f"var({colour})", "width": 2, **style},
        "yhoverformat": ".1f",
    }


def dots(
    name: str, x: Sequence[object], y: Sequence[object], labels: Iterable[str], **marker: object
) -> Figure:
    return {
        "name": name,
        "x": x,
        "y": y,
        "text": list(map(plain_text, labels)),
        "mode": "markers",
        "marker": {"size": 7, "opacity": 0.85, "color": "var(--series-1)", **marker},
        "hovertemplate": "%{text}<br>%{x}, %{y:.1f}<extra></extra>",
    }


def band(name: str, x: Sequence[str], low: Sequence[object], high: Sequence[object]) -> Figure:
    outline = line(name, [*x, *reversed(x)], [*high, *reversed(low)], "--band", width=0)
    return outline | {"fill": "toself", "fillcolor": "var(--band)", "hoverinfo": "skip"}


def figure_of(data: list[Figure], y_title: str, x_axis: Figure | None = None, **layout: object) -> Figure:
    axes = {"xaxis": x_axis or {"type": "date"}, "yaxis": {"title": {"text": short_label(y_title)}}}
    return {"data": data, "layout": axes | layout}

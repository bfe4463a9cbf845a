"""Tying per-item results to items, and choosing items by suite and label."""

from collections.abc import Mapping, Sequence

import pandas as pd

from collectors.tables.items import Item, field_name
from monitor.errors import NotFoundError


def owners(items: Sequence[Item], name: str) -> dict[str, int]:
    """The item that each id means in the results called `name`: that suite's, or the only one with the id."""
    places: dict[str, list[int]] = {}
    for place, item in enumerate(items):
        places.setdefault(item.item_id, []).append(place)
    unique = {item_id: found[0] for item_id, found in places.items() if len(found) == 1}
    return unique | {item.item_id: place for place, item in enumerate(items) if item.suite == name}


def scores_of(
    items: Sequence[Item], results: Mapping[str, pd.DataFrame], preferred: str = ""
) -> pd.DataFrame:
    """Places in `items` by models, from each named table of item ids by models.

    Where several sets have a model's result on an item, as HumanEval and HumanEval+ do, the preferred set
    counts, then the one named as the item's suite. The models of a set that loses an item are not mixed in.
    """
    suites = {item.suite for item in items}
    merged = pd.DataFrame()
    for name in sorted(results, key=lambda name: (name != preferred, name not in suites, name)):
        scores = results[name].set_axis(results[name].index.map(owners(items, name)))
        scores = scores[scores.index.notna()]
        scores.index = scores.index.astype(int)
        if scores.columns.isin(merged.columns).any():
            scores = scores[~scores.index.isin(merged.index)]
        merged = scores if merged.empty else merged.combine_first(scores)
    return merged.sort_index()


def select(items: Sequence[Item], selection: str) -> list[int]:
    """The places of the items in `SUITE` or `SUITE:LABEL,LABEL`. Case and separators do not matter."""
    suites = {item.suite for item in items}
    written, _, labels = (selection, "", "") if selection in suites else selection.partition(":")
    places = [place for place, item in enumerate(items) if _same(item.suite, written, suites)]
    if not places:
        raise NotFoundError(f"No indexed suite is called {written!r}. There are: {listed(suites)}.")
    if not labels:
        return places
    present = {items[place].label for place in places} - {""}
    wanted: set[str] = set()
    for label in [labels] if labels in present else labels.split(","):
        if not (found := {each for each in present if _same(each, label, present)}):
            raise NotFoundError(f"{written} has no label {label!r}. It has: {listed(present)}.")
        wanted |= found
    return [place for place in places if items[place].label in wanted]


def _same(name: str, written: str, names: set[str]) -> bool:
    return name == written if written in names else field_name(name) == field_name(written)


def listed(names: set[str]) -> str:
    return ", ".join(sorted(names)[:60]) or "none"

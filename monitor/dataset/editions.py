"""Newer editions and notices, with the days from which they count."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from collectors.rows import Exclusion
from monitor.catalog import BenchmarkCatalog, Facts, guess_editions, newer_editions, rulings
from monitor.dataset.exclusions import Uncounted
from monitor.dataset.sightings import sightings
from monitor.scoring import Edition, day_numbers
from monitor.scoring.panel import Noticed, Panel

_UNPROVEN = (Exclusion.HIDDEN, Exclusion.HUMAN, Exclusion.PREDICTION, Exclusion.PROPOSED, Exclusion.REVIEW)


def with_guesses(catalog: BenchmarkCatalog, scores: pd.DataFrame) -> BenchmarkCatalog:
    """The catalogue with the editions that the dates of the models suggest. No view changes these."""
    is_refused = scores["accepted"].eq(False) | (
        scores["exclusion"].isin(_UNPROVEN) & scores["accepted"].ne(True)
    )
    rows = scores[~is_refused & (scores["part_of"] == "")]
    days = (
        rows["released"]
        .fillna(rows["evaluated"])
        .groupby([rows[key] for key in ("public", "benchmark", "model")])
        .min()
    )
    found: dict[bool, dict[str, list[date]]] = {True: {}, False: {}}
    for public, benchmark, _, day in days.dt.date.reset_index().itertuples(index=False):
        found[public].setdefault(benchmark, []).extend([] if pd.isna(day) else [day])
    return catalog.with_guesses(guess_editions(catalog, public=found[True], own=found[False]))


def editions(panel: Panel, scores: pd.DataFrame, catalog: BenchmarkCatalog, today: date) -> Iterator[Edition]:
    """One of unknown release dates from its makers' notice, its first score, or else the newest score.

    Old models are often run on a new edition. So one that the service learnt of is out only once it has been
    seen in print, and has a recent model of its own.
    """
    facts = catalog.facts
    newer = {name: newer_editions(name, facts) for name in panel.benchmarks}
    seen = _sightings_of(scores, {id_ for ids in newer.values() for id_ in ids}, catalog, today)
    guessed = {one.newer for one in catalog.edition_guesses if one.sure}
    first_scores = panel.first_scores()
    for name, ids in newer.items():
        for before, id_ in zip((name, *ids), ids, strict=False):
            told = (one.notice.date for one in rulings(facts(before).notices) if one.condition == "reissued")
            out, days = facts(id_).released or min(told, default=None), seen.get(id_, {})
            printed = min(days.values(), default=None)
            day = out.toordinal() if out else first_scores.get(id_, printed or panel.since.max())
            if not out and (named := catalog.not_before(id_)):
                day = max(day, named.toordinal())
            unknown_until = -np.inf
            if not out and (id_ in guessed or not catalog.describes(id_)):
                unknown_until = max(printed or -np.inf, _first_new_model(panel, before, id_))
            reported = tuple(max(day, unknown_until) for publisher, day in days.items() if publisher)
            yield Edition(name, id_, float(max(day, unknown_until)), reported, unknown_until)


def _first_new_model(panel: Panel, older: str, newer: str) -> float:
    """The day of the newer edition's first model that the older lacks, and is past the older's median."""
    if older not in panel.benchmarks or newer not in panel.benchmarks:
        return -np.inf
    old, new = (
        panel.field_cells() & (panel.benchmark == panel.benchmarks.index(one)) for one in (older, newer)
    )
    days = panel.since[new & ~np.isin(panel.model, panel.model[old])]
    return float(min(days[days > np.median(panel.since[old])], default=-np.inf))


def notices(panel: Panel, facts: Facts) -> Iterator[Noticed]:
    for name in panel.benchmarks:
        for one in rulings(facts(name).notices):
            end = one.ended.toordinal() if one.ended else np.inf
            yield Noticed(name, one.condition, one.notice.date.toordinal(), end, one.is_about_frontier)


def _sightings_of(
    scores: pd.DataFrame, ids: set[str], catalog: BenchmarkCatalog, today: date
) -> dict[str, dict[str, float]]:
    """The first day on which each publisher printed each of these. The user's own runs are no report."""
    public = scores[scores["public"] & (scores["reason"] != Uncounted.OTHER_TIER)]
    if not (public["benchmark"].isin(ids).any() or any(map(catalog.mentions.get, ids))):
        return {}
    found = sightings(public, catalog, today)
    firsts = found[found["benchmark"].isin(ids)].drop_duplicates(["benchmark", "publisher"])
    return {
        str(id_): dict(zip(rows["publisher"], day_numbers(rows, "day").tolist(), strict=True))
        for id_, rows in firsts.groupby("benchmark")
    }

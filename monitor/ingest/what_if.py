"""The verdicts that other scores or decisions would give. Nothing is stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from collectors.rows import PICTURE, Batch, Exclusion, ScoreRow
from monitor import clock
from monitor.catalog import StatedFacts
from monitor.conditions import ALERTS, HEALTHY
from monitor.dataset import Dataset, Uncounted, in_picture, membership, narrowed
from monitor.ingest.reconcile import Origin, keep_all, key_of, observation
from monitor.population import FIELD_NAME
from monitor.scoring import Bools, Panel
from monitor.scoring.scorer import conditions_on
from monitor.service import Service
from monitor.settings import Settings
from monitor.state.loading import Names, dataset_from
from monitor.state.standings import scoring_day
from monitor.store import Current, Decision, Subject, Transaction, observations, snapshots, sources
from monitor.wording import points, words


class Standing(NamedTuple):
    told: tuple[str, ...] = ()  # The verdict, and any other condition that sends a message.
    strict: tuple[str, ...] = ()  # Without margins. They rest on its history, which a change rewrites.
    best: float = np.nan
    models: int = 0
    bounded: bool = True

    def after(self, before: "Standing") -> tuple[str, ...]:
        return self.strict if self.strict != before.strict else self.told

    def shown(self) -> str:
        return "none" if np.isnan(self.best) else points(self.best) if self.bounded else f"{self.best:g}"


Standings = Mapping[Subject, Standing]  # It has one for any subject.


class WhatIf:
    def __init__(self, transaction: Transaction, settings: Settings) -> None:
        self._settings, self.imports = settings, sources.imports(transaction)
        self._names, self._shown = Names.read(transaction), observations.shown(transaction, None)
        self._held = {
            one.benchmark: frozenset(one.figures["conditions"])
            for one in snapshots.standings(transaction)
            if one.population == FIELD_NAME
        }

    def replied(
        self,
        origin: Origin,
        before: Sequence[Current],
        rows: Iterable[ScoreRow],
        facts: Sequence[StatedFacts] = (),
    ) -> Dataset:
        """With the rows in place of `before`."""
        earlier = {one.key: one for one in before}
        new = [
            observation(origin, row, earlier.get(key)) | {"key": key} for key, row in keep_all(rows).items()
        ]
        kept = self._shown[~self._shown["id"].isin([one.id for one in before])]
        shown = pd.concat([kept, pd.DataFrame(new, columns=kept.columns, dtype=object)], ignore_index=True)
        seen = list(dict.fromkeys([*self._names.benchmarks_seen, *shown["benchmark"].unique()]))
        names = replace(self._names, benchmarks_seen=seen, facts=[*self._names.facts, *facts])
        return dataset_from(shown, names, self.imports, self._settings)

    def decided(self, decisions: Iterable[Decision]) -> Dataset:
        names = replace(self._names, decisions=[*self._names.decisions, *decisions])
        return dataset_from(self._shown, names, self.imports, self._settings)

    def standings(self, dataset: Dataset, *, cohorts: bool = True) -> Standings:
        """Of the field and of each saved cohort."""
        panels = {"": dataset.panel}
        for name, cohort in self._settings.cohorts.items():
            if cohorts and (members := membership(dataset, cohort.population(name))).size:
                panels[name] = narrowed(dataset, members).panel
        day = scoring_day(dataset, dataset.today).toordinal()
        found: dict[Subject, Standing] = defaultdict(Standing)
        for name, panel in panels.items():
            told, strict = conditions_on(panel, dataset.method, day, self._held, {})
            models, best = np.bincount(panel.benchmark), panel.frontier()
            for at in np.flatnonzero(models):
                standing = Standing(
                    _told(told[at]), _told(strict[at]), best[at], models[at], panel.bounded[at]
                )
                found[Subject(panel.benchmarks[at], name)] = standing
        return found


def judge_pictures(service: Service, batch: Batch, source: str, public: bool = False) -> list[ScoreRow]:
    """The rows, marked for review if they would wait there once stored. The batch gets a note on it."""
    if not any(row.location.startswith(PICTURE) for row in batch.rows):
        return batch.rows
    with service.store.read() as transaction:
        documents = {row.document for row in batch.rows}
        before = [old for old in observations.current(transaction, source) if old.document in documents]
        what_if = WhatIf(transaction, service.settings)
    what_if.imports.setdefault(source, public)
    scores = what_if.replied(Origin(source, clock.now()), before, batch.rows).scores
    cells = scores[(scores["source"] == source) & scores["document"].isin(documents) & in_picture(scores)]
    why = cells[cells["reason"].isin([Uncounted.REVIEW, Uncounted.REJECTED])].set_index("key")["note"]
    batch.notes.append(f"Cells from pictures: {len(cells):,}. Waiting for `bhi review`: {len(why):,}.")
    waiting = partial(replace, exclusion=Exclusion.REVIEW)
    return [waiting(row, note=why[key_of(row)]) if key_of(row) in why else row for row in batch.rows]


def _told(conditions: list[str]) -> tuple[str, ...]:
    verdict, *others = conditions or [HEALTHY]
    others = [one for one in others if one != "low_discrimination"]  # Any one model can tip it.
    return verdict, *(one for one in others if one in ALERTS and not ALERTS[one].outranked(conditions))


def changed_verdicts(before: Standings, after: Standings) -> list[Subject]:
    """A benchmark that has too few scores for a verdict can come and go."""
    pairs = {one: {before[one].told, after[one].after(before[one])} for one in {*before, *after}}
    return sorted(one for one, both in pairs.items() if len(both) > 1 and both != {("insufficient",), ()})


def effect(
    dataset: Dataset, subject: Subject, before: Standings, after: Standings, *, scores: bool = True
) -> str:
    """In words. The best score may be of the user's own model, so messages go without `scores`."""
    was, now = before[subject], after[subject]
    name = " for ".join(filter(None, (dataset.benchmarks.facts(subject.benchmark).name, subject.cohort)))
    if not now.models:
        return f"{name} would have no score that counts."
    old, new = was.told, now.after(was)
    if old == new or old[:1] != new[:1]:  # The other conditions are named only if they alone change.
        old, new = old[:1], new[:1]
    start, end = words(" and ".join(old)), words(" and ".join(new))
    if not was.models:
        return f"{name} would be {end}" + (f" (best score {now.shown()})." if scores else ".")
    verdict = f"stay {end}" if old == new else f"go from {start} to {end}"
    best = now.shown() if scores else "unchanged"
    if was.shown() != now.shown():
        best = ("up" if now.best > was.best else "down") + (
            f" from {was.shown()} to {best}" if scores else ""
        )
    return f"{name} would {verdict} (best score {best})."


def spliced(host: Panel, guest: Panel, from_guest: Callable[[Panel], Bools]) -> Panel:
    """The host with the chosen cells as the guest has them. It has to know their models and benchmarks."""
    model = pd.Index(host.models).get_indexer(pd.Index(guest.models))[guest.model]
    benchmark = pd.Index(host.benchmarks).get_indexer(pd.Index(guest.benchmarks))[guest.benchmark]
    places = {"model": model, "benchmark": benchmark}
    taken, kept = from_guest(guest) & (model >= 0) & (benchmark >= 0), ~from_guest(host)
    cells: dict[str, Any] = {
        name: np.r_[getattr(host, name)[kept], places.get(name, getattr(guest, name))[taken]]
        for name in ("model", "benchmark", "score", "tool_score", "stderr", "wobble", "since")
    }
    return replace(host, **cells)

"""The decisions and settings that differ between two refreshes, and the scores that each is about."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from collectors.rows import Exclusion
from monitor.dataset import SCORE, TABLE, TABLE_KEY, Dataset, score_id, table_id
from monitor.state.loading import BENCHMARK_ALIAS, CEILING, EDITION, MODEL_ALIAS
from monitor.state.past_refreshes import DECISION_KINDS, Choices, Decided

T = TypeVar("T")
_Rows = Callable[[Dataset], pd.Series]

DECISION, SETTING = "review decision", "changed aliases or settings"
_WHY_LISTED = re.compile(r"(?<=\S): (?!.* has \S+ on ).*")  # The end of a decision's summary.
# Settings of alerts and descriptions, which must not be named beside one that moved a figure.
# A notice is a cause of its own.
_NO_FIGURE = {
    "health_drop", "drift_days", "resamples", "domain", "owner", "cost", "link", "access", "licence",
    "caveats", "notices", "checklist", "ceiling_source", "ceiling_by", "ceiling_url", "harness_task",
    "inspect_task", "inspect_options", "repository", "unsafe_code", "description", "described_by",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Edit:
    cause: str
    text: str
    rows: _Rows | None  # Which of a dataset's scores it is about. None for a rule that holds for all.
    is_rule: bool = False  # It can change a verdict and leave all other figures as they are.


def steps(before: Choices, after: Choices) -> Iterator[tuple[Choices, list[Edit]]]:
    """The way from one to the other, one kind of edit at a time: each with the choices that it leads to.

    The first is that of held runs, whose effect is in the observations. It may have no edit.
    """
    reached = before.model_copy(update={"imports": after.imports | before.imports})
    yield reached, [_decision(*changed) for changed in _differing(before.runs, after.runs)]
    if edits := [_import(name, now) for name, _, now in _differing(reached.imports, after.imports)]:
        yield (reached := reached.model_copy(update={"imports": after.imports})), edits
    for kind in DECISION_KINDS:
        was, now = (
            {id_: one for id_, one in end.decisions.items() if one.kind == kind} for end in (before, after)
        )
        if edits := [_decision(*changed) for changed in _differing(was, now)]:
            others = {id_: one for id_, one in reached.decisions.items() if id_ not in was}
            yield (reached := reached.model_copy(update={"decisions": others | now})), edits
    for group, written in after.settings.items():
        if edits := list(_settings(group, before.settings.get(group, {}), written)):
            yield (
                (reached := reached.model_copy(update={"settings": reached.settings | {group: written}})),
                edits,
            )


def _differing(before: Mapping[str, T], after: Mapping[str, T]) -> Iterator[tuple[str, T | None, T | None]]:
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            yield key, before.get(key), after.get(key)


def _import(source: str, is_public: bool | None) -> Edit:
    text = f"the import {source} was marked as {'public' if is_public else 'your own'}"
    return Edit(SETTING, text, lambda dataset: dataset.scores["source"] == source)


def _decision(id_: str, before: Decided | None, after: Decided | None) -> Edit:
    one = after or before
    assert one
    subject, done = one.subject, "accepted" if one.accepted else "rejected"
    rows: _Rows
    if one.kind in (MODEL_ALIAS, BENCHMARK_ALIAS):
        what = f"the {one.kind} {subject['name']} = {subject['means']}"
        rows = partial(_of_models if one.kind == MODEL_ALIAS else _of_benchmarks, [*subject.values()])
    elif one.kind == EDITION:
        what = f"{subject['newer']} as a newer edition of {subject['older']}"
        rows = partial(_of_benchmarks, [subject["older"], subject["newer"]])
    elif one.kind == CEILING:
        what, rows = f"t{one.summary[1:]}", partial(_of_benchmarks, [subject["benchmark"]])
    elif one.kind in (SCORE, TABLE):
        what = _WHY_LISTED.sub("", one.summary)
        rows = (
            partial(_of_scores, subject.get("scores", [id_]))
            if one.kind == SCORE
            else partial(_of_table, id_)
        )
    else:
        version = f", as version {subject['version']}" if subject["version"] else ""
        what, rows = f"the held run of {subject['source']}{version}", partial(_of_run, subject)
    text = f"{DECISION}: {done} {id_}" if after else f"{DECISION} undone: {id_} is no longer {done}"
    return Edit(DECISION, f"{text} ({what})", rows, is_rule=one.kind == EDITION)


def _settings(group: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[Edit]:
    def edit(table: str, key: str, was: object, now: object, rows: _Rows | None) -> Edit:
        change = f"{key} = {now}" if now is not None else f"{key} = {was} was removed"
        kind = "alias" if group == "aliases" else "setting"
        return Edit(SETTING, f"{kind} in [{table}]: {change}", rows, is_rule=kind == "setting")

    if group == "aliases":
        for table, rows in (("models", _of_models), ("benchmarks", _of_benchmarks)):
            for name, was, now in _differing(before.get(table, {}), after.get(table, {})):
                yield edit(
                    f"aliases.{table}", name, was, now, partial(rows, [name, *filter(None, (was, now))])
                )
    elif group in ("benchmarks", "watch"):
        if group == "watch":
            group, before, after = (
                "watch.thresholds",
                before.get("thresholds", {}),
                after.get("thresholds", {}),
            )
        for name, old, new in _differing(before, after):
            for key, was, now in _differing(old or {}, new or {}):
                if key not in _NO_FIGURE:
                    yield edit(f"{group}.{name}", key, was, now, partial(_of_benchmarks, [name]))
    else:
        for key, was, now in _differing(before, after):
            if key not in _NO_FIGURE:
                yield edit(group, key, was, now, None)


def _of_models(names: list[str], dataset: Dataset) -> pd.Series:
    return dataset.scores["model"].isin([*names, *(dataset.models.resolve(name).id for name in names)])


def _of_benchmarks(names: list[str], dataset: Dataset) -> pd.Series:
    return dataset.scores["benchmark"].isin(
        [*names, *(dataset.benchmarks.resolve(name).id for name in names)]
    )


def _of_scores(ids: list[str], dataset: Dataset) -> pd.Series:
    return _with_id(ids, score_id, dataset.scores[["source", "key", "value"]], dataset)


def _of_table(id_: str, dataset: Dataset) -> pd.Series:
    scores = dataset.scores
    cells = scores.loc[(scores["exclusion"] == Exclusion.REVIEW) | (scores["document"] != "")]
    return _with_id([id_], table_id, cells[TABLE_KEY], dataset)


def _with_id(ids: list[str], id_of: Callable[..., str], among: pd.DataFrame, dataset: Dataset) -> pd.Series:
    found = [index for index, *identity in among.itertuples() if id_of(*identity) in ids]
    return dataset.scores.index.to_series().isin(found)


def _of_run(run: Mapping[str, Any], dataset: Dataset) -> pd.Series:
    scores = dataset.scores
    return scores["source"].isin([run["source"]]) & scores["printed_benchmark"].isin(run["benchmarks"])

"""Saving per-question results in the store, and loading them."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from monitor.catalog import BenchmarkCatalog
from monitor.errors import NotFoundError
from monitor.exposure import refuse_to_take_own_scores
from monitor.items.result_files import ResultSet, name_list, whole_of, with_model_ids
from monitor.service import Service
from monitor.state.current import State
from monitor.store import QuestionRun, SavedSet, notes, question_results

_KEPT = ("item_id", "score", "trials", "choice", "subject")


def saved_sets(state: State) -> list[SavedSet]:
    """Each with the id that its benchmark has under today's aliases."""
    with state.store.read() as transaction:
        found = question_results.saved_sets(transaction)
    return [each._replace(benchmark=state.catalog.resolve(each.benchmark).id) for each in found]


def benchmark_of(state: State, name: str) -> str:
    """The id that is meant by the name of a set of results, or by any name of a benchmark or its part."""
    saved = {each.name: each.benchmark for each in saved_sets(state)}
    return saved.get(name) or whole_of(state.catalog, name)


def load(state: State, names: Collection[str] = ()) -> list[ResultSet]:
    """The named sets, or all. Any other name of a benchmark stands for all its sets."""
    benchmarks = {each.name: each.benchmark for each in saved_sets(state)}
    names = [one for name in names for one in named_by(state.catalog, name, benchmarks)]
    check_known(names, benchmarks, "No results are called")
    runs: dict[str, list[QuestionRun]] = {name: [] for name in names or benchmarks}
    with state.store.read() as transaction:
        for run in question_results.runs_of(transaction, runs):
            runs[run.name].append(run)
    return [
        ResultSet(
            name, benchmarks[name], _rows(of), {run.printed_model: (run.model, run.variant) for run in of}
        )
        for name, of in runs.items()
        if of
    ]


def named_by(catalog: BenchmarkCatalog, name: str, known: Mapping[str, str]) -> list[str]:
    """The name if it is known, or else the known names of its benchmark. `known` gives each one's id."""
    of_benchmark = [one for one, benchmark in known.items() if benchmark == catalog.resolve(name).id]
    return [name] if name in known else of_benchmark or [name]


def check_known(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    """Refuses the first name that is not known, and lists those that are."""
    if unknown := [name for name in names if name not in known]:
        raise NotFoundError(f"{complaint} {unknown[0]!r}. There are: {name_list(known)}.")


def save(service: Service, sets: Collection[ResultSet], *, replace: bool = True) -> None:
    """With `replace`, a result takes the place of its model's on that question in the set of that name."""
    refuse_to_take_own_scores(service)
    ids_in = [with_model_ids(each, service.state().dataset.models).model_ids for each in sets]
    with service.store.write() as transaction:
        for each, ids in zip(sets, ids_in, strict=True):
            runs = question_results.runs_of(transaction, [each.name])
            for printed, rows in _averaged(each.rows).groupby("model", observed=True):
                run = _run_for(runs, each.name, str(printed), ids)
                old, new = _by_question(run.results), _by_question({key: rows[key].tolist() for key in _KEPT})
                merged = old | new if replace else new | old
                run.results = dict(zip(_KEPT, map(list, zip(*merged.values(), strict=True)), strict=True))
                run.questions = len(merged)
            for run in runs:
                run.benchmark = each.benchmark
            transaction.add_all(runs)
        notes.mark_changed(transaction)


def _run_for(
    runs: list[QuestionRun], name: str, printed: str, ids: Mapping[str, tuple[str, str]]
) -> QuestionRun:
    """The saved run under this spelling or another of the same model, or else a new one, added to `runs`."""
    model, variant = ids[printed]
    same = [run for run in runs if run.printed_model == printed]
    if not same and list(ids.values()).count(ids[printed]) == 1:
        same = [run for run in runs if (run.model, run.variant) == ids[printed]]
    if len(same) != 1:
        blank = {"benchmark": "", "model": "", "variant": "", "questions": 0, "results": {}}
        same = [QuestionRun.model_validate({"name": name, "printed_model": printed, **blank})]
        runs += same
    same[0].model, same[0].variant = model, variant
    return same[0]


def _by_question(columns: Mapping[str, list[object]]) -> dict[object, tuple[object, ...]]:
    return {row[0]: row for row in zip(*(columns.get(key, []) for key in _KEPT), strict=True)}


def _averaged(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each model and question. Runs that chose differently have no chosen option."""
    keys = ["model", "item_id"]
    if not rows.duplicated(keys).any():
        return rows
    sums = rows.assign(score=rows["score"] * rows["trials"]).groupby(keys, observed=True)[["score", "trials"]]
    totals = sums.transform("sum")
    choice = (
        rows["choice"]
        .astype(str)
        .where(rows.groupby(keys, observed=True)["choice"].transform("nunique") == 1, "")
    )
    averaged = rows.assign(score=totals["score"] / totals["trials"], trials=totals["trials"], choice=choice)
    return averaged.drop_duplicates(keys)


def _rows(runs: Collection[QuestionRun]) -> pd.DataFrame:
    columns = {key: [cell for run in runs for cell in run.results[key]] for key in _KEPT}
    return pd.DataFrame(
        {**columns, "model": [run.printed_model for run in runs for _ in range(run.questions)]}
    )

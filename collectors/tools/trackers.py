"""Tables exported from experiment trackers: MLflow's runs, and the runs and charts of Weights & Biases.

They mix scores with losses, settings and timings, and a heading joins a benchmark's name to a metric's.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from collectors.rows import Batch, SourceError, Unit
from collectors.tables.cells import read_dates, read_numbers, read_step
from collectors.tables.columns import is_average, key_of
from collectors.tables.grid import Grid, NotResultsError, column_headed, column_keyed, missing_column
from collectors.tables.metrics import best_metric
from collectors.tables.non_scores import is_non_score, may_be_non_score
from collectors.tables.options import ReadOptions
from collectors.tables.units import Figure, judge_unit
from collectors.tools.tasks import Measure, Run, Task, read_run
from monitor.errors import option

_METRIC_NAME = (
    r"acc(?:uracy)?(?:[_ ]norm)?|exact[_ ]match|em|f1|mcc|mc2|pass(?:@|_at_)\d+|math_verify"
    r"|prompt_level_strict_acc|(?:pass|success)_rate|(?:primary_)?score|(?:roc[_ ])?auc"
)
_FILTER = r"[,_][a-z]+-[a-z]+|,\w+"
_METRIC = re.compile(rf"(?:(.*?)[\s/_.:-]+)??((?:{_METRIC_NAME})(?:{_FILTER})?)", re.IGNORECASE)
_SPLIT = re.compile(
    r"^(?:evals?|test|val(?:id|idation)?|dev)(?:[\s/_.-]+|$)|[\s/_.-]+(?:test|val(?:id|idation)?|dev)$"
)
_TRAINING = re.compile(
    r"(^|[\W_])(train(ing)?|loss|lr|rate|norm|brier|ece|reward|kl|entropy|average)($|[\W_])"
)
_CHART_SERIES = re.compile(r"(.+?) - (.+)")
_ADD_A_COLUMN = "BENCHMARK=HEADING"
_RUN_NAMES = ("tagsmlflowrunname", "name", "runname", "runid")
_UNFINISHED = ("running", "crashed", "failed", "killed", "scheduled", "pending", "preempted")
_WANDB_COLUMNS = {"state", "runtime", "created", "sweep", "user", "tags", "wandb"}


class _Series(NamedTuple):
    """A column of scores."""

    heading: str
    logged: str  # The metric's name as the user logged it.
    benchmark: str
    metric: str
    values: Sequence[float | ValueError | None]
    unit: Unit
    is_unnamed: bool  # The heading names a metric and no benchmark, as `eval/accuracy` does.


def is_runs(grid: Grid) -> bool:
    keys = set(map(key_of, grid.headings))
    is_mlflow = "runid" in keys and any(
        heading.casefold().startswith("metrics.") for heading in grid.headings
    )
    is_wandb = keys >= {"state", "runtime"} or ("name" in keys and len(keys & _WANDB_COLUMNS) > 2)
    return is_mlflow or is_wandb or keys >= {"runid", "sourcetype", "status"}


def is_chart(grid: Grid) -> bool:
    return any(heading.upper().endswith("__MIN") and " - " in heading for heading in grid.headings)


def read_runs(grid: Grid, options: ReadOptions) -> Batch:
    """A row is a run, and each run is a model of that name."""
    prefixed = [heading for heading in grid.headings if heading.casefold().startswith("metrics.")]
    logged = {heading: heading[len("metrics.") :] for heading in prefixed} or {h: h for h in grid.headings}
    series = _scores(grid, logged, options, all_are_metrics=bool(prefixed))
    chosen = options.columns.get("model")
    names = grid.columns[column_headed(grid, chosen)] if chosen else _column(grid, *_RUN_NAMES)
    if not any(names) and not options.model:
        raise SourceError(
            f"{missing_column(grid, 'run name')}; name it with {option('column', 'model=HEADING')}"
        )
    datasets = _column(grid, "benchmark", "dataset", "task", "paramsbenchmark", "paramsdataset", "paramstask")
    states, starts = _column(grid, "state", "status"), _column(grid, "created", "starttime")
    days = read_dates(starts, grid.where)
    batch = _batch_with_notes(grid, series)
    for row, run_id in enumerate(_column(grid, "runid", "id", "created")):
        day = days[starts[row]]
        run = Run(names[row] or options.model, None if isinstance(day, ValueError) else day, id=run_id)
        named = [
            one._replace(benchmark=datasets[row]) if one.is_unnamed and datasets[row] else one
            for one in series
        ]
        _add_run(batch, grid, row, run, named, options, partial=key_of(states[row]) in _UNFINISHED)
    return batch


def read_chart(grid: Grid, options: ReadOptions) -> Batch:
    """A row is a training step, and a column is `RUN - METRIC`."""
    found = {h: m for h in grid.headings if (m := _CHART_SERIES.fullmatch(h)) and "__M" not in h[-5:].upper()}
    series = _scores(
        grid, {heading: match[2] for heading, match in found.items()}, options, all_are_metrics=True
    )
    axis = next((c for c, h in enumerate(grid.headings) if "step" in h.casefold() and " - " not in h), None)
    if axis is None:
        raise SourceError("the chart's x axis is not a step; export it again over Step or global_step")
    by_run = defaultdict(list)
    for one in series:
        by_run[found[one.heading][1]].append(one)
    batch = _batch_with_notes(grid, series)
    for row, cell in enumerate(grid.columns[axis]):
        try:
            step = read_step(cell)
        except ValueError as error:
            batch.reject(grid.where(row), str(error))
            continue
        for name, own in by_run.items() if step is not None else ():
            _add_run(batch, grid, row, Run(f"{name}@step{step}", family=name, step=step), own, options)
    return batch


def _column(grid: Grid, *keys: str) -> list[str]:
    """The first of these columns that the table has, or blanks."""
    return column_keyed(grid, *keys) or [""] * len(grid.numbers)


def _scores(
    grid: Grid, logged: Mapping[str, str], options: ReadOptions, *, all_are_metrics: bool
) -> list[_Series]:
    series = list(_each_series(grid, logged, options, all_are_metrics))
    if not series:
        raise NotResultsError(
            f"no column of the export is plainly a score; name one with {option('column', _ADD_A_COLUMN)}"
        )
    return series


def _each_series(
    grid: Grid, logged: Mapping[str, str], options: ReadOptions, all_are_metrics: bool
) -> Iterator[_Series]:
    named = {theirs.casefold(): ours for ours, theirs in options.columns.items() if ours != "model"}
    for heading, cells in zip(grid.headings, grid.columns, strict=True):
        if (name := logged.get(heading)) is None:
            continue
        meanings = read_numbers(set(cells), grid.delimiter)
        numbers = [value for value in meanings.values() if isinstance(value, float)]
        if not numbers:
            continue
        found = _METRIC.fullmatch(name)
        stem, metric = (found[1] or "", found[2]) if found else (name, "")
        bare = _SPLIT.sub("", stem.casefold())
        is_share = all_are_metrics and all(0 <= number <= 1 for number in numbers)
        if given := named.get(heading.casefold()) or named.get(name.casefold()):
            benchmark = (options.benchmark or name) if given == "score" else given
        elif options.catalog.look_up(bare).id:
            benchmark = bare
        elif (
            _TRAINING.search(stem.casefold())
            or is_average(bare)
            or (bare and is_non_score(bare))
            or (not found and may_be_non_score(bare, is_whole=not is_share))
        ):
            continue
        elif found or is_share:
            benchmark = stem if bare else options.benchmark or stem or name
        else:
            continue
        values = [meanings[cell] for cell in cells]
        figures = (
            Figure(row, 0, str(row), benchmark, value, cells[row].endswith("%"))
            for row, value in enumerate(values)
            if isinstance(value, float)
        )
        unit, doubts = (options.unit, {}) if options.unit else judge_unit(figures, grid.where)
        yield _Series(
            heading,
            name,
            benchmark,
            metric or "score",
            [doubts.get((row, 0), value) for row, value in enumerate(values)],
            unit,
            not (bare or given or options.benchmark),
        )


def _batch_with_notes(grid: Grid, series: Sequence[_Series]) -> Batch:
    """A batch with no rows yet, and notes on the columns."""
    used = {one.heading for one in series}
    left_out = [h for h in grid.headings if h and h not in used and "__M" not in h[-5:].upper()]
    batch = Batch()
    batch.notes += [
        "Columns read as scores: " + ", ".join(f"{one.heading} ({one.unit})" for one in series) + ".",
        f"Columns not read as scores: {', '.join(left_out)}. "
        f"To add one, give {option('column', _ADD_A_COLUMN)}.",
    ]
    return batch


def _add_run(
    batch: Batch,
    grid: Grid,
    row: int,
    run: Run,
    series: Sequence[_Series],
    options: ReadOptions,
    *,
    partial: bool = False,
) -> None:
    by_benchmark: dict[str, list[_Series]] = defaultdict(list)
    for one in series:
        by_benchmark[one.benchmark].append(one)
    tasks = []
    for benchmark, columns in by_benchmark.items():
        measures = []
        for one in columns:
            if isinstance(value := one.values[row], ValueError):
                batch.reject(f"{grid.where(row)}, column {one.heading}", str(value), run.model, benchmark)
            elif value is not None:
                measures.append(Measure(one.metric, value, unit=one.unit, label=one.logged))
        # A run that lacks the metric on which the others are judged is not compared on another.
        usual = best_metric((one.metric for one in columns), options.catalog.look_up(benchmark).metrics)
        lacks_usual = all(measure.name != usual for measure in measures)
        tasks.append(Task(benchmark, measures, partial=partial or lacks_usual))
    batch.extend(read_run(run, tasks, options.catalog))

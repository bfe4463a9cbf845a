"""Scores from a table: long, with a column for each benchmark, or with a column for each model."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain
from shlex import quote
from typing import Any

from collectors.checkpoint_names import names_a_checkpoint
from collectors.fields import setting_of
from collectors.rows import FULL_MARKS, Batch, Exclusion, Reject, ScoreRow, SourceError, Tier, Unit
from collectors.tables.aggregators import HELPING, as_imported, completed, read_facts, read_scales, with_tasks
from collectors.tables.cells import (
    NUMBER_LIKE,
    holds_numbers,
    is_not_a_number,
    is_quantised,
    is_set,
    read_numbers,
)
from collectors.tables.checkpoints import has_checkpoints, is_unnamed_run, refuse_mixed_runs, with_checkpoints
from collectors.tables.columns import (
    is_average,
    is_precision,
    is_weights,
    key_of,
    token_heading,
    without_percent,
)
from collectors.tables.details import ESSENTIAL, Detail, read_details
from collectors.tables.grid import Grid, column_keyed, is_summary, missing_column
from collectors.tables.layout import (
    Layout,
    ScoreColumn,
    as_benchmark,
    ask_for_column,
    find_fields,
    find_layout,
    may_hold_scores,
    renamed,
)
from collectors.tables.logged import Logged, loss_fields, read_name
from collectors.tables.metrics import best_metric, is_loss, is_spread
from collectors.tables.options import ReadOptions
from collectors.tables.repeats import refuse_collapse
from collectors.tables.units import Figure, judge_unit
from collectors.text import is_missing
from monitor.catalog import attempts_in
from monitor.errors import option

_WHOLE = {"", "-", "all", "overall", "total", "default", "main", "full"}
_SUBSETS = ("subset", "subtask", "subject")
_NO_RESULT: dict[str, Any] = {}  # Stands for the fields of a figure such as the learning rate.
_LINK = re.compile(r"<a\s[^>]*>([^<]+)</a>.*|\[([^\]]+)\]\(https?://\S+\).*")
_SPREADSHEET_ERROR = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|N/A|SPILL!|ERROR!)")
_UNIT_NAMES = {Unit.FRACTION: "fractions (0 to 1)", Unit.PERCENT: "percent (0 to 100)"}

_Numbers = Mapping[str, float | ValueError | None]
_Cell = tuple[int, int]  # Row and column.


def read_table(grid: Grid, options: ReadOptions, tier: Tier = Tier.OWN) -> Batch:
    grid = completed(renamed(grid, options.columns) if options.columns else grid)
    grid, options = as_imported(grid, options)
    grid, fields = with_checkpoints(grid, find_fields(grid), options)
    if is_named_by_path := bool(options.run_in_path) and is_unnamed_run(grid, fields, options):
        options = replace(options, family=options.run_in_path)
    grid, tasks = with_tasks(grid, fields, options.catalog)
    layout = find_layout(grid, fields, options)
    details = read_details(grid, layout)
    columns, naming = _with_full_names(grid, layout.scores)
    layout = replace(layout, scores=columns)
    numeric = [
        column for scores in columns for column in (scores.column, scores.stderr) if column is not None
    ]
    numbers = read_numbers({*chain(*(grid.columns[column] for column in numeric))}, grid.delimiter)
    rows = _data_rows(grid, layout)
    used = {*layout.fields.values(), *numeric, *naming, *tasks, *chain(*(one.columns for one in details))}
    _refuse_collapse(grid, layout, details, rows, used, options)
    if is_named_by_path:
        refuse_mixed_runs(grid, layout.fields, used)
    stated = _stated_by_names(grid, layout, details, rows, options)

    scales = {} if options.unit else read_scales(grid, layout)
    facts = read_facts(grid, columns[0].benchmarks) if options.facts else []
    batch = Batch(columns=set(layout.fields), facts=facts)
    batch.says_own = any(one.field == "tier" and Tier.OWN in one.meanings.values() for one in details)
    if is_named_by_path:
        batch.notes.append(f"The run is called {options.family}, by its path. {option('family')} names it.")
    for reject in grid.rejects:
        batch.reject(reject.where, reject.reason)
    if scales or batch.facts:
        used |= {column for column, heading in enumerate(grid.headings) if key_of(heading) in HELPING}
    if not scales:
        used -= {layout.fields.get("maximum")}
    _report_columns(batch, grid, layout, used, options)
    bare = [row for row in rows if row not in scales]
    unit, doubts = (
        (options.unit, {}) if options.unit else _assume_unit(batch, grid, layout, bare, numbers, stated)
    )
    for row in rows:
        shared = {"unit": unit, "tier": tier, "family": options.family, **scales.get(row, {})}
        if _add_details(shared, details, row, grid, columns, batch):
            for scores in columns:
                more = stated.get((row, scores.column)) if stated else None
                doubt = doubts.get((row, scores.column)) if doubts else None
                if more is not _NO_RESULT:
                    _add_score(batch, grid, shared | more if more else shared, scores, row, numbers, doubt)
    return batch


def _refuse_collapse(
    grid: Grid,
    layout: Layout,
    details: Sequence[Detail],
    rows: Sequence[int],
    used: set[int],
    options: ReadOptions,
) -> None:
    first = layout.scores[0]
    stated = [one.cells for one in details if one.field in ("setting", "evaluated", "step", "tokens")]
    # The columns of a run's id keep rows apart, but an epoch there would pool a run's checkpoints.
    epochs = {column for column, heading in enumerate(grid.headings) if key_of(heading) == "epoch"}
    epochs -= {*layout.fields.values()}
    stated += (grid.columns[c] for one in details if one.field == "run" for c in {*one.columns} - epochs)
    stated += filter(None, (column_keyed(grid, *_SUBSETS), column_keyed(grid, "filter")))
    of_all = list(zip(first.models, first.benchmarks, *stated, strict=True))
    identities = [of_all[row] for row in rows]
    unused = {
        c for c, heading in enumerate(grid.headings) if c not in used and key_of(heading) not in HELPING
    }
    refuse_collapse(grid, rows, identities, sorted(unused | epochs))
    is_unplaced = options.family and not {"model", "step", "tokens"} & layout.fields.keys()
    if is_unplaced and rows and 2 * len(set(identities)) <= len(rows):
        raise SourceError(
            f"{missing_column(grid, 'step')}, so the checkpoints would count as one; name it with "
            f"{option('column', 'step=HEADING')} or {option('column', 'tokens=HEADING')}"
        )


def _with_full_names(grid: Grid, columns: list[ScoreColumn]) -> tuple[list[ScoreColumn], list[int]]:
    """Model names without the link around them and with their build, and the columns that gave the build."""
    builds = {
        column: marks
        for column, heading in enumerate(grid.headings)
        if (is_build := is_quantised if is_precision(heading) else is_set if is_weights(heading) else None)
        if (marks := {cell for cell in set(grid.columns[column]) if is_build(cell) and not is_missing(cell)})
    }

    def full_names(models: list[str]) -> list[str]:
        plain = {m: html.unescape(found[1] or found[2]) for m in set(models) if (found := _LINK.fullmatch(m))}
        names = [plain.get(model, model) for model in models] if plain else models
        for column, marks in builds.items():
            pairs = zip(names, grid.columns[column], strict=True)
            names = [
                f"{name} ({cell})" if name and cell in marks and not name.endswith(f"({cell})") else name
                for name, cell in pairs
            ]
        return names

    named = {id(scores.models): scores.models for scores in columns}
    named = {key: full_names(models) for key, models in named.items()}
    return [scores._replace(models=named[id(scores.models)]) for scores in columns], list(builds)


def _data_rows(grid: Grid, layout: Layout) -> list[int]:
    """The rows of scores, without totals and the notes under the table."""
    models = layout.scores[0].models
    end = len(models)
    while end and len(grid.columns) > 1 and sum(1 for column in grid.columns if column[end - 1]) == 1:
        end -= 1
    summaries = {model for model in set(models) if is_summary(model.partition("@")[0])}
    is_of_models = "benchmark" in layout.fields and bool(layout.scores[0].name)
    return [row for row in range(end) if is_of_models or models[row] not in summaries]


def _stated_by_names(
    grid: Grid, layout: Layout, details: Sequence[Detail], rows: Sequence[int], options: ReadOptions
) -> dict[_Cell, dict[str, Any]]:
    """The fields of the cells that are averages, parts of a benchmark, losses or other metrics."""
    found: dict[_Cell, dict[str, Any]] = defaultdict(dict)
    for scores in layout.scores:
        averages = {
            name
            for name in set(scores.benchmarks)
            if is_average(name) and not options.catalog.look_up(name).id
        }
        for row in (row for row in rows if scores.benchmarks[row] in averages) if averages else ():
            found[row, scores.column]["exclusion"] = Exclusion.AGGREGATE
    subsets = column_keyed(grid, *_SUBSETS)
    for row, fields in _parts(layout.scores[0].benchmarks, subsets, options) if subsets else ():
        for scores in layout.scores if "benchmark" in layout.fields else ():
            found[row, scores.column] |= fields
    filters = column_keyed(grid, "filter")
    places = [detail.cells for detail in details if detail.field in ("evaluated", "step", "tokens")]
    runs: dict[tuple[str, ...], dict[_Cell, str]] = defaultdict(dict)
    for scores, row, logged, fields in _with_metrics(grid, layout, rows, options):
        cell = (row, scores.column)
        if logged is None:
            found[cell] = _NO_RESULT
            continue
        if fields:
            found[cell] |= fields
        text = grid.columns[scores.column][row]
        is_absent = is_missing(logged.metric) or (is_missing(text) and not is_not_a_number(text))
        if not (is_absent or "exclusion" in fields):
            run = (logged.benchmark, logged.variant, scores.models[row], *(cells[row] for cells in places))
            runs[run][cell] = f"{logged.metric},{filters[row]}" if filters else logged.metric
    for cell in _other_metrics(runs, options):
        found[cell]["exclusion"] = Exclusion.OTHER_METRIC
    return found


def _with_metrics(
    grid: Grid, layout: Layout, rows: Sequence[int], options: ReadOptions
) -> Iterator[tuple[ScoreColumn, int, Logged | None, dict[str, Any]]]:
    """Each cell's benchmark and metric, and the fields that follow. Nothing if no name gives a metric."""
    is_run, named = has_checkpoints(grid, layout.fields, options), column_keyed(grid, "metric")
    # A table that states the direction of its scores says itself which of them count.
    directions = column_keyed(grid, "lowerisbetter")

    @cache
    def read(name: str, metric: str, is_directed: bool) -> tuple[Logged | None, dict[str, Any]]:
        fields: dict[str, Any] = {}
        if metric not in ("", name):
            logged = Logged(name, metric)
        elif (found := read_name(name, options, of_checkpoints=is_run)) is None:
            return None, {}
        elif (logged := found._replace(metric=found.metric or "score")).benchmark != name or found.metric:
            label = name if is_loss(name) or not is_loss(found.metric) else found.metric
            fields = {"benchmark": found.benchmark, "label": "" if metric else label}
        if is_loss(logged.metric) and not is_spread(logged.metric):
            fields |= loss_fields(logged.metric, options.catalog.look_up(logged.benchmark))
            if is_directed:
                fields.pop("exclusion", None)
        return logged, fields

    names = {name for scores in layout.scores for name in set(scores.benchmarks)}
    is_plain = all(read(name, "", False)[0] and not read(name, "", False)[1] for name in names)
    if is_plain and not (named or column_keyed(grid, "filter") or any(one.metric for one in layout.scores)):
        return
    for scores in layout.scores:
        for row in rows:
            metric = scores.metric or (named[row] if named else "")
            is_directed = bool(directions) and is_set(directions[row])
            logged, fields = read(scores.benchmarks[row], metric, is_directed)
            if not (named and not metric and logged and not fields):  # A blank metric competes with none.
                yield scores, row, logged, fields


def _parts(
    benchmarks: list[str], subsets: list[str], options: ReadOptions
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The rows of a benchmark that the table splits into several subsets."""
    kinds = defaultdict(set)
    for benchmark, subset in zip(benchmarks, subsets, strict=True):
        kinds[benchmark].add(subset)
    for row, (benchmark, subset) in enumerate(zip(benchmarks, subsets, strict=True)):
        if subset.casefold() not in _WHOLE:
            listing = options.catalog.look_up(name := f"{benchmark} {subset}")
            if listing.id and not listing.part_of:
                yield row, {"benchmark": name}
            elif len(kinds[benchmark]) > 1 or listing.part_of:
                yield row, {"benchmark": name, "part_of": benchmark, "exclusion": Exclusion.PART}


def _other_metrics(
    runs: Mapping[tuple[str, ...], Mapping[_Cell, str]], options: ReadOptions
) -> Iterator[_Cell]:
    """The cells of every metric that a model has on a benchmark, except the one taken as its score."""
    for (benchmark, *_), metrics in runs.items():
        best = best_metric(dict.fromkeys(metrics.values()), options.catalog.look_up(benchmark).metrics)
        # Several attempts are found in the setting, and keep that reason.
        yield from (cell for cell, metric in metrics.items() if metric != best and not attempts_in(metric))


@lru_cache(maxsize=4096)
def _says_percent(heading: str) -> bool:
    return without_percent(heading) != heading


def _assume_unit(
    batch: Batch,
    grid: Grid,
    layout: Layout,
    rows: Sequence[int],
    numbers: _Numbers,
    stated: Mapping[_Cell, Mapping[str, Any]],
) -> tuple[Unit, dict[_Cell, ValueError]]:
    """The unit of the scores that state none, and the cells in doubt. The batch is told it was assumed."""
    units = grid.columns[layout.fields["unit"]] if "unit" in layout.fields else None
    undeclared = [row for row in rows if is_missing(units[row]) and units[row] != "%"] if units else rows
    others = {
        cell
        for cell, fields in stated.items()
        if fields.get("exclusion") is Exclusion.OTHER_METRIC or "unit" in fields or fields is _NO_RESULT
    }
    # Beside raw fractions, a board may give their average in percent.
    deciding = [scores for scores in layout.scores if not is_average(scores.name)] or layout.scores

    def cells() -> Iterator[Figure]:
        for scores in deciding:
            column, headed = grid.columns[scores.column], _says_percent(grid.headings[scores.column])
            for row in undeclared:
                value = numbers[column[row]]
                if isinstance(value, float) and not (others and (row, scores.column) in others):
                    name = stated.get((row, scores.column), {}).get("benchmark", scores.benchmarks[row])
                    if not (signed := headed or column[row][-1] == "%"):
                        batch.unit_assumed.add(name)
                    yield Figure(
                        row, scores.column, scores.models[row], scores.benchmarks[row], value, signed
                    )

    unit, doubts = judge_unit(cells(), grid.where)
    if batch.unit_assumed:
        batch.notes.append(f"Unit assumed from the values: {_UNIT_NAMES[unit]}. {option('scale')} states it.")
    return unit, doubts


def _report_columns(batch: Batch, grid: Grid, layout: Layout, used: set[int], options: ReadOptions) -> None:
    roles = {column: field for field, column in layout.fields.items()}
    for scores in layout.scores:
        wide = "model" if "benchmark" in layout.fields else "benchmark"
        roles[scores.column] = ("average" if is_average(scores.name) else wide) if scores.name else "score"
        roles |= {} if scores.stderr is None else {scores.stderr: "stderr"}

    def described(column: int) -> str:
        heading, role = grid.headings[column] or "the one with no heading", roles.get(column)
        return heading if role in (None, heading) else f"{heading} ({role})"

    batch.notes.append(f"Columns used: {', '.join(map(described, sorted(used)))}.")
    left_out = [column for column, heading in enumerate(grid.headings) if heading and column not in used]
    if left_out:
        batch.notes.append(f"Columns left out: {', '.join(grid.headings[column] for column in left_out)}.")
    batch.constants = {
        grid.headings[c]: grid.columns[c][0] for c in left_out if len(set(grid.columns[c])) == 1
    }
    batch.notes += (
        f"{heading} is not taken for training tokens. If the rows are checkpoints, give "
        f"{option('column', quote(f'tokens={heading}'))}."
        for heading in (grid.headings[column] for column in left_out)
        if "tokens" not in layout.fields and token_heading(heading)
    )
    is_run = has_checkpoints(grid, layout.fields, options)
    doubtful = []
    for column in left_out if layout.scores[0].name else ():
        heading, cells = grid.headings[column], set(grid.columns[column])
        if not (may_hold_scores(heading, options) and read_name(heading, options, of_checkpoints=is_run)):
            continue
        names = (heading, "") if "benchmark" in layout.fields else ("", heading)
        if column in layout.unclear:
            batch.reject(f"column {heading}", ask_for_column(heading), *names)
        elif holds_numbers(cells):
            doubtful.append(heading)
        else:
            batch.unread.add(names)
            if any(NUMBER_LIKE.fullmatch(cell) or _SPREADSHEET_ERROR.fullmatch(cell) for cell in cells):
                batch.reject(
                    f"column {heading}", "most of its cells are text, so it is not read as scores", *names
                )
    if doubtful:
        batch.notes.append(
            f"Taken for ratings, amounts, margins of error or rescaled copies: {', '.join(doubtful)}. "
            f"To read one as a benchmark, give {as_benchmark(doubtful[0])}."
        )


def _add_details(
    shared: dict[str, Any],
    details: Sequence[Detail],
    row: int,
    grid: Grid,
    columns: Sequence[ScoreColumn],
    batch: Batch,
) -> bool:
    """Add the row's dates, links and other details. False if a bad cell makes its scores unusable."""
    for field, cells, meanings, _ in details:
        meaning = meanings[cells[row]]
        if isinstance(meaning, ValueError):
            if field in ESSENTIAL:
                batch.rejects.append(Reject(grid.where(row), f"{field}: {meaning}"))
                batch.unread.update((scores.models[row], scores.benchmarks[row]) for scores in columns)
                return False
            batch.rejects.append(Reject(grid.where(row), f"{field}: {meaning}; the score is kept without it"))
            if field in ("step", "tokens") and "step" not in shared:  # Or it would replace another row.
                shared["run"] = setting_of(shared.get("run", ""), f"{field}={cells[row]}")
        elif meaning is not None:
            shared[field] = meaning
    return True


def _add_score(
    batch: Batch,
    grid: Grid,
    shared: dict[str, Any],
    scores: ScoreColumn,
    row: int,
    numbers: _Numbers,
    doubt: ValueError | None,
) -> None:
    model, benchmark, cell = scores.models[row], scores.benchmarks[row], grid.columns[scores.column][row]
    value, where = doubt or numbers[cell], scores.name or scores.metric
    is_checkpoint = not isinstance(value, float) and _is_checkpoint(model, shared)
    if is_checkpoint and is_not_a_number(cell):
        if shared.get("exclusion") and not shared.get("lower_is_better"):  # Neither counted nor a loss.
            return
        value, shared = 0.0, shared | {"exclusion": Exclusion.NOT_A_NUMBER, "printed": cell}
    if value is None and (where or is_checkpoint):
        if cell.startswith("#") or not where:
            batch.unread.add((model, benchmark))
        return
    try:
        if not isinstance(value, float):
            raise ValueError(str(value or "the score is missing"))
        if "#" in model or "#" in benchmark:
            _refuse_spreadsheet_errors(model=model, benchmark=benchmark)
        fields = {"model": model, "benchmark": benchmark, "value": value, **shared}
        fields["unit"] = _unit_of(
            fields, is_signed=cell[-1] == "%" or _says_percent(grid.headings[scores.column])
        )
        if label := fields.pop("label", "") or (scores.metric and f"metric={scores.metric}"):
            fields["setting"] = setting_of(fields.get("setting", ""), label)
        if scores.stderr is not None and not is_not_a_number(cell):
            error = numbers[grid.columns[scores.stderr][row]]
            if isinstance(error, ValueError):
                batch.rejects.append(
                    Reject(grid.where(row), f"stderr: {error}; the score is kept without it")
                )
            else:
                fields["stderr"] = error and error * (fields["value"] / value if value else 1)
        batch.rows.append(ScoreRow(**fields))
    except ValueError as error:
        names = ("" if _SPREADSHEET_ERROR.fullmatch(name) else name for name in (model, benchmark))
        batch.reject(grid.where(row) + (where and f", column {where}"), str(error), *names)


def _refuse_spreadsheet_errors(**names: str) -> None:
    for kind, name in names.items():
        if _SPREADSHEET_ERROR.fullmatch(name):
            raise ValueError(f"the {kind} is the spreadsheet error {name}")


def _is_checkpoint(model: str, fields: Mapping[str, Any]) -> bool:
    return bool(fields["family"]) or "step" in fields or "tokens" in fields or names_a_checkpoint(model)


def _unit_of(fields: Mapping[str, Any], *, is_signed: bool) -> Unit:
    """An average or another metric that does not fit the table's unit has a scale of its own."""
    unit: Unit = fields["unit"]
    if is_signed:
        return Unit.PERCENT
    may_differ = fields.get("exclusion") in (Exclusion.AGGREGATE, Exclusion.OTHER_METRIC)
    return (
        Unit.UNBOUNDED if may_differ and not 0 <= fields["value"] <= FULL_MARKS.get(unit, math.inf) else unit
    )

"""Users' files as sets of per-question results, each of one benchmark. Needs no store."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd

from collectors.rows import Reject, SourceError
from collectors.tables.items import Reading
from collectors.tables.options import ReadOptions
from collectors.tables.questions import log_files, read_file
from collectors.text import printable
from monitor.catalog import BenchmarkCatalog, ModelCatalog
from monitor.errors import UserError
from monitor.ingest.imports import notes_on_rejects

_FILE_WORDS = re.compile(r"[\W_]+(results?|scores|answers|predictions)$", re.IGNORECASE)
_MOST_PREFIXES = 200


@dataclass(frozen=True, slots=True)
class ResultSet:
    name: str
    benchmark: str
    rows: pd.DataFrame  # item_id model score trials choice subject
    model_ids: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # Id and variant, by printed name.


def read_results(
    paths: Sequence[Path],
    catalog: BenchmarkCatalog,
    models: ModelCatalog,
    options: ReadOptions,
    notes: list[str],
) -> ResultSet:
    """The results in files and folders of logs, as one set under its benchmark's id.

    Rejected rows are described in `notes` before any error is raised, since they may explain it.
    """
    named: list[ResultSet] = []
    unnamed: list[ResultSet] = []  # From a file such as run-3.csv, which goes with any benchmark.
    rejects: list[Reject] = []
    for path in _files(paths):
        reading = _read(path, replace(options, benchmark=""))
        rejects += (Reject(f"{path}, {each.where}", each.reason) for each in reading.rejects)
        for each in sets_in(reading, catalog):
            if each.name != reading.name or catalog.describes(each.benchmark):
                named.append(each)
            else:
                by_ids = _split_by_ids(catalog, each)
                (named if by_ids else unnamed).extend(by_ids or [each])
    notes += notes_on_rejects(rejects)
    found = sorted({each.benchmark for each in named})
    if len(found) > 1 and not options.benchmark:
        raise mixed_benchmarks(
            found, "Choose one with --benchmark, or name the whole if these are its parts."
        )
    chosen = (
        whole_of(catalog, printable(options.benchmark))
        if options.benchmark
        else (named + unnamed)[0].benchmark
    )
    if chosen in found:
        named = [each for each in named if each.benchmark == chosen]
    sets = _with_distinct_ids(catalog, named) + unnamed
    return ResultSet(
        chosen, chosen, joined_rows([with_model_ids(each, models) for each in sets] if sets[1:] else sets)
    )


def _files(paths: Sequence[Path]) -> list[Path]:
    """Each file once, with a folder standing for the logs in it."""
    found = {path: log_files(path) if path.is_dir() else [path] for path in paths}
    if empty := [path for path, files in found.items() if not files]:
        raise UserError(f"The folder {empty[0]} holds no samples_*.jsonl, Inspect logs or tables.")
    return list({file.resolve(): file for files in found.values() for file in files}.values())


def _read(path: Path, options: ReadOptions) -> Reading:
    try:
        reading = read_file(path, options)
    except SourceError as error:
        raise UserError(f"{path}: {error}.") from None
    if reading.results.empty:
        cause = f" ({reading.rejects[0].reason})" if reading.rejects else ""
        raise UserError(f"{path} holds questions but no results{cause}.")
    return reading


def _with_distinct_ids(catalog: BenchmarkCatalog, sets: list[ResultSet]) -> list[ResultSet]:
    """Parts of a benchmark may each number their questions from 0, so a bare id gets its part's name."""
    if len({catalog.resolve(each.name).id for each in sets}) < 2:
        return sets
    return [
        replace(each, rows=each.rows.assign(item_id=each.rows["item_id"].map(partial(_within, each.name))))
        if catalog.resolve(each.name).part_of or not catalog.describes(each.benchmark)
        else each
        for each in sets
    ]


def _within(part: str, item_id: str) -> str:
    return item_id if "/" in item_id else f"{part}/{item_id}"


def name_list(names: Iterable[str]) -> str:
    """For an error message."""
    return ", ".join(sorted(set(names))[:60]) or "none"


def mixed_benchmarks(benchmarks: Sequence[str], advice: str) -> UserError:
    return UserError(
        f"Mixed benchmarks: the results are of {name_list(benchmarks)}, and an audit is of one. {advice}"
    )


def sets_in(reading: Reading, catalog: BenchmarkCatalog) -> Iterator[ResultSet]:
    """A set for each suite that the file names, or else one under the file's name."""
    rows = reading.results
    names = rows["suite"].unique().tolist()
    for name in names:
        yield ResultSet(
            name, whole_of(catalog, name), rows if len(names) == 1 else rows[rows["suite"] == name]
        )


def whole_of(catalog: BenchmarkCatalog, name: str) -> str:
    """The id of the benchmark that a name such as `mmlu_results` or `mmlu_anatomy` belongs to."""
    resolved = catalog.resolve(_FILE_WORDS.sub("", name) or name)
    return resolved.part_of or resolved.id


def with_benchmark_of_ids(catalog: BenchmarkCatalog, found: ResultSet) -> ResultSet:
    """The set under the benchmark that its ids name, if its own name is not a known one."""
    by_ids = [] if catalog.describes(found.benchmark) else _split_by_ids(catalog, found)
    return replace(found, benchmark=by_ids[0].benchmark) if len(by_ids) == 1 else found


def _split_by_ids(catalog: BenchmarkCatalog, found: ResultSet) -> list[ResultSet]:
    """A set for each benchmark that ids such as `mbpp/11` open with. Empty unless the catalogue knows one."""
    ids = found.rows["item_id"].unique().tolist()
    prefixes = {each.partition("/")[0] or "/" for each in ids}
    if len(prefixes) > _MOST_PREFIXES or not all("/" in each for each in ids):
        return []
    wholes = {prefix: whole_of(catalog, prefix) for prefix in prefixes}
    # Subjects alone, as in `math/3` and `law/5`, are not benchmarks, though one may be named like one.
    if 2 * sum(map(catalog.describes, wholes.values())) <= len(wholes):
        return []
    benchmarks = found.rows["item_id"].map(lambda each: wholes.get(each.partition("/")[0] or "/"))
    return [ResultSet(name, name, found.rows[benchmarks == name]) for name in sorted(set(wholes.values()))]


def with_model_ids(found: ResultSet, models: ModelCatalog) -> ResultSet:
    return replace(found, model_ids={name: models.resolve(name)[:2] for name in found.rows["model"].unique()})


def joined_rows(sets: Sequence[ResultSet]) -> pd.DataFrame:
    """Spellings of a model become one, unless one set has both, which shows that they are two runs."""
    if len(sets) == 1:
        return sets[0].rows
    apart = {key for each in sets for key, count in Counter(each.model_ids.values()).items() if count > 1}
    pairs = sorted(((name, key) for each in sets for name, key in each.model_ids.items()), reverse=True)
    spelling = {key: name for name, key in pairs if key not in apart}
    joined = {name: spelling.get(key, name) for name, key in pairs}
    return pd.concat(
        (each.rows.assign(model=each.rows["model"].map(joined)) for each in sets), ignore_index=True
    )

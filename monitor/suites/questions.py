"""`bhi suite`: relating benchmarks, choosing a suite, predicting scores, replacements and novelty."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice, pairwise, takewhile
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from monitor import clock
from monitor.analysis.fill import Prediction, fill
from monitor.analysis.novelty import Novelty, novelty
from monitor.analysis.replacements import NONE_KNOWN, Picker, Replacement, needs_replacing
from monitor.analysis.table import MIN_SHARED
from monitor.errors import UserError, errors_about, option
from monitor.scoring import Figures
from monitor.state.watching import save_watch_list
from monitor.suites.pool import KeepPrivate, Pool, candidates, choose_suite, pool_of_store
from monitor.suites.predictors import PredictorError, prediction_errors
from monitor.suites.relate import Relation, relate
from monitor.suites.select import METHODS, Constraints, Pick, Selection
from monitor.surfaces.parameters import (
    COMMAND_ONLY,
    Benchmark,
    Costs,
    ForCohort,
    FromFile,
    InCommand,
    InDomain,
    Name,
    NotAskedError,
    Request,
    argument,
    costs_by_name,
)
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.table_file import dataset_of_file
from monitor.surfaces.terminal import Block, Column, TextTable, columns
from monitor.wording import points

_DECIMALS = "{:.3f}".format
_BENCHMARKS = InCommand(metavar="BENCHMARK")


class InPool(InDomain, ForCohort, FromFile):
    watched: bool = Field(False, description="Only the benchmarks on the watch list.")
    parts: Annotated[Name | None, _BENCHMARKS] = Field(
        None, description="The subjects or subtasks of this one."
    )


class WithMethod(InPool):
    method: Literal[METHODS] = Field(  # type: ignore[valid-type]
        METHODS[0], description="What orders the benchmarks: coverage, or a similarity."
    )


def _pool(context: Context, request: InPool) -> Pool:
    if request.file:
        dataset = dataset_of_file(context, request, "domain", "watched", "parts")
        return Pool(dataset.panel, dataset.method, dataset.panel.benchmarks)
    return pool_of_store(
        context.state_about(request.view),
        domain=request.domain,
        watched=request.watched,
        parts=request.parts,
        population=request.population,
    )


class RelateRequest(InPool):
    name: Annotated[list[Name], argument("[NAME]...")] = Field([], description="Default: every pair.")
    models: bool = Field(False, description="Relate models instead of benchmarks.")


@question("suite relate", "/suites/relate", gives=list[Relation])
def relations(context: Context, request: RelateRequest) -> Answer[Relation]:
    """The curve that links each pair of benchmarks, or of models, closest first."""
    pool = _pool(context, request)
    with errors_about("name"):
        names = list(map(pool.model if request.models else pool.fraction_benchmark, request.name))
        if len(set(names)) < len(names):
            raise UserError(f"{', '.join(request.name)}: two of these names mean the same thing.")
        among = np.array([name in pool.scope or name in names for name in pool.table.benchmarks], bool)
        found = relate(pool.table.take(columns=among), names, models=request.models)
    shown = [*columns("first", "second", "relation"), Column("r2", "R²", _DECIMALS), Column("shared")]
    shown += columns("reason") if any(one.reason for one in found) else []
    empty = f"No pair shares the {MIN_SHARED} scores that a curve needs."
    return Answer(Relation, found, columns=shown, empty=empty)


class SelectRequest(WithMethod):
    coverage: float = Field(0.95, gt=0, le=1, description="The correlation with the whole set to reach.")
    require: Annotated[list[Name], _BENCHMARKS] = Field([], description="Must be in.")
    exclude: Annotated[list[Name], _BENCHMARKS] = Field([], description="Must stay out.")
    cost: Costs = []
    keep_worn: Annotated[bool | None, InCommand("--keep-worn/--drop-worn")] = Field(
        None, description="Allow those to retire, and unjudged ones. Default: only for a file or parts."
    )
    keep_private: KeepPrivate = False
    save: Annotated[bool, COMMAND_ONLY] = Field(False, description="Make the result the watch list.")


@question("suite select", "/suites/select", gives=Selection)
def selection(context: Context, request: SelectRequest) -> Answer[Pick]:
    """The smallest set that ranks models as the whole set does."""
    if request.save and (request.file or request.parts):
        raise UserError(
            "Only the store's whole benchmarks can be watched, so --save excludes --file and --parts."
        )
    pool, costs = _pool(context, request), costs_by_name(request.cost)
    asked = Constraints(
        coverage=request.coverage,
        method=request.method,
        require=pool.benchmarks(request.require, "require"),
        exclude=dict.fromkeys(pool.benchmarks(request.exclude, "exclude"), "excluded by you"),
        costs=dict(zip(pool.benchmarks(costs, "cost"), costs.values(), strict=True)),
    )
    found = choose_suite(pool, asked, keep_worn=request.keep_worn, keep_private=request.keep_private)
    saved = ""
    if request.save:
        save_watch_list(context.service.store, found.subset, request.domain)
        where = f" in {request.domain}" if request.domain else ""
        saved = f"The watch list{where} is now: {', '.join(found.subset)}. `bhi suite forget` undoes this."
    return Answer(Pick, found.picks, summary=found, notes=[saved], display=_selection_in_words(found))


def _selection_in_words(found: Selection) -> Iterator[Block]:
    yield found.reason
    if found.coverage is not None:
        yield (
            f"On held-out models: {found.held_out_coverage:.3f}. A random choice of as many: "
            f"{found.random_coverage:.3f}. SCAUC: {found.scauc:.3f} (random: {found.random_scauc:.3f})."
        )
    yield ""
    cost = columns("cost") if any(pick.cost for pick in found.picks) else []
    yield TextTable(
        found.picks, [Column("benchmark"), Column("coverage", show=_DECIMALS), *cost, Column("reason")]
    )
    steps = (pair for pair in pairwise(found.curve) if pair[1].benchmark not in found.subset)
    rising = takewhile(lambda pair: pair[1].coverage > pair[0].coverage, steps)
    if further := [point for _, point in islice(rising, 3)]:
        more = ", ".join(f"{point.benchmark} ({point.coverage:.3f})" for point in further)
        yield f"\nWith room for more, add in this order: {more}."
    by_reason = defaultdict(list)
    for name, reason in found.left_out.items():
        by_reason[reason].append(f"{name} (cost {found.costs[name]:g})" if name in found.costs else name)
    if by_reason:
        yield "\nLeft out"
    for reason, names in by_reason.items():
        yield f"  {reason[0].upper()}{reason[1:]}: {', '.join(names)}"


@question("suite forget")
def forget(context: Context, _: Request) -> None:
    """Drop the watch list that `select --save` stored, and watch the default again."""
    save_watch_list(context.service.store, [])
    context.notes.append("No watch list is saved now.")


class PredictRequest(WithMethod):
    model: list[Name] = Field([], description="Only this model.")
    benchmark: list[Name] = Field([], description="Only this benchmark.")
    evaluate: Annotated[bool, COMMAND_ONLY] = Field(
        False, description="Instead, test ridge, kNN and MLP on held-out models (AUC-MSE)."
    )


@question("suite predict", "/suites/predict", gives=list[Prediction])
def predictions(context: Context, request: PredictRequest) -> Answer[Prediction | PredictorError]:
    """Missing scores with 90% intervals, from all known scores. They are never stored or counted."""
    if request.evaluate:
        return _predictor_errors(context, request)
    if context.over_http and not (request.model or request.benchmark or request.parts):
        raise NotAskedError({"model": "name a model or a benchmark. `bhi suite predict` fills every gap"})
    pool = _pool(context, request)
    with errors_about("benchmark"):
        benchmarks = set(map(pool.fraction_benchmark, request.benchmark)) or pool.scope
    with errors_about("model" if request.model else "benchmark"):
        found = fill(pool.table, set(map(pool.model, request.model)) or None, benchmarks, pool.panel.twins)
    shown = [*columns("model", "benchmark"), *columns("predicted", "low", "high", show=points)]
    shown += columns("model_scores", "benchmark_models", "extrapolated")
    shown += [Column("twin", "from twin")] if any(one.twin for one in found) else []
    empty = "No score can be predicted." if found else "No score is missing."
    declined = Counter(one.reason for one in found if one.reason)
    display: list[Block] = [TextTable((one for one in found if not one.reason), shown, empty)]
    display += (f"No prediction for {count}: {reason}." for reason, count in declined.items())
    return Answer(Prediction, found, display=display)


def _predictor_errors(context: Context, request: PredictRequest) -> Answer[PredictorError]:
    if request.model or request.benchmark:
        raise UserError("--evaluate tests all models and benchmarks, so it takes no --model or --benchmark.")
    table, constraints, _ = candidates(_pool(context, request), Constraints(method=request.method))
    context.progress.step("Training the predictors")
    figures = Column("auc_mse", "AUC-MSE"), Column("random_auc_mse", "in random order")
    shown = Column("predictor"), *figures, Column("shared_models")
    return Answer(PredictorError, prediction_errors(table, constraints), columns=shown)


class ReplaceRequest(InPool):
    benchmark: Annotated[list[Name], argument("[BENCHMARK]...")] = Field(
        [], description="Default: every worn one."
    )
    keep_private: KeepPrivate = False


@dataclass(frozen=True, kw_only=True)
class _Replaced:
    replaces: str


@dataclass(frozen=True, kw_only=True)
class Offer(Replacement, _Replaced):
    """A row of `bhi suite replace`."""


@question("suite replace", "/suites/replace", gives=list[Offer])
def offers(context: Context, request: ReplaceRequest) -> Answer[Offer]:
    """What a plan would pick in a benchmark's place, and the next best."""
    pool = _pool(context, request)
    asked, figures = pool.benchmarks(request.benchmark, "benchmark"), pool.figures

    def offered(names: list[str], *, keep_private: bool) -> dict[str, list[Replacement]]:
        # The scope narrows the offers for named benchmarks, and otherwise the benchmarks to replace.
        picker = Picker(
            pool.panel,
            figures.values(),
            pool.facts,
            clock.today(),
            pool.labs,
            keep_private=keep_private,
            allowed=lambda name: not asked or name in pool.scope or name not in figures,
        )
        return {
            name: picker.in_place_of(figures.get(name) or Figures.model_validate({"benchmark": name}))
            for name in names
        }

    worn = sorted(name for name, row in figures.items() if name in pool.scope and needs_replacing(row))
    found = offered(asked or worn, keep_private=request.keep_private)
    rows = [Offer(replaces=name, **asdict(one)) for name, each in found.items() for one in each]
    without = offered([name for name, each in found.items() if not each], keep_private=True)
    closed = dict.fromkeys(each[0].name for each in without.values() if each)
    within = f" within {request.domain}" if request.domain else ""
    why = f" within {request.domain}." if asked and request.domain else f". {NONE_KNOWN}"
    notes = [f"None known for {', '.join(without)}{why}"] if without else []
    if closed:
        notes.append(
            f"If you allow private ones ({option('keep_private')}), it would be {', '.join(closed)}."
        )
    return Answer(
        Offer,
        rows,
        notes=notes,
        columns=[*columns("replaces", "benchmark"), Column("health", "BHI", points), Column("reason")],
        empty=f"No replacement is known{within}." if found else f"No benchmark{within} needs replacing.",
    )


class NoveltyRequest(InPool):
    benchmark: Benchmark
    items: int | None = Field(None, ge=1, le=10**9, description="Its item count, to tell news from noise.")


@question("suite novelty", "/suites/novelty", gives=Novelty)
def what_it_adds(context: Context, request: NoveltyRequest) -> Answer[Novelty]:
    """Whether a benchmark adds anything to the others."""
    pool = _pool(context, request)
    with errors_about("benchmark"):
        name = pool.fraction_benchmark(request.benchmark)
        found = novelty(pool.table.only([*pool.scope, name]), name, request.items or pool.facts(name).items)
    display: list[Block] = [f"{found.benchmark}: {found.verdict or 'not judged'}. {found.reason}"]
    if found.nearest:
        likeness = Column("correlation", show=_DECIMALS), Column("similarity", "beyond capability", _DECIMALS)
        display += [
            "",
            TextTable(found.nearest, (Column("benchmark", "nearest"), *likeness, Column("shared_models"))),
        ]
    return Answer(Novelty, [found], summary=found, display=display)

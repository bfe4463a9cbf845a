"""`bhi suite`: what to run."""

from collections import Counter, defaultdict
from dataclasses import asdict
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import (
    Costs,
    Domain,
    Encoding,
    File,
    Scale,
    ScaleOption,
    file_panel,
    fresh_service,
    name_population,
    view_of,
)
from monitor.cli.output import Column, Format, FormatOption, emit, note, points, say, steps
from monitor.cli.population import takes_population
from monitor.errors import UserError
from monitor.population import DEFAULT, Population

if TYPE_CHECKING:
    from monitor.suites.pool import Pool
    from monitor.suites.select import Selection

app = typer.Typer(
    help="Choose benchmarks, and predict the scores that you did not run.", no_args_is_help=True
)

Watched = Annotated[bool, typer.Option("--watched", help="Only the benchmarks on the watch list.")]
Parts = Annotated[str | None, typer.Option(metavar="BENCHMARK", help="The subjects or subtasks of this one.")]
MethodOption = Annotated[
    str,
    typer.Option(
        "--method",
        metavar="NAME",
        help="coverage, or a similarity: pearson, spearman, kendall, cosine, manhattan, euclidean, "
        "minkowski, wasserstein, jensen-shannon.",
    ),
]
_Names = list[str] | None


def _decimals(value: float) -> str:
    return f"{value:.3f}"


@app.command()
@takes_population
def relate(
    names: Annotated[_Names, typer.Argument(metavar="[NAME]...", help="Default: every pair.")] = None,
    models: Annotated[bool, typer.Option("--models", help="Relate models instead of benchmarks.")] = False,
    domain: Domain = None,
    watched: Watched = False,
    parts: Parts = None,
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """The curve that links each pair of benchmarks, or of models."""
    from monitor.analysis.table import MIN_SHARED
    from monitor.suites.pool import relations

    found = relations(
        _pool(domain, watched, parts, file, scale, encoding, population), names or (), models=models
    )
    columns = [*map(Column, ("first", "second", "relation")), Column("r2", "R²", _decimals), Column("shared")]
    columns += [Column("reason")] if any(one.reason for one in found) else []
    emit(found, output, columns, f"No pair shares the {MIN_SHARED} scores that a curve needs.")


@app.command()
@takes_population
def select(
    coverage: Annotated[float, typer.Option(help="The correlation with the whole set to reach.")] = 0.95,
    method: MethodOption = "coverage",
    require: Annotated[_Names, typer.Option(metavar="BENCHMARK", help="Must be in. Repeatable.")] = None,
    exclude: Annotated[_Names, typer.Option(metavar="BENCHMARK", help="Must stay out. Repeatable.")] = None,
    cost: Costs = None,
    keep_worn: Annotated[
        bool | None,
        typer.Option(
            "--keep-worn/--drop-worn",
            help="Saturated, dormant and superseded benchmarks. Default: kept only for --file and --parts.",
        ),
    ] = None,
    keep_private: Annotated[bool, typer.Option("--keep-private", help="Allow private test sets.")] = False,
    save: Annotated[bool, typer.Option("--save", help="Make the result the watch list.")] = False,
    domain: Domain = None,
    watched: Watched = False,
    parts: Parts = None,
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """The smallest set that ranks models as the whole set does."""
    from monitor.service import open_service
    from monitor.state.watching import save_watch_list
    from monitor.suites.pool import SuiteRequest, choose_suite, parse_costs

    if save and (file or parts):
        raise UserError(
            "Only the store's whole benchmarks can be watched, so --save excludes --file and --parts."
        )
    request = SuiteRequest(
        coverage=coverage,
        method=method,
        require=require or (),
        exclude=exclude or (),
        costs=parse_costs(cost or (), "--cost"),
        keep_worn=keep_worn,
        keep_private=keep_private,
    )
    selection = choose_suite(_pool(domain, watched, parts, file, scale, encoding, population), request)
    if output == Format.TABLE:
        _print_selection(selection)
    else:
        emit(selection, output)
    if save:
        save_watch_list(open_service().store, selection.subset, domain)
        where = f" in {domain}" if domain else ""
        note(f"The watch list{where} is now: {', '.join(selection.subset)}. `bhi suite forget` undoes this.")


@app.command()
def forget() -> None:
    """Drop the watch list that `select --save` stored, and watch the default again."""
    from monitor.service import open_service
    from monitor.state.watching import save_watch_list

    save_watch_list(open_service().store, [])
    note("No watch list is saved now.")


@app.command()
@takes_population
def predict(
    model: Annotated[_Names, typer.Option(metavar="NAME", help="Only this model. Repeatable.")] = None,
    benchmark: Annotated[
        _Names, typer.Option(metavar="NAME", help="Only this benchmark. Repeatable.")
    ] = None,
    evaluate: Annotated[
        bool,
        typer.Option("--evaluate", help="Instead, test ridge, kNN and MLP on held-out models (AUC-MSE)."),
    ] = False,
    method: MethodOption = "coverage",
    domain: Domain = None,
    watched: Watched = False,
    parts: Parts = None,
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """Missing scores with 90% intervals. They are never stored or counted."""
    from monitor.suites.pool import SuiteRequest, predictions, predictor_errors

    if evaluate and (model or benchmark):
        raise UserError("--evaluate tests all models and benchmarks, so it takes no --model or --benchmark.")
    pool = _pool(domain, watched, parts, file, scale, encoding, population)
    if evaluate:
        with steps() as announce:
            announce("Training the predictors")
            errors = predictor_errors(pool, SuiteRequest(method=method))
        figures = Column("auc_mse", "AUC-MSE"), Column("random_auc_mse", "in random order")
        emit(errors, output, (Column("predictor"), *figures, Column("shared_models")))
        return
    found = predictions(pool, model or (), benchmark or ())
    columns = [
        *map(Column, ("model", "benchmark")),
        *(Column(key, show=points) for key in ("predicted", "low", "high")),
        *map(Column, ("model_scores", "benchmark_models", "extrapolated")),
    ]
    columns += [Column("twin", "from twin")] if any(one.twin for one in found) else []
    declined = Counter(one.reason for one in found if one.reason and output == Format.TABLE)
    shown = [one for one in found if one.reason not in declined]
    emit(shown, output, columns, "No score can be predicted." if found else "No score is missing.")
    for reason, count in declined.items():
        say(f"No prediction for {count}: {reason}.")


@app.command()
@takes_population
def replace(
    benchmarks: Annotated[
        _Names, typer.Argument(metavar="[BENCHMARK]...", help="Default: every worn one.")
    ] = None,
    domain: Domain = None,
    watched: Watched = False,
    parts: Parts = None,
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """Healthy benchmarks that measure the most similar thing, best first."""
    from monitor.analysis.replacements import NONE_KNOWN
    from monitor.suites.pool import replacements_for

    found = replacements_for(
        _pool(domain, watched, parts, file, scale, encoding, population), benchmarks or ()
    )
    rows = [{"replaces": name} | asdict(offer) for name, offers in found.items() for offer in offers]
    columns = Column("replaces"), Column("benchmark"), Column("health", "BHI", points), Column("reason")
    if rows or not found or output != Format.TABLE:
        emit(rows, output, columns, "No benchmark needs replacing.")
    if without := [name for name, offers in found.items() if not offers]:
        (say if output == Format.TABLE else note)(f"None known for {', '.join(without)}. {NONE_KNOWN}")


@app.command()
@takes_population
def novelty(
    benchmark: Annotated[str, typer.Argument(metavar="BENCHMARK", help="Any of its names.")],
    items: Annotated[int | None, typer.Option(min=1, help="Its item count, to tell news from noise.")] = None,
    domain: Domain = None,
    watched: Watched = False,
    parts: Parts = None,
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    population: Population = DEFAULT,
    output: FormatOption = Format.TABLE,
) -> None:
    """Whether a benchmark adds anything to the others."""
    from monitor.suites.pool import novelty_of

    found = novelty_of(_pool(domain, watched, parts, file, scale, encoding, population), benchmark, items)
    if output != Format.TABLE:
        emit(found, output)
        return
    say(f"{found.benchmark}: {found.verdict or 'not judged'}. {found.reason}")
    if found.nearest:
        say()
        likeness = Column("correlation", show=_decimals), Column("similarity", "beyond capability", _decimals)
        emit(found.nearest, output, (Column("benchmark", "nearest"), *likeness, Column("shared_models")))


def _pool(
    domain: str | None,
    watched: bool,
    parts: str | None,
    file: Path | None,
    scale: Scale | None,
    encoding: str | None,
    population: Population,
) -> "Pool":
    from monitor.suites.pool import pool_of_file, pool_of_store

    if file is None:
        service = fresh_service().state()
        name_population(service, view_of(None, None, population=population))
        return pool_of_store(service, domain=domain, watched=watched, parts=parts, population=population)
    if domain or watched or parts:
        raise UserError("--domain, --watched and --parts need the store, and --file uses none.")
    return pool_of_file(*file_panel(file, scale, population, encoding))


def _print_selection(selection: "Selection") -> None:
    say(selection.reason)
    if selection.coverage is not None:
        say(
            f"On held-out models: {selection.held_out_coverage:.3f}. A random choice of as many: "
            f"{selection.random_coverage:.3f}. SCAUC: {selection.scauc:.3f} "
            f"(random: {selection.random_scauc:.3f})."
        )
    say()
    columns = [Column("benchmark"), Column("coverage", show=_decimals)]
    columns += [Column("cost")] if any(pick.cost for pick in selection.picks) else []
    emit(selection.picks, Format.TABLE, [*columns, Column("reason")])
    steps = (pair for pair in pairwise(selection.curve) if pair[1].benchmark not in selection.subset)
    rising = takewhile(lambda pair: pair[1].coverage > pair[0].coverage, steps)
    if further := [point for _, point in islice(rising, 3)]:
        more = ", ".join(f"{point.benchmark} ({point.coverage:.3f})" for point in further)
        say(f"\nWith room for more, add in this order: {more}.")
    by_reason = defaultdict(list)
    for name, reason in selection.left_out.items():
        by_reason[reason].append(
            f"{name} (cost {selection.costs[name]:g})" if name in selection.costs else name
        )
    if by_reason:
        say("\nLeft out")
    for reason, names in by_reason.items():
        say(f"  {reason[0].upper()}{reason[1:]}: {', '.join(names)}")

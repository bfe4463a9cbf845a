"""Commands that explain the figures and say how far they can be trusted."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor import clock
from monitor.cli.options import Encoding, File, ScaleOption, file_panel, fresh_service
from monitor.cli.output import Column, Format, FormatOption, emit, note, points, progress, say
from monitor.errors import UserError

if TYPE_CHECKING:
    from monitor.scoring import Method, Panel

_CHANGES_SHOWN = 25


def changes(
    benchmark: Annotated[str | None, typer.Argument(help="Default: all.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DAY|TIME", help="Default: a week before --until.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY|TIME", help="Default: now.")] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """What moved and why. A change in BHI is split into its axes and the weights."""
    from monitor.benchmarks.changes import changes, period_in_words

    start = None if since is None else clock.parse_moment(since, "--since")
    end = None if until is None else clock.parse_moment(until, "--until")
    service = fresh_service().state()
    rows = changes(service, benchmark, start, end)
    shares = {
        "change": "",
        "discrimination": "discr.",
        "anti_saturation": "anti-sat.",
        "impact": "",
        "weights": "",
    }
    columns = [
        Column("benchmark"),
        Column("bhi_after", "BHI", points),
        *(Column(key, title, lambda share: f"{100 * share:+.1f}") for key, title in shares.items()),
        Column("verdict_before", "was"),
        Column("verdict_after", "is"),
        Column("why"),
    ]
    turns = [row for row in rows if row["rule"]]
    shown = rows[: max(_CHANGES_SHOWN, len(turns))] if output == Format.TABLE else rows
    if output == Format.TABLE:
        say(period_in_words(service, start, end))
        for row in turns:
            say(_turn_in_words(row))
        say()
    emit(shown, output, columns, "Nothing moved in that period. --since DAY looks further back.")
    if len(shown) < len(rows):
        note(f"\n{len(rows) - len(shown)} smaller changes are left out; --format csv has them all.")


def _turn_in_words(row: dict[str, Any]) -> str:
    was, best = row["verdict_before"].replace("_", " "), points(row["frontier_before"])
    models = f" Models involved: {', '.join(row['models'])}." if row["models"] else ""
    return f"- {row['rule']} Before: {was}, with a best score of {best}.{models}"


def backtest(
    cases: Annotated[bool, typer.Option("--cases", help="Each estimate, instead of the summary.")] = False,
    warnings: Annotated[bool, typer.Option("--warnings", help="Only the record of `nearing`.")] = False,
    recorded: Annotated[
        bool, typer.Option("--recorded", help="Score this service's own past forecasts.")
    ] = False,
    level: Annotated[
        bool, typer.Option("--level", help="Test today's level instead, on boards that are made stale.")
    ] = False,
    withhold: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=3650,
            metavar="DAYS",
            help="Hide the scores of the last DAYS. Default: 0, or 270 for --level.",
        ),
    ] = None,
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """How well forecasts and levels did, beside "nothing changes"."""
    from monitor.benchmarks.backtest import recorded_forecast_scores
    from monitor.scoring import warning_record
    from monitor.service import open_service

    if cases + warnings + recorded > 1 or (recorded and file):
        raise UserError("Choose one of --cases, --warnings and --recorded; --recorded takes no --file.")
    if (warnings or recorded) and (level or withhold is not None):
        raise UserError("--warnings and --recorded take neither --level nor --withhold.")
    if recorded:
        emit(
            recorded_forecast_scores(open_service().state()),
            output,
            empty="No recorded forecast has come due yet.",
        )
    elif warnings:
        emit(warning_record(*_panel(file, scale, encoding)), output)
    else:
        (_test_levels if level else _test_forecasts)(*_panel(file, scale, encoding), withhold, cases, output)


def _test_forecasts(
    panel: "Panel", method: "Method", withheld: int | None, cases: bool, output: Format
) -> None:
    from monitor.scoring import backtest, warning_record

    with progress("Backtesting") as report:
        result = backtest(panel, method, report, withheld=withheld or 0)
    if cases:
        shown = ("benchmark", "origin", "days", "frontier", "outcome", "p_saturated", "declined")
        emit(result.cases, output, list(map(Column, shown)))
    elif output != Format.TABLE:
        emit(result.summary, output)
    else:
        _print_across([one for one in result.summary if one["period"] == "all"], "{days} days")
        say("\nBy period")
        shown = ("period", "days", "cases", "skill", "skill_low", "skill_high", "above_q90")
        emit([one for one in result.summary if one["period"] != "all"], output, list(map(Column, shown)))
        if not withheld:
            say("\nWarnings of saturation")
            _print_across(warning_record(panel, method), "{rule}")
        say("\nRelease dates stand in for the day a score became known, which flatters any backtest.")


def _test_levels(panel: "Panel", method: "Method", withheld: int | None, cases: bool, output: Format) -> None:
    from monitor.scoring import HIDDEN_DAYS, level_trial

    result = level_trial(panel, method, HIDDEN_DAYS if withheld is None else withheld)
    if cases or output != Format.TABLE:
        emit(result.cases if cases else result.summary, output)
        return
    (found,) = result.summary
    emit([{"figure": name.replace("_", " "), "value": value} for name, value in found.items()], output)
    say("\nCoverage is the share of true frontiers inside the level's 10-90% range, so 0.8 is ideal.")


def robustness(
    file: File = None,
    scale: ScaleOption = None,
    encoding: Encoding = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """The BHI paper's checks, on your data."""
    from monitor.benchmarks.backtest import robustness_checks

    panel, method = _panel(file, scale, encoding)
    with progress("Checking") as report:
        checks = robustness_checks(panel, method, report)
    emit(checks, output)


def _panel(file: File, scale: ScaleOption, encoding: Encoding) -> tuple["Panel", "Method"]:
    from monitor.service import open_service

    if file:
        return file_panel(file, scale, encoding=encoding)
    dataset = open_service().state().dataset
    return dataset.panel, dataset.method


def _print_across(records: list[dict[str, object]], heading: str) -> None:
    """Few records with many figures fit a terminal better as columns. `heading` formats a record's title."""
    titles = [heading.format(**record) for record in records]
    figures = [name for name in records[0] if name not in ("period", "days", "rule")]
    rows = [
        {
            "figure": name.replace("_", " "),
            **{title: one[name] for title, one in zip(titles, records, strict=True)},
        }
        for name in figures
    ]
    emit(rows, Format.TABLE)

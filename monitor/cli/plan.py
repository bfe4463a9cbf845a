"""`bhi plan`: what to run until a day."""

from typing import Annotated, Literal

import typer

from monitor import clock
from monitor.cli.options import Costs, Domain, Running, fresh_service
from monitor.cli.output import Column, Format, emit, note, say
from monitor.cli.population import takes_population
from monitor.population import DEFAULT, Population
from monitor.wording import odds

_Output = Literal["table", "json", "csv", "markdown", "lm-eval", "inspect"]


@takes_population
def plan(
    until: Annotated[str, typer.Option(metavar="DAY", help="The last day on which the choice has to work.")],
    running: Running = None,
    budget: Annotated[
        float | None, typer.Option(help="In the unit of the costs; without costs, a number of benchmarks.")
    ] = None,
    cost: Costs = None,
    domain: Domain = None,
    population: Population = DEFAULT,
    output: Annotated[
        _Output, typer.Option("--format", case_sensitive=False, help="lm-eval and inspect give task lists.")
    ] = "table",
) -> None:
    """What to keep, add and drop, each with a reason and the odds that it lasts."""
    from monitor.suites.plan import PlanRequest, plan
    from monitor.suites.plan_export import export_plan
    from monitor.suites.pool import parse_costs

    request = PlanRequest(
        until=clock.parse_day(until, "--until"),
        population=population,
        domain=domain,
        running=running or (),
        budget=budget,
        costs=parse_costs(cost or (), "--cost"),
    )
    made = plan(fresh_service().state(), request)
    remarks = [] if output == "markdown" else made.notes
    if output == "markdown" or output == "lm-eval" or output == "inspect":
        text, left_out = export_plan(made, output)
        say(text.rstrip("\n"))
        remarks = [*remarks, left_out]
    else:
        columns = [*map(Column, ("action", "benchmark", "domain")), Column("p_lasts", "lasts", odds)]
        columns += [Column("cost")] if any(step.cost for step in made.steps) else []
        emit(
            made.steps,
            Format(output),
            [*columns, Column("reason")],
            "No benchmark is known to be worth running.",
        )
    for remark in filter(None, remarks):
        note(remark)

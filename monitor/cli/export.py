"""Files for an existing Prometheus and Grafana."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from monitor.cli.options import fresh_service
from monitor.cli.output import note, progress, say
from monitor.errors import UserError

app = typer.Typer(
    help="Write files for an existing Prometheus and Grafana.", no_args_is_help=True, rich_markup_mode=None
)

PublicUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="This service's address in links. Default: BHI_PUBLIC_URL.")
]


@app.command()
def dashboards(
    folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path("bhi-dashboards"),
    history: Annotated[
        Literal["postgresql", "prometheus"] | None,
        typer.Option(help="Where trends come from. Default: postgresql if the store is there."),
    ] = None,
    public_url: PublicUrl = None,
) -> None:
    """The Grafana dashboards."""
    from monitor.ops.export import SERVICE_URL, export_dashboards
    from monitor.settings import load_settings

    settings = load_settings()
    history = history or ("postgresql" if settings.store_url.startswith("postgres") else "prometheus")
    for file in export_dashboards(folder, history, public_url or settings.public_url or SERVICE_URL):
        say(str(file))
    if history == "prometheus":
        note("Their trends come from Prometheus. `bhi export openmetrics` gives it the past years.")
    else:
        note("Their trends come from PostgreSQL. reader.sql creates a read-only role for Grafana.")


@app.command()
def rules(
    folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path("bhi-rules"),
    public_url: PublicUrl = None,
    grafana_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Grafana's address in links.")
    ] = None,
) -> None:
    """The alert rules, with sample settings for Prometheus and Alertmanager."""
    from monitor.ops.export import GRAFANA_URL, SERVICE_URL, export_rules
    from monitor.settings import load_settings

    public_url = public_url or load_settings().public_url or SERVICE_URL
    for file in export_rules(folder, public_url, grafana_url or GRAFANA_URL):
        say(str(file))


@app.command()
def openmetrics(
    benchmarks: Annotated[
        list[str] | None, typer.Argument(metavar="[BENCHMARK]...", help="Default: all.")
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="DAY", help="Default: three years before --to.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="DAY", help="At most, and by default, yesterday.")
    ] = None,
) -> None:
    """Print past days' metrics, for `promtool tsdb create-blocks-from openmetrics`."""
    import sys

    from monitor import clock
    from monitor.ops.past_days import past_days
    from monitor.web.backfill import write_openmetrics

    first = None if start is None else clock.parse_day(start, "--from")
    last = None if end is None else clock.parse_day(end, "--to")
    if sys.stdout.isatty():
        raise UserError("This can be millions of lines. Send it to a file: bhi export openmetrics > bhi.om")
    service = fresh_service().state()
    try:
        with progress("Benchmarks") as report:
            samples = write_openmetrics(past_days(service, benchmarks or (), first, last, report), sys.stdout)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"Cannot write the samples: {error.strerror}.") from None
    note(f"Wrote {samples:,} samples.")

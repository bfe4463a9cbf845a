"""The dashboards and alert rules, as files for someone else's Grafana and Prometheus."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from monitor import bundled
from monitor.errors import UserError
from monitor.settings import plain_address
from monitor.surfaces.parameters import InCommand, Request, argument
from monitor.surfaces.question import Context, question
from monitor.surfaces.terminal import say

# The addresses that the shipped files link to.
SERVICE_URL, GRAFANA_URL = "http://localhost:8642", "http://localhost:3000"


class _WithLinks(Request):
    public_url: Annotated[str | None, InCommand(metavar="URL")] = Field(
        None, description="This service's address in links. Default: BHI_PUBLIC_URL."
    )

    def service_url(self, context: Context) -> dict[str, str]:
        return {SERVICE_URL: self.public_url or context.settings.public_url or SERVICE_URL}


class Dashboards(_WithLinks):
    folder: Annotated[Path, argument("[FOLDER]")] = Field(
        Path("bhi-dashboards"), description="Where to write them."
    )
    history: Literal["postgresql", "prometheus"] | None = Field(
        None, description="Where trends come from. Default: postgresql if the store is there."
    )


@question("export dashboards")
def dashboards(context: Context, request: Dashboards) -> None:
    """The Grafana dashboards."""
    history = request.history or (
        "postgresql" if context.settings.store_url.startswith("postgres") else "prometheus"
    )
    files = sorted((bundled("grafana") / "dashboards" / history).glob("*.json"))
    advice = "Their trends come from Prometheus. `bhi export openmetrics` gives it the past years."
    if history == "postgresql":
        files.append(bundled("grafana") / "postgresql" / "reader.sql")
        advice = "Their trends come from PostgreSQL. reader.sql creates a read-only role for Grafana."
    _copy(files, request.folder, request.service_url(context))
    context.notes.append(advice)


class Rules(_WithLinks):
    folder: Annotated[Path, argument("[FOLDER]")] = Field(
        Path("bhi-rules"), description="Where to write them."
    )
    grafana_url: Annotated[str, InCommand(metavar="URL")] = Field(
        GRAFANA_URL, description="Grafana's address in links."
    )


@question("export rules")
def rules(context: Context, request: Rules) -> None:
    """The alert rules, with sample settings for Prometheus and Alertmanager."""
    files = [bundled("prometheus") / f"{name}.yml" for name in ("rules", "prometheus", "alertmanager")]
    _copy(files, request.folder, request.service_url(context) | {GRAFANA_URL: request.grafana_url})


def _copy(files: Iterable[Path], folder: Path, addresses: dict[str, str]) -> None:
    try:
        addresses = {shipped: plain_address(address) for shipped, address in addresses.items()}
    except ValueError as error:
        raise UserError(f"{error}.") from None
    shipped = re.compile("|".join(map(re.escape, addresses)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            text = shipped.sub(lambda found: addresses[found[0]], file.read_text("utf-8"))
            (folder / file.name).write_text(text, "utf-8")
            say(str(folder / file.name))
    except OSError as error:
        raise UserError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None

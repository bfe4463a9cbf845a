"""The dashboards and alert rules, as files for someone else's Grafana and Prometheus."""

import re
from collections.abc import Iterable
from pathlib import Path

from monitor.bundled import bundled
from monitor.errors import UserError
from monitor.settings import plain_address

# The addresses that the shipped files link to.
SERVICE_URL, GRAFANA_URL = "http://localhost:8642", "http://localhost:3000"


def export_dashboards(folder: Path, history: str, public_url: str) -> list[Path]:
    files = sorted((bundled("grafana") / "dashboards" / history).glob("*.json"))
    if history == "postgresql":
        files.append(bundled("grafana") / "postgresql" / "reader.sql")
    return _copy(files, folder, {SERVICE_URL: public_url})


def export_rules(folder: Path, public_url: str, grafana_url: str) -> list[Path]:
    files = [bundled("prometheus") / f"{name}.yml" for name in ("rules", "prometheus", "alertmanager")]
    return _copy(files, folder, {SERVICE_URL: public_url, GRAFANA_URL: grafana_url})


def _copy(files: Iterable[Path], folder: Path, addresses: dict[str, str]) -> list[Path]:
    try:
        addresses = {shipped: plain_address(address) for shipped, address in addresses.items()}
    except ValueError as error:
        raise UserError(f"{error}.") from None
    shipped = re.compile("|".join(map(re.escape, addresses)))
    written = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            text = shipped.sub(lambda found: addresses[found[0]], file.read_text("utf-8"))
            written.append(folder / file.name)
            written[-1].write_text(text, "utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    return written

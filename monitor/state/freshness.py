"""Whether the stored figures still follow from the evidence, the settings and this release."""

import hashlib
import json
from datetime import date
from functools import cache
from pathlib import Path

import monitor
from monitor import clock
from monitor.digest import digest
from monitor.service import Service
from monitor.settings import Settings
from monitor.store import Marks, Refresh, marks, notes, snapshots

_SETTING_GROUPS = ("aliases", "benchmarks", "cohorts", "method", "models", "thresholds", "watch")


def settings_digests(settings: Settings) -> dict[str, str]:
    written = settings.model_dump(mode="json", include=set(_SETTING_GROUPS))
    digests = {group: digest(json.dumps(written[group], sort_keys=True)) for group in _SETTING_GROUPS}
    return digests | {"release": release_digest()}


@cache
def release_digest() -> str:
    """A digest of the whole package, so that any upgrade rescores, whatever its version number."""
    package = Path(monitor.__file__).parent
    files = sorted(file for pattern in ("*.py", "*.toml") for file in package.rglob(pattern))
    return digest(hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest())


def is_fresh(service: Service, revision: int | None = None) -> bool:
    """Whether the figures are of today, these settings, and the evidence as it is now or at `revision`."""
    with service.store.read() as transaction:
        last, newest = snapshots.last_refresh(transaction), notes.revision(transaction)
    if last is None or last.day != clock.today() or last.settings != settings_digests(service.settings):
        return False
    return last.revision == newest or (revision is not None and revision <= last.revision < newest)


def last_refresh(service: Service) -> Refresh | None:
    with service.store.read() as transaction:
        return snapshots.last_refresh(transaction)


def store_version(service: Service) -> tuple[Marks, date]:
    """A value that changes with every run, decision, event and refresh, and each day."""
    with service.store.read() as transaction:
        return marks(transaction), clock.today()


def evidence_revision(service: Service) -> int:
    with service.store.read() as transaction:
        return notes.revision(transaction)


def is_scored(service: Service, revision: int) -> bool:
    """Whether the figures take in the evidence up to this revision."""
    last = last_refresh(service)
    return last is not None and last.revision >= revision

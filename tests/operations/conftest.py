import os
import resource
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from monitor.ops import timing
from monitor.ops import worker as loop
from monitor.ops.worker import Worker
from monitor.refresh.rescore import refresh_if_stale
from monitor.service import open_service
from monitor.surfaces.app import create_app
from tests.operations.watching import Watched, only_configured
from tests.support.product import write_settings


@pytest.fixture
def board_only(leaderboard):
    """The invented leaderboard, with every built-in source off."""
    write_settings(leaderboard.settings(only_configured()))
    return leaderboard


@pytest.fixture
def start(monkeypatch):
    """Starts the whole service in this process, with short ticks and no process for the refresh."""
    monkeypatch.setattr(timing, "TICK", timedelta(seconds=0.1))
    monkeypatch.setattr(timing, "RETRY", timedelta(seconds=0.2))
    monkeypatch.setattr(Worker, "_refresh_in_child", lambda _, settings: _refresh(settings))

    @contextmanager
    def started(**chores):
        service = open_service()
        running = loop.Worker(service, **chores)
        try:
            with TestClient(create_app(service, running)) as client:
                yield Watched(client, service, running)
        finally:
            service.store.close()

    return started


def _refresh(settings):
    service = open_service(settings)
    try:
        return refresh_if_stale(service)
    finally:
        service.store.close()


@pytest.fixture
def small_disk():
    """A folder, and a context in which its disk is full: a small tmpfs, or else a limit on this process."""
    folder = Path(tempfile.mkdtemp(prefix="bhi-disk-"))  # PostgreSQL could not enter pytest's folder.

    @contextmanager
    def filled():
        with suppress(OSError), (folder / "filler").open("wb", buffering=0) as filler:
            for _ in range(2048):
                filler.write(bytes(4096))
        yield
        (folder / "filler").unlink()

    @contextmanager
    def limited():
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    with suppress(OSError):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], capture_output=True)
    mounted = os.path.ismount(folder)
    yield folder, filled if mounted else limited
    if mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)
    shutil.rmtree(folder)

"""The long-running service."""

import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.output import note

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8642


def serve(host: Host = DEFAULT_HOST, port: Port = DEFAULT_PORT) -> None:
    """Run the scheduler, pages, API and metrics."""
    _serve(host, port)


def demo(host: Host = DEFAULT_HOST, port: Port = DEFAULT_PORT) -> None:
    """Play a simulated field of invented models and benchmarks, in a throwaway store."""
    from tempfile import TemporaryDirectory

    from monitor.ops.demo import Player
    from monitor.ops.start import check_variables

    check_variables()  # Before the misspelt ones are dropped with the rest.
    # Through the environment, so that refreshes in child processes cannot reach the real store either.
    for name in [name for name in os.environ if name.upper().startswith("BHI_") and name != "BHI_READ_TOKEN"]:
        del os.environ[name]
    with TemporaryDirectory(prefix="bhi-demo-") as home:
        player = Player(Path(home))
        os.environ.update(BHI_HOME=home, BHI_MIRROR=str(player.mirror))
        note("Everything in this demo is simulated. Your own store is not touched.")
        logging.getLogger("monitor.ops.source_jobs").setLevel(
            logging.WARNING
        )  # It collects every few seconds.
        _serve(host, port, demo=player)


def _serve(host: str, port: int, **chores: Callable[..., object]) -> None:
    """Each chore is called with the service and its address."""
    from monitor.alerts.notifier import Notifier
    from monitor.logs import start_logging
    from monitor.ops.start import check_variables, open_or_wait
    from monitor.ops.worker import Worker
    from monitor.settings import load_settings
    from monitor.web import server
    from monitor.web.app import create_app

    settings = load_settings()
    start_logging(settings.log_format)
    check_variables()
    with server.listen(host, port, settings) as listener:
        address = server.address_of(listener)
        service = open_or_wait(settings, address)
        bound = {name: partial(chore, address=address) for name, chore in chores.items()}
        server.run(create_app(service, Worker(service, notifications=Notifier(address), **bound)), listener)

"""`bhi serve` and `bhi demo`: their checks at the start, their log, and listening until they are stopped."""

import ipaddress
import json
import logging
import os
import re
import signal
import socket
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Field

from monitor.alerts.notifier import Notifier
from monitor.errors import UserError
from monitor.exposure import note_exposure, refuse_to_serve_own_scores
from monitor.ops.demo import Player
from monitor.ops.worker import Worker
from monitor.service import Service
from monitor.settings import Settings, load_settings, unknown_variables
from monitor.store import Store, StoreError, remedy_for
from monitor.surfaces.parameters import InCommand, Request
from monitor.surfaces.question import Context, question
from monitor.surfaces.terminal import note

log = logging.getLogger(__name__)

_EXIT_SECONDS = 3
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f]")


class Address(Request):
    host: Annotated[str, InCommand(metavar="ADDRESS")] = Field(
        "127.0.0.1", description="The address to listen on."
    )
    port: int = Field(8642, ge=0, le=65535, description="0 takes any free port.")


@question("serve")
def serve(_: Context, request: Address) -> None:
    """Run the scheduler, pages, API and metrics."""
    _serve(request)


@question("demo")
def demo(_: Context, request: Address) -> None:
    """Play a simulated field of invented models and benchmarks, in a throwaway store."""
    check_variables()  # Before the misspelt ones are dropped with the rest.
    # Through the environment, so that refreshes in child processes cannot reach the real store either.
    for name in [name for name in os.environ if name.upper().startswith("BHI_") and name != "BHI_READ_TOKEN"]:
        del os.environ[name]
    with TemporaryDirectory(prefix="bhi-demo-") as home:
        player = Player(Path(home))
        os.environ.update(BHI_HOME=home, BHI_MIRROR=str(player.mirror), BHI_OPEN="true")
        note("Everything in this demo is simulated. Your own store is not touched.")
        for name in ("worker", "source_jobs"):  # They collect and rescore every few seconds.
            logging.getLogger(f"monitor.ops.{name}").setLevel(logging.WARNING)
        _serve(request, demo=player)


def _serve(request: Address, **chores: Callable[..., object]) -> None:
    """Each chore is called with the service and its address."""
    settings = load_settings()
    start_logging(settings.log_format)
    check_variables()
    with listen(request.host, request.port) as listener:
        address = address_of(listener)
        service = open_or_wait(settings, listener)
        log.info("Open %s (store: %s)", address, service.store.address)
        log.info(settings.who_has_access)
        bound = {name: partial(chore, address=address) for name, chore in chores.items()}
        worker = Worker(service, notifications=Notifier(address), exposure=note_exposure, **bound)
        run(service, worker, listener)


def check_variables() -> None:
    """A misspelt token would leave the scores open, so it is an error. Other unknown names are logged."""
    for variable in unknown_variables():
        if variable.is_near_a_token:
            raise UserError(f"{variable.name} is no setting. {variable.remedy} Rename or unset it to start.")
        log.warning("%s %s", variable.complaint, variable.remedy)


def open_or_wait(settings: Settings, listener: socket.socket) -> Service:
    """A database server may start later than the service. A SQLite file that fails now will not."""
    store = Store(settings.store_url)
    service = Service(settings, store)
    service.listens_beyond_loopback = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    try:
        store.migrate()
        refuse_to_serve_own_scores(service)
    except StoreError as error:
        if store.sqlite_file:
            raise
        log.warning("%s. %s The service waits for it.", str(error).rstrip("."), remedy_for(error))
        store.migrate_when_reached()
    return service


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything else starts, so that a taken port is the first and only complaint."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:  # The second is for a name that cannot be encoded.
        cause = getattr(error, "strerror", error)
        raise UserError(f"Cannot listen on {host}:{port}: {cause}. Try another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(service: Service, worker: Worker, listener: socket.socket) -> None:
    import uvicorn  # The other commands of this feature are spared the web's libraries.

    from monitor.surfaces.app import create_app

    app = create_app(service, worker)
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5)
    )
    # Uvicorn raises the signal again once it has stopped; handling it makes a clean stop exit with 0.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, server.handle_exit)
    server.run([listener])
    # A thread that waits for a lock or a parser would delay the exit. What it has not committed is dropped.
    deadline = threading.Timer(_EXIT_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()


class _PlainLines(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        """The line with control characters made spaces, so that a source cannot forge one."""
        return _CONTROL_CHARACTERS.sub(" ", super().formatMessage(record))


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "source": getattr(record, "source", None),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in entry.items() if value is not None})


def start_logging(log_format: str) -> None:
    """To standard error: plain lines, or one JSON object a line."""
    plain = _PlainLines("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines() if log_format == "json" else plain)
    # Libraries stay at warnings: at the level of information, they print addresses that hold tokens.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("monitor").setLevel(logging.INFO)

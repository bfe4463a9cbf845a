"""Routes for machines that watch the service."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from monitor.errors import UserError
from monitor.features import offered
from monitor.ops.worker import Worker
from monitor.state.current import State
from monitor.surfaces.metrics import exposition, gauge

router = APIRouter(tags=["ops"])


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
def readyz(request: Request) -> Response:
    """200 once the store answers and holds a refresh; otherwise 503 with the reason."""
    worker: Worker | None = request.app.state.worker
    try:
        reason = "" if request.app.state.service.state().refresh else "the first refresh has not finished"
    except UserError:  # Also a database of a newer release, found once it is reached.
        reason = "the database cannot be used, and the service waits for it; the log says why"
    if worker and (worker.unstored_downloads or not worker.store_writable):
        reason = reason or "the database does not take new scores; the log says why"
    if worker and worker.refresh_error:
        reason = reason or "the last refresh failed; the log says why"
    if reason:
        return JSONResponse({"status": "not ready", "reason": reason}, 503)
    return JSONResponse({"status": "ready"})


@router.get("/metrics", response_class=Response)
def metrics(request: Request) -> Response:
    """The last refresh's figures, for Prometheus.

    While the database is away the figures last read stay, so that alerts do not resolve and fire again.
    """
    state, store_up = request.app.state, True
    try:
        state.stored_metrics = _stored_metrics(state.service.state())
    except UserError:
        store_up = False
    page = getattr(state, "stored_metrics", b"") + _own_metrics(store_up, state.worker)
    return Response(page, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _own_metrics(store_up: bool, worker: Worker | None) -> bytes:
    figures: list[tuple[str, str, float]] = [("store_up", "0 while the database cannot be read", store_up)]
    if worker:
        figures += [
            ("store_writable", "0 while the database is full, read-only or locked", worker.store_writable),
            ("store_waiting_runs", "Downloads that the database does not take", worker.unstored_downloads),
            ("scheduler_leading", "1 in the replica that runs the jobs", worker.leading),
            ("refresh_up", "0 if this replica's last refresh failed", not worker.refresh_error),
            ("settings_up", "0 while bhi.toml is broken and ignored", not worker.settings_error),
        ]
    return exposition(gauge(name, meaning, [], [([], value)]) for name, meaning, value in figures)


def _stored_metrics(state: State) -> bytes:
    last = state.refresh
    refresh = (
        ("last_success_timestamp_seconds", "When the last refresh ended", last.finished if last else None),
        ("duration_seconds", "How long the last refresh took", last.seconds if last else None),
    )
    own = exposition(gauge(f"refresh_{name}", meaning, [], [([], value)]) for name, meaning, value in refresh)
    return b"".join([*(of_feature(state) for of_feature in offered("metrics", "metrics")), own])

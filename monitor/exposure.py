"""Keeping the user's own scores out of a service that anybody can read."""

from contextlib import closing

from monitor.errors import RefusedError
from monitor.service import Service
from monitor.state.current import State, per_state
from monitor.store import leadership, notes, question_results, sources

_EXPOSED = "service is exposed"
_CAUSE = "listens beyond loopback with no BHI_READ_TOKEN, so anybody could read"
_REMEDY = "Give it a BHI_READ_TOKEN, or set BHI_OPEN=true for it if all who can connect may read them."


def refuse_to_serve_own_scores(service: Service) -> None:
    """At the start, and for each request: a restore, a replica or changed settings can bring them."""
    if service.is_exposed and _holds_own_scores(service.state()):
        raise RefusedError(f"This service {_CAUSE} your own scores, and refuses to serve. {_REMEDY}")


def refuse_to_take_own_scores(service: Service) -> None:
    """In the service, or in a command on the store of one that is running."""
    is_exposed = service.is_exposed
    if not is_exposed and _noted(service):
        with closing(leadership(service.store)) as lead:
            is_exposed = not lead.claim()
    if is_exposed:
        raise RefusedError(f"Your own scores are not stored: this store's service {_CAUSE} them. {_REMEDY}")


def note_exposure(service: Service) -> None:
    """The leading service's chore, by which commands learn of it."""
    if _noted(service) != service.is_exposed:
        with service.store.write() as transaction:
            notes.write_note(transaction, _EXPOSED, service.is_exposed)


def _noted(service: Service) -> bool:
    with service.store.read() as transaction:
        return bool(notes.read_note(transaction, _EXPOSED))


@per_state()
def _holds_own_scores(state: State) -> bool:
    with state.store.read() as transaction:
        own = sources.with_own_scores(transaction, state.settings.own_sources)
        return bool(own or question_results.saved_sets(transaction))

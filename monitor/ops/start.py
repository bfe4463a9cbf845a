"""What `bhi serve` checks and says before it answers."""

import logging

from monitor.errors import UserError
from monitor.ops.variables import unknown_variables
from monitor.service import Service
from monitor.settings import Settings
from monitor.store import Store, StoreError, remedy_for

log = logging.getLogger(__name__)


def check_variables() -> None:
    """A misspelt token would leave the scores open, so it is an error. Other unknown names are logged."""
    for variable in unknown_variables():
        if variable.is_near_a_token:
            raise UserError(f"{variable.name} is no setting. {variable.remedy} Rename or unset it to start.")
        log.warning("%s %s", variable.complaint, variable.remedy)


def open_or_wait(settings: Settings, address: str) -> Service:
    """A database server may start later than the service. A SQLite file that fails now will not."""
    store = Store(settings.store_url)
    try:
        store.migrate()
    except StoreError as error:
        if store.sqlite_file:
            raise
        log.warning("%s. %s The service waits for it.", str(error).rstrip("."), remedy_for(error))
        store.migrate_when_reached()
    log.info("Open %s (store: %s)", address, store.address)
    log.info(settings.who_has_access)
    return Service(settings, store)

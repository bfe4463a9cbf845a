"""Bringing a store up to this release's schema."""

from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from monitor import bundled
from monitor.errors import UserError

if TYPE_CHECKING:  # Every command would spend a fifth of a second loading it, so only `upgrade` does.
    from alembic.config import Config


def _config(connection: Connection | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled("alembic")).replace("%", "%%"))
    return config


@cache
def revisions() -> list[str]:
    """Every schema that this release can open, oldest first. A script's name begins with its number."""
    return sorted(file.name[:4] for file in (bundled("alembic") / "versions").glob("[0-9]*.py"))


def schema_of(connection: Connection, what: str = "This store") -> str | None:
    """None for a database that holds no store. One from a newer release is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found is not None and found not in revisions():
        raise UserError(
            f"{what} was written by a newer release of bhi-monitor (schema {found}; this release knows "
            f"up to {revisions()[-1]}). Upgrade bhi-monitor. Nothing was changed."
        )
    return found


def is_current(connection: Connection) -> bool:
    return schema_of(connection) == revisions()[-1]


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command

    command.upgrade(_config(connection), revision)

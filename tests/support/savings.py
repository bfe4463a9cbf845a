"""What a real process does once, but each test would do again. It is done once for each worker."""

import shutil
from contextlib import closing, suppress
from functools import cache

import pytest
from fastapi import routing
from sqlalchemy import create_engine

from monitor.store import Store, database
from monitor.surfaces import app

_migrate = Store.migrate


@pytest.fixture(scope="session", autouse=True)
def repeated_work_is_shared(tmp_path_factory):
    @cache
    def empty_store():
        with closing(Store(f"sqlite:///{tmp_path_factory.mktemp('empty') / 'bhi.sqlite'}")) as store:
            _migrate(store)
        return store.sqlite_file

    def copy_or_migrate(store):
        if (file := store.sqlite_file) and not file.exists():
            with suppress(OSError):  # The product meets the same error next, and reports it.
                file.parent.mkdir(exist_ok=True)
                shutil.copy(empty_store(), file)
        _migrate(store)

    compiled, model = {}, create_engine("sqlite://")
    model.connect().close()  # A dialect learns its database's version from the first connection.

    def engine_with_compiled_statements(url, **options):
        engine = create_engine(url, **options)
        if engine.name == "sqlite":
            engine.dialect = model.dialect  # It is part of each compiled statement's key.
            engine.update_execution_options(compiled_cache=compiled)
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Store, "migrate", copy_or_migrate)
        patch.setattr(database, "create_engine", engine_with_compiled_statements)
        patch.setattr(app, "api_router", cache(app.api_router))
        # Each new application would build the schema of every reply again.
        patch.setattr(routing, "create_model_field", cache(routing.create_model_field))
        yield


@pytest.fixture
def real_migrations(monkeypatch):
    """For tests of how a store is made. Otherwise a new SQLite store is a copy of an empty one."""
    monkeypatch.setattr(Store, "migrate", _migrate)

from contextlib import closing, contextmanager

import pytest

from monitor.alerts.source_events import judge_sources
from monitor.service import open_service
from tests.released.store import next_morning, unpack
from tests.support.product import run_bhi


@pytest.fixture(scope="session")
def opened(tmp_path_factory):
    """`with opened(schema):` is the next morning in that store's home, which tests share and only read."""
    homes = {}

    @contextmanager
    def enter(schema):
        if first := schema not in homes:
            homes[schema] = tmp_path_factory.mktemp(schema)
            unpack(schema, "bhi.sqlite", homes[schema])
        with next_morning(schema, homes[schema]):
            if schema == "0003":
                # A replacement needs evidence, and without one its fields and metric would not appear.
                settings, heading = homes[schema] / "bhi.toml", '[benchmarks."Tangram"]\n'
                relatives = f'{heading}relatives = ["Abacus", "Ledger"]\n'
                settings.write_text(settings.read_text().replace(heading, relatives))
            if first:  # Refreshes and judges the conditions, so that the order of tests is free.
                assert run_bhi("refresh").code == 0
                with closing((service := open_service()).store):
                    judge_sources(service, catching_up=True)
            yield

    return enter

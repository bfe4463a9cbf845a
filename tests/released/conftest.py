import pytest

from tests.released.outputs import read_outputs
from tests.released.store import next_morning, unpack


@pytest.fixture(scope="session")
def outputs(tmp_path_factory):
    """What each command and route gives on the released store, by the name of its golden file."""
    folder = tmp_path_factory.mktemp("released")
    unpack("0003", "bhi.sqlite", folder)
    with next_morning("0003", folder):
        # A replacement needs evidence, and without one its fields and metric would not appear.
        settings, heading = folder / "bhi.toml", '[benchmarks."Tangram"]\n'
        settings.write_text(
            settings.read_text().replace(heading, f'{heading}relatives = ["Abacus", "Ledger"]\n')
        )
        return read_outputs()

"""No other account can read what is written, unless the user has let it."""

import os
import stat
from contextlib import closing

import pytest

from monitor.items.index import Index
from monitor.service import open_service
from monitor.store import leadership
from tests.operations.watching import store_at
from tests.support.product import HEALTHY, as_csv, bhi, board, home

pytestmark = pytest.mark.usefixtures("real_migrations")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.slow
def test_a_new_home_and_a_backup_are_private(tmp_path):
    (tmp_path / "scores.csv").write_bytes(as_csv(board("quiz", HEALTHY)))
    bhi("import", tmp_path / "scores.csv")
    bhi("backup", tmp_path / "backup")
    assert [mode(path) for path in (home(), home() / "bhi.sqlite", tmp_path / "backup")] == [
        0o700,
        0o600,
        0o600,
    ]


@pytest.mark.parametrize("is_link", [False, True])
def test_a_store_in_a_shared_folder_is_private_with_the_files_beside_it(tmp_path, monkeypatch, is_link):
    (folder := tmp_path / "shared").mkdir()
    (tmp_path / "link").symlink_to(folder / "s")
    monkeypatch.setenv("BHI_DATABASE_URL", f"sqlite:///{tmp_path / 'link' if is_link else folder / 's'}")
    with closing(open_service().store) as store, closing(leadership(store)) as lock:
        assert lock.claim()
        found = {file.name: mode(file) for file in folder.iterdir()}
    assert found == dict.fromkeys(("s", "s-wal", "s-shm", "s.leader"), 0o600)
    assert mode(folder) == 0o755


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o660, 0o660), (0o664, 0o664)])
def test_an_upgrade_replaces_only_the_default_mode_and_only_once(before, after):
    store_at(f"sqlite:///{(file := home() / 'bhi.sqlite')}", "0010", {})
    file.chmod(before)
    with closing(open_service().store) as store, closing(leadership(store)) as lock:
        assert lock.claim()
        assert [mode(one) for one in home().iterdir()] == [after] * 4
    file.chmod(0o644)
    bhi("sources")
    assert mode(file) == 0o644


@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o750, 0o750)])
def test_the_item_index_is_private_unless_it_was_shared_on_purpose(before, after):
    with (index := Index.of(home())).writing():
        assert mode(index.folder) == 0o700
    index.folder.chmod(before)
    bhi("sources")
    assert mode(index.folder) == after

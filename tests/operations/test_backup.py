import sqlite3
import stat
import threading
from contextlib import closing

import pytest

from monitor.state.views import rank
from monitor.store import backup
from tests.operations.watching import dump, execute
from tests.support.product import (
    HEALTHY,
    SATURATED,
    bhi,
    board,
    home,
    import_rows,
    run_bhi,
    start_with_rows,
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "bhi #1?.backup"


@pytest.fixture
def backed_up(file):
    start_with_rows(board("quiz", HEALTHY))
    bhi("backup", file)
    return file


def refused(*arguments):
    result = run_bhi(*arguments)
    assert result.code == 1
    return result.err


def use(monkeypatch, url):
    monkeypatch.setenv("BHI_DATABASE_URL", url)


def test_a_store_moves_to_postgresql_and_back_with_nothing_lost(board_only, postgres, file, monkeypatch):
    board_only.show(board("quiz", HEALTHY) + board("Prüfung 数学", SATURATED))
    bhi("collect")
    board_only.show(board("quiz", [*HEALTHY[:-1], 1 / 3]))
    assert bhi("collect")[0]["outcome"] == "held"
    import_rows(board("own", HEALTHY))
    original = dump()
    assert all(original[table] for table in ("reply_body", "hold", "event", "snapshot", "note"))

    for url in (postgres.new_database(), f"sqlite:///{home()}/again.sqlite"):
        counts = bhi("backup", file, "--overwrite")
        use(monkeypatch, url)
        assert bhi("restore", file) == counts
        assert {one["table"]: one["rows"] for one in counts} == {k: len(v) for k, v in original.items()}
        assert dump() == original


@pytest.mark.slow
def test_a_restored_store_takes_new_rows_under_new_ids(backed_up, database_url, monkeypatch):
    use(monkeypatch, database_url)
    bhi("restore", backed_up)
    assert import_rows(board("exam", SATURATED))["added"] == 12
    assert [row["id"] for row in dump()["observation"]] == list(range(1, 25))


@pytest.mark.slow
def test_a_backup_shows_one_moment_and_blocks_no_writer(either_database, file, monkeypatch, tmp_path):
    start_with_rows(board("quiz", HEALTHY))
    before, copy_table = dump(), backup._copy_table

    def write_meanwhile(source, target, name):
        writer = threading.Thread(target=execute, args=["UPDATE observation SET value = value / 2"])
        writer.start()
        writer.join()
        execute("UPDATE source SET scores = scores + 1")
        return copy_table(source, target, name)

    with monkeypatch.context() as patch:
        patch.setattr(backup, "_copy_table", write_meanwhile)
        bhi("backup", file)
    assert dump() != before
    assert dump(f"sqlite:///{file.rename(tmp_path / 'copy.sqlite')}") == before


def test_a_backup_is_private_and_overwrites_nothing_unasked(backed_up):
    written = backed_up.read_bytes()
    assert stat.S_IMODE(backed_up.stat().st_mode) == 0o600
    import_rows(board("exam", HEALTHY))
    assert "--overwrite" in refused("backup", backed_up)
    assert backed_up.read_bytes() == written
    assert "the store itself" in refused("backup", home() / "bhi.sqlite", "--overwrite")
    assert "a folder" in refused("backup", home(), "--overwrite")
    assert "No such file" in refused("backup", home() / "missing" / "x")


def test_backing_up_nothing_is_an_error_and_leaves_no_file(either_database, file):
    assert "no store" in refused("backup", file)
    assert not file.exists()


def test_a_backup_that_runs_out_of_space_leaves_the_earlier_one(backed_up, small_disk):
    folder, full = small_disk
    (folder / "old").write_bytes(b"earlier")
    with full():
        said = refused("backup", folder / "old", "--overwrite")
    assert f"Cannot write {folder / 'old'}" in said
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"old": b"earlier"}


@pytest.mark.slow
def test_restore_replaces_scores_only_when_told(backed_up, database_url, monkeypatch):
    use(monkeypatch, database_url)
    start_with_rows(board("exam", SATURATED))
    before = dump()
    assert "--replace" in refused("restore", backed_up)
    assert dump() == before
    bhi("restore", backed_up, "--replace")
    assert [row["benchmark"] for row in bhi("rank")] == ["quiz"]


@pytest.mark.slow
def test_a_restore_that_fails_half_way_changes_nothing(backed_up, database_url, monkeypatch):
    use(monkeypatch, database_url)
    import_rows(board("exam", SATURATED) + board("test", HEALTHY))
    before, copy_table = dump(), backup._copy_table

    def fail_late(source, target, name):
        if name == "snapshot":
            raise OSError(5, "Input/output error")
        return copy_table(source, target, name)

    monkeypatch.setattr(backup, "_copy_table", fail_late)
    assert "Input/output error" in refused("restore", backed_up, "--replace")
    assert dump() == before
    assert import_rows(board("more", HEALTHY))["added"] == 12


@pytest.mark.slow
def test_a_running_service_forgets_the_store_that_was_replaced(backed_up, monkeypatch, tmp_path, request):
    use(monkeypatch, f"sqlite:///{tmp_path}/other.sqlite")
    start_with_rows(board("exam", SATURATED))  # The same revision and refresh number as the backup has.
    service = request.getfixturevalue("service")
    assert [row.benchmark for row in rank(service.state())] == ["exam"]
    assert {row.benchmark for row in service.state().dataset.scores.itertuples()} == {"exam"}
    bhi("restore", backed_up, "--replace")
    assert [row.benchmark for row in rank(service.state())] == ["quiz"]
    assert {row.benchmark for row in service.state().dataset.scores.itertuples()} == {"quiz"}


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: data.replace(b"lumen-7", b"lumen-8", 1), "is damaged"),
        (lambda data: data[:16] + b"\x00\x03" + data[18:], "is damaged"),
        (lambda data: b"", "not a backup"),
        (lambda data: b"model,benchmark,score\n" * 50, "not a backup"),
    ],
    ids=["cut short", "one changed letter", "bad header", "empty", "a table"],
)
def test_a_damaged_file_is_refused(backed_up, damage, complaint):
    before = dump()
    backed_up.write_bytes(damage(backed_up.read_bytes()))
    assert complaint in refused("restore", backed_up, "--replace")
    assert dump() == before


def test_other_files_are_refused(file):
    assert "No such file" in refused("restore", file)
    with closing(sqlite3.connect(file)) as other:
        other.execute("CREATE TABLE recipes (name)")
    assert "no backup of bhi-monitor" in refused("restore", file)


def test_the_file_of_a_store_restores_like_a_backup_unless_it_is_newer(monkeypatch, tmp_path):
    start_with_rows(board("quiz", HEALTHY))
    original = dump()
    use(monkeypatch, f"sqlite:///{tmp_path}/other.sqlite")
    bhi("restore", home() / "bhi.sqlite")
    assert dump() == original
    execute("UPDATE alembic_version SET version_num = '9999'", f"sqlite:///{home()}/bhi.sqlite")
    assert "newer release" in refused("restore", home() / "bhi.sqlite", "--replace")
    assert dump() == original


def test_restoring_over_a_damaged_store_says_what_to_do(backed_up):
    for file in home().glob("bhi.sqlite*"):
        file.unlink()
    (home() / "bhi.sqlite").write_bytes(b"x" * 5000)
    assert "move the file aside" in refused("restore", backed_up, "--replace")

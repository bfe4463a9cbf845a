"""A table gives the same figures whether it is imported, named with --file or passed as a data frame."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import monitor
from monitor import frames
from tests.support.product import HEALTHY, as_csv, bhi, board, by_benchmark, home, import_rows

ONE_TRY = [0.30, 0.32, 0.34, 0.36, 0.38, 0.40]
MANY_TRIES = [0.86, 0.88, 0.90, 0.92, 0.94, 0.96]


def table(setting, usual="pass@1"):
    return [
        *(row | {"setting": usual} for row in board("quiz", ONE_TRY)),
        *(row | {"setting": setting} for row in board("quiz", MANY_TRIES)),
    ]


def as_file(rows, name="table.csv"):
    file = home() / name
    file.write_bytes(as_csv(rows))
    return file


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting", ["pass@64", "best of 8", "majority vote", "first 50 items", "with search"]
)
def test_rows_that_do_not_count_in_the_store_do_not_count_in_a_file_or_frame(setting):
    rows = table(setting)
    import_rows(rows)
    results = (
        bhi("rank"),
        bhi("rank", "--file", as_file(rows)),
        frames.rank(pd.DataFrame(rows)).to_dict("records"),
    )
    assert [(found[0]["frontier"], found[0]["progress"]) for found in results] == [(0.40, 0.40)] * 3


def test_attempts_named_in_a_column_heading_do_not_count_in_a_file():
    rows = board("quiz", ONE_TRY) + board("quiz (pass@64)", MANY_TRIES)
    assert list(by_benchmark(bhi("rank", "--file", as_file(rows)))) == ["quiz"]


@pytest.mark.parametrize("command", [("backtest", "--cases"), ("suite", "predict")])
def test_the_other_commands_that_take_a_file_ignore_several_attempts(command):
    plain = [row for name in ("quiz", "sums", "maps") for row in board(name, HEALTHY)][:-1]
    inflated = [row | {"setting": "pass@64", "score": 0.97} for row in plain]
    expected = bhi(*command, "--file", as_file(plain))
    assert expected
    assert bhi(*command, "--file", as_file(plain + inflated)) == expected


@pytest.mark.slow
def test_an_upgrade_that_changes_a_counting_rule_rescores(tmp_path):
    import_rows(table("pass@64"))
    checkout = Path(monitor.__file__).parents[1]
    shutil.copytree(checkout / "monitor", tmp_path / "monitor")
    shutil.copytree(checkout / "alembic", tmp_path / "alembic")
    rules = tmp_path / "monitor/dataset/exclusions.py"
    rules.write_text(rules.read_text().replace('Uncounted.ATTEMPTS: scores["attempts"],', ""))
    command = [sys.executable, "-m", "monitor", "rank", "--format", "csv"]
    upgraded = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    (tmp_path / "rank.csv").write_bytes(upgraded.stdout)
    assert pd.read_csv(tmp_path / "rank.csv")["frontier"].item() == pytest.approx((0.40 + 0.96) / 2)

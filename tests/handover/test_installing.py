"""An installed copy needs nothing from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import product
from tests.support.product import SATURATED, board, serving
from tests.support.servers import require, wait_for

ROOT = Path(__file__).resolve().parents[2]


def uv(*arguments):
    program = require(shutil.which("uv", path=Path(sys.executable).parent), "uv", "./run test")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    require("Failed to fetch" not in done.stderr, "a package index", "connect to one")
    assert done.returncode == 0, done.stderr


def from_wheel(folder):
    uv("build", ROOT, "--out-dir", folder)
    return next(folder.glob("*.whl"))


def from_git(_):
    require((ROOT / ".git").exists() and shutil.which("git"), "a git checkout", "git clone")
    return f"bhi-monitor @ git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_an_installed_copy_collects_serves_and_exports(package, leaderboard, tmp_path, monkeypatch):
    prefix = tmp_path / "environment"
    uv("venv", "--python", sys.executable, prefix)
    uv(
        "pip",
        "install",
        "--python",
        prefix,
        "--constraint",
        ROOT / "requirements.txt",
        package(tmp_path / "dist"),
    )
    bhi = [prefix / "bin" / "bhi"]
    monkeypatch.setattr(product, "BHI", bhi)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    leaderboard.show(board("GPQA Diamond", SATURATED))

    with serving() as running:
        wait_for(lambda: running.answers("/benchmarks/gpqa-diamond"), "the benchmark's page")
        assert "Retire GPQA Diamond: it is saturated" in running.get("/benchmarks/gpqa-diamond").text
        assert all(running.answers(path) for path in ("/", "/docs", "/runbooks/BenchmarkSaturated"))
    for kind in ("dashboards", "rules"):
        subprocess.run([*bhi, "export", kind, kind], check=True, capture_output=True)
    dashboards = [json.loads(file.read_text())["uid"] for file in (tmp_path / "dashboards").rglob("*.json")]
    assert "bhi-overview" in dashboards
    assert any("BenchmarkSaturated" in file.read_text() for file in (tmp_path / "rules").iterdir())
    without_extra = subprocess.run([*bhi, "items", "search", "sums"], capture_output=True, text=True)
    assert (without_extra.returncode, "install" in without_extra.stderr) == (1, True)


@pytest.mark.slow
def test_the_lowest_versions_that_are_declared_work(tmp_path):
    """Runs a sample of the quick tier that reaches each dependency's calls."""
    prefix = tmp_path / "environment"
    uv("venv", "--python", sys.executable, prefix)
    lowest = ("--resolution", "lowest-direct", "--only-binary", ":all:", "--all-extras")
    uv("pip", "install", "--python", prefix, *lowest, "-r", ROOT / "pyproject.toml")
    uv(
        "pip",
        "install",
        "--python",
        prefix,
        "pytest",
        "hypothesis",
        "time-machine",
        "aiosmtpd",
        "pdfminer.six",
    )
    uv("pip", "install", "--python", prefix, "--no-deps", "--editable", ROOT)
    sample = [
        "tests/released/test_golden.py",
        "tests/web/test_api.py::test_a_wrong_parameter_is_named",
        "tests/web/test_uploads.py::test_a_form_takes_several_files_of_any_kind",
        "tests/web/test_sub_path.py::test_the_tokens_apply_under_the_sub_path_as_without_it",
        "tests/operations/test_worker.py::test_a_restart_fetches_nothing_that_is_not_due",
        "tests/alerts/test_delivery.py::test_a_target_that_does_not_answer_has_timed_out",
        "tests/items/test_search.py::test_ids_suites_and_labels_are_not_searched",
        "tests/collectors/test_contract.py::test_it_reads_a_score_in_its_declared_unit",
        "tests/agents/test_tools.py::test_mistakes_are_tool_errors_and_no_file_is_read_or_written",
        "tests/tables/test_text.py",
        "tests/reports/test_pdf.py",
        "tests/reports/test_pictures.py::test_a_picture_that_cannot_be_read_is_refused_with_its_cause",
    ]
    command = [prefix / "bin" / "python", "-m", "pytest", "--quick", "-q", "-p", "no:cacheprovider", *sample]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

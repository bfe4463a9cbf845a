"""`./run` installs the lock file that its command needs, and then runs that command."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("command", "lock"),
    [
        ("rank", "requirements.txt"),
        ("collect", "requirements-pictures.txt"),
        ("items", "requirements-items.txt"),
        ("mcp", "requirements-mcp.txt"),
    ],
)
def test_a_command_installs_its_packages_and_keeps_standard_output_to_itself(command, lock, tmp_path):
    for file in [ROOT / "run", ROOT / "pyproject.toml", *ROOT.glob("requirements*.txt")]:
        shutil.copy(file, tmp_path)
    programs = tmp_path / ".venv/bin"
    programs.mkdir(parents=True)
    for name in ("pip", "python", "uv", "bhi"):
        (programs / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        (programs / name).chmod(0o755)

    path = {"PATH": f"{programs}:{os.environ['PATH']}"}
    done = subprocess.run([tmp_path / "run", command], env=path, capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, f"bhi {command}\n")
    assert f"--require-hashes -r {tmp_path / lock}" in done.stderr

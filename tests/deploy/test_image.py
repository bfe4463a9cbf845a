"""The Dockerfile, without a Docker engine: its text, and its steps replayed in a folder."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.product import HEALTHY, as_csv, board
from tests.support.servers import free_port, require, wait_for

ROOT = Path(__file__).resolve().parents[2]
PREFIX = "/opt/bhi"


def stages():
    """Each stage's instructions, as (keyword, rest)."""
    found = []
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        if line.startswith("FROM"):
            found.append([])
        if line and not line.startswith("#"):
            found[-1].append(tuple(line.split(maxsplit=1)))
    return found


def test_the_linter_has_nothing_to_say():
    linter = require(shutil.which("dockerfile-utils"), "dockerfile-utils", "npm install -g dockerfile-utils")
    done = subprocess.run([linter, "lint", ROOT / "Dockerfile"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_last_stage_takes_only_the_environment_and_does_not_run_as_root():
    build, final = stages()
    assert build[0][1] == f"{final[0][1]} AS build"
    assert [rest for keyword, rest in final if keyword == "COPY"] == [f"--from=build {PREFIX} {PREFIX}"]
    uid = int(dict(final)["USER"].partition(":")[0])
    assert uid > 0
    assert f"--uid {uid} " in dict(final)["RUN"]


def test_packages_come_only_from_the_hashed_lock():
    installs = [rest for keyword, rest in stages()[0] if "pip install" in rest]
    assert [line.partition("--no-cache-dir ")[2] for line in installs] == [
        "--require-hashes -r requirements-pictures.txt",
        "--no-deps .",
    ]


def test_the_build_context_is_exactly_what_is_copied():
    copied = {path for keyword, rest in stages()[0] if keyword == "COPY" for path in rest.split()[:-1]}
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]

    assert all((ROOT / path).exists() for path in copied)
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == copied


def replay_build(source, prefix):
    """uv stands in for pip, with the same arguments, because it is many times quicker."""
    uv = require(
        shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv"), "uv", "./run test"
    )
    for keyword, rest in stages()[0]:
        if keyword == "COPY":
            *paths, target = rest.split()
            for path in paths:
                if (ROOT / path).is_dir():
                    shutil.copytree(
                        ROOT / path, source / target, ignore=shutil.ignore_patterns("__pycache__")
                    )
                else:
                    shutil.copy(ROOT / path, source / target)
        elif keyword == "RUN":
            command = [word for word in shlex.split(rest) if word != "--no-cache-dir"]
            if command == ["python", "-m", "venv", PREFIX]:
                command = [sys.executable, "-m", "venv", "--without-pip", prefix]
            else:
                assert command[0] == f"{PREFIX}/bin/pip"
                command = [uv, "pip", *command[1:], "--python", prefix]
            done = subprocess.run(command, cwd=source, capture_output=True, text=True)
            require("Failed to fetch" not in done.stderr, "a package index", "connect to one")
            assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_the_install_steps_and_the_entry_point_work_in_a_clean_environment(tmp_path):
    source, prefix, data = tmp_path / "src", tmp_path / "opt", tmp_path / "data"
    source.mkdir()
    data.mkdir()
    replay_build(source, prefix)
    shutil.rmtree(source)
    final, port = dict(stages()[1]), free_port()
    environment = {"PATH": str(prefix / "bin"), "BHI_HOME": str(data), "BHI_MIRROR": os.environ["BHI_MIRROR"]}
    inside = {"cwd": data, "env": environment, "stderr": subprocess.STDOUT, "text": True}
    entry, command = json.loads(final["ENTRYPOINT"]), json.loads(final["CMD"])
    check = json.loads(final["HEALTHCHECK"].partition("CMD ")[2].replace(final["EXPOSE"], str(port)))

    def run(command):
        return subprocess.run(command, stdout=subprocess.PIPE, **inside)

    (data / "scores.csv").write_bytes(as_csv(board("Steady", HEALTHY)))
    for arguments in ("import scores.csv", "export rules out", "export dashboards out --history postgresql"):
        done = run([*entry, *arguments.split()])
        assert done.returncode == 0, done.stdout
    assert len(list((data / "out").iterdir())) == 11
    assert run(check).returncode != 0

    # The last --host wins, which keeps the test on loopback.
    serve = [*entry, *command, "--host", "127.0.0.1", "--port", str(port)]
    with (data / "log").open("w") as log, subprocess.Popen(serve, stdout=log, **inside) as service:
        try:
            wait_for(lambda: service.poll() is not None or run(check).returncode == 0, "the health check")
            assert service.poll() is None, (data / "log").read_text()
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
                for path in ("/", "/benchmarks/steady", "/sources", "/runbooks/BenchmarkSaturated"):
                    assert client.get(path).status_code == 200, path
                assert 'bhi_benchmark_frontier_ratio{benchmark="steady"} 0.54' in client.get("/metrics").text
        finally:
            service.terminate()
    assert service.returncode == 0

"""compose.yaml as Compose reads it. No container is started."""

import base64
import hashlib
import hmac
import json
import os
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import yaml

from tests.grafana.installation import run_role_script
from tests.support.product import HEALTHY, board, import_rows
from tests.support.servers import Postgres, program, require

ROOT = Path(__file__).resolve().parents[2]
PASSWORDS = re.findall(r"^(\w+)=$", (ROOT / ".env.example").read_text(), re.MULTILINE)
AWKWARD = 'p@ss:/?#%41 $HOME "\\&'


def compose(env_file):
    tool = require(
        shutil.which("docker-compose"), "Compose", "micromamba install -c conda-forge docker-compose"
    )
    command = [tool, "--env-file", env_file, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    file = tmp_path_factory.mktemp("compose") / "env"
    file.write_text("".join(f"{name}='{name}{AWKWARD}'\n" for name in PASSWORDS))
    done = compose(file)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.replace("$$", "$"))["services"]


def on_host(service, path):
    """The file that a container sees at this path."""
    (mount,) = [one for one in service["volumes"] if Path(path).is_relative_to(one["target"])]
    assert (mount["type"], mount["read_only"]) == ("bind", True)
    return Path(mount["source"]) / Path(path).relative_to(mount["target"])


def flag(service, name):
    return dict(part.split("=") for part in service["command"])[name]


def test_five_services_each_with_a_health_check_a_volume_and_no_port_beyond_loopback(services):
    assert set(services) == {"monitor", "postgres", "prometheus", "alertmanager", "grafana"}
    for name, service in services.items():
        if "build" in service:
            build = service["build"]
            assert "\nHEALTHCHECK " in (Path(build["context"]) / build["dockerfile"]).read_text()
        else:
            assert service["healthcheck"]["test"][0] == "CMD"
            assert re.search(r":v?\d", service["image"])
        assert [one["source"] for one in service["volumes"] if one["type"] == "volume"] == [name]
        assert all(Path(one["source"]).exists() for one in service["volumes"] if one["type"] == "bind")
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(tmp_path, missing):
    file = tmp_path / "env"
    file.write_text("".join(f"{name}={'' if name == missing else 'set'}\n" for name in PASSWORDS))
    done = compose(file)
    assert done.returncode != 0
    assert missing in done.stderr


def test_the_documented_command_writes_the_passwords_and_nothing_else_and_only_once(tmp_path):
    program("openssl", "openssl")
    shutil.copy(ROOT / ".env.example", tmp_path)
    command = re.search(r"^\(umask.*?\.env\)$", (ROOT / "docs/operating.md").read_text(), re.M | re.S)[0]

    codes = [subprocess.run(["sh", "-c", command], cwd=tmp_path).returncode for _ in range(2)]

    written = dict(line.split("=") for line in (tmp_path / ".env").read_text().splitlines())
    assert [code == 0 for code in codes] == [True, False]
    assert list(written) == PASSWORDS
    assert len(set(written.values())) == len(PASSWORDS)
    assert compose(tmp_path / ".env").returncode == 0


def test_every_password_comes_from_the_env_file_unchanged(services):
    given = [
        value
        for service in services.values()
        for name, value in service.get("environment", {}).items()
        if "PASSWORD" in name
    ]
    assert set(given) == {f"{name}{AWKWARD}" for name in PASSWORDS}


def test_the_service_gets_each_optional_value_and_the_key_of_every_source(tmp_path):
    optional = re.findall(r"^# (\w+)=$", (ROOT / ".env.example").read_text(), re.MULTILINE)
    code = "".join(file.read_text() for file in (ROOT / "collectors").rglob("*.py"))
    assert set(optional) > set(re.findall(r'"([A-Z][A-Z_]+_(?:TOKEN|API_KEY))"', code)) > {"GITHUB_TOKEN"}
    (tmp_path / "env").write_text("".join(f"{name}=my-{name}\n" for name in PASSWORDS + optional))
    passed = json.loads(compose(tmp_path / "env").stdout)["services"]["monitor"]["environment"]
    assert [passed[name] for name in optional] == [f"my-{name}" for name in optional]


def test_each_service_finds_its_settings_and_the_others_at_their_addresses(services):
    prometheus, alertmanager, grafana = (services[name] for name in ("prometheus", "alertmanager", "grafana"))
    file = on_host(prometheus, flag(prometheus, "--config.file"))
    settings = yaml.safe_load(file.read_text())
    assert all((file.parent / name).is_file() for name in settings["rule_files"])
    assert on_host(alertmanager, flag(alertmanager, "--config.file")).is_file()

    def provisioned(kind):
        return yaml.safe_load(on_host(grafana, f"/etc/grafana/provisioning/{kind}/bhi.yml").read_text())

    folder = on_host(grafana, provisioned("dashboards")["providers"][0]["options"]["path"])
    assert len(list(folder.glob("*.json"))) == 6
    assert on_host(grafana, grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]).is_file()
    jobs = [*settings["scrape_configs"], *settings["alerting"]["alertmanagers"]]
    addresses = {target for job in jobs for target in job["static_configs"][0]["targets"]}
    addresses |= {one["url"].removeprefix("http://") for one in provisioned("datasources")["datasources"]}
    listening = {
        f"{name}:{port['target']}" for name, one in services.items() for port in one.get("ports", ())
    }
    assert addresses == listening - {"grafana:3000"} | {"postgres:5432"}


def has_password(admin, role, password):
    """The test server trusts every login, so compare with the SCRAM secret that it stored."""
    (secret,) = admin.execute("SELECT rolpassword FROM pg_authid WHERE rolname = %s", [role]).fetchone()
    _, rounds, salt, _, server_key = re.split("[$:]", secret)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), base64.b64decode(salt), int(rounds))
    return hmac.digest(salted, b"Server Key", "sha256") == base64.b64decode(server_key)


def test_the_init_scripts_make_the_roles_that_the_service_and_grafana_log_in_with(services, monkeypatch):
    postgres, monitor, grafana = (services[name] for name in ("postgres", "monitor", "grafana"))
    sources = yaml.safe_load(on_host(grafana, "/etc/grafana/provisioning/datasources/bhi.yml").read_text())
    source = sources["datasources"][1]
    with closing(Postgres()) as server:  # Its own, since these names are fixed.
        host = f"127.0.0.1:{server.port}"
        for script in sorted(on_host(postgres, "/docker-entrypoint-initdb.d").iterdir()):
            run_role_script(f"postgresql://postgres@{host}/postgres", script, **postgres["environment"])
        url = monitor["environment"]["BHI_DATABASE_URL"].replace("@postgres/", f"@{host}/")
        monkeypatch.setenv("BHI_DATABASE_URL", url)
        import_rows(board("Steady", HEALTHY))

        with psycopg.connect(
            f"postgresql://{source['user']}@{host}/{source['jsonData']['database']}"
        ) as reader:
            assert reader.execute("SELECT name FROM bhi_views.benchmarks").fetchall() == [("Steady",)]
        with psycopg.connect(f"postgresql://postgres@{host}/postgres") as admin:
            assert has_password(admin, "bhi", monitor["environment"]["PGPASSWORD"])
            variable = source["secureJsonData"]["password"].removeprefix("$")
            assert has_password(admin, source["user"], grafana["environment"][variable])
            mighty = admin.execute("SELECT rolname FROM pg_roles WHERE rolsuper OR rolcreaterole")
            assert mighty.fetchall() == [("postgres",)]

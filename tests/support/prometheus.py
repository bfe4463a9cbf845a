"""Real Prometheus and Alertmanager on loopback, with the shipped settings sped up."""

import re
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import yaml

from tests.support.servers import free_port, program, wait_for

SHIPPED = Path(__file__).resolve().parents[2] / "prometheus"


def promtool(*arguments, **options):
    return _run(program("promtool", "prometheus"), arguments, options)


def amtool(*arguments):
    return _run(program("amtool", "prometheus-alertmanager"), arguments, {})


def _run(tool, arguments, options):
    """What it printed. It has to succeed."""
    done = subprocess.run([tool, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shipped(name):
    return yaml.safe_load((SHIPPED / name).read_text())


def _content(reply):
    assert reply.is_success, reply.text
    return reply.json()


class Server:
    def __init__(self, client):
        self.client = client
        self.address = client.base_url.netloc.decode()

    def get(self, path, **parameters):
        return _content(self.client.get(path, params=parameters))

    def post(self, path, **parameters):
        return _content(self.client.post(path, data=parameters))

    def query(self, expression):
        """Prometheus's answer to an instant query."""
        return self.get("/api/v1/query", query=expression)["data"]["result"]


@contextmanager
def _started(command, folder, name, settings):
    folder.mkdir(parents=True, exist_ok=True)
    file, log, address = folder / f"{name}.yml", folder / f"{name}.log", f"127.0.0.1:{free_port()}"
    file.write_text(yaml.safe_dump(settings))
    command = [*command, f"--config.file={file}", f"--web.listen-address={address}"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
        httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=60) as client,
    ):

        def is_ready():
            assert process.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                return client.get("/-/ready").is_success
            return False

        try:
            wait_for(is_ready, name)
            yield Server(client)
        finally:
            process.kill()


def prometheus(folder, *ports, alertmanager=None, hurried=False, token=None, every="1s"):
    """Scrapes these loopback ports. Blocks already in `folder / "tsdb"` are served and kept.

    If `hurried`, each minute that the rules wait is a second.
    """
    settings = shipped("prometheus.yml")
    settings["global"] = {"scrape_interval": every, "evaluation_interval": every}
    settings["rule_files"] = [str(SHIPPED / name) for name in settings["rule_files"]]
    if hurried:
        rules = re.sub(r"(for: \d+|\[\d+)m", r"\1s", (SHIPPED / "rules.yml").read_text())
        (folder / "rules.yml").write_text(rules.replace(">= 300\n", ">= 5\n"))
        settings["rule_files"] = ["rules.yml"]
    settings["scrape_configs"][0]["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
    if token:
        settings["scrape_configs"][0]["authorization"] = {"credentials": token}
    receivers = [alertmanager.address] if alertmanager else []
    settings["alerting"]["alertmanagers"][0]["static_configs"] = [{"targets": receivers}]
    storage = [f"--storage.tsdb.path={folder / 'tsdb'}", "--storage.tsdb.retention.time=20y"]
    return _started([program("prometheus", "prometheus"), *storage], folder, "prometheus", settings)


def alertmanager(folder, webhook, wait="1s", **more):
    """Each receiver posts to `webhook`/its name, and has `more` keys."""
    settings = shipped("alertmanager.yml")
    settings["templates"] = [str(SHIPPED / name) for name in settings["templates"]]
    for route in (settings["route"], *settings["route"]["routes"]):
        route.update(group_wait=wait, group_interval="1s")
    for receiver in settings["receivers"]:
        receiver.update(more, webhook_configs=[{"url": f"{webhook}/{receiver['name']}"}])
    command = [program("prometheus-alertmanager", "prometheus-alertmanager"), "--cluster.listen-address="]
    return _started([*command, f"--storage.path={folder / 'alerts'}"], folder, "alertmanager", settings)

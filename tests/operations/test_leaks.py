"""A marked model and a marked secret are planted in a real service, and sought in all that it gives out."""

import json
import re
import sqlite3
import zlib
from contextlib import closing
from datetime import timedelta

import httpx
from fastapi.testclient import TestClient

from monitor import clock
from monitor.surfaces.app import create_app
from tests.operations.watching import only_configured
from tests.runs.training import RISING, checkpoints
from tests.support.product import HEALTHY, as_csv, board, home, run_bhi, serving, write_settings
from tests.support.prometheus import alertmanager, prometheus
from tests.support.servers import wait_for
from tests.web.test_access import bearer, every_path

MODEL, SCORE, SECRET = "zqmarked", 0.9371, "zqsecret0123456789"
READ, WRITE = f"{SECRET}-read", f"{SECRET}-write"
PRIVATE = re.compile(rf"{MODEL}|(?<![\d.:])(0\.9371|93\.71?)(?!\d)", re.IGNORECASE)


def whole(reply):
    return f"{reply.headers.multi_items()} {reply.text}"


def printed(*command):
    result = run_bhi(*command)
    return result.out + result.err


def unpacked(file):
    """A SQLite file's bytes, and the compressed replies in it."""
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as store:
        bodies = [zlib.decompress(body) for (body,) in store.execute("SELECT compressed FROM reply_body")]
    assert bodies
    return b"".join([*bodies, *(one.read_bytes() for one in file.parent.glob(f"{file.name}*"))]).decode(
        "latin-1"
    )


def test_a_private_model_and_a_secret_reach_only_those_who_may_have_them(
    site, service, tmp_path, monkeypatch
):
    address, first = site.url.removeprefix("http://"), clock.today() - timedelta(200)
    site.routes |= dict.fromkeys(("/tickets", "/operations", "/watchdog"), b"")
    site.routes |= dict.fromkeys((f"/anyone/{SECRET}", f"/trusted/{SECRET}"), b"")
    site.routes["/board"] = as_csv(board("quill", HEALTHY, first))
    write_settings(
        f"""{only_configured()}
        [sources.board]
        url = "http://reader:{SECRET}@{address}/board?api_key={SECRET}"
        headers = {{ X-Key = "${{BOARD_KEY}}" }}
        [sources.gone]
        url = "http://{address}/${{BOARD_KEY}}/gone?door=${{BOARD_KEY}}"
        [sources.nightly]
        folder = "{tmp_path / MODEL}"
        [notify.targets.anyone]
        url = "json://{address}/anyone/{SECRET}"
        [notify.targets.trusted]
        url = "json://{address}/trusted/{SECRET}"
        private = true"""
    )
    monkeypatch.delenv("BHI_MIRROR")  # Every source in use is on loopback.
    for name, value in {"BOARD_KEY": SECRET, "BHI_READ_TOKEN": READ, "BHI_TOKEN": WRITE}.items():
        monkeypatch.setenv(name, value)
    own = {"model": f"{MODEL}-7", "benchmark": "quill", "score": SCORE, "released": clock.today()}
    run = checkpoints([*RISING, 0.04], run=f"{MODEL}-run")

    def sent_to(path):
        return " ".join(one.body.decode() for one in list(site.requests) if one.path.startswith(path))

    with (
        serving("serve", "--host", "0.0.0.0") as running,
        alertmanager(tmp_path, site.url) as manager,
        prometheus(tmp_path, running.port, alertmanager=manager, token=READ),
    ):

        def post(rows, query):
            url = f"{running.url}/api/v1/scores?{query}"
            return httpx.post(url, content=as_csv(rows), headers=bearer(WRITE), trust_env=False, timeout=120)

        wait_for(lambda: "Watching 1 benchmark" in sent_to("/anyone"), "the first digest")
        for rows in ([own], run):
            post(rows, "source=lab").raise_for_status()
        for path in ("/anyone", "/trusted", "/tickets"):
            wait_for(lambda: all(one in sent_to(path) for one in ("imminent", "run_regressed")), path)  # noqa: B023
        guess = post([own | {"score": 0.5}], "source=guess&dry_run=true").raise_for_status()
        paths = every_path(TestClient(create_app(service)))
        for_readers = {path: whole(running.get(path, headers=bearer(READ))) for path in paths}
        for_anyone = {path: whole(running.get(path)) for path in paths}
        for_anyone |= {f"{path} writing": whole(running.get(path, headers=bearer(WRITE))) for path in paths}
        for_anyone["receipt"] = whole(guess)
    for_anyone |= {"log": running.log(), "messages": sent_to("/anyone")}
    for_anyone["Alertmanager"] = sent_to(("/tickets", "/operations", "/watchdog"))
    for kind in ("rules", "dashboards"):
        assert run_bhi("export", kind, tmp_path / kind).code == 0
        for_anyone[kind] = " ".join(file.read_text() for file in (tmp_path / kind).iterdir())
    assert run_bhi("backup", tmp_path / "bhi.backup").code == 0
    for_readers |= {"backup": unpacked(tmp_path / "bhi.backup"), "store": unpacked(home() / "bhi.sqlite")}
    for_readers |= {"private messages": sent_to("/trusted"), "history": printed("export", "openmetrics")}
    commands = ("doctor", "sources", "scores", "review", "alerts deliveries", "collect --dry-run")
    for_readers |= {command: printed(*command.split(), "--format", "json") for command in commands}

    # The search can find them: they did reach those who are meant to have them.
    assert SECRET in json.dumps([one.path for one in site.requests if one.path.startswith("/board")])
    meant = ("/api/v1/scores", "/feed.atom", "/metrics", "private messages", "backup", "scores")
    assert all(PRIVATE.search(for_readers[place]) for place in meant)
    assert MODEL not in for_readers["history"]
    assert [place for place, text in for_anyone.items() if PRIVATE.search(text)] == []
    assert [place for place, text in [*for_anyone.items(), *for_readers.items()] if SECRET in text] == []

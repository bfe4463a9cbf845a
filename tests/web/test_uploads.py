import json
import os
import re
from unittest import mock

import httpx
import pytest

from monitor.ingest import uploads
from tests.support.product import (
    HEALTHY,
    SATURATED,
    as_csv,
    bhi,
    board,
    filled_once,
    run_bhi,
    serving,
    web_client,
    write_settings,
)

TOKEN = "a-token-for-writes"
TABLE = as_csv(board("Quill", HEALTHY))


@pytest.fixture
def writer(connect):
    client = connect(token=TOKEN)
    client.headers["Authorization"] = f"Bearer {TOKEN}"
    return client


def test_a_table_is_scored_and_sending_it_again_changes_nothing(writer):
    first = writer.post("/api/v1/scores?source=ci", content=TABLE + b"lumen-13,Quill,high,\n")
    assert first.status_code == 200
    assert [first.json()[key] for key in ("outcome", "added", "rejected", "scored")] == ["ok", 12, 1, True]
    assert writer.get("/api/v1/benchmarks/quill").json()["frontier"] == 0.54
    before = bhi("scores"), writer.get("/api/v1/events").json()

    again = writer.post("/api/v1/scores?source=ci", content=TABLE).json()
    assert (again["outcome"], again["added"], again["corrected"]) == ("unchanged", 0, 0)
    assert (bhi("scores"), writer.get("/api/v1/events").json()) == before


def test_a_form_takes_several_files_of_any_kind(writer):
    harness = {
        "results": {"gsm8k": {"exact_match,strict-match": 0.41, "alias": "gsm8k"}},
        "config": {"model": "hf", "model_args": "pretrained=lab/nova-1"},
        "model_name": "lab/nova-1",
    }
    files = [("file", ("table.csv", TABLE)), ("file", ("results.json", json.dumps(harness)))]
    assert writer.post("/api/v1/scores", files=files).json()["added"] == 13
    assert [row["score"] for row in bhi("scores", "--benchmark", "gsm8k")] == [0.41]


@pytest.mark.slow
def test_replace_withdraws_the_rows_that_were_not_sent(writer):
    writer.post("/api/v1/scores", content=TABLE)
    sent = writer.post("/api/v1/scores?replace=true&scale=percent", content=as_csv(board("Abacus", [0.9])))
    assert sent.json()["removed"] == 12
    assert [row["score"] for row in bhi("scores")] == [0.009]


@pytest.mark.parametrize(
    ("query", "sent", "parameter"),
    [
        ("", {"content": b""}, "body"),
        ("", {"content": b"\x89PNG\0\0"}, "body"),
        ("", {"content": b'{"results": '}, "body"),
        ("", {"files": [("file", ("good.csv", TABLE)), ("file", ("bad.csv", b"<html>"))]}, "body"),
        ("", {"content": TABLE, "headers": {"Content-Type": "multipart/form-data"}}, "body"),
        ("", {"content": TABLE, "headers": {"Content-Type": "multipart/form-data; boundary=x"}}, "body"),
        ("", {"files": {"file": TABLE}, "data": {"source": "ci"}}, "source"),
        ("source=epoch", {"content": TABLE}, "source"),
        ("scale=stars", {"content": TABLE}, "scale"),
        ("seen_at=2999-01-01", {"content": TABLE}, "seen_at"),
        ("wait=9999", {"content": TABLE}, "wait"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_is_named_and_stores_nothing(writer, query, sent, parameter):
    reply = writer.post(f"/api/v1/scores?{query}", **sent)
    assert (reply.status_code, reply.json()["parameter"]) == (422, parameter)
    assert writer.get("/api/v1/scores").json() == []


@pytest.mark.parametrize(
    "sent", [{"content": TABLE}, {"content": iter([TABLE[:90], TABLE[90:]])}, {"files": {"file": TABLE}}]
)
def test_a_body_over_the_limit_is_refused_whether_or_not_it_states_its_length(writer, monkeypatch, sent):
    monkeypatch.setattr(uploads, "MAX_BODY_BYTES", 100)
    assert writer.post("/api/v1/scores", **sent).status_code == 413
    assert writer.get("/api/v1/scores").json() == []


def test_a_job_reads_its_result_right_after_sending_it_to_a_running_service(monkeypatch):
    monkeypatch.setenv("BHI_TOKEN", TOKEN)
    with serving() as service:

        def send(scores, wait):
            return httpx.post(
                f"{service.url}/api/v1/scores?wait={wait}",
                content=as_csv(board("Quill", scores)),
                headers={"Authorization": f"Bearer {TOKEN}"},
                trust_env=False,
                timeout=wait + 60,
            )

        hurried = send(HEALTHY, 0)
        assert (hurried.status_code, hurried.json()["scored"]) == (202, False)
        assert send(SATURATED, 300).status_code == 200
        assert service.get("/api/v1/benchmarks/quill").json()["verdict"] == "saturated"
        assert TOKEN not in service.log()


PERCENTS = as_csv(board("Quill", [40, 50, 60]))


@pytest.fixture
@filled_once
def percents_uploaded():
    with mock.patch.dict(os.environ, BHI_TOKEN=TOKEN), web_client() as client:
        reply = client.post("/api/v1/scores", content=PERCENTS, headers={"Authorization": f"Bearer {TOKEN}"})
    assert reply.status_code == 200


@pytest.mark.parametrize(
    ("body", "options", "advised"),
    [
        (b"who,Quiz\na,0.5\n", {}, "column"),
        (b"model,score\na,0.5\n", {}, "benchmark"),
        (b"model,Quiz\na,1500\n", {}, "scale"),
        (b"model,Quiz\na,0.5\nb,50\n", {}, "scale"),
        (b"model,Quiz\na,0.5\nb,0.6\n", {"model": "c"}, "family"),
        (b"model,Quiz\n\xe9,0.5\n", {"encoding": "utf-8"}, "encoding"),
        (b"model,benchmark,score\na,Quiz,0.5\na,Quiz,0.6\n", {}, "column"),
        (b"model,benchmark,score\nlumen-1,Quill,0.7\n", {}, "scale"),
        (b"model,benchmark,score\nlumen-1,Quill,45\n", {"source": "other"}, "replace"),
        (b"model,benchmark,score\nlumen-1,Quill,45\n", {"seen_at": "2026-01-01"}, "seen_at"),
        (PERCENTS, {"seen_at": "2999-01-01"}, "seen_at"),
    ],
)
def test_an_upload_is_told_of_parameters_where_the_command_is_told_of_flags(
    percents_uploaded, writer, tmp_path, body, options, advised
):
    def flag(name):
        return f"--{name.replace('_', '-')}"

    reply = writer.post("/api/v1/scores", params=options | {"dry_run": True}, content=body).json()
    said = reply.get("detail") or " ".join(reply["notes"])
    assert re.search(f"`{advised}[`=]|^{advised}: ", said)
    assert not re.search("--[a-z]", json.dumps(reply))

    (file := tmp_path / "body.csv").write_bytes(body)
    given = (f"{flag(name)}={value}" for name, value in options.items())
    assert flag(advised) in run_bhi("import", file, "--dry-run", *given).err


@pytest.mark.parametrize(
    ("place", "body", "advice"),
    [
        ("url", b"who,Quiz\na,0.5\n", '`columns.model = "HEADING"` in bhi.toml'),
        ("url", b"model,score\na,0.5\n", "`benchmark` in bhi.toml"),
        ("folder", b"model,Quiz\na,1500\n", '`scale = "unbounded"` in bhi.toml'),
        ("folder", b"model,score\na,0.5\n", "option of `bhi import` (this source has no such key)"),
    ],
)
def test_a_configured_source_is_told_of_its_keys(tmp_path, monkeypatch, place, body, advice):
    (folder := tmp_path / "mirror" / "lab.example").mkdir(parents=True)
    (folder / "scores.csv").write_bytes(body)
    monkeypatch.setenv("BHI_MIRROR", str(folder.parent))
    address = folder if place == "folder" else "https://lab.example/scores.csv"
    write_settings(f"[sources.lab]\n{place} = '{address}'")
    [attempt] = json.loads(run_bhi("collect", "lab", "--format", "json").out)
    said = attempt["error"] or bhi("sources", "--documents")[0]["unread"]
    assert advice in said
    assert "--" not in said

"""Names may be added, but none of those in pinned/ may be lost. Those files are never regenerated."""

import tomllib
from pathlib import Path

from tests.released import names
from tests.released.store import next_morning, unpack
from tests.support.product import bhi, serving, web_client, write_settings

PINNED = Path(__file__).parent / "pinned"


def lost(kind, present):
    return sorted(set((PINNED / f"{kind}.txt").read_text().splitlines()) - set(present))


def test_no_command_or_flag_is_lost():
    assert lost("commands", names.commands()) == []


def test_no_route_or_parameter_is_lost(outputs):
    assert lost("routes", names.routes(outputs["openapi"])) == []


def test_no_json_field_is_lost(outputs):
    assert lost("json_fields", names.json_fields(outputs)) == []


def test_no_metric_is_lost_or_has_other_labels(outputs):
    present = set(names.metrics(outputs["metrics"]))
    assert lost("metrics", present) == []
    labelled = [name.partition("{")[0] for name in present if "{" in name]
    assert len(labelled) == len(set(labelled))


def test_no_documented_python_name_or_argument_is_lost():
    assert lost("python", names.python_names()) == []


def test_every_page_still_answers(tmp_path):
    unpack("0003", "bhi.sqlite", tmp_path)
    addresses = (PINNED / "pages.txt").read_text().split()
    with next_morning("0003", tmp_path), web_client() as client:
        statuses = {address: client.get(address).status_code for address in addresses}
    assert statuses == dict.fromkeys(addresses, 200)


def test_every_setting_is_still_accepted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = (PINNED / "every_setting.toml").read_text()
    write_settings(written)
    assert {source["source"] for source in bhi("sources")} >= tomllib.loads(written)["sources"].keys()
    assert bhi("rank") == []


def test_a_running_service_still_reports_on_itself():
    with serving(until="/healthz") as service:
        assert lost("service_metrics", names.metrics(service.get("/metrics").text)) == []

"""The names that the docs show, in pinned/. Names may be added, but none of those may be lost."""

import tomllib
from pathlib import Path

import pytest

from tests.released import names
from tests.released.outputs import output_of
from tests.support.product import bhi, serving, web_client, write_settings

PINNED = Path(__file__).parent / "pinned"


def pinned(kind):
    return (PINNED / f"{kind}.txt").read_text().splitlines()


def owners(kind):
    """What stands before the colon in each line: a call, a function or a class."""
    return sorted({line.partition(": ")[0] for line in pinned(kind)})


def lost(kind, present):
    return sorted(set(pinned(kind)) - set(present))


def test_no_command_or_flag_is_lost():
    assert lost("commands", names.commands()) == []


def test_no_route_or_parameter_is_lost():
    with web_client() as client:
        assert lost("routes", names.routes(client.get("/openapi.json").json())) == []


@pytest.mark.slow
def test_no_json_field_is_lost(opened):
    with opened("0010"):
        outputs = {call: output_of(call) for call in owners("json_fields")}
    present = (f"{call}: {field}" for call in outputs for field in names.json_fields(outputs[call]))
    assert lost("json_fields", present) == []


def test_no_metric_is_lost_or_has_other_labels(opened):
    with opened("0010"):
        present = set(names.metrics(output_of("/metrics")))
    assert lost("metrics", present) == []
    labelled = [name.partition("{")[0] for name in present if "{" in name]
    assert len(labelled) == len(set(labelled))


def test_no_python_name_or_argument_is_lost():
    assert lost("python", (line for name in owners("python") for line in names.python_names(name))) == []


@pytest.mark.slow
def test_every_page_still_answers(opened):
    with opened("0010"), web_client() as client:
        statuses = {address: client.get(address).status_code for address in pinned("pages")}
    assert statuses == dict.fromkeys(pinned("pages"), 200)


def test_every_setting_is_still_accepted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = (PINNED / "every_setting.toml").read_text()
    write_settings(written)
    assert {source["source"] for source in bhi("sources")} >= tomllib.loads(written)["sources"].keys()
    assert bhi("rank") == []


def test_a_running_service_still_reports_on_itself():
    with serving(until="/healthz") as service:
        assert lost("service_metrics", names.metrics(service.get("/metrics").text)) == []

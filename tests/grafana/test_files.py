"""What can be said of the dashboards and their provisioning without a server."""

import json
import re
from itertools import combinations

import pytest
import yaml

from collectors.registry import available_sources
from grafana.generator.files import generate
from tests.grafana.viewer import DASHBOARDS, FILES, load
from tests.support.prometheus import SHIPPED

each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}-{file.stem}")


@pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")  # Which older Grafanas cannot read.
def test_the_committed_json_is_what_the_generator_writes():
    wanted = generate()
    stale = [
        file.name for file in {*FILES, *wanted} if not file.exists() or file.read_text() != wanted.get(file)
    ]
    assert not stale, "run: python -m grafana.generator"


@each_file
def test_panels_have_their_own_id_and_place_a_description_and_a_unit(file):
    panels = json.loads(file.read_text())["panels"]

    assert len({panel["id"] for panel in panels}) == len({panel["title"] for panel in panels}) == len(panels)
    cells = [
        {(at["x"] + x, at["y"] + y) for x in range(at["w"]) for y in range(at["h"])}
        for at in (panel["gridPos"] for panel in panels)
    ]
    assert not any(first & second for first, second in combinations(cells, 2))
    assert sum(map(len, cells)) == 24 * (1 + max(y for _, y in cells[-1])), "the grid has a hole"
    for panel in panels:
        assert panel["description"]
        assert panel["type"] == "text" or panel["fieldConfig"]["defaults"]["unit"]
        assert panel["type"] != "timeseries" or panel["options"]["legend"]["showLegend"]
        assert panel["type"] != "stat" or panel["options"]["reduceOptions"]["calcs"]


@each_file
def test_each_data_source_variable_has_a_provisioned_source_to_choose(file):
    provisioned = yaml.safe_load((DASHBOARDS.parent / "provisioning/datasources/bhi.yml").read_text())
    variables = json.loads(file.read_text())["templating"]["list"]

    wanted = {variable["query"] for variable in variables if variable["type"] == "datasource"}
    assert wanted <= {source["type"] for source in provisioned["datasources"]}
    assert len(wanted) == {"postgresql": 2, "prometheus": 1}[file.parent.name]


@each_file
def test_links_keep_the_chosen_data_sources_and_encode_nothing_twice(file):
    board = json.loads(text := file.read_text())
    sources = [one for one in board["templating"]["list"] if one["type"] == "datasource"]

    assert all(one["current"] == {"text": "default", "value": "default"} for one in sources)
    assert all(link["includeVars"] for link in board["links"] if link["type"] == "dashboards")
    for url in re.findall(r'"url": "(.*)"', text):
        kept = re.findall(r"\$\{(\w+):queryparam\}", url)
        assert kept == ([one["name"] for one in sources] if url.startswith("/d/") else [])
        assert not url.startswith("$") or url.endswith(":raw}")


@pytest.mark.parametrize("history", ["postgresql", "prometheus"])
def test_links_from_dashboards_and_alerts_lead_to_a_dashboard_and_its_variable(history):
    files = [SHIPPED / "rules.yml", *(DASHBOARDS / history).iterdir()]
    links = {link for file in files for link in re.findall(r"/d/bhi-(\w+)(?:\?var-(\w+))?", file.read_text())}

    assert ("benchmark", "benchmark") in links
    for name, variable in links:
        board = load(history, name)
        assert board["uid"] == f"bhi-{name}"
        assert variable in ["", *(one["name"] for one in board["templating"]["list"])]


@each_file
def test_a_link_cannot_set_a_filter_that_nobody_sees(file):
    variables = json.loads(file.read_text())["templating"]["list"]
    assert all(one["skipUrlSync"] for one in variables if one.get("hide"))


@pytest.mark.parametrize("name", ["overview", "benchmark", "compare"])
def test_without_postgresql_only_the_per_score_panels_go(name):
    full, plain = (load(history, name)["panels"] for history in ("postgresql", "prometheus"))
    renamed = {"Best score over time": "Each model's score, and the best"}

    missing = {one["title"] for one in full} - {renamed.get(one["title"], one["title"]) for one in plain}
    assert missing <= {"Scores behind each move"}
    for panels in (full, plain):
        credit = panels[-1]["options"]["content"]
        assert all(one.credit in credit and one.licence in credit for one in available_sources().values())

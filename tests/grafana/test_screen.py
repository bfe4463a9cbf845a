"""The drawing finds each kind of fault that it is there to find."""

import pytest
from playwright.sync_api import Error

from tests.grafana.screen import screen

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def faults():
    def of_table(names=("Score",), values=(1,), theme="dark", transformations=(), **defaults):
        fields = [{"name": name, "type": "number", "values": values} for name in names]
        panel = {
            "id": 1,
            "title": "Table",
            "type": "table",
            "gridPos": {"x": 0, "y": 0, "w": 12, "h": 6},
            "datasource": {"type": "sql"},
            "options": {"showHeader": True},
            "fieldConfig": {"defaults": defaults, "overrides": []},
            "transformations": transformations,
            "replies": [{"fields": fields}],
        }
        return opened.draw([panel], theme)[0]["faults"]

    with screen() as opened:
        yield of_table


def coloured(name):
    return {"custom": {"cellOptions": {"type": "color-text"}}, "color": {"mode": "fixed", "fixedColor": name}}


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ({}, None),
        ({"values": [], "noValue": "Nothing has changed."}, None),
        ({"values": []}, "is empty and does not say why"),
        ({"values": [], "noValue": "–"}, "is empty and does not say why"),
        ({"names": ["Value #A"]}, "has the raw heading Value #A"),
        ({"names": ["Unsaturated in 90 days"], "custom": {"width": 90}}, "cuts Unsaturated in 90 days"),
        ({"names": list("ABCDEFG")}, "scrolls sideways"),
        (coloured("dark-red"), "is too faint in 1"),
        (coloured("yellow"), None),
        (coloured("yellow") | {"theme": "light"}, "is too faint in 1"),
    ],
)
def test_a_faulty_panel_is_reported(faults, table, fault):
    assert faults(**table)[:1] == ([fault] if fault else [])


def test_a_panel_that_errors_fails(faults):
    with pytest.raises(Error, match="mrege"):
        faults(transformations=[{"id": "mrege", "options": {}}])

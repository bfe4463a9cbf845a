"""No route or page reads this machine's files, or takes what only a command may."""

from importlib import import_module

import pytest

from monitor.surfaces.question import questions_of
from tests.support.product import web_client

FEATURES = ("items", "rising", "suites", "training", "validity")


def test_routes_refuse_paths_and_whatever_only_a_command_takes():
    refused = set()
    with web_client() as client:
        for question in questions_of(*FEATURES):
            for route in question.routes:
                for one in question.request.parameters():
                    if one.in_command.only or one.schema.get("format") == "path":
                        reply = client.get(f"/api/v1{route}", params={one.name: "true"})
                        assert (reply.status_code, "no such parameter" in reply.text) == (422, True)
                        refused.add(one.name)
    assert refused >= {"file", "shorter", "save", "timeout", "evaluate"}


@pytest.mark.slow
def test_a_file_named_in_an_address_is_neither_read_nor_written(write, tmp_path):
    lines = [f"secret-{n},model-{m},{int(m > n)}" for n in range(8) for m in range(8)]
    results = str(write("results.csv", "\n".join(["item_id,model,correct", *lines])))
    scores = str(write("scores.csv", "model,secret-a,secret-b\nm1,0.1,0.2\nm2,0.3,0.4"))
    asked = {"results": results, "benchmark": results, "file": scores, "shorter": str(tmp_path / "ids.txt")}
    pages = [
        route.path for name in FEATURES for route in import_module(f"monitor.{name}.pages").router.routes
    ]
    with web_client() as client:
        for route in ("audit", "leaders"):
            assert client.get(f"/api/v1/items/{route}", params={"results": results}).status_code == 404
        for page in pages:
            for name, file in asked.items():
                assert "secret" not in client.get(page, params={name: file}).text
        assert client.get("/suites", params={"file": scores}).status_code == 422
    assert not (tmp_path / "ids.txt").exists()

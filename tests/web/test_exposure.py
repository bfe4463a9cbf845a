"""A service that listens beyond loopback, and the user's own scores."""

import subprocess

import httpx
import pytest

from tests.support.product import (
    BHI,
    HEALTHY,
    as_csv,
    bhi,
    board,
    home,
    import_rows,
    run_bhi,
    serving,
    write_settings,
)
from tests.support.servers import wait_for
from tests.web.test_access import bearer, every_path

OWN = board("quiz", HEALTHY, model="orion")
WIDELY = ("serve", "--host", "0.0.0.0")


@pytest.fixture
def exposed(connect):
    """The application as `bhi serve --host 0.0.0.0` makes it."""

    def start(**variables):
        client = connect(**variables)
        client.app.state.service.listens_beyond_loopback = True
        return client

    return start


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["BHI_OPEN", "BHI_READ_TOKEN"])
def test_it_starts_with_own_scores_only_with_a_read_token_or_when_told_to(variable, leaderboard, monkeypatch):
    import_rows(OWN)
    monkeypatch.setenv("BHI_OPEN", "0")
    refused = subprocess.run([*BHI, *WIDELY, "--port", "0"], capture_output=True, text=True, timeout=120)
    assert refused.returncode == 1
    assert all(remedy in refused.stderr for remedy in ("BHI_READ_TOKEN", "BHI_OPEN"))
    monkeypatch.setenv(variable, "1")
    with serving(*WIDELY) as running:
        assert "orion-12" in running.get("/api/v1/scores", headers=bearer("1")).text


@pytest.mark.slow
def test_a_running_one_takes_own_scores_by_no_way_and_public_ones_as_before(
    leaderboard, either_database, monkeypatch
):
    folder, file = home() / "nightly", home() / "nightly" / "own.csv"
    folder.mkdir()
    file.write_bytes(as_csv(OWN))
    per_question = home() / "questions.csv"
    per_question.write_text("model,item_id,score\norion-1,q1,1\norion-1,q2,0\n")
    write_settings(f'[sources.nightly]\nfolder = "{folder}"\n')
    monkeypatch.setenv("BHI_TOKEN", "write")
    import_rows(board("quiz", HEALTHY), "--public")

    with serving(*WIDELY) as running:

        def post(query=""):
            address = f"{running.url}/api/v1/scores?wait=0{query}"
            rows = board("riddle", HEALTHY) if query else OWN
            return httpx.post(address, content=as_csv(rows), headers=bearer("write"), trust_env=False)

        refused = post()
        assert (refused.status_code, "BHI_OPEN" in refused.json()["detail"]) == (403, True)
        assert post("&public=true").is_success
        wait_for(lambda: run_bhi("import", file, "--dry-run").code == 1, "the note for commands")
        for command in (
            ["import", file],
            ["sources", "--own", "public"],
            ["collect", "nightly"],
            ["items", "index", per_question, "--no-embed"],
        ):
            result = run_bhi(*command)
            assert (result.code, "BHI_OPEN" in result.out + result.err) == (1, True), command
        scores = running.get("/api/v1/scores")
        assert (scores.status_code, "lumen-12" in scores.text, "orion" in scores.text) == (200, True, False)
    assert bhi("import", file)[0]["added"] == len(OWN)


@pytest.mark.essential
def test_own_scores_that_reach_its_store_all_the_same_close_every_route(exposed):
    import_rows(board("quiz", HEALTHY), "--public")
    client = exposed()
    assert client.get("/api/v1/scores").status_code == 200
    import_rows(OWN)  # As a restore or another replica would.
    for path in every_path(client):
        assert client.get(path).status_code == (200 if path == "/healthz" else 403), path


@pytest.mark.slow
def test_withdrawn_own_scores_still_count_since_history_shows_them(exposed):
    import_rows(OWN, "--source", "lab")
    import_rows(board("quiz", HEALTHY), "--source", "lab", "--replace")
    assert exposed().get("/").status_code == 403
    bhi("sources", "--public", "lab")
    assert exposed().get("/").status_code == 200


def test_open_is_also_a_key_of_the_file_beside_that_of_a_cohort(exposed):
    write_settings("open = true\n[cohorts.weights]\nopen = true\n")
    import_rows(OWN)
    assert exposed().get("/api/v1/scores").status_code == 200
    write_settings("[cohorts.weights]\nopen = true\n")
    assert exposed().get("/api/v1/scores").status_code == 403


def test_a_source_counts_as_own_as_soon_as_its_settings_say_so(exposed, leaderboard):
    leaderboard.show(OWN)
    bhi("collect", "board")
    assert exposed().get("/").status_code == 200
    write_settings(leaderboard.settings().replace("independent", "own"))
    assert exposed().get("/").status_code == 403

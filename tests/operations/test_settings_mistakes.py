"""No mistake in a setting's name or place passes in silence, least of all one in a token's."""

import json
from unittest import mock

import pytest

from tests.operations.watching import dump
from tests.support.product import (
    HEALTHY,
    bhi,
    board,
    home,
    run_bhi,
    start_with_rows,
    write_settings,
)

MINE = '[sources.mine]\nurl = "https://mine.example/scores.csv"\n'


def findings(check):
    return [one for one in json.loads(run_bhi("doctor", "--format", "json").out) if one["check"] == check]


@pytest.mark.parametrize(
    "table",
    [
        *(
            "sources",
            "sources.epoch",
            "sources.mine.headers",
            "method",
            "watch.thresholds",
            "notify.targets.a",
        ),
        *("aliases.models", "aliases.benchmarks", "benchmarks.quiz", "models.ours", "items"),
    ],
)
def test_a_read_token_in_any_table_is_refused_and_its_place_is_named(table):
    write_settings(f'{MINE if "mine" in table else ""}[{table}]\nread_token = "hunter2"\n')
    result = run_bhi("rank")
    assert (result.code, "hunter2" in result.err) == (1, False)
    assert f"{table}.read_token: no such setting; it belongs at the top of the file" in result.err


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("[sources.epoch]\ntoken = 'x'", "token: epoch has no such option; it belongs at the top"),
        ("[sources.epoch]\nreadtoken = 'x'", "read_token belongs at the top"),
        ("[sources.epoch]\nevery_hour = 1", "every_hours belongs under [sources.NAME]"),
        ("[sources.epoch]\nlabs = ['x']", "an option of github-reports, model-cards"),
        ("[sources.livebench]\nrelease = ['x']", "Its keys are enabled, every_hours, cron, releases"),
        ("[method]\nsaturated = 0.9", "method.saturated: no such setting; it belongs under [thresholds]"),
        ("_env_file = false", "_env_file: no such setting"),
        ("retry_seconds = 5", "it belongs under [notify]"),
    ],
)
def test_an_unknown_key_is_named_with_its_place(settings, advice):
    write_settings(settings)
    result = run_bhi("sources")
    assert (result.code, advice in result.err) == (1, True), result.err


def test_keys_that_only_look_misplaced_are_taken():
    tokens = "headers.token = 'x'\n[sources.huggingface]\ntoken = 'x'\n"
    write_settings(f"{MINE}{tokens}[aliases.benchmarks]\nmirror = 'quiz'")
    assert "mine" in [one["source"] for one in bhi("sources")]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, "BHI_READ_TOKEN") for name in ("BHI_READTOKEN", "BHI_READ__TOKEN", "BHI_TOKEN_READ")),
        *((name, "BHI_READ_TOKEN") for name in ("BHI_RAED_TOKN", "bhi_read-token", "BHI_READ_TOKEN_FILE")),
        *((name, "BHI_TOKEN") for name in ("BHI_TOKENS", "BHI_TOEKN", "BHI_WRITE_TOKEN")),
    ],
)
def test_a_near_miss_of_a_token_stops_serve(monkeypatch, name, meant):
    monkeypatch.setenv(name, "hunter2")
    with mock.patch("monitor.ops.serve.start_logging"), mock.patch("monitor.ops.serve.run") as run:
        result = run_bhi("serve", "--port", 0)
    assert (result.code, run.called, "hunter2" in result.err) == (1, False, False)
    assert f"{name} is no setting. Did you mean {meant}?" in result.err


def test_another_unknown_variable_only_warns_and_one_that_the_file_names_does_not(monkeypatch, caplog):
    write_settings(MINE + 'headers.Authorization = "Bearer ${BHI_MINE_READ_TOKEN}"')
    for name in ("BHI_MIROR", "BHI_COLOUR", "BHI_MINE_READ_TOKEN", "BHI_METHOD__GAP"):
        monkeypatch.setenv(name, "0.1")
    result = run_bhi("sources")
    assert result.code == 0
    assert [line for line in result.err.splitlines() if "BHI_" in line] == [
        "Warning: BHI_COLOUR is no setting, and is ignored. Unset it, or name it otherwise.",
        "Warning: BHI_MIROR is no setting, and is ignored. Did you mean BHI_MIRROR?",
    ]
    with mock.patch("monitor.ops.serve.start_logging"), mock.patch("monitor.ops.serve.run"):
        assert run_bhi("serve", "--port", 0).code == 0
    assert "BHI_COLOUR is no setting" in caplog.text


def test_doctor_says_who_can_read_and_write(monkeypatch):
    assert findings("access")[0]["found"] == (
        "Anyone who can connect can read every score, since BHI_READ_TOKEN is not set. "
        "Nobody can write over HTTP, since BHI_TOKEN is not set."
    )
    monkeypatch.setenv("BHI_TOKEN", "a")
    write_settings('read_token = "b"')
    assert findings("access")[0]["found"] == "Reading needs BHI_READ_TOKEN. Writing needs BHI_TOKEN."


@pytest.mark.parametrize("mistake", ["[oops", "[thresholds]\nsaturated = 7", "tokne = 'x'"])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_backup_is_made_while_the_settings_are_broken(tmp_path, mistake, elsewhere):
    line = f'database_url = "sqlite:///{tmp_path}/other.sqlite"  # Ours.\n' if elsewhere else ""
    write_settings(line)
    start_with_rows(board("quiz", HEALTHY))
    scores = dump()["observation"]
    write_settings(line + mistake)
    result = run_bhi("backup", tmp_path / "backup")
    assert (result.code, "Warning" in result.err) == (0, True)
    assert dump(f"sqlite:///{tmp_path}/backup", ["observation"]) == {"observation": scores}


@pytest.mark.parametrize("line", ['database_url = "postgresql://db/bhi', 'databse = "postgresql://db/bhi"'])
def test_a_backup_does_not_guess_the_database(tmp_path, line):
    start_with_rows(board("quiz", HEALTHY))
    assert (home() / "bhi.sqlite").exists()
    write_settings(line)
    result = run_bhi("backup", tmp_path / "backup")
    assert (result.code, "BHI_DATABASE_URL" in result.err, (tmp_path / "backup").exists()) == (1, True, False)

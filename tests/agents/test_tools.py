"""`bhi mcp` gives an agent the commands' answers, briefly, and changes nothing."""

import json
import os
import subprocess
import sys
from datetime import timedelta

import pytest

from monitor import clock
from monitor.surfaces.tools import answer_text, tools
from monitor.wording import NO_SCORES
from tests.support.agent import agent, recent
from tests.support.product import (
    BHI,
    HEALTHY,
    SATURATED,
    bhi,
    home,
    import_rows,
    run_bhi,
    write_settings,
)
from tests.support.servers import wait_for

ROWS = [*recent("SimpleQA", HEALTHY), *recent("GSM8K", SATURATED)]


def program_with(patch):
    """The command, after some lines of Python."""
    return [sys.executable, "-c", f"{patch}\nfrom monitor.surfaces.cli import main\nmain()"]


def words_of(text):
    return text.replace("|", " ").replace("─", " ").split()


@pytest.mark.slow
def test_a_tool_says_what_its_command_says(leaderboard):
    write_settings(
        leaderboard.settings('licence = "CC0"\ncredit = "The Board"')
        + '[cohorts.few]\ndefault = true\nmodels = ["lumen-1", "lumen-2", "lumen-3", "lumen-4", "lumen-5"]'
    )
    leaderboard.show(ROWS)
    bhi("collect", "board")
    asked = [
        ("rank", {"cohort": "field"}, ["--cohort", "field"]),
        ("show", {"benchmark": "GSM8K"}, ["GSM8K"]),
        ("scores", {"benchmark": "GSM8K"}, ["--benchmark", "GSM8K"]),
        ("history", {"benchmark": ["GSM8K"]}, ["GSM8K"]),
    ]
    with agent() as one:
        for name, arguments, options in asked:
            printed = run_bhi(name, *options)
            assert sorted(words_of(one.ask(name, **arguments))) == sorted(words_of(printed.out + printed.err))
            data = one.ask(name, **arguments, format="json", limit=1000).partition("\n")[0]
            assert json.loads(data) == bhi(name, *options)
        assert one.ask("rank").endswith("Data: The Board (CC0).")


@pytest.mark.slow
def test_every_tool_is_described_and_marked_read_only_and_none_is_a_write():
    with agent("--share-own") as one:
        offered = one.tools
    assert {"rank", "show", "plan", "suite_replace", "events", "items_search"} <= offered.keys()
    assert offered.keys().isdisjoint(
        {"collect", "import", "refresh", "backup", "alerts_test", "review_accept"}
    )
    assert offered["show"].input_schema["required"] == ["benchmark"]
    for tool in offered.values():
        assert (bool(tool.description), tool.annotations.read_only_hint) == (True, True)
        assert all(one["description"] for one in tool.input_schema["properties"].values()), tool.name


@pytest.mark.essential
def test_mistakes_are_tool_errors_and_no_file_is_read_or_written(tmp_path):
    import_rows(ROWS, "--public")
    results, written = tmp_path / "gsm8k.csv", tmp_path / "ids.txt"
    results.write_text("item_id,model,correct\nq1,a,1\nq1,b,0\n")
    with agent("--share-own") as one:
        assert "Did you mean gsm8k?" in one.refusal("show", benchmark="gsm9k")
        assert one.refusal("show") == "benchmark: it is required."
        assert one.refusal("rank", limit=0).startswith("limit: ")
        assert one.refusal("rank", as_of="soon").startswith("as_of: ")
        assert "The tools are " in one.refusal("collect")
        assert "No file or saved results" in one.refusal("items_audit", results=[str(results)])
        for tool, name, value in (
            ("rank", "domian", "math"),
            ("rank", "file", str(home() / "scores.csv")),
            ("suite_select", "save", True),
            ("sources", "own", "import"),
            ("items_audit", "shorter", str(written)),
        ):
            assert one.refusal(tool, **{name: value}) == f"{name}: there is no such parameter."
    assert not written.exists()


@pytest.mark.parametrize("output", ["table", "csv", "json"])
def test_a_long_list_says_what_is_left_out_and_how_to_get_it(service, output):
    import_rows(ROWS, "--public")

    def ask(**arguments):
        return answer_text(service, tools(share_own=False)["scores"], {"format": output, **arguments})

    assert "4 of 24 rows are left out: `offset=20` gives the next, and `limit=24` gives all." in ask()
    each = ask(limit=1).count("lumen-")
    counts = [text.count("lumen-") / each for text in (ask(), ask(offset=20), ask(limit=24), ask(offset=99))]
    assert counts == [20, 4, 24, 0]
    assert "left out" not in ask(limit=24)


@pytest.mark.slow
def test_an_empty_store_says_how_to_fill_it_and_later_scores_settings_and_days_are_seen(tmp_path):
    days = tmp_path / "days"
    days.write_text("0")
    later = (
        "import datetime, pathlib\nfrom monitor import clock\nreal = clock.now\n"
        f"clock.now = lambda: real() + datetime.timedelta(int(pathlib.Path({str(days)!r}).read_text()))"
    )
    with agent(program=program_with(later)) as one:
        assert all(one.call(name)[0].count(NO_SCORES) == 1 for name in one.tools)
        import_rows(recent("SimpleQA", HEALTHY), "--public")
        assert "simpleqa" in one.ask("rank")
        import_rows(recent("SimpleQA", [0.3], "mine"), "--source", "mine")  # From here on, a copy answers.
        assert "gsm8k" not in one.ask("rank")
        import_rows(ROWS, "--public")
        assert one.ask("show", benchmark="gsm8k").startswith("Retire")
        write_settings('[benchmarks.gsm8k]\nname = "Sums"')
        assert one.ask("show", benchmark="gsm8k").startswith("Retire Sums")
        days.write_text("3")
        recorded = one.ask("history", benchmark=["gsm8k"], basis="recorded", every="day")
        assert str(clock.today() + timedelta(3)) in recorded


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:ping is removed")
def test_a_slow_question_that_prints_blocks_no_ping_and_breaks_no_message(tmp_path):
    started, done = tmp_path / "started", tmp_path / "done"
    slow = (
        "import os, time\nfrom monitor.surfaces import tools\n"
        f"def slow(*_):\n print('noise', end='', flush=True)\n open({str(started)!r}, 'w')\n"
        f" while not os.path.exists({str(done)!r}): time.sleep(0.05)\n return 'at last'\n"
        "tools.answer_text = slow"
    )
    with agent(mode="legacy", program=program_with(slow)) as one:
        waiting = one.portal.start_task_soon(one.client.call_tool, "rank", {})
        try:
            wait_for(started.exists, "the question")
            one.portal.start_task_soon(one.client.send_ping).result(30)
        finally:
            done.touch()
        assert waiting.result(30).content[0].text.startswith("at last")


@pytest.mark.slow
@pytest.mark.parametrize("end", [lambda process: process.stdin.close(), subprocess.Popen.terminate])
def test_it_ends_with_its_client_and_leaves_no_file(end, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*BHI, "mcp"], env=os.environ | {"TMPDIR": str(scratch)}, **pipes) as process:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=process.stdin, flush=True)
        assert (json.loads(process.stdout.readline())["id"], len(list(scratch.iterdir()))) == (1, 1)
        end(process)
        assert (process.wait(30), process.stdout.read(), list(scratch.iterdir())) == (0, "", [])


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    ran = run_bhi("mcp")
    assert (ran.code, ran.out, "pip install '.[mcp]'" in ran.err) == (1, "", True)


def test_default_answers_are_short_on_real_data(mirror_home):
    needed = {"benchmark": "GPQA Diamond", "model": "gpt-5"}
    with agent() as one:
        for name, tool in one.tools.items():
            text, failed = one.call(name, **{key: needed[key] for key in tool.input_schema["required"]})
            assert len(text) < 12_000, name
            assert not failed or name == "suite_predict", text
        assert sum(len(tool.model_dump_json(exclude_none=True)) for tool in one.tools.values()) < 40_000

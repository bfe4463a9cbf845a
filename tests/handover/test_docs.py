"""The manual's commands, settings and links work as written."""

import json
import re
import shlex
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from monitor import clock
from monitor.scoring.method import Method
from monitor.settings import load_settings
from tests.items.conftest import embedder  # noqa: F401  (a fixture)
from tests.support.product import HEALTHY, SATURATED, as_csv, bhi, board, home, run_bhi, write_settings

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted(str(page.relative_to(ROOT)) for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# These need files and settings of their own. The training guide has its own test file.
ITEMS, TRAINING = "docs/items.md", "docs/training.md"
# They never end. Here they only have to exist, and their own tests run them.
ENDLESS = ([], ["serve"], ["demo"], ["mcp"])

SOURCE = '[sources.board]\nurl = "https://board.example/scores.csv"\nscale = "fraction"\n'
BENCHMARKS = {
    "Humanity's Last Exam": HEALTHY,
    "SimpleQA": HEALTHY,
    "GPQA Diamond": [score + 0.2 for score in HEALTHY],
    "MMLU-Pro": [score + 0.1 for score in HEALTHY],
    "SWE-bench Verified": HEALTHY,
    "SWE-bench Pro": [score / 2 for score in HEALTHY],
    "AIME 2024": SATURATED,
    "GSM8K": SATURATED,
}
MODEL_CARD = "| Model | MMLU | GSM8K |\n|-|-|-|\n| Vega-9B | 80.5 | 50.5 |\n"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    # A day to plan or mute until has to lie ahead, however old the manual is.
    lines = [re.sub(r"--until \S+", f"--until {clock.today() + timedelta(180)}", line) for line in lines]
    return [line for line in lines if re.match(r"(bhi|\./run(?! test)|export BHI_DATABASE_URL)\b", line)]


def run(line):
    """What the line prints, with its wildcards expanded as a shell would. It has to succeed."""
    words = shlex.split(line.partition(" > ")[0].replace("SOURCE", "board"), comments=True)[1:]
    arguments = [each for word in words for each in (sorted(Path().glob(word)) if "*" in word else [word])]
    result = run_bhi(*arguments, *["--help"] * (arguments[:1] in ENDLESS))
    assert result.code == 0, f"{line}\n{result.out}\n{result.err}"
    return result.out


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """A mirror with invented scores on the benchmarks that the manual names, and a home that scored it."""
    folder = tmp_path_factory.mktemp("manual")
    rows = [
        row | {"params": 3, "open_weights": True}
        for name, scores in BENCHMARKS.items()
        for row in board(name, scores)
    ]
    write(folder / "mirror/board.example/scores.csv", as_csv(rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BHI_HOME", str(folder / "home"))
        patch.setenv("BHI_MIRROR", str(folder / "mirror"))
        write_settings(
            SOURCE + "".join(f"[models.{name}]\nbase = true\n" for name in {r["model"] for r in rows})
        )
        bhi("collect", "board")
    return folder


@pytest.fixture
def workplace(collected, tmp_path, monkeypatch):
    """The test's own copy of that home, and a folder with the files that the manual names."""
    shutil.copytree(collected / "home", home(), dirs_exist_ok=True)
    monkeypatch.setenv("BHI_MIRROR", str(collected / "mirror"))
    write(tmp_path / "results.csv", as_csv(board("Support QA", HEALTHY)))
    write(tmp_path / "model-card.md", MODEL_CARD)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page) and page not in (ITEMS, TRAINING)])
def test_commands_run_in_the_order_given(page, request, monkeypatch):
    for line in commands(page):
        if line.startswith("export"):
            monkeypatch.setenv("BHI_DATABASE_URL", request.getfixturevalue("postgres").new_database())
        else:
            run(line)


def write_harness_logs(folder):
    """Eight models on 40 questions. All of them answer four with the same option, which is not the key."""
    stamp = "2026-12-04T02-00-00.000000"
    for place, model in enumerate(["ONE_MODEL", *(f"lumen-{number}" for number in range(7))]):
        samples = []
        for number in range(40):
            chosen = 2 if number in (5, 12, 20, 31) else 0 if place >= number % 6 else 1 + place % 3
            samples.append(
                {
                    "doc_id": number,
                    "doc": {"question": f"Which virus causes disease {number}?"},
                    "filtered_resps": [[-1 if option == chosen else -5, False] for option in range(4)],
                    "filter": "none",
                    "acc": float(chosen == 0),
                }
            )
        totals = {
            "results": {"mmlu_virology": {"acc,none": sum(each["acc"] for each in samples) / len(samples)}},
            "config": {"model_args": f"pretrained={model}"},
        }
        write(folder / model / f"results_{stamp}.json", json.dumps(totals))
        write(folder / model / f"samples_mmlu_virology_{stamp}.jsonl", json_lines(samples))


def test_the_audit_leads_from_harness_logs_to_an_accepted_ceiling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_harness_logs(tmp_path / "logs")
    auditing, _ = blocks(ITEMS, "sh")

    suspects, *_ = map(run, auditing.splitlines())

    assert set(re.findall(r"mmlu_virology/(\d+)", suspects)) == {"5", "12", "20", "31"}
    flags = {row["item_id"]: row["flags"] for row in bhi("items", "audit", "mmlu")}
    assert "confirmed" in flags["mmlu_virology/12"]
    assert "dismissed" in flags["mmlu_virology/31"]
    assert any("94.5" in decision["summary"] for decision in bhi("review", "--decided"))


@pytest.mark.slow
@pytest.mark.usefixtures("embedder")
def test_item_search_finds_what_the_manual_asks_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BHI_MIRROR", str(tmp_path))
    tasks = [
        "Write a Python function that fixes the off-by-one error in a loop.",
        "Write a Python function to parse a date from a string.",
        *(f"Write a Python function to {verb} a list." for verb in ("sort", "reverse", "sum", "shuffle")),
    ]
    write(
        tmp_path / "raw.githubusercontent.com/google-research/google-research/master/mbpp/mbpp.jsonl",
        json_lines({"task_id": number, "text": text} for number, text in enumerate(tasks)),
    )
    items = [
        {
            "item_id": f"case-{number}",
            "label": "law",
            "text": f"Is a contract void if clause {number} is breached?",
        }
        for number in range(60)
    ]
    write(tmp_path / "my-items.jsonl", json_lines(items))
    results = [
        {"item_id": item["item_id"], "model": f"lumen-{place}", "correct": int(place > number % 6)}
        for number, item in enumerate(items)
        for place in range(6)
    ]
    write(tmp_path / "my-results.csv", as_csv(results))
    _, searching = blocks(ITEMS, "sh")

    _, hits, facets, agreement = [json.loads(run(f"{line} --format json")) for line in searching.splitlines()]

    assert hits[0]["text"] == tasks[1]
    assert {facet["facet"]: facet["items"] for facet in facets} == {"Python": 1, "Go": 0, "COBOL": 0}
    assert (agreement["models"], agreement["differs"]) == (6, False)


@pytest.mark.usefixtures("workplace")
def test_the_python_example_runs():
    [example], names = blocks("docs/api.md", "python"), {}
    exec(example, names)
    assert (len(names["ranked"]), len(names["forecasts"])) == (1, 4)
    assert names["past"]["bhi"].notna().sum() > 12
    assert set(names["coding"]["benchmark"]) == {"swe-bench-verified", "swe-bench-pro"}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")])
def test_settings_are_accepted(page):
    for block in blocks(page, "toml"):
        if not block.startswith("[project"):
            write_settings(block)
            result = run_bhi("sources")
            assert result.code == 0, f"{block}\n{result.err}"


def test_the_documented_defaults_are_the_defaults():
    write_settings(blocks("docs/method.md", "toml")[0])
    assert load_settings().scoring_method() == Method()


def test_links_lead_to_pages_and_headings_that_exist():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:|/)([^)\s]+)\)", (ROOT / page).read_text())
    ]
    assert links
    for page, link in links:
        file, _, heading = link.partition("#")
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), f"{page}: {link}"
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], (
                link
            )

import gzip
import json
import subprocess
import sys

import pytest

from monitor.service import open_service
from monitor.store import question_results
from tests.support.product import web_client

JSON = ("--format", "json")
MODELS = [f"model-{letter}" for letter in "abcdefgh"]  # Weakest first.
RUN = "2026-01-02T03-04-05.678"


def rows(prefix="q", models=MODELS):
    """Questions 0 to 35 are sound. All models answer C to 36 to 39, whose key is A."""
    wrong = dict(zip(MODELS, "BCDBCDBC", strict=True))
    solves = {(n, model): n < 36 and MODELS.index(model) >= n % 8 for n in range(40) for model in models}
    return [
        f"{prefix}{n},{model},{int(right)},{'A' if right else 'C' if n >= 36 else wrong[model]}"
        for (n, model), right in solves.items()
    ]


def table(lines, heading="item_id,model,correct,choice"):
    return "\n".join([heading, *lines])


@pytest.fixture
def saved(write, bhi):
    assert bhi("items", "audit", write("run.csv", table(rows())), "--benchmark", "quiz", "--save").code == 0


def test_a_file_is_audited_without_the_extra_an_index_or_a_store(write, bhi, monkeypatch, tmp_path):
    for module in ("onnxruntime", "tokenizers", "bm25s"):
        monkeypatch.setitem(sys.modules, module, None)
    file = write("quiz.csv.gz", gzip.compress(table(rows()).encode()))
    ran = bhi("items", "audit", file, "--shorter", tmp_path / "ids.txt", "--size", 5, *JSON)
    assert len(ran.data) == 40
    assert ran.data[0] | {"suspicion": 0} == {
        "item_id": "q36",
        "pass_rate": 0,
        "discrimination": None,
        "suspicion": 0,
        "flags": ["suspect", "solved_by_none", "other_answer"],
        "models": 8,
        "other_answer": "C",
    }
    assert "quiz: 40 questions, 8 models. 5 solved by all, 4 solved by none, 4 suspected broken." in ran.err
    assert "from 90.0 to 100.0" in ran.err
    assert len((tmp_path / "ids.txt").read_text().split()) == 5
    assert not list(tmp_path.glob("home/*.sqlite"))


@pytest.mark.slow
def test_the_commands_and_pages_load_without_the_extra():
    script = "import sys, monitor.items.pages, monitor.items.decisions; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert {"onnxruntime", "tokenizers", "bm25s", "huggingface_hub"}.isdisjoint(loaded.stdout.split())


def test_harness_logs_lead_to_the_suspects(write, bhi, tmp_path):
    for place, model in enumerate(MODELS):
        samples = []
        for n in range(20):
            chosen = 2 if n == 7 else 0 if place >= n % 6 else 1 + place % 3
            responses = [[str(-1.0 if option == chosen else -5.0), "False"] for option in range(4)]
            sample = {
                "doc_id": n,
                "doc": {"question": f"Q{n}"},
                "filtered_resps": responses,
                "filter": "none",
            }
            samples.append(sample | {"metrics": ["acc"], "acc": float(chosen == 0)})
        totals = {
            "results": {"mmlu_anatomy": {"acc,none": 0.5}},
            "config": {"model_args": f"pretrained={model}"},
        }
        write(f"logs/{place}/results_{RUN}.json", json.dumps(totals))
        for task in ("mmlu_anatomy", "mmlu_virology"):
            write(f"logs/{place}/samples_{task}_{RUN}.jsonl", samples)
    ran = bhi("items", "audit", tmp_path / "logs", "--suspects", *JSON)
    assert [(row["item_id"], row["other_answer"]) for row in ran.data] == [
        ("mmlu_anatomy/7", "C"),
        ("mmlu_virology/7", "C"),
    ]
    assert "mmlu: 40 questions, 8 models" in ran.err
    assert "cover 40 of the benchmark's 14,042" in ran.err


def test_a_file_for_each_model_is_one_benchmark(write, bhi):
    files = [write(f"{model}.csv", table(rows(models=[model]))) for model in MODELS]
    assert (
        bhi("items", "audit", *files, *JSON).data
        == bhi("items", "audit", write("all.csv", table(rows())), *JSON).data
    )


def test_parts_that_each_number_their_questions_stay_apart(write, bhi):
    lines = [f"{line},{part}" for part in ("mmlu_anatomy", "mmlu_virology") for line in rows()]
    file = write("run.csv", table(lines, "item_id,model,correct,choice,benchmark"))
    summary = bhi("items", "audit", file, "--summary", *JSON).data
    assert (summary["benchmark"], summary["questions"], summary["suspected"]) == ("mmlu", 80, 8)


@pytest.mark.parametrize(
    "files",
    [
        {"gsm8k.csv": table(rows()), "mbpp_results.csv": table(rows())},
        {"run.csv": table(rows("gsm8k/") + rows("mbpp/"))},
        {"a.csv": table(rows("gsm8k/")), "b.csv": table(rows("mbpp/"))},
        {
            "run.csv": table(
                [f"{row},{name}" for name in ("gsm8k", "mbpp") for row in rows()],
                "id,model,correct,choice,benchmark",
            )
        },
    ],
)
def test_mixed_benchmarks_are_named_and_one_can_be_chosen(write, bhi, files):
    paths = [write(name, content) for name, content in files.items()]
    ran = bhi("items", "audit", *paths)
    assert (ran.code, "Mixed benchmarks: the results are of gsm8k, mbpp" in ran.err) == (1, True)
    summary = bhi("items", "audit", *paths, "--benchmark", "MBPP", "--summary", *JSON).data
    assert (summary["benchmark"], summary["questions"]) == ("mbpp", 40)


def test_files_with_different_questions_and_models_are_not_audited_as_one(write, bhi):
    files = write("a.csv", table(rows("a", MODELS[:4]))), write("b.csv", table(rows("b", MODELS[4:])))
    ran = bhi("items", "audit", *files)
    assert (ran.code, "No shared questions" in ran.err) == (1, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table(rows(models=MODELS[:2])), "Too few models"),
        ("question\nWhy?", "no results"),
        ("a,b\n1,2", "item_id"),
    ],
)
def test_a_file_that_cannot_be_audited_names_the_cause(write, bhi, content, cause):
    ran = bhi("items", "audit", write("run.csv", content))
    assert (ran.code, cause in ran.err) == (1, True)


def test_results_are_saved_under_resolved_ids_and_a_new_spelling_replaces_the_old(write, bhi):
    for model, correct in (("openai/GPT-4.1", 0), ("gpt-4.1", 1)):
        bhi("items", "audit", write("MMLU_Pro_results.csv", table([f"q,{model},{correct},A"])), "--save")
    with open_service().store.read() as transaction:
        [run] = question_results.runs_of(transaction, ["mmlu-pro"])
    assert (run.benchmark, run.model, run.results["score"]) == ("mmlu-pro", "gpt-4.1", [1])


def test_a_backup_carries_results_and_decisions(saved, bhi, tmp_path, monkeypatch):
    bhi("items", "confirm", "quiz", "q36")
    before = bhi("items", "audit", "quiz", *JSON).data
    assert bhi("backup", tmp_path / "copy.sqlite").code == 0
    monkeypatch.setenv("BHI_HOME", str(tmp_path / "elsewhere"))
    assert bhi("restore", tmp_path / "copy.sqlite").code == 0
    assert bhi("items", "audit", "quiz", *JSON).data == before
    assert "confirmed" in before[0]["flags"]


@pytest.mark.slow
@pytest.mark.parametrize("command", [("items", "suites"), ("refresh",)])
def test_results_in_an_older_index_move_into_the_store(command, write, bhi, tmp_path, monkeypatch):
    old = {
        "run": {
            model: {f"mbpp/{n}": float(place >= n) for n in range(9)} for place, model in enumerate(MODELS)
        }
    }
    write("home/items/results.json.gz", gzip.compress(json.dumps(old).encode()))
    assert bhi(*command).code == 0
    assert bhi("backup", tmp_path / "copy.sqlite").code == 0
    assert bhi("items", "remove", "run").code == 0
    assert bhi("items", "suites", *JSON).data == []  # They move in once.
    monkeypatch.setenv("BHI_HOME", str(tmp_path / "elsewhere"))
    bhi("restore", tmp_path / "copy.sqlite")
    assert bhi("items", "suites", *JSON).data[0]["results"] == 72
    [leaders] = bhi("items", "leaders", "run", *JSON).data
    assert (leaders["items"], leaders["leaders"][0]) == (9, {"model": "model-h", "score": 8 / 9})
    assert bhi("items", "audit", "mbpp", "--summary", *JSON).data["solved_by_none"] == 1


@pytest.mark.slow
def test_only_an_accepted_ceiling_changes_the_verdict(saved, write, bhi):
    def shown():
        return bhi("show", "quiz", *JSON).data

    scores = [f"{model},quiz,{0.53 + place / 20}" for place, model in enumerate(MODELS)]
    bhi("import", write("scores.csv", table(scores, "model,benchmark,score")))
    before = shown()
    assert "Suspects left: 2" in bhi("items", "confirm", "quiz", "q36", "q37").out
    assert "from 92.5 to 95.0" in bhi("items", "dismiss", "quiz", "q38").out
    assert (shown()["progress"], before["verdict"] != "saturated") == (before["progress"], True)
    assert "outside" in bhi("items", "accept", "quiz", 90).err
    assert "no question 'q99'" in bhi("items", "confirm", "quiz", "q99").err

    assert bhi("items", "accept", "quiz", 92.5).code == 0
    assert (shown()["verdict"], shown()["progress"]) == ("saturated", pytest.approx(0.88 / 0.925))
    assert "audit of 40 questions and 8 models" in bhi("show", "quiz").out
    [moved] = bhi("changes", *JSON).data
    assert moved["why"] == "review decision: accepted ceiling-quiz (the ceiling of quiz is 92.5)"
    bhi("review", "undo", "ceiling-quiz")
    assert shown()["progress"] == before["progress"]


@pytest.mark.slow
def test_the_benchmarks_page_shows_each_suspect_with_its_text(saved, write, bhi):
    scores = [f"{model},quiz,{0.5 + place / 20}" for place, model in enumerate(MODELS)]
    bhi("import", write("scores.csv", table(scores, "model,benchmark,score")))
    with web_client() as client:
        assert "90.0 to 100.0" in client.get("/benchmarks/quiz").text
        items = [
            {"id": "q36", "suite": "quiz", "text": "Is <b> bold?"},
            {"id": "q37", "suite": "other", "text": "Else"},
        ]
        bhi("items", "index", write("items.jsonl", items), "--no-embed")
        for address in ("/benchmarks/quiz", "/items/audit?benchmark=quiz"):
            page = client.get(address).text
            assert ("Is &lt;b&gt; bold?" in page, "q37" in page, ">Else" in page) == (True, True, False)
        reply = client.get("/api/v1/items/audit", params={"results": "quiz", "suspects": True}).json()
        assert (reply["summary"]["suspected"], len(reply["questions"])) == (4, 4)
        assert client.get("/api/v1/items/audit", params={"results": "nope"}).status_code == 404


def test_a_table_of_thousands_of_questions_lists_each(write, bhi):
    lines = [f"q{n},{model},{int(n > 0)},A" for n in range(2100) for model in MODELS[:3]]
    printed = bhi("items", "audit", write("quiz.csv", table(lines))).out.splitlines()
    assert printed[0].split()[:3] == ["question", "pass", "rate"]
    assert printed[2].split()[:4] == ["q0", "0.0", "–", "0.50"]
    assert printed[2102].startswith("quiz: 2,100 questions")


def test_results_restored_into_postgresql_give_the_same_audit(saved, postgres, bhi, tmp_path, monkeypatch):
    before = bhi("items", "audit", "quiz", *JSON).data
    bhi("backup", tmp_path / "copy.sqlite")
    monkeypatch.setenv("BHI_DATABASE_URL", postgres.new_database())
    assert bhi("restore", tmp_path / "copy.sqlite").code == 0
    assert bhi("items", "audit", "quiz", *JSON).data == before
    assert bhi("items", "suites", *JSON).data[0]["results"] == 320

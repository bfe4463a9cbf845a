import gzip
import io
import json

import openpyxl
import pytest

from collectors.rows import SourceError
from collectors.tables import questions
from collectors.tables.content import zipfile
from collectors.tables.items import Item
from collectors.tables.options import ReadOptions
from collectors.tables.questions import read_file
from monitor.catalog import BenchmarkCatalog
from monitor.items.index import join_duplicates
from tests.items.conftest import scores_in

RUN = "2026-01-02T03-04-05.678"


def test_a_bad_line_is_reported_by_number_and_the_rest_kept(write):
    lines = ['{"id": 1, "text": "one"}', "{broken", "", "[]", '{"id": 2}', '{"id": 1, "text": "other"}']
    reading = read_file(write("quiz.jsonl", "\n".join([*lines, '{"id": 3, "text": "a\u2028b \\ud800"}'])))
    assert reading.items == [Item("1", "quiz", "one"), Item("3", "quiz", "a\u2028b ?")]
    assert sorted(reject.where for reject in reading.rejects) == ["line 2", "line 4", "line 5", "line 6"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("quiz.jsonl.gz", gzip.compress(b'{"itemId": 7, "Question": "Why, then?", "options": ["x", 2]}\n')),
        ("quiz.json", '{"examples": [{"id": "7", "input": "Why, then?", "choices": {"text": ["x", "2"]}}]}'),
        ("quiz.csv", 'Item ID,Question,B,A\n7,"Why, then?",2,x\n'),
        ("quiz.csv", 'id,text,choices\n7,"Why, then?","[""x"", ""2""]"\n'),
        ("quiz.csv", "My quiz\r\n\r\nid;prompt;option 1;option 2\r\n7;Why, then?;x;2\r\n".encode("utf-16")),
    ],
)
def test_an_item_is_the_same_in_every_form(write, name, content):
    assert read_file(write(name, content)).items == [Item("7", "quiz", "Why, then?", ("x", "2"))]


def test_a_workbook_is_read_like_a_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "question"])
    book.active.append([7, "Why?"])
    book.save(tmp_path / "quiz.xlsx")
    assert read_file(tmp_path / "quiz.xlsx").items == [Item("7", "quiz", "Why?")]


def test_a_single_column_keeps_its_commas(write):
    reading = read_file(write("quiz.csv", 'question\nOne, two, three?\n"Four, five"\n'))
    assert [item.text for item in reading.items] == ["One, two, three?", "Four, five"]


def test_a_quoted_text_that_opens_like_a_comment_is_an_item(write):
    reading = read_file(write("quiz.csv", '# exported today\ntext,id\n"# Add two numbers",1\n'))
    assert [item.text for item in reading.items] == ["# Add two numbers"]


def test_results_may_be_words_rates_or_unknown(write):
    rows = ["a,m,TRUE", "b,m,no", "c,m,0.25", "d,m,", "e,m,1", "e,m,0", "f,m,75", "g,,1", "h,m,50%"]
    reading = read_file(write("run.csv", "\n".join(["item_id,model,correct", *rows])))
    assert scores_in(reading) == {"run": {"m": {"a": 1, "b": 0, "c": 0.25, "e": 0.5, "h": 0.5}}}
    assert [reject.where for reject in reading.rejects] == ["line 8", "line 9"]


def test_results_on_another_scale_are_not_kept_as_failures(write):
    with pytest.raises(SourceError, match="rescale"):
        read_file(write("run.csv", "item_id,model,score\na,m,100\nb,m,0\nc,m,100\n"))


def test_results_survive_a_spreadsheet_or_a_chat(write):
    reading = read_file(write("run.csv", "```csv\nitem_id,model,correct\n7.0,m,Yes.\n8.0,m,ＴＲＵＥ\n```\n"))
    assert (scores_in(reading), reading.rejects) == ({"run": {"m": {"7": 1, "8": 1}}}, [])


def test_rows_without_ids_tie_results_to_their_text(write):
    reading = read_file(write("run.csv", "question,model,correct\nWhy?,a,1\nWhy?,b,0\n"))
    [item] = reading.items
    assert scores_in(reading) == {"run": {"a": {item.item_id: 1}, "b": {item.item_id: 0}}}


def harness_samples():
    return [
        {
            "doc_id": n,
            "doc": {"question": f"Q{n}"},
            "filter": kind,
            "metrics": ["exact_match"],
            "exact_match": score,
        }
        for kind, scores in (("strict-match", (0.0, 0.0)), ("flexible-extract", (1.0, 0.0)))
        for n, score in enumerate(scores)
    ]


def test_harness_samples_take_the_filter_that_import_takes_and_the_model_from_beside_them(write):
    totals = {"results": {"sums": {"acc,none": 0.5}}, "config": {"model_args": "pretrained=lab/alpha"}}
    write(f"results_{RUN}.json", json.dumps(totals))
    reading = read_file(write(f"samples_sums_{RUN}.jsonl", harness_samples()))
    assert reading.items == [Item("sums/0", "sums", "Q0"), Item("sums/1", "sums", "Q1")]
    assert scores_in(reading) == {"sums": {"lab/alpha": {"sums/0": 1, "sums/1": 0}}}


def test_harness_samples_of_an_unnamed_model_keep_their_items(write):
    file = write(f"run/samples_sums_{RUN}.jsonl", harness_samples())
    reading = read_file(file)
    assert (len(reading.items), scores_in(reading)) == (2, {})
    assert "--model" in reading.rejects[0].reason
    assert list(scores_in(read_file(file, ReadOptions(benchmark="all", model="beta")))["all"]) == ["beta"]


@pytest.mark.parametrize("packed", [False, True])
def test_inspect_epochs_become_a_pass_rate(write, packed):
    header = {"eval": {"task": "evals/riddles", "model": "lab/alpha"}}
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "attachment://k"}]
    samples = [
        *(
            {"id": 1, "input": chat, "attachments": {"k": "Who?"}, "scores": {"s": {"value": v}}}
            for v in "CI"
        ),
        {"id": 2, "input": "Where?", "scores": None},
    ]
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_ZSTANDARD) as members:
        members.writestr("header.json", json.dumps(header))
        for number, sample in enumerate(samples):
            members.writestr(f"samples/{number}.json", json.dumps(sample))
    reading = read_file(
        write("log", stream.getvalue() if packed else json.dumps({**header, "samples": samples}))
    )
    assert [item.text for item in reading.items] == ["Who?", "Where?"]
    assert scores_in(reading) == {"riddles": {"lab/alpha": {"riddles/1": 0.5}}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b"x" * 99)[:-9], "damaged"),
        (b"a,b\n1,2\n", "no items"),
        (b"PAR1", "Parquet"),
    ],
)
def test_an_unreadable_file_names_the_cause(write, content, cause):
    with pytest.raises(SourceError, match=cause):
        read_file(write("quiz", content))


def test_a_file_that_unpacks_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(questions, "MAX_BYTES", 1000)
    with pytest.raises(SourceError, match="limit"):
        read_file(write("quiz.gz", gzip.compress(b" " * 2000)))


def test_copies_join_but_questions_that_only_share_a_stem_do_not():
    first = Item("1", "old", "Which is  true?", ("a", "b", "c", "d"))
    extended = Item("1", "new", "Which is true?", ("x", "a", "b", "c", "y", "z"))
    other = Item("2", "old", "Which is true?", ("a", "p", "q", "r"))
    assert join_duplicates([first, other, extended]) == [[first, extended], [other]]


def test_recorded_logs_give_items_and_results(shared):
    logs = shared / "data/leaderboards/eval-logs"
    harness = read_file(next(logs.glob("lm-eval/samples_*")))
    assert len(harness.items) == 10
    assert harness.items[0].text.startswith("How many vertical asymptotes")
    [(model, scores)] = scores_in(harness)["math_perturbed_full"].items()
    assert (model.split("/")[0], len(scores)) == ("RylanSchaeffer", 10)
    inspect = read_file(logs / "inspect/data_arc_qwen.json")
    assert [len(item.choices) for item in inspect.items] == [4, 4, 4]
    assert scores_in(inspect)["arc_easy"]["ollama/qwen2.5:0.5b"]["arc_easy/1"] == 1


def test_harness_samples_take_the_benchmarks_own_metric(write):
    sample = {
        "doc_id": 0,
        "doc": {"question": "Q"},
        "acc": 0.0,
        "acc_norm": 1.0,
        "filtered_resps": [[-2], [-1]],
    }
    file = write(f"lab__alpha/samples_quiz_{RUN}.jsonl", [sample])
    usual = read_file(file).results
    listed = read_file(file, ReadOptions(catalog=BenchmarkCatalog({"quiz": {"metrics": "acc_norm"}}))).results
    assert [each[["score", "choice"]].to_numpy().tolist() for each in (usual, listed)] == [
        [[0, "B"]],
        [[1, ""]],
    ]


def test_trials_and_chosen_options_are_read(write):
    rows = ["a,m,,0.4,5,(b)", "b,m,1,,,C.", "c,m,,0,0,", "d,m,,0.5,-2,"]
    reading = read_file(write("run.csv", "\n".join(["item_id,model,correct,pass_rate,trials,choice", *rows])))
    found = reading.results[["item_id", "score", "trials", "choice"]].to_numpy().tolist()
    assert found == [["a", 0.4, 5, "B"], ["b", 1, 1, "C"]]
    assert [reject.where for reject in reading.rejects] == ["line 5"]


@pytest.mark.parametrize(
    ("line", "added", "reject"),
    [
        ("", {}, ""),
        (";;", {}, ""),
        ("# a; note", {}, ""),
        ("Item ID;Model;Correct", {}, ""),
        ("x;m;7", {}, "not between 0 and 1"),
        ("x;;1", {}, "names no model"),
        ("x;m", {}, ""),
        ("x;m;1;more", {}, "more cells"),
        ('"x;m;1', {}, ""),
        ('"x\ny";m;1', {"m": {"x y": 1}}, ""),
        (" 7.0 ; m ; 0,5 ", {"m": {"7": 0.5}}, ""),
        ("NA;None;TRUE", {"None": {"NA": 1}}, ""),
    ],
)
def test_an_odd_line_among_results_costs_no_other_line(write, line, added, reject):
    rows = [f"{n:03};alpha;{n % 2}" for n in range(150)]
    lines = ["My run", "", "Item ID;Model;Correct", *rows[:120], line, *rows[120:]]
    reading = read_file(write("run.csv", "\r\n".join(lines)))
    assert scores_in(reading) == {"run": {"alpha": {f"{n:03}": n % 2 for n in range(150)}, **added}}
    found = [(one.where, reject in one.reason) for one in reading.rejects]
    assert found == ([("line 124", True)] if reject else [])


def test_one_column_of_questions_keeps_its_commas_and_its_line_numbers(write):
    lines = ["question", "One, two; three?", '"# Four, five"', "\x1f".join("ab")]
    reading = read_file(write("quiz.csv", "\r\n".join(lines)))
    assert [item.text for item in reading.items] == ["One, two; three?", "# Four, five"]
    assert [one.where for one in reading.rejects] == ["line 4"]


def test_a_model_typed_in_another_letter_case_is_the_same_model(write):
    rows = ["a,alpha,1", "b,alpha,0", "c,ALPHA,1", "d,ａｌｐｈａ,1"]
    reading = read_file(write("run.csv", "\n".join(["item_id,model,correct", *rows])))
    assert scores_in(reading) == {"run": {"alpha": {"a": 1, "b": 0, "c": 1, "d": 1}}}


@pytest.mark.parametrize(
    ("headings", "right", "wrong"),
    [
        ("item_id,model,correct", "correct", "incorrect"),
        ("instance_id,agent,resolved", "resolved", "unresolved"),
        ("doc_id,model,exact_match", "1.0", "0.0"),
    ],
)
def test_results_in_other_words_are_all_kept(write, headings, right, wrong):
    lines = [f"q{n},alpha,{right if n % 3 else wrong}" for n in range(30)]
    reading = read_file(write("quiz.csv", "\n".join([headings, *lines[:25], headings, *lines[25:]])))
    assert (len(reading.results), reading.results["score"].sum(), reading.rejects) == (30, 20, [])


def test_code_in_a_table_keeps_its_indentation(write):
    code = "# Adds one.\ndef more(n):\n    return n + 1"
    book = openpyxl.Workbook()
    for row in (["id", "prompt"], ["7", code]):
        book.active.append(row)
    book.save(stream := io.BytesIO())
    for content in (f'id,prompt\r\n7,"{code}"\r\n', stream.getvalue()):
        assert read_file(write("quiz", content)).items == [Item("7", "quiz", code)]


def test_an_inspect_logs_questions_are_of_the_edition_that_its_scores_are_of(write):
    log = {"eval": {"task": "swe_bench", "model": "a"}, "samples": [{"id": 1, "input": "Fix it."}]}
    [item] = read_file(write("log.json", json.dumps(log))).items
    assert item.suite == "swe-bench-verified"

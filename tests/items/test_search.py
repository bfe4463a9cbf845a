import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from monitor.items.embedder import unit
from monitor.items.languages import split_languages
from monitor.items.ranking import Ranker
from monitor.settings import ItemSettings
from tests.items.conftest import SUITES

JSON = ("--format", "json")


@pytest.mark.parametrize(
    ("use_case", "suite"), [("medical diagnosis", "clinic"), ("astronomy", "sky"), ("contract law", "court")]
)
def test_items_are_found_by_meaning_and_said_to_be_unjudged(indexed, bhi, use_case, suite):
    ran = bhi("items", "search", use_case, "-k", 8, *JSON)
    assert [(hit["suite"], hit["judged"]) for hit in ran.data] == [(suite, False)] * 8
    relevance = [hit["relevance"] for hit in ran.data]
    assert relevance == sorted(relevance, reverse=True)
    assert 0 < relevance[-1] <= relevance[0] <= 1
    assert "Unjudged" in ran.err


def test_a_copy_is_listed_once_with_its_other_suite(indexed, bhi):
    hits = bhi("items", "search", "How long does Mars take to orbit the Sun?", *JSON).data
    assert (hits[0]["item_id"], hits[0]["also_in"]) == ("sky/0", ["sky-two"])
    assert "sky-two/0" not in [hit["item_id"] for hit in hits]


def test_a_programming_language_is_recognised_though_its_code_never_names_it(indexed, bhi):
    assert "func " in bhi("items", "search", "list functions in Go", *JSON).data[0]["text"]


@pytest.mark.parametrize("use_case", ["baking sourdough bread", "writing COBOL programs"])
def test_it_can_say_that_nothing_tests_this(indexed, bhi, use_case):
    ran = bhi("items", "search", use_case, *JSON)
    assert (ran.code, ran.data, "Nothing here tests this" in ran.err) == (0, [], True)
    assert len(bhi("items", "search", use_case, "--closest", *JSON).data) == 20


def test_close_items_that_lack_a_name_are_listed_only_on_request(indexed, bhi):
    ran = bhi("items", "search", "sorting a list in COBOL", *JSON)
    assert (ran.data, "no item mentions COBOL" in ran.err, "--closest" in ran.err) == ([], True, True)
    assert (
        bhi("items", "search", "sorting a list in COBOL", "--closest", *JSON).data[0]["item_id"]
        == "snippets/0"
    )


def test_a_name_that_is_no_language_does_not_hide_the_items_that_match_the_rest(indexed, bhi):
    ran = bhi("items", "search", "can an LLM sort a list", *JSON)
    assert ("sort" in ran.data[0]["text"].lower(), "No item mentions LLM" in ran.err) == (True, True)
    assert len(bhi("items", "search", "scripting in Go", *JSON).data) == 3


@pytest.mark.parametrize(
    ("use_case", "facet", "options", "count"),
    [
        ("reversing in {}", "Go", [], 1),
        ("reversing in {}", "Python", [], 2),
        ("reversing in {}", "Rust", [], 0),
        ("writing {} code", "Go", [], 3),
        ("writing {} code", "Go", ["--bm25"], 3),
        ("a disease of the {}", "liver", ["--facet", "liver"], 2),
    ],
)
def test_search_lists_the_items_that_coverage_counts(indexed, bhi, use_case, facet, options, count):
    [counted] = bhi("items", "coverage", use_case, facet, *JSON).data
    hits = bhi("items", "search", counted["use_case"], *options, *JSON).data
    assert (len(hits), counted["items"]) == (count, count)
    assert {hit["item_id"] for hit in hits} == set(counted["examples"])


def test_a_search_that_lists_only_some_says_how_many_match(indexed, bhi):
    assert "20 items match, and 5 are listed" in bhi("items", "search", "writing Python code", "-k", 5).err


def test_coverage_counts_a_facet_that_items_put_in_other_words(indexed, write, bhi):
    bhi("items", "index", write("snark.jsonl", [{"text": "Which statement is sarcastic?"}]))
    assert bhi("items", "coverage", "understanding {}", "sarcasm", *JSON).data[0]["items"] == 1


def test_hits_carry_the_verdict_and_healthy_benchmarks_are_summed_up(indexed, write, bhi):
    rows = [f"model-{n},{0.3 + n / 20},{0.93 + n / 100}" for n in range(6)]
    assert bhi("import", write("scores.csv", "\n".join(["model,sky-two,sky", *rows]))).code == 0
    ran = bhi("items", "search", "How long does Mars take to orbit the Sun?", "-k", 3, *JSON)
    assert {hit["verdict"] for hit in ran.data} == {"saturated"}
    assert "Healthy benchmarks with these items: sky-two (1). Others: sky (3, saturated)." in ran.err


def test_without_a_model_search_falls_back_to_bm25_and_says_so(write, bhi, monkeypatch, tmp_path):
    monkeypatch.setenv("BHI_ITEMS__MODEL", str(tmp_path / "no-model"))
    text = "=1+1 [red]rivers[/red] \x1b[2J<b>"
    assert "BM25" in bhi("items", "index", write("quiz.jsonl", [{"text": text}, {"text": "hills"}])).err
    ran = bhi("items", "search", "river", *JSON)
    assert ([hit["text"] for hit in ran.data], "BM25 fallback" in ran.err) == ([text], True)
    assert "=1+1 [red]rivers[/red]  [2J<b>" in bhi("items", "search", "river").out
    assert "'=1+1" in bhi("items", "search", "river", "--format", "csv").out
    assert "Nothing here tests this" in bhi("items", "search", "oceans").err


def test_the_same_model_from_a_folder_uses_the_same_vectors(indexed, bhi, monkeypatch):
    tokenizer = try_to_load_from_cache(ItemSettings().model, "tokenizer.json")
    monkeypatch.setenv("BHI_ITEMS__MODEL", tokenizer.removesuffix("tokenizer.json"))
    ran = bhi("items", "search", "astronomy", *JSON)
    assert (ran.data[0]["suite"], "BM25" in ran.err) == ("sky", False)


def test_ids_suites_and_labels_are_not_searched(write, bhi):
    file = write("quiz.jsonl", [{"id": "zebra", "suite": "zebra", "label": "zebra", "text": "hills"}])
    bhi("items", "index", file, "--no-embed")
    assert bhi("items", "search", "zebra", "--bm25", *JSON).data == []


@pytest.mark.parametrize(
    ("arguments", "cause"), [([" "], "empty"), (["x" * 6000], "longer"), (["x", "-k", 0], "from 1 to")]
)
def test_a_bad_search_names_the_cause(indexed, bhi, arguments, cause):
    ran = bhi("items", "search", *arguments)
    assert (ran.code, cause in ran.err) == (1, True)


def test_an_empty_index_says_how_to_fill_it(bhi):
    assert "bhi items index" in bhi("items", "search", "anything").err


def test_a_kind_of_item_outranks_strays_that_are_nearer_to_the_query():
    random = np.random.default_rng(0)
    query, aside = np.eye(384)[:2]
    noise = unit(random.normal(size=(5000, 384)))
    noise[:100] += 0.33 * query + 0.6 * aside
    noise[100:105] += 0.5 * query
    vectors, query = unit(noise), unit(query)
    assert np.argsort(-(vectors @ query))[:3].min() >= 100
    rows, _ = Ranker(vectors).rank(query, np.zeros(5000, np.float32), 10)
    assert rows.max() < 100


def test_coverage_counts_each_language(indexed, bhi):
    ran = bhi("items", "coverage", "writing {} code", "Python", "Go", "COBOL", *JSON)
    assert [(row["facet"], row["items"]) for row in ran.data] == [("Python", 20), ("Go", 3), ("COBOL", 0)]
    assert "Unjudged" in ran.err


def test_coverage_counts_labels_and_mentions(indexed, write, bhi):
    bhi("items", "index", write("exam.jsonl", [{"text": "What is a tort?", "subject": "civil_law"}]))
    rows = bhi("items", "coverage", "questions on", "civil law", "Saturn", "knitting", *JSON).data
    assert rows[0]["suites"][0]["suite"] == "exam"
    assert {"sky/3", "sky/13"} <= set(rows[1]["examples"])
    assert rows[2]["items"] == 0


def test_coverage_of_a_language_counts_only_code_on_the_subject(indexed, bhi):
    def counts(use_case):
        return [row["items"] for row in bhi("items", "coverage", use_case, "Python", "Go", *JSON).data]

    assert counts("baking sourdough bread with {}") == [0, 0]
    assert counts("write a {} function for a web server") == [0, 0]
    python, go = counts("reversing in {}")
    assert (python, go) == (2, 1)


def test_naming_a_language_narrows_a_search_and_keeps_its_subject(indexed, write, bhi):
    tasks = ["Write a function to match dates with a regex.", "Write a python function to add two numbers."]
    bhi("items", "index", write("tasks.jsonl", [{"text": text} for text in tasks]))
    assert bhi("items", "search", "regular expressions in Python", *JSON).data[0]["text"] == tasks[0]
    hits = bhi("items", "search", "reversing a list in Go", *JSON).data
    assert (len(hits), "func reverse" in hits[0]["text"]) == (1, True)
    assert "Nothing here tests this" in bhi("items", "search", "astronomy in Go").err


@pytest.mark.parametrize(
    ("use_case", "languages", "subject"),
    [
        ("Python regular expressions", {"python"}, "regular expressions"),
        ("Write a C++ function to parse dates.", {"c++"}, "parse dates"),
        ("dynamic programming in go or Rust", {"go", "rust"}, "dynamic programming"),
        ("writing Go code", {"go"}, ""),
        ("where to go on holiday", set(), "where to go on holiday"),
        ("Go through a contract", set(), "Go through a contract"),
    ],
)
def test_a_use_case_splits_into_its_languages_and_its_subject(use_case, languages, subject):
    assert split_languages(use_case) == (languages, subject)


def test_where_meaning_is_no_guide_an_item_with_the_very_word_comes_first(indexed, write, bhi):
    text = f"{SUITES['court'][0]} {SUITES['court'][1]} See exhibit qx7."
    bhi("items", "index", write("exhibits.jsonl", [{"text": text}]))
    ran = bhi("items", "search", "qx7", *JSON)
    assert (ran.data[0]["text"], "Weak matches" in ran.err) == (text, True)

import pytest

from monitor.catalog import attempts_in
from monitor.catalog.settings import read_setting


@pytest.mark.parametrize(
    ("tools", "texts"),
    [
        (
            True,
            ["w/ tools", "with python + browsing", "search agent", "tools=agentic", "no search, with python"],
        ),
        (
            False,
            ["no tools", "w/o Tool Use", "without search or python", "tools=none (override)", "tool-free"],
        ),
        (
            None,
            ["", "Python coding tasks", "research level", "tools=unknown", "no custom tools", "beam search"],
        ),
    ],
)
def test_tools_are_read_with_their_negation(tools, texts):
    assert {text: read_setting(text).tools for text in texts} == dict.fromkeys(texts, tools)


@pytest.mark.parametrize(
    ("attempts", "texts"),
    [
        (True, ["pass@10", "Pass @ 2", "best-of-n", "Maj@32", "cons@64", "majority voting", "CoT@32"]),
        (True, ["self-consistency", "parallel test-time compute", "Multiple Attempts", "Attempts - 2+"]),
        (True, ["pass@k:k=4&n=4", "pass@k:k=16", "AveragePass@4", "gpqa_pass_at_5"]),
        (False, ["pass@k:k=1&n=4", "0-shot; gpqa_pass@k:k=1", "AveragePass@1", "parallel tool calls"]),
        (False, ["pass@1", "avg@64", "mean of 5 runs", "avg 15 attempts", "pass^4", "em_maj1@1"]),
        (False, ["single attempt", "no majority voting", "without parallel test-time compute"]),
    ],
)
def test_the_best_of_several_tries_counts_as_attempts_but_their_average_does_not(attempts, texts):
    assert {text: read_setting(text).attempts for text in texts} == dict.fromkeys(texts, attempts)


def test_a_named_split_or_partial_credit_is_not_a_partial_run():
    assert all(read_setting(text).partial for text in ("limit=10", "first 50 questions", "32-task subset"))
    assert not any(
        read_setting(text).partial for text in ("Diamond subset", "partial score", "token limit 8")
    )


@pytest.mark.parametrize(
    ("variant", "texts"),
    [
        ("high effort", ["high", "thinking; effort: high; pass@1", "reasoning_effort=high", "o3-mini high"]),
        ("thinking 64k", ["Extended thinking (up to 64K tokens)", "64k thinking", "thinking-64k"]),
        ("no thinking", ["Non-Thinking mode", "Reasoning Off", "w/o extended thinking", "effort: none"]),
        ("0-shot", ["zero-shot evaluation", "Accuracy. 0-shot.", "0 shot"]),
        ("scaffold=terminus-2", ["Terminus 2 framework", "harness: Terminus-2", "scaffold: terminus2"]),
        (
            "",
            [
                "High school math competition",
                "Graduate-level reasoning",
                "Prompt Strict",
                "harness: official",
            ],
        ),
    ],
)
def test_a_variant_has_one_key_that_reads_back_the_same(variant, texts):
    assert {read_setting(text).variant for text in (*texts, variant)} == {variant}


@pytest.mark.parametrize(
    ("text", "words", "hint"),
    [
        ("Numbers in brackets are Cons@64.", "Cons@64", "Cons@64"),
        ("with Majority_Voting", "Majority_Voting", "Majority_Voting"),
        ("Orion (parallel)", "", "parallel"),
        ("without majority voting", "", "majority voting"),
        ("the average of 4 attempts", "", ""),
    ],
)
def test_the_words_for_several_attempts_are_given_as_printed(text, words, hint):
    assert (attempts_in(text), attempts_in(text, or_hint=True)) == (words, hint)

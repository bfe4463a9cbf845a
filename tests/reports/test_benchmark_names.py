import pytest

from collectors.rows import Exclusion, Unit
from monitor.catalog.settings import read_setting
from tests.reports.samples import benchmark_id, counted, rows_of, table


def read(text):
    return rows_of(text)


def row_labelled(label, cell="61.5"):
    return read(table("Benchmark | Orion-7B-Chat", f"{label} | {cell}", "IFEval | 70.0"))[0]


@pytest.mark.parametrize(
    ("label", "benchmark"),
    [
        ("Apex (MathArena)", "matharena-apex-2025"),
        ("AIME 2025 (MathArena)", "aime-2025"),
        ("MathArena AIME 2025", "aime-2025"),
        ("MathArena (AIME 2025)", "aime-2025"),
        ("EvalPlus HumanEval+", "humaneval-plus"),
        ("EvalPlus/MBPP+", "mbpp-plus"),
        ("HumanEval+ (EvalPlus)", "humaneval-plus"),
        ("GPQA Diamond - Artificial Analysis", "gpqa-diamond"),
        ("Math: AIME 2025", "aime-2025"),
        ("Agentic coding (SWE-bench Verified)", "swe-bench-verified"),
        ("SWE-bench (Multilingual)", "swe-bench-multilingual"),
        ("GPQA Diamond (average over 8 runs)", "gpqa-diamond"),
        ("SWE-bench Verified (mini-swe-agent)", "swe-bench-verified"),
        ("Terminal Bench (hard subset)", "terminal-bench-hard"),
        ("TextVQAval", "textvqa"),
        ("HMMT (Nov 25)", "hmmt-nov-2025"),
        ("HMMT 2025 (Nov.)", "hmmt-nov-2025"),
        ("SciCode [↗](https://example.org)", "scicode"),
    ],
)
def test_a_suite_category_or_qualifier_beside_a_known_benchmark_makes_no_new_one(label, benchmark):
    row = row_labelled(label)
    assert (benchmark_id(row), row.exclusion) == (benchmark, None)


@pytest.mark.parametrize(
    ("label", "other"),
    [
        ("Zorble GPQA Diamond", "gpqa-diamond"),
        ("Zorble (MMLU)", "mmlu"),
        ("Medical MMLU", "mmlu"),
        ("MultiPL-E HumanEval", "humaneval"),
        ("MBPP (EvalPlus)", "mbpp"),
        ("EvalPlus HumanEval", "humaneval"),
    ],
)
def test_other_words_beside_a_known_benchmark_keep_the_score_off_it(label, other):
    row = row_labelled(label)
    assert benchmark_id(row) != other or row.exclusion is Exclusion.REVIEW


@pytest.mark.parametrize("label", ["MMMLU (ES)", "MATH-500 (ko)", "Multi-IF (EN)"])
def test_a_language_code_names_a_part(label):
    assert row_labelled(label).exclusion is Exclusion.PART


def test_a_benchmarks_own_two_tries_count_and_no_others_do():
    usual = row_labelled("Aider Polyglot (Pass@2)")
    assert (usual.exclusion, read_setting(usual.setting).attempts) == (None, False)
    assert row_labelled("Aider Polyglot (Pass@8)").exclusion is Exclusion.ATTEMPTS
    assert row_labelled("AIME 2025 (Pass@2)").exclusion is Exclusion.ATTEMPTS


def test_a_row_waits_when_its_setting_may_belong_to_the_numbers_in_brackets():
    lines = ["AIME 2025 (w/ tools) | 60.0 (80.0) | 55.0", "HLE (w/ tools) | 30.0 | 25.0"]
    rows = read(table("Benchmark | Orion-7B | Vega-8B", *lines))
    assert {printed for *_, printed in counted(rows)} == {"30.0", "25.0"}


def test_an_edit_distance_is_a_fraction_among_percentages():
    row = row_labelled("OmniDocBench (edit distance)", "0.125")
    assert (row.unit, row.lower_is_better, row.exclusion) == (Unit.FRACTION, True, None)


@pytest.mark.parametrize(
    "title",
    ["## DocVQA", "## 4.2 Results on DocVQA", "## DocVQA benchmark results", "Table 2: Scores on DocVQA."],
)
def test_a_benchmark_may_be_named_only_above_its_table(title):
    rows = read(f"{title}\n\n{table('Model | Accuracy', 'Orion-7B | 81.5')}")
    assert counted(rows) == {("Orion-7B", "docvqa", "81.5")}


@pytest.mark.parametrize("title", ["Results", "Math results", "Results on DocVQA and ChartQA"])
def test_a_heading_that_names_no_single_benchmark_gives_no_score(title):
    assert not counted(read(f"## {title}\n\n{table('Model | Accuracy', 'Orion-7B | 81.5')}"))


@pytest.mark.parametrize(
    "lines",
    [
        ["Benchmark | Category | Orion-7B", "AIME 2025 | Contests | 61.5", "Zorble | Tool use | 40.5"],
        [" | | Orion-7B", "Math | AIME 2025 | 61.5", "Math | Zorble | 40.5"],
        ["Benchmark | Orion-7B", "**Competition Math** |", "AIME 2025 | 61.5", "Zorble | 40.5"],
    ],
)
def test_a_category_is_neither_a_qualifier_nor_the_benchmark(lines):
    rows = read(table(*lines))
    assert [(row.benchmark, row.setting, row.exclusion) for row in rows] == [
        ("AIME 2025", "", None),
        ("Zorble", "", None),
    ]


def test_a_split_takes_its_sections_benchmark_and_waits_without_one():
    lines = ["Benchmark | Orion-7B", "**Tau2-Bench** |", "Retail | 61.5", "IFEval | 70.0"]
    assert read(table(*lines))[0].benchmark == "Tau2-Bench (Retail)"
    assert read(table(lines[0], *lines[2:]))[0].exclusion is Exclusion.REVIEW


def test_a_categorys_average_among_benchmarks_waits():
    assert row_labelled("Code generation").exclusion is Exclusion.REVIEW


def test_a_heading_gives_its_reasoning_mode_to_every_model():
    scores = table("Benchmark | Orion-7B | Vega-8B", "GPQA Diamond | 61.0 | 62.0")
    rows = read(f"## Reasoning mode\n\n{scores}\n\n## Non-reasoning mode\n\n{scores.replace('6', '4')}")
    assert [(read_setting(row.setting).variant, row.exclusion) for row in rows] == (
        [("thinking", None)] * 2 + [("no thinking", None)] * 2
    )


def test_a_column_that_describes_each_benchmark_is_ignored_and_one_of_parts_is_not():
    lines = ["MMLU | Broad knowledge in Korean | 61.5", "IFEval | Instruction following | 70.0"]
    assert [row.exclusion for row in read(table("Benchmark | Task | Orion-7B", *lines))] == [None, None]
    assert not counted(read(table("Benchmark | Subset | Orion-7B", *lines)))
    assert not counted(
        read(table("Benchmark | Category | Orion-7B", "MMLU | Law | 61.5", "MMLU | Art | 62.0"))
    )

"""PDF tables whose group headers span rows or columns, placed as TeX places them."""

from itertools import accumulate

import pytest

from collectors.rows import Exclusion
from tests.reports.samples import counted, typeset

MODELS = ["Orion-7B", "Vega-8B", "GPT-4o"]
GROUPS = {
    "topics": {"Math": ["Zorble", "AIME 2025"], "Code": ["SciCode"], "Agent": ["GAIA", "Quux", "IFEval"]},
    "phrases": {"Hard Set": ["DROP", "SciCode", "GAIA"], "Open Ended": ["IFEval"], "Daily": ["Quux", "MuSR"]},
    "benchmarks": {"Competition Math": ["Zorble", "AIME 2025"], "MATH": ["Quux", "GSM8K", "IFEval"]},
}


def score(benchmark, model):
    return f"{30 + 4 * benchmark}.{model + 1}"


def cells_of(groups):
    """A table with groups and benchmarks down its first two columns."""
    names = [name for group in groups.values() for name in group]
    starts = accumulate(map(len, groups.values()), initial=1)
    cells = [(start, 0, len(groups[group]), 1, group) for start, group in zip(starts, groups, strict=False)]
    cells += [(1 + row, 1, 1, 1, name) for row, name in enumerate(names)]
    for column, model in enumerate(MODELS):
        cells += [(0, 2 + column, 1, 1, model)]
        cells += [(1 + row, 2 + column, 1, 1, score(row, column)) for row in range(len(names))]
    return cells


def transposed(cells):
    return [(column, row, across, down, text) for row, column, down, across, text in cells]


def expected(names):
    return {
        (model, name.lower().replace(" ", "-"), score(row, column))
        for row, name in enumerate(names)
        for column, model in enumerate(MODELS)
    }


@pytest.mark.parametrize("groups", GROUPS.values(), ids=GROUPS)
def test_a_group_over_rows_or_columns_is_no_part_of_a_benchmarks_name(groups):
    wanted = expected(name for group in groups.values() for name in group)
    assert counted(typeset([(0, 0, 1, 2, "Benchmark"), *cells_of(groups)])) == wanted
    assert counted(typeset([(0, 0, 2, 1, "Model"), *transposed(cells_of(groups))])) == wanted


@pytest.mark.parametrize("rotated", [(), ("TauBench", "Math")], ids=["level", "rotated"])
def test_a_group_that_is_a_benchmark_names_its_splits_and_no_other_rows(rotated):
    groups = {"Math": ["AIME 2025", "GSM8K", "MATH-500"], "TauBench": ["Retail", "Airline", "Telecom"]}
    rows = typeset([(0, 1, 1, 1, "Benchmark"), *cells_of(groups)], rotated=rotated)
    assert [row.benchmark for row in rows if row.model == "GPT-4o" and row.exclusion is None] == [
        *groups["Math"],
        *(f"TauBench ({split})" for split in groups["TauBench"]),
    ]


def test_one_benchmark_over_many_lengths_covers_them_all():
    cells = transposed(cells_of({"RULER": ["4K", "8K", "16K", "32K", "64K", "128K"]}))
    rows = typeset([(0, 0, 2, 1, "Model"), *cells])
    assert [(row.benchmark, row.exclusion) for row in rows] == [("RULER", Exclusion.PART)] * 18


def test_a_name_wrapped_over_two_lines_stays_whole_beside_groups():
    groups = {"Math": ["AIME 2025", "GSM8K"], "MultiPL-E": ["HumanEval"], "Chinese": ["SimpleQA"]}
    rows = typeset([(1, 0, 1, 1, "Model"), *transposed(cells_of(groups))])
    assert [row.benchmark for row in rows[:4]] == [
        "AIME 2025",
        "GSM8K",
        "MultiPL-E HumanEval",
        "Chinese SimpleQA",
    ]

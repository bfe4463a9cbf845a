from datetime import date
from functools import cache

import pytest

from collectors.reports.extract import extract
from collectors.rows import Exclusion, Unit
from monitor.catalog.models import ModelCatalog
from monitor.catalog.settings import read_setting
from tests.reports.samples import accepted, counted
from trials.reports import grade, listed


@pytest.fixture(scope="module")
def batches(shared):
    return {
        entry["file"]: extract(
            (shared / "data/reports" / entry["file"]).read_bytes(),
            entry["file"],
        )
        for entry in listed(shared / "data/reports", "MANIFEST.csv")
    }


def rows_for(batches, cell):
    wanted = (cell["model"], cell["benchmark"], cell["score"])
    return [row for row in batches[cell["file"]].rows if (row.model, row.benchmark, row.printed) == wanted]


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "share"), [("", 0.97), (".pdf", 1)])
def test_the_labelled_cells_are_accepted_with_the_right_model_benchmark_and_number(
    shared, batches, suffix, share
):
    cells = [
        cell for cell in listed(shared / "data/reports", "expected.csv") if cell["file"].endswith(suffix)
    ]
    found = [rows for cell in cells if (rows := rows_for(batches, cell))]
    confident = [rows for rows in found if accepted(rows)]
    print(f"{suffix or 'all'}: {len(found)} found and {len(confident)} accepted of {len(cells)}")
    assert len(found) == len(cells)
    assert len(confident) >= share * len(cells)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["reports", "reports-more"])
def test_the_shared_documents_are_read_and_none_of_their_other_numbers_is_accepted(shared, name):
    folder = shared / "data" / name
    rows_of = cache(lambda file: extract((folder / file).read_bytes(), file).rows)
    tally = grade(folder, rows_of)
    for kind in ("text", "PDF"):
        assert tally[kind, "found"] >= 0.97 * tally[kind, "cells"] > 0
        assert tally[kind, "accepted"] >= 0.94 * tally[kind, "cells"]
        assert tally[kind, "counted"] >= 0.88 * tally[kind, "cells"]
    for entry in listed(folder, "must_not.csv"):
        assert entry["number"] not in {printed for *_, printed in accepted(rows_of(entry["file"]))}, entry


@pytest.mark.slow
def test_base_tables_say_so_and_the_others_do_not(shared, batches):
    for cell in listed(shared / "data/reports", "expected_annotated.csv"):
        said = f"{cell['where']} {cell['setting']} {cell['model']}".lower()
        rows = rows_for(batches, cell)
        if "base" in said or "pre-trained" in said:
            assert all("base model" in row.setting for row in rows), cell
        elif "instruct" in said or "chat" in said:
            assert not any("base model" in row.setting for row in rows), cell


@pytest.mark.slow
def test_no_base_score_lands_on_a_model_that_has_tuned_scores(batches):
    catalog, ids = ModelCatalog(), {True: set(), False: set()}
    for row in (row for batch in batches.values() for row in batch.rows if row.exclusion is None):
        ids["base model" in row.setting].add(catalog.resolve(row.model, setting=row.setting).id)
    assert len(ids[True]) > 40
    assert not ids[True] & ids[False]


@pytest.mark.slow
def test_simpleqa_under_a_tool_use_section_carries_tools(batches):
    rows = {row.benchmark: row for row in batches["deepseek-v3.2-exp.md"].rows if row.model.endswith("Exp")}
    assert (rows["SimpleQA"].value, read_setting(rows["SimpleQA"].setting).tools) == (97.1, True)
    assert read_setting(rows["GPQA-Diamond"].setting).tools is False


@pytest.mark.slow
def test_scores_over_64_attempts_never_count(batches):
    votes = [row for row in batches["deepseek-r1.pdf"].rows if "cons@64" in row.setting]
    assert {row.exclusion for row in votes} == {Exclusion.ATTEMPTS}
    in_ablation = [row for row in batches["qwen3.pdf"].rows if "pass@64" in row.setting]
    assert {row.printed for row in in_ablation} == {"90.0", "83.3", "93.3", "86.7"}
    assert all(row.exclusion and read_setting(row.setting).attempts for row in in_ablation)


@pytest.mark.slow
def test_ratings_marks_out_of_ten_and_losses_get_their_units(batches):
    scales = {
        (row.benchmark, row.printed): (row.unit, row.lower_is_better)
        for batch in batches.values()
        for row in batch.rows
    }
    assert scales["Codeforces", "2029"] == (Unit.UNBOUNDED, False)
    assert scales["MT-Bench", "8.22"] == (Unit.OUT_OF_TEN, False)
    assert scales["Pile-test", "0.542"] == (Unit.UNBOUNDED, True)
    assert scales["SimpleQA", "07.6"] == (Unit.PERCENT, False)


@pytest.mark.slow
def test_a_stated_release_date_goes_only_to_the_new_models(batches):
    dated = {(row.model, row.released) for row in batches["llama-4.md"].rows if row.released}
    assert dated == {("Llama 4 Scout", date(2025, 4, 5)), ("Llama 4 Maverick", date(2025, 4, 5))}


def test_a_new_publishers_own_model_counts_under_known_benchmarks(shared):
    rows = extract((shared / "faults/report-own-model.md").read_bytes(), "a.md").rows
    benchmarks = {benchmark for _, benchmark, _ in counted(rows)}
    assert len(counted(rows)) == len(rows) == 14
    assert benchmarks == {"aime-2025", "swe-bench-verified", "aider-polyglot", "docvqa"}
    assert not any(read_setting(row.setting).attempts for row in rows)


@pytest.mark.slow
def test_results_in_a_picture_leave_the_document_unread(batches):
    batch = batches["no_scores/step-3.7-flash.md"]
    assert batch.rows == []
    assert "pictures" in batch.documents[0].unread

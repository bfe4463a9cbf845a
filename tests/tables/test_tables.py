import json
from datetime import date
from io import BytesIO

import openpyxl
import pandas as pd
import pytest

from collectors.rows import FULL_MARKS, Exclusion, SourceError, Tier, Unit
from collectors.tables.options import ReadOptions
from collectors.tables.scores import read_bytes, read_file, read_frame
from monitor.errors import options_as_parameters

CLEAN = (
    "model,benchmark,score,released\nOrión 4,Quiz,85.3,2025-03-14\nNA,Quiz,70,2024-11-02\n1e5,Exam,41.5,\n"
)
EXPECTED = [
    ("Orión 4", "Quiz", 0.853, date(2025, 3, 14)),
    ("NA", "Quiz", 0.7, date(2024, 11, 2)),
    ("1e5", "Exam", 0.415, None),
]
LONG = "model,benchmark,score\n"


def summary(batch):
    return [(r.model, r.benchmark, round(r.value / FULL_MARKS[r.unit], 9), r.released) for r in batch.rows]


def table(text, **options):
    return read_bytes(text.encode(), options=ReadOptions(**options))


def fractions(text, **options):
    return [value for _, _, value, _ in summary(table(text, **options))]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "padded pipes": CLEAN.replace(",", " | "),
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "UTF-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "CR line ends": CLEAN.replace("\n", "\r"),
    "a title and notes": "Model, results\n\n" + CLEAN + ",,,\nSource: our cluster\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "an index": "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "other headings": CLEAN.replace(
        "model,benchmark,score,released", "Model Name,TASK,Score (%),Release date"
    ),
    "no-break spaces": CLEAN.replace(" ", "\xa0").replace("Exam", "Exam\xa0\u200b"),
    "decomposed accents": CLEAN.replace("ó", "o\u0301"),
    "terminal colours and padding": CLEAN.replace("NA", "\x1b[32mNA\x1b[0m\0"),
    "bold type": CLEAN.replace("Orión 4,Quiz,85.3", "**Orión 4**,<b>Quiz</b>&nbsp;,**85.3**"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "percent signs": CLEAN.replace("85.3", "85.3%").replace("70", "70 %"),
    "day first": CLEAN.replace("2025-03-14", "14/03/2025").replace("2024-11-02", "02/11/2024"),
    "month first": CLEAN.replace("2025-03-14", "3/14/25").replace("2024-11-02", "11/2/24"),
    "Excel serials": CLEAN.replace("2025-03-14", "45730").replace("2024-11-02", "45598"),
    "two files joined": CLEAN.replace("NA,", "model,benchmark,score,released\nNA,"),
    "wide": "Rank,Model,Maker,Params (B),Released,Quiz,Exam\n"
    "1,Orión 4,Acme,70,2025-03-14,85.3,-\n2,NA,Acme,8,2024-11-02,70,\n3,1e5,Bolt,1,,n/a,41.5\n",
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    batch = read_bytes(saved if isinstance(saved, bytes) else saved.encode())
    assert (summary(batch), batch.rejects) == (EXPECTED, [])
    assert {row.tier for row in batch.rows} == {Tier.OWN}


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "lines"])
def test_json_is_read_in_each_layout_of_a_data_frame(orient):
    frame = pd.read_csv(BytesIO(CLEAN.encode()), dtype={"model": str}, keep_default_na=False)
    text = frame.to_json(orient="records", lines=True) if orient == "lines" else frame.to_json(orient=orient)
    assert summary(table(text)) == EXPECTED


@pytest.mark.parametrize(
    "document",
    [
        {"alpha": {"Quiz": 0.5}},
        [{"model": "alpha", "scores": {"Quiz": 0.5}}],
        {"model": "alpha", "benchmark": "Quiz", "score": 0.5},
        {"version": 2, "results": [{"model": "alpha", "Quiz": 0.5}]},
    ],
)
def test_nested_json_is_read(document):
    assert summary(table(json.dumps(document))) == [("alpha", "Quiz", 0.5, None)]


def test_a_workbook_keeps_the_meaning_of_percent_and_date_cells():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Scores")
    for row in [
        ["Results"],
        [],
        ["model", "benchmark", "score", "released"],
        *EXPECTED,
        ["tiny", "Quiz", 0.009],
    ]:
        sheet.append(row)
    for cell in sheet["C"]:
        cell.number_format = "0.0%"
    book.save(saved := BytesIO())
    assert summary(read_bytes(saved.getvalue())) == [*EXPECTED, ("tiny", "Quiz", 0.009, None)]


def test_a_declared_scale_is_never_second_guessed():
    assert fractions(LONG + "alpha,Q,82.0\ntiny,Q,0.9", scale="percent") == [0.82, 0.009]
    batch = table(LONG + "beta,Q,0.79\ngamma,Q,79", scale="fraction")
    assert [row.model for row in batch.rows] == ["beta"]
    assert [(r.where, "outside 0 to 1" in r.reason) for r in batch.rejects] == [("line 3", True)]


def scores(benchmark, *values):
    return "".join(f"{benchmark}-{n},{benchmark},{value}\n" for n, value in enumerate(values))


@pytest.mark.parametrize(
    "rows",
    [
        scores("Q", 25, 4, 2.5, 0.3, 0.9),
        scores("Q", 12, 14, 18, 25, 0.9),
        scores("Q", 2, 5, 8, *range(50, 90), 0.9),
        scores("Q", *range(70, 82), "0.9%"),
        scores("Q", "0.5%", "0.9%"),
    ],
    ids=["a hard benchmark", "nobody nears 90", "several weak models", "one sign", "percent signs"],
)
def test_a_low_percentage_stays_low(rows):
    assert fractions(LONG + rows)[-1] == 0.009


@pytest.mark.parametrize(
    "others",
    [(), (8,), (5, 8), (0, 0, 0), ("75%",)],
    ids=["alone", "a weak model", "two", "crashed runs", "beside a sign"],
)
def test_a_lone_fraction_among_percentages_is_named_and_not_read(others):
    batch = table(LONG + scores("Q", 0.93, *range(60, 80), *others))
    [reject] = batch.rejects
    assert (reject.where, "0.93% or 93%" in reject.reason, len(batch.rows)) == (
        "line 2",
        True,
        20 + len(others),
    )


def test_a_benchmark_in_percent_among_many_in_fractions_gives_no_score():
    batch = table(LONG + scores("Hard", 0.9, 1.4) + scores("Q", *[0.5] * 40))
    assert ({row.benchmark for row in batch.rows}, len(batch.rejects)) == ({"Q"}, 2)


@pytest.mark.parametrize(
    "rows",
    [
        scores("Q", 0.79, 79),
        scores("Q", *[0.2, 0.5, 0.9] * 8, 1.4),
        scores("Q", 0.7, 0.8, 0.9, 1.2),
        scores("Q", *range(40, 80)) + scores("R", 0.8, 0.9),
        "".join(scores(name, *range(60, 80)) + f"pasted,{name},0.8\n" for name in "QRS"),
    ],
    ids=["half and half", "nearly all under 1%", "mostly fractions", "one benchmark", "one model"],
)
def test_mixed_units_get_a_message(rows):
    with pytest.raises(SourceError, match=r"mix fractions \(0\.\d+ on line \d+\).*--scale"):
        table(LONG + rows)


def test_one_slip_among_many_fractions_costs_only_its_row():
    batch = table(LONG + scores("Q", *[0.5] * 30, 79))
    assert (len(batch.rows), [reject.where for reject in batch.rejects]) == (30, ["line 32"])


def test_bad_cells_are_reported_by_their_line_in_the_file():
    batch = table(
        'Title\n\nmodel,benchmark,score\n"two\nlines",Q,50\nb,Q,high\nc,Q,85,3\n,Q,60\nd,Q,\n"e,Q,70\nf,Q,250\ng,Q,80'
    )
    assert [row.model for row in batch.rows] == ["two lines", "g"]
    assert {reject.where for reject in batch.rejects} == {f"line {n}" for n in range(6, 12)}


def test_a_broken_json_line_costs_only_itself():
    row = '{"model": "alpha", "benchmark": "Q", "score": 0.5}\n'
    batch = table(row + "\n" + row[:20] + "\n" + row)
    assert (len(batch.rows), [reject.where for reject in batch.rejects]) == (2, ["line 3"])


def test_a_bad_date_is_reported_and_the_score_kept():
    batch = table("model,released,Q\nalpha,2025-03,0.5")
    assert summary(batch) == [("alpha", "Q", 0.5, None)]
    assert "not a full date" in batch.rejects[0].reason


def test_optional_columns_reach_the_row():
    (row,) = table(
        "model,benchmark,score,stderr,unit,tier,lower_is_better,family,organization,evaluated,setting,shots\n"
        "alpha,Arena,1312.5,4,unbounded,Independent,no,A,Acme,2025-01-02,tools,5"
    ).rows
    assert (row.value, row.stderr, row.unit, row.tier) == (1312.5, 4, Unit.UNBOUNDED, Tier.INDEPENDENT)
    assert (row.family, row.organization, row.setting) == ("A", "Acme", "tools; shots=5")
    assert (row.evaluated, row.lower_is_better) == (date(2025, 1, 2), False)


def test_thousands_are_not_taken_for_decimals():
    batch = table(LONG + 'a,Elo,"1,312"\nb,Elo,998.5', scale="unbounded")
    assert [row.value for row in batch.rows] == [1312, 998.5]


def test_an_average_column_is_kept_but_not_counted():
    rows = table("model,Average,Q\nalpha,50,50\nMean,50,50").rows
    assert [(row.benchmark, row.exclusion) for row in rows] == [("Average", Exclusion.AGGREGATE), ("Q", None)]


def test_a_column_of_text_with_some_numbers_is_not_dropped_in_silence():
    batch = table("model,Q,R\na,0.5,0.4\nb,0.5,timeout\nc,0.5,crashed")
    assert (len(batch.rows), [reject.where for reject in batch.rejects]) == (3, ["column R"])


def test_an_export_is_read_back():
    rows = table("model,benchmark,score,counted,reason\n'=cmd,'-q,0.5,true,\n'tis,Q,1,false,human").rows
    assert [(r.model, r.benchmark, r.exclusion) for r in rows] == [
        ("=cmd", "-q", None),
        ("'tis", "Q", "human"),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"model,benchmark,score\n", "no rows"),
        (b"model,benchmark,points\na,Q,1", "no score column .*'points'"),
        (b"who,benchmark,score\na,Q,1", "no model column .*'who'"),
        (b"model,score\na,1", "no benchmark column"),
        (b"model,exam,points\na,Q,10\na,R,20", "no benchmark column"),
        (b"model,Q,Q\na,1,0", "two columns"),
        (b"model,benchmark,score\na,Q,high", "no valid score .*line 2.*'high'"),
        (b"model,released,Q\na,03/04/2025,1", "line 2.*day-first or month-first"),
        (b'model,benchmark,score\na,Q,"1,312"', "decimal or thousands"),
        (b'[\n{"model": "a", "Q": 1},\n{"model": "b"', "JSON"),
        pytest.param(b"[" * 100_000, "nested", id="deep"),
        (b"PK\x03\x04broken", "damaged"),
        (b"<!DOCTYPE html><p>Sign in", "web page"),
    ],
)
def test_an_unreadable_file_names_the_cause(data, cause):
    with pytest.raises(SourceError, match=cause):
        read_bytes(data)


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("collectors.tables.scores.MAX_FILE_BYTES", 20)
    (tmp_path / "big.csv").write_text(CLEAN)
    with pytest.raises(SourceError, match="over the limit"):
        read_file(tmp_path / "big.csv")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SourceError, match=r"gone\.csv: there is no such file"):
        read_file(tmp_path / "gone.csv")


def test_a_folder_passes_over_other_files_and_survives_a_broken_one(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/good.csv").write_text(CLEAN)
    (tmp_path / "config.json").write_text('{"model": "alpha", "layers": 1}')
    (tmp_path / "prices.csv").write_text("item,price\ngpu,3")
    (tmp_path / "cut.json").write_text('{"results": {')
    batch = read_file(tmp_path)
    assert (summary(batch), [reject.where for reject in batch.rejects]) == (EXPECTED, ["cut.json"])


@pytest.mark.parametrize(
    ("path", "benchmarks"),
    [
        ("reference/bhi/panel.csv", 128),
        ("reference/forecast/epoch_2026-08.csv", 57),
        ("reference/suite/mmlu.csv", 57),
        ("data/leaderboards/dense-matrices/benchbench/bbh.tsv", 27),
        ("data/leaderboards/dense-matrices/benchbench/helm_classic_accuracy.tsv", 16),
        ("data/leaderboards/dense-matrices/benchbench/mmlu_subjects.tsv", 57),
        ("data/leaderboards/dense-matrices/benchbench/open_llm_v1.tsv", 6),
    ],
)
def test_published_tables_load_whole(shared, path, benchmarks):
    batch = read_file(shared / path)
    assert (len({row.benchmark for row in batch.rows if not row.exclusion}), batch.rejects) == (
        benchmarks,
        [],
    )


@pytest.mark.parametrize("index", [None, "model", ["model", "benchmark"]])
def test_a_data_frame_reads_as_the_same_table_in_a_file(index):
    frame = pd.DataFrame(
        {
            "model": pd.Categorical(["a, the first", "b", "c"]),
            "benchmark": "Quiz",
            "score": pd.Series([0.1, 0.7, 0.3], dtype="float32"),
            "released": pd.to_datetime(["2025-03-14", None, "2025-04-01"]),
            "params": pd.array([7, None, 70], dtype="Int64"),
        }
    )
    rows = read_frame(frame.set_index(index) if index else frame).rows
    assert rows == read_bytes(frame.to_csv(index=False).encode()).rows
    assert [(row.value, row.params) for row in rows] == [(0.1, 7), (0.7, None), (0.3, 70)]


def test_a_bad_cell_of_a_data_frame_is_named_by_its_row():
    batch = read_frame(pd.DataFrame({"model": ["a", "b", "c"], "Quiz": [0.5, "high", 0.7]}))
    assert [reject.where for reject in batch.rejects] == ["row 2, column Quiz"]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"who,Quiz\na,0.5\n", "`column=model=HEADING`, or the one model with `model`"),
        (b"model,Quiz\na,1500\n", "`scale=unbounded`"),
    ],
)
def test_messages_to_other_callers_than_commands_name_no_flag(content, advice):
    with options_as_parameters(), pytest.raises(SourceError, match=advice):
        read_bytes(content)


@pytest.mark.parametrize("others", [(41, 35, 44), (4.4, 28.7, 57, 83, 92, 95)])
def test_a_lone_fraction_in_a_small_table_is_asked_about(others):
    with pytest.raises(SourceError, match=r"mix fractions \(0.93"):
        table(LONG + scores("Q", 0.93, *others))

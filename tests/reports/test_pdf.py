import pytest

from collectors.reports.extract import extract
from collectors.reports.isolated import parse_apart
from collectors.rows import Exclusion, SourceError
from tests.reports.samples import SIZE, accepted, pdf, placed, rows_of, width

XS = (50, 170, 250, 330)
PROSE = "the model was trained on a large corpus"


def test_a_cell_belongs_to_the_column_it_stands_in():
    lines = ["Benchmark | Orion-2- | Vega | GPT-4o", " | Large | 8B | 0513", "AIME 2025 | 70.5 | | 11.6"]
    page = [(50, 80, "Table 3: Results."), *placed(100, XS, *lines, "Terminal Bench 2.0 | - | 12 | 30.1")]
    rows = rows_of(pdf([(50, 50, "A report")], page))
    assert accepted(rows) == {
        ("Orion-2-Large", "AIME 2025", "70.5"),
        ("GPT-4o 0513", "AIME 2025", "11.6"),
        ("Vega 8B", "Terminal Bench 2.0", "12"),
        ("GPT-4o 0513", "Terminal Bench 2.0", "30.1"),
    }
    assert {row.location for row in rows} == {"page 2, table 3"}


def test_each_table_takes_its_own_caption_and_none_of_the_text_beside_it():
    def with_caption(top, score, caption):
        lines = ("Model | MMLU | DROP", f"Orion-7B | {score} | 40.0", "Vega-8B | 30.0 | 31.0")
        return [*placed(top, (50, 130, 190), *lines), (50, top + 48, caption)]

    page = with_caption(100, 50.5, "Table 1: Base models.") + with_caption(190, 60.5, "Table 2: Chat models.")
    page += [(320, y, f"{PROSE} of 15.5") for y in range(100, 260, 13)]
    settings = {row.printed: row.setting for row in rows_of(pdf(page))}
    assert (settings["50.5"], settings["60.5"]) == ("base model", "instruction-tuned")
    assert "15.5" not in settings


def test_a_header_over_two_columns_covers_both_and_a_raised_mark_is_no_digit():
    page = [(190, 100, "AIME 2024"), (330, 100, "IFEval")]
    page += placed(
        113, (50, 170, 230, 330), "Model | pass@1 | cons@64 | strict", "Orion-7B | 71.0 | 86.7 | 60.1"
    )
    page += [(349.5, 122.5, "2", 7), *placed(139, (50, 170, 230, 330), "Vega-8B | 63.6 | 80.0 | 50.2")]
    assert [(row.benchmark, row.printed, row.exclusion) for row in rows_of(pdf(page))][:3] == [
        ("AIME 2024", "71.0", None),
        ("AIME 2024", "86.7", Exclusion.ATTEMPTS),
        ("IFEval", "60.1", None),
    ]


def test_a_label_centred_beside_its_rows_reaches_them_all():
    lines = [f"Orion-{size}B | {score} | 50.0" for score in (70.0, 30.0) for size in (7, 14)]
    body = placed(113, (150, 250, 330), *lines)
    page = placed(100, (150, 250, 330), "Model | AIME 2025 | IFEval")
    page += [(50, 119.5, "Thinking"), *body[:6], (50, 145.5, "Non-thinking"), *body[6:]]
    found = [(row.printed, row.setting) for row in rows_of(pdf(page)) if row.benchmark == "AIME 2025"]
    assert found == [("70.0", "Thinking")] * 2 + [("30.0", "Non-thinking")] * 2


def test_a_sideways_table_reads_as_an_upright_one():
    upright = placed(100, XS[:3], "Model | MMLU | IFEval", "Orion-7B | 61.0 | 71.0", "Vega-8B | 62.0 | 72.0")
    sideways = [(y, 700 - x, text, 10, "0 1 -1 0") for x, y, text in upright]
    assert accepted(rows_of(pdf(sideways))) == accepted(rows_of(pdf(upright)))
    assert len(accepted(rows_of(pdf(upright)))) == 4


def test_a_scan_is_unread_not_empty():
    assert "scanned" in extract(pdf([], []), "scan.pdf").documents[0].unread


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.4 and nothing more", "damaged"),
        (pdf([(50, 50, PROSE)], trailer=LOCK), "encrypted"),
        (pdf(*[[]] * 501), "more than 500 pages"),
    ],
    ids=["broken", "encrypted", "long"],
)
def test_a_bad_pdf_is_refused_with_its_cause(data, cause):
    with pytest.raises(SourceError, match=cause):
        extract(data, "report.pdf")


@pytest.mark.parametrize(("limit", "cause"), [({"seconds": 0.001}, "seconds"), ({"mib": 8}, "8 MiB")])
def test_a_pdf_over_its_limits_fails_alone(limit, cause):
    with pytest.raises(SourceError, match=cause):
        parse_apart("pdf", pdf([(50, 50, PROSE)]), **limit)


def test_changes_on_a_line_of_their_own_are_no_row():
    lines = ["Model | MMLU | IFEval", "Orion-7B | 61.0 | 71.0", " | (+1.5) | (+2.5)", "Vega-8B | 62.0 | 72.0"]
    rows = rows_of(pdf(placed(100, XS[:3], *lines)))
    assert [(row.model[0], row.value) for row in rows] == [("O", 61), ("O", 71), ("V", 62), ("V", 72)]


def test_text_with_wide_spaces_above_a_table_is_no_part_of_its_header():
    words = [(50 + 40 * number, 87, word) for number, word in enumerate(f"{PROSE} too.".split())]
    page = words + placed(100, XS[:3], "Benchmark | Orion-7B | Vega-8B", "IFEval | 71.0 | 72.0")
    assert accepted(rows_of(pdf(page))) == {("Orion-7B", "IFEval", "71.0"), ("Vega-8B", "IFEval", "72.0")}


def test_a_name_in_large_type_stays_in_the_header():
    page = [(170, 102, "Orion-7B", 16), (250, 100, "Vega-8B"), *placed(120, XS[:3], "IFEval | 71.0 | 72.0")]
    page += placed(133, XS[:3], "DROP | 61.0 | 62.0")
    assert [row.model for row in rows_of(pdf(page))] == ["Orion-7B", "Vega-8B"] * 2


def test_a_section_row_with_wide_spaces_is_one_heading():
    page = placed(
        100, XS[:3], "Model | IFEval | DROP", " | | ", "Orion-7B | 71.0 | 72.0", "Vega-8B | 61.0 | 62.0"
    )
    page[3:3] = [(190, 113, "Search"), (228, 113, "Agent")]
    assert {row.benchmark for row in rows_of(pdf(page))} == {"IFEval", "DROP"}


def test_two_close_set_models_above_one_with_several_rows_are_two():
    lines = ["Model | Shots | MMLU", "GPT-4o | 5 | 24.5", "Grok-4 | 5 | 37.5", " | 0 | 48.5", " | 5 | 60.5"]
    page = [word for row, line in enumerate(lines) for word in placed(100 + 12 * row, XS[:3], line)]
    rows = rows_of(pdf([*page, (XS[0], 142, "Orion-7B")]))
    assert [row.model for row in rows] == ["GPT-4o", "Grok-4", "Orion-7B", "Orion-7B"]


def test_a_name_between_two_rows_has_both_among_names_with_one():
    lines = [f"Vega-{size}B | 5 | 7{size}.5" for size in range(1, 6)]
    page = placed(100, XS[:3], "Model | Shots | MMLU", *lines, " | 0 | 61.5", " | 5 | 62.5")
    rows = rows_of(pdf([*page, (XS[0], 185, "Orion-7B")]))
    assert [row.value for row in rows if row.model == "Orion-7B"] == [61.5, 62.5]


def test_close_set_headings_beneath_their_groups_are_no_section_row():
    names, page, left = ["VSI-Bench", "VideoMMMU", "MVBench", "TempCompass"], [], 150
    for name in names:
        centre = left + width(name) / 2
        page += [
            (left, 113, name, SIZE),
            *[(centre - width("61.5") / 2, y, "61.5", SIZE) for y in (130, 143)],
        ]
        left += width(name) + 0.6 * SIZE
    page += [(50, 100, "Model", SIZE), (50, 130, "Orion-7B", SIZE), (50, 143, "Vega-8B", SIZE)]
    page.sort(key=lambda word: (word[1], word[0]))
    assert [row.benchmark for row in rows_of(pdf(page))] == names * 2

import pytest

from collectors.rows import Exclusion
from tests.reports.samples import rows_of, table


@pytest.mark.parametrize("title", ["Q.Z M4", "Introducing Q.Z M4"])
def test_the_model_in_the_title_is_the_publishers_own(title):
    rows = rows_of(
        f"# {title}\n\n{table('Benchmark | Q.Z M4 (90B-A9B) | Q.Z M3 | GPT-4o', 'IFEval | 81 | 72 | 83')}"
    )
    assert [(row.exclusion, row.copied_from) for row in rows] == [(None, ""), (None, ""), (None, "quoted")]


@pytest.mark.parametrize(
    ("header", "models"),
    [
        ("Orion-7B / 13B", ["Orion-7B", "Orion-13B"]),
        ("Kimi K7 Thinking / K7.5", ["Kimi K7 Thinking", "Kimi K7.5"]),
        ("Gemini 9 Pro / Flash", ["Gemini 9 Pro", "Gemini 9 Flash"]),
        ("GPT-4o/Grok-4", ["GPT-4o", "Grok-4"]),
    ],
)
def test_two_models_in_one_column_each_get_their_number(header, models):
    rows = rows_of(table(f"Benchmark | {header}", "IFEval | 71.0 / 82.0", "AIME 2025 | - / 33.0"))
    assert [(row.model, row.printed, row.exclusion) for row in rows] == [
        (models[0], "71.0", None),
        (models[1], "82.0", None),
        (models[1], "33.0", None),
    ]


@pytest.mark.parametrize(("header", "cell"), [("Orion-7B / 13B", "71.0"), ("acme/Orion-7B", "71.0 / 82.0")])
def test_numbers_that_do_not_pair_with_the_models_wait(header, cell):
    rows = rows_of(table(f"Benchmark | {header}", f"IFEval | {cell}"))
    assert {row.exclusion for row in rows} == {Exclusion.REVIEW}


def test_a_model_called_step_is_no_training_step():
    rows = rows_of(table("Benchmark | Step 9.5 Flash | Orion-7B step 4000", "IFEval | 71.0 | 62.0"))
    assert [row.exclusion for row in rows] == [None, Exclusion.REVIEW]


def test_a_name_without_its_family_takes_it_from_the_title():
    scores = table("Model | IFEval", "Small 9.1 24B | 71.0", "Vega 8B | 62.0")
    rows = rows_of(f"# Mistral-Small-9.2\n\n{scores}")
    assert [row.model for row in rows] == ["Mistral Small 9.1 24B", "Vega 8B"]

import re
from datetime import date, datetime

import pytest

from collectors.rows import SourceError
from collectors.tables.options import ReadOptions
from collectors.tables.scores import read_bytes
from collectors.text import decode, parse_date, parse_number


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_read_in_any_common_encoding(encoding):
    text = "model,score\nOrión – señor,85\n"
    assert decode(text.encode(encoding)) == text


def test_other_alphabets_are_read_in_their_code_page():
    text = "model,notes\n" + "alpha,Это результаты проверки языковой модели на новых задачах\n" * 5
    assert decode(text.encode("cp1251")) == text


def table_of(model, encoding, plain_rows=1):
    plain = "".join(f"alpha-{number},Quiz,70\n" for number in range(plain_rows))
    return f"model,benchmark,score\n{model},Quiz,85.3\n{plain}".encode(encoding)


@pytest.mark.parametrize(
    ("model", "encoding"),
    [
        *(("Łoś", "cp1250"), ("Modèle très grand", "cp1252"), ("Müller", "cp1252"), ("Яндекс", "cp1251")),
        *(
            ("通义千问", "gb18030"),
            ("日本語モデル", "cp932"),
            ("한국어 모델", "cp949"),
            ("繁體中文模型", "big5"),
        ),
    ],
)
def test_a_legacy_encoding_is_read_and_the_guess_is_named(model, encoding):
    batch = read_bytes(table_of(model, encoding))
    assert batch.rows[0].model == model
    assert model.encode(guess_named_in(batch)) == model.encode(encoding)

    # Among many plain lines the guess may be wrong. It is still named, and giving the encoding mends it.
    long_table = table_of(model, encoding, plain_rows=500)
    batch = read_bytes(long_table)
    assert batch.rows[0].model == model.encode(encoding).decode(guess_named_in(batch), "replace")
    assert read_bytes(long_table, options=ReadOptions(encoding=encoding)).rows[0].model == model


def guess_named_in(batch):
    return re.search(r"read as (\w+)\..*--encoding", " ".join(batch.notes))[1]


@pytest.mark.parametrize("text", ["x\xa0\u200b", "Ã©Ã© ¤¤¤§§§¶¶¶", "τ²-bench ⬆️ 🟢", "a+b +AGE- ~{ab~}"])
def test_valid_utf_8_is_never_taken_for_something_else(text):
    assert decode(table_of(text, "utf-8")).splitlines()[1] == f"{text},Quiz,85.3"


def test_a_given_encoding_overrides_the_guess_without_a_warning():
    batch = read_bytes(table_of("£oœ", "cp1252"), options=ReadOptions(encoding="cp1250"))
    assert batch.rows[0].model == "Łoś"
    assert not any("--encoding" in note for note in batch.notes)


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-8", "is not utf-8"), ("klingon", "not an encoding"), ("hex", "not an encoding")],
)
def test_an_encoding_that_does_not_fit_is_refused(encoding, cause):
    with pytest.raises(SourceError, match=cause):
        decode("Łoś".encode("cp1250"), encoding)


@pytest.mark.parametrize(
    "written",
    [
        *("2025-03-14", "2025/3/14", "20250314", "14.03.2025", "3/14/25", "March 14th, 2025", "14-Mar-25"),
        *("2025-03-14T10:00:00Z", "2025-03-13T23:00:00-05:00", "2025-03-14T00:00:00+09:00", "2025年3月14日"),
        date(2025, 3, 14),
        datetime.fromisoformat("2025-03-14T08:00"),
    ],
)
def test_full_dates_are_read_in_any_spelling(written):
    assert parse_date(written) == date(2025, 3, 14)


@pytest.mark.parametrize(
    "written", [None, "", "2025", "2025-03", "March 2025", "2025-02-30", "03/04/2025", "soon"]
)
def test_no_date_is_guessed(written):
    assert parse_date(written) is None


@pytest.mark.parametrize("written", [None, "", " ", "N/A", "—", "-", "NaN", float("nan"), "null"])
def test_missing_numbers_are_none(written):
    assert parse_number(written) is None


@pytest.mark.parametrize("written", ["high", "inf", "1e999", "1_0", "94.2/92.3", True])
def test_other_text_is_not_a_number(written):
    with pytest.raises(ValueError, match="not a number"):
        parse_number(written)

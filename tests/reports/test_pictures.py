"""Invented tables, drawn and read with the real OCR, and the rule by which their cells count."""

import io
import json
from dataclasses import replace
from datetime import date

import pytest
from PIL import Image, ImageDraw, ImageFont

from collectors.fetch import Reply
from collectors.reports import hub, isolated
from collectors.reports.extract import MAX_PICTURES, extract
from collectors.reports.gallery import Gallery
from collectors.reports.lines import Word
from collectors.reports.picture import _in_rows, _spelled, words_in
from collectors.rows import ScoreRow, SourceError, Unit
from collectors.source import Visit
from monitor.dataset import build_from_rows
from monitor.scoring import Method
from tests.reports.samples import card, table
from tests.reports.test_sources import MODELS, Runs, card_path, listing
from tests.support.product import bhi, run_bhi, serving, write_settings

LINES = [
    "Benchmark | Orion-2 | GPT-4o | DeepSeek-V3",
    "MMLU-Pro | 81.5 | 72.6 | 75.9",
    "IFEval | 90.2 | 84.3 | 86.1",
    "MATH-500 | 96.0 | 74.6 | 90.8",
]
GRID = [line.split(" | ") for line in LINES]
CELLS = {
    (model, row[0], float(text)) for row in GRID[1:] for model, text in zip(GRID[0][1:], row[1:], strict=True)
}
SHOWING = b"\n## Evaluation\n\n![](assets/a.png)\n"
PICTURE = "/huggingface.co/acme/Orion-2/resolve/main/assets/a.png"


def saved(picture, kind="PNG"):
    picture.save(file := io.BytesIO(), kind)
    return file.getvalue()


def drawn(lines=LINES, paper="white", ink="black", size=22, kind="PNG"):
    picture = Image.new("RGBA" if kind == "PNG" else "RGB", (34 * size, 2 * size * (len(lines) + 1)), paper)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(size)
    for row, line in enumerate(lines):
        for column, text in enumerate(line.split(" | ")):
            pen.text(((1 + 8 * column) * size, (1 + 2 * row) * size), text, ink, font)
    return saved(picture, kind)


def cells(rows):
    return {(row.model, row.benchmark, row.value) for row in rows}


@pytest.mark.slow
@pytest.mark.parametrize(
    "look",
    [
        {"paper": "#101828", "ink": "white", "size": 13, "kind": "JPEG"},
        {"paper": (0, 0, 0, 0), "size": 150},
        {"paper": (255, 255, 255, 0), "ink": "white"},
    ],
    ids=["small and dark", "large and transparent", "white on transparent"],
)
def test_a_picture_gives_the_cells_of_its_table(look):
    assert cells(extract(drawn(**look), "results").rows) == CELLS


@pytest.mark.slow
@pytest.mark.parametrize("size", [18, 9])
def test_a_bar_chart_gives_nothing(size):
    picture = Image.new("RGB", (1000, 400), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(size)
    for panel, (benchmark, *scores) in enumerate(GRID[1:]):
        pen.text((120 + 320 * panel, 15), benchmark, "black", font)
        for place, score in enumerate(scores):
            left, top = 30 + 320 * panel + 100 * place, 370 - 3 * float(score)
            pen.rectangle((left, top, left + 70, 350), "teal")
            pen.text((left + 15, top - 25), score, "black", font)
            pen.text((left, 360), GRID[0][1 + place][:8], "black", font)
    assert extract(saved(picture), "chart.png").rows == []


@pytest.mark.slow
def test_two_close_cells_are_two_words():
    picture = Image.new("RGB", (400, 80), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(22)
    pen.text((20, 25), "84.3", "black", font)
    pen.text((20 + font.getlength("84.3") + 15, 25), "72.6", "black", font)
    assert [word.text for word in words_in(saved(picture))] == ["84.3", "72.6"]


@pytest.mark.slow
def test_a_long_line_of_close_headings_gives_each_word_its_place():
    names = [f"Orion-{number}-Instruct" for number in range(2, 10)]
    picture = Image.new("RGB", (1500, 130), "white")
    pen, font, lefts = ImageDraw.Draw(picture), ImageFont.load_default(22), [20]
    for name in names:
        pen.text((lefts[-1], 20), name, "black", font)
        pen.text((lefts[-1] + 50, 75), "72.6", "black", font)
        lefts.append(lefts[-1] + font.getlength(name) + 9)
    headings = words_in(saved(picture))[: len(names)]
    assert [word.text for word in headings] == names
    assert [word.left for word in headings] == pytest.approx(lefts[:-1], abs=11)


@pytest.mark.parametrize(
    ("text", "unsure", "meant"),
    [
        ("78.31", "1", ""),
        ("78.31 (CoT)", "1", ""),
        ("78.3*", "*", "78.3*"),
        ("84.6t", "", "84.6†"),
        ("v6", "6", "v6"),
        ("HumanEval+", "+", "HumanEval+"),
        ("Orion-lnstruct", "", "Orion-Instruct"),
        ("Claude 3.7", "7", "Claude 3.7"),
        ("lFEval", "", "IFEval"),
        ("文", "", ""),
        ("GPT-40", "", "GPT-4o"),
        ("03-mini", "", "o3-mini"),
        ("03-2025-04-16", "", "o3-2025-04-16"),
        ("GPT-03", "", "GPT-o3"),
        ("|39.8|", "", "39.8"),
        ("01-ai", "", "01-ai"),
        ("2025-03", "", "2025-03"),
    ],
)
def test_what_is_misread_is_mended_or_dropped(text, unsure, meant):
    assert _spelled(text, [0.5 if letter in unsure else 1 for letter in text]) == meant


def test_a_digit_that_lies_in_two_boxes_is_read_once():
    words = [Word("53.2", 100, 140, 50, 20), Word("2", 138, 140, 50, 20), Word("40.8", 160, 200, 50, 20)]
    assert [word.text for word in _in_rows(words)] == ["53.2", "40.8"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"<html>Not found", "not a PNG or JPEG"),
        (lambda: drawn()[:2000], "damaged"),
        (lambda: drawn() + bytes(20 * 2**20), "larger than 20 MiB"),
        (lambda: saved(Image.new("1", (8000, 8000)))[:100], "more than 50 million pixels"),
        pytest.param(lambda: drawn(size=8), "too small", marks=pytest.mark.slow),
    ],
    ids=["text", "cut short", "bytes", "pixels", "small type"],
)
def test_a_picture_that_cannot_be_read_is_refused_with_its_cause(make, cause):
    with pytest.raises(SourceError, match=cause):
        extract(make(), "results.png")


@pytest.mark.parametrize(
    ("link", "address"),
    [
        ("./a.png", "raw.githubusercontent.com/acme/orion/main/docs/a.png"),
        ("/a.png", "raw.githubusercontent.com/acme/orion/main/a.png"),
        ("https://github.com/acme/old/blob/v1/a.png", "raw.githubusercontent.com/acme/old/v1/a.png"),
        ("https://huggingface.co/acme/old/blob/main/a.png", "huggingface.co/acme/old/resolve/main/a.png"),
    ],
)
def test_a_link_leads_to_the_file(link, address):
    gallery = Gallery("https://raw.githubusercontent.com/acme/orion/main/docs/card.md", bytes)
    assert gallery.address(link) == f"https://{address}"


def test_only_some_pictures_are_fetched_and_no_ornament(site):
    links = ["https://img.shields.io/x", "Logo.png", "a.svg", "http://[", *(f"{n}.png" for n in range(10))]
    site.routes[card_path("Orion-2")] = (
        card("Orion-2") + b"\n## Results\n\n" + "".join(f'<img src="{link}">' for link in links).encode()
    )
    site.routes[MODELS] = listing(site, "Orion-2")
    (cards := Runs("model-cards", site.url, labs=["acme"]))()
    assert [one.path.rpartition("/")[2] for one in site.requests if "png" in one.path] == links[
        4 : 4 + MAX_PICTURES
    ]
    assert "8.png, 9.png: only 8" in cards.batch.documents[0].unread
    assert len(cards.batch.rows) == 2


def test_the_token_goes_only_to_the_cards_own_repository():
    class Recording:
        def get(self, url, headers, public_only=False, **_):
            asked[url] = bool(headers), public_only
            return Reply(url, replies.get(url.partition("?")[0].rpartition("/")[2], b""))

    asked, own = {}, "https://huggingface.co/acme/Orion-2/resolve/main/assets/a.png"
    others = ["https://huggingface.co/acme/Orion-2-private/resolve/main/b.png", "https://cdn.example/c.png"]
    replies = {
        "models": b'[{"id": "acme/Orion-2"}]',
        "README.md": SHOWING + "".join(f"![]({url})" for url in others).encode(),
    }
    hub.collect(Visit(Recording(), {"labs": ["acme"], "announcements": [], "token": "secret"}))
    assert [asked[url] for url in (own, *others)] == [(True, True), (False, True), (False, True)]


def test_without_the_extra_pictures_are_listed_as_unread_and_read_once_it_is_there(site, monkeypatch):
    site.routes[card_path("Orion-2")] = card("Orion-2") + SHOWING
    site.routes[MODELS] = listing(site, "Orion-2")
    cards = Runs("model-cards", site.url, labs=["acme"])
    with monkeypatch.context() as patch:
        patch.setattr(isolated, "find_spec", lambda _: None)
        assert (cards(), len(cards.batch.rows)) == (["Orion-2"], 2)
        assert "pip install '.[pictures]'" in cards.batch.documents[0].unread
        assert cards() == []
    assert PICTURE not in [request.path for request in site.requests]
    assert cards() == ["Orion-2"]
    assert site.requests[-1].path == PICTURE


def test_a_changed_picture_under_the_same_readme_on_github_is_read_again(site):
    def push(day, picture):
        tree = [{"path": "README.md", "sha": "same"}, {"path": "assets/a.png", "sha": picture}]
        repository = {"name": "Orion", "pushed_at": day, "default_branch": "main"}
        site.routes["/api.github.com/orgs/acme/repos"] = json.dumps([repository]).encode()
        site.routes["/api.github.com/repos/acme/Orion/git/trees/main"] = json.dumps({"tree": tree}).encode()
        site.routes["/raw.githubusercontent.com/acme/Orion/main/assets/a.png"] = picture.encode()
        return github()

    github = Runs("github-reports", site.url, labs=["acme"])
    site.routes["/raw.githubusercontent.com/acme/Orion/main/README.md"] = SHOWING
    assert [push("1", "old"), push("2", "old"), push("3", "new")] == [["README.md"], [], ["README.md"]]


@pytest.mark.slow
def test_a_cards_picture_outlasts_an_outage_and_follows_a_change(site, monkeypatch):
    def collected(sha, text, picture):
        site.routes |= {card_path("Orion-2"): text + SHOWING, PICTURE: picture}
        site.routes[MODELS] = listing(site, "Orion-2", sha=sha)
        [run] = bhi("collect", "model-cards")
        return run["added"], run["corrected"], run["removed"]

    monkeypatch.setenv("BHI_MIRROR", site.url)
    write_settings("[sources.model-cards]\nlabs = ['acme']\n")
    assert collected("a", card("Orion-2"), drawn()) == (11, 0, 0)
    [waiting] = [item for item in bhi("review") if item["kind"] == "table"]
    assert waiting["url"] == f"https:/{PICTURE}"
    assert "https://huggingface.co/acme/Orion-2, picture assets/a.png" in waiting["summary"]
    assert "IFEval: DeepSeek-V3 86.1, GPT-4o 84.3, Orion-2 90.2" in waiting["examples"]
    with serving() as running:
        page = running.get("/review")
        assert f'<img src="https:/{PICTURE}"' in page.text
        assert "img-src 'self' https:;" in page.headers["Content-Security-Policy"]
        assert "img-src 'self';" in running.get("/sources").headers["Content-Security-Policy"]

    shorter = f"# Orion-2\n\n{table('Benchmark | Orion-2', 'GPQA Diamond | 71.5')}\n".encode()
    assert collected("b", shorter, (500, {}, b"")) == (0, 0, 1)
    assert collected("b", shorter, drawn([*LINES[:3], LINES[3].replace("96.0", "97.0")])) == (0, 1, 0)


@pytest.mark.slow
def test_a_local_cards_picture_waits_until_a_report_confirms_it_and_a_person_has_the_last_word(tmp_path):
    def counted():
        return [one["counted"] for one in bhi("scores", "--model", "Orion-2") if one["benchmark"] == "ifeval"]

    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/a.png").write_bytes(drawn())
    (readme := tmp_path / "card.md").write_bytes(b"# Orion-2\n" + SHOWING)
    (report := tmp_path / "report.md").write_text(table(*(" | ".join([row[0], *row[2:]]) for row in GRID)))
    [receipt] = bhi("import", readme, "--public")
    assert "Cells from pictures: 9. Waiting for `bhi review`: 9." in receipt["notes"]
    [waiting] = bhi("review")
    assert counted() == [False]
    assert run_bhi("review", "reject", waiting["id"]).code == 0
    bhi("import", report, "--public")
    assert counted() == [False]
    assert run_bhi("review", "undo", waiting["id"]).code == 0
    assert (counted(), bhi("review")) == ([True], [])
    assert [cell["accepted"] for cell in bhi("extract", readme)] == [True] * 9


def test_a_local_file_reaches_no_other_folder_and_no_server(tmp_path, site):
    (tmp_path / "outside.png").write_bytes(drawn())
    (folder := tmp_path / "card").mkdir()
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    links = [
        "../outside.png",
        "%2e%2e/outside.png",
        tmp_path / "outside.png",
        "link.png",
        f"{site.url}/a.png",
    ]
    shown = "".join(f"![]({link})" for link in links)
    (folder / "card.md").write_bytes(card("Orion-2") + f"\n## Results\n\n{shown}".encode())
    [receipt] = bhi("import", folder / "card.md")
    assert (receipt["rows"], site.requests) == (2, [])
    assert any("not a file in the document's folder" in note for note in receipt["notes"])


def rows(lines, document, location):
    header, *body = (line.split(" | ") for line in lines)
    return [
        ScoreRow(
            model=model,
            benchmark=row[0],
            value=float(text),
            unit=Unit.PERCENT,
            document=document,
            location=location,
        )
        for row in body
        for model, text in zip(header[1:], row[1:], strict=True)
    ]


KNOWN = rows(LINES, "paper", "table 1")


@pytest.mark.parametrize(
    ("header", "others", "counts"),
    [
        (LINES[0], KNOWN[:4], True),
        (LINES[0], KNOWN[:3], False),
        ("Benchmark | GPT-4o | DeepSeek-V3 | Orion-2", KNOWN, False),
        (LINES[0], [replace(row, value=row.value - 3 * (row.model == "GPT-4o")) for row in KNOWN], False),
        (LINES[0], [replace(row, value=round(row.value)) for row in KNOWN], True),
        (LINES[0], [replace(row, value=row.value - 1.5 * (row.model == "GPT-4o")) for row in KNOWN], True),
        ("Benchmark | Orion-2 | DeepSeek-V3 | GPT-4o", KNOWN, False),
        (LINES[0], rows(LINES, "paper", "picture a.png, table 1"), False),
        (LINES[0], rows(LINES, "card", "table 1"), False),
    ],
    ids=["four", "three", "shifted", "one differs", "rounded", "run again", "swapped", "a copy", "own text"],
)
def test_a_picture_counts_when_other_documents_agree(header, others, counts):
    pictured = rows([header, *LINES[1:]], "card", "picture b.png, table 1")
    scores = build_from_rows(pictured + others, Method(), date(2026, 6, 1)).scores
    assert set(scores["reason"][:9] != "review") == {counts}


def test_a_swap_of_two_close_models_is_noticed():
    lines = ["Benchmark | GPT-4o | DeepSeek-V3", "MMLU-Pro | 72.6 | 73.1", "IFEval | 84.3 | 83.6"]
    pictured = rows(["Benchmark | DeepSeek-V3 | GPT-4o", *lines[1:]], "card", "picture, table 1")
    scores = build_from_rows(pictured + rows(lines, "paper", "table 1"), Method(), date(2026, 6, 1)).scores
    assert set(scores["reason"][:4]) == {"review"}

"""Turns a PNG or JPEG into placed words, from which tables are found as in a PDF."""

import io
import math
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import pairwise
from statistics import fmean, median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from collectors.reports.blocks import find_tables
from collectors.reports.lines import Word
from collectors.reports.tables import Cell, Report
from collectors.rows import SourceError

MAX_PIXELS = 50_000_000
_SEARCHED_PIXELS = 1_500_000  # Text is found in a copy of this size, and read from the original.
_NAMED_ROWS = 0.6  # The numbers over a chart's bars also line up in rows, but in rows with no name.
_SURE = 0.8  # The confidence in one letter.
_SMALLEST_TYPE = 10  # Pixels. Below this, a dagger is read as a 1 with confidence.
_CAPITAL = 0.72  # The height of a digit or capital, in ems.
_CELL_GAP = 0.6  # Ems.
_MARGIN = _SPACE = 0.25
_LONGEST_NOTE = 45  # Reading all of the small print beneath a table can take longer than the table.
_MISREAD = {
    r"(?<=GPT-4)0|(?:^|(?<=OpenAI.)|(?<=GPT-))0(?=[134](?:$| |-[mphl]|-20\d\d-))": "o",
    r"(?<![a-z])l(?=[A-Z])|l(?=n[st])|(?<=A)l\b": "I",
    r"(?<=\.\d)t$": "†",
    r"^\|(?=\w)|(?<=\w)\|$": "",  # A rule.
    r"^\s*[^\W\d]\s*$": "",  # A lone letter is a logo.
}

_MODELS = distribution("rapidocr").locate_file("rapidocr/models")
_OPTIONS = {
    "Det.model_path": _MODELS / "PP-OCRv6_det_small.onnx",  # With paths, it never downloads.
    "Rec.model_path": _MODELS / "PP-OCRv6_rec_small.onnx",
    "Det.limit_side_len": 32,
    "Det.max_candidates": 3000,
    "Rec.rec_img_shape": [3, 48, 96],  # Padding each number to the usual 320 takes three times as long.
    "Global.return_word_box": True,
    "Global.log_level": "error",
    "Global.use_preprocess_img": False,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}


def read_picture(data: bytes) -> Report:
    words = words_in(data)
    tables = [table for table in find_tables(words, 1) if fmean(map(_is_named, table.rows)) > _NAMED_ROWS]
    if tables and median(word.size for word in words) < _SMALLEST_TYPE:
        raise SourceError(f"its type is under {_SMALLEST_TYPE} pixels high, too small to be read safely")
    return Report(tables=tables)


def _is_named(row: list[Cell]) -> bool:
    return any(re.search(r"[^\W\d]{2}", cell.text) for cell in row)


def words_in(data: bytes) -> list[Word]:
    """The picture's words, in rows from top to bottom, each from left to right."""
    picture = _open(data)
    from rapidocr import RapidOCR  # Only now, so that a refusal is quick.

    engine = RapidOCR(params=_OPTIONS)
    scale = min((_SEARCHED_PIXELS / picture.width / picture.height) ** 0.5, 2)
    searched = picture.resize([min(max(round(side * scale), 32), 8000) for side in picture.size])
    boxes = getattr(engine(searched.convert("RGB"), use_cls=False, use_rec=False), "boxes", None)
    boxes = np.reshape([] if boxes is None else boxes, (-1, 4, 2)) * picture.size / searched.size
    cells = boxes[np.ptp(boxes[..., 0], axis=1) < 5 * np.ptp(boxes[..., 1], axis=1)]
    words: list[Word] = []
    for box in boxes:
        is_note = (cells[:, 0, 1] > box[2, 1]).sum() < 5  # A heading has cells beneath it.
        for run, crop in _inked(picture, box, _LONGEST_NOTE if is_note else math.inf):
            words += _parted(run, crop, engine.recognize_txt([np.asarray(crop.convert("RGB"))]))
    return _in_rows(words)


def _parted(run: Word, crop: Image.Image, read: Any) -> Iterator[Word]:
    """Each word with its own place, since close-set headings are one run."""
    letters = read.word_results[0]
    columns = [column + 0.5 for word in letters.word_cols for column in word]  # Of all but the spaces.
    places = np.multiply(columns, crop.width / letters.line_txt_len) + run.left - _MARGIN * run.size
    left, done, half_space = run.left, 0, _SPACE * run.size / 2
    for text in _spelled(read.txts[0], letters.confs).split():
        done += len(text)
        right = fmean(places[done - 1 : done + 1]) - half_space if done < len(places) else run.right
        yield Word(text, left, right, run.y, run.size)
        left = right + 2 * half_space


def _spelled(text: str, confidences: list[float]) -> str:
    """Nothing for a number with an unsure digit. A name stays: without one line it would be another."""
    unsure = "".join(letter for letter, sure in zip(text, confidences, strict=False) if sure < _SURE)
    if re.search(r"[\d.]", unsure) and re.match(r"\W*[\d.]+(?![\w.-])", text):
        return ""
    for misread, meant in _MISREAD.items():
        text = re.sub(misread, meant, text)
    return text


def _open(data: bytes) -> Image.Image:
    """In grey. What is transparent becomes white, or black if the rest is all light."""
    Image.MAX_IMAGE_PIXELS = None  # The limit below is lower than Pillow's own.
    try:
        picture = Image.open(io.BytesIO(data), formats=["PNG", "JPEG"])
        if picture.width * picture.height > MAX_PIXELS:
            raise SourceError(f"the picture has more than {MAX_PIXELS // 10**6} million pixels")
        grey, alpha = picture.convert("RGBA").convert("LA").split()
    except (OSError, SyntaxError, ValueError):
        raise SourceError("the picture is damaged, or is not a PNG or JPEG") from None
    page = Image.new("L", picture.size, 255 if sum(grey.histogram(alpha)[:128]) else 0)
    page.paste(grey, mask=alpha)
    return page


def _inked(picture: Image.Image, box: NDArray[Any], longest: float) -> Iterator[tuple[Word, Image.Image]]:
    """Each run of ink in a box, placed but not yet read. Boxes are loose, and may join two cells."""
    left, top, right, bottom = map(int, (*box.min(0), *box.max(0)))
    pixels = np.asarray(picture.crop((left, top, right + 1, bottom + 1)), dtype=float)
    contrast = abs(pixels - np.median(pixels))
    ink = contrast > 0.25 * contrast.max()
    ink[ink.mean(1) > 0.95] = ink[:, ink.mean(0) > 0.95] = False  # Rules.
    if not ink.any():
        return
    rows = ink.sum(1)
    head, foot = max(_runs(rows > 0, 1), key=lambda run: rows[slice(*run)].sum())  # Not the next line's edge.
    baseline = int(np.flatnonzero(rows[:foot] > 0.35 * np.percentile(rows[head:foot], 75))[-1]) + 1
    size = (baseline - head) / _CAPITAL
    for start, end in _runs(ink[head : foot + round(size / 4)].any(0), _CELL_GAP * size):  # With underscores.
        word, margin = Word("", left + start, left + end, top + baseline, size), _MARGIN * size
        cut = min(word.right + margin, word.left + longest * size)
        yield word, picture.crop((word.left - margin, top + head - margin, cut, top + foot + margin))


def _runs(marks: NDArray[np.bool_], gap: float) -> list[tuple[int, int]]:
    places = np.flatnonzero(marks)
    runs = np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs]


def _in_rows(words: list[Word]) -> list[Word]:
    usual = median(word.size for word in words) if words else 0
    for word in words:
        word.size = usual if 0.85 < word.size / usual < 1.3 else word.size
    words.sort(key=lambda word: word.y)
    for above, word in pairwise(words):
        word.y = above.y if word.y - above.y < 0.25 * usual else word.y
    words.sort(key=lambda word: (word.y, word.left))
    # Where two boxes overlap, the end of a number is read twice.
    overlaps = ((one, other) for one, other in pairwise(words) if one.y == other.y and other.left < one.right)
    fragments = [min(pair, key=lambda word: word.right - word.left) for pair in overlaps]
    return [word for word in words if word not in fragments]

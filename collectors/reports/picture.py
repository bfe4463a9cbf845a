"""Turns a PNG or JPEG into placed words, from which tables are found as in a PDF."""

import io
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image

from collectors.reports.pdf_lines import Word
from collectors.reports.pdf_tables import find_tables
from collectors.reports.tables import Report
from collectors.rows import SourceError

MAX_PIXELS = 50_000_000
_SEARCHED_PIXELS = 2_000_000  # Text is found in a copy of this size, and read from the original.
_LEAST_CONFIDENCE = 0.9
_CAPITAL = 0.72  # The height of a digit or capital, in ems.
_CELL_GAP = 0.6  # Ems.

_MODELS = Path(rapidocr.__file__).parent / "models"
_OPTIONS = {
    "Det.model_path": _MODELS / "PP-OCRv6_det_small.onnx",  # With paths, it never downloads.
    "Rec.model_path": _MODELS / "PP-OCRv6_rec_small.onnx",
    "Det.limit_side_len": 32,
    "Det.max_candidates": 3000,
    "Rec.rec_img_shape": [3, 48, 96],  # Padding each number to the usual 320 takes three times as long.
    "Rec.rec_batch_num": 1,
    "Global.log_level": "error",
    "Global.use_preprocess_img": False,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}


def read_picture(data: bytes) -> Report:
    return Report(tables=find_tables(words_in(data), 1))


def words_in(data: bytes) -> list[Word]:
    """The picture's words, in rows from top to bottom, each from left to right."""
    picture = _open(data)
    engine = rapidocr.RapidOCR(params=_OPTIONS)
    scale = min((_SEARCHED_PIXELS / picture.width / picture.height) ** 0.5, 2)
    searched = picture.resize([max(round(side * scale), 32) for side in picture.size]).convert("RGB")
    boxes = engine(searched, use_cls=False, use_rec=False)
    words = []
    for box in getattr(boxes, "boxes", None) if len(boxes) else ():
        words += _inked(picture, *(box.min(0) / scale).astype(int), *(box.max(0) / scale).astype(int))
    if not words:
        return []
    read = engine.recognize_txt([_crop(picture, word) for word in words])
    for word, text, confidence in zip(words, read.txts, read.scores, strict=True):
        word.text = text.strip() if confidence >= _LEAST_CONFIDENCE else ""
    return _in_rows([word for word in words if word.text])


def _open(data: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(data), formats=["PNG", "JPEG"])
    if picture.width * picture.height > MAX_PIXELS:
        raise SourceError(f"the picture has more than {MAX_PIXELS // 10**6} million pixels")
    grey, alpha = picture.convert("LA").split()
    page = Image.new("L", picture.size, 255)
    page.paste(grey, mask=alpha)
    return page


def _inked(picture: Image.Image, left: int, top: int, right: int, bottom: int) -> list[Word]:
    """The runs of ink in a box, still without text. Boxes are loose, and may join two cells."""
    pixels = np.asarray(picture.crop((left, top, right, bottom)), dtype=float)
    contrast = abs(pixels - np.median(pixels))
    ink = contrast > 0.4 * contrast.max()
    ink[ink.mean(1) > 0.95] = False  # Rules.
    ink[:, ink.mean(0) > 0.95] = False
    if not ink.any():
        return []
    rows = ink.sum(1)
    body = max(_runs(rows > 0, 1), key=lambda run: rows[slice(*run)].sum())  # Not the lines above and below.
    rows = rows[slice(*body)]
    height = np.flatnonzero(rows > 0.35 * np.percentile(rows, 75))[-1] + 1
    size = float(height / _CAPITAL)
    return [
        Word("", float(left + start), float(left + end), float(top + body[0] + height), size)
        for start, end in _runs(ink[slice(*body)].any(0), _CELL_GAP * size)
    ]


def _runs(marks: NDArray[np.bool_], gap: float) -> list[tuple[int, int]]:
    places = np.flatnonzero(marks)
    return [(run[0], run[-1] + 1) for run in np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)]


def _crop(picture: Image.Image, word: Word) -> NDArray[np.uint8]:
    margin = 0.3 * word.size
    box = word.left - margin, word.y - word.size, word.right + margin, word.y + margin
    return np.asarray(picture.crop(box).convert("RGB"))


def _in_rows(words: list[Word]) -> list[Word]:
    usual = median(word.size for word in words) if words else 0
    for word in words:
        word.size = usual if 0.85 < word.size / usual < 1.2 else word.size
    words.sort(key=lambda word: word.y)
    for above, word in pairwise(words):
        word.y = above.y if word.y - above.y < 0.25 * usual else word.y
    return sorted(words, key=lambda word: (word.y, word.left))

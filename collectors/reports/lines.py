"""Groups placed words into phrases, lines and paragraphs. Distances are in ems."""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from collectors.reports.labels import figures

_NUMBER = re.compile(r"([-–—] ?)?(/ )?[~≈<>+−±(]*\d[\d.,]*\s?[%×x]?[^A-Za-z]*|[-–—−]+|[nN]/?[aA]")
_DECIMAL = re.compile(r"\d+\.\d+\W?")
CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.|表)\s?([A-Z]?\.?\d+(?:\.\d+)*|[IVX]+)(?:\s?[:|.：]|\s+[A-Z(\W]|$)"
)
_WORD_GAP = 0.42  # Wider than a space, narrower than the gap between two columns.
_WIDE_SPACE = 0.8


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    y: float  # The baseline.
    size: float
    turn: int = 0  # Quarter turns to the left, as printed.


class Phrase:
    """Words that stand together on one line: a cell, or a line of one."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].left, max(word.right for word in words)
        self.centre = (self.left + self.right) / 2
        main = max(words, key=lambda word: round(word.size, 1))
        self.y, self.size = main.y, main.size
        self.text = self._spell()
        self.is_number = bool(_NUMBER.fullmatch(self.text) or (self.text[0].isdigit() and figures(self.text)))

    def _spell(self) -> str:
        """Small type after a name is a qualifier, as brackets are. A small sign off the line is a mark."""
        text, end = "", self.left
        for is_small, run in groupby(self.words, lambda word: word.size < 0.87 * self.size):
            words, part = list(run), ""
            for word in words:
                part += " " * (word.left - end > 0.12 * self.size) + word.text
                end = word.right
            is_off_line = abs(words[0].y - self.y) > 0.1 * self.size
            is_aside = is_small and text and "(" not in text + part
            if is_aside and re.search(r"[a-z]{2}|w/" + "|[A-Z]{2}" * is_off_line, part):
                part = f" ({part.strip()})"
            elif is_small and is_off_line and len(part) <= 6:
                part = f"[^{part.strip()}]"
            text += part
        return text

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


class Line:
    """Words drawn one after another along a baseline. Two columns of text never share a line."""

    def __init__(self, words: list[Word]) -> None:
        groups = [[words[0]]]
        size = max(word.size for word in words)
        gaps = [(word.left - last.right) / size for last, word in pairwise(words)]
        is_one = max(gaps, default=0) < _WIDE_SPACE  # In a typewriter font, or in justified text.
        for (last, word), gap in zip(pairwise(words), gaps, strict=True):
            are_scores = gap > 0.15 and _DECIMAL.fullmatch(last.text) and _DECIMAL.fullmatch(word.text)
            widest = _WIDE_SPACE if is_one or "/" in (word.text, last.text) else _WORD_GAP
            if gap < widest and not are_scores:
                groups[-1].append(word)
            else:
                groups.append([word])
        self.phrases = [Phrase(group) for group in groups]
        self.left, self.right = self.phrases[0].left, self.phrases[-1].right
        main = max(self.phrases, key=lambda phrase: round(phrase.size, 1))
        self.y, self.size = main.y, main.size
        self.text = " ".join(phrase.text for phrase in self.phrases)
        self.numbers = sum(phrase.is_number for phrase in self.phrases)
        small_words = [word for word in self.text.split() if word.islower() and word[0].isalpha()]
        is_sentence = 2 * len(groups) < len(words) or {"the", "of", "and", "a"}.intersection(small_words)
        self.is_prose = len(small_words) >= 5 and bool(is_sentence) and self.numbers < 2

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


def find_lines(words: list[Word]) -> list[Line]:
    runs: list[list[Word]] = []
    anchor: Word | None = None
    for word in words:
        size = max(word.size, anchor.size) if anchor else 0
        slack = 0.25 if anchor and abs(anchor.size - word.size) < 0.05 * size else 0.55
        if anchor and abs(word.y - anchor.y) < slack * size and word.left > runs[-1][-1].left - 0.1 * size:
            runs[-1].append(word)
            anchor = word if word.size > anchor.size else anchor
        else:
            runs.append([word])
            anchor = word
    return [Line(run) for run in runs]


def orientations(words: list[Word]) -> list[list[Word]]:
    """The words of each of the four text directions. A rotated label also joins the upright ones."""
    upright: list[Word] = []
    numbers = [word for word in words if word.turn == 0 and _NUMBER.fullmatch(word.text)]
    for turn, run in groupby(words, lambda word: word.turn):
        if turn == 0:
            upright += run
        elif turn == 1:
            lines = [line for line in find_lines(list(run)) if line.numbers < 2]
            upright += [_as_upright_word(line, numbers) for line in lines]
    return [upright, *([word for word in words if word.turn == turn] for turn in (1, 2, 3))]


def _as_upright_word(line: Line, numbers: list[Word]) -> Word:
    """A rotated label as one word: at its middle if it stands beside rows, or at its foot if above them."""
    foot, head = -line.left, -line.right
    is_beside_rows = any(
        head < number.y < foot + line.size / 2 and number.left > line.y for number in numbers
    )
    y = (head + foot) / 2 + 0.35 * line.size if is_beside_rows else foot
    return Word(line.text, line.y - 0.7 * line.size, line.y, y, line.size)


def find_paragraphs(lines: list[Line]) -> list[list[Line]]:
    """Captions and running text. One line that ends no sentence may be a table's section row."""
    found: list[list[Line]] = []
    for number, line in enumerate(lines):
        last = found[-1][-1] if found else None
        is_unbroken = line.is_prose or all(
            right.left - left.right < line.size for left, right in pairwise(line.phrases)
        )
        follows = last is lines[number - 1] and 0 < line.y - last.y < 1.45 * line.size and is_unbroken
        if follows and last and not (last.text.endswith(".") and CAPTION.match(line.text)):
            found[-1].append(line)
        elif line.is_prose or CAPTION.match(line.text):
            found.append([line])
    return [one for one in found if one[1:] or one[0].text[-1] in ".:" or CAPTION.match(one[0].text)]

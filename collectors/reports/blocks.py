"""Tables among placed words, found from where the words stand: most reports draw no cell borders."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from collectors.reports.grid import build_grid
from collectors.reports.lines import CAPTION, Line, Word, find_lines, find_paragraphs
from collectors.reports.tables import Table

_ROW_GAP = 7.0  # Ems between two rows of numbers, with a section row or a wrapped label between them.
_HEADER_GAP = 3.6
_HEADER_HEIGHT = 14.0
_CAPTION_GAP = 8.0


@dataclass(eq=False)
class _Block:
    rows: list[Line]  # The lines that hold numbers, from the top.
    others: list[Line] = field(default_factory=list)  # Headers, section rows and labels.
    caption: list[Line] = field(default_factory=list)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        lines = self.rows + self.others
        ys = [line.y for line in lines]
        return min(line.left for line in lines), max(line.right for line in lines), min(ys), max(ys)


def find_tables(words: list[Word], page: int) -> list[Table]:
    lines = find_lines(words)
    paragraphs = find_paragraphs(lines)
    text = {line for paragraph in paragraphs for line in paragraph}
    blocks = _blocks(lines, text)
    taken = text.union(*(block.rows for block in blocks))
    for block in blocks:
        block.others = _labels(block, lines, taken)
    _attach([one for one in paragraphs if CAPTION.match(one[0].text)], blocks)
    for upper, lower in [*pairwise(blocks), *reversed(list(pairwise(blocks)))]:
        if 0 < lower.bounds[2] - upper.bounds[3] < 5 * lower.rows[0].size:  # Parts of one table.
            upper.caption, lower.caption = upper.caption or lower.caption, lower.caption or upper.caption
    tables = [_table(block, lines, page, number) for number, block in enumerate(blocks, 1)]
    return [table for table in tables if table.rows]


def _blocks(lines: list[Line], text: set[Line]) -> list[_Block]:
    blocks: list[_Block] = []
    for line in sorted(lines, key=lambda line: line.y):
        if line in text or not any(phrase.is_number for phrase in line.phrases[1:]):
            continue
        above = [block for block in blocks if _continues(block, line, lines, text)]
        ends_in_score = line.phrases[-1].is_number and "." in line.phrases[-1].text
        if above or ends_in_score or 2 * line.numbers >= min(len(line.phrases), 6):
            rows = sorted([line, *(row for block in above for row in block.rows)], key=lambda row: row.y)
            blocks = [*(block for block in blocks if block not in above), _Block(rows)]
    return [block for block in blocks if sum(row.numbers for row in block.rows) > 1]


def _continues(block: _Block, line: Line, lines: list[Line], text: set[Line]) -> bool:
    last = block.rows[-1]
    if line.y - last.y > _ROW_GAP * line.size or not line.overlaps(*block.bounds[:2]):
        return False
    edge = next(phrase.left for phrase in line.phrases[1:] if phrase.is_number)
    top, bottom = last.y + 0.9 * line.size, line.y - 0.9 * line.size
    between = [one for one in lines if top < one.y < bottom and one.overlaps(edge, line.right)]
    names = {
        phrase.text
        for one in between
        for phrase in one.phrases
        if not (phrase.is_number or phrase.text.islower())
    }
    is_new_header = len(names) >= max(3, min(last.numbers, line.numbers))
    return not (is_new_header or text.intersection(between))


def _labels(block: _Block, lines: list[Line], taken: set[Line]) -> list[Line]:
    """What stands among the rows or was drawn with them, and the header close above."""
    left, right, top, bottom = block.bounds
    size = block.rows[-1].size
    order = [lines.index(row) for row in block.rows]
    drawn_with = set(lines[max(min(order) - 3, 0) : max(order) + 2])
    near = [line for line in lines if top - _HEADER_HEIGHT * size < line.y < bottom + 5 * size]
    near = [line for line in near if line.overlaps(left, right) or (line in drawn_with and line not in taken)]
    near.sort(key=lambda line: line.y)
    kept = [line for line in near if top - size / 2 <= line.y < bottom + 0.8 * size and line not in taken]
    for line in near:  # The rest of the last row's label.
        is_label = line.right < block.rows[-1].phrases[1].left and line not in taken
        if is_label and 0 < line.y - bottom < 1.7 * size and line not in kept:
            kept, bottom = [*kept, line], line.y
    for line in reversed([line for line in near if line.y < top - size / 2]):
        is_alone = not any(other is not line and abs(other.y - line.y) < size for other in near)
        is_large = line.size > 1.35 * size and is_alone
        is_title = not line.phrases[1:] and (is_large or re.search(r" [a-z]{4,}\.$|:$", line.text))
        if line in taken or is_title or top - line.y > _HEADER_GAP * size:
            break
        kept, top = [*kept, line], line.y
    return kept


def _attach(captions: list[list[Line]], blocks: list[_Block]) -> None:
    """Give each free caption to the nearest table within reach, above or below."""
    pairs = []
    for block in blocks:
        left, right, top, bottom = block.bounds
        for caption in captions:
            gap = top - caption[-1].y if caption[-1].y < top else caption[0].y - bottom
            if caption[0].overlaps(left, right) and 0 < gap < _CAPTION_GAP * caption[0].size:
                pairs.append((gap, caption, block))
    while pairs := [one for one in pairs if not one[2].caption and all(one[1] != b.caption for b in blocks)]:
        # A table that has one caption near it has first claim to that caption.
        _, caption, block = min(pairs, key=lambda pair: (sum(each[2] is pair[2] for each in pairs), pair[0]))
        block.caption = caption


def _table(block: _Block, lines: list[Line], page: int, number: int) -> Table:
    left, right, top, bottom = block.bounds
    near = [line for line in lines if line.overlaps(left, right)]
    caption = re.sub(r"(?<=[a-z])- (?=[a-z])", "", " ".join(line.text for line in block.caption))
    name = f"table {found[1]}" if (found := CAPTION.match(caption)) else f"block {number}"
    table = Table(build_grid(block.rows, block.others), f"page {page}, {name}", caption)
    if not caption:  # One with a caption may have been floated away from its text.
        table.before = " ".join(line.text for line in near if 0 < top - line.y < 7 * line.size)
    table.after = "\n".join(line.text for line in near if 0 < line.y - bottom < 8 * line.size)
    return table

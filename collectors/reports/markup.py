"""Reads the tables of Markdown and HTML, each with the headings and text around it."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from collectors.reports.tables import MAX_CELLS, Cell, Report, Table
from collectors.reports.vocabulary import BENCHMARK
from collectors.rows import SourceError

_MAX_COLUMNS = 200
_CONTEXT_CHARACTERS = 3000
_MAX_NESTING = 5000
# Elements that stay open until their end tag. The parser's time grows with the square of their depth.
_NESTING = re.compile(
    r"(?i)<(/?)(?:div|span|table|section|article|blockquote|ul|ol|dl|details|b|i|font)[\s>]"
)

_UNSEEN = {"script", "style", "noscript", "template", "pre", "nav", "head", "annotation", "del", "s"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"summary": 7}
_BLOCKS = {"p", "div", "li", "br", "blockquote", "section", "figure", "figcaption", "tr", "dd", "dt", "hr"}
_RESULTS = re.compile(r"bench|eval|result|performance|score|compar|leaderboard|评测|性能", re.IGNORECASE)
_ORNAMENT = re.compile(r"shields\.io|badge|logo|(?<![a-z])icon|youtube\.com", re.IGNORECASE)
_SHORT_MARK = re.compile(r"[\d,.±+\-−↑↓ ]{1,6}|[a-z]|[^\w\s]{1,3}")


def read_markdown(text: str) -> Report:
    if text.count("|") > 2 * MAX_CELLS:
        raise SourceError(f"the tables hold more than {MAX_CELLS:,} cells")
    if any(len(run) > _MAX_NESTING for run in re.findall(r"[\[>]{20,}", text)):
        raise SourceError(f"the page is nested more than {_MAX_NESTING:,} levels deep")
    # Footnotes must stay text, though they look like link definitions.
    body = re.sub(r"\[\^(\w{1,20})\]", r"&#91;^\1&#93;", text)
    body = re.sub(r"(?m)^(?=&#91;\^\w+&#93;:)", "\n", body)
    return read_html(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(_mend_tables(body)))


def _mend_tables(text: str) -> str:
    """Fit each rule line to its header, and keep an HTML table whole across blank and indented lines."""
    lines: list[str] = []
    in_table = in_code = False
    for line in text.split("\n"):
        bare = line.strip()
        in_code ^= bare.startswith("```")
        in_table = not in_code and (in_table or bare.startswith("<table"))
        if in_table:
            in_table = "</table" not in bare and not bare.startswith("#")
            lines.extend([bare] if bare else [])
        elif lines and "|" in lines[-1] and "|" in bare and "-" in bare and not bare.strip("|-: \t"):
            header = lines.pop().strip()
            width = len(re.split(r"(?<!\\)\|", header.removeprefix("|").removesuffix("|")))
            is_first = not lines or "|" not in lines[-1]
            lines += ["", header, "|" + "-|" * width] if is_first else [header]
        else:
            lines.append(line)
    return "\n".join(lines)


def read_html(text: str) -> Report:
    depths = accumulate(-1 if tag[1] else 1 for tag in _NESTING.finditer(text))
    if any(depth > _MAX_NESTING for depth in depths):
        raise SourceError(f"the page is nested more than {_MAX_NESTING:,} levels deep")
    tree = LexborHTMLParser(text)
    report = _Page().read(tree.body) if tree.body else Report()
    if title := tree.css_first("title"):
        report.title = _tidy(title.text()) or report.title
    if published := tree.css_first('meta[property="article:published_time"]'):
        report.published = published.attributes.get("content") or ""
    return report


class _Page:
    def __init__(self) -> None:
        self.report = Report()
        self._headings: list[tuple[int, str]] = []
        self._paragraphs: list[str] = []
        self._section = ""  # The paragraphs since the last heading or table.
        self._open: dict[str, Table] = {}  # By tag: the table and the picture that the current text follows.
        self._words: list[str] = []
        self._cells_left = MAX_CELLS
        self._other_pictures: list[Table] = []  # Nothing around them speaks of results.

    def read(self, body: LexborNode) -> Report:
        for node, entering in _walk(body, _is_leaf):
            tag = node.tag or ""
            if tag in _BLOCKS:
                self._end_paragraph()
            elif not entering:
                continue
            elif tag == "-text":
                self._words.append(node.text_content or "")
            elif tag in _HEADINGS:
                self._heading(_HEADINGS[tag], _text(node).replace("\n", " ").strip("#¶ "))
            elif tag in ("img", "svg", "canvas"):
                self._picture(node)
            elif tag == "table" and _is_leaf(node):
                self._table(node)
        self._end_paragraph()
        self.report.prose = "\n".join(self._paragraphs)
        if not self.report.tables and BENCHMARK.search(self.report.prose):
            self.report.pictures += self._other_pictures
        return self.report

    def _end_paragraph(self) -> None:
        if paragraph := _tidy("".join(self._words)):
            self._paragraphs.append(paragraph)
            self._section = f"{self._section}\n{paragraph}".lstrip()[-_CONTEXT_CHARACTERS:]
            for table in self._open.values():
                table.after = f"{table.after}\n{paragraph}".lstrip()[:_CONTEXT_CHARACTERS]
        self._words.clear()

    def _heading(self, level: int, text: str) -> None:
        if text and (level <= 6 or not re.search(r"(?i)notes?\b", text)):
            self._end_paragraph()
            self._open, self._section = {}, ""
            self._headings = [*(each for each in self._headings if each[0] < level), (level, text[:300])]
        self._paragraphs.append(text)
        if level == 1 and not self.report.title:
            self.report.title = text

    def _place(self, node: LexborNode, location: str) -> Table:
        self._end_paragraph()
        headings = [text for _, text in reversed(self._headings)]
        return Table([], location, _caption(node), headings, self._section)

    def _picture(self, node: LexborNode) -> None:
        source, alt = (node.attributes.get(name) or "" for name in ("src", "alt"))
        if not _ORNAMENT.search(f"{source[:300]} {alt}"):
            place = self._open["img"] = self._place(node, source.strip())
            context = " ".join([source[-200:], alt, *(text for level, text in self._headings if level > 1)])
            (self.report.pictures if _RESULTS.search(context) else self._other_pictures).append(place)

    def _table(self, node: LexborNode) -> None:
        table = self._place(node, f"table {len(self.report.tables) + 1}")
        table.rows = _grid(node, self._cells_left)
        self._cells_left -= sum(map(len, table.rows))
        self.report.tables.append(table)
        self._open, self._section = {"table": table}, ""


def _is_leaf(node: LexborNode) -> bool:
    """Whether a node is read whole: a heading, a drawing, or a table with no table inside it."""
    if node.tag == "table":
        return node.css_first("td table, th table") is None
    return node.tag in _HEADINGS or node.tag == "svg"


def _walk(root: LexborNode, is_leaf: Callable[[LexborNode], bool]) -> Iterator[tuple[LexborNode, bool]]:
    """Each visible node beneath `root`, on entering and on leaving. No recursion: pages nest deeply."""
    path: list[LexborNode] = []
    node = root.child
    while node is not None or path:
        if node is None:
            node = path.pop()
            yield node, False
        elif node.tag not in _UNSEEN:
            yield node, True
            if node.child is not None and not is_leaf(node):
                path.append(node)
                node = node.child
                continue
        node = node.next


def _is_mark(node: LexborNode) -> bool:
    return node.tag in ("sup", "sub") and bool(_SHORT_MARK.fullmatch(node.text().strip().strip("[]")))


def _text(root: LexborNode) -> str:
    parts = []
    for node, entering in _walk(root, lambda node: node.tag == "svg" or _is_mark(node)):
        if node.tag == "-text":
            parts.append(re.sub(r"\s+", " ", node.text_content or ""))
        elif node.tag in _BLOCKS:
            parts.append("\n")
        elif entering and _is_mark(node):
            parts.append(f"[^{node.text().strip().strip('[]')}]")
        elif node.tag in ("sup", "sub", "small"):
            parts.append(" ")
    return "\n".join(filter(None, map(_tidy, "".join(parts).split("\n"))))


def _tidy(text: str) -> str:
    return " ".join(text.replace("\u200b", "").split())


def _caption(table: LexborNode) -> str:
    caption, parent = table.css_first("caption"), table.parent
    for _ in range(3):
        if caption is None and parent is not None:
            caption = parent.css_first("figcaption") if parent.tag == "figure" else None
            parent = parent.parent
    return _text(caption)[:_CONTEXT_CHARACTERS] if caption else ""


def _span(cell: LexborNode, name: str) -> int:
    found = re.match(r"\s*(\d{1,4})", cell.attributes.get(name) or "")
    return max(int(found[1]), 1) if found else 1


def _grid(table: LexborNode, cells_left: int) -> list[list[Cell]]:
    rows: list[dict[int, Cell]] = []
    hanging: dict[int, tuple[Cell, int]] = {}  # By column: a cell from above, and its last row.
    width = 0
    for number, line in enumerate(table.css("tr")):
        row = {column: cell for column, (cell, last) in hanging.items() if last >= number}
        column = 0
        for node in (child for child in line.iter() if child.tag in ("td", "th")):
            while column in row:
                column += 1
            across = _span(node, "colspan")
            cell = Cell(_text(node), wide=across > 1)
            for place in range(column, min(column + across, _MAX_COLUMNS)):
                row[place] = cell
                hanging[place] = (cell._replace(continued=True), number + _span(node, "rowspan") - 1)
            column += across
        rows.append(row)
        width = max(width, max(row, default=0) + 1)
        if width * len(rows) > cells_left:
            raise SourceError(f"the tables hold more than {MAX_CELLS:,} cells")
    return [[row.get(column, Cell()) for column in range(width)] for row in rows if row]

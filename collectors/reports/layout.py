"""Gives each number of a table its model and benchmark labels, whether models are rows or columns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from collectors.reports import vocabulary
from collectors.reports.benchmarks import BenchmarkNames, is_detail
from collectors.reports.labels import figures, is_category, is_setting, one_line, plain
from collectors.reports.models import looks_like_model
from collectors.reports.tables import Cell
from collectors.text import is_missing
from monitor.catalog import maker_of

_SHOTS = re.compile(r"(?i)^\W*(n|num|few)?\W*shots?\W*$")
_METRIC = re.compile(r"(?i)metric|shot|setting|prompt|mode\b|scaffold|harness|effort|tools")
_CATEGORY_TITLE = re.compile(
    r"(?i)categor|capabilit|abilit|skill|description|^(task )?type|类别|类型|能力|维度"
)
_PART_TITLE = re.compile(r"(?i)sub|split|language|length")
_NAME_TITLE = re.compile(r"(?i)model|bench|dataset")
_SIZE_LABEL = re.compile(r"(?i)param|size")
_SIZE = re.compile(r"(?i)[ae]?[\d.x]+ ?[bmt]\b.*")
_NAME_ENDING = re.compile(r"(?i)\W*(bench|eval|qa|arena|500)\W*")
_GROUP = re.compile(r"(?i)\b(models|llms|source|weights?|proprietary|baselines?|ours|closed|open)\b")


@dataclass(slots=True)
class Label:
    """The texts that head a cell's row or its column, as printed."""

    name: str
    qualifiers: list[str] = field(default_factory=list)  # From columns such as Language. May name a part.
    settings: list[str] = field(default_factory=list)  # From columns such as Metric and Shots.
    groups: list[str] = field(default_factory=list)  # Section rows, categories and shared headers.


@dataclass(slots=True)
class Entry:
    model: Label
    benchmark: Label
    cell: Cell


@dataclass(slots=True)
class _Row:
    cells: list[Cell]
    section: str


def entries(rows: list[list[Cell]], names: BenchmarkNames) -> Iterator[list[Entry]]:
    """The numbers under each header of a table. Most tables have one header."""
    header: list[list[Cell]] = []
    body: list[_Row] = []
    section = ""
    for row in rows:
        texts = {one_line(cell.text) for cell in row if not cell.continued} - {""}
        if header and _holds_scores(row, first=not body):
            body += [_Row(cells, section) for cells in _unstacked(row)]
        elif len(texts) == 1 and (row[0].text or body) and (header or row[0].wide):
            section = texts.pop()
        elif not body:
            header.append(row)
        elif sum(looks_like_model(text) or names.is_likely(text) for text in texts) >= max(2, len(row) / 2):
            yield _Grid(header, body, names).entries()
            header, body = [row], []
    if body:
        yield _Grid(header, body, names).entries()


def _numbers(cell: Cell) -> bool:
    return any(map(figures, (cell.text, *cell.text.split("\n")[:1])))


def _holds_scores(row: list[Cell], *, first: bool) -> bool:
    """Whether a row holds scores. Years with no label, or a date among names, belong to the header."""
    labelled = any(cell.text and not cell.continued and not _numbers(cell) for cell in row)
    numbers = [cell.text for cell in row[1:] if _numbers(cell)]
    unlabelled = not any(re.search(r"[^\W\d]", cell.text) and not cell.continued for cell in row[:2])
    words = [cell for cell in row if not (_numbers(cell) or cell.continued or is_missing(cell.text))]
    if first and unlabelled and len(words) > len(numbers):
        return False
    decimals = any("." in text for text in numbers)
    dated = first and not decimals and any(re.fullmatch(r"0\d{3}|[12]\d{3}", text) for text in numbers)
    return (
        bool(numbers)
        and (labelled or decimals)
        and not (dated and len(words) > len(numbers) + bool(row[0].text))
    )


def _unstacked(row: list[Cell]) -> list[list[Cell]]:
    """Splits a row that holds several rows, written with line breaks in every cell."""
    stacks = [cell.text.split("\n") for cell in row]
    depths = {len(lines) for cell, lines in zip(row, stacks, strict=True) if _numbers(cell)}
    depth = max(depths)
    stacked = all(
        figures(line) or is_missing(line) for lines in stacks if figures(lines[0]) for line in lines
    )
    named = [index for index, lines in enumerate(stacks) if len(lines) == depth and not _numbers(row[index])]
    if depths == {1} or len(depths) > 1 or not stacked or not named:
        return [row]
    first = max(index for index in named if index == named[0] or not is_missing(stacks[index][0]))
    return [
        [
            Cell(lines[line]) if len(lines) == depth and (index >= first or _numbers(cell)) else cell
            for index, (cell, lines) in enumerate(zip(row, stacks, strict=True))
        ]
        for line in range(depth)
    ]


def _with_spans(header: list[list[Cell]], first: int) -> list[list[Cell]]:
    """The header with each name spread over the blank cells after it that stand above a size or setting."""
    if len(header) < 2:
        return header
    top, *rest = header
    top = list(top)
    for column in range(first + 1, len(top)):
        below = one_line("\n".join(row[column].text for row in rest))
        completes = _SIZE.fullmatch(below) or vocabulary.MODEL_VARIANT.fullmatch(below) or is_setting(below)
        if completes and top[column - 1].text and not top[column].text:
            top[column - 1] = top[column] = top[column - 1]._replace(wide=True)
    return [top, *rest]


def _share(texts: list[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, texts)) / len(texts) if texts else 0.0


class _Grid:
    """One header and the rows beneath it."""

    def __init__(self, header: list[list[Cell]], body: list[_Row], names: BenchmarkNames) -> None:
        self._body, self._names = body, names
        width = range(len(body[0].cells))
        numeric = [column for column in width[1:] if self._is_numeric(column)]
        edge = numeric[0] if numeric else 0
        self._facts = [row for row in header[1:] if self._states_a_fact(row[:edge])]
        self._header = _with_spans([row for row in header if row not in self._facts], edge)
        self._titles = [one_line("\n".join(cell.text for cell in self._stack(column))) for column in width]
        self._scores = [column for column in numeric if not _SHOTS.match(self._titles[column])]
        self._labels = [column for column in width if column not in self._scores]

    def _is_numeric(self, column: int) -> bool:
        cells = [row.cells[column] for row in self._body]
        words = sum(not (_numbers(cell) or cell.wide or is_missing(plain(cell.text))) for cell in cells)
        return sum(map(_numbers, cells)) >= max(words, 1)

    @staticmethod
    def _states_a_fact(labels: list[Cell]) -> bool:
        """Whether these labels head a row such as Parameters, between the header and the scores."""
        return any(
            vocabulary.NOT_A_SCORE.search(one_line(cell.text)) and not cell.continued for cell in labels
        )

    def _stack(self, column: int) -> list[Cell]:
        cells = (row[column] for row in self._header)
        return [cell for cell in cells if not cell.continued and not is_missing(plain(cell.text))]

    def _column(self, column: int) -> list[str]:
        """A label column's texts, with a blank standing for the text above it in its section."""
        texts: list[str] = []
        for number, row in enumerate(self._body):
            same_section = number > 0 and self._body[number - 1].section == row.section
            texts.append(row.cells[column].text or (texts[-1] if same_section else ""))
        return texts

    def _name_column(self, test: Callable[[str], bool]) -> tuple[float, int]:
        choices = [column for column in self._labels if column < self._scores[-1]]
        texts = {column: {row.cells[column].text for row in self._body} for column in choices}
        names = {column: sum(not _SIZE.fullmatch(text) for text in texts[column]) for column in choices}
        shares = {column: _share(self._column(column), test) for column in choices}
        best = max(
            choices,
            key=lambda column: (
                shares[column] * names[column],
                bool(_NAME_TITLE.search(self._titles[column])),
                names[column],
            ),
        )
        return shares[best], best

    def entries(self) -> list[Entry]:
        if not self._scores:
            return []
        titles = [self._titles[column] for column in self._scores]
        benchmarks, benchmark_column = self._name_column(self._names.in_label)
        models, model_column = self._name_column(looks_like_model)
        benchmarks_down = benchmarks + _share(titles, looks_like_model)
        models_across = benchmarks_down >= models + _share(titles, self._names.in_label)
        down = self._row_labels(benchmark_column if models_across else model_column, models_across)
        across = (
            self._model_headers()
            if models_across
            else [self._benchmark_header(each) for each in self._scores]
        )
        return [
            Entry(top, side, cell) if models_across else Entry(side, top, cell)
            for row, side in zip(self._body, down, strict=True)
            for top, column in zip(across, self._scores, strict=True)
            if not (cell := row.cells[column]).continued and figures(cell.text)
        ]

    def _row_labels(self, name_column: int, benchmarks: bool) -> list[Label]:
        names = self._column(name_column)
        labels = [Label(name, groups=[row.section]) for name, row in zip(names, self._body, strict=True)]
        for column in (column for column in self._labels if column != name_column):
            title = self._titles[column]
            is_group = column < name_column and not _METRIC.search(title)
            qualifies = benchmarks and name_column < column < self._scores[0]
            if qualifies and self._describes(column, names):
                continue
            texts = self._column(column) if is_group else [row.cells[column].text for row in self._body]
            for label, text in zip(labels, map(one_line, texts), strict=True):
                if is_missing(text) or text == one_line(label.name):
                    continue
                if _SHOTS.match(title):
                    label.settings.append(f"{text}-shot" if text[-1].isdigit() else text)
                elif _METRIC.search(title):
                    label.settings.append(text)
                elif qualifies:
                    _qualify(label, text, title)
                elif not benchmarks and _SIZE.fullmatch(text):
                    label.name += (
                        f" {text}" if len(set(names)) < len(names) and not _has_size(label.name) else ""
                    )
                else:
                    label.groups.append(text)
        return labels

    def _describes(self, column: int, names: list[str]) -> bool:
        """Whether a column only says what each benchmark tests, and so has no bearing on its scores."""
        title = self._titles[column]
        texts = [text for row in self._body if (text := one_line(row.cells[column].text))]
        if _METRIC.search(title) or _PART_TITLE.search(title) or len(set(names)) < len(names):
            return False  # A benchmark in several rows has parts, and this column may name them.
        phrases = _share(texts, lambda text: " " in text and bool(vocabulary.TOPIC.search(text)))
        return bool(_CATEGORY_TITLE.search(title)) or (len(texts) > 1 and phrases > 0.5)

    def _model_headers(self) -> list[Label]:
        labels = []
        lowest = [one_line(cell.text) for cell in self._header[-1]]
        for column in self._scores:
            label, stack = Label(""), self._stack(column)
            for number, cell in enumerate(stack):
                text = one_line(cell.text)
                below = one_line("\n".join(each.text for each in stack[number + 1 :]))
                is_heading = maker_of(below) and not maker_of(text) and text[-1] != "-" and below[0] != "-"
                if is_heading or (cell.wide and below and (looks_like_model(below) or _GROUP.search(text))):
                    label.groups.append(text)
                elif number and stack[number - 1].wide and label.name and _is_measure(text, lowest):
                    label.qualifiers.append(text)
                else:
                    label.name += f"\n{cell.text}"
            labels.append(label)
        sizes = [row for row in self._facts if any(_SIZE_LABEL.search(cell.text) for cell in row)]
        names = [one_line(label.name) for label in labels]
        if sizes and len(set(names)) < len(names):
            totals = [row for row in sizes if not any("activ" in cell.text.lower() for cell in row)] or sizes
            for label, column in zip(labels, self._scores, strict=True):
                if _SIZE.fullmatch(size := one_line(totals[0][column].text)) and not _has_size(label.name):
                    label.name += f"\n{size}"
        return labels

    def _benchmark_header(self, column: int) -> Label:
        label, stack = Label(""), self._stack(column)
        for number, cell in enumerate(stack):
            text = one_line(cell.text)
            below = [each.text for each in stack[number + 1 :] if not _NAME_ENDING.fullmatch(each.text)]
            if below and self._heads_group(cell, below):
                label.groups.append(text)
            elif number and stack[number - 1].wide and label.name:
                if vocabulary.SPLIT.fullmatch(text):
                    label.name += f"\n{cell.text}"
                else:
                    label.qualifiers.append(text)
            else:
                label.name += f"\n{cell.text}"
        return label

    def _heads_group(self, cell: Cell, below: list[str]) -> bool:
        """Whether a header cell is a category or suite above a benchmark, rather than part of its name."""
        text, rest = one_line(cell.text), one_line("\n".join(below))
        is_named_below = any(map(self._names.in_label, below))
        if cell.wide:
            is_group = is_category(text) or any(map(self._names.stands_alone, self._beneath(cell)))
            return is_named_below or (is_group and not is_detail(rest))
        if self._names.is_known(f"{text} {rest}") or vocabulary.PART.search(text):
            return False  # A wrapped name, such as "Chinese SimpleQA".
        if is_named_below and (vocabulary.TOPIC.fullmatch(text) or vocabulary.SUITE.fullmatch(text)):
            return True
        # A narrow header can be the first line of a name, so it is a group only among other groups.
        line = next(row for row in self._header if cell in row)[self._scores[0] :]
        has_groups = any(each.wide or is_category(one_line(each.text)) for each in line if each != cell)
        is_phrase = " " in text and is_named_below and not self._names.is_likely(text)
        return has_groups and (is_phrase or is_category(text)) and not is_detail(rest)

    def _beneath(self, cell: Cell) -> list[str]:
        """The lowest header text of each column that a wide cell covers."""
        stacks = map(self._stack, self._scores)
        return [stack[-1].text for stack in stacks if cell in stack[:-1]]


def _qualify(label: Label, text: str, title: str) -> None:
    """Adds to a benchmark's label the text of a column between its name and its scores."""
    name = one_line(label.name)
    if vocabulary.SPLIT.fullmatch(text):
        label.name += f" ({text})"
    elif (is_category(name) or vocabulary.SUITE.fullmatch(name)) and not is_detail(text):
        label.groups.append(name)
        label.name = text
    elif "length" in title.lower() or not vocabulary.NOT_A_SCORE.search(title):
        label.qualifiers.append(text)


def _is_measure(text: str, beside: list[str]) -> bool:
    """Whether the text under a model's wide header is a metric, rather than a size or stage of that model."""
    completes = _SIZE.fullmatch(text) or vocabulary.MODEL_VARIANT.fullmatch(text)
    return not completes and (is_setting(text) or beside.count(text) > 1)


def _has_size(name: str) -> bool:
    return bool(re.search(r"(?i)\d[bmt]\b", name))

"""Printing. Data goes to standard output; everything else, progress too, goes to standard error."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import TYPE_CHECKING, Any, NamedTuple

from monitor.wording import words

if TYPE_CHECKING:
    from rich.status import Status

_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_GAP, _NARROWEST = "  ", 8


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


class Column(NamedTuple):
    key: str
    title: str = ""
    show: Callable[[Any], str] = _text  # Gets the value as JSON has it. Not called for None.


class TextTable(NamedTuple):
    rows: Iterable[Any]
    columns: Sequence[Column] = ()  # Default: every field.
    empty: str = "Nothing to show."


class Hint(NamedTuple):
    """Helps to read a table, and is no part of it."""

    text: str


Block = str | TextTable | Hint


def columns(*keys: str, show: Callable[[Any], str] = _text) -> list[Column]:
    return [Column(key, show=show) for key in keys]


def excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 110 else f"{text[:109]}…"


def signed_points(fraction: float) -> str:
    return f"{100 * fraction:+.1f}"


def show(blocks: Iterable[Block]) -> None:
    from pydantic_core import to_jsonable_python

    for block in blocks:
        if isinstance(block, str):
            say(block)
        elif isinstance(block, Hint):
            note(block.text)
        elif records := to_jsonable_python(list(block.rows), inf_nan_mode="null"):
            print("\n".join(line.rstrip() for line in _lines(records, block.columns or columns(*records[0]))))
        else:
            note(block.empty)


def _lines(records: Sequence[Mapping[str, Any]], shown: Sequence[Column]) -> Iterator[str]:
    """Numbers stand to the right. On a terminal, text is wrapped until the table fits."""
    from rich.cells import cell_len

    numeric = [any(type(record.get(one.key)) in (int, float) for record in records) for one in shown]
    rows = [[one.title or words(one.key) for one in shown]]
    rows += (
        ["–" if (value := record.get(one.key)) is None else _inert(one.show(value)) for one in shown]
        for record in records
    )
    widths = [
        max(cell_len(line) for cell in cells for line in cell.split("\n"))
        for cells in zip(*rows, strict=True)
    ]
    room = shutil.get_terminal_size().columns - len(_GAP) * (len(shown) - 1)
    while sys.stdout.isatty() and sum(widths) > room:
        widest = max(range(len(shown)), key=lambda place: 0 if numeric[place] else widths[place])
        if numeric[widest] or widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
    for row in rows:
        for parts in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
            spaces = (" " * (width - cell_len(part)) for part, width in zip(parts, widths, strict=True))
            cells = zip(parts, spaces, numeric, strict=True)
            yield _GAP.join(space + part if is_right else part + space for part, space, is_right in cells)
        if row is rows[0]:
            yield "─" * (sum(widths) + len(_GAP) * (len(shown) - 1))


def _wrapped(cell: str, width: int) -> list[str]:
    return [
        part for line in cell.split("\n") for part in (wrap(line, width) if len(line) > width else [line])
    ]


def say(text: str = "") -> None:
    """A line of a result that is prose."""
    print(_inert(text))


def note(text: str) -> None:
    print(_inert(text), file=sys.stderr)


def _inert(text: str) -> str:
    """The text without control characters, with which a source could steer the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


class Progress:
    """Hears of each step of long work, and tells nobody."""

    def step(self, text: str) -> None:
        pass

    def counter(self, what: str) -> Callable[[int, int], None]:
        """Gives a function of (done, total). Off a terminal it makes a step of each quarter."""
        parts, reached = (100 if sys.stderr.isatty() else 4), -1

        def count(done: int, total: int) -> None:
            nonlocal reached
            if (part := parts * done // max(total, 1)) != reached:
                reached = part
                self.step(f"{what}: {done:,} of {total:,}")

        return count

    def finish(self) -> None:
        """Call it before printing. A later step starts anew."""


class ShownProgress(Progress):
    """A spinner on a terminal, else plain lines."""

    _spinner: "Status | None" = None

    def step(self, text: str) -> None:
        if not sys.stderr.isatty():
            note(f"{text}…")
            return
        from rich.console import Console
        from rich.text import Text

        self._spinner = self._spinner or Console(stderr=True).status("")
        self._spinner.update(Text(_inert(text)))
        self._spinner.start()

    def finish(self) -> None:
        if self._spinner:
            self._spinner.stop()

"""A question is declared once: a request model, a function and its `Answer`.

The command, the route, the CSV, the data frame and a page's data are all made from that declaration.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import TypeAdapter

from monitor.features import FEATURES
from monitor.records import plain
from monitor.refresh.rescore import ensure_fresh, state_for_reading
from monitor.service import Service, open_service
from monitor.settings import Settings, load_settings
from monitor.state.current import State
from monitor.state.views import View, cohort_in_words
from monitor.surfaces.csv_text import csv_text
from monitor.surfaces.parameters import Request
from monitor.surfaces.terminal import Block, Column, Progress

R = TypeVar("R", bound=Request)
Row = TypeVar("Row", covariant=True)
A = TypeVar("A", bound="Answer[Any] | None", covariant=True)


class Context:
    """What a question may use. Nothing is opened before it is needed, so `--file` touches no store."""

    over_http = False
    for_agent = False

    def __init__(self, output: str, progress: Progress | None = None) -> None:
        self.output = output  # The format that was asked for.
        self.progress = progress or Progress()
        self.notes: list[str] = []  # What was found on the way. They are given with any answer.

    @cached_property
    def settings(self) -> Settings:
        return load_settings()

    @cached_property
    def service(self) -> Service:
        """For writing, and for reading what needs no figures."""
        return open_service(self.settings)

    @cached_property
    def state(self) -> State:
        """With today's figures, which may take a refresh."""
        state = state_for_reading(self.service, self.progress.step)
        self.notes += state.notes
        return state

    def state_about(self, view: View) -> State:
        """`state`, with a note that says which models the view is about if that is a cohort."""
        state = self.state
        self.notes.append(cohort_in_words(state, view))
        return state

    def rescore(self, *, take_over: bool = False) -> None:
        """After a write."""
        ensure_fresh(self.service, self.progress.step, self.notes.append, take_over=take_over)
        self.progress.finish()

    def close(self) -> None:
        if "service" in vars(self):
            self.service.store.close()


@dataclass(frozen=True)
class Answer(Generic[Row]):
    row_type: type[Row]  # Gives the columns, also where there is no row.
    rows: Sequence[Row]
    _: KW_ONLY
    summary: Any = None  # The one object that JSON gives in place of the rows.
    notes: Sequence[str] = ()  # What the reader has to know beside the data.
    credits: Iterable[str] = ()  # The sources of the data.
    columns: Sequence[Column] = ()  # For a terminal. Default: every field.
    empty: str = "Nothing to show."
    display: Iterable[Block] | None = None  # For a terminal, in place of one table of the rows.
    text: str | None = None  # The answer in a format of the question's own.
    failed: bool = False  # The command exits with 1.

    def fields(self) -> list[str]:
        declared = TypeAdapter(self.row_type).json_schema(mode="serialization").get("properties")
        return list(declared or (column.key for column in self.columns))

    def csv(self, part: slice = slice(None)) -> str:
        records = plain(list(self.rows[part]))
        return csv_text(records, () if records else self.fields())

    def all_notes(self, context: Context) -> list[str]:
        return list(dict.fromkeys(filter(None, (*context.notes, *self.notes))))


@dataclass(frozen=True)
class Question(Generic[R, A]):
    """The function's docstring is the help. One that returns None is a command that prints no data."""

    ask: Callable[[Context, R], A]
    commands: tuple[str, ...]
    routes: tuple[str, ...]  # Under /api/v1.
    gives: Any = None  # The type of a route's JSON, or the media type of its text. A list is paged.
    formats: tuple[str, ...] = ()  # Its own, beside table, JSON and CSV.
    command_lists_rows: bool = False  # The command's JSON is the rows, although the route's is the summary.
    follows_state: bool = True  # False if the answer can change while the state stays.

    def __call__(self, context: Context, request: R) -> A:
        return self.ask(context, request)

    @cached_property
    def request(self) -> type[R]:
        request: type[R] = list(get_type_hints(self.ask).values())[1]
        return request

    @cached_property
    def has_data(self) -> bool:
        return get_type_hints(self.ask)["return"] is not type(None)

    @property
    def help(self) -> str:
        return " ".join((self.ask.__doc__ or "").split())


def question(
    command: str | Sequence[str] = (), route: str | Sequence[str] = (), **options: Any
) -> Callable[[Callable[[Context, R], A]], Question[R, A]]:
    """Declares the function as a `Question`, with its command, its route, or both."""
    commands, routes = ((one,) if isinstance(one, str) else tuple(one) for one in (command, route))
    return lambda ask: Question(ask, commands, routes, **options)


def questions_of(*features: str) -> Iterator[Question[Any, Any]]:
    """Those that these features declare, or all."""
    for feature in features or FEATURES:
        for name in import_module(f"monitor.{feature}").QUESTIONS_IN:
            module = import_module(f"monitor.{feature}.{name}")
            for found in vars(module).values():
                if isinstance(found, Question) and found.ask.__module__ == module.__name__:
                    yield found

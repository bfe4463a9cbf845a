"""Mistakes that a user can mend. They are shown as a message, never as a traceback."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

DID_YOU_MEAN = " Did you mean "
_Spelling = Callable[[str, str], str]  # Writes an option from its name and its value, which may be empty.

_SPELLING: ContextVar[_Spelling] = ContextVar(
    "spelling of options", default=lambda name, value: f"--{name.replace('_', '-')} {value}".rstrip()
)


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and any remedy."""

    def __init__(self, message: str, parameter: str | None = None) -> None:
        super().__init__(message)
        self.parameter = parameter  # The one at fault, if that is known.


class NotInstalledError(UserError):
    """An optional extra is missing."""


class TooLargeError(UserError):
    """Input past a stated limit."""


class RefusedError(UserError):
    """What would show the user's own scores to anybody."""


class NotFoundError(UserError):
    """A name that matches nothing."""


class UnknownNameError(NotFoundError):
    """With what may have been meant, which a page offers as links."""

    def __init__(self, cause: str, typed: str, suggestions: Sequence[str]) -> None:
        super().__init__(f"{cause}{DID_YOU_MEAN}{', '.join(suggestions)}?" if suggestions else cause)
        self.typed, self.suggestions = typed, suggestions


@contextmanager
def errors_about(parameter: str) -> Iterator[None]:
    """Names the parameter in each mistake that names none yet."""
    try:
        yield
    except UserError as error:
        error.parameter = error.parameter or parameter
        raise


def option(name: str, value: str = "") -> str:
    """An option as the reader of a message writes it: `--as-of DAY` in a command, else `as_of=DAY`.

    Call it when the message is made, never for a constant.
    """
    return _SPELLING.get()(name, value)


@contextmanager
def options_spelt(spelling: _Spelling) -> Iterator[None]:
    before = _SPELLING.set(spelling)
    try:
        yield
    finally:
        _SPELLING.reset(before)


@contextmanager
def options_as_parameters() -> Iterator[None]:
    """For messages to HTTP and Python callers."""
    with options_spelt(lambda name, value: f"`{name}={value}`" if value else f"`{name}`"):
        yield


def close_matches(name: str, known: Iterable[str], least_similarity: int = 60) -> list[str]:
    """Up to three known names that a mistyped one may mean, likeliest first. Equal names score 100."""
    from rapidfuzz import fuzz, process  # Every command imports this module, and few need to suggest.

    found = process.extract(name, list(known), scorer=fuzz.ratio, limit=3, score_cutoff=least_similarity)
    return [match for match, _, _ in found]

"""The kinds of anchor. Apart from the endpoint, so that the command line can name them without loading it."""

from dataclasses import dataclass
from enum import StrEnum


class Anchors(StrEnum):
    """How an endpoint rewrites a use case before the search."""

    EXAMPLES = "examples"
    REPHRASE = "rephrase"
    SHORTHAND = "shorthand"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class SearchOptions:
    """How to search. With `judge` off, or no endpoint set, nothing leaves the machine."""

    judge: bool = True
    anchors: Anchors = Anchors.EXAMPLES
    timeout: float = 60
    bm25: bool = False

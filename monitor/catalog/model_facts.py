"""A model's release date, size and openness, chosen from what its sources and its name say."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from monitor.catalog.model_names import hyphenate
from monitor.catalog.stamps import Stamp

EARLIEST_DAY = date(2010, 1, 1)
EARLY_ACCESS_DAYS = 45  # Evaluators often get a model some weeks before everyone else.
_AGREEING_DAYS = 14
_STAMP_SLACK_DAYS = 60


class Sighting(NamedTuple):
    """One distinct way in which a source has shown a model."""

    name: str
    source: str
    released: date | None
    first_measured: date | None
    first_seen: date
    organization: str = ""


class Release(NamedTuple):
    day: date | None
    flag: str = ""  # Why the day must stay off the time axis.


def reconcile(sightings: Sequence[Sighting], stamp: Stamp | None) -> Release:
    """The possible date that most sources agree on. With none possible, the stated one and its flag."""
    votes = {(sighting.source, sighting.released) for sighting in sightings if sighting.released}
    stamped = stamp.span(date.min)[0] if stamp and stamp.year and stamp.day else None
    if not votes and not stamped:
        return Release(None)
    flags = {day: _flag(day, sightings, stamp, _agreeing(day, votes)) for _, day in votes}
    if possible := [(source, day) for source, day in votes if not flags[day]]:
        return Release(_elect(possible))
    if stamped and not _flag(stamped, sightings, stamp, 0):
        return Release(stamped)
    day = _elect(list(votes)) if votes else None
    return Release(day, flags[day] if day else "")


def _elect(votes: list[tuple[str, date]]) -> date:
    counts = Counter(day for _, day in votes)
    if len(counts) == 1:
        return votes[0][1]

    def support(day: date) -> tuple[int, bool, int, date]:
        # The 1st often stands for "some day that month". A tie goes to the later date, since one that is
        # too early puts a false record on the frontier.
        return _agreeing(day, votes), day.day != 1, counts[day], day

    return max(counts, key=support)


def _agreeing(day: date, votes: Iterable[tuple[str, date]]) -> int:
    return len({source for source, other in votes if abs((other - day).days) <= _AGREEING_DAYS})


def _flag(day: date, sightings: Sequence[Sighting], stamp: Stamp | None, backers: int) -> str:
    if day < EARLIEST_DAY:
        return f"The release date {day} is too early for a language model."
    if stamp and stamp.days_from(day) > _STAMP_SLACK_DAYS:
        return f"The release date {day} contradicts the stamp {stamp.text()} in the model's name."
    seen = min((s.first_seen for s in sightings), default=day)
    if (day - seen).days > EARLY_ACCESS_DAYS:
        return (
            f"The release date {day} is {(day - seen).days} days after the model was first seen, on {seen}."
        )
    early = {
        (s.first_measured, s.source)
        for s in sightings
        if s.first_measured
        and s.first_measured >= EARLIEST_DAY
        and (day - s.first_measured).days > EARLY_ACCESS_DAYS
    }
    # Run dates can be wrong too: the name's own stamp outweighs them, and so does a majority of sources.
    if early and not stamp and backers <= len({source for _, source in early}):
        run = min(early)[0]
        return (
            f"The release date {day} is {(day - run).days} days after the model was first measured, on {run}."
        )
    return ""


SETTINGS, NAME = "settings", "name"

_BILLIONS = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z\d])(?!-tok)")
_MILLIONS = re.compile(r"(?<![a-z\d.])([1-9]\d{1,3})m(?![a-z\d])(?!-tok)")
# Experts multiply the size in "8x7b", "7b-x2" and "17b-16e", and "0-5b" may be 0.5.
_NOT_THE_TOTAL = re.compile(r"\d-?x-?[\d.]+[bm]|\d[bm]-?x-?\d|\db-\d+e(?![a-z])|-[01]-\db")
_UNDERSCORE_AS_POINT = re.compile(r"-\d_\db", re.IGNORECASE)
_ACTIVE = re.compile(r"-[ae](\d+(?:\.\d+)?)b(?![a-z\d])", re.IGNORECASE)
_SLIPPED_DECIMAL_POINT = 8


class ModelFacts(NamedTuple):
    """What one source, or the user's settings, says of a model under one name."""

    name: str
    source: str
    params: float | None = None
    open_weights: bool | None = None
    released: date | None = None  # Tells which snapshot a bare name means.


class Size(NamedTuple):
    params: float  # Total parameters, in billions.
    source: str  # A source's name, `SETTINGS` or `NAME`.


class Openness(NamedTuple):
    open_weights: bool
    source: str


def size_in_name(id: str, spellings: Iterable[str] = ()) -> float | None:
    """The total parameters that a model's id gives, in billions, if it can be read in only one way."""
    name = hyphenate(id.rpartition("/")[2])
    if " + " in id or _NOT_THE_TOTAL.search(name) or any(map(_UNDERSCORE_AS_POINT.search, (id, *spellings))):
        return None
    sizes = {float(size) for size in _BILLIONS.findall(name)}
    sizes |= {int(size) / 1000 for size in _MILLIONS.findall(name)}
    return sizes.pop() or None if len(sizes) == 1 else None


def choose_size(id: str, facts: Iterable[ModelFacts], spellings: Iterable[str] = ()) -> Size | None:
    """The user's figure, else the middle one of the sources' that the name allows, else the name's."""
    named = size_in_name(id, spellings)
    least = max(map(float, _ACTIVE.findall(id)), default=0.0)
    most = _SLIPPED_DECIMAL_POINT * named if named else math.inf
    stated = sorted({Size(one.params, one.source) for one in facts if one.params})
    own = [size for size in stated if size.source == SETTINGS]
    likely = own or [size for size in stated if least < size.params < most]
    if likely:
        return likely[(len(likely) - 1) // 2]
    return Size(named, NAME) if named else None


def choose_openness(facts: Iterable[ModelFacts]) -> Openness | None:
    """The user's word, else that of most sources. A tie leaves it unknown."""
    stated = sorted({Openness(one.open_weights, one.source) for one in facts if one.open_weights is not None})
    votes = [one for one in stated if one.source == SETTINGS] or stated
    opened, closed = ([one for one in votes if one.open_weights == side] for side in (True, False))
    return None if len(opened) == len(closed) else max(opened, closed, key=len)[0]

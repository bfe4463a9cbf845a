"""What is known of each benchmark, and from whom."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from datetime import date
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from monitor.catalog.benchmark_ids import BenchmarkIds, listed, listed_id, near_matches
from monitor.catalog.benchmark_names import has_trait
from monitor.catalog.editions import EditionGuess, EditionName, read_edition
from monitor.catalog.facts import BenchmarkFacts, Listing, Mention, StatedFacts, newer_editions
from monitor.catalog.families import Families
from monitor.errors import UserError

_STATED_FIELDS = (
    "chance", "ceiling", "items", "released", "domain", "description", "caveat", "link", "unbounded",
    "successor",
)  # fmt: skip
_INHERITED_FIELDS = (
    "domain", "tools_optional", "lower_is_better", "undirected", "unbounded", "aggregate", "repository",
)  # fmt: skip
_FAMILY_FIELDS = (*_INHERITED_FIELDS, "chance", "access")


class BenchmarkName(NamedTuple):
    id: str
    qualifier: str = ""  # Text taken off the name that is really a setting.
    part_of: str = ""


class BenchmarkCatalog:
    """Resolves benchmarks' names and gives their facts: the user's, else the shipped ones, else a source's.

    `seen` holds printed names, earliest first: an unknown benchmark takes its id from its first spelling.
    `decided` says which pairs of an older and a newer edition review accepted or rejected.
    """

    def __init__(
        self,
        overrides: Mapping[str, Mapping[str, Any]] = {},
        aliases: Mapping[str, str] = {},
        stated: Sequence[StatedFacts] = (),
        seen: Iterable[str] = (),
        decided: Mapping[tuple[str, str], bool] = {},
    ) -> None:
        named = [(name, one.benchmark) for one in stated for name in one.aliases if not listed_id(name)]
        for key, fields in reversed([*overrides.items()]):
            named += [(name, key) for name in _validated(key, {"id": key, "name": key}, fields).aliases]
        self._ids = BenchmarkIds([*named, *aliases.items()])
        self._known = dict(listed())
        self._seen: dict[str, list[str]] = {}
        self._stated: dict[str, dict[str, StatedFacts]] = {}  # For each field, the first that states it.
        self._written: dict[str, set[str]] = {}  # The fields that the user set.
        self._facts: dict[str, BenchmarkFacts] = {}
        self._listings: dict[str, Listing] = {}
        self._decided = decided
        self.mentions: dict[str, list[Mention]] = {}
        self.edition_guesses: tuple[EditionGuess, ...] = ()
        for name in seen:
            self._seen.setdefault(self.resolve(name).id, []).append(name)
        for key, fields in overrides.items():
            self._override(key, fields)
        for facts in stated:
            id = self.resolve(facts.benchmark).id
            self.mentions.setdefault(id, []).extend(facts.mentions)
            gaps = self._stated.setdefault(id, {})
            for field in _STATED_FIELDS:
                if getattr(facts, field) is not None:
                    gaps.setdefault(field, facts)

    @cached_property
    def known(self) -> Mapping[str, BenchmarkFacts]:
        """The benchmarks that the catalogue or the user describes."""
        return {id: self.facts(id) for id in self._known}

    def describes(self, id: str) -> bool:
        """Whether `known` has it, without the cost of building that."""
        return id in self._known

    @cached_property
    def heard(self) -> frozenset[str]:
        """The benchmarks of which the catalogue, the user or a source says anything, scored or not."""
        return frozenset({*self._known, *self._stated, *self._successors.values()})

    def resolve(self, name: str, setting: str = "") -> BenchmarkName:
        """The benchmark that a printed name means. The score's setting can name its version or split."""
        id, qualifier = self._ids.read(name, setting)
        whole = self._known[id].part_of if id in self._known else self._ids.wholes.get(id)
        return BenchmarkName(id, qualifier, self._ids.read(whole)[0] if whole else "")

    def facts(self, id: str) -> BenchmarkFacts:
        """What is known of a benchmark. Sources fill its gaps, and then its family's other editions do."""
        if id not in self._facts:
            facts, kin = self._own(id), self.families.kin(id, by_name=id not in listed())
            placed = [self._known[one].domain for one in kin if one in self._known]
            # A source's category must not part an edition from a family that the catalogue has placed.
            facts = self._with_stated(self._filled(facts, {"domain": next(filter(None, placed), None)}))
            for other in (self._with_stated(self._own(one)) for one in kin):
                for field in _FAMILY_FIELDS:
                    facts = self._filled(facts, {field: getattr(other, field)})
            self._facts[id] = self._linked(facts)
        return self._facts[id]

    def not_before(self, id: str) -> date | None:
        """Its release, or else the start of the year that its name has, as in "USAMO 2026"."""
        if released := self.facts(id).released:
            return released
        edition = self._edition(id)
        return date(edition.number[0], 1, 1) if edition.is_dated and not edition.is_bare else None

    def with_guesses(self, guesses: Iterable[EditionGuess]) -> Self:
        """A copy in which the sure ones are successors. This catalogue must have none."""
        guessed = copy(self)
        vars(guessed).pop("known", None)
        guessed.edition_guesses = tuple(guesses)
        guessed._facts = self._facts | {
            one.older: self.facts(one.older).model_copy(update={"successor": one.newer})
            for one in guessed.edition_guesses
            if one.sure
        }
        return guessed

    def family(self, id: str) -> list[str]:
        """All editions of the benchmark, itself among them, oldest first."""
        linked = {id, *self._successors, *(one.older for one in self.edition_guesses if one.sure)}
        chains = {one: [one, *newer_editions(one, self.facts)] for one in linked}
        found = {other for chain in chains.values() if chain[-1] == chains[id][-1] for other in chain}
        return sorted(found, key=lambda one: (-len(chains.get(one, [one])), one))

    def why_succeeded(self, id: str) -> str:
        """What the link to its successor rests on, in whole sentences."""
        for guess in self.edition_guesses:
            if guess.sure and guess.older == id:
                return guess.reason
        if "successor" in self._written.get(id, ()):
            return "Your settings say so."
        if self._own(id).successor:
            return "The catalogue says so."
        return f"Stated by {self._stated[id]['successor'].publisher or 'a source'}."

    @cached_property
    def _successors(self) -> dict[str, str]:
        """Those that the user, the catalogue or a source names."""
        told = {id: said["successor"].successor for id, said in self._stated.items() if "successor" in said}
        told |= {id: one.successor for id, one in self._known.items() if one.successor is not None}
        return {id: self.resolve(name).id for id, name in told.items() if name}

    @cached_property
    def families(self) -> Families:
        """What is settled about editions before any guess."""
        decided = {(self.resolve(a).id, self.resolve(b).id): yes for (a, b), yes in self._decided.items()}
        ids = (self._seen.keys() | self.heard) - self._ids.wholes.keys()
        return Families(ids, cache(self._edition), self._successors, self._written, decided)

    def _edition(self, id: str) -> EditionName:
        """Its stem is that of the listed benchmark, where the name begins with an alias: "HLE v2"."""
        edition = read_edition(self._known[id].name if id in self._known else self._ids.printed.get(id, id))
        spellings = map(read_edition, sorted(self._seen.get(id, ()))) if edition.is_bare else ()
        # "X 2" is as plain as "X v2" if any source prints that, whichever came first.
        edition = next((one for one in spellings if one.order == edition.order and not one.is_bare), edition)
        first = listed_id(edition.stem)
        return edition._replace(stem=read_edition(listed()[first].name).stem) if first else edition

    def knows(self, name: str) -> bool:
        """Whether a printed name means a benchmark that the catalogue or the user describes."""
        return bool(name.strip()) and self.describes(self.resolve(name).id)

    def look_up(self, name: str) -> Listing:
        if name not in self._listings:
            id, _, whole = self.resolve(name)
            if facts := self._known.get(id):
                self._listings[name] = Listing(id, whole, facts.metrics, facts.items, facts.subtasks)
            else:
                self._listings[name] = Listing(id, whole) if whole else Listing()
        return self._listings[name]

    def suggest(self, name: str, among: Iterable[str]) -> list[str]:
        return self._ids.suggest(name, among)

    def near_matches(self, ids: Iterable[str]) -> list[tuple[str, str]]:
        return near_matches({id for id in ids if not self.facts(id).part_of}, self._known)

    def _own(self, id: str) -> BenchmarkFacts:
        """Without what sources and other editions add. A part has some facts of its whole."""
        if id in self._known:
            return self._known[id]
        if id not in self._ids.printed and id:
            self.resolve(id)
        kin = self._known.get(self._ids.series.get(id, ""))
        inherited = {field: getattr(kin, field) for field in _INHERITED_FIELDS} if kin else {}
        name = self._ids.printed.get(id) or id or "?"
        if has_trait(name, "undirected"):
            inherited["undirected"] = True
        return BenchmarkFacts(id=id or "?", name=name, part_of=self._ids.wholes.get(id), **inherited)

    def _with_stated(self, facts: BenchmarkFacts) -> BenchmarkFacts:
        for field, stated in self._stated.get(facts.id, {}).items():
            facts = self._filled(facts, _cited(field, stated))
        code = facts.checklist.get("code_public")
        return self._filled(facts, {"repository": code.evidence}) if code and code.met else facts

    def _filled(self, facts: BenchmarkFacts, fields: Mapping[str, Any]) -> BenchmarkFacts:
        """With these fields, if the first fills a gap. A flag is a gap only where nobody has set it."""
        field = next(iter(fields))
        value = getattr(facts, field)
        is_gap = value in (None, ()) or (
            value is False and field != "tools_optional" and facts.id not in listed()
        )
        if is_gap and fields[field] not in (None, value) and field not in self._written.get(facts.id, ()):
            with suppress(ValidationError):  # An impossible figure fills no gap.
                return BenchmarkFacts.model_validate(facts.model_dump() | dict(fields))
        return facts

    def _override(self, key: str, fields: Mapping[str, Any]) -> None:
        id = self.resolve(key).id
        before = self._own(id).model_dump()
        if "ceiling" in fields:
            before |= {"ceiling_source": "Set by you.", "ceiling_by": "your settings", "ceiling_url": None}
        facts = _validated(key, before, fields)
        after = facts.model_dump()
        self._written.setdefault(id, set()).update(fields)
        added_to = {
            "checklist": before["checklist"] | after["checklist"],
            "aliases": tuple(dict.fromkeys(before["aliases"] + after["aliases"])),
            "notices": _undismissed(key, before["notices"] + after["notices"], facts.dismissed_notices),
            "dismissed_notices": (),
        }
        self._known[id] = _validated(key, after, added_to)

    def _linked(self, facts: BenchmarkFacts) -> BenchmarkFacts:
        """The facts with ids for the related benchmarks, which users and sources name by any alias."""
        single = ("part_of", "confused_with")
        one = {f: self.resolve(name).id for f in single if (name := getattr(facts, f))}
        lists = {"twins": facts.twins, "harder": facts.harder, "relatives": facts.harder + facts.relatives}
        many = {f: tuple(dict.fromkeys(self.resolve(name).id for name in lists[f])) for f in lists}
        return facts.model_copy(update=one | many | {"successor": self._successors.get(facts.id)})


def _cited(field: str, stated: StatedFacts) -> dict[str, Any]:
    """One field of a source's statement. Its words, and a ceiling below 1, come with who says so."""
    value, who = getattr(stated, field), stated.publisher or "a source"
    if field == "description":
        return {field: " ".join(value.split()) or None, "described_by": who}
    if field == "caveat":
        return {"caveats": f"According to {who}: {value}"}
    if field != "ceiling" or value >= 1:
        return {field: value}
    cited = {"ceiling_source": f"Stated by {who}.", "ceiling_by": who, "ceiling_url": stated.url or None}
    return {field: value} | cited


def _undismissed(key: str, notices: Sequence[Mapping[str, Any]], days: Collection[date]) -> list[Any]:
    known = dict.fromkeys(f"{one['date']} ({one['kind']}, {one['who']})" for one in notices)
    if unknown := set(days) - {one["date"] for one in notices}:
        there = f"Its notices are of: {'; '.join(known)}" if known else "It has no notices"
        raise UserError(f"[benchmarks.{key}] dismissed_notices: none is dated {min(unknown)}. {there}.")
    return [one for one in notices if one["date"] not in days]


def _validated(key: str, before: Mapping[str, Any], fields: object) -> BenchmarkFacts:
    if not isinstance(fields, Mapping):
        raise UserError(f"[benchmarks.{key}] must be a table of facts, such as: chance = 0.25")
    if "id" in fields:
        raise UserError(f"[benchmarks.{key}] cannot set an id, which follows from the name. Use an alias.")
    try:
        return BenchmarkFacts.model_validate({**before, **fields})
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            reason = f"no such field. The fields are: {', '.join(list(BenchmarkFacts.model_fields)[1:])}"
        field = ".".join(map(str, problem["loc"]))
        raise UserError(f"[benchmarks.{key}] {field}{': ' if field else ''}{reason}") from None

"""Which benchmark a printed name means."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from rapidfuzz import fuzz, process

from monitor.catalog import shipped
from monitor.catalog.benchmark_names import slug, spelling_key, with_gloss, without_metric, without_setting
from monitor.catalog.editions import edition_in, read_edition
from monitor.catalog.facts import BenchmarkFacts
from monitor.catalog.forms import form_in_name, form_in_setting

# A listed name with numbers, be they an edition or a size, takes its id from that benchmark's.
_NUMBERED = re.compile(r"(.+?[a-z])-?(v?\d+(?:-\d+)*)")
_MOST_SUGGESTIONS = 5
_FILLER = re.compile(r"bench(?:mark)?|eval(?:uation)?|dataset|test|full|all|overall|the")


class BenchmarkIds:
    """A name that is not listed takes its id from its first spelling. Of two aliases, the later wins."""

    def __init__(self, aliases: Sequence[tuple[str, str]]) -> None:
        self._aliases = {spelling_key(name): target for name, target in aliases}
        self._ids = dict(_shipped_ids())
        self._resolved: dict[str, tuple[str, str]] = {}
        self._rules = shipped.rules("benchmarks")
        self.printed: dict[str, str] = {}  # The first spelling of each that is not listed.
        self.wholes: dict[str, str] = {}  # For a subject or subtask.
        self.series: dict[str, str] = {}  # The listed benchmark of which it is a part or a numbered form.

    def read(self, name: str, setting: str = "") -> tuple[str, str]:
        """The id, and any setting taken off the name. The score's setting can name its version or split."""
        if name not in self._resolved:
            self._resolved[name] = self._read(" ".join(name.split()))
        id, qualifier = self._resolved[name]
        if not setting or spelling_key(name) in self._aliases:
            return id, qualifier
        for pattern, target in self._rules["refinements"].get(id, ()):
            if match := re.search(pattern, setting.casefold()):
                return self.read(match.expand(target))[0], qualifier
        if (form := form_in_setting(setting)) and (formed := self._in_form(id, form)):
            return formed, qualifier
        edition = edition_in(setting)
        return (edition and listed_id(f"{name} {edition}")) or id, qualifier

    def suggest(self, name: str, among: Iterable[str]) -> list[str]:
        """The ids in `among` that someone who typed `name` may have meant, likeliest first."""
        wanted = spelling_key(name)
        ids = set(among)
        scores: dict[str, float] = {}
        having = set()  # Those with the name in theirs. Beside them, one that is only spelt alike is noise.
        for key, id in [*((spelling_key(id), id) for id in ids), *self._ids.items()]:
            if id in ids:
                score = fuzz.ratio(wanted, key)
                if len(wanted) >= 3 and wanted in key:
                    score = 70 + 0.3 * score
                    having.add(id)
                scores[id] = max(score, scores.get(id, 0))
        likely = sorted(having or (id for id in scores if scores[id] >= 70), key=lambda id: (-scores[id], id))
        return likely[:_MOST_SUGGESTIONS]

    def _read(self, name: str, followed: tuple[str, ...] = ()) -> tuple[str, str]:
        """The id that a name means after aliases, and any setting taken off the name."""
        key = spelling_key(name)
        if key in self._aliases and key not in followed:
            id, qualifier = self._read(self._aliases[key], (*followed, key))
            return id, qualifier or (without_setting(name) or ("", ""))[1]
        if followed and key in followed[:-1]:  # A loop of aliases ends at the same name wherever it began.
            name = min((self._aliases[step] for step in followed[followed.index(key) :]), key=spelling_key)
        id, qualifier = self._strip(name, followed)
        if spelling_key(id) in self._aliases and spelling_key(id) not in followed:
            id = self._read(id, followed)[0]
        return id, qualifier

    def _strip(self, name: str, followed: tuple[str, ...]) -> tuple[str, str]:
        if id := self._named_form(name) or listed_id(name) or self._ids.get(spelling_key(name)):
            return id, ""
        split = without_setting(name)
        if split is None and self._is_listed_with_metric(name):
            split = without_metric(name)
        if split:
            id, qualifier = self._read(split[0], followed)
            return id, "; ".join(filter(None, (qualifier, split[1])))
        return self._enter(name), ""

    def _named_form(self, name: str) -> str:
        asked = form_in_name(name)
        return self._in_form(slug(asked.name), asked.form, asked.split) if asked else ""

    def _in_form(self, name: str, form: str, split: str = "") -> str:
        """The id of a benchmark or a part in that form. Empty if it has only one, or for another split."""
        whole, id = _part(name) or (listed_id(name) or "",) * 2
        usual = self._rules["forms"].get(whole)
        if not usual or split not in ("", usual["split"]):
            return ""
        formed = whole if form == usual["form"] else f"{whole}-{form}"
        if id != whole:
            id = formed + id.removeprefix(whole)
            self.wholes[id] = self.series[id] = formed
            return id
        return formed

    def _is_listed_with_metric(self, name: str) -> bool:
        while split := without_setting(name) or without_metric(name):
            if listed_id(name := split[0]) or self._named_form(name):
                return True
        return False

    def _enter(self, name: str) -> str:
        """Gives an id to a name that is not listed: a part, another version, or something new."""
        id, key = slug(name), spelling_key(name)
        whole, series, edition, contests = "", "", read_edition(name), self._rules["contests"]
        if part := _part(id):
            whole, id = part
        elif edition.stem in contests and edition.is_dated and str(edition.number[0]) not in name:
            return self._read(f"{edition.stem.upper()} {edition.number[0]}")[0]
        elif (numbered := _NUMBERED.fullmatch(id)) and (series := listed_id(numbered[1]) or ""):
            id = f"{re.sub(r'-v?[0-9]+$', '', series)}-{numbered[2]}"
        elif id.split("-")[0] in contests:
            series = "aime"
        id = self._ids.setdefault(spelling_key(id), id)
        self._ids[key] = id
        self.printed.setdefault(id, name)
        if whole:
            self.wholes[id] = whole
        if whole or series:
            self.series[id] = whole or series
        return id


def listed_id(name: str) -> str | None:
    """The shipped benchmark that this name means."""
    ids, key = _shipped_ids(), spelling_key(name)
    if id := ids.get(key) or ids.get(key.removesuffix("external")):
        return id
    if (halves := with_gloss(name)) and (id := ids.get(spelling_key(halves[0]))):
        return id if id == ids.get(spelling_key(halves[1])) else None
    return None


def near_matches(ids: Iterable[str], known: Collection[str]) -> list[tuple[str, str]]:
    """Pairs that differ by a typing error, word order or a filler word, and are not both `known`."""
    by_numbers: dict[tuple[str, ...], dict[str, str]] = {}  # Numbers must agree.
    for id in sorted(ids):
        numbers = tuple(re.findall(r"[\d.]+", spelling_key(id)))
        by_numbers.setdefault(numbers, {})[id] = spelling_key(_FILLER.sub("", id))
    pairs = set()
    for keys in by_numbers.values():
        for id in keys.keys() - known:
            for _, score, other in process.extract(keys[id], keys, scorer=fuzz.ratio, score_cutoff=50):
                if other != id and _alike(id, other, score):
                    pairs.add((min(id, other), max(id, other)))
    return sorted(pairs)


@cache
def listed() -> dict[str, BenchmarkFacts]:
    return {facts.id: facts for facts in shipped.benchmarks()}


@cache
def _shipped_ids() -> dict[str, str]:
    return {
        spelling_key(name): facts.id
        for facts in shipped.benchmarks()
        for name in (facts.id, facts.name, facts.harness_task, facts.inspect_task, *facts.aliases)
        if name
    }


def _part(id: str) -> tuple[str, str] | None:
    """The whole and the part's own id, for a subject or subtask."""
    for whole, rule in shipped.rules("benchmarks")["parts"].items():
        for prefix in rule["prefixes"]:
            part = id.removeprefix(f"{prefix}-")
            if part != id and part in rule["names"]:
                return whole, f"{whole}-{part}"
    return None


def _alike(first: str, second: str, similarity: float) -> bool:
    words, others = first.split("-"), second.split("-")
    if sorted(words) == sorted(others):
        return "to" not in words  # "en-to-de" is not "de-to-en".
    if similarity == 100:
        return min(len(first), len(second)) > 3
    # Short words that differ are labels ("-a" and "-b", "-en" and "-zh"), not typing errors.
    return similarity >= 90 and all(len(word) > 3 for word in set(words) ^ set(others))

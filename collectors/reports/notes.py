"""What the footnotes of a table say of its marks, its brackets, and its cells with two numbers."""

import re
from functools import cache, lru_cache

from collectors.reports.models import squeezed
from collectors.reports.tables import Table
from monitor.catalog import attempts_in

_SENTENCE_END = re.compile(r"\n|(?<=[a-z)])[.;](?: |(?=[*†‡\[]))")
_WITH = r"with(?:out)?|w/o?"
_WAY = (
    r"(?:(?:thinking|reasoning|tools?) )?(?:on|off)|(?:non-?)?thinking|strict|loose|\w+@\d+"
    r"|score|accuracy|speed|tok\w*(?:/s)?|cost|latency"
)
_PAIR = re.compile(
    rf"(?i)\b({_WAY}) ?[/|] ?({_WAY})\b|\b({_WITH})(?: ?/ ?| and )((?:{_WITH})(?: the)?(?: \w+){{1,2}})"
)
# A sentence about them that names two measures leaves it unclear which stands inside.
BRACKETS = re.compile(
    r"(?i)(?:^|(?<=\.))(?![^.]{0,400}@[^.]{0,400}@)[^.]{0,200}(?:parenthes|bracket)[^.]{0,200}"
)


class Notes:
    def __init__(self, table: Table, benchmarks: set[str], prose: str) -> None:
        self._prose, self._benchmarks = prose, set(map(squeezed, benchmarks))
        self._sentences = _SENTENCE_END.split(f"{table.caption}\n{table.after}".replace("∗", "*"))
        self._before = _SENTENCE_END.split(table.before)
        brackets = BRACKETS.search(". ".join([*self._sentences, *self._before]))
        self.in_brackets = attempts_in(brackets[0], or_hint=True) if brackets else ""
        self.on_mark, self.on_pair = cache(self._on_mark), cache(self._on_pair)

    def _on_mark(self, mark: str) -> str:
        sign = re.escape(mark)
        if found := re.search(rf"(?m)^\[\^{sign}\]:(.{{0,1000}})", self._prose):
            return found[1]
        start = rf"^\W{{0,3}}{sign}\]?\W" if mark.isalnum() else rf"(?<![*†‡]){sign}(?![*†‡])"
        return " ".join(sentence for sentence in self._sentences if re.search(start, sentence))

    def _on_pair(self, benchmark: str) -> str:
        """As `a / b`, from a sentence that names the benchmark, or one beside the table that names none."""
        near = _pairs("\n".join(self._sentences + self._before))
        general = [words for sentence, words in near if not any(one in sentence for one in self._benchmarks)]
        name = squeezed(re.split("[ -]", benchmark)[0])
        named = [words for sentence, words in near + _pairs(self._prose) if name in sentence]
        return [*named, *general, ""][0]


@lru_cache(maxsize=8)
def _pairs(text: str) -> list[tuple[str, str]]:
    found = ((sentence, _PAIR.search(sentence)) for sentence in _SENTENCE_END.split(text[:100_000]))
    return [
        (squeezed(sentence), " / ".join(filter(None, pair.groups()))) for sentence, pair in found if pair
    ][:20]

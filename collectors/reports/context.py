"""What the caption, headings and notes around a table say about its numbers."""

import re

from collectors.reports import vocabulary
from collectors.reports.models import looks_like_model, squeezed
from collectors.reports.tables import Table
from monitor.catalog import attempts_in, has_trait

BASE_MODEL = "base model"
TUNED_MODEL = "instruction-tuned"
STAGE_UNCLEAR = "unclear"

_THINKING = re.compile(
    r"(?i)\(((?:non[- ]?)?thinking)(?: mode)?\)|((?:non[- ]?)?(?:thinking|reasoning))[- ]mode\b"
)
_SHOTS = re.compile(r"(?i)\b(?:\d+|zero)[- ]shot\b")
_FEW_SHOT = re.compile(r"(?i)\b(?:[2-9]|[1-9]\d|few)[- ]?shot")
_TOOLS = re.compile(
    r"(?i)\b(?:with|without|w/o?|no) (?:tools?(?: use)?|search|python)\b|"
    r"\btool[- ](?:use|integrated|augmented)"
)
_LANGUAGE = re.compile(r"(?i)\blanguages?\W+(\w+)|\b(?:in|on|for) (\w+)\W*$")
_BRACKETS = re.compile(r"(?i)[^.]{0,200}(?:parenthes|bracket)[^.]{0,200}")


def _stage_in(text: str) -> str:
    base, tuned = vocabulary.BASE.search(text), vocabulary.TUNED.search(text)
    return STAGE_UNCLEAR if base and tuned else BASE_MODEL if base else TUNED_MODEL if tuned else ""


def _stage_of_name(model: str) -> str:
    if vocabulary.TUNED_NAME.search(model):
        return TUNED_MODEL
    return BASE_MODEL if vocabulary.BASE_NAME.search(model) else ""


def _core(model: str) -> str:
    return squeezed(re.sub(r"(?i)\b(base|pt|instruct|chat|it)\b", "", model))


class Context:
    """The stage, settings, footnotes and doubts that apply to one table."""

    def __init__(
        self, table: Table, models: set[str], benchmarks: set[str], footnotes: dict[str, str], presented: str
    ) -> None:
        self._table, self._footnotes = table, footnotes
        self._notes: dict[str, str] = {}
        self._title = table.caption or (table.before if len(table.before) < 200 else "")
        self._heading = table.headings[0] if table.headings else ""
        self._named = {model: _stage_of_name(model) for model in models}
        self._siblings = {_core(model): stage for model, stage in self._named.items() if stage}
        self._stage = self._stated_stage() or self._likely_stage(benchmarks, presented)
        self.doubt = self._doubt()
        self.language = self._language()
        found = _BRACKETS.search(f"{table.caption}. {table.before}. {table.after}")
        self.in_brackets = attempts_in(found[0], or_hint=True) if found else ""
        # Said of the table, perhaps of only some of it.
        self.attempts = attempts_in(_BRACKETS.sub("", f"{self._title}. {self._heading}"), or_hint=True)

    def _doubt(self) -> str:
        first_sentence = re.split(r"(?<=[a-z)]{2})\. ", self._title)[0]
        if vocabulary.ABLATION.search(first_sentence) or re.search(
            "(?i)ablation", " ".join(self._table.headings)
        ):
            return "the table seems to be an ablation"
        if vocabulary.OTHER_FIGURES.search(f"{first_sentence}. {self._heading}"):
            return "the table seems to hold figures other than scores"
        return ""

    def _language(self) -> str:
        said = [
            word for text in (self._title, self._heading) for pair in _LANGUAGE.findall(text) for word in pair
        ]
        return next((word for word in said if vocabulary.PART.fullmatch(word) and word != "Chinese"), "")

    def _stated_stage(self) -> str:
        """The stage named by the nearest text that names only one."""
        table = self._table
        corner = table.rows[0][0].text
        said = [_stage_in(text) for text in (corner, table.caption, self._heading, table.before)]
        # A page's title names a model, and may stand over tables of any stage.
        said += [_stage_in(text) for text in table.headings[1:] if len(text.split()) > 1]
        if said[3] == BASE_MODEL and TUNED_MODEL in self._named.values():
            said[3] = ""  # Prose often mentions the base that the tuned models in its table came from.
        return next(
            (stage for stage in said if stage not in ("", STAGE_UNCLEAR)),
            STAGE_UNCLEAR if STAGE_UNCLEAR in said[:3] else "",
        )

    def _likely_stage(self, benchmarks: set[str], presented: str) -> str:
        """The stage that the models' names and the choice of benchmarks suggest, where no text states it."""
        stages = list(self._named.values())
        paired = any(_core(model) in self._siblings for model, stage in self._named.items() if not stage)
        few_shot = sum(bool(_FEW_SHOT.search(cell.text)) for row in self._table.rows for cell in row)
        has_base = paired or BASE_MODEL in stages
        suggests_base = (
            has_base
            or _stage_of_name(presented) == BASE_MODEL
            or any(has_trait(name, "usual_for_base") for name in benchmarks)
            or few_shot >= max(3, 0.6 * len(benchmarks))
        )
        needs_tuning = any(has_trait(name, "needs_tuning") for name in benchmarks)
        if not suggests_base:
            return TUNED_MODEL if needs_tuning or 3 * stages.count(TUNED_MODEL) > 2 * len(stages) else ""
        if needs_tuning or any(has_trait(name, "usual_for_tuned") for name in benchmarks):
            return ""
        return "" if TUNED_MODEL in stages and not has_base else STAGE_UNCLEAR

    def stage(self, model: str, groups: list[str]) -> str:
        """BASE_MODEL, TUNED_MODEL, STAGE_UNCLEAR, or "" where nothing suggests a base model."""
        if named := self._named[model]:
            return named
        for group in groups:
            if (said := _stage_in(group)) in (BASE_MODEL, TUNED_MODEL) and len(group.split()) <= 4:
                return said
        if sibling := self._siblings.get(_core(model)):
            return BASE_MODEL if sibling == TUNED_MODEL else TUNED_MODEL
        return self._stage

    def settings(self, model: str, own: bool) -> list[str]:
        """The shots, tools and thinking mode that the caption or heading states for the whole table."""
        text = f"{self._title}. {self._heading}"
        found = [_only(_SHOTS.findall(text)), _only(_TOOLS.findall(text))]
        mode = _only(["".join(pair) for pair in _THINKING.findall(text)])
        if mode and "think" not in model.lower():
            lead = _THINKING.split(text)[0]
            applies = squeezed(model) in squeezed(lead) if looks_like_model(lead) else own
            applies |= bool(_THINKING.search(self._heading)) and not looks_like_model(self._heading)
            found.append(mode if applies else "")
        return found

    def note(self, mark: str) -> str:
        """The footnote that explains a mark."""
        if mark not in self._notes:
            self._notes[mark] = self._footnotes.get(mark, "")[:1000] or self._nearby_note(mark)
        return self._notes[mark]

    def _nearby_note(self, mark: str) -> str:
        start = (
            rf"^\W{{0,3}}{re.escape(mark)}\]?\W"
            if mark.isalnum()
            else rf"(?<![*†‡]){re.escape(mark)}(?![*†‡])"
        )
        sentences = re.split(r"\n|(?<=[a-z)])\. ", f"{self._table.caption}\n{self._table.after}")
        return " ".join(sentence for sentence in sentences if re.search(start, sentence))

    def tools_in_note(self, mark: str) -> str:
        return _only(_TOOLS.findall(self.note(mark)))


def _only(found: list[str]) -> str:
    return found[0] if len({each.lower() for each in found}) == 1 else ""

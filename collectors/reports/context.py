"""What the caption, headings and text around a table say about its numbers."""

import re

from collectors.reports import vocabulary
from collectors.reports.labels import first_sentence
from collectors.reports.models import squeezed
from collectors.reports.notes import BRACKETS
from collectors.reports.tables import Table
from monitor.catalog import ModelCatalog, attempts_in, has_trait, maker_of

BASE_MODEL = "base model"
TUNED_MODEL = "instruction-tuned"
STAGE_UNCLEAR = "unclear"

_MODELS = ModelCatalog()
_THINKING = re.compile(
    r"(?i)\(((?:non[- ]?)?thinking)(?: mode)?\)|((?:non[- ]?|without )?(?:thinking|reasoning))[- ]mode\b"
)
_SHOTS = re.compile(r"(?i)\b(?:\d+|zero)[- ]shot\b")
_FEW_SHOT = re.compile(r"(?i)\b(?:[2-9]|[1-9]\d|few)[- ]?shot")
_TOOLS = re.compile(
    r"(?i)\b(?:with|without|w/o?|no) (?:tools?(?: use)?|search|python)\b|"
    r"\btool[- ](?:use|integrated|augmented)"
)
_LANGUAGE = re.compile(r"(?i)\blanguages?\W+(\w+)|\b(?:in|on|for) (\w+)\W*$")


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
    """The stage, settings and doubts that apply to a whole table."""

    def __init__(self, table: Table, models: set[str], benchmarks: set[str], presented: str) -> None:
        self._table = table
        self._lead = table.before.rpartition("\n")[2]
        self._title = table.caption or (self._lead if len(self._lead) < 200 else "")
        self._heading = table.headings[0] if table.headings else ""
        self._named = {model: _stage_of_name(model) for model in models}
        self._siblings = {_core(model): stage for model, stage in self._named.items() if stage}
        self._stage = self._stated_stage() or self._likely_stage(benchmarks, presented)
        self.doubt = self._doubt()
        self.language = self._language()
        # Said of the table, perhaps of only some of it.
        self.attempts = attempts_in(BRACKETS.sub("", f"{self._title}. {self._heading}"), or_hint=True)

    def _doubt(self) -> str:
        topic = first_sentence(self._title)
        if vocabulary.ABLATION.search(topic) or re.search("(?i)ablation", " ".join(self._table.headings)):
            return "the table seems to be an ablation"
        if vocabulary.OTHER_FIGURES.search(f"{topic}. {self._heading}"):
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
        said = [_stage_in(text) for text in (corner, table.caption, self._heading, self._lead)]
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
        is_base_by_name = _MODELS.resolve(model).id == _MODELS.resolve(model, setting=BASE_MODEL).id
        return BASE_MODEL if self._stage == STAGE_UNCLEAR and is_base_by_name else self._stage

    def settings(self, model: str, own: bool) -> list[str]:
        """The shots, tools and thinking mode that the caption or heading states for the whole table."""
        text = f"{self._title}. {self._heading}"
        found = [_only(_SHOTS.findall(text)), tools_in(text)]
        mode = _only(["".join(pair) for pair in _THINKING.findall(text)])
        if mode and "think" not in model.lower():
            lead = _THINKING.split(text)[0]
            applies = squeezed(model) in squeezed(lead) if maker_of(lead) else own
            applies |= bool(_THINKING.search(self._heading)) and not maker_of(self._heading)
            found.append(mode if applies else "")
        return found


def tools_in(text: str) -> str:
    return _only(_TOOLS.findall(text))


def _only(found: list[str]) -> str:
    return found[0] if len({each.lower() for each in found}) == 1 else ""

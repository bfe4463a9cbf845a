"""What the caption, headings and text around a table say about its numbers."""

import re

from collectors.reports import vocabulary
from collectors.reports.labels import first_sentence
from collectors.reports.models import ModelNames, squeezed
from collectors.reports.notes import BRACKETS
from collectors.reports.tables import Table
from monitor.catalog import ModelCatalog, attempts_in, has_trait, maker_of

BASE_MODEL = "base model"
TUNED_MODEL = "instruction-tuned"
STAGE_UNCLEAR = "unclear"

_THINKING = re.compile(
    r"(?i)\(((?:non[- ]?)?thinking)(?: mode)?\)"
    r"|((?:non[- ]?|without (?:the )?)?(?:thinking|reasoning))[- ]mode\b"
)
_SHOTS = re.compile(r"(?i)\b(?:\d+|zero)[- ]shot\b")
_FEW_SHOT = re.compile(r"(?i)\b(?:[2-9]|[1-9]\d|few)[- ]?shot")
_TOOLS = re.compile(
    r"(?i)\b(?:with|without|w/o?|no) (?:tools?(?: use)?|search|python)\b|"
    r"\btool[- ](?:integrated|augmented)"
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

    def __init__(self, table: Table, models: set[str], benchmarks: set[str], names: ModelNames) -> None:
        self._table, self._is_own, self._catalog = table, names.is_own, ModelCatalog()
        self._lead = table.before.rpartition("\n")[2]
        self._title = table.caption or (self._lead if len(self._lead) < 200 else "")
        self._heading = table.headings[0] if table.headings else ""
        self._named = {model: _stage_of_name(model) for model in models}
        self._siblings = {_core(model): stage for model, stage in self._named.items() if stage}
        self._seems_tuned = any(has_trait(name, "usual_for_tuned") for name in benchmarks)
        self._stage = self._stated_stage() or self._likely_stage(benchmarks, names.subject.model)
        self.doubt = self._doubt()
        self.language = self._language()
        # Said of the table, perhaps of only some of it.
        self.attempts = attempts_in(BRACKETS.sub("", f"{self._title}. {self._heading}"), or_hint=True)

    def _doubt(self) -> str:
        topic = f"{first_sentence(self._title)}. {self._table.rows[0][0].text}"
        if vocabulary.ABLATION.search(topic) or re.search("(?i)ablation", " ".join(self._table.headings)):
            return "the table seems to be an ablation"
        if vocabulary.OTHER_FIGURES.search(f"{topic}. {self._heading}"):
            return "the table seems to hold figures other than scores"
        if vocabulary.ERROR_RATES.search(self._title):
            labels = " ".join(cell.text for row in self._table.rows for cell in row)
            return "" if vocabulary.LOWER_IS_BETTER.search(labels) else "the values may be error rates"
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
        stages = list(self._named.values())
        if said[3] == BASE_MODEL and TUNED_MODEL in stages:
            said[3] = ""  # Prose often mentions the base that the tuned models in its table came from.
        if 2 * stages.count(TUNED_MODEL) > len(stages) and BASE_MODEL not in stages:
            said = [stage for stage in said if stage != BASE_MODEL]
        return next(
            (stage for stage in said if stage not in ("", STAGE_UNCLEAR)),
            STAGE_UNCLEAR if STAGE_UNCLEAR in said[:3] else "",
        )

    def _likely_stage(self, benchmarks: set[str], presented: str) -> str:
        """The stage that the models' names and the choice of benchmarks suggest, where no text states it."""
        stages = list(self._named.values())
        paired = any(_core(model) in self._siblings for model, stage in self._named.items() if not stage)
        few_shot = sum(bool(_FEW_SHOT.search(cell.text)) for row in self._table.rows[:99] for cell in row)
        has_base = paired or BASE_MODEL in stages
        usual = sum(has_trait(name, "usual_for_base") for name in benchmarks)
        suggests_base = has_base or usual or _stage_of_name(presented) == BASE_MODEL
        suggests_base = suggests_base or few_shot >= max(3, 0.6 * len(benchmarks))
        needs_tuning = any(has_trait(name, "needs_tuning") for name in benchmarks)
        if not suggests_base:
            return TUNED_MODEL if needs_tuning or 3 * stages.count(TUNED_MODEL) > 2 * len(stages) else ""
        if needs_tuning or self._seems_tuned:
            return ""
        if TUNED_MODEL in (*stages, _stage_of_name(presented)):
            return STAGE_UNCLEAR if has_base else ""
        return BASE_MODEL if usual > 1 else STAGE_UNCLEAR

    def stage(self, model: str, groups: list[str]) -> str:
        """BASE_MODEL, TUNED_MODEL, STAGE_UNCLEAR, or "" where nothing suggests a base model."""
        if named := self._named[model]:
            return named
        for group in groups:
            if (said := _stage_in(group)) in (BASE_MODEL, TUNED_MODEL) and len(group.split()) <= 4:
                return said
        if sibling := self._siblings.get(_core(model)):
            return BASE_MODEL if sibling == TUNED_MODEL else TUNED_MODEL
        if not self._is_base_by_name(model):
            return self._stage
        if self._stage == STAGE_UNCLEAR:
            return BASE_MODEL
        # Tables of chat models often leave out "Instruct", and the bare name would then mean the base.
        return self._stage or (STAGE_UNCLEAR if self._seems_tuned else "")

    def _is_base_by_name(self, model: str) -> bool:
        ids = [self._catalog.resolve(model, setting=said).id for said in ("", BASE_MODEL, TUNED_MODEL)]
        return ids[0] == ids[1] != ids[2]

    def settings(self, model: str) -> list[str]:
        """The shots, tools and thinking mode that the caption or heading states for the whole table."""
        text = f"{self._title}. {self._heading}"
        found = [_only(_SHOTS.findall(text)), tools_in(text)]
        mode = _only(["".join(pair) for pair in _THINKING.findall(text)])
        if mode and "think" not in model.lower():
            lead = _THINKING.split(text)[0].rpartition(". ")[2]
            applies = squeezed(model) in squeezed(lead) if maker_of(lead) else self._is_own(model)
            is_for_all = _THINKING.search(self._heading) or re.search(r"\ball\b", first_sentence(text))
            applies |= bool(is_for_all) and not maker_of(lead)
            found.append(mode if applies else "")
        return found


def tools_in(text: str) -> str:
    return _only(_TOOLS.findall(text))


def _only(found: list[str]) -> str:
    return found[0] if len({each.lower() for each in found}) == 1 else ""

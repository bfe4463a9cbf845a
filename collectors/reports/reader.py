"""Turns each number of a table into a score, a score that awaits review, or nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from collectors.reports import vocabulary
from collectors.reports.benchmarks import BenchmarkNames, is_detail
from collectors.reports.context import BASE_MODEL, STAGE_UNCLEAR, TUNED_MODEL, Context
from collectors.reports.labels import Figure, figures, is_category, is_setting, marks, one_line
from collectors.reports.layout import Entry, Label, entries
from collectors.reports.models import Subject, is_own, looks_like_model, paired_models, with_family
from collectors.reports.tables import Table
from collectors.rows import Exclusion, Unit
from monitor.catalog import BenchmarkCatalog, attempts_in, has_trait

_METHOD = re.compile(
    r"(?i)^[+\-−–]|^w/|^with(out)?\b|"
    r"\b(baseline|student|teacher|stage|before|after|step \d+(?!\.\d)|random|sota|best|previous)\b"
)
_GENERIC = re.compile(r"(?i)\W*((this|our) model|ours|model|value|results?|performance)?\W*")
_SUBJECT = re.compile(r"(?i)code|coding|reasoning|search")  # Alone, more often a category than a setting.
_HUMAN = re.compile(r"(?i)humans?\b|experts?\b")
_TWO_TRIES = re.compile(r"(?i)pass ?@ ?2\b")
_PAIRED_BRACKETS = "the label's words in brackets may describe only the numbers in brackets"
_VERSION_IN_NOTE = r"(?i)\b{}[- ](?:\d+|v\d|diamond|verified|lite|pro|hard)\b"
_MEASURE = re.compile(
    "|".join([r"percentile|rating|elo|%", vocabulary.LOSS.pattern, vocabulary.LOWER_IS_BETTER.pattern]), re.I
)


class Scale(NamedTuple):
    unit: Unit
    lower_is_better: bool = False
    doubt: str = ""


@dataclass(slots=True)
class ExtractedScore:
    """One number, with all that the table says of it."""

    model: str
    benchmark: str
    figure: Figure
    location: str
    settings: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    exclusion: Exclusion | None = None
    scale: Scale = field(default=Scale(Unit.PERCENT))

    @property
    def setting(self) -> str:
        return "; ".join({part.casefold(): part for part in self.settings if part}.values())


class Reader:
    """Reads the tables of one document."""

    def __init__(
        self,
        subject: Subject,
        series: str,
        title: str,
        catalog: BenchmarkCatalog,
        footnotes: dict[str, str],
    ) -> None:
        self._subject, self._footnotes = subject, footnotes
        self._title = subject.model or title
        self._family = replace(subject, model=subject.model or series)
        self._names = BenchmarkNames(catalog)

    def is_own(self, model: str) -> bool:
        return is_own(model, self._family)

    def read(self, table: Table) -> Iterator[ExtractedScore]:
        titles = map(self._names.in_title, (table.caption, table.before, *table.headings[:1]))
        titled = next(filter(None, titles), "")
        for found in entries(table.rows, self._names):
            labels = {id(entry.benchmark): entry.benchmark for entry in found}.values()
            named = [label for label in labels if self._names.stands_alone(label.name)]
            categories = {group for label in named for group in label.groups}
            for label in labels:
                self._add_benchmark_name(label, titled, categories)
            yield from self._read_part(table, [entry for entry in found if self._is_score(entry)])

    def _add_benchmark_name(self, label: Label, titled: str, categories: set[str]) -> None:
        """Puts the benchmark named by a group or by the table's title before a bare metric or part.

        `categories` are the groups that hold other benchmarks, and so are not one themselves.
        """
        name = one_line(label.name)
        if not name or self._names.in_label(name):
            return
        groups = [group for group in label.groups if not is_category(group)]
        if is_detail(name):
            parents = [*filter(self._names.in_label, groups), titled]
        else:
            parents = [group for group in groups if self._names.is_known(group) and group not in categories]
        if any(parents):
            label.name = f"{parents[0]} ({name})"

    def _is_score(self, entry: Entry) -> bool:
        name, qualifiers = self._names.split(entry.benchmark.name)
        model = one_line(entry.model.name)
        averaged = any(map(vocabulary.AVERAGE.fullmatch, entry.benchmark.groups))
        if not re.search(r"[^\W\d]", name) or (averaged and not self._names.is_likely(name)):
            return False
        if not looks_like_model(model) and (_is_other_figure(model) or vocabulary.AVERAGE.search(model)):
            return False
        if any(
            re.fullmatch(r"(?i)\W*(tokens?|ms|s|gb|usd|\$|Δ|cost|latency)\W*", part) for part in qualifiers
        ):
            return False
        return self._names.is_known(name) or not (_is_other_figure(name) or vocabulary.AVERAGE.search(name))

    def _read_part(self, table: Table, found: list[Entry]) -> list[ExtractedScore]:
        labels = {self._model(entry) for entry in found}
        models = labels.union(*map(paired_models, labels))
        benchmarks = {self._names.split(entry.benchmark.name)[0] for entry in found}
        recognised = sum(map(self._names.is_likely, benchmarks))
        named = sum(map(self._is_model, models))
        topic = " ".join([table.caption, *table.headings[:2]])
        if not recognised and not (named and re.search(r"(?i)bench|eval|result|performance|score", topic)):
            return []
        context = Context(table, models, benchmarks, self._footnotes, self._subject.model)
        topics = sum(bool(vocabulary.TOPIC.fullmatch(name)) for name in benchmarks)
        unclear = {id(entry.benchmark) for entry in found if _brackets_may_pair(entry)}
        scores = []
        for entry in found:
            for score in self._scores(entry, table.location, context):
                score.doubts += [
                    self._benchmark_doubt(score.benchmark, recognised / len(benchmarks), topics),
                    self._model_doubt(score.model, named / len(models)),
                    _PAIRED_BRACKETS if id(entry.benchmark) in unclear else "",
                ]
                scores.append(score)
        self._judge_scales(scores)
        return scores

    def _model(self, entry: Entry) -> str:
        name = re.sub(r"(?i)\s*\((ours|this model)\)", "", one_line(entry.model.name))
        if _GENERIC.fullmatch(name) or _names_a_setting(name):
            return self._subject.model or name or "unnamed"
        return with_family(name, self._title)

    def _is_model(self, name: str) -> bool:
        return looks_like_model(name) or self.is_own(name)

    def _benchmark_doubt(self, name: str, share_recognised: float, topics: int) -> str:
        is_likely = self._names.is_likely(name)
        is_one_of_topics = topics > 1 and vocabulary.TOPIC.fullmatch(name)
        if is_category(name) and (is_one_of_topics or not (self._names.is_known(name) or name == "Math")):
            return "the label names a topic, so the number may be an average of several benchmarks"
        if not is_likely and (share_recognised < 0.3 or is_detail(name)):
            return "the label may not be a benchmark's name"
        return ""

    def _model_doubt(self, name: str, share_named: float) -> str:
        if _METHOD.search(name) or re.search(r"\s\+\s?\w", name):
            return "the label seems to name a method or a training step, not a model"
        if " / " in name and len(paired_models(name)) > 1:
            return "the label names several models, and the cell does not give a number for each"
        if self._is_model(name) or _HUMAN.match(name):
            return ""
        bare = not re.search(
            r"(?i)[a-z]{3}",
            re.sub(r"(?i)base|instruct|chat|thinking|small|mini|large|pro|[bf]p?f?\d+|int\d", "", name),
        )
        return "the label may not be a model's name" if bare or share_named < 0.5 else ""

    def _scores(self, entry: Entry, location: str, context: Context) -> Iterator[ExtractedScore]:
        name, bracketed = self._names.split(entry.benchmark.name)
        qualifiers = [*bracketed, *entry.benchmark.qualifiers, *entry.model.qualifiers]
        numbers = figures(entry.cell.text)
        halves = [figure for figure in numbers if figure is None or not figure.bracketed]
        half = -1
        for figure in numbers:
            half += figure is None or not figure.bracketed
            if figure is None:
                continue
            score = ExtractedScore(self._model(entry), name, figure, location, doubts=[context.doubt])
            own, settings = list(qualifiers), entry.benchmark.settings + entry.model.settings
            if len(halves) > 1 and not all(each and each.remark for each in halves):
                _take_half(score, own, settings, half, len(halves))
            header = one_line(entry.model.name)
            score.settings = [*own, *settings, header if _names_a_setting(header) else "", figure.remark]
            if entry.cell.wide:
                score.doubts.append("the number spans several columns")
            self._apply_qualifiers(score, [*own, figure.remark], context)
            self._apply_context(score, entry, context)
            _apply_marks(score, entry, context)
            _reword_usual_tries(score)
            _exclude(score)
            yield score

    def _apply_qualifiers(self, score: ExtractedScore, qualifiers: list[str], context: Context) -> None:
        for qualifier in filter(None, qualifiers):
            if _names_a_part(qualifier, score.benchmark):
                score.exclusion = Exclusion.PART
            elif not _only_says_how(qualifier, score.benchmark):
                score.doubts.append(f"{qualifier!r} may name a part or another version of the benchmark")
        if context.language:
            score.settings.append(context.language)
            score.exclusion = Exclusion.PART
        if score.figure.bracketed:
            score.settings.append(context.in_brackets or "in brackets")
            if not context.in_brackets:
                score.doubts.append("nothing says what the number in brackets is")

    def _apply_context(self, score: ExtractedScore, entry: Entry, context: Context) -> None:
        groups = entry.model.groups + entry.benchmark.groups
        # "Agents & Coding" is a topic; "Agentic Tool Use" is how the rows beneath it were run.
        score.settings += [
            group for group in groups if vocabulary.MODE.search(group) and not re.search(r"&| and ", group)
        ]
        stated = score.setting.lower()
        for setting in context.settings(score.model, self.is_own(score.model)):
            topic = re.search(r"shot|tool|think|reason|$", setting.lower())
            if topic and not (topic[0] and topic[0] in stated):
                score.settings.append(setting)
        if context.attempts and "@" not in stated:
            score.doubts.append(f"the caption or heading speaks of {context.attempts}")
        stage = context.stage(score.model, groups)
        if stage == STAGE_UNCLEAR:
            score.doubts.append("the table may be of base models, and does not say")
        elif stage == BASE_MODEL or (stage == TUNED_MODEL and not vocabulary.TUNED_NAME.search(score.model)):
            score.settings.append(stage)

    def _judge_scales(self, scores: list[ExtractedScore]) -> None:
        alike: dict[str, list[ExtractedScore]] = defaultdict(list)
        for score in scores:
            measures = [part for part in score.settings if _MEASURE.search(part)]
            alike[" ".join([score.benchmark, *measures])].append(score)
        among_fractions = 2 * sum(score.figure.value <= 1 for score in scores) > len(scores)
        for label, group in alike.items():
            known = self._names.is_known(group[0].benchmark) or has_trait(label, "usual_for_tuned")
            numbers = [score.figure for score in group]
            scale = _judge_scale(label, numbers, known=known, among_fractions=among_fractions)
            for score in group:
                score.scale = scale
                score.doubts.append(scale.doubt)


def _names_a_setting(header: str) -> bool:
    """Whether a column's header is a setting, such as `5-shot`, as in a card about one model."""
    return is_setting(header) and not figures(header) and not looks_like_model(header)


def _brackets_may_pair(entry: Entry) -> bool:
    """Whether a cell such as `60.0 (80.0)` stands under a label such as `AIME (with tools)`."""
    has_brackets = any(figure and figure.bracketed for figure in figures(entry.cell.text))
    return has_brackets and bool(re.search(r"(?i)\((?:w/(?!o)|with\b|\+)", entry.benchmark.name))


def _names_a_part(qualifier: str, benchmark: str) -> bool:
    if vocabulary.ENGLISH.fullmatch(qualifier):
        return has_trait(benchmark, "multilingual")
    return bool(vocabulary.PART.search(qualifier) or vocabulary.LANGUAGE_CODE.fullmatch(qualifier))


def _only_says_how(qualifier: str, benchmark: str) -> bool:
    """Whether a qualifier says how or by whom the benchmark was run, and nothing else."""
    if vocabulary.SUITE.fullmatch(qualifier):
        # "MBPP (EvalPlus)" is printed both for MBPP and for MBPP+.
        return "plus" not in qualifier.lower() or bool(re.search(r"(?i)\+|plus", benchmark))
    return is_setting(qualifier) and not _SUBJECT.fullmatch(qualifier)


def _is_other_figure(label: str) -> bool:
    return bool(vocabulary.NOT_A_SCORE.search(label))


def _take_half(
    score: ExtractedScore, qualifiers: list[str], settings: list[str], half: int, count: int
) -> None:
    """Gives one number of `a / b` its half of a paired label, such as `pass@1 / cons@64`, or a doubt."""
    for texts in (qualifiers, settings):
        for index, text in enumerate(texts):
            if len(parts := re.split(r"\s*(?<!\bw)[/|]\s*", text)) == count:
                texts[index] = parts[half]
                return
    if len(models := paired_models(score.model)) == count:
        score.model = models[half]
        return
    years = re.fullmatch(r"(\D+)(\d+(?:\s*/\s*\d+)+)", score.benchmark)
    if years and len(parts := years[2].split("/")) == count:
        score.benchmark = years[1] + parts[half].strip()
    else:
        settings.append(f"number {half + 1} of {count}")
        score.doubts.append("the cell holds several numbers, and the labels do not say which is which")


def _apply_marks(score: ExtractedScore, entry: Entry, context: Context) -> None:
    if "↓" in entry.benchmark.name:
        score.settings.append("lower is better")
    for mark in marks(entry.cell.text) + marks(entry.model.name) + marks(entry.benchmark.name):
        if not (note := context.note(mark)):
            continue
        names_version = re.search(_VERSION_IN_NOTE.format(re.escape(score.benchmark)), note)
        if names_version or vocabulary.CAVEAT.search(note) or attempts_in(note, or_hint=True):
            score.doubts.append(f"a footnote may change its meaning: {note[:200]}")
        elif "tool" not in score.setting.lower():
            score.settings.append(context.tools_in_note(mark))


def _reword_usual_tries(score: ExtractedScore) -> None:
    """Where pass@2 is the benchmark's own metric, words it so that it is not taken for a best of two."""
    if has_trait(score.benchmark, "two_tries"):
        score.settings = [_TWO_TRIES.sub("the usual two tries", part) for part in score.settings]


def _exclude(score: ExtractedScore) -> None:
    if attempts_in(f"{score.setting}; {score.benchmark}; {score.model}", or_hint=True):
        score.exclusion = Exclusion.ATTEMPTS
    elif _HUMAN.match(score.model):
        score.exclusion = Exclusion.HUMAN
    elif "codeforces" in score.benchmark.lower() and score.figure.value <= 100:
        score.exclusion = Exclusion.OTHER_METRIC  # A percentile, where the usual figure is a rating.


def _judge_scale(label: str, figures: list[Figure], *, known: bool, among_fractions: bool) -> Scale:
    """The unit of a benchmark's numbers, from its whole row or column.

    `label` is the benchmark with its settings; `among_fractions` says that most of the table is 0 to 1.
    """
    if vocabulary.LOSS.search(label):
        return Scale(Unit.UNBOUNDED, lower_is_better=True)
    unit, doubt = _unit(label, figures, known, among_fractions)
    return Scale(unit, bool(vocabulary.LOWER_IS_BETTER.search(label)), doubt)


def _unit(label: str, figures: list[Figure], known: bool, among_fractions: bool) -> tuple[Unit, str]:
    low, high = min(figure.value for figure in figures), max(figure.value for figure in figures)
    if high > 100:
        return Unit.UNBOUNDED, "" if has_trait(label, "over_100") else "some values are over 100"
    if any(figure.printed.endswith("%") for figure in figures):
        return Unit.PERCENT, ""
    if high <= 1:
        is_clear = among_fractions or vocabulary.FRACTION.search(label)
        return Unit.FRACTION, "" if is_clear else "the values may be fractions or small percentages"
    if high <= 10 and has_trait(label, "out_of_ten"):
        return Unit.OUT_OF_TEN, ""
    if among_fractions or (high > 20 and any(_like_a_fraction(figure) for figure in figures)):
        return Unit.PERCENT, "fractions and percentages seem to be mixed"
    if high <= 10 and low >= 2 and not known:
        return Unit.PERCENT, "the values may be marks out of five or ten"
    return Unit.PERCENT, ""


def _like_a_fraction(figure: Figure) -> bool:
    return 0.2 < figure.value < 1 and len(figure.printed.partition(".")[2]) >= 3

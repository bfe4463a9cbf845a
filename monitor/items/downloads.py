"""Open suites that can be downloaded, with the licences that their publishers state."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from collectors.fetch import Fetcher
from collectors.rows import SourceError
from collectors.tables.items import ID, Gatherer, Reading, Record, name_in, text_in
from collectors.tables.questions import add_content

_GITHUB = "https://raw.githubusercontent.com"
_GOOGLE = f"{_GITHUB}/google-research/google-research/master"
_BBH = f"{_GITHUB}/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d/bbh"
_AGIEVAL = f"{_GITHUB}/ruixiangcui/AGIEval/5c77d073fda993f1652eaae3cf5d04cc5fd21d40/data/v1"
_CODEGEEX = f"{_GITHUB}/THUDM/CodeGeeX/2838420b7b4492cf3d16bce5320e26e65960c9e2/codegeex/benchmark"
_GSM8K = f"{_GITHUB}/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math"
_HUMANEVAL = f"{_GITHUB}/openai/human-eval/6d43fb980f9fee3c892a914eda09951f772ad10d"
_CRUXEVAL = f"{_GITHUB}/facebookresearch/cruxeval/190faf16d175b5847b0af05d937872b1fb395942"

_BBH_TASKS = (
    *("boolean_expressions", "causal_judgement", "date_understanding", "disambiguation_qa"),
    *("dyck_languages", "formal_fallacies", "geometric_shapes", "hyperbaton", "movie_recommendation"),
    *("multistep_arithmetic_two", "navigate", "object_counting", "penguins_in_a_table"),
    *("reasoning_about_colored_objects", "ruin_names", "salient_translation_error_detection", "snarks"),
    *("sports_understanding", "temporal_sequences", "web_of_lies", "word_sorting"),
    *(
        f"{task}_{count}_objects"
        for task in ("logical_deduction", "tracking_shuffled_objects")
        for count in ("three", "five", "seven")
    ),
)
_EXAMS = ("aqua-rat", "lsat-ar", "lsat-lr", "lsat-rc", "sat-en", "sat-math")
_LANGUAGES = ("python", "cpp", "go", "java", "js", "rust")


@dataclass(frozen=True, slots=True)
class Suite:
    licence: str
    files: Mapping[str, str]  # By the label of their items. "" leaves the label to each record.
    text_field: str = ""


SUITES = {
    "agieval": Suite("MIT; AQuA Apache-2.0", {exam: f"{_AGIEVAL}/{exam}.jsonl" for exam in _EXAMS}),
    "bbh": Suite("MIT", {task: f"{_BBH}/{task}.json" for task in _BBH_TASKS}),
    "cruxeval": Suite("MIT", {"python": f"{_CRUXEVAL}/data/cruxeval.jsonl"}, text_field="code"),
    "gsm8k": Suite("MIT", {"": f"{_GSM8K}/data/test.jsonl"}),
    "humaneval": Suite("MIT", {"python": f"{_HUMANEVAL}/data/HumanEval.jsonl.gz"}),
    "humaneval_x": Suite(
        "Apache-2.0",
        {name: f"{_CODEGEEX}/humaneval-x/{name}/data/humaneval_{name}.jsonl.gz" for name in _LANGUAGES},
    ),
    "ifeval": Suite("CC-BY-4.0", {"": f"{_GOOGLE}/instruction_following_eval/data/input_data.jsonl"}),
    "mbpp": Suite("CC-BY-4.0", {"python": f"{_GOOGLE}/mbpp/mbpp.jsonl"}),
    # MMLU's test set, as OpenAI's simple-evals serves it in one file.
    "mmlu": Suite("MIT", {"": "https://openaipublic.blob.core.windows.net/simple-evals/mmlu.csv"}),
    "truthfulqa": Suite("Apache-2.0", {"": f"{_GITHUB}/sylinrl/TruthfulQA/main/TruthfulQA.csv"}),
}


class _Download(Gatherer):
    """An id is `suite/[label/]number`: the publisher's number, or the row's from 0."""

    label, rows, added = "", 0, 0  # Of the file being read.

    def add_record(self, where: str, record: Record) -> None:
        suite = SUITES[self.name]
        prefix = f"{self.name}/{self.label}" if len(suite.files) > 1 else self.name
        number = name_in(record, ID).replace("_", "/").rpartition("/")[2] or self.rows
        self.rows += 1
        text = text_in({"text": record.get(suite.text_field)} if suite.text_field else record)
        self.add_item(
            f"{prefix}/{number}", self.name, text, {**record, "subject": self.label or record.get("subject")}
        )
        self.added += 1

    def reject(self, where: str, reason: object) -> None:
        super().reject(f"{self.label} {where}".strip(), reason)


def download(name: str, fetcher: Fetcher) -> Reading:
    """The whole suite, or a SourceError."""
    gatherer = _Download(name)
    for label, url in SUITES[name].files.items():
        gatherer.label, gatherer.rows, gatherer.added = label, 0, 0
        add_content(gatherer, fetcher.get(url, keep=False).body, Path(name))
        if not gatherer.added:
            raise SourceError(f"{url} holds no items; its publisher may have changed it")
    return gatherer.reading()

"""What free text says of how a score was obtained."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_LONGEST_TEXT = 2000

_TOOL = (
    r"(?:tools?(?:[ -](?:use|usage|calls?|calling|access))?|(?:web[ -]?)?search(?:ing)?|brows(?:ing|er)"
    r"|code[ -](?:interpreter|execution)|internet(?: access)?|web access)"
)
_NAMED_TOOL = rf"(?:{_TOOL}|python|web|code|calculator|retrieval|bash)"
_NO_TOOLS = re.compile(
    rf"\b(?:no|non|not using|without|w/o|wo)[ -]?(?:(?:any|external|the|use of|access to|using|a) )*"
    rf"(?:{_TOOL}|python)(?:(?: ?/ ?| ?\+ ?|,? (?:n?or|and) |, (?=\w+,? n?or )| ){_NAMED_TOOL})*\b"
    rf"|\b(?:{_TOOL}|python)[ -](?:free|less|off|disabled|not (?:allowed|used|enabled))\b"
    rf"|\b{_TOOL} ?[=:] ?(?:none|no|false|off|disabled|0)\b[^;]*|\bclosed[ -]book\b"
)
_SILENT_ON_TOOLS = re.compile(
    rf"\b{_TOOL} ?[=:] ?(?:(?:unknown|varies|n/a|unspecified|default)[^;]*|(?=;|$))"
    r"|\b(?:no|without) (?:custom|extra|additional|special) tools?|\b(?:beam|tree|grid|greedy) search"
)
# Within a phrase, "Python" is more often the language of the task than a tool.
_TOOLS = re.compile(
    rf"\b{_TOOL}\b|(?:\bwith |\bw/ ?|\busing |\+ ?)(?:a )?(?:python|calculator|retrieval|web)\b"
    r"|\bpython (?:interpreter|enabled|sandbox|execution)|\btir\b|(?:^|; )python(?:;|$)"
)

_MANY = r"(?:[2-9]|[1-9]\d+|[kn])\b"
_ATTEMPTS = re.compile(
    r"(?<![a-z])(?:average|mean)?(?:pass|maj\d?|majority|cons|consensus|best|vote|sc|bon?|rm)\.?"
    rf" ?(?:@|[ -]at[ -]) ?(?!k:k=1\b){_MANY}"
    rf"|\bbest[ -]?of[ -]?{_MANY}|\bbo{_MANY}|\bmajority[ -]?vot\w*|\bself[ -]?consistency"
    r"|\bparallel (?:test[ -]time|attempts|sampling|thinking)|\bcot ?@ ?(?:[2-9]|[1-9]\d)\d*"
    r"|\b(?:multiple|several|multi)[ -](?:parallel )?(?:attempts?|tries)"
    rf"|\battempts ?[-=:] ?{_MANY}|\b{_MANY} attempts",
    re.IGNORECASE,
)
_NOT_ATTEMPTS = re.compile(
    r"\b(?:avg|average[ds]?|mean)\.?(?: (?:of|over|across))? (?:[\d-]+|multiple|several) (?:attempts|tries)"
    r"|\b(?:no|not|without|w/o) (?:using )?"
    r"(?:majority|self[ -]consistency|parallel|multiple|best[ -]of)[^;,.]*",
    re.IGNORECASE,
)
_HINT_OF_ATTEMPTS = re.compile(
    r"(?<![a-z])(?:majority(?! of (?:\w+ ){0,2}(?:benchmark|task|dataset))(?:[ -]?vot\w+)?"
    r"|parallel|best[ -]?of[ -]?(?!1\b|open|all\b|the\b)\w+"
    r"|self[ -]?consistency|multiple[ -]?attempts)(?![a-z])",
    re.IGNORECASE,
)
_PARTIAL = re.compile(
    r"\bpartial(?: run| results?|(?=\s*(?:[;,)]|$)))|\bincomplete\b"
    r"|(?:^|[;,(] ?)limit ?[=:]? ?[\d.]+(?=[;,)]|$)"
    r"|\b\d+[ -](?:challenge|question|problem|item|task|sample|example)s? subset"
    r"|\brandom(?:ly sampled)? subset|\bsubsampled?\b"
    r"|\bfirst \d+ (?:questions|problems|items|tasks|samples|examples)"
)

_LEVEL = r"(x-?high|extra[ -]high|high|medium|low|minimal|max(?:imum)?|none)"
_EFFORT = re.compile(
    rf"\b(?:effort|(?:thinking|reasoning) level|reasoning(?= ?[=:])|variant) ?[=:]? ?{_LEVEL}\b"
    rf"|\b{_LEVEL}[ -]?(?:effort|reasoning|thinking)\b"
    rf"|(?:^|[;,(] ?|\b(?:o\d|mini|thinking|reasoning)[ -]){_LEVEL}(?= ?(?:[;,)]|$))"
)
_LEVELS = {"x-high": "xhigh", "extra high": "xhigh", "extra-high": "xhigh", "maximum": "max"}
_NO_THINKING = re.compile(
    r"\b(?:no|non|not|without|w/o)[ -]?(?:extended )?(?:think(?:ing)?|reasoning)\b"
    r"|\b(?:thinking|reasoning)(?: mode)?[ =:]+(?:off|disabled|false|none)\b"
)
# "Reasoning" alone is more often the skill under test than a mode.
_THINKING = re.compile(
    r"\bthink(?:ing)?\b|\breasoner\b|\breasoning[ =:]+(?:mode|on|enabled|true)\b"
    r"|(?:^|[;,(=] ?|\bwith )reasoning(?= ?(?:[;,)]|$))"
)
_BUDGET = re.compile(
    r"\b(\d+)k[ -](?:tokens? )?(?:think|reasoning)|\beffort ?[=:] ?(\d+)k\b"
    r"|\bthinking\b(?:[ =:(-]|mode|enabled|budget|up to|with tool use)*(\d+)k\b"
)
_SHOTS = re.compile(
    r"\b(\d+(?:-\d+)?|zero|one|two|three|four|five|eight|ten|few)[ -]?shots?\b"
    r"|\b(?:shots?|few-?shot) ?[=:] ?(\d+)\b"
)
_STEPS = re.compile(r"(?:^|[;,(] ?)(\d{1,3}) steps(?= ?(?:[;,)]|$))")  # An agent's allowance of actions.
_COUNTS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "eight": 8, "ten": 10}
SCAFFOLD = re.compile(
    r"\b(terminus(?:[ -]?\d\b)?|(?:mini[ -])?swe[ -]agent|openhands(?:-versa)?|agentless|claude[ -]code"
    r"|(?:gemini|cursor|codex)[ -]cli)\b"
)
_NAMED_SCAFFOLD = re.compile(r"\b(?:scaffold|agent|harness) ?[=:] ?([^;,(]+)")
_NOT_A_SCAFFOLD = re.compile(r"official|unknown|default|internal|n/a|none|\bapi\b|eval|olmes|leaderboard")
_FORMAT = re.compile(
    r"(?:^|[;,(=:+] ?|\bformat )(diff-fenced|diff|whole|architect|fc|prompt)"
    r"(?= mode| (?:edit )?format| thinking| ?(?:[;,)+]|$))"
)


class Setting(NamedTuple):
    tools: bool | None = None  # None when the text does not say.
    attempts: bool = False  # The best or the vote of several tries. An average of runs is not.
    partial: bool = False
    variant: str = ""  # Effort, thinking, shots, scaffold and steps, in words that read back the same.


@lru_cache(maxsize=65536)
def read_setting(text: str) -> Setting:
    text = " ".join(unicodedata.normalize("NFKC", text[:_LONGEST_TEXT]).casefold().replace("_", " ").split())
    if not text:
        return Setting()
    parts = (*_reasoning(text), _shots(text), _scaffold(text), _steps(text), _first(_FORMAT, text))
    return Setting(
        tools=_tools(text),
        attempts=bool(attempts_in(text)),
        partial=bool(_PARTIAL.search(text)),
        variant="; ".join(filter(None, parts)),
    )


@lru_cache(maxsize=4096)
def attempts_in(text: str, *, or_hint: bool = False) -> str:
    """The words that say that a score is the best or the vote of several tries, or "".

    `or_hint` also takes words that may mean so, such as a bare "parallel", and those that are denied.
    """
    spaced = text.replace("_", " ")
    affirmed = _NOT_ATTEMPTS.sub(lambda denial: ";" * len(denial[0]), spaced)
    found = (or_hint and _HINT_OF_ATTEMPTS.search(spaced)) or _ATTEMPTS.search(affirmed)
    return text[found.start() : found.end()] if found else ""


def _first(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.search(text)
    return next(filter(None, match.groups())) if match else ""


def _tools(text: str) -> bool | None:
    rest, denials = _NO_TOOLS.subn(";", _SILENT_ON_TOOLS.sub(";", text))
    if _TOOLS.search(rest):
        return True
    return False if denials else None


def _reasoning(text: str) -> tuple[str, str]:
    level = _first(_EFFORT, text)
    effort = f"{_LEVELS.get(level, level)} effort" if level not in ("", "none") else ""
    if _NO_THINKING.search(text) or (level == "none" and "effort" in text):
        return effort, "no thinking"
    if budget := _first(_BUDGET, text):
        return effort, f"thinking {budget}k"
    # An effort level implies thinking, and only some sources say both.
    return effort, "thinking" if not effort and _THINKING.search(text) else ""


def _shots(text: str) -> str:
    count = _first(_SHOTS, text)
    return f"{_COUNTS.get(count, count)}-shot" if count else ""


def _steps(text: str) -> str:
    count = _first(_STEPS, text)
    return f"{count} steps" if count else ""


def _scaffold(text: str) -> str:
    stated = _first(_NAMED_SCAFFOLD, text)
    if _NOT_A_SCAFFOLD.search(stated):
        stated = ""
    name = _first(SCAFFOLD, stated or text) or stated
    name = "-".join(re.findall(r"[^\W\d]+|\d+", name)).removesuffix("-cli")
    return f"scaffold={'terminus' if name == 'terminus-1' else name}" if name else ""

"""A plan as Markdown, and as task lists for evaluation tools."""

import re
from typing import Literal, NamedTuple

from monitor.suites.plan import Plan
from monitor.wording import listed, odds

Export = Literal["markdown", "lm-eval", "inspect"]

_MARKUP = re.compile(r"[\\`*_\[\]<>|]")


class Exported(NamedTuple):
    text: str
    remark: str = ""  # What the text leaves out.


def export_plan(plan: Plan, kind: Export) -> Exported:
    """A task list is one line: what follows `lm_eval --tasks`, or `inspect eval`."""
    if kind == "markdown":
        return Exported(_markdown(plan))
    tasks = {
        step.benchmark: step.harness_task if kind == "lm-eval" else step.inspect_task
        for step in plan.steps
        if step.action != "drop"
    }
    unknown = [benchmark for benchmark, task in tasks.items() if not task]
    return Exported(
        ("," if kind == "lm-eval" else " ").join(filter(None, tasks.values())) + "\n",
        f"Left out, since the catalogue knows no {kind} task: {listed(unknown)}." if unknown else "",
    )


def _markdown(plan: Plan) -> str:
    rows = [
        (step.action, step.name, step.domain or "", odds(step.p_lasts), step.reason) for step in plan.steps
    ]
    table = [("Action", "Benchmark", "Domain", "Chance that it lasts", "Reason"), ("---",) * 5, *rows]
    lines = [f"# What to run until {plan.until}", ""]
    lines += [f"| {' | '.join(map(_as_text, row))} |" for row in table]
    lines += ["", *(f"- {_as_text(note)}" for note in plan.notes)]
    return "\n".join(lines) + "\n"


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

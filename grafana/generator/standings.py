"""Tables of benchmarks as they stand now."""

from grafana_foundation_sdk.builders import table

from grafana.generator.panels import Columns, Label, joined
from grafana.generator.queries import (
    BHI,
    FRONTIER,
    MODELS,
    PROGRESS,
    RANK,
    at_horizon,
    equal,
    latest,
    one_label,
)
from grafana.generator.styles import (
    ADVICE_COLOURS,
    ADVICE_WORDS,
    FILTERABLE,
    HIDDEN,
    NAME,
    ODDS,
    SHADED,
    VERDICT,
    WIDE,
    WRAPPED,
    style_of,
    width,
)

NAMED: Columns = {"Benchmark": (Label("name"), NAME), "ID": (Label("benchmark"), HIDDEN)}
NONE_CHOSEN = "Prometheus has no benchmark that fits these choices."


def ranking(title: str, among: str, cohort: str = "") -> table.Panel:
    """Of the benchmarks in the result of the query `among`. `cohort` is a matcher that chooses one."""
    of, own = ("cohort", [cohort]) if cohort else ("benchmark", [])
    advised = (
        f"{place} * ({latest(f'{of}_advice', *own, equal('advice', advice))} == 1)"
        for place, advice in enumerate(ADVICE_COLOURS)
    )
    order = " or ".join(advised)
    figures = FRONTIER, PROGRESS, BHI, RANK, MODELS
    return joined(
        title,
        "By advice, and then by the Benchmark Health Index (BHI), which ranks benchmarks against each other "
        "from 0 to 100. The advice rests on each one's own figures and notices, so a saturated one can still "
        "rank well. The chance is that the best models of that day are still under the saturation line. "
        "A dash is a figure that is undefined, mostly for want of models.",
        NONE_CHOSEN,
        f"(({order}) - {latest(f'{of}_index', *own)} / 2 or ({order})) and on (benchmark) {among}",
        {
            **NAMED,
            # The benchmark's own dashboard is about all models.
            **({"Benchmark": (Label("name"), WIDE)} if cohort else {}),
            "Domain": (Label("domain"), FILTERABLE + WRAPPED + width(125)),
            "Advice": (Label("advice"), ADVICE_WORDS + SHADED + FILTERABLE),
            "Verdict": (Label("verdict"), VERDICT + FILTERABLE),
            "Lasts 90 days": (latest(f"{of}_lasts_probability", *own, at_horizon(90)), ODDS),
            **{one.title: (one.now(*own, of=of), style_of(one)) for one in figures},
        },
        [
            one_label(f"{of}_{metric}", labels, *own)
            for metric, labels in (("info", "name, domain"), ("advice", "advice"), ("verdict", "verdict"))
        ],
        among,
    )

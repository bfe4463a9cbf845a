"""No verdict on the recorded sources contradicts the figures beside it."""

import re
from contextlib import closing

import pytest

from monitor.benchmarks.showing import Show, show
from monitor.conditions import ADVICE
from monitor.state.views import rank
from monitor.surfaces.question import Context
from monitor.wording import odds, points


@pytest.fixture
def shown(mirror_home):
    with closing(Context("json")) as context:
        names = [row.benchmark for row in rank(context.state)]
        return {name: show(context, Show(benchmark=name)).summary for name in names}


def follows_from_its_figures(row, shown):
    """The default thresholds with their margins, written out."""
    tied = (row.tied_leaders or 0) / max(row.judged_models, 1)
    separation = 1 if row.leader_separation is None else row.leader_separation
    progress, soon, later = (one or 0 for one in (row.progress, row.p_saturated_30, row.p_saturated_90))
    is_near = progress >= 0.78 or (later >= 0.2 and progress >= 0.58)
    return {
        "insufficient": lambda: row.judged_models < 5,
        "saturated": lambda: progress >= 0.88,
        "superseded": lambda: shown[row.successor].counted_models >= 5,
        "outgrown": lambda: row.p_outgrown >= 0.45 and row.frontier < row.saturation_score < row.level_high,
        "dormant": lambda: not row.forecast,
        "imminent": lambda: is_near and progress >= 0.68 and (soon >= 0.15 or row.projected_headroom <= 0.12),
        "nearing": lambda: is_near and (soon < 0.2 or progress < 0.7),
        "low_discrimination": lambda: separation < 0.35 or tied > 0.61,
        "healthy": lambda: (
            progress < 0.8
            and (later < 0.25 or progress < 0.6)
            and separation >= 0.3
            and tied < 2 / 3
            and (row.p_outgrown or 0) < 0.5
        ),
    }[row.verdict]()


def test_every_verdict_and_its_sentence_agree_with_the_figures(shown):
    assert {row.verdict for row in shown.values()} == set(ADVICE) - {"too_hard"}
    for row in shown.values():
        assert follows_from_its_figures(row, shown), row.summary
        assert not re.search(r"\bNone\b|\bnan\b|–", row.summary.removeprefix(row.name)), row.summary
        assert row.level is None or row.frontier <= row.level_low <= row.level <= row.level_high <= 1
        if "could saturate within 30 days" in row.summary:
            assert row.p_saturated_30 >= 0.15
        for days, chance in re.findall(r"there within (\d+) days is ([\w ]+%)", row.summary):
            assert chance == odds(getattr(row, f"p_saturated_{days}"))
            assert not row.is_at_line
        if row.verdict == "outgrown":
            assert f"estimated {points(row.level)}" in row.summary
            assert all(model in row.summary for model in row.level_models)
        if (row.facts.ceiling or 1) < 1 and "counts as saturated" in row.summary:
            assert f"Its ceiling is {points(row.facts.ceiling)}, according to" in row.summary


def test_editions_noise_and_notices_reach_the_benchmarks_known_for_them(shown):
    for name in ("terminal-bench", "simpleqa", "tau-bench-airline"):
        assert shown[name].verdict == "superseded"
    for name in ("usamo-2025", "aa-lcr", "tau2-bench-airline"):
        assert "low_discrimination" in shown[name].conditions
    assert shown["osworld"].verdict != "superseded"
    for name, kind in (
        ("osworld", "superseded"),
        ("frontiermath-tier-4", "flawed"),
        ("swe-bench-verified", "retired"),
    ):
        assert kind in [notice.kind for notice in shown[name].notices]
    assert "Its twin, ARC-AGI-1," in shown["arc-agi-1-public"].summary
    assert shown["humanitys-last-exam"].verdict != "imminent"
    assert "according to Epoch AI" in shown["frontiermath"].summary
    assert "all from one publication" in shown["aider-polyglot"].summary

"""All the signals over one body of scores."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from monitor.analysis.drift import Drift, find_drift
from monitor.analysis.table import Table
from monitor.catalog import Facts
from monitor.scoring import Panel
from monitor.validity.agreement import arena_agreement, domain_agreement
from monitor.validity.finding import CitedScore, Finding
from monitor.validity.inflation import contamination, narrow_tuning, tuning_against_relatives
from monitor.validity.reporting import selective_reporting, self_reported


def survey(panel: Panel, scores: pd.DataFrame, facts: Facts, retired: Collection[str] = ()) -> list[Finding]:
    """The findings of all signals, leads first. Filter them afterwards: all are screened together."""
    if scores.empty:
        return []
    table = Table.of(panel)
    items = {name: count for name in table.benchmarks if (count := facts(name).items)}
    findings = [
        *(_as_finding(drift, facts) for drift in find_drift(scores, items)),
        *contamination(scores, facts),
        *tuning_against_relatives(scores, facts),
        *narrow_tuning(table, scores, facts),
        *self_reported(scores, facts),
        *selective_reporting(scores, facts, retired),
        *domain_agreement(table, facts),
        *_against_arena(panel, table, facts),
    ]
    return sorted(findings, key=lambda finding: not finding.lead)


def _against_arena(panel: Panel, table: Table, facts: Facts) -> list[Finding]:
    """Findings on agreement with the preference board that has the most models."""
    boards = [
        column
        for column, name in enumerate(panel.benchmarks)
        if not panel.bounded[column] and facts(name).domain == "preference"
    ]
    if not boards:
        return []
    board = max(boards, key=lambda column: np.count_nonzero(panel.benchmark == column))
    cells = np.flatnonzero(panel.benchmark == board)
    ratings = {panel.models[panel.model[cell]]: float(panel.tool_score[cell]) for cell in cells}
    return arena_agreement(table, panel.benchmarks[board], ratings, facts)


def _as_finding(drift: Drift, facts: Facts) -> Finding:
    change, reach = drift.after - drift.before, 1.96 * drift.stderr
    return Finding(
        signal="drift",
        benchmark=drift.benchmark,
        model=drift.model,
        effect=change,
        low=change - reach,
        high=change + reach,
        sample_size=drift.runs,
        lead=True,
        sentence=drift.sentence.replace(
            f" on {drift.benchmark} in ", f" on {facts(drift.benchmark).name} in "
        ),
        compared_with="Earlier run",
        rows=(
            CitedScore(
                model=drift.model,
                benchmark=drift.benchmark,
                score=drift.after,
                compared=drift.before,
                gap=change,
                note=f"{drift.source}, {drift.after_date} against {drift.before_date}",
            ),
        ),
    )

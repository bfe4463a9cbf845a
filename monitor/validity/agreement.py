"""Whether a benchmark ranks models as the rest of its domain does, and as people's votes do."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import scipy

from monitor.analysis.table import MIN_SHARED, Table, fit_matrix
from monitor.catalog import Facts
from monitor.scoring import Bools, Floats
from monitor.validity.finding import Candidate, CitedScore, Finding, Signal, screen

_EXPECTED = 0.5  # A lead is a rank correlation that is surely below this.
_MIN_PEERS = 2
_ADVICE = "It may measure something else, or its models may be too alike to rank: read a sample of its items."


def domain_agreement(table: Table, facts: Facts) -> list[Finding]:
    members = defaultdict(list)
    for column, name in enumerate(table.benchmarks):
        known = facts(name)
        if known.domain and not known.aggregate and table.known[:, column].sum() >= MIN_SHARED:
            members[known.domain].append(column)
    candidates = []
    for domain, columns in members.items():
        for column in columns:
            peers = table.progress[:, [other for other in columns if other != column]]
            rated = (~np.isnan(peers)).sum(axis=1) >= _MIN_PEERS
            if (rated & table.known[:, column]).sum() >= MIN_SHARED:
                standing = np.full(len(peers), np.nan)
                standing[rated] = fit_matrix(peers[rated]).capability
                words = f"the other {domain} benchmarks"
                candidates += _candidate("domain_agreement", table, column, standing, domain, words, facts)
    return screen(candidates)


def arena_agreement(table: Table, arena: str, ratings: Mapping[str, float], facts: Facts) -> list[Finding]:
    standing = np.array([ratings.get(model, np.nan) for model in table.models])
    words = f"the ratings of {facts(arena).name}"
    return screen(
        [
            candidate
            for column in range(len(table.benchmarks))
            for candidate in _candidate("arena_agreement", table, column, standing, arena, words, facts)
        ]
    )


def _candidate(
    signal: Signal, table: Table, column: int, standing: Floats, against: str, words: str, facts: Facts
) -> list[Candidate]:
    both = table.known[:, column] & ~np.isnan(standing)
    own, other, count = table.progress[both, column], standing[both], int(both.sum())
    if count < MIN_SHARED or np.ptp(own) == 0 or np.ptp(other) == 0:
        return []
    rho = float(scipy.stats.spearmanr(own, other).statistic)
    # Bonett and Wright's standard error for Spearman's rho, on Fisher's scale.
    centre, error = np.arctanh(np.clip(rho, -0.9999, 0.9999)), np.sqrt((1 + rho**2 / 2) / (count - 3))
    low, high = np.tanh([centre - 1.96 * error, centre + 1.96 * error]).tolist()
    name = table.benchmarks[column]
    finding = Finding(
        signal=signal,
        benchmark=name,
        against=against,
        effect=rho,
        low=min(low, rho),
        high=max(high, rho),
        sample_size=count,
        sentence=(
            f"{facts(name).name} has a rank correlation of {rho:.2f} ({low:.2f} to {high:.2f}) with {words}, "
            f"over {count} models."
        ),
        rows=_places(table, column, both, standing, words),
    )
    p_value = float(scipy.stats.norm.cdf((centre - np.arctanh(_EXPECTED)) / error))
    return [Candidate(finding, p_value, True, _ADVICE)]


def _places(table: Table, column: int, both: Bools, standing: Floats, words: str) -> tuple[CitedScore, ...]:
    """Each model's two places among the models that have both, best score first."""
    models, scores = np.array(table.models)[both], table.scores[both, column]
    here, there = (
        scipy.stats.rankdata(-values, method="min").astype(int) for values in (scores, standing[both])
    )
    return tuple(
        CitedScore(
            model=str(models[at]),
            benchmark=table.benchmarks[column],
            score=float(scores[at]),
            note=f"place {here[at]} here, {there[at]} by {words}",
        )
        for at in np.argsort(here, kind="stable")
    )

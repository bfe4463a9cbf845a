"""Narrow tuning: one score far above what the model's other scores predict."""

import numpy as np
import pandas as pd
import scipy

from monitor.analysis.fill import held_out
from monitor.analysis.table import MIN_SHARED, Table, TooFewScoresError
from monitor.scoring import from_logit, to_logit
from monitor.validity.finding import Facts, Finding, Row, Trial, comparable, discoveries, screen

_MIN_SCORES = 6
_MIN_EXCESS = 0.10
_TAIL_DEGREES = 10  # Honest scores have heavier tails than a normal curve.
_ADVICE = "Check the source and its settings first, then whether the model was tuned for this benchmark."


def narrow_tuning(table: Table, scores: pd.DataFrame, facts: Facts) -> list[Finding]:
    """Findings where a model's lowest score on a benchmark is far above what its best others predict.

    So a score that only a stronger scaffold or more reasoning effort reached is no lead.
    """
    table = table.trimmed(_MIN_SCORES, MIN_SHARED)
    try:
        cells = held_out(table)
    except TooFewScoresError:
        return []
    names = [
        (table.models[row], table.benchmarks[column])
        for row, column in zip(cells.rows, cells.columns, strict=True)
    ]
    lowest = comparable(scores).groupby(["model", "benchmark"])["score"].min().reindex(names).to_numpy()
    actual = np.fmin(to_logit(table.scale[cells.columns].progress(lowest)), cells.actual)

    misses = (cells.actual - cells.expected) / cells.spread
    error = cells.spread * max(
        np.quantile(np.abs(misses), 0.9) / scipy.stats.t.ppf(0.95, _TAIL_DEGREES), 1e-6
    )
    p_values = scipy.stats.t.sf((actual - cells.expected) / error, _TAIL_DEGREES)
    reach = scipy.stats.t.ppf([0.5, 0.975, 0.025], _TAIL_DEGREES)
    trials = []
    for cell in np.flatnonzero(discoveries(p_values)):
        (model, benchmark), column = names[cell], int(cells.columns[cell])
        score = float(table.scale[column].score(from_logit(actual[cell])))
        band = table.scale[column].score(from_logit(cells.expected[cell] + reach * error[cell]))
        excess, low, high = (score - band).tolist()
        odd = Row(model=model, benchmark=benchmark, score=score, compared=float(band[0]), gap=excess)
        others = _other_scores(table, int(cells.rows[cell]), column)
        finding = Finding(
            signal="narrow_tuning",
            benchmark=benchmark,
            model=model,
            effect=excess,
            low=low,
            high=high,
            sample_size=len(others),
            sentence=(
                f"{model} scores {100 * score:.1f} on {facts(benchmark).name}, {100 * excess:.1f} points "
                f"({100 * low:.1f} to {100 * high:.1f}) more than its {len(others)} other scores predict."
            ),
            compared_with="Predicted",
            rows=(odd, *others),
        )
        trials.append(Trial(finding, float(p_values[cell]), excess >= _MIN_EXCESS, _ADVICE))
    return screen(trials, leads_only=True)


def _other_scores(table: Table, row: int, skipped: int) -> list[Row]:
    return [
        Row(
            model=table.models[row],
            benchmark=table.benchmarks[column],
            score=float(table.scores[row, column]),
        )
        for column in np.flatnonzero(table.known[row])
        if column != skipped
    ]

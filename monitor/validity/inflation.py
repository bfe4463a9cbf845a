"""Scores that are too high: against a fresh twin (contamination), or against a harder relative or the
model's other scores (narrow tuning).
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from monitor.analysis.fill import held_out
from monitor.analysis.table import MIN_SHARED, Table, TooFewScoresError
from monitor.catalog import Facts
from monitor.scoring import Bools, Floats, from_logit, to_logit
from monitor.validity.finding import (
    MIN_MODELS,
    Candidate,
    CitedScore,
    Finding,
    Signal,
    comparable,
    discoveries,
    joined_names,
    mean_gap,
    screen,
)
from monitor.wording import points

# Two scores are compared only if the same party ran the same variant of the model in the same way.
_RUN = ["model", "variant", "tools", "tier", "source", "publisher"]
_MIN_MEAN_GAP = 0.03
_MIN_EXCESS_OVER_KIN = 0.05
_SET_ASIDE_SPREADS = 4
_MIN_SCORES = 6
_MIN_EXCESS_OVER_PREDICTED = 0.10
_TAIL_DEGREES = 10  # Honest scores have heavier tails than a normal curve.


def contamination(scores: pd.DataFrame, facts: Facts) -> list[Finding]:
    overall: list[Candidate] = []
    singles: list[Candidate] = []
    for name, twin, paired in _pairs(scores, facts, "twins"):
        gap = mean_gap((paired["own"] - paired["other"]).to_numpy())
        finding = Finding(
            signal="contamination",
            benchmark=name,
            against=twin,
            effect=gap.mean,
            low=gap.low,
            high=gap.high,
            sample_size=len(paired),
            sentence=(
                f"{len(paired)} models score {gap} on {facts(name).name} against its twin {facts(twin).name}."
            ),
            compared_with=facts(twin).name,
            rows=_rows(name, paired),
        )
        advice = "The twin may simply be harder; check whether the older items are in training data."
        overall.append(Candidate(finding, gap.p_value, gap.mean >= _MIN_MEAN_GAP, advice))
        advice = "Check that both runs used the same settings, then whether the model has seen the items."
        singles += _standouts("contamination", name, twin, paired, facts, advice)
    return screen(singles, leads_only=True) + screen(overall)


def tuning_against_relatives(scores: pd.DataFrame, facts: Facts) -> list[Finding]:
    advice = "Check that both runs used the same scaffold, then whether the skill carries over to your tasks."
    candidates = [
        candidate
        for name, relative, paired in _pairs(scores, facts, "relatives")
        for candidate in _standouts("narrow_tuning", name, relative, paired, facts, advice)
    ]
    return screen(candidates, leads_only=True)


def _pairs(scores: pd.DataFrame, facts: Facts, kinship: str) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each benchmark with its kin, and the two scores of every model that has a like-for-like pair."""
    runs = comparable(scores).groupby(["benchmark", *_RUN], dropna=False)["score"].median()
    present = set(runs.index.get_level_values("benchmark"))
    for name in sorted(present):
        for kin in getattr(facts(name), kinship):
            if kin not in present or kin == name or _is_the_newer(name, kin, facts, kinship):
                continue
            paired = pd.concat({"own": runs.loc[name], "other": runs.loc[kin]}, axis=1, join="inner")
            paired = (
                paired.reset_index()
                .groupby("model")
                .agg(own=("own", "mean"), other=("other", "mean"), sources=("source", joined_names))
            )
            if len(paired) >= MIN_MODELS:
                yield name, kin, paired


def _rows(name: str, paired: pd.DataFrame) -> tuple[CitedScore, ...]:
    """The widest gap first."""
    rows = (
        CitedScore(model=model, benchmark=name, score=own, compared=other, gap=own - other, note=sources)
        for model, own, other, sources in paired.itertuples()
    )
    return tuple(sorted(rows, key=lambda row: -(row.gap or 0)))


def _is_the_newer(name: str, kin: str, facts: Facts, kinship: str) -> bool:
    """Whether this is the newer of two that list each other. Only the older can have leaked."""
    own, other = facts(name), facts(kin)
    return bool(
        name in getattr(other, kinship) and own.released and other.released and own.released > other.released
    )


def _standouts(
    signal: Signal, name: str, kin: str, paired: pd.DataFrame, facts: Facts, advice: str
) -> Iterator[Candidate]:
    """Each model against the line through the others, on a scale that evens out sampling noise."""
    own, other = (np.arcsin(np.sqrt(paired[side].to_numpy())) for side in ("own", "other"))
    if len(paired) < MIN_SHARED or np.ptp(other) == 0:
        return
    sampling = sum(1 / (4 * items) for items in (facts(name).items, facts(kin).items) if items)
    usual, rows = _near_robust_line(other, own), _rows(name, paired)
    for place, model in enumerate(paired.index):
        rest = usual & (np.arange(len(own)) != place)
        degrees = int(rest.sum()) - 2
        if np.ptp(other[rest]) == 0:
            continue
        slope, offset = np.polyfit(other[rest], own[rest], 1)
        variance = max(((own - offset - slope * other)[rest] ** 2).sum() / degrees, sampling, 1e-6)
        leverage = (1 + (other[place] - other[rest].mean()) ** 2 / other[rest].var()) / rest.sum()
        centre, error = offset + slope * other[place], np.sqrt(variance * (1 + leverage))
        band = centre + error * scipy.stats.t.ppf([0.5, 0.975, 0.025], degrees)
        score, on_kin = (float(paired[side].iloc[place]) for side in ("own", "other"))
        excess, low, high = (score - np.sin(np.clip(band, 0, np.pi / 2)) ** 2).tolist()
        finding = Finding(
            signal=signal,
            benchmark=name,
            against=kin,
            model=model,
            effect=excess,
            low=low,
            high=high,
            sample_size=len(paired),
            sentence=(
                f"{_excess_in_words(model, score, facts(name).name, excess, low, high)} its {points(on_kin)} "
                f"on {facts(kin).name} suggests, going by {len(paired) - 1} other models."
            ),
            compared_with=facts(kin).name,
            rows=tuple(sorted(rows, key=lambda row: row.model != model)),
        )
        p_value = float(scipy.stats.t.sf((own[place] - centre) / error, degrees))
        yield Candidate(finding, p_value, excess >= _MIN_EXCESS_OVER_KIN, advice)


def _near_robust_line(x: Floats, y: Floats) -> Bools:
    """Leaves out the outliers, since they would hide each other."""
    residuals = y - scipy.stats.siegelslopes(y, x).slope * x
    distance = np.abs(residuals - np.median(residuals))
    limit = max(
        _SET_ASIDE_SPREADS * 1.4826 * np.median(distance), np.quantile(distance, 0.85, method="higher")
    )
    usual: Bools = distance <= limit
    return usual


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
    advice = "Check the source and its settings first, then whether the model was tuned for this benchmark."
    candidates = []
    for cell in np.flatnonzero(discoveries(p_values)):
        (model, benchmark), column = names[cell], int(cells.columns[cell])
        score = float(table.scale[column].score(from_logit(actual[cell])))
        band = table.scale[column].score(from_logit(cells.expected[cell] + reach * error[cell]))
        excess, low, high = (score - band).tolist()
        odd = CitedScore(model=model, benchmark=benchmark, score=score, compared=float(band[0]), gap=excess)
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
                f"{_excess_in_words(model, score, facts(benchmark).name, excess, low, high)} its "
                f"{len(others)} other scores predict."
            ),
            compared_with="Predicted",
            rows=(odd, *others),
        )
        candidates.append(
            Candidate(finding, float(p_values[cell]), excess >= _MIN_EXCESS_OVER_PREDICTED, advice)
        )
    return screen(candidates, leads_only=True)


def _other_scores(table: Table, row: int, skipped: int) -> list[CitedScore]:
    return [
        CitedScore(
            model=table.models[row],
            benchmark=table.benchmarks[column],
            score=float(table.scores[row, column]),
        )
        for column in np.flatnonzero(table.known[row])
        if column != skipped
    ]


def _excess_in_words(model: str, score: float, benchmark: str, excess: float, low: float, high: float) -> str:
    span = f"{points(low)} to {points(high)}"
    return f"{model} scores {points(score)} on {benchmark}, {points(excess)} points ({span}) more than"

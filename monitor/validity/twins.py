"""Gaps between a benchmark and a fresh twin (contamination) or a harder relative (narrow tuning)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from monitor.analysis.table import MIN_SHARED
from monitor.scoring import Bools, Floats
from monitor.validity.finding import (
    MIN_MODELS,
    Facts,
    Finding,
    Row,
    Trial,
    comparable,
    distinct,
    mean_gap,
    screen,
)

# Two scores are compared only if the same party ran the same variant of the model in the same way.
_RUN = ["model", "variant", "tools", "tier", "source", "publisher"]
_MIN_MEAN_GAP = 0.03
_MIN_EXCESS = 0.05
_SET_ASIDE_SPREADS = 4


def contamination(scores: pd.DataFrame, facts: Facts) -> list[Finding]:
    overall: list[Trial] = []
    singles: list[Trial] = []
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
        overall.append(Trial(finding, gap.p_value, gap.mean >= _MIN_MEAN_GAP, advice))
        advice = "Check that both runs used the same settings, then whether the model has seen the items."
        singles += _standouts("contamination", name, twin, paired, facts, advice)
    return screen(singles, leads_only=True) + screen(overall)


def tuning_against_relatives(scores: pd.DataFrame, facts: Facts) -> list[Finding]:
    advice = "Check that both runs used the same scaffold, then whether the skill carries over to your tasks."
    trials = [
        trial
        for name, relative, paired in _pairs(scores, facts, "relatives")
        for trial in _standouts("narrow_tuning", name, relative, paired, facts, advice)
    ]
    return screen(trials, leads_only=True)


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
                .agg(own=("own", "mean"), other=("other", "mean"), sources=("source", distinct))
            )
            if len(paired) >= MIN_MODELS:
                yield name, kin, paired


def _rows(name: str, paired: pd.DataFrame) -> tuple[Row, ...]:
    """The widest gap first."""
    rows = (
        Row(model=model, benchmark=name, score=own, compared=other, gap=own - other, note=sources)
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
    signal: str, name: str, kin: str, paired: pd.DataFrame, facts: Facts, advice: str
) -> Iterator[Trial]:
    """Each model against the line through the others, on a scale that evens out sampling noise."""
    own, other = (np.arcsin(np.sqrt(paired[side].to_numpy())) for side in ("own", "other"))
    if len(paired) < MIN_SHARED or np.ptp(other) == 0:
        return
    sampling = sum(1 / (4 * items) for items in (facts(name).items, facts(kin).items) if items)
    usual, rows = _usual(other, own), _rows(name, paired)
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
                f"{model} scores {100 * score:.1f} on {facts(name).name}, {100 * excess:.1f} points "
                f"({100 * low:.1f} to {100 * high:.1f}) more than its {100 * on_kin:.1f} "
                f"on {facts(kin).name} suggests, going by {len(paired) - 1} other models."
            ),
            compared_with=facts(kin).name,
            rows=tuple(sorted(rows, key=lambda row: row.model != model)),
        )
        p_value = float(scipy.stats.t.sf((own[place] - centre) / error, degrees))
        yield Trial(finding, p_value, excess >= _MIN_EXCESS, advice)


def _usual(x: Floats, y: Floats) -> Bools:
    """The points near a robust line. Outliers are left out, since they would hide each other."""
    residuals = y - scipy.stats.siegelslopes(y, x).slope * x
    distance = np.abs(residuals - np.median(residuals))
    limit = max(
        _SET_ASIDE_SPREADS * 1.4826 * np.median(distance), np.quantile(distance, 0.85, method="higher")
    )
    usual: Bools = distance <= limit
    return usual

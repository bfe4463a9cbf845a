"""Scores that still count, but deserve a second look."""

import pandas as pd

from monitor.scoring.capability import Cells, fit_capability
from monitor.scoring.panel import from_logit, to_logit

_WILD_GAP = 0.35
_USUAL_MISSES = 6
_FAR_APART = 0.20
_FEWEST_NEIGHBOURS = 8


def wild_outliers(scores: pd.DataFrame) -> pd.Series:
    """For rows far from what the model's capability suggests: the score expected.

    Far means both many points and many times that benchmark's usual miss, since some benchmarks simply follow
    capability less well. Scores are taken as they are, since one far below chance is what this looks for.
    """
    models = scores.groupby("benchmark")["model"].transform("nunique")
    benchmarks = scores.groupby("model")["benchmark"].transform("nunique")
    rows = scores[(models >= _FEWEST_NEIGHBOURS) & (benchmarks >= _FEWEST_NEIGHBOURS)]
    (model, names), (benchmark, columns) = pd.factorize(rows["model"]), pd.factorize(rows["benchmark"])
    logits = to_logit(rows["score"].to_numpy(float))
    fit = fit_capability(Cells(model, benchmark, logits, (len(names), len(columns))))
    fitted = fit.expected[model, benchmark]
    miss = pd.Series(abs(logits - fitted), index=rows.index)
    expected = pd.Series(from_logit(fitted), index=rows.index)
    usual = miss.groupby(benchmark).transform("median")
    return expected[((rows["score"] - expected).abs() > _WILD_GAP) & (miss > _USUAL_MISSES * usual)]


def far_from_other_sources(scores: pd.DataFrame) -> pd.Series:
    """For counted rows that another source contradicts under the same setting: that source's score."""
    same = ["benchmark", "model", "variant", "tools"]
    shared = scores[scores.groupby(same)["source"].transform("nunique") > 1]
    others = shared.groupby([*same, "source"], as_index=False).agg(other=("score", "median"))
    pairs = shared[shared["counted"]].reset_index(names="row").merge(others, on=same, suffixes=("", "_other"))
    pairs = pairs[pairs["source"] != pairs["source_other"]]
    pairs = pairs.assign(gap=(pairs["score"] - pairs["other"]).abs()).sort_values("gap", kind="stable")
    nearest = pairs.drop_duplicates("row").set_index("row")
    return nearest.loc[nearest["gap"] > _FAR_APART, "other"]

"""Which benchmarks' figures or sentences show a score or a model of the user's own."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from monitor.dataset import Dataset
from monitor.scoring import Figures, Panel


class OwnScores:
    def __init__(self, dataset: Dataset, panel: Panel) -> None:
        scores = dataset.scores
        own = scores[scores["counted"] & ~scores["public"]]
        self._models = set(own["model"]) - set(scores.loc[scores["public"], "model"])
        self._run_on: dict[str, set[str]] = defaultdict(set)
        for benchmark, model in zip(own["benchmark"], own["model"], strict=True):
            self._run_on[benchmark].add(model)
        place = pd.Series(panel.score).groupby(panel.benchmark).rank(method="min", ascending=False)
        best = (place <= 2).to_numpy()  # Messages and events give the best two scores.
        self._led = {
            panel.benchmarks[benchmark]
            for benchmark, model in zip(panel.benchmark[best], panel.model[best], strict=True)
            if panel.models[model] in self._run_on[panel.benchmarks[benchmark]]
        }
        self._twins = panel.twins

    def show_in(self, row: Figures, remarks: Iterable[str], twin_remark: str | None) -> bool:
        twins = {name for pair in self._twins if twin_remark and row.benchmark in pair for name in pair}
        return (
            not self._led.isdisjoint({row.benchmark, *twins})
            or not self._models.isdisjoint(row.level_models)
            or any(f"({model})" in remark for remark in remarks for model in self._run_on[row.benchmark])
        )

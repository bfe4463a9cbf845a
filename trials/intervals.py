"""How many real scores the 90% intervals of `bhi suite predict` hold, on tables that chose no constant.

    python -m trials.intervals

Each third of a table's scores is hidden in turn. Groups go by the prediction, as a user has to.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from monitor.analysis.fill import fill
from monitor.analysis.table import Table
from monitor.catalog import BenchmarkCatalog
from monitor.scoring import Panel

SHARED = Path(__file__).parents[2] / "shared"
_CELL = ["model", "benchmark"]


def tables(shared: Path = SHARED) -> dict[str, pd.DataFrame]:
    runs = pd.concat(map(pd.read_csv, sorted(shared.glob("data/training-runs/*.csv"))))
    runs = runs.query("metric != 'ppl'").assign(
        model=lambda rows: rows["run"] + rows["step"].map("@{}".format)
    )
    late = pd.read_csv(shared / "data/late-2026/llm_stats_benchmark_scores_2026-08-17.csv")
    late = late.query("benchmark_max_score == 1 and 0 <= benchmark_score <= 1")
    return {
        "Open LLM Leaderboard": pd.read_csv(shared / "reference/cohorts/open_models.csv"),
        "Checkpoints of training runs": runs,
        # Older models are in the mirror, on which the constants were chosen.
        "LLM Stats, May to August 2026": late.query("release_date >= '2026-05'").rename(
            columns={"model_id": "model", "benchmark_name": "benchmark", "benchmark_score": "score"}
        ),
    }


def hidden_in_turn(scores: pd.DataFrame) -> pd.DataFrame:
    """Each score that could be predicted, with its prediction, its chance and its ceiling."""
    catalog, scores = BenchmarkCatalog(), scores[[*_CELL, "score"]].drop_duplicates(_CELL)
    known = {name: catalog.facts(catalog.resolve(name).id) for name in scores["benchmark"].unique()}
    facts = pd.DataFrame(
        [(one.chance or 0, one.ceiling or 1) for one in known.values()], list(known), ["chance", "ceiling"]
    )
    fold = np.random.default_rng(0).integers(3, size=len(scores))
    found = pd.concat(
        scores[fold == number].merge(
            pd.DataFrame(fill(Table.of(Panel.from_cells(scores[fold != number], facts))))
        )
        for number in range(3)
    )
    return found.dropna(subset="predicted").join(facts, on="benchmark")


def shares_held(found: pd.DataFrame) -> pd.DataFrame:
    progress = (found["predicted"] - found["chance"]) / (found["ceiling"] - found["chance"])
    groups = {"all": found, "weak": found[progress < 0.1], "near the ceiling": found[progress > 0.9]}
    return pd.DataFrame(
        {
            "scores": len(rows),
            "held": rows["score"].between(rows["low"], rows["high"]).mean(),
            "median width": (rows["high"] - rows["low"]).median(),
            "least width": (rows["high"] - rows["low"]).min(),
        }
        for rows in groups.values()
    ).set_axis(list(groups))


if __name__ == "__main__":
    for name, table in tables().items():
        print(f"{name}\n{shares_held(hidden_in_turn(table)).round(3)}\n")

"""Epoch AI's own runs in one CSV, which lists new models and tasks before its archive does."""

from collectors.fields import number_at
from collectors.leaderboards.epoch_rules import OWN_SCORE
from collectors.leaderboards.reading import add_score, billions, csv_records, finish
from collectors.rows import Batch, Exclusion, Tier, Unit
from collectors.source import Source, Visit
from collectors.text import parse_date

URL = "https://epoch.ai/data/benchmarks.csv"

_HOMEPAGE = "https://epoch.ai/benchmarks"


def collect(visit: Visit) -> Batch:
    runs = csv_records(visit.fetcher.get(URL).body, "Epoch's table of runs", "task", "model", OWN_SCORE)
    batch = Batch(
        model_groups={run["model"]: run["Model"] for run in runs if run.get("model") and run.get("Model")}
    )
    for position, run in enumerate(runs, 1):
        task, access = run.get("task", ""), run.get("Model accessibility", "")
        is_open = access.startswith("Open weights") if access else None
        # FrontierMath's public splits are samples of two and of ten problems.
        is_whole = run.get("Status", "") in ("", "Success") and not task.endswith("-Public")
        add_score(
            batch,
            f"row {position}",
            run.get(OWN_SCORE),
            model=run.get("model", ""),
            benchmark=task,
            unit=Unit.FRACTION,
            tier=Tier.INDEPENDENT,
            stderr=number_at(run, "stderr"),
            released=parse_date(run.get("Version release date")),
            evaluated=parse_date(run.get("started_at")),
            url=_HOMEPAGE,
            organization=run.get("Organization", ""),
            publisher="Epoch AI",
            copied_from="epoch",  # So that a run which the archive has too is counted once.
            exclusion=None if is_whole else Exclusion.PARTIAL,
            run=run.get("id_runs", ""),
            params=billions(run.get("Parameters")) if is_open else None,  # Other sizes are hearsay.
            open_weights=is_open,
        )
    return finish(batch, "Epoch's table of runs")


SOURCE = Source(
    name="epoch-runs",
    title="Epoch AI's own runs",
    collect=collect,
    licence="CC BY 4.0",
    credit="Epoch AI, AI Benchmarking Hub",
    homepage=_HOMEPAGE,
)

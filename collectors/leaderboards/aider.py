"""Aider's leaderboards: YAML lists of runs."""

from collectors.fields import number_at
from collectors.leaderboards.reading import (
    Record,
    add_score,
    available,
    finish,
    labelled,
    records,
    text,
)
from collectors.rows import LEAST_COMPLETED, Batch, Exclusion, SourceError, Tier, Unit
from collectors.source import Source, Visit
from collectors.text import parse_date
from collectors.unpack import load_yaml

_FOLDER = "https://raw.githubusercontent.com/Aider-AI/aider/main/aider/website/_data"
_BOARDS = {
    f"{_FOLDER}/polyglot_leaderboard.yml": "Aider Polyglot",
    f"{_FOLDER}/edit_leaderboard.yml": "Aider code editing",
}
_HOMEPAGE = "https://aider.chat/docs/leaderboards/"


def collect(visit: Visit) -> Batch:
    batch = Batch()
    for reply in available(visit.fetcher, _BOARDS):
        benchmark = _BOARDS[reply.url]
        exercises = visit.catalog.look_up(benchmark).items or 0
        runs = records(load_yaml(reply.body), benchmark, "model", "pass_rate_2")
        if not runs:
            raise SourceError(f"{benchmark} lists no runs")
        for position, run in enumerate(runs, 1):
            add_score(
                batch,
                f"{benchmark}, run {position}",
                run.get("pass_rate_2"),  # A second try after seeing the tests fail is part of the benchmark.
                model=text(run.get("model")),
                benchmark=benchmark,
                unit=Unit.PERCENT,
                tier=Tier.INDEPENDENT,
                setting=labelled("edit format", run.get("edit_format")),
                released=parse_date(run.get("released") or run.get("_released")),
                evaluated=parse_date(run.get("date")),
                url=_HOMEPAGE,
                publisher="Aider",
                exclusion=_exclusion(run, exercises),
                run=text(run.get("dirname")),
            )
    return finish(batch, "Aider's leaderboard")


def _exclusion(run: Record, exercises: int) -> Exclusion | None:
    model, editor = text(run.get("model")), text(run.get("editor_model"))
    if " + " in model or editor not in ("", model):
        return Exclusion.SYSTEM
    cases = number_at(run, "test_cases")
    return Exclusion.PARTIAL if cases is not None and cases < LEAST_COMPLETED * exercises else None


SOURCE = Source(
    name="aider",
    title="Aider leaderboards",
    collect=collect,
    licence="Apache-2.0",
    credit="Aider (Aider-AI/aider)",
    homepage=_HOMEPAGE,
)

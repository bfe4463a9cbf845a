"""OSWorld-Verified: a workbook with a row for each run that its team made."""

from collections import defaultdict
from statistics import fmean

from collectors.fields import number_at
from collectors.leaderboards.reading import add_score, finish, text
from collectors.rows import Batch, Exclusion, SourceError, Tier, Unit
from collectors.source import Source, Visit
from collectors.tables.grid import Grid
from collectors.tables.workbook import read_sheets
from collectors.text import parse_date
from collectors.unpack import zip_members

URL = "https://os-world.github.io/static/data/osworld_verified_results.xlsx"

_Run = dict[str, str]
_HOMEPAGE = "https://os-world.github.io"
_SCORE = "Success rate"
_NEEDED = ("Model", _SCORE, "Approach type", "Max steps")
_EXTRA_AIDS = ("Additional a11y tree used", "Additional coding-based action", "Additional tool used")


def collect(visit: Visit) -> Batch:
    batch = Batch()
    entries: dict[tuple[str, str, Exclusion | None], list[tuple[_Run, float]]] = defaultdict(list)
    for run in _runs(visit.fetcher.get(URL).body):
        if (score := number_at(run, _SCORE)) is None:
            continue  # The board shows a symbol for a run under way.
        if 0 <= score <= 100:
            entries[run["Model"], run["Max steps"], _exclusion(run)].append((run, score))
        else:
            batch.reject(run["Model"], f"the score {score:g} is outside 0 to 100")
    if entries and max(score for runs in entries.values() for _, score in runs) <= 1:
        raise SourceError(f"OSWorld's workbook has changed shape: {_SCORE!r} no longer holds percentages")
    for (model, steps, exclusion), runs in entries.items():
        add_score(
            batch,
            model,
            fmean(score for _, score in runs),  # As the board shows it.
            model=model,
            benchmark="OSWorld-Verified",
            unit=Unit.PERCENT,
            tier=Tier.INDEPENDENT,
            setting=f"scaffold: {steps} steps" if steps else "",
            evaluated=max(filter(None, (parse_date(run.get("Date")) for run, _ in runs)), default=None),
            url=_HOMEPAGE,
            organization=runs[0][0].get("Institution", ""),
            publisher="OSWorld",
            exclusion=exclusion,
        )
    return finish(batch, f"OSWorld's column {_SCORE!r}")


def _runs(workbook: bytes) -> list[_Run]:
    zip_members(workbook, bool)  # Refuses what is no archive, or unpacks past the limit.
    sheet = next(iter(read_sheets(workbook)), Grid([], []))
    if missing := [column for column in _NEEDED if column not in sheet.headings]:
        raise SourceError(f"OSWorld's workbook has changed shape: it has no column {missing[0]!r}")
    return [
        dict(zip(sheet.headings, map(text, row), strict=True)) for row in zip(*sheet.columns, strict=True)
    ]


def _exclusion(run: _Run) -> Exclusion | None:
    def says_yes(column: str) -> bool:
        return run.get(column, "").lower() in ("yes", "true", "1")

    if says_yes("Multiple rollout"):
        return Exclusion.ATTEMPTS
    is_model = run["Approach type"].lower() in ("general model", "specialized model")
    return None if is_model and not any(map(says_yes, _EXTRA_AIDS)) else Exclusion.HARNESS


SOURCE = Source(
    name="osworld",
    title="OSWorld-Verified",
    collect=collect,
    licence="CC BY-SA 4.0",
    credit="OSWorld, XLANG Lab",
    homepage=_HOMEPAGE,
)

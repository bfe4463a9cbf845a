"""Figures in plain words, the same on the command line, in pages and in messages."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from monitor.catalog import Notice
    from monitor.scoring import Figures

STALE_DAYS = 60  # Evidence that is older is pointed out.
NO_SCORES = "No scores yet. Run `bhi collect`, or add your own with `bhi import FILE`."


def points(fraction: float | None) -> str:
    """A fraction on the scale of 0 to 100."""
    return "–" if fraction is None else f"{100 * fraction:.1f}"


def minute(moment: datetime | str | None) -> str:
    return str(moment)[:16].replace("T", " ") if moment else "never"


def words(identifier: str) -> str:
    return identifier.replace("_", " ")


def median_of(cell: Mapping[str, Any], *, bounded: bool = True) -> str:
    """Such as "median of 78.7 (epoch) and 75.6 (swe-bench)". Empty for a score that is one report."""
    reports = [
        f"{score_text(one['score'], bounded)} ({one['source']})" for one in cell.get("median_of") or ()
    ]
    return f"median of {listed(reports)}" if reports else ""


def counted_as(score: Mapping[str, Any]) -> str:
    """What a single score counts as, if it is one of several reports that differ."""
    if score["median"] is None:
        return ""
    return f"in the median of {score['reports']} reports, {score_text(score['median'], score['bounded'])}"


def score_text(score: float | None, bounded: bool = True) -> str:
    """A share in points, or a rating as it is."""
    return points(score) if bounded or score is None else f"{score:,.5g}"


def odds(probability: float | None) -> str:
    """A probability in whole percent. No estimate here can tell 0% from 1%, so the ends are worded."""
    if probability is None:
        return "–"
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"


def level_range(row: "Figures") -> str:
    return f"{points(row.level)} ({points(row.level_low)} to {points(row.level_high)})"


def notice_line(notice: "Notice") -> str:
    return f"{notice.who}, {notice.date}: {notice.text} {notice.url or ''}".strip()


def in_short(count: int) -> str:
    """Such as 1.5T or 103B."""
    power = min(len(str(count)) - 1, 12) // 3
    return f"{count / 1000**power:.4g}{' KMBT'[power]}".strip()


def place_of(step: int | None, checkpoint: str, tokens: int | None) -> str:
    if step is None:
        return f"checkpoint {checkpoint}" if tokens is None else f"{in_short(tokens)} tokens"
    return f"step {step}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def stale_warning(rows: Iterable["Figures"]) -> str:
    """Says so if even the newest model of all these benchmarks is old; otherwise empty."""
    dated = [(row.evidence_age_days, row.newest_release) for row in rows if row.evidence_age_days is not None]
    age, day = min(dated, default=(0, None))
    if age <= STALE_DAYS:
        return ""
    return f"The newest model with a score came out on {day}, {age} days ago. No verdict knows of later ones."

"""Which of a benchmark's notices count for its verdict."""

from monitor.catalog import BenchmarkCatalog, Notice, standing_rulings
from monitor.state.standings import FiguresWithNotices


def counting(row: FiguresWithNotices) -> dict[Notice, str]:
    """The notices that make one of its conditions hold, each with that condition."""
    standing = standing_rulings(row.notices, is_cohort=row.is_cohort)
    return {one.notice: one.condition for one in reversed(standing) if one.condition in row.conditions}


def from_notices(row: FiguresWithNotices) -> str:
    """The conditions that notices make hold."""
    return ", ".join(dict.fromkeys(counting(row).values()))


def has_undated_edition(row: FiguresWithNotices, catalog: BenchmarkCatalog) -> bool:
    """Whether its verdict comes from a newer edition that neither a release nor a notice dates."""
    is_by_edition = row.verdict in ("superseded", "reissued") and row.verdict not in counting(row).values()
    return is_by_edition and bool(row.successor and not catalog.facts(row.successor).released)


def weighed(row: FiguresWithNotices) -> list[tuple[Notice, str]]:
    """Every notice, with its weight in words."""
    weights = {
        notice: "Decides the verdict" if condition == row.verdict else f"Also makes it {condition}"
        for notice, condition in counting(row).items()
    }
    return [(notice, weights.get(notice, "Decides nothing")) for notice in row.notices]

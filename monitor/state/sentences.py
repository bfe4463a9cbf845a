"""A verdict in two short sentences: what to do and why, then until when or what instead."""

import datetime as dt
from itertools import pairwise

from monitor.analysis.replacements import gives_way
from monitor.catalog import standing_notices
from monitor.conditions import ADVICE, CONDITIONS, HEALTHY
from monitor.scoring import HORIZONS, ROUNDING, Thresholds
from monitor.state.standings import Standing
from monitor.wording import odds, points

_LIKELY, _EVEN = 0.75, 0.5  # Chances of lasting at which the words change.
_WARNINGS = ("imminent", "nearing")


def verdict_sentence(row: Standing, condition: str | None = None) -> str:
    """Another of the row's conditions may be given as the reason, if it leads to the same advice."""
    action = (
        f"{row.name} cannot be judged" if row.advice == "unjudged" else f"{row.advice.title()} {row.name}"
    )
    whom = " for these models" if row.is_cohort else ""
    return f"{action}{whom}: {verdict_grounds(row, condition)}"


def verdict_grounds(row: Standing, condition: str | None = None) -> str:
    """All that follows the advice and its colon."""
    reason = condition if condition and ADVICE[condition] == row.advice else row.verdict
    said = _said_of(row)
    # The second sentence names the edition, if that is the one to use.
    told = {reason, *(("reissued", "superseded") if _kinship(row) == "edition" else ())}
    also = "".join(f"; {words}" for name, words in said.items() if name not in told)
    why, estimate = said.get(reason) or _why(row, reason), _estimate(row, reason)
    if not row.has_scores:
        return f"it has no counted score yet{also}."
    # Where more is to be said, the figures give way.
    evidence = _evidence(row, with_line=not (also or estimate or reason in said))
    return f"{why}{'' if also else estimate} ({evidence}){also}. {_next(row)}".strip()


def _kinship(row: Standing) -> str | None:
    return next((one.kinship for one in row.background.replacements), None)


def _why(row: Standing, reason: str) -> str:
    match reason:
        case "insufficient":
            count = row.judged_models
            return f"{count or 'no'} model{'s have' if count > 1 else ' has'} a comparable score"
        case "saturated" if not row.is_at_line:
            return "it was saturated, and has fallen back too little to end that"
        case "outgrown" | "imminent" | "nearing" if row.is_at_line:
            return "its best score has reached saturation"
        case "imminent" | "nearing" if _may_be_over(row):
            return "today's best models may saturate it"
        case "outgrown":
            return "today's best models would probably saturate it"
        case "too_hard":
            return f"it is too hard, and nine in ten of the {row.judged_models} score close to chance"
        case "dormant":
            return "no recent model has a score on it"
        case "low_discrimination":
            return _too_close(row)
        case _ if reason == HEALTHY:
            return "it is in use" if row.progress is None else "its scores leave room"
    return f"it {CONDITIONS[reason].starts}"


def _estimate(row: Standing, reason: str) -> str:
    if reason == "outgrown" and not row.is_at_line:
        return f", at about {points(row.level)}"
    return f", at {_range(row)}" if reason in _WARNINGS and _may_be_over(row) and not row.is_at_line else ""


def _too_close(row: Standing) -> str:
    limits, tied = Thresholds(**row.background.thresholds), row.tied_leaders or 0
    if tied and tied >= (limits.tied_share - limits.wide_margin - ROUNDING) * row.judged_models:
        models = "models" if row.judged_models == row.counted_models else "judged models"
        return f"{tied} of its {row.judged_models} {models} are within sampling noise of the best"
    return f"it hardly tells {'them' if row.is_cohort else 'its ten best models'} apart"


def _said_of(row: Standing) -> dict[str, str]:
    """What editions and notices say, by condition. With too few models they are no conditions, but stand."""
    standing, said = standing_notices(row.notices, is_cohort=row.is_cohort), {}
    newer = None if _kinship(row) == "edition" else row.background.newer
    if "superseded" in row.conditions:
        its = CONDITIONS.get(newer.verdict or "") if newer else None
        but = f" but {its.starts}" if its and its.starts else ""
        said["superseded"] = f"{newer.name if newer else 'a newer edition'} has replaced it{but}"
    elif row.successor or "reissued" in standing:
        said["reissued"] = f"{newer.name} succeeds it" if newer else "it has a newer edition"
    if notice := standing.get("withdrawn"):
        did = "call it saturated" if notice.kind == "saturated" else "have retired it"
        said["withdrawn"] = f"its makers at {notice.who} {did}"
    if notice := standing.get("flawed"):
        said["flawed"] = f"{notice.who} found it flawed"
    if row.advice != "retire" and not row.is_cohort and "withdrawn" not in said:
        claims = [one.who for one in row.notices if one.kind == "saturated"]
        said |= {"opinion": f"{claims[0]} calls it saturated"} if claims else {}
    return said


def _evidence(row: Standing, *, with_line: bool) -> str:
    parts, line, higher = [], row.saturation_score, row.background.best_uncounted
    if row.frontier is not None:
        parts.append(f"best {'counted ' if higher else ''}score {points(row.frontier)}")
    if row.frontier is not None and line is not None:
        if higher and higher >= line - ROUNDING and row.advice != "retire":
            parts.append(f"best published {points(higher)}")
        if with_line and row.advice != "unjudged":
            parts.append(f"saturation at {points(line)}")
    parts.append(f"models up to {row.newest_release}" if row.newest_release else "models undated")
    return ", ".join(parts)


def _next(row: Standing) -> str:
    """What instead, or else until when."""
    kinship = _kinship(row)
    other = kinship and row.background.replacements[0].name + " (same domain only)" * (kinship == "domain")
    if row.advice == "retire" or (row.advice == "unjudged" and gives_way(row, row.background.replacements)):
        return f"Use {other} instead." if other else ""
    if row.advice == "unjudged":
        return _to_judge(row)
    end = _days_until(row, _EVEN) if row.verdict in _WARNINGS and not row.is_at_line else None
    month = _month(row, end) if end else None
    if other and row.advice == "watch":
        can_wait = month and {"reissued", "flawed"}.isdisjoint(row.conditions)
        return f"Move to {other} by {month}." if can_wait else f"Plan a move to {other}."
    return f"Expect saturation by {month}." if month else _how_long(row)


def _to_judge(row: Standing) -> str:
    if row.verdict == "insufficient":
        return f"A verdict needs {Thresholds(**row.background.thresholds).min_models}."
    doubt = ": one has reached saturation" if row.is_at_line else ": they may saturate it" * _may_be_over(row)
    return f"Run recent ones first{doubt}."


def _may_be_over(row: Standing) -> bool:
    """Whether the range of today's level reaches the line."""
    line = row.saturation_score
    return line is not None and (row.level_high or 0) >= line - ROUNDING


def _range(row: Standing) -> str:
    return f"{points(row.level_low)} to {points(row.level_high)}"


def _how_long(row: Standing) -> str:
    if row.progress is None:
        return "Its scale has no ceiling, so saturation is not judged."
    if row.is_at_line:
        return "A second model that comes close will retire it."
    verb, chance = ("may", _EVEN) if row.verdict in _WARNINGS or _may_be_over(row) else ("should", _LIKELY)
    days = _days_until(row, chance)
    month = _month(row, HORIZONS[-1] if days is None else days)
    doubt = (
        f"today's best models could score {_range(row)}" if _may_be_over(row) and row.advice == "keep" else ""
    )
    if not month or _days_until(row, _EVEN) == 0:
        return doubt and f"{doubt.capitalize()}."
    return f"It {verb} last {'beyond' if days is None else 'until'} {month}{doubt and f', though {doubt}'}."


def _month(row: Standing, days: int) -> str | None:
    """That of the outlook's day, if there is an outlook."""
    if not row.has_outlook or row.newest_release is None:
        return None
    return f"{row.newest_release + dt.timedelta((row.evidence_age_days or 0) + days):%B %Y}"


def _days_until(row: Standing, chance: float) -> int | None:
    """When its chance of lasting falls to this. None if that is beyond the outlook."""
    for near, far in pairwise(row.outlook()):
        if near.p_lasts <= chance:
            return near.days
        if far.p_lasts <= chance:
            share = (near.p_lasts - chance) / (near.p_lasts - far.p_lasts)
            return near.days + round(share * (far.days - near.days))
    return None


def chance_by(row: Standing, day: dt.date, by: dt.date) -> tuple[float | None, str]:
    """The chance that the best models of that day saturate it, and whether it will last, in words."""
    if "saturated" in row.conditions:
        return 1.0, "No: it is saturated already."
    if row.is_at_line:
        return 1.0, "No: its best score has reached saturation already."
    lasts = row.p_lasts((by - day).days)
    chance = None if lasts is None else 1 - lasts
    if row.advice == "retire" and row.verdict != "outgrown":
        return chance, f"No: it {CONDITIONS[row.verdict].starts}."
    if lasts is not None:
        word = "Probably" if lasts >= _LIKELY else "Uncertain" if lasts > _EVEN else "Probably not"
        return chance, f"{word}: the chance that the best models saturate it by {by} is {odds(chance)}."
    if not row.has_outlook:
        return None, "Unknown: it has no outlook."
    last = row.outlook()[-1]
    return None, (
        f"{'Unknown' if last.p_lasts > _EVEN else 'Probably not'}: the outlook ends on "
        f"{day + dt.timedelta(last.days)}, with a chance of saturation of {odds(1 - last.p_lasts)}."
    )

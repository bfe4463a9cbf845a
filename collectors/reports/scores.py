"""The rows that a report's tables give, without repeats."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date

from collectors.reports.labels import one_line
from collectors.reports.models import Subject, in_series, is_presented, presented_series, squeezed
from collectors.reports.reader import ExtractedScore, Reader
from collectors.reports.tables import MAX_CELLS, Report
from collectors.rows import Batch, Document, Exclusion, SourceError
from collectors.text import parse_date
from monitor.catalog import BenchmarkCatalog, maker_of

_RELEASE = re.compile(
    r"(?i)\brelease date\W{1,4}(\w+\.? \d{1,2}\w{0,2},? \d{4}|\d{1,2} \w+,? \d{4}|\d{4}-\d\d-\d\d)"
)
_SAME_SCORE = 0.02  # Two printings of one result differ by no more than this share.


def score_report(report: Report, name: str, subject: Subject, catalog: BenchmarkCatalog) -> Batch:
    if sum(len(row) for table in report.tables for row in table.rows) > MAX_CELLS:
        raise SourceError(f"the tables hold more than {MAX_CELLS:,} cells")
    footnotes = dict(re.findall(r"(?m)^\[\^(\w+)\]:(.*)", report.prose))
    labels = {one_line(cell.text) for table in report.tables for row in table.rows for cell in row}
    series = presented_series(labels, report.title, report.prose)
    if not subject.publisher:
        subject = replace(subject, publisher=maker_of(subject.model or series))
    reader = Reader(subject, series, one_line(report.title), catalog, footnotes)
    scores = [score for table in report.tables for score in reader.read(table)]
    for score in scores:
        score.doubts = [doubt for doubt in (subject.doubt, *score.doubts) if doubt]
    _doubt_conflicts(scores)
    batch = Batch()
    stated = _stated_release(report)
    for score, run in _distinct(scores):
        own = reader.is_own(score.model)
        released = subject.released if is_presented(score.model, subject) else None
        if stated and own and in_series(score.model, series):
            released = stated
        _add(batch, score, name, run=run, publisher=subject.publisher, own=own, released=released)
    unread = "" if batch.rows else _why_unread(report)
    batch.documents = [Document(url=name, title=one_line(report.title), unread=unread)]
    return batch


def _stated_release(report: Report) -> date | None:
    if len(days := {parse_date(text) for text in _RELEASE.findall(report.prose)}) == 1:
        return days.pop()
    announces = re.match(r"(?i)\W*(introducing|announcing)\b", report.title)
    return parse_date(report.published) if announces else None


def _why_unread(report: Report) -> str:
    if report.is_scan:
        return "the PDF has no text: it is scanned, or made of pictures"
    return "no table of scores was found, and its results may be in pictures" if report.has_pictures else ""


def _key(score: ExtractedScore) -> tuple[str, str, str]:
    return squeezed(score.model), squeezed(score.benchmark), squeezed(score.setting)


def _doubt_conflicts(scores: list[ExtractedScore]) -> None:
    """Doubts scores with the same labels and different values: some setting of theirs was not read."""
    alike: dict[tuple[str, str, str], list[ExtractedScore]] = defaultdict(list)
    for score in scores:
        if not score.doubts and not score.exclusion:
            alike[_key(score)].append(score)
    for group in alike.values():
        values = [score.figure.value for score in group]
        if max(values) - min(values) > _SAME_SCORE * max(values):
            for score in group:
                score.doubts.append(
                    "the document gives another value for the same model, benchmark and setting"
                )


def _distinct(scores: list[ExtractedScore]) -> list[tuple[ExtractedScore, str]]:
    """The scores without repeats, each with a `run` that tells it from others with the same labels."""
    seen: dict[tuple[str, str, str], set[tuple[float, bool]]] = defaultdict(set)
    kept = []
    for score in sorted(scores, key=lambda score: bool(score.doubts)):
        earlier = seen[score.model, score.benchmark, score.setting]
        if (result := (score.figure.value, bool(score.doubts))) not in earlier:
            kept.append((score, str(len(earlier) + 1) if earlier else ""))
            earlier.add(result)
    order = {id(score): number for number, score in enumerate(scores)}
    return sorted(kept, key=lambda pair: order[id(pair[0])])


def _add(
    batch: Batch, score: ExtractedScore, name: str, *, own: bool, publisher: str, **fields: object
) -> None:
    # Accepting a table clears REVIEW, so a doubtful row is kept only if nothing else would have excluded it,
    # or if its setting goes on saying why it does not count.
    if score.doubts and score.exclusion not in (None, Exclusion.ATTEMPTS):
        return
    batch.add(
        score.location,
        model=score.model,
        benchmark=score.benchmark,
        value=score.figure.value,
        stderr=score.figure.stderr,
        printed=score.figure.printed,
        unit=score.scale.unit,
        lower_is_better=score.scale.lower_is_better,
        setting=score.setting,
        exclusion=Exclusion.REVIEW if score.doubts else score.exclusion,
        note="; ".join(dict.fromkeys(score.doubts)),
        part_of=score.benchmark if score.exclusion is Exclusion.PART else "",
        publisher=publisher,
        organization=publisher if own else "",
        copied_from="" if own else "quoted",
        url=name,
        document=name,
        location=score.location,
        **fields,
    )

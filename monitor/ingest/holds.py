"""Held runs: an attempt's rows wait for a person's decision if they would lose too many scores at once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from collectors.rows import Batch, ScoreRow
from monitor.catalog import BenchmarkCatalog, StatedFacts
from monitor.dataset import versioned_name
from monitor.errors import UserError
from monitor.ingest.attempts import statement_content
from monitor.ingest.hold_preview import Preview, figures_by_benchmark, preview
from monitor.ingest.reconcile import Changes, Origin, keep_all, reconcile, storable
from monitor.records import digest
from monitor.store import Current, Hold, HoldStatus, Statement, Transaction, observations, reviews

LONGEST_LABEL = 40

_ROWS = TypeAdapter(list[ScoreRow])
_SMALLEST_BENCHMARK = 10


@dataclass(frozen=True)
class Suspicion:
    benchmarks: frozenset[str]  # As printed.
    losses: str  # A digest of the scores that would be lost, by which a later attempt finds this hold.
    reason: str
    whole_source: bool = False


def suspicions(before: Sequence[Current], rows: Sequence[ScoreRow]) -> list[Suspicion]:
    """The whole source, or each benchmark, of which over a third of the scores would be lost."""
    new = figures_by_benchmark(rows)
    lost = {
        benchmark: missing
        for benchmark, figures in sorted(figures_by_benchmark(before).items())
        if (missing := sorted((figures - new.get(benchmark, Counter())).elements()))
    }
    sizes = Counter(observation.benchmark for observation in before)
    total = sum(map(len, lost.values()))
    if 3 * total > len(before):
        untouched = sizes.keys() - lost.keys()
        affected = frozenset({*lost, *(storable(row.benchmark) for row in rows)} - untouched)
        reason = f"{total} of the source's {len(before)} scores would vanish or change value"
        return [Suspicion(affected, digest(sorted(lost.items())), reason, whole_source=True)]
    return [
        Suspicion(
            frozenset([benchmark]),
            digest([(benchmark, scores)]),
            f"{len(scores)} of the {sizes[benchmark]} scores of {benchmark} would vanish or change value",
        )
        for benchmark, scores in lost.items()
        if sizes[benchmark] >= _SMALLEST_BENCHMARK and 3 * len(scores) > sizes[benchmark]
    ]


def hold_back(
    transaction: Transaction, origin: Origin, found: Iterable[Suspicion], rows: Sequence[ScoreRow]
) -> list[Hold]:
    """Store a hold for each suspicious change that nobody has rejected, and return the holds."""
    stored = reviews.holds(transaction, origin.source)
    rejected = {hold.losses for hold in stored if hold.status == HoldStatus.REJECTED}
    pending = {hold.losses: hold for hold in stored if hold.status == HoldStatus.PENDING}
    waiting = []
    for suspicion in found:
        if suspicion.losses in rejected:
            continue
        hold = pending.pop(suspicion.losses, None) or Hold(
            source=origin.source,
            losses=suspicion.losses,
            since=origin.seen_at,
            status=HoldStatus.PENDING,
            benchmarks=[],
            reason="",
            rows=[],
        )
        hold.benchmarks, hold.reason = sorted(suspicion.benchmarks), suspicion.reason
        held_rows = [row for row in rows if storable(row.benchmark) in suspicion.benchmarks]
        hold.rows = _ROWS.dump_python(held_rows, mode="json", exclude_defaults=True)
        transaction.add(hold)
        waiting.append(hold)
    for hold in pending.values():
        hold.status, hold.rows = HoldStatus.LAPSED, []
    return waiting


def live_scores(transaction: Transaction, source: str) -> tuple[list[Current], dict[str, str]]:
    """The observations that a new attempt may change, and the version that each benchmark's rows now get.

    Scores of a version that has a successor never change again.
    """
    successor = {
        observation: hold.version
        for hold in reviews.holds(transaction, source)
        if hold.version
        for observation in hold.replaced
    }
    current = observations.current(transaction, source)
    versions = {one.benchmark: successor[one.id] for one in current if one.id in successor}
    return [one for one in current if one.id not in successor], versions


def explain(transaction: Transaction, hold: Hold) -> Preview:
    """What accepting a pending hold would change."""
    live, _ = live_scores(transaction, hold.source)
    older = {one.benchmark for one in live if one.first_seen < hold.since}.union(hold.benchmarks)
    return preview(
        before=(one for one in live if one.benchmark in hold.benchmarks),
        after=_ROWS.validate_python(hold.rows),
        arrived=(one for one in live if one.benchmark not in older),
    )


def accept(
    transaction: Transaction, hold: Hold, moment: datetime, catalog: BenchmarkCatalog, version: str = ""
) -> Changes:
    """Apply the held rows. With a version they stand beside the old scores, as the next edition."""
    live, versions = live_scores(transaction, hold.source)
    if len(version) > LONGEST_LABEL or not version.isprintable():
        raise UserError(f"A version's label is at most {LONGEST_LABEL} printable characters, such as v2.")
    if version and version in (versions.get(benchmark) for benchmark in hold.benchmarks):
        raise UserError(f"The scores that this run would replace are already version {version!r}.")
    before = [one for one in live if one.benchmark in hold.benchmarks]
    rows = _ROWS.validate_python(hold.rows)
    if version:
        continued = {one.benchmark for one in before} & {row.benchmark for row in rows}
        successors = explain(transaction, hold).editions | {
            name: versioned_name(catalog, name, version) for name in sorted(continued)
        }
        editions = [
            StatedFacts(benchmark=versioned_name(catalog, name, versions.get(name, "")), successor=successor)
            for name, successor in successors.items()
        ]
        _state_editions(transaction, hold, moment, editions)
    hold.replaced, hold.version = [one.id for one in before], version
    hold.status, hold.decided_at = HoldStatus.ACCEPTED, moment
    if version:
        # A benchmark that the source itself renamed needs no label.
        before, versions = [], versions | {one.benchmark: version for one in before}
    origin = Origin(hold.source, moment, first_look=bool(version), versions=versions)
    return reconcile(transaction, origin, before, keep_all(rows))


def _state_editions(transaction: Transaction, hold: Hold, moment: datetime, facts: list[StatedFacts]) -> None:
    """Tell the catalogue of successors as a source would. This replaces the hold's earlier statement."""
    content = statement_content(Batch(facts=facts))
    transaction.add(Statement(source=f"{hold.source} run-{hold.id}", seen_at=moment, content=content))


def undo(transaction: Transaction, hold: Hold, moment: datetime) -> Changes:
    """Put back the scores that stood before the decision, and let the run wait again."""
    changes = Changes()
    if hold.status == HoldStatus.ACCEPTED:
        for later in reviews.holds(transaction, hold.source):
            overlaps = not set(later.benchmarks).isdisjoint(hold.benchmarks)
            if overlaps and later.status == HoldStatus.ACCEPTED and (later.id or 0) > (hold.id or 0):
                raise UserError(f"run-{later.id} changed the same scores since. Undo that first.")
        live, versions = live_scores(transaction, hold.source)
        since = [one for one in live if one.benchmark in hold.benchmarks]
        restored = (
            [] if hold.version else _ROWS.validate_python(observations.rows_of(transaction, hold.replaced))
        )
        origin = Origin(hold.source, moment, first_look=True, versions=versions)
        changes = reconcile(transaction, origin, since, keep_all(restored))
    if hold.version:
        _state_editions(transaction, hold, moment, [])
    hold.status, hold.decided_at, hold.version, hold.replaced = HoldStatus.PENDING, None, "", []
    return changes

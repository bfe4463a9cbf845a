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
from monitor.ingest.attempts import Outcome, statement_content
from monitor.ingest.hold_preview import Preview, figures_by_benchmark, preview
from monitor.ingest.reconcile import Changes, Origin, keep_all, reconcile, storable
from monitor.records import digest
from monitor.store import Current, Hold, HoldStatus, Statement, Transaction, observations, reviews, sources
from monitor.store.reviews import name_of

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
) -> None:
    """Keep a hold for each suspicious change. Other scores get a new one, which no decision covers."""
    unmatched = {
        hold.id: hold
        for hold in reviews.holds(transaction, origin.source)
        if hold.status != HoldStatus.ACCEPTED
    }
    for suspicion in found:
        held = [row for row in rows if storable(row.benchmark) in suspicion.benchmarks]
        alike = [one for one in unmatched.values() if one.losses == suspicion.losses]
        hold = next((one for one in alike if not _differing(one, held)), None)
        hold = unmatched.pop(hold.id) if hold else _new_hold(origin, suspicion, held, alike)
        if hold.status == HoldStatus.PASSED:
            hold.status = HoldStatus.REJECTED
        hold.rows = _ROWS.dump_python(held, mode="json", exclude_defaults=True)
        transaction.add(hold)
    for hold in unmatched.values():
        _let_go(hold)


def _new_hold(origin: Origin, suspicion: Suspicion, rows: Sequence[ScoreRow], alike: Sequence[Hold]) -> Hold:
    """`alike` are earlier holds that would lose the same scores."""
    reason = suspicion.reason
    if rejected := [one for one in alike if one.status != HoldStatus.PENDING]:
        last = rejected[-1]
        reason += f" (scores that differ from the rejected {name_of(last)}: {_differing(last, rows)})"
    return Hold(
        source=origin.source,
        benchmarks=sorted(suspicion.benchmarks),
        losses=suspicion.losses,
        reason=reason,
        since=min((one.since for one in alike), default=origin.seen_at),
        rows=[],
        status=HoldStatus.PENDING,
    )


def _differing(hold: Hold, rows: Sequence[ScoreRow]) -> int:
    """How many scores the rows add to the hold's, change or lack."""
    changes = preview(_ROWS.validate_python(hold.rows), rows).benchmarks
    return sum(one.vanish + one.change + one.appear for one in changes)


def _let_go(hold: Hold) -> None:
    """The source no longer shows what it holds."""
    if hold.status == HoldStatus.PENDING:
        hold.status, hold.rows = HoldStatus.LAPSED, []
    else:
        hold.status = HoldStatus.PASSED


def _follows(later: Hold, hold: Hold) -> bool:
    """Whether it came after the hold, and is about some of the same benchmarks."""
    return (later.id or 0) > (hold.id or 0) and not set(later.benchmarks).isdisjoint(hold.benchmarks)


def _is_still_shown(transaction: Transaction, rejected: Hold) -> bool:
    """Older releases marked no rejection as passed, so what came after it is asked too."""
    last = next((one for one in sources.attempts(transaction, rejected.source) if one.rows), None)
    if last is None or rejected.status == HoldStatus.PASSED:
        return rejected.status == HoldStatus.REJECTED
    if rejected.rows and not last.held and last.finished > (rejected.decided_at or last.finished):
        return False
    return not any(
        later.status != HoldStatus.ACCEPTED or (later.decided_at or last.finished) >= last.finished
        for later in reviews.holds(transaction, rejected.source)
        if later.status != HoldStatus.PASSED and _follows(later, rejected)
    )


@dataclass(frozen=True)
class KeptOut:
    """What is not stored of a source's latest reply. It follows a decision at once."""

    waiting: list[Hold]
    refusing: list[Hold]
    reason: str

    @property
    def outcome(self) -> Outcome | None:
        return Outcome.HELD if self.waiting else Outcome.REFUSED if self.refusing else None

    @property
    def refused_rows(self) -> int:
        return sum(len(hold.rows) for hold in self.refusing)


def refusing(transaction: Transaction, source: str | None = None) -> list[Hold]:
    """The rejected holds with rows that their source still shows."""
    rejected = (hold for hold in reviews.holds(transaction, source) if hold.status == HoldStatus.REJECTED)
    return [hold for hold in rejected if hold.rows and _is_still_shown(transaction, hold)]


def kept_out(transaction: Transaction, source: str) -> KeptOut:
    waiting = [hold for hold in reviews.holds(transaction, source) if hold.status == HoldStatus.PENDING]
    refused = refusing(transaction, source)
    said = [f"{hold.reason}. Likely cause: {explain(transaction, hold).cause}" for hold in waiting]
    said += ["Decide with `bhi review`."] if waiting else []
    return KeptOut(waiting, refused, " ".join([*said, *map(refusal, refused)]))


def refusal(hold: Hold) -> str:
    return (
        f"Rows refused: {len(hold.rows):,}. {name_of(hold)} was rejected on {hold.decided_at:%Y-%m-%d}, so "
        f"the old scores stand. `bhi review undo {name_of(hold)}` takes that back."
    )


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
    transaction.add(Statement(source=f"{hold.source} {name_of(hold)}", seen_at=moment, content=content))


def undo(transaction: Transaction, hold: Hold, moment: datetime) -> Changes:
    """Put back the scores that stood before the decision, and let the run wait again if it is still shown."""
    changes = Changes()
    is_gone = hold.status != HoldStatus.ACCEPTED and not _is_still_shown(transaction, hold)
    if hold.status == HoldStatus.ACCEPTED:
        for later in reviews.holds(transaction, hold.source):
            if later.status == HoldStatus.ACCEPTED and _follows(later, hold):
                raise UserError(f"{name_of(later)} changed the same scores since. Undo that first.")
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
    if is_gone:
        _let_go(hold)
    return changes

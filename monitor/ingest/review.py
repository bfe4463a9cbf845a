"""What waits for a person, and their decisions. A decision outlasts later collections and can be undone."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

import pandas as pd
from pydantic import BaseModel, Field

from monitor import clock
from monitor.catalog import BenchmarkCatalog
from monitor.dataset import SCORE, TABLE, Dataset, Uncounted, score_id, table_id
from monitor.errors import NotFoundError, UserError
from monitor.ingest import holds
from monitor.ingest.attempts import Outcome, record_changes, seen_moment
from monitor.ingest.reconcile import Changes
from monitor.records import Record, digest
from monitor.scoring import far_from_other_sources, wild_outliers
from monitor.service import Service
from monitor.state.current import State, per_state
from monitor.state.loading import BENCHMARK_ALIAS, MODEL_ALIAS
from monitor.store import Decision, Hold, HoldStatus, Transaction, notes, reviews, sources
from monitor.store.reviews import HELD_RUN, name_of
from monitor.wording import points

_EXAMPLES = 4


@dataclass(frozen=True)
class ReviewItem:
    id: str
    kind: str
    summary: str
    source: str = ""
    benchmark: str = ""
    url: str = ""
    subject: Record = field(default_factory=dict)
    examples: list[str] = field(default_factory=list)  # Some of the scores or names that it is about.
    # For a held run: the likely cause, a line for each benchmark, and a label if it seems a new edition.
    cause: str = ""
    changes: list[str] = field(default_factory=list)
    version: str = ""


@dataclass(frozen=True)
class Choice:
    id: str
    accept: bool
    version: str = ""  # For a held run that is to stand beside the old scores.


def waiting(state: State) -> list[ReviewItem]:
    """The items to review, most pressing first: held runs, tables, scores, then aliases."""
    with state.store.read() as transaction:
        pending = [hold for hold in reviews.holds(transaction) if hold.status == HoldStatus.PENDING]
        held = [_explained_hold(transaction, hold) for hold in pending]
        decided = {decision.id for decision in reviews.decisions(transaction)}
    return held + [item for item in _suggestions(state) if item.id not in decided]


class PastDecision(BaseModel):
    id: str
    kind: str
    decision: str
    decided_at: datetime | None
    summary: str
    source: str = ""
    refused: int = Field(0, description="For a rejected run: its rows, while the source still shows them.")


def decided(state: State) -> list[PastDecision]:
    with state.store.read() as transaction:
        runs = [hold for hold in reviews.holds(transaction) if hold.status != HoldStatus.PENDING]
        refusing = holds.refusing(transaction)
        return [
            *(_decided_hold(hold, len(hold.rows) if hold in refusing else 0) for hold in runs),
            *(
                PastDecision(**one.model_dump(), decision="accepted" if one.accepted else "rejected")
                for one in reviews.decisions(transaction)
            ),
        ]


def refusals(state: State) -> list[str]:
    """A sentence for each rejection that keeps a source's rows out."""
    with state.store.read() as transaction:
        return [f"{hold.source}: {holds.refusal(hold)}" for hold in holds.refusing(transaction)]


def apply(service: Service, choices: Sequence[Choice], undone: Sequence[str] = ()) -> list[ReviewItem]:
    """Take and undo decisions, all or none. Any score's id can be chosen, not only those that wait."""
    state = service.state()
    pending = {item.id: item for item in waiting(state)} if choices else {}
    items = [pending.get(choice.id) or _any_score(state, choice.id) for choice in choices]
    catalog = state.catalog  # It reads the store, so it is not asked for inside the write.
    with service.store.write() as transaction:
        for id_ in dict.fromkeys(undone):
            _undo(transaction, id_)
        for choice, item in zip(choices, items, strict=True):
            if item.kind == HELD_RUN:
                _decide_hold(transaction, choice, catalog)
                continue
            if choice.version:
                raise UserError("Only a held run can be accepted as a new version.")
            fields: Record = {"kind": item.kind, "summary": item.summary, "subject": item.subject}
            reviews.decide(
                transaction, Decision(id=item.id, accepted=choice.accept, decided_at=clock.now(), **fields)
            )
        notes.mark_changed(transaction)
    return items


def _undo(transaction: Transaction, id_: str) -> None:
    hold = _find_hold(transaction, id_)
    if hold and hold.status != HoldStatus.PENDING:
        state = sources.state_of(transaction, hold.source)
        moment = seen_moment(state, None)
        record_changes(transaction, state, holds.undo(transaction, hold, moment), moment)
    elif id_.isprintable() and (decision := transaction.get(Decision, id_)):
        transaction.delete(decision)
        notes.mark_overwritten(transaction)
    else:
        raise NotFoundError(f"No decision has the id {id_!r}. `bhi review --decided` lists them.")


def _find_hold(transaction: Transaction, id_: str) -> Hold | None:
    return next((hold for hold in reviews.holds(transaction) if name_of(hold) == id_), None)


def _decide_hold(transaction: Transaction, choice: Choice, catalog: BenchmarkCatalog) -> None:
    hold = _find_hold(transaction, choice.id)
    if hold is None or hold.status != HoldStatus.PENDING:
        raise NotFoundError(f"{choice.id} no longer waits for a decision.")
    state = sources.state_of(transaction, hold.source)
    moment, changes = seen_moment(state, None), Changes()
    if choice.accept:
        changes = holds.accept(transaction, hold, moment, catalog, choice.version)
    else:
        hold.status, hold.decided_at = HoldStatus.REJECTED, moment
    record_changes(transaction, state, changes, moment)
    if state.outcome == Outcome.HELD and not reviews.pending_holds(transaction)[hold.source]:
        state.last_success = state.last_attempt


def _hold_item(hold: Hold) -> ReviewItem:
    benchmark = hold.benchmarks[0] if len(hold.benchmarks) == 1 else ""
    summary = f"{hold.source}, since {hold.since:%Y-%m-%d}: {hold.reason}"
    return ReviewItem(name_of(hold), HELD_RUN, summary, hold.source, benchmark)


def _decided_hold(hold: Hold, refused: int) -> PastDecision:
    decision = "accepted" if hold.status == HoldStatus.ACCEPTED else "rejected"
    decision += f" as version {hold.version}" if hold.version else ""
    item = asdict(_hold_item(hold))
    return PastDecision(**item, decision=decision, decided_at=hold.decided_at, refused=refused)


def _explained_hold(transaction: Transaction, hold: Hold) -> ReviewItem:
    found = holds.explain(transaction, hold)
    changes = list(map(str, found.benchmarks))
    return replace(
        _hold_item(hold), examples=found.examples, cause=found.cause, changes=changes, version=found.version
    )


@per_state()
def _suggestions(state: State) -> list[ReviewItem]:
    dataset = state.dataset
    items = [*_tables(dataset.scores), *_doubtful_scores(dataset.scores), *_aliases(dataset)]
    return list({item.id: item for item in items}.values())


def _tables(scores: pd.DataFrame) -> Iterator[ReviewItem]:
    cells = scores[scores["reason"] == Uncounted.REVIEW]
    for _, table in cells.groupby(["source", "document", "location"]):
        source, document, location, url = table[["source", "document", "location", "url"]].iloc[0]
        why = "; ".join(table["note"].drop_duplicates().head(2))
        place = ", ".join(filter(None, (document or source, location)))
        summary = f"{len(table)} cells in {place}: {why}"
        shown = table[["printed_benchmark", "printed_model", "value"]].head(_EXAMPLES).itertuples(index=False)
        examples = [f"{benchmark}, {model}: {value:g}" for benchmark, model, value in shown]
        yield ReviewItem(
            table_id(source, document, location), TABLE, summary, source, url=url, examples=examples
        )


def _doubtful_scores(scores: pd.DataFrame) -> Iterator[ReviewItem]:
    for _, row in scores[scores["reason"] == Uncounted.DOUBTFUL].iterrows():
        yield _score_item(row, "far above every other model, so not counted")
    comparable = scores[scores["eligible"] & scores["bounded"]]
    odd = {
        "another source has": far_from_other_sources(comparable),
        "its other scores suggest about": wild_outliers(
            comparable[comparable["counted"] & ~comparable["tools"]]
        ),
    }
    for why, figures in odd.items():
        for (_, row), figure in zip(scores.loc[figures.index].iterrows(), figures, strict=True):
            yield _score_item(row, f"{why} {points(figure)}")


def _score_item(row: pd.Series, why: str = "") -> ReviewItem:
    shown = points(row["score"]) if row["bounded"] else f"{row['value']:g}"
    summary = f"{row['printed_model']} has {shown} on {row['benchmark']} in {row['source']}"
    id_ = score_id(row["source"], row["key"], row["value"])
    summary += f": {why}" if why else ""
    return ReviewItem(id_, SCORE, summary, row["source"], row["benchmark"], row["url"], {"key": row["key"]})


def _any_score(state: State, id_: str) -> ReviewItem:
    scores = state.dataset.scores
    for index, *identity in scores[["source", "key", "value"]].itertuples():
        if score_id(*identity) == id_:
            return _score_item(scores.loc[index])
    raise NotFoundError(f"Nothing with the id {id_!r} waits for review. `bhi review` lists what does.")


def _aliases(dataset: Dataset) -> Iterator[ReviewItem]:
    """Suggested aliases, each from the name with fewer scores to the one with more."""
    scores = dataset.scores
    kinds = (
        (BENCHMARK_ALIAS, "benchmark", dataset.benchmarks.near_matches(dataset.panel.benchmarks)),
        (MODEL_ALIAS, "model", dataset.models.near_matches()),
    )
    for kind, column, pairs in kinds:
        sizes = scores[column].value_counts()
        for pair in pairs:
            name, means = sorted(pair, key=lambda id_: (sizes.get(id_, 0), id_))
            summary = f"Is the {column} {name} the same as {means}?"
            yield ReviewItem(
                f"alias-{digest(kind, sorted(pair), length=10)}",
                kind,
                summary,
                subject={"name": name, "means": means},
                examples=[_where_printed(scores, column, id_) for id_ in (name, means) if id_ in sizes],
            )


def _where_printed(scores: pd.DataFrame, column: str, id_: str) -> str:
    rows = scores[scores[column] == id_]
    names, origins = (", ".join(rows[of].unique()[:2]) for of in (f"printed_{column}", "source"))
    return f"{id_} (scores: {len(rows)}) is printed as {names} in {origins}"

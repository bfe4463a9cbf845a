"""What waits for a person, each with what its choices would do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from collectors.rows import PICTURE
from monitor import clock
from monitor.dataset import SCORE, TABLE, TABLE_KEY, Dataset, Uncounted, score_id, table_id, versioned_name
from monitor.errors import NotFoundError
from monitor.ingest.boards import Board, edition_of
from monitor.ingest.causes import causes_of, main_board
from monitor.ingest.holds import HeldRun
from monitor.ingest.suspicions import CAUSE, ids_of
from monitor.ingest.what_if import Standings, WhatIf, changed_verdicts, effect, spliced
from monitor.records import Record, digest
from monitor.scoring import Bools, Panel, far_from_other_sources, wild_outliers
from monitor.state.current import State, per_state
from monitor.state.loading import BENCHMARK_ALIAS, EDITION, MODEL_ALIAS
from monitor.store import Decision, Hold, HoldStatus, Subject, Transaction, reviews
from monitor.store.reviews import HELD_RUN, name_of
from monitor.wording import points

_EXAMPLES = 4
_LATELY_DAYS = 365


@dataclass(frozen=True)
class Option:
    action: str  # accept or reject. For a held run also version, and replace if `accept` means version.
    label: str
    effect: str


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
    choices: list[Option] = field(default_factory=list)  # For a held run, the one to recommend is first.

    def decision(self, *, accepted: bool) -> Decision:
        said: Record = {"kind": self.kind, "summary": self.summary, "subject": self.subject}
        return Decision(id=self.id, accepted=accepted, decided_at=clock.now(), **said)


def waiting(state: State) -> list[ReviewItem]:
    """Most pressing first. `explained` adds what takes a rescoring."""
    with state.store.read() as transaction:
        pending = [hold for hold in reviews.holds(transaction) if hold.status == HoldStatus.PENDING]
        held = [_diagnosed(transaction, state.dataset, hold) for hold in pending]
    return held + _undecided(state, _suggestions(state))


def guessed(state: State) -> list[ReviewItem]:
    """The editions that were linked without asking. They need no decision, but can be rejected."""
    return _undecided(state, list(_editions(state.dataset, sure=True)))


def _undecided(state: State, items: list[ReviewItem]) -> list[ReviewItem]:
    with state.store.read() as transaction:
        decided = {decision.id for decision in reviews.decisions(transaction)}
    return [item for item in items if item.id not in decided]


def hold_item(hold: Hold) -> ReviewItem:
    benchmark = hold.benchmarks[0] if len(hold.benchmarks) == 1 else ""
    summary = f"{hold.source}, since {hold.since:%Y-%m-%d}: {hold.reason.partition(CAUSE)[0]}"
    return ReviewItem(name_of(hold), HELD_RUN, summary, hold.source, benchmark)


def _diagnosed(transaction: Transaction, dataset: Dataset, hold: Hold) -> ReviewItem:
    boards = HeldRun(transaction, hold).boards
    item = replace(hold_item(hold), changes=list(map(str, boards)))
    if not (causes := causes_of(transaction, hold.source, boards, dataset.models)):
        return replace(item, cause="No score would be lost any more.")
    told = {board: cause for board, cause in causes.items() if hold.reason.endswith(cause.text)}
    cause = causes[main := main_board(told or causes)]
    is_edition = all(one.is_edition for board, one in causes.items() if board.counted_gone or board is main)
    version = _label(main, dataset, hold) if is_edition else ""
    return replace(item, cause=cause.text, examples=main.examples(), version=version)


def _label(board: Board, dataset: Dataset, hold: Hold) -> str:
    """For a new edition: that in its name, that of one which was announced lately, or else the day."""
    catalog, label = dataset.benchmarks, edition_of(board.new_name).label
    if label and label != edition_of(board.name).label:
        return label
    if known := catalog.facts(catalog.resolve(board.name).id).successor:
        released, label = catalog.facts(known).released, edition_of(catalog.facts(known).name).label
        is_awaited = released and 0 <= (hold.since.date() - released).days <= _LATELY_DAYS
        listed = dataset.scores.loc[dataset.scores["source"] == hold.source, "benchmark"]
        is_named = catalog.resolve(versioned_name(catalog, board.name, label)).id == known
        if is_awaited and is_named and known not in listed.to_numpy():
            return label
    return f"{hold.since:%Y-%m-%d}"


@per_state()
def _suggestions(state: State) -> list[ReviewItem]:
    dataset = state.dataset
    items = [*_tables(dataset.scores), *_scores(dataset.scores), *_editions(dataset), *_aliases(dataset)]
    return list({item.id: item for item in items}.values())


def _tables(scores: pd.DataFrame) -> Iterator[ReviewItem]:
    cells = scores[scores["reason"] == Uncounted.REVIEW]
    for _, table in cells.groupby(TABLE_KEY):
        source, document, location, url = table[[*TABLE_KEY, "url"]].iloc[0]
        why = "; ".join(table["note"].drop_duplicates().head(2))
        place = ", ".join(filter(None, (document or source, location)))
        summary = f"{len(table)} cells in {place}: {why}"
        shown = table[["printed_benchmark", "printed_model", "value"]].head(_EXAMPLES).itertuples(index=False)
        examples = [f"{benchmark}, {model}: {value:g}" for benchmark, model, value in shown]
        picture = {"picture": url} if location.startswith(PICTURE) else {}
        if picture:  # Any cell may be misread, so all are there to compare.
            names = (table["printed_benchmark"] + "; " + table["setting"]).str.strip("; ")
            said = (table["printed_model"] + " " + table["printed"]).sort_values()
            lines = said.groupby(names).agg(", ".join)
            examples = [f"Compare with {url}", *(lines.index + ": " + lines)]
        choices = [
            Option("accept", "Count these scores", f"The {len(table)} cells are treated as any other score."),
            Option("reject", "Leave them out", "Nothing changes, and they leave this list."),
        ]
        id_ = table_id(source, document, location)
        yield ReviewItem(
            id_, TABLE, summary, source, url=url, subject=picture, examples=examples, choices=choices
        )


def _scores(scores: pd.DataFrame) -> Iterator[ReviewItem]:
    doubted = scores[scores["reason"] == Uncounted.DOUBTFUL].sort_values("score", ascending=False)
    for _, rows in doubted.groupby(["source", "benchmark", "doubt"]):
        yield _score_item(rows, f"{rows['doubt'].iloc[0]}, so not counted")
    comparable = scores[scores["eligible"] & scores["bounded"]]
    plain = comparable[comparable["counted"] & ~comparable["tools"]]
    odd = {
        "another source has": far_from_other_sources(comparable),
        "its other scores suggest about": wild_outliers(plain),
    }
    for why, figures in odd.items():
        for index, figure in zip(figures.index, figures, strict=True):
            yield _score_item(scores.loc[[index]], f"{why} {points(figure)}")


def _score_item(rows: pd.DataFrame, why: str = "") -> ReviewItem:
    """For scores of one source on one benchmark, best first."""
    ids = sorted(score_id(*one) for one in rows[["source", "key", "value"]].itertuples(index=False))
    said = [
        f"{row['printed_model']} has {points(row['score']) if row['bounded'] else format(row['value'], 'g')}"
        for _, row in rows.head(_EXAMPLES + 1).iterrows()
    ]
    source, benchmark, url, counted = rows[["source", "benchmark", "url", "counted"]].iloc[0]
    more = f" (with {len(ids) - 1} more like it)" if ids[1:] else ""
    summary = f"{said[0]} on {benchmark} in {source}{more}" + (f": {why}" if why else "")
    id_ = f"score-{digest(ids, length=10)}" if more else ids[0]
    subject = {"scores": ids, "models": sorted(set(rows["model"])), "counted": bool(counted)}
    return ReviewItem(id_, SCORE, summary, source, benchmark, url, subject, examples=said[1:])


def any_score(state: State, id_: str) -> ReviewItem:
    scores = state.dataset.scores
    for index, *identity in scores[["source", "key", "value"]].itertuples():
        if score_id(*identity) == id_:
            return _score_item(scores.loc[[index]])
    raise NotFoundError(f"Nothing with the id {id_!r} waits for review. `bhi review` lists what does.")


def _editions(dataset: Dataset, *, sure: bool = False) -> Iterator[ReviewItem]:
    for guess in (one for one in dataset.benchmarks.edition_guesses if one.sure == sure):
        older, newer = (dataset.benchmarks.facts(id_).name for id_ in (guess.older, guess.newer))
        edition = f"a newer edition of {older}"
        said = f"{newer} is taken for {edition}." if sure else f"Is {newer} {edition}?"
        linked = f"{older} gives way to {newer}, and is retired once that is taken up."
        yield ReviewItem(
            f"edition-{digest(guess.older, guess.newer, length=10)}",
            EDITION,
            f"{said} {guess.reason}",
            benchmark=guess.older,
            subject={"older": guess.older, "newer": guess.newer},
            choices=[
                Option("accept", "A newer edition", linked),
                Option("reject", "Not an edition", "Each is judged by its own scores."),
            ],
        )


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
                choices=[
                    Option("accept", "The same", f"The scores of {name} count under {means}, past ones too."),
                    Option("reject", "Different", "They stay apart, and this is not asked again."),
                ],
            )


def _where_printed(scores: pd.DataFrame, column: str, id_: str) -> str:
    rows = scores[scores[column] == id_]
    names, origins = (", ".join(rows[of].unique()[:2]) for of in (f"printed_{column}", "source"))
    return f"{id_} (scores: {len(rows)}) is printed as {names} in {origins}"


def explained(state: State, items: Sequence[ReviewItem]) -> list[ReviewItem]:
    """The items with choices for held runs and scores, whose effects are found by trying them."""
    choices = _tried(state, frozenset(item.id for item in items if not item.choices))
    return [replace(item, choices=choices.get(item.id, item.choices)) for item in items]


@per_state(most=8)
def _tried(state: State, ids: frozenset[str]) -> dict[str, list[Option]]:
    if not ids:
        return {}
    items, dataset = {item.id: item for item in waiting(state) if item.id in ids}, state.dataset
    with state.store.read() as transaction:
        what_if = WhatIf(transaction, state.settings)
        runs = [HeldRun(transaction, hold) for hold in reviews.holds(transaction) if name_of(hold) in items]
    now = what_if.standings(dataset)
    found = {
        name_of(run.hold): _run_choices(what_if, dataset, now, run, items[name_of(run.hold)]) for run in runs
    }
    for is_counted in (True, False):
        if alike := [one for one in items.values() if one.subject.get("counted") is is_counted]:
            tried = what_if.decided(one.decision(accepted=not is_counted) for one in alike)
            found |= {one.id: _score_choices(what_if, dataset, now, tried, one) for one in alike}
    return found


def _score_choices(
    what_if: WhatIf, dataset: Dataset, now: Standings, tried: Dataset, item: ReviewItem
) -> list[Option]:
    """`tried` has all such cards decided at once, to save time. Only this one's cells are taken."""

    def own(panel: Panel) -> Bools:
        here = np.isin(panel.benchmarks, item.benchmark)[panel.benchmark]
        return here & np.isin(panel.models, item.subject["models"])[panel.model]

    if is_counted := item.subject["counted"]:
        after = replace(dataset, panel=spliced(dataset.panel, tried.panel, own))
    else:
        after = replace(tried, panel=spliced(tried.panel, dataset.panel, lambda panel: ~own(panel)))
    said = effect(dataset, Subject(item.benchmark), now, what_if.standings(after, cohorts=False))
    same = "Nothing changes, and it leaves this list."
    return [
        Option("accept", "Count it", same if is_counted else said),
        Option("reject", "Leave it out", said if is_counted else same),
    ]


def _run_choices(
    what_if: WhatIf, dataset: Dataset, now: Standings, run: HeldRun, item: ReviewItem
) -> list[Option]:
    def effects(version: str) -> str:
        origin, replaced, editions = run.taken(clock.now(), dataset.benchmarks, version)
        tried = what_if.replied(origin, replaced, run.rows, editions)
        after, held = what_if.standings(tried), replace(origin, versions=run.versions)
        own = [Subject(id_) for board in run.boards for id_ in ids_of(board, dataset, held)]
        own += [one for one in after if one not in now and after[one].models]
        shifted = [one for one in own if now[one].shown() != after[one].shown()]
        moved = sorted({*shifted, *changed_verdicts(now, after)}, key=lambda one: (one not in own, one))
        subjects = moved or own[:1]
        said = " ".join(effect(tried, one, now, after) for one in subjects[:_EXAMPLES])
        return f"{said} {len(more)} more would change." if (more := subjects[_EXAMPLES:]) else said

    keep = Option("reject", "Keep the old scores", "No figure changes, and these rows are refused.")
    take = Option("replace" if item.version else "accept", "Replace the old scores", effects(""))
    if not any(board.before and board.after for board in run.boards):
        return [keep, take]
    label = item.version or f"{run.hold.since:%Y-%m-%d}"
    both = Option("version", "Keep both, as a new edition", effects(label))
    return [both, take, keep] if item.version else [keep, take, both]

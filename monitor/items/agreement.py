"""Whether two sets of items rank models alike (BenchBrowser's convergent validity, arXiv 2603.18019)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from collectors.tables.items import Item, field_name
from monitor.catalog import BenchmarkCatalog
from monitor.errors import NotFoundError, UserError, option
from monitor.items import results
from monitor.items.answers import kendall, tabulate, well_covered
from monitor.items.index import Index, places_by_id
from monitor.items.leaders import SIGNIFICANCE
from monitor.items.result_files import name_list
from monitor.items.searching import Count, WithEndpoint, check_count, require_extra, searcher_of
from monitor.scoring import Floats
from monitor.settings import Settings
from monitor.state.current import State
from monitor.surfaces.parameters import InCommand, Name, NameOrBlank, Text, argument
from monitor.surfaces.question import Answer, Context, question
from monitor.surfaces.terminal import columns

_DRAWS = 50
_SHUFFLES = 999
_MIN_MODELS = 3
_MIN_ITEMS = 10


@dataclass(frozen=True, slots=True)
class Agreement:
    delta: float
    low: float  # The middle 95% of the draws' own differences.
    high: float
    tau_gold: float
    tau_retrieved: float
    p_value: float | None  # None when the trusted set has too few items besides the retrieved ones.
    differs: bool | None
    models: int
    retrieved: int
    trusted: int
    overlap: int
    notes: tuple[str, ...] = ()


class AgreementRequest(WithEndpoint):
    trusted: Annotated[Name, InCommand(metavar="SUITE[:LABEL,…]")] = Field(
        description="The items whose ranking you trust."
    )
    q: Annotated[Text | None, argument("[USE_CASE]")] = Field(
        None, description="Compare the items found for this."
    )
    items: Annotated[NameOrBlank, InCommand(metavar="SUITE[:LABEL,…]")] = Field(
        None, description="Or a draw of these."
    )
    k: Count = Field(200, ge=1, description="How many items to find or draw.")
    results: NameOrBlank = Field(None, description="Which results, if items have several.")
    seed: int = Field(0, ge=0, le=2**32, description="For the random draws.")


@question("items agreement", "/items/agreement", gives=Agreement, follows_state=False)
def agreement(context: Context, request: AgreementRequest) -> Answer[Agreement]:
    """Whether some items rank models as a trusted set does. It gives one object."""
    require_extra()
    if request.q or context.over_http:  # A command may draw any number.
        check_count(context, request.k, most_over_http=2000)
    if bool(request.q) == bool(request.items):
        raise UserError(f"Give either a use case or {option('items')}, to compare with the trusted set.", "q")
    found = _compared(context.service.state(), request)
    shown = columns("delta", "low", "high", "tau_gold", "tau_retrieved", "p_value", show="{:.3f}".format)
    shown += columns("differs", "models", "retrieved", "trusted", "overlap")
    return Answer(Agreement, [found], summary=found, notes=found.notes, columns=shown)


def _compared(state: State, request: AgreementRequest) -> Agreement:
    items = Index.of(state.settings.home).items()
    saved = {each.name: tabulate(each.rows).scores for each in results.load(state)}
    preferred = results.load(state, [request.results])[0].name if request.results else ""
    scores = scores_of(items, saved, preferred)
    trusted = scores[scores.index.isin(_selected(state.catalog, items, request.trusted))]
    if trusted.empty:
        raise UserError(f"No results are indexed for the items of {request.trusted}.")
    ran = scores[well_covered(trusted)].count(axis="columns")
    comparable = ran.index[2 * ran >= ran.max()]
    notes: list[str] = []
    if request.items:
        selected = comparable.intersection(_selected(state.catalog, items, request.items))
        places = np.random.default_rng([request.seed, 1]).permutation(selected)[: request.k].tolist()
    else:
        places, notes = _retrieved(state.settings, request, {items[place]: place for place in comparable})
    if not places:
        raise UserError("No such items have results for the trusted set's models.")
    measured = measure_agreement(scores.loc[places], trusted, request.seed)
    return replace(measured, notes=(*notes, *measured.notes))


def _retrieved(
    settings: Settings, request: AgreementRequest, places: dict[Item, int]
) -> tuple[list[int], list[str]]:
    """The places of those of these items that a search finds for the use case, and its notes."""
    searcher, notes = searcher_of(settings)
    among = np.array([any(item in places for item in copies) for copies in searcher.groups])
    found = searcher.find(request.q or "", request.k, request.endpoint(settings), among)
    if not found.matches:
        raise UserError(found.notes[-1])
    chosen = [next(places[item] for item in match.copies if item in places) for match in found.matches]
    return chosen, notes + found.notes


def scores_of(
    items: Sequence[Item], results: Mapping[str, pd.DataFrame], preferred: str = ""
) -> pd.DataFrame:
    """Places in `items` by models, from each named table of item ids by models.

    Where several sets have a model's result on an item, as HumanEval and HumanEval+ do, the preferred set
    counts, then the one named as the item's suite. The other sets then add no models on that item.
    """
    suites = {item.suite for item in items}
    merged = pd.DataFrame()
    for name in sorted(results, key=lambda name: (name != preferred, name not in suites, name)):
        scores = results[name].set_axis(results[name].index.map(places_by_id(items, name)))
        scores = scores[scores.index.notna()]
        scores.index = scores.index.astype(int)
        if scores.columns.isin(merged.columns).any():
            scores = scores[~scores.index.isin(merged.index)]
        merged = scores if merged.empty else merged.combine_first(scores)
    return merged.sort_index()


def _selected(catalog: BenchmarkCatalog, items: Sequence[Item], selection: str) -> list[int]:
    """The places of the items in `SUITE` or `SUITE:LABEL,LABEL`. Case and separators do not matter."""
    suites = {item.suite for item in items}
    written, _, labels = (selection, "", "") if selection in suites else selection.partition(":")
    meant = [suite for suite in suites if _same(suite, written, suites)] or results.named_by(
        catalog, written, {suite: catalog.resolve(suite).id for suite in suites}
    )
    places = [place for place, item in enumerate(items) if item.suite in meant]
    if not places:
        raise NotFoundError(f"No indexed suite is called {written!r}. There are: {name_list(suites)}.")
    if not labels:
        return places
    present = {items[place].label for place in places} - {""}
    wanted: set[str] = set()
    for label in [labels] if labels in present else labels.split(","):
        if not (found := {each for each in present if _same(each, label, present)}):
            raise NotFoundError(f"{written} has no label {label!r}. It has: {name_list(present)}.")
        wanted |= found
    return [place for place in places if items[place].label in wanted]


def _same(name: str, written: str, names: set[str]) -> bool:
    return name == written if written in names else field_name(name) == field_name(written)


def measure_agreement(retrieved: pd.DataFrame, trusted: pd.DataFrame, seed: int = 0) -> Agreement:
    """Compare two tables of items by models, on the items that every common model answered."""
    models = well_covered(retrieved).intersection(well_covered(trusted))
    if len(models) < _MIN_MODELS:
        raise UserError(
            f"Agreement needs {_MIN_MODELS} models with results on both sets of items, under the same "
            f"names, and there are {len(models)}."
        )
    retrieved, trusted = retrieved[models].dropna(), trusted[models].dropna()
    size = min(len(retrieved), len(trusted))
    if size < _MIN_ITEMS:
        raise UserError(
            f"Agreement needs {_MIN_ITEMS} items with results in each set. There are {len(retrieved)} "
            f"retrieved and {len(trusted)} trusted ones."
        )
    random = np.random.default_rng(seed)
    found, gold = retrieved.to_numpy(), trusted.to_numpy()
    if np.ptp(gold.mean(axis=0)) == 0:
        raise UserError("Every model has the same score on the trusted items, so they give no ranking.")
    draws = _draw(gold, size, _DRAWS, random)
    tau_gold = kendall(gold.mean(axis=0), draws)
    tau_retrieved = kendall(_draw(found, size, _DRAWS, random), draws)
    low, high = np.quantile(tau_gold - tau_retrieved, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2])
    others = gold[~trusted.index.isin(retrieved.index)]
    p_value = _shuffle_test(found, others, random) if len(others) >= _MIN_ITEMS else None
    crowded = (
        "The draws hold over half of the trusted items. That inflates Δ, but not the test for a difference."
    )
    return Agreement(
        delta=float(tau_gold.mean() - tau_retrieved.mean()),
        low=float(low),
        high=float(high),
        tau_gold=float(tau_gold.mean()),
        tau_retrieved=float(tau_retrieved.mean()),
        p_value=p_value,
        differs=None if p_value is None else p_value < SIGNIFICANCE,
        models=len(models),
        retrieved=len(found),
        trusted=len(gold),
        overlap=len(gold) - len(others),
        notes=(crowded,) if 2 * size > len(gold) and p_value is not None else (),
    )


def _draw(scores: Floats, size: int, draws: int, random: np.random.Generator) -> Floats:
    """Each model's mean on each of several random subsets."""
    return np.array([random.choice(scores, size, replace=False).mean(axis=0) for _ in range(draws)])


def _shuffle_test(one: Floats, other: Floats, random: np.random.Generator) -> float:
    """How often the same items, dealt at random into sets of these sizes, disagree as much.

    Δ cannot say that by itself: it is a little above zero even for a random draw, because τ_retrieved
    carries the noise of two samples and τ_gold that of one.
    """
    pool, size = np.vstack([one, other]), min(len(one), len(other))
    dealt = _draw(pool, size, _SHUFFLES, random)
    rest = (pool.sum(axis=0) - size * dealt) / (len(pool) - size)
    seen = _discord(one.mean(axis=0), other.mean(axis=0))
    as_much = sum(_discord(*pair) >= seen - 1e-12 for pair in zip(dealt, rest, strict=True))
    return (1 + as_much) / (1 + _SHUFFLES)


def _discord(one: Floats, other: Floats) -> float:
    """The pairs of models that swap places, weighted by both gaps: swaps of near ties are mostly noise."""
    return float(-np.minimum(np.subtract.outer(one, one) * np.subtract.outer(other, other), 0).sum())

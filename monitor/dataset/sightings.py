"""Who printed each public score or named a benchmark in a model card, and when.

A report also prints its rivals' models and its own older ones, so a score's model tells neither
who printed it nor when.
"""

import re
from collections.abc import Collection
from datetime import date, timedelta
from itertools import dropwhile

import numpy as np
import pandas as pd

from collectors.rows import Tier
from monitor.catalog import BenchmarkCatalog, Mention, is_provider, newer_editions, organization_name
from monitor.dataset.dates import days_seen, possible_days
from monitor.dataset.exclusions import Uncounted, in_picture

_NO_SIGHTING = (
    Uncounted.AGGREGATE,
    Uncounted.HIDDEN,
    Uncounted.HUMAN,
    Uncounted.NO_VERSION,
    Uncounted.PREDICTION,
    Uncounted.PROPOSED,
    Uncounted.REJECTED,
    Uncounted.REVIEW,
)
_ADDRESS = re.compile(r"(?i)https?://([^/]+)/?([^/]*)")
_NUMBER = re.compile(r"(?:-v?\d+)+")
_SHARED_HOSTS = ("huggingface.co", "github.com", "raw.githubusercontent.com", "x.com")
_LONG_SILENCE = pd.Timedelta(days=365)
_FEW = 1 / 3
_EARLY = timedelta(30)  # Labs get a benchmark before it is public.
_COLUMNS = ["benchmark", "day", "publisher", "url", "model", "released", "launch", "is_card", "may_mean"]


def sightings(
    scores: pd.DataFrame, catalog: BenchmarkCatalog, today: date, *, vague: bool = False
) -> pd.DataFrame:
    """A row for each dated public score and each mention, oldest first. A part stands for its whole.

    The `publisher` is a maker of models, or empty if none is known. `launch` is its model of that `day`, if
    the row is about that. A mention of a whole family, or a mislabelled score, is left out unless `vague`
    is set. Only these have anything in `may_mean`: the likely ids, joined by spaces.
    """
    rows = scores[(scores["public"] | (not scores["public"].any())) & ~scores["reason"].isin(_NO_SIGHTING)]
    rows = rows.assign(url=rows["url"].mask(in_picture(rows), rows["document"]))
    is_mislabelled = rows["reason"] == Uncounted.MISLABELLED
    likely = {id: catalog.facts(id).confused_with or id for id in set(rows["benchmark"][is_mislabelled])}
    whole = rows["part_of"].where(rows["part_of"] != "", rows["benchmark"])
    whole = whole.mask(is_mislabelled, rows["benchmark"].map(likely))
    rows = rows.assign(benchmark=whole, may_mean=whole.where(is_mislabelled, ""), seen=days_seen(rows))
    rows = rows if vague else rows[~is_mislabelled]
    is_run = rows["tier"] == Tier.INDEPENDENT
    cited = _with_authorship(rows[~is_run & (rows["url"] != "")])
    is_listed = _is_listed(cited)
    listed, cited = cited[is_listed], cited[~is_listed]
    is_report = _is_report(cited)
    boards = pd.concat([rows[is_run], cited[~is_report], listed[~listed["by_maker"]]])
    makers = pd.concat([rows[~is_run & (rows["url"] == "")], listed[listed["by_maker"]]])
    found = pd.concat([_of_reports(cited[is_report]), _of_boards(boards), _of_makers(makers)])
    day = found[["day", "evaluated"]].max(axis=1).clip(upper=found["seen"])
    found = found.assign(day=day).dropna(subset="day")
    releases = {one: catalog.facts(one).released for one in set(rows["benchmark"])}
    came_out = possible_days(found["benchmark"].map(releases), today)
    # A score that seems older than its benchmark was added later, so its publisher is unknown.
    too_early = found["day"] < came_out
    found = found.assign(
        day=found["day"].mask(too_early, came_out), publisher=found["publisher"].mask(too_early, "")
    )
    is_launch = (found["organization"] == found["publisher"]) & (found["released"] == found["day"])
    found = found.assign(launch=found["model"].where(is_launch, ""), is_card=False)[_COLUMNS]
    cards = _of_cards(catalog, set(scores["benchmark"]), today)
    if mentioned := [row for row in cards if vague or not row[-1]]:
        found = pd.concat([found, pd.DataFrame(mentioned, columns=_COLUMNS).astype(found.dtypes)])
    return found.sort_values(["day", "publisher", "url"]).reset_index(drop=True)


def _of_cards(catalog: BenchmarkCatalog, scored: Collection[str], today: date) -> list[tuple[object, ...]]:
    """Rows of `_COLUMNS`."""
    rows: list[tuple[object, ...]] = []
    for id, mentions in catalog.mentions.items():
        for one in (one for one in mentions if one.day <= today):
            day, others = one.day, _other_meanings(id, one, catalog, scored)
            is_vague = others or catalog.facts(id).needs_version
            whole, publisher = catalog.facts(id).part_of or id, organization_name(one.publisher)
            may_mean = " ".join((whole, *others)) if is_vague else ""
            # A card that is older than the benchmark means something else by the name.
            if is_vague or (catalog.facts(id).released or date.min) <= day + _EARLY:
                rows.append((whole, day, publisher, one.url, one.model, day, one.model, True, may_mean))
    return rows


def _other_meanings(
    id: str, mention: Mention, catalog: BenchmarkCatalog, scored: Collection[str]
) -> list[str]:
    """The editions and variants that were out by then, and that its source does not tell from `id`."""
    aliases = {catalog.resolve(name).id for name in mention.among}

    def is_a_benchmark(alias: str) -> bool:
        """And not only another spelling."""
        if alias in catalog.heard or alias in scored:
            return catalog.facts(alias).confused_with != id
        return any(alias.startswith(f"{other}-") for other in (id, *aliases))

    def is_out(other: str) -> bool:
        return (catalog.facts(other).released or date.min) <= (mention.revised or mention.day) + _EARLY

    newer = newer_editions(id, catalog.facts)
    to_come = set(dropwhile(is_out, newer))
    numbered = (one for one in scored if one.startswith(id) and _NUMBER.fullmatch(one, len(id)))
    unlisted = (one for one in (*newer, *numbered) if not catalog.mentions.get(one))
    return sorted(filter(is_out, {*filter(is_a_benchmark, aliases), *unlisted} - {id, *to_come}))


def _with_authorship(cited: pd.DataFrame) -> pd.DataFrame:
    """The rows with `by_maker`, where the address or the source names the model's maker as the publisher,
    and `by_other`, where the address names only someone else."""
    keys = ["url", "publisher", "organization"]
    distinct = cited[keys].drop_duplicates()
    by_maker, by_other = [], []
    for url, publisher, maker in distinct.itertuples(index=False):
        owners = _owners(url)
        named = {organization_name(name).casefold() for name in (*owners, publisher) if name}
        by_maker.append(maker.casefold() in named)
        by_other.append(not by_maker[-1] and any(map(is_provider, owners)))
    flags = distinct.assign(by_maker=np.array(by_maker, bool), by_other=np.array(by_other, bool))
    return cited.join(flags.set_index(keys), on=keys)


def _owners(url: str) -> list[str]:
    """The words of an address that may name its owner."""
    if not (found := _ADDRESS.match(url)):
        return []
    host = found[1].lower().removeprefix("www.")
    return [found[2]] if host in _SHARED_HOSTS else [host, *host.split(".")]


def _is_listed(cited: pd.DataFrame) -> pd.Series:
    """An aggregator or a board cites itself, and names each maker as its own publisher."""
    site = [cited["source"], cited["url"].map(lambda url: "/".join(_owners(url)))]
    page, makers = [cited["source"], cited["url"]], cited["organization"].where(cited["by_maker"])
    is_of_one = cited["benchmark"].groupby(page).transform("nunique") == 1
    # A site with a page for each benchmark counts as one page.
    is_one_list = is_of_one.groupby(site).transform("mean") > 0.5
    on_site, on_page = (makers.groupby(keys).transform("nunique") for keys in (site, page))
    return on_site.where(is_one_list, on_page) > 1


def _is_report(cited: pd.DataFrame) -> pd.Series:
    """A page with more makers than benchmarks is a leaderboard, unless one of them is its publisher."""
    pages = cited.groupby(["source", "url"])
    is_wide = pages["benchmark"].transform("nunique") >= pages["organization"].transform("nunique")
    is_copied = ~cited["copied_from"].isin(("", "quoted"))
    return (is_wide & ~is_copied) | pages["by_maker"].transform("any")


def _of_reports(rows: pd.DataFrame) -> pd.DataFrame:
    """A report is as old as its publisher's newest model in it.

    Where nothing names the publisher, it is the one maker with scores on the most benchmarks, if on several.
    """
    page = [rows["source"], rows["url"]]
    may_be_own = rows["by_maker"] | ~(rows["by_maker"].groupby(page).transform("any") | rows["by_other"])
    breadth = rows.groupby([*page, "organization"])["benchmark"].transform("nunique")
    breadth = breadth.where(rows["by_maker"] | (may_be_own & (breadth > 1)))
    widest = rows["organization"].where(breadth == breadth.groupby(page).transform("max")).groupby(page)
    publisher = widest.transform("first").where(widest.transform("nunique") == 1, "")
    own = rows["released"].where(rows["organization"] == publisher).groupby(page).transform("max")
    return rows.assign(publisher=publisher, day=own.fillna(rows["released"].groupby(page).transform("max")))


def _of_boards(rows: pd.DataFrame) -> pd.DataFrame:
    """Boards run old models on new benchmarks, so the scores first collected date from the newest model."""
    at_first_look = rows["backfilled"].astype(bool)
    newest = (
        rows["released"].where(at_first_look).groupby([rows["source"], rows["benchmark"]]).transform("max")
    )
    return rows.assign(publisher="", day=rows["evaluated"].fillna(newest.where(at_first_look, rows["seen"])))


def _of_makers(rows: pd.DataFrame) -> pd.DataFrame:
    """A score that cites no report is its maker's. It dates from the model's release, unless added later."""
    was_added = rows["seen"] > rows.groupby(["source", "model"])["seen"].transform("min")
    day = rows["released"].mask(was_added & rows["evaluated"].isna(), rows["seen"]).sort_values()
    by_benchmark = day.groupby(rows["benchmark"])
    # A few old models, and then a long silence: they were scored later, as baselines.
    resumes = (by_benchmark.diff() > _LONG_SILENCE) & (
        by_benchmark.cumcount() <= _FEW * by_benchmark.transform("count")
    )
    start = day.where(resumes).groupby(rows["benchmark"]).transform("max")
    is_baseline = (day < start) & rows["evaluated"].reindex(day.index).isna()
    return rows.assign(publisher=rows["organization"].mask(is_baseline, ""), day=day.mask(is_baseline, start))

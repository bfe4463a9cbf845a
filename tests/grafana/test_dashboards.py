"""Every dashboard, drawn from real servers' replies, with what it shows held against the command line."""

import os
import re
from collections import Counter
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from monitor.conditions import ALERTS, VERDICT_CONDITIONS
from monitor.scoring import HORIZONS
from monitor.wording import odds
from tests.grafana.installation import LATE_MODEL, NOTICE, ODD_DOMAIN, ODD_NAME, days_ago, installed
from tests.grafana.viewer import load

approx = pytest.approx

NAMES = ("overview", "benchmark", "compare", "cohorts", "runs", "operations")
POINTS = {
    "BHI": "bhi",
    "Discrimination": "discrimination",
    "Anti-saturation": "anti_saturation",
    "Impact": "impact",
    "Best score": "frontier",
}
PLAIN = {
    "Rank": "rank",
    "Progress": "progress",
    "Leader separation": "leader_separation",
    "Recent models": "models",
}

NO_HISTORY = "Unknown: Prometheus has nothing from a week ago"
ADVICES = ["keep", "watch", "retire", "unjudged"]
OUTLOOK = "Outlook: what the best models would score, in days from now"
LASTS, NEXT = "Will it last? The chance that it is unsaturated", "Next to saturate: the chance within 90 days"

either_history = pytest.mark.parametrize("history", ["postgresql", "prometheus"])


@pytest.fixture(scope="module", params=["invented", "mirror"])
def installation(request, postgres, tmp_path_factory):
    mirror = request.getfixturevalue("shared") / "mirror" if request.param == "mirror" else None
    with installed(tmp_path_factory.mktemp("installation"), postgres, mirror) as running:
        yield running


def shown(row, title):
    value = row[POINTS.get(title) or PLAIN[title]]
    return value if value is None else approx(100 * value if title in POINTS else value)


def by_day(points, history):
    """A point from Prometheus holds what was so at that moment: at midnight, the day that has just ended."""
    lag = timedelta(history == "prometheus")
    return {(at - lag).date().isoformat(): value for at, value in points.items() if value is not None}


@either_history
@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("name", NAMES)
def test_every_panel_is_drawn_without_a_fault(installation, history, name, theme, request):
    board = load(history, name)
    chosen = {
        "benchmark": {"benchmark": installation.odd},
        "compare": {"benchmark": installation.backfilled},
        # Prometheus has scraped for seconds only.
        **{name: {"start": "now-20m"} for name in ("cohorts", "runs", "operations")},
    }
    view = installation.viewer.look_at(board, theme=theme, **chosen.get(name, {}))
    if folder := os.environ.get("BHITEST_PICTURES"):
        installation.viewer.screen.save(Path(folder, f"{request.node.callspec.id}.png"))

    assert view.faults == []
    may_be_empty = "candidate_rank|edition|offset 7d|WITH earlier"  # Other tests fill these.
    assert [query for query in view.empty if not re.search(may_be_empty, query)] == []
    for panel in board["panels"]:
        if (result := view.panels.get(panel["title"])) and NO_HISTORY not in view.texts[panel["title"]]:
            overrides = panel["fieldConfig"]["overrides"]
            named = {one["matcher"]["options"] for one in overrides if one["matcher"]["id"] == "byName"}
            named -= {"Days ahead", "place\\name"}  # Axes.
            assert named <= {*(result[0] if panel["type"] == "table" else result)}, panel["title"]


@either_history
def test_the_overview_shows_each_benchmark_once_by_advice_although_two_replicas_are_scraped(
    installation, history
):
    view, ranking = (
        installation.viewer.open(load(history, "overview"), watched="$__all"),
        installation.ranking,
    )

    in_order = sorted(ranking.values(), key=lambda row: (ADVICES.index(row["advice"]), -(row["bhi"] or 0)))
    rows = view.panels["All of them"]
    assert [(row["Advice"], row["BHI"]) for row in rows] == [
        (row["advice"], shown(row, "BHI")) for row in in_order
    ]
    assert sorted(row["ID"] for row in rows) == sorted(ranking)
    for row, worded in zip(rows, view.cells["All of them"], strict=True):
        wanted = ranking[row["ID"]]
        assert row | {"Domain": row["Domain"] or None} == {
            "Benchmark": wanted["name"],
            "ID": wanted["benchmark"],
            "Domain": wanted["domain"],
            "Advice": wanted["advice"],
            "Verdict": wanted["verdict"],
            "Lasts 90 days": approx(wanted["p_lasts_90"]),
            **{
                title: shown(wanted, title)
                for title in ("Best score", "Progress", "BHI", "Rank", "Recent models")
            },
        }
        chance = wanted["p_lasts_90"]  # The browser rounds a half upwards.
        assert worded["Lasts 90 days"] in (odds(chance), odds(chance and chance + 1e-12))


@either_history
def test_the_overview_opens_on_what_is_watched_what_fires_and_what_is_next(installation, history):
    view = installation.viewer.open(load(history, "overview"))
    watched = [row for row in installation.ranking.values() if row["watched"]]

    assert +Counter(view.panels["Benchmarks by advice"]) == Counter(row["advice"] for row in watched)
    in_use = [row for row in watched if row["advice"] in ("keep", "watch") and row["p_lasts_90"] is not None]
    assert view.panels[NEXT] == approx({row["name"]: 1 - row["p_lasts_90"] for row in in_use})
    assert list(view.panels[NEXT].values()) == sorted(view.panels[NEXT].values(), reverse=True)
    firing = view.panels["Firing alerts"]
    sent = [
        one for one in installation.bhi("alerts") if one["state"] == "firing" and one["about"] != "source"
    ]
    assert sorted(
        ("/".join(filter(None, (row["For"], row["ID"]))), row["Alert"]) for row in firing
    ) == sorted((one["subject"], one["condition"]) for one in sent)
    urgency = [(row["Since"], ALERTS[row["Alert"]].severity == "warning") for row in firing]
    assert urgency == sorted(urgency, reverse=True)
    assert (view.texts["Service"], view.texts["Judged for models"]) in [
        ("working", "all"),
        ("needs a look", "all"),
    ]


@either_history
def test_while_nothing_is_scraped_no_dashboard_gives_an_all_clear(installation, history):
    views = {name: installation.viewer.open(load(history, name), end="now+1h") for name in NAMES}

    overview = views["overview"]
    assert (overview.texts["Service"], overview.texts["Benchmarks by advice"]) == ("down", "unknown")
    assert [row["Alert"] for row in overview.panels["Firing alerts"]] == ["Unknown: the service is down"]
    assert views["benchmark"].texts["Advice"] == views["operations"].texts["Failing sources"] == "unknown"


@either_history
def test_a_domain_filters_every_panel_of_the_overview(installation, history):
    panels = installation.viewer.open(load(history, "overview"), domain=ODD_DOMAIN).panels

    assert sum(panels["Benchmarks by advice"].values()) == 1
    for title in ("Firing alerts", "All of them"):
        assert {row["Benchmark"] for row in panels[title]} == {ODD_NAME}
    assert {*panels[NEXT], *(row["Benchmark"] for row in panels["Changed this week"])} <= {
        ODD_NAME,
        NO_HISTORY,
    }
    counts = {advice: by_day(days, history) for advice, days in panels["Verdicts over time"].items()}
    past = {day["date"]: day["advice"] for day in installation.bhi("history", installation.odd)}
    found = {(day, advice): count for advice in counts for day, count in counts[advice].items() if count}
    assert {key: count for key, count in found.items() if key[0] < str(days_ago(0))} == {
        (day, advice): 1 for day, advice in past.items() if day < str(days_ago(0))
    }


@either_history
def test_filters_that_match_nothing_give_panels_that_say_so(installation, history):
    view = installation.viewer.open(load(history, "overview"), domain=ODD_DOMAIN, watched="false")
    assert not any(view.panels[title] for title in ("Benchmarks by advice", NEXT))
    assert {row["Benchmark"] for row in view.panels["Changed this week"]} <= {NO_HISTORY}
    assert view.texts["All of them"] == "Prometheus has no benchmark that fits these choices."


@either_history
def test_this_weeks_changes_are_those_since_the_history_of_a_week_ago(installation, history, request):
    rows = installation.viewer.open(load(history, "overview"), watched="$__all").panels["Changed this week"]
    if request.node.callspec.id == "invented-prometheus":  # That service did not run then.
        assert [row["Benchmark"] for row in rows] == [NO_HISTORY]
        return
    found = {
        row["ID"]: ({"–": None}.get(row["Was"], row["Was"]), row["Is"], row["Best score ±"]) for row in rows
    }

    def change(now, then):
        rise = (
            None
            if None in (now["frontier"], then["frontier"])
            else 100 * (now["frontier"] - then["frontier"])
        )
        is_news = now["verdict"] != then["verdict"] or abs(rise or 0) >= 0.05
        return (then["verdict"], now["verdict"], approx(rise)) if is_news else None

    unknown = {"verdict": None, "frontier": None}
    for name in {*installation.backfilled, *(list(found)[:5] if history == "postgresql" else ())}:
        past = installation.bhi("history", name, "--to", days_ago(7))
        allowed = past[-1:] or [unknown]
        if history == "prometheus":  # Before noon it still sees the day before, and it sees no older one.
            allowed = [day for day in past if day["date"] >= str(days_ago(8))] or [unknown]
        assert found.get(name) in [change(installation.ranking[name], then) for then in allowed]
    kinds = [0 if was not in (None, now) else 1 if was else 2 for was, now, _ in found.values()]
    assert kinds == sorted(kinds)


@either_history
def test_a_benchmarks_trends_are_its_history(installation, history):
    panels = installation.viewer.open(load(history, "benchmark"), benchmark=installation.odd).panels
    last = days_ago(history == "prometheus")  # Its last step is at midnight.
    days = installation.bhi("history", installation.odd, "--to", last)

    series = {
        name: points for panel in panels.values() if isinstance(panel, dict) for name, points in panel.items()
    }
    for title in [*POINTS, "Leader separation", "Recent models"]:
        wanted = {day["date"]: shown(day, title) for day in days if shown(day, title) is not None}
        assert by_day(series[title], history) == wanted, title


@either_history
def test_a_benchmarks_dashboard_says_what_show_says(installation, history):
    ranking, notable = installation.ranking, {installation.odd}
    for figure in ("notices", "successor"):
        notable.add(max(ranking, key=lambda name: len(ranking[name][figure] or "")))
    for figure in ("bhi", "saturation_score", "p_lasts_90"):
        notable.add(min(ranking, key=lambda name: ranking[name][figure] is not None))
    said = installation.viewer.query("bhi_benchmark_sentence_info")
    notable.add(max(said, key=lambda one: len(one["metric"]["sentence"]))["metric"]["benchmark"])

    for benchmark in notable:
        view = installation.viewer.open(load(history, "benchmark"), benchmark=benchmark)
        row = installation.bhi("show", benchmark)
        assert [view.texts[title] for title in ("Advice", "Why", "Verdict")] == [
            row["advice"],
            row["summary"],
            row["verdict"].replace("_", " "),
        ]
        newer = row["successor"] and installation.bhi("show", row["successor"])["name"]
        assert view.texts["Newer edition"] == (newer or "none known")
        assert view.panels["Run instead"] == [
            {"Benchmark": one["name"], "ID": one["benchmark"], "Why": one["reason"]}
            for one in row["replacements"]
        ]
        assert sorted((one["Date"], one["By"], one["Notice"]) for one in view.panels["Notices"]) == sorted(
            (one["date"], one["who"], one["text"]) for one in row["notices"]
        )
        assert (NOTICE in view.texts["Notices"]) == (benchmark == installation.odd)
        for title in ("BHI", "Rank", "Best score", "Progress"):
            assert view.panels[title].get(title) == shown(row, title)
        assert_shows_the_outlook(view.panels, row)


def assert_shows_the_outlook(panels, row):
    if row["p_lasts_90"] is None:
        assert not panels[OUTLOOK]
        return
    lasts = {f"In {days} days": row[f"p_lasts_{days}"] for days in HORIZONS}
    assert panels[LASTS] == approx({"Today": 1 - row["p_outgrown"]} | lasts)
    levels = {0: "level"} | {days: f"level_{days}" for days in HORIZONS}
    bounds = {"Outlook": "", "Low": "_low", "High": "_high"}
    lines = {"Best score": "frontier", "Saturation line": "saturation_score"}
    assert panels[OUTLOOK] == {
        **{
            title: {days: approx(100 * row[levels[days] + end]) for days in levels}
            for title, end in bounds.items()
        },
        **{title: dict.fromkeys(levels, approx(100 * row[name])) for title, name in lines.items()},
    }


def test_every_counted_score_is_a_dot_that_names_its_model(installation):
    view = installation.viewer.open(load("postgresql", "benchmark"), benchmark=installation.odd)
    chart = view.panels["Each model's score, and the best"]

    dots = [
        (name, str(at.date()), round(score, 6))
        for name in chart.keys() - {"Best score", "Saturation line"}
        for at, score in chart[name].items()
    ]
    assert sorted(dots) == sorted(
        (one["model"] + ", with tools" * one["tools"], one["released"], round(100 * one["score"], 6))
        for one in installation.bhi("scores", "--benchmark", installation.odd)
        if one["counted"] and one["released"]
    )


def test_each_rise_of_the_best_score_is_listed_with_the_score_that_made_it(installation, request):
    late = {}
    for benchmark in installation.backfilled:
        view = installation.viewer.open(load("postgresql", "benchmark"), start="now-9y", benchmark=benchmark)
        listed = view.panels["Scores behind each move"]
        days = installation.bhi("history", benchmark)
        for before, day in pairwise(days):
            if before["frontier"] and day["frontier"] > before["frontier"]:
                that_day = [row for row in listed if str(row["Day"].date()) == day["date"]]
                (change,) = {row["Best score ±"] for row in that_day if row["Model"] == day["leader"]}
                assert change == approx(100 * (day["frontier"] - before["frontier"]))
        late[benchmark] = [(row["Day"].date(), row["Basis"]) for row in listed if row["Model"] == LATE_MODEL]
    both = [(days_ago(10), "recorded"), (days_ago(30), "reconstructed")]
    assert late.pop(installation.odd) == (both if request.node.callspec.id == "invented" else [])
    assert not any(late.values())


def test_a_listed_score_says_which_median_it_is_in(installation):
    view = installation.viewer.open(
        load("postgresql", "benchmark"), start="now-9y", benchmark=installation.odd
    )
    said = {(row["Model"], row["Counts as"]) for row in view.panels["Scores behind each move"]}
    scores = installation.bhi("scores", "--benchmark", installation.odd)
    [pooled] = {(row["model"], row["median"], row["reports"]) for row in scores if row["median"]}
    [(model, text)] = [each for each in said if each[1]]
    assert (model, text.partition(", the median of ")[0]) == (pooled[0], f"{100 * pooled[1]:.1f}")
    assert text.count("(lab)") == pooled[2]


@either_history
def test_changes_of_verdict_are_marked_on_their_day(installation, history):
    marks = installation.viewer.open(load(history, "benchmark"), benchmark=installation.odd).annotations
    days = installation.bhi("history", installation.odd)

    if history == "postgresql":
        pairs = [pair for pair in pairwise(days) if pair[1]["basis"] == "reconstructed"]
        found = [(str(at.date()), text) for at, text in marks["Reconstructed verdicts"]]
        wanted = [
            (day["date"], f"From {before['verdict']} to {day['verdict']}".replace("_", " "))
            for before, day in pairs
            if before["verdict"] != day["verdict"]
        ]
        assert [str(at.date()) for at, _ in marks["Recording began"]] == [days[len(pairs) + 1]["date"]]
        assert "nearing started" in [text for _, text in marks["Events"]]
    else:
        found = [(str(at.date() - timedelta(1)), text) for each in marks.values() for at, text in each]
        found = [(day, text) for day, text in found if text.split()[0] in VERDICT_CONDITIONS]
        wanted = [
            (day["date"], f"{name} {'started' if name in day['conditions'] else 'ended'}")
            for before, day in pairwise(days)
            if date.fromisoformat(day["date"]) - date.fromisoformat(before["date"]) == timedelta(1)
            for name in {*before["conditions"]} ^ {*day["conditions"]}
        ]
    assert sorted(found) == sorted(wanted) != []


@either_history
def test_compare_draws_each_chosen_benchmark(installation, history):
    chosen = installation.backfilled[:3]
    panels = installation.viewer.open(load(history, "compare"), benchmark=chosen).panels

    names = {benchmark: installation.ranking[benchmark]["name"] for benchmark in chosen}
    assert (
        sorted(row["Benchmark"] for row in panels["Today"]) == sorted(panels["BHI"]) == sorted(names.values())
    )
    for benchmark in chosen:
        days = installation.bhi("history", benchmark, "--from", days_ago(1000), "--to", days_ago(1))
        wanted = {day["date"]: shown(day, "BHI") for day in days if day["bhi"] is not None}
        found = by_day(panels["BHI"][names[benchmark]], history)
        assert {day: found[day] for day in found if str(days_ago(1000)) <= day < str(days_ago(0))} == wanted


@either_history
def test_a_run_is_drawn_by_step_from_postgresql_and_by_time_from_prometheus(installation, history):
    panels = installation.viewer.open(load(history, "runs"), start="now-20m").panels

    latest = [
        (row["Benchmark"], row["Signal"], row["Score"], row["Loss"]) for row in panels["Latest checkpoint"]
    ]
    assert latest == [(ODD_NAME, "falling", approx(1), None), ("prose", "too_early", None, 12.5)]
    if history == "postgresql":
        assert panels["Score by step"] == {ODD_NAME: {1000: approx(15), 2000: approx(1)}}
        assert panels["Loss by step"] == {"Prose": {1000: 14, 2000: 12.5}}
    else:
        assert {*panels["Score"][ODD_NAME].values(), *panels["Loss"]["prose"].values()} == {1, 12.5}


def test_operations_counts_replicas_but_not_each_ones_copy_of_a_figure(installation):
    panels = installation.viewer.open(load("postgresql", "operations")).panels

    assert panels["Working replicas"] == {"Working replicas": 2}
    assert all(panels[name] == {name: 1} for name in ("Database writes", "Leader", "Refreshes", "Settings"))
    sources = {one["source"]: one["scores"] for one in installation.bhi("sources") if one["scores"]}
    assert {row["Source"]: row["Scores"] for row in panels["Sources"]} == sources
    messages = Counter((row["Target"], row["Delivered"] is None) for row in panels["Messages"])
    assert {row["Target"]: (row["Waiting"], row["Delivered"]) for row in panels["Deliveries"]} == {
        target: (messages[target, True], messages[target, False]) for target in ("taken", "refused")
    }

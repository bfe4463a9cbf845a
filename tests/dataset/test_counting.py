"""Which observations make a cell."""

import pytest

from collectors.rows import Batch, Exclusion, ScoreRow, Tier, Unit
from monitor.choices import Scope
from monitor.dataset.exclusions import Uncounted
from monitor.ingest import review
from monitor.ingest.imports import ImportOptions, import_batch
from monitor.state.loading import load_dataset
from monitor.state.standings import cells_with_sources


def row(model, value, benchmark="SimpleQA", unit=Unit.FRACTION, **more):
    return ScoreRow(model=model, benchmark=benchmark, value=value, unit=unit, **more)


@pytest.fixture
def add(service):
    return lambda *rows, source="first": import_batch(
        service, Batch(rows=list(rows)), ImportOptions(source=source)
    )


def cells(service, column="score", **options):
    dataset = load_dataset(service.store, service.settings, **options)
    return cells_with_sources(dataset, dataset.panel).set_index("model")[column].dropna().to_dict()


def reasons(service):
    return list(load_dataset(service.store, service.settings).scores["reason"].fillna(""))


def crowd(size, **more):
    return [row(f"lumen-{number}", 0.3 + number / 100, **more) for number in range(size)]


def test_the_most_trusted_tier_counts_even_when_it_is_lower(service, add):
    add(row("alpha", 0.7), source="vendor")
    add(row("alpha", 0.6, tier=Tier.INDEPENDENT), source="lab")
    add(row("alpha", 0.5, tier=Tier.OWN), source="ours")
    assert reasons(service) == [Uncounted.LESS_TRUSTED, Uncounted.LESS_TRUSTED, ""]
    assert [cells(service, scope=scope)["alpha"] for scope in Scope] == [0.5, 0.6, 0.7, 0.6]


def test_the_median_within_a_variant_then_the_best_variant(service, add):
    add(*(row("alpha", value, setting="5-shot", run=str(value)) for value in (0.50, 0.52, 0.90)))
    add(row("alpha", 0.51, setting="0-shot"))
    assert cells(service) == {"alpha": 0.52}
    assert reasons(service)[-1] == Uncounted.WEAKER_VARIANT


def test_a_copied_row_counts_once_and_stands_in_when_the_original_is_missing(service, add):
    add(row("alpha", 0.5), source="board")
    add(row("alpha", 0.9, copied_from="board"), row("beta", 0.4, copied_from="board"), source="list")
    add(row("alpha", 50.0, unit=Unit.PERCENT), source="other list")
    assert cells(service) == {"alpha": 0.5, "beta": 0.4}
    assert reasons(service) == ["", Uncounted.COPY, "", Uncounted.COPY]


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"setting": "pass@64"}, Uncounted.ATTEMPTS),
        ({"exclusion": Exclusion.HUMAN}, Uncounted.HUMAN),
        ({"part_of": "Quiz"}, Uncounted.PART),
        ({"unit": Unit.UNBOUNDED}, Uncounted.OTHER_SCALE),
    ],
)
def test_some_rows_are_kept_with_a_reason(service, add, more, reason):
    add(*crowd(2), row("alpha", 0.99, **more))
    assert reasons(service)[-1] == reason
    assert "alpha" not in cells(service)


def test_a_multi_agent_product_is_a_system(service, add):
    add(row("Grok 4 Heavy", 0.5), row("Grok 4", 0.3))
    assert reasons(service) == [Uncounted.SYSTEM, ""]


def test_scores_with_tools_stay_off_the_frontier_where_tools_are_optional(service, add):
    add(row("alpha", 0.4), row("alpha", 0.97, setting="with search"), row("beta", 0.95, setting="with tools"))
    assert cells(service) == {"alpha": 0.4}
    assert cells(service, "tool_score") == {"alpha": 0.97, "beta": 0.95}


def test_an_unknown_benchmark_that_is_always_run_with_tools_keeps_one_board(service, add):
    add(*crowd(3, benchmark="Errands", setting="with tools"))
    assert len(cells(service)) == 3


def test_lower_is_better_is_turned_round(service, add):
    add(row("alpha", 4.0, "Typos", Unit.PERCENT, lower_is_better=True))
    add(
        *(
            row(name, value, "Surprise", Unit.UNBOUNDED, lower_is_better=True)
            for name, value in (("b", 4), ("c", 8))
        )
    )
    assert cells(service) == {"alpha": 0.96, "b": 0.25, "c": 0.125}


@pytest.mark.parametrize(
    ("others", "counted"),
    [
        (crowd(5), False),
        (crowd(4), True),
        ([*crowd(5), row("beta", 0.70)], True),
        ([*crowd(5), row("beta", 0.69)], False),
        ([*crowd(5), row("beta", 0.9, setting="with search")], False),
        ([*crowd(5), row("alpha", 0.94, tier=Tier.INDEPENDENT, run="again")], True),
    ],
)
def test_a_self_reported_score_far_ahead_is_doubtful(service, add, others, counted):
    add(row("alpha", 0.95), *others)
    assert ("alpha" in cells(service)) == counted


def test_a_decision_on_a_score_lasts_until_it_is_undone_or_the_number_changes(service, add):
    add(row("alpha", 0.95), *crowd(5))
    [item] = review.waiting(service.state())
    review.decide(service, [item.id], accept=True)
    add(row("alpha", 0.95, url="https://example.org/report"))
    assert (cells(service)["alpha"], review.waiting(service.state())) == (0.95, [])
    review.undo(service, [item.id])
    assert "alpha" not in cells(service)
    review.decide(service, [item.id], accept=True)
    add(row("alpha", 0.99))
    assert "alpha" not in cells(service)


def test_a_whole_table_is_decided_at_once(service, add):
    add(
        *crowd(
            3, exclusion=Exclusion.REVIEW, document="card.md", location="table 2", note="may be an ablation"
        )
    )
    [item] = review.waiting(service.state())
    assert (cells(service), item.summary) == ({}, "3 cells in card.md, table 2: may be an ablation")
    review.decide(service, [item.id], accept=True)
    assert len(cells(service)) == 3


def test_sources_far_apart_and_wild_outliers_are_listed_and_can_be_rejected(service, add):
    names = [f"Quiz {letter}" for letter in "ABCDEFGHI"]
    field = [
        row(f"lumen-{m}", 0.15 + m / 15 + b / 100 + (m * b % 3) / 200, name, tier=Tier.INDEPENDENT)
        for m in range(10)
        for b, name in enumerate(names)
    ]
    add(*field)
    assert review.waiting(service.state()) == []
    add(row("lumen-9", 0.08, "Quiz A", tier=Tier.INDEPENDENT))
    add(row("lumen-1", 0.5, "Quiz B"), source="vendor")
    apart, wild = review.waiting(service.state())
    assert "another source has 50.0" in apart.summary
    assert "lumen-9 has 8.0" in wild.summary
    review.decide(service, [wild.id], accept=False)
    assert reasons(service).count(Uncounted.REJECTED) == 1


def test_a_column_that_repeats_a_sibling_benchmark_is_not_counted(service, add):
    add(*crowd(5, benchmark="GPQA Diamond"), source="lab")
    add(*crowd(5, benchmark="GPQA"), row("alpha", 0.4, "GPQA"), source="careless")
    add(row("lumen-0", 0.3, "GPQA"), row("beta", 0.4, "GPQA"), source="careful")
    assert reasons(service)[5:] == [Uncounted.MISLABELLED] * 7 + [""]

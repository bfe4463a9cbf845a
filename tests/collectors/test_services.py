"""Collectors against a real local server that answers as each service's code and documentation say."""

from datetime import date

import pytest

from collectors.fetch import Fetcher, FetchError
from collectors.leaderboards import (
    artificial_analysis,
    bfcl,
    epoch,
    matharena,
    openrouter,
    osworld,
    tau_bench,
)
from collectors.rows import Exclusion, SourceError, Tier, Unit
from collectors.source import Visit
from collectors.transfer import Limits
from tests.collectors import samples
from tests.collectors.samples import (
    AIME,
    ARC,
    KAGGLE,
    SAMPLES,
    collect_over_http,
    math_table,
    rows_of,
    submission,
)

DOWN, FORBIDDEN = (503, {}, b""), (403, {}, b"")
HUB = "https://huggingface.co"
MODELS = artificial_analysis.URL


def listed(batch, *fields):
    return [tuple(getattr(row, field) for field in fields) for row in batch.rows]


@pytest.mark.parametrize(
    ("adapted", "name"),
    [
        ({"id": "a-max-provider-adapter", "displayName": "Alpha - Provider Adapter (Max)"}, "Alpha (Max)"),
        ({"id": "b", "displayName": "Alpha (Max) (Provider Adapter)"}, "Alpha (Max)"),
        ({"id": "b", "displayName": "Alpha (Max, Provider Adapter)"}, "Alpha (Max)"),
        ({"id": "b", "displayName": "Alpha (Max)", "modelGroup": "alpha-provider-adapter"}, "Alpha (Max)"),
        ({"id": "alpha-2026-09-01-provider-adapter"}, "alpha-2026-09-01"),
    ],
)
def test_an_arc_run_outside_the_standard_harness_is_no_new_model_and_does_not_count(site, adapted, name):
    models = [{"id": "a", "displayName": "Alpha (Max)", "providerId": "Lab"}, adapted]
    evaluations = [
        {"datasetId": "v3_Semi_Private", "modelId": model["id"], "score": score, "display": True}
        for model, score in zip(models, (0.6, 0.97), strict=True)
    ]
    batch = collect_over_http(
        site, "arc-prize", {f"{ARC}/models.json": models, f"{ARC}/evaluations.json": evaluations}
    )
    assert listed(batch, "model", "benchmark", "value", "exclusion") == [
        ("Alpha (Max)", "ARC-AGI-3", 0.6, None),
        (name, "ARC-AGI-3", 0.97, Exclusion.HARNESS),
    ]


@pytest.mark.parametrize(
    ("dataset", "declared", "boards"),
    [
        (
            "lab/quiz",
            {"tasks": [{"id": "easy"}, {"id": "quiz_hard"}]},
            {"easy": "quiz easy", "quiz_hard": "quiz_hard"},
        ),
        ("lab/quiz", {"tasks": [{"id": "biology"}, {"id": "overall"}]}, {"overall": "quiz"}),
        ("lab/quiz", {"tasks": [{"id": "test"}]}, {"test": "quiz"}),
        ("Idavidrein/gpqa", (401, {}, b""), {"diamond": "gpqa diamond"}),
    ],
)
def test_each_hub_task_is_asked_for_with_its_tuned_models(site, dataset, declared, boards):
    address = f"{HUB}/api/datasets/{dataset}/leaderboard?base_model=false&task_id="
    replies = {address + task: [{"modelId": f"lab/{task}", "value": 50}] for task in boards}
    replies[f"{HUB}/datasets/{dataset}/resolve/main/eval.yaml"] = declared
    batch = collect_over_http(site, "huggingface", replies, {"datasets": [dataset]})
    assert listed(batch, "model", "benchmark") == [(f"lab/{task}", name) for task, name in boards.items()]


def test_the_hub_states_direction_and_size_and_a_proposed_score_does_not_count(site):
    entries = [
        {"rank": 1, "modelId": "lab/a", "value": 5, "lower_is_better": True, "num_parameters": 7_600_000_000},
        {"rank": 2, "modelId": "lab/b", "value": 5, "lower_is_better": True, "pullRequest": 12},
    ]
    batch = collect_over_http(site, "huggingface", {samples.HUB_BOARD: entries}, {"datasets": ["lab/quiz"]})
    assert listed(batch, "lower_is_better", "params", "open_weights", "exclusion") == [
        (True, 7.6, True, None),
        (True, None, None, Exclusion.PROPOSED),
    ]


def analysis_page(page, has_more, **evaluations):
    model = {"name": f"m{page}", "evaluations": evaluations, "parameters": {"total": 21, "active": 4}}
    return {"pagination": {"page": page, "has_more": has_more}, "data": [model]}


def test_artificial_analysis_is_read_to_its_last_page_with_each_keys_unit(site):
    replies = {
        f"{MODELS}?page=1": analysis_page(1, True, gpqa_diamond=0.7, aa_omniscience_index=-12),
        f"{MODELS}?page=2": analysis_page(2, False, gdpval_aa_elo=1200, gdpval_aa_normalized=0.35),
    }
    batch = collect_over_http(site, "artificial-analysis", replies)
    assert listed(batch, "model", "unit", "exclusion", "params") == [
        ("m1", Unit.FRACTION, None, 21),
        ("m1", Unit.UNBOUNDED, Exclusion.AGGREGATE, 21),
        ("m2", Unit.UNBOUNDED, None, 21),
        ("m2", Unit.FRACTION, Exclusion.OTHER_METRIC, 21),
    ]
    with pytest.raises(SourceError, match="pages repeat"):
        collect_over_http(site, "artificial-analysis", {MODELS: analysis_page(1, True, hle=0.2)})


def test_a_free_key_is_sent_to_the_free_route_and_told_if_that_has_only_indices(site):
    def with_free(**evaluations):
        replies = {MODELS: FORBIDDEN, f"{MODELS}/free": analysis_page(1, False, **evaluations)}
        return collect_over_http(site, "artificial-analysis", replies)

    assert listed(with_free(hle=0.2), "benchmark", "value") == [("hle", 0.2)]
    with pytest.raises(SourceError, match="only its indices"):
        with_free(artificial_analysis_coding_index=40)


@pytest.mark.parametrize(
    ("module", "variable", "header", "sent"),
    [
        (artificial_analysis, "ARTIFICIAL_ANALYSIS_API_KEY", "x-api-key", "k1"),
        (openrouter, "OPENROUTER_API_KEY", "Authorization", "Bearer k1"),
    ],
)
def test_a_key_is_sent_and_a_missing_one_is_asked_for(site, monkeypatch, module, variable, header, sent):
    monkeypatch.setattr(module, "URL", f"{site.url}/models")
    monkeypatch.delenv(variable, raising=False)
    site.routes["/models"] = (401, {}, b"")
    fetcher = Fetcher(limits=Limits(attempts=1))
    with pytest.raises(SourceError, match=f"needs a key: set {variable}"):
        module.collect(Visit(fetcher))
    with pytest.raises(FetchError, match="401"):
        module.collect(Visit(fetcher, {"api_key": "k1"}))
    assert [request.headers[header] for request in site.requests] == [sent]


def test_livebench_finds_a_new_release_on_the_sites_branch_and_says_when_it_cannot_look(site):
    listing = "https://api.github.com/repos/LiveBench/new-livebench/contents/data?ref=gh-pages"
    replies = {
        **SAMPLES["livebench"][1],
        "https://livebench.ai/data/20270301/categories.json": {"A": ["a"]},
        "https://livebench.ai/data/20270301/table.csv": "model,a\nalpha,40\n",
    }
    found = collect_over_http(site, "livebench", {**replies, listing: [{"name": "20270301"}]})
    assert [row.value for row in rows_of(found, benchmark="LiveBench 2027-03-01")] == [40]
    (reject,) = collect_over_http(site, "livebench", {**replies, listing: DOWN}).rejects
    assert "new ones are missed" in reject.reason


def test_bfcl_is_believed_when_it_names_an_open_licence(site):
    table = "Model,Overall Acc,License\na,50%,MIT\nb,40%,Proprietary\n"
    assert listed(collect_over_http(site, "bfcl", {bfcl.URL: table}), "open_weights") == [(True,), (None,)]


def test_epochs_runs_give_sizes_only_of_open_models_and_set_aside_what_is_not_whole(site):
    table = SAMPLES["epoch-runs"][1][epoch.RUNS_URL] + (
        "r2,Quiz,beta,Beta,0.5,,,Success,,,2e12,API access,Quiz\n"
        "r3,Quiz,gamma,Gamma,0.1,,,Error,,,,,Quiz\n"
        "r4,Quiz-Public,beta,Beta,1,,,Success,,,,,Quiz\n"
    )
    batch = collect_over_http(site, "epoch-runs", {epoch.RUNS_URL: table})
    assert listed(batch, "params", "open_weights", "exclusion") == [
        (7, True, None),
        (None, False, None),
        (None, None, Exclusion.PARTIAL),
        (None, None, Exclusion.PARTIAL),
    ]
    assert listed(batch, "released", "evaluated", "stderr")[0] == (date(2025, 3, 4), date(2025, 4, 5), 0.02)


def test_matharena_sets_aside_estimates_and_agents_and_reads_sizes_and_intervals(site):
    warning = '<span class="contamination-warning" title="Released later">⚠️</span>'
    table = math_table(
        (f"Alpha &amp; Co {warning}", '80.00%</span> <span class="small-ci">± 3.92%', "no", "120", "✔️"),
        ("Beta", "99.00% ± 1.00%", "yes", "N/A", "❌"),
        ("Beta Agent", "100.00% ± 0.00%", "no", "", ""),
    )
    batch = collect_over_http(site, "matharena", {AIME: table})
    assert listed(batch, "model", "value", "exclusion", "params", "open_weights") == [
        ("Alpha & Co", 80, None, 120, True),
        ("Beta", 99, Exclusion.PREDICTION, None, False),
        ("Beta", 100, Exclusion.HARNESS, None, None),
    ]
    assert [batch.rows[0].stderr, batch.rows[2].stderr] == [2, None]
    with pytest.raises(SourceError, match="changed shape"):
        collect_over_http(site, "matharena", {AIME: math_table(("Alpha", "0.8", "no", "", ""))})


def test_matharena_finds_a_new_competition_and_keeps_it_when_the_home_page_is_down(site):
    tables = f"{matharena.SITE}/competition_tables"
    replies = {
        **SAMPLES["matharena"][1],
        f"{tables}/aime--aime_2027": math_table(("Alpha", "30%", "no", "", "")),
        f"{tables}/odd--odd_2027": {"table": "<p>Judged by hand</p>"},
    }
    home = '<a href="?comp=aime--aime_2027" class="cell--wide"></a><a href="?comp=odd--odd_2027"></a>'
    first = collect_over_http(site, "matharena", {**replies, f"{matharena.SITE}/": home})
    assert listed(first, "benchmark") == [("AIME 2026",), ("aime 2027",)]
    assert [reject.where for reject in first.rejects] == ["odd--odd_2027"]
    later = collect_over_http(site, "matharena", {**replies, f"{matharena.SITE}/": DOWN}, state=first.state)
    assert later.rows == first.rows


def test_tau_bench_keeps_its_editions_apart_and_counts_only_whole_standard_text_runs(site):
    submissions = {
        "new": submission(
            "A", {"retail": 80, "telecom": 90, "banking_knowledge": 20}, reasoning_effort="high"
        ),
        "router": submission("B", {"retail": 99}, submission_type="custom"),
        "short": submission("C", {"retail": 98}, methodology={"verification": {"omitted_questions": True}}),
        "spoken": submission("D", {"retail": 30}, modality="voice"),
        "old": submission("E", {"retail": 70, "airline": None}, submitting_organization="Lab"),
    }
    replies = {f"{tau_bench.FOLDER}/{name}/submission.json": one for name, one in submissions.items()}
    manifest = {"submissions": ["new", "router", "short", "spoken", "gone"], "legacy_submissions": ["old"]}
    batch = collect_over_http(site, "tau-bench", {**replies, f"{tau_bench.FOLDER}/manifest.json": manifest})
    assert listed(batch, "model", "benchmark", "tier", "exclusion") == [
        ("A", "τ³-bench Retail", Tier.INDEPENDENT, None),
        ("A", "τ²-bench Telecom", Tier.INDEPENDENT, None),
        ("A", "τ³-bench Banking", Tier.INDEPENDENT, None),
        ("B", "τ³-bench Retail", Tier.INDEPENDENT, Exclusion.HARNESS),
        ("C", "τ³-bench Retail", Tier.INDEPENDENT, Exclusion.PARTIAL),
        ("E", "τ²-bench Retail", Tier.REPORTED, None),
    ]
    assert [reject.where for reject in batch.rejects] == ["gone"]


def test_kaggle_reads_one_task_a_board_with_its_interval(site):
    batch = collect_over_http(site, "kaggle", SAMPLES["kaggle"][1])
    assert listed(batch, "model", "benchmark", "stderr", "evaluated") == [
        ("alpha", "MMLU-Pro", 0.01, date(2026, 2, 3))
    ]
    with pytest.raises(SourceError, match="several tasks"):
        collect_over_http(site, "kaggle", {KAGGLE: {"rows": [samples.kaggle_entry("a", 0.5, 0.9)]}})
    with pytest.raises(SourceError, match="takes names such as"):
        collect_over_http(site, "kaggle", {}, {"boards": ["../users"]})


def test_osworld_averages_repeated_runs_and_counts_only_models_without_aids(site):
    sheet = samples.OSWORLD_HEADER + (
        "a,Lab,General model,100,No,No,2026-01-01,60\n"
        "a,Lab,General model,100,No,No,2026-02-01,64\n"
        "a,Lab,General model,15,No,No,2026-01-01,40\n"
        "b,Lab,Specialized model,100,Yes,No,2026-01-01,70\n"
        "Pilot w/ a,Lab,Agentic framework,100,No,No,2026-01-01,80\n"
        "c,Lab,General model,100,No,Yes,2026-01-01,90\n"
        "d,Lab,General model,100,No,No,2026-01-01,🚧\n"
    )
    batch = collect_over_http(site, "osworld", {osworld.URL: sheet})
    assert listed(batch, "model", "value", "exclusion") == [
        ("a", 62, None),
        ("a", 40, None),
        ("b", 70, Exclusion.HARNESS),
        ("Pilot w/ a", 80, Exclusion.HARNESS),
        ("c", 90, Exclusion.ATTEMPTS),
    ]
    assert listed(batch, "setting", "evaluated")[0] == ("scaffold: 100 steps", date(2026, 2, 1))
    with pytest.raises(SourceError, match="no longer holds percentages"):
        collect_over_http(
            site, "osworld", {osworld.URL: samples.OSWORLD_HEADER + "a,,General model,9,,,,0.6\n"}
        )


def test_openrouter_gives_only_its_own_runs_of_models(site):
    (whole,) = SAMPLES["openrouter"][1][openrouter.URL]["data"]
    others = [{"total_tasks": 30}, {"source": "artificial-analysis"}, {"benchmark_type": "search_hle"}]
    reply = {"data": [whole, *({**whole, **other} for other in others)]}
    batch = collect_over_http(site, "openrouter", {openrouter.URL: reply})
    assert listed(batch, "benchmark", "exclusion") == [
        ("GPQA Diamond", None),
        ("GPQA Diamond", Exclusion.PARTIAL),
    ]

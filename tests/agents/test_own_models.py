"""An agent learns nothing of the user's own models, unless `--share-own` is given."""

import json
import re
from datetime import timedelta
from operator import itemgetter

import pytest

from monitor import clock
from monitor.service import open_service
from monitor.state.watching import save_watch_list
from monitor.surfaces.public_copy import PublicCopy
from monitor.wording import NO_SCORES
from tests.support.agent import agent, recent
from tests.support.product import HEALTHY, SATURATED, as_csv, bhi, import_rows, run_bhi, write_settings

PUBLIC = [
    row | {"params": 3, "open_weights": True}
    for name, scores in (
        ("SimpleQA", HEALTHY),
        ("GSM8K", SATURATED),
        ("MMLU", [0.3 + one for one in HEALTHY]),
    )
    for row in recent(name, scores)
]
PEERS = '"lumen-1", "lumen-2", "lumen-3", "lumen-4", "lumen-5"'
SECRETS = {
    "model": "zephyrine",
    "its score": r"0\.7319\b|73\.19\b",
    "own score of a public model": r"0\.2917\b|29\.17\b",
    "run": "quillon",
    "benchmark": "vaultbench",
    "source": "skunkworks",
    "watched folder": "dropzone",
    "file": "marzipan",
    "cohort's member with no score": "unbornix",
    "set of results": "cryptset",
}
# Near misses draw out suggestions. No secret is among them, since an error repeats what it was given.
TRIED = {
    "benchmark": ["SimpleQA", "GSM8K", "vaultbenc"],
    "model": ["lumen-12", "zephyrin-1"],
    "family": ["quillo"],
    "run": ["quillo"],
    "source": ["skunkwork"],
    "cohort": ["peers", "nobody"],
    "domain": ["nowhere"],
    "q": ["zephyr"],
    "results": ["gsm8k", "cryptse"],
    "facet": ["sums"],
    "trusted": ["gsm8k"],
    "own": [True],
    "all": [True],
    "guesses": [True],
    "counted": [False],
    "basis": ["recorded"],
    "evidence": ["public"],
    "known_at": ["2100-01-01"],
}
NOTE = re.compile(r"\n\nThe user's own models, runs and benchmarks are left out.*")


def add_own_data(leaderboard, tmp_path):
    folder = tmp_path / "dropzone"
    folder.mkdir()
    (folder / "marzipan.csv").write_bytes(as_csv(recent("MMLU", [0.41], "zephyrine")))
    write_settings(
        leaderboard.settings()
        + f'[sources.dropzone]\nfolder = "{folder}"\n'
        + f'[cohorts.peers]\nmodels = [{PEERS}, "zephyrine-1", "unbornix-9"]\n[cohorts.ours]\nown = true\n'
        + '[watch]\nbenchmarks = ["VaultBench"]\n[models.zephyrine-1]\nparams = 3\n'
        + '[benchmarks.vaultbench]\ndomain = "vaultbench-skills"\n'
        + '[benchmarks.gsm8k]\nsuccessor = "VaultBench"\nharder = ["VaultBench"]\n'
        + '[benchmarks.simpleqa]\naliases = ["zephyrine_facts"]\n'
    )
    bhi("collect", "dropzone")
    own = [*recent("SimpleQA", [0.7319], "zephyrine"), *recent("VaultBench", HEALTHY, "zephyrine")]
    own += [*recent("VaultBench", HEALTHY), PUBLIC[11] | {"score": 0.2917}]
    import_rows(own, "--source", "skunkworks")
    run = {"benchmark": "GSM8K", "family": "quillon"}
    steps = [run | {"model": f"quillon-step{step}", "step": step, "score": step / 20} for step in range(1, 9)]
    import_rows(steps, "--source", "skunkworks-runs")
    answers = [
        {"item_id": f"q{item}", "model": f"zephyrine-{model}", "correct": int(item % 7 < model)}
        for item in range(30)
        for model in range(1, 7)
    ]
    (file := tmp_path / "cryptset.csv").write_bytes(as_csv(answers))
    assert run_bhi("items", "audit", file, "--save").code == 0


def walk(one):
    """Every tool in every format, and then with each value that it takes of those to try."""
    answers = {"": f"{one.client.instructions} {one.tools}"}
    for name, tool in one.tools.items():
        taken = tool.input_schema["properties"]
        needed = [(key, TRIED[key][0]) for key in tool.input_schema["required"]]
        changes = [[("format", output)] for output in taken["format"]["enum"]]
        changes += [
            [(key, value), ("format", output)]
            for key in TRIED
            if key in taken
            for value in TRIED[key]
            for output in ("table", "json")
        ]
        for change in changes:
            given = {
                key: [value] if taken[key]["type"] == "array" else value for key, value in needed + change
            }
            answers[f"{name} {change}"] = one.call(name, **given, limit=10_000)[0]
    return answers


def secrets_in(answers):
    return {
        kind: asked
        for asked, text in answers.items()
        for kind, pattern in SECRETS.items()
        if re.search(pattern, text, re.IGNORECASE)
    }


def without_moments(text):
    """The copy is refreshed later than the store, and scores the start of a period again."""
    return re.sub(
        r"[T ]\d\d:\d\d(:[\d.]+)?|Both ends are as rec.*|The start is rec.*", "", NOTE.sub("", text)
    )


@pytest.mark.slow
def test_every_tool_answers_as_if_there_were_no_own_scores_and_with_the_flag_shows_them(
    leaderboard, tmp_path
):
    write_settings(leaderboard.settings() + f"[cohorts.peers]\nmodels = [{PEERS}]\n")
    leaderboard.show(PUBLIC)
    bhi("collect", "board")
    with agent() as one:
        before = walk(one)
        add_own_data(leaderboard, tmp_path)
        after = walk(one)
    with agent("--share-own") as one:
        assert secrets_in(walk(one)).keys() == SECRETS.keys()

    assert secrets_in(after) == {}
    for asked in before:  # So no count or figure has moved either.
        if not asked.startswith("events"):
            assert without_moments(after[asked]) == without_moments(before[asked]), asked
        assert (bool(NOTE.search(before[asked])), bool(NOTE.search(after[asked]))) == (False, bool(asked))


@pytest.mark.slow
def test_an_import_that_becomes_private_leaves_no_trace_and_bad_settings_are_not_quoted():
    import_rows(PUBLIC, "--public")
    import_rows(recent("MMLU", [0.5], "mine"), "--source", "mine")
    import_rows(recent("SimpleQA", [0.7319], "zephyrine"), "--public", "--source", "skunkworks")
    with agent() as one:
        assert "zephyrine" in one.ask("history", format="json", limit=9999)
        bhi("sources", "--own", "skunkworks")
        asked = ("history", "changes", "sources")
        assert secrets_in({name: one.ask(name, format="json", limit=9999) for name in asked}) == {}
        write_settings("[models.zephyrine-1]\nparams = -1")
        assert one.refusal("rank") == (
            "The settings or the store cannot be used. The user can see why with `bhi doctor`."
        )


@pytest.mark.slow
@pytest.mark.usefixtures("either_database")
def test_the_copy_keeps_the_choices_that_are_about_public_scores(tmp_path):
    write_settings(
        f'[cohorts.zephyrine-peers]\ndefault = true\nmodels = [{PEERS}, "zephyrine-1"]\n'
        '[aliases.models]\n"lumen-11" = "lumen-12"\n"zephyrine-final" = "zephyrine-1"\n'
    )
    import_rows(PUBLIC, "--public")
    import_rows(recent("VaultBench", [0.7319], "zephyrine"), "--source", "skunkworks")
    ids = [bhi("scores", "--model", model)[0]["id"] for model in ("lumen-3", "zephyrine-1")]
    assert run_bhi("review", "reject", *ids).code == 0
    service = open_service()
    save_watch_list(service.store, ["gsm8k", "vaultbench"])

    copy = PublicCopy(tmp_path).of(service)
    whole, public = (one.state().dataset.scores for one in (service, copy))
    columns = ["model", "benchmark", "score", "counted", "tier"]
    assert public[columns].values.tolist() == whole.loc[whole["public"], columns].values.tolist()
    assert not public["counted"].all()
    watch = copy.state().watch_list(copy.state().catalog)
    assert (watch.benchmarks, watch.with_default) == ({"gsm8k"}, False)
    assert len(copy.settings.cohorts[copy.settings.default_cohort].models) == 5
    stored = b"".join(file.read_bytes() for file in tmp_path.glob(f"{copy.store.sqlite_file.name}*"))
    assert b"lumen-3" in stored
    assert secrets_in({"store": stored.decode("latin-1"), "settings": copy.settings.model_dump_json()}) == {}


def test_no_cohort_caveat_or_notice_names_an_own_model_even_before_it_has_a_score(tmp_path):
    write_settings(
        f'[cohorts.unbornix-peers]\nmodels = [{PEERS}, "unbornix-9"]\n'
        '[cohorts.lumen-13-peers]\nparams = "1..9"\n[cohorts.lumen-1-peers]\nparams = "1..9"\n'
        '[benchmarks.gsm8k]\ncaveats = ["Lumen-13 saw it, and lumen-1 did not."]\n'
        'notices = [{kind = "flawed", date = 2026-01-01, who = "We", text = "unbornix-9 recites it."}]'
    )
    import_rows(PUBLIC, "--public")
    import_rows([PUBLIC[0] | {"model": "lumen-13"}], "--source", "skunkworks")
    settings = PublicCopy(tmp_path).of(open_service()).settings
    assert list(settings.cohorts) == ["cohort-1", "cohort-2", "lumen-1-peers"]
    assert settings.benchmarks["gsm8k"]["caveats"] == ["(an own model) saw it, and lumen-1 did not."]
    assert "unbornix" not in settings.model_dump_json()


@pytest.mark.slow
def test_what_changed_before_the_server_started_is_neither_missed_nor_dated_today(monkeypatch):
    real = clock.now
    with monkeypatch.context() as past:
        past.setattr(clock, "now", lambda: real() - timedelta(9))
        import_rows([row for row in PUBLIC if row["model"] not in ("lumen-12", "lumen-11")], "--public")
        import_rows(recent("VaultBench", [0.7319], "zephyrine"), "--source", "skunkworks")
        past.setattr(clock, "now", lambda: real() - timedelta(2))
        import_rows(PUBLIC, "--public")
    with agent() as one:
        told = json.loads(one.ask("changes", format="json").partition("\n")[0])
        assert "the tool changes" in one.refusal("events")
    figures = itemgetter("benchmark", "since", "frontier_before", "frontier_after", "verdict_before", "why")
    assert len(told) == 3
    assert list(map(figures, told)) == list(map(figures, bhi("changes")))


@pytest.mark.slow
def test_a_store_of_own_scores_alone_is_empty_to_an_agent_and_says_why():
    import_rows(recent("VaultBench", HEALTHY, "zephyrine"), "--source", "skunkworks")
    with agent() as one:
        answers = {name: one.call(name)[0] for name in one.tools}
    assert secrets_in(answers) == {}
    assert all(NO_SCORES in text and NOTE.search(text) for text in answers.values())


@pytest.mark.parametrize(("tier", "code", "stored"), [("own", 1, 0), ("", 0, 2)])
def test_a_public_import_does_not_publish_a_row_that_is_marked_own(tmp_path, tier, code, stored):
    rows = [PUBLIC[0] | {"tier": "independent"}, PUBLIC[1] | {"tier": tier}]
    (file := tmp_path / "mixed.csv").write_bytes(as_csv(rows))
    ran = run_bhi("import", file, "--public")
    assert (ran.code, "would publish them" in ran.err) == (code, bool(code))
    assert len(open_service().state().dataset.scores) == stored

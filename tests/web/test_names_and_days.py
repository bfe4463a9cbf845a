"""Names as people type them, and what a past day may know."""

from datetime import date

import pytest

from tests.support.product import HEALTHY, SATURATED, bhi, board, import_rows, run_bhi, write_settings
from tests.web.reading import page, texts

QUIZZES = ("Quiz Easy", "Quiz Hard", "Pop Quiz", "Quit", "Sums")


@pytest.fixture
def quizzes(calendar, connect):
    import_rows([row for name in QUIZZES for row in board(name, HEALTHY)])
    return connect()


def offers(shown):
    return {link.text(): link.attributes["href"] for link in shown.css("[role=alert] a")}


def test_an_ambiguous_name_is_not_guessed_and_each_offer_keeps_the_other_choices(quizzes):
    shown = page(quizzes, "/compare?benchmark=sums&benchmark=QUIZ&as_of=2025-06-01", 422)
    assert sorted(offers(shown)) == ["pop-quiz", "quiz-easy", "quiz-hard"]
    address = offers(shown)["quiz-hard"]
    assert address == "/compare?benchmark=sums&benchmark=quiz-hard&as_of=2025-06-01"
    assert texts(page(quizzes, address), "thead th > a") == ["Sums", "Quiz Hard"]
    assert sorted(quizzes.get("/api/v1/benchmarks/QUIZ").json()["suggestions"]) == sorted(offers(shown))


@pytest.mark.parametrize(
    ("address", "name", "offered"),
    [
        ("/benchmarks/Summs?window=all", "sums", "/benchmarks/sums?window=all"),
        ("/validity/Quiz Hadr", "quiz-hard", "/validity/quiz-hard"),
        ("/models/Lumen", "lumen-1", "/models/lumen-1"),
        (
            "/suites/predict?model=Lumen&benchmark=sums",
            "lumen-1",
            "/suites/predict?model=lumen-1&benchmark=sums",
        ),
        ("/plan?cost=Summs%3D3", "sums", "/plan?cost=sums%3D3"),
    ],
)
def test_every_page_links_its_suggestions(quizzes, address, name, offered):
    assert offers(page(quizzes, address, 404))[name] == offered


def test_a_mistyped_name_stays_text_beside_its_suggestions(quizzes):
    shown = page(quizzes, "/compare?benchmark=<b>Quiz Hard", 422)
    assert ("quiz-hard" in offers(shown), shown.css("[role=alert] b")) == (True, [])


def test_a_search_puts_the_closest_names_first(calendar, connect):
    names = ["Quiz", "Quiz Hard", "Pop Quiz", "Quizzical"]
    rows = [row for at, name in enumerate(names) for row in board(name, [x * (at + 1) / 4 for x in HEALTHY])]
    models = ["k3", "k3-mini", "big-k3", "oak3"]  # Oldest first.
    rows += [row | {"model": name} for name, row in zip(models, board("Quiz", HEALTHY), strict=False)]
    import_rows(rows)
    client = connect()
    assert texts(page(client, "/models?q=K3"), "tbody th") == ["k3", "k3-mini", "big-k3", "oak3"]
    assert [row["name"] for row in bhi("rank", "--search", "quiz")] == names
    assert texts(page(client, "/?q=quiz"), "#results tbody th > a") == names
    assert [row["name"] for row in bhi("rank", "--search", "quiz", "--sort", "frontier")] == names[::-1]


def test_models_means_all_of_them_on_every_page_and_the_recent_ones_are_called_so(calendar, connect):
    import_rows([*board("Sums", HEALTHY), *board("Sums", HEALTHY[:3], date(2020, 1, 6), "ember")])
    client = connect()
    overview = page(client, "/")
    column = [text.startswith("Recent models") for text in texts(overview, "thead th")].index(True)
    assert texts(overview, "tbody tr > *")[column] == "12"
    assert texts(page(client, "/compare?benchmark=sums"), "tbody tr > *")[-2:] == ["Models", "1512 recent"]
    assert all("recent models" in run_bhi(command).out for command in ("rank", "history"))


def test_one_size_is_answered_with_the_range_that_it_means(calendar, connect):
    sizes = [5, 6.7, 7, 7.2, 7.6, 8.5, 9, 13]
    import_rows([row | {"params": size} for row, size in zip(board("Sums", HEALTHY), sizes, strict=False)])
    said = "For models of 5.25 to 8.75 billion parameters: 5 models."
    assert said in run_bhi("rank", "--params", "7B").err
    assert said in page(connect(), "/?params=7").css_first("#view").text()


def test_a_domain_is_not_linked_to_the_benchmark_of_its_name(calendar, connect):
    import_rows([row for name in ("MATH", "GSM8K", "AIME 2024", "MGSM") for row in board(name, HEALTHY)])
    shown = page(connect(), "/validity/gsm8k")
    assert "Domain agreement" in shown.text()
    assert shown.css("a[href='/benchmarks/math']") == []


def test_the_audit_gives_the_headroom_in_points_under_any_name(calendar, connect, tmp_path):
    # The best model solves 30 of 40. On four of the others, all models agree against the key.
    lines = [
        f"q{item},m{model},{int(right)},{'A' if right else 'C' if item >= 36 else 'BCD'[model % 3]}"
        for item in range(40)
        for model in range(6)
        for right in [item < 20 + 2 * model or (30 <= item < 36 and model == item % 5)]
    ]
    (file := tmp_path / "run.csv").write_text("\n".join(["item_id,model,correct,choice", *lines]))
    found = bhi("items", "audit", file, "--benchmark", "gpqa-diamond", "--save", "--summary")
    assert (found["best_score"], found["headroom_low"]) == pytest.approx((0.75, 0.15))
    assert found["headroom_high"] == pytest.approx(found["ceiling_high"] - 0.75)
    client = connect()
    for name in ("GPQA Diamond", "GPQA-D"):
        assert texts(page(client, f"/items/audit?benchmark={name}"), "#audit dd")[0].startswith("15.0 to ")
        assert "Of the 25.0 points that it leaves, 15.0 to " in run_bhi("items", "audit", name).out
        assert bhi("items", "leaders", name)[0]["items"] == 40


def test_a_past_day_knows_no_later_notice_relative_or_model(calendar, connect):
    write_settings(
        '[benchmarks.Sums]\nharder = ["Sums Pro"]\ncaveats = ["Sums Pro is harder.", "It is short."]\n'
        'notices = [{date = 2025-05-01, kind = "flawed", who = "A lab", text = "Bad.", url = "https://a.example"}]\n'
        '[benchmarks."Sums Pro"]\nreleased = 2025-05-01\n'
    )
    retried = {"model": "lumen-1", "benchmark": "Sums Pro", "score": 0.9, "setting": "pass@10"}
    import_rows([*board("Sums", HEALTHY), *board("Sums Pro", HEALTHY), retried])
    client = connect()
    now, then = (bhi("show", "sums", *day)["facts"] for day in ([], ["--as-of", "2025-04-01"]))
    assert (len(now["notices"]), now["harder"], len(now["caveats"])) == (1, ["sums-pro"], 2)
    assert (then["notices"], then["harder"], then["caveats"]) == ([], [], ["It is short."])
    assert {row["benchmark"] for row in bhi("scores", "--as-of", "2025-04-01")} == {"sums"}
    for address in ("/models/lumen-12", "/validity/sums-pro"):
        assert "as of 2025-04-01" in page(client, f"{address}?as_of=2025-04-01", 404).text()
    assert list(offers(page(client, "/benchmarks/sum?as_of=2025-04-01", 404))) == ["sums"]


def test_nothing_is_out_before_the_year_in_its_name(calendar):
    old = date(2024, 1, 8)
    import_rows([*board("Derby 2025", HEALTHY, old), *board("Sums", HEALTHY, old)])
    assert [row["benchmark"] for row in bhi("rank", "--as-of", "2024-12-31")] == ["sums"]
    assert len(bhi("rank", "--as-of", "2025-01-01")) == 2


def test_an_edition_named_for_a_later_year_is_not_announced(calendar):
    import_rows(board("USAMO 2025", HEALTHY))
    for day in ([], ["--as-of", "2025-06-20"]):
        shown = bhi("show", "usamo-2025", *day)
        assert (shown["successor"], shown["editions"]) == (None, ["usamo-2025"])
    calendar.move_to(date(2026, 6, 1))
    assert bhi("show", "usamo-2025")["successor"] == "usamo-2026"


def test_undated_models_are_no_news_on_the_day_that_they_are_first_seen(calendar, leaderboard, connect):
    write_settings(leaderboard.settings())
    undated = [
        row | {"model": f"old-{at}-7b", "released": ""} for at, row in enumerate(board("Sums", SATURATED))
    ]
    dated = [*board("Sums", HEALTHY), *board("Quiz", [*HEALTHY[:10], 0.97, 0.98])]
    leaderboard.show([*(row | {"model": f"{row['model']}-7b"} for row in dated), *undated])
    bhi("collect", leaderboard.name)
    assert bhi("show", "sums", "--params", "7")["verdict"] == "saturated"
    lately = page(connect(), "/?params=7&past=true").css_first("#turns").text()
    assert ("Quiz" in lately, "Sums" in lately) == (True, False)
    [change] = bhi("changes", "sums", "--since", "2025-06-20")
    assert [cause["cause"] for cause in change["causes"]] == ["undated scores"]
    assert "may be older than this period" in change["rule"]
    assert "Undated models count only from 2025-07-01" in run_bhi("history", "sums").err


@pytest.mark.slow
def test_the_mirror_answers_as_a_reader_expects(mirror_home, connect):
    client = connect()
    assert texts(page(client, "/models?q=o3"), "tbody th")[0] == "o3"
    assert list(offers(page(client, "/compare?benchmark=GPQA", 422))) == ["gpqa-diamond", "supergpqa"]
    for address in ("/", "/benchmarks/usamo-2025", "/editions/usamo-2025", "/api/v1/benchmarks/usamo-2025"):
        past = client.get(address, params={"as_of": "2025-06-01"}).text.lower()
        assert ("usamo-2025" in past, "usamo-2026" in past, "usamo 2026" in past) == (True, False, False)

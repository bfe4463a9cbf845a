import gzip
import json
import threading

import pytest

from monitor.items.downloads import SUITES
from tests.support.product import web_client

JSON = ("--format", "json")
PATH = "/v1/chat/completions"


def reply(content):
    return json.dumps({"choices": [{"message": {"content": content}}]}).encode()


def question_of(request):
    return json.loads(json.loads(request.body)["messages"][-1]["content"])


def model(anchors, grade):
    def answer(request):
        question = question_of(request)
        if "items" not in question:
            return reply(f'<think>{{"anchors": 3}}</think>```json\n{json.dumps({"anchors": anchors})}\n```')
        return reply(json.dumps({"grades": {key: grade(text) for key, text in question["items"].items()}}))

    return answer


@pytest.fixture
def endpoint(indexed, site, write):
    write(
        "home/bhi.toml",
        f'[items]\nendpoint = "{site.url}/v1"\nendpoint_model = "judge"\napi_key = "s3cret"\n',
    )
    return site


@pytest.mark.parametrize(
    ("kind", "asked"), [("examples", "test items"), ("rephrase", "other ways"), ("shorthand", "key terms")]
)
def test_anchors_steer_the_search(endpoint, bhi, kind, asked):
    endpoint.routes[PATH] = model(["How long does a planet take to orbit the Sun?"], lambda _: 1)
    hits = bhi("items", "search", "my hobby", "--anchors", kind, "-k", 4, *JSON).data
    assert [(hit["suite"], hit["judged"]) for hit in hits] == [("sky", True)] * 4
    first = endpoint.requests[0]
    assert (json.loads(first.body)["model"], first.headers["Authorization"]) == ("judge", "Bearer s3cret")
    assert asked in first.body.decode()


def test_the_judge_drops_mismatches_and_puts_partial_ones_last(endpoint, bhi):
    endpoint.routes[PATH] = model([], lambda text: 1 if "Titan" in text else 0 if "Mars" in text else -1)
    ran = bhi("items", "search", "astronomy", "--anchors", "none", *JSON)
    assert [(hit["grade"], "Titan" in hit["text"]) for hit in ran.data] == [(1, True)] * 2 + [(0, False)] * 2
    assert "njudged" not in ran.err


def test_a_judge_that_rejects_all_means_that_nothing_tests_it(endpoint, bhi):
    endpoint.routes[PATH] = model(["stars"], lambda _: -1)
    ran = bhi("items", "search", "astronomy", *JSON)
    assert (ran.data, "Nothing here tests this" in ran.err) == ([], True)


NONSENSE = {
    "error": (500, {}, b""),
    "redirect": (307, {"Location": "/elsewhere"}, b""),
    "page": b"<html>",
    "huge": b" " * 2**21,
    "no choices": b'{"choices": []}',
    "no content": reply(None),
    "prose": reply("They all look fine."),
    "too few": reply('{"anchors": 7, "grades": {"1": -1}}'),
    "out of range": reply(json.dumps({"anchors": [7], "grades": [5] * 10})),
}


@pytest.mark.parametrize("anchors", ["examples", "none"])
@pytest.mark.parametrize("kind", NONSENSE)
def test_nonsense_gives_the_unjudged_results_with_a_warning(endpoint, bhi, kind, anchors):
    endpoint.routes[PATH] = NONSENSE[kind]
    plain = bhi("items", "search", "astronomy", "-k", 5, "--no-judge", *JSON).data
    assert not endpoint.requests
    ran = bhi("items", "search", "astronomy", "-k", 5, "--anchors", anchors, *JSON)
    assert (ran.code, ran.data, len(plain)) == (0, plain, 5)
    assert "Warning: unjudged" in ran.err
    assert "s3cret" not in ran.err


@pytest.mark.parametrize("trickles", [False, True])
def test_a_slow_endpoint_is_given_up_on(endpoint, bhi, trickles):
    over = threading.Event()

    def body():
        while not over.wait(0.02):
            yield b" " if trickles else b""

    endpoint.routes[PATH] = lambda _: (200, {}, body())
    ran = bhi("items", "search", "astronomy", "--timeout", 0.2, *JSON)
    over.set()
    assert [hit["judged"] for hit in ran.data] == [False] * 20
    assert "did not answer within 0.2 seconds" in ran.err


def test_one_failed_batch_leaves_only_its_items_unjudged(endpoint, bhi):
    good = model([], lambda _: 1)
    endpoint.routes[PATH] = lambda request: good(request) if len(question_of(request)["items"]) == 10 else b""
    ran = bhi("items", "search", "astronomy", "--anchors", "none", "-k", 7, *JSON)
    assert [hit["judged"] for hit in ran.data] == [True] * 7
    assert "partly unjudged" in ran.err


def test_coverage_has_the_judge_grade_each_facet(endpoint, bhi):
    endpoint.routes[PATH] = model([], lambda text: 1 if "func " in text else -1)
    [row] = bhi("items", "coverage", "writing {} code", "Go", "-k", 10, *JSON).data
    assert (row["items"], row["judged"], row["relevant"]) == (3, 10, 3)


def published(suite, label):
    """One invented item about rivers and one about hills, in the shape of the publisher's file."""
    texts = [f"A {suite} {label} question on {topic}" for topic in ("rivers", "hills")]
    if suite == "bbh":
        return json.dumps(
            {"canary": "c", "examples": [{"input": text, "target": "x"} for text in texts]}
        ).encode()
    if suite in ("mmlu", "truthfulqa"):
        return "\n".join(["Type,Category,Question", *(f"Plain,Maps,{text}" for text in texts)]).encode()
    field = {"agieval": "question", "cruxeval": "code", "gsm8k": "question", "mbpp": "text"}.get(
        suite, "prompt"
    )
    lines = "".join(f"{json.dumps({field: text})}\n" for text in texts).encode()
    return gzip.compress(lines) if suite.startswith("humaneval") else lines


@pytest.mark.slow
def test_every_suite_downloads_and_is_judged_through_one_local_server(
    site, write, bhi, monkeypatch, tmp_path
):
    for name, suite in SUITES.items():
        for label, url in suite.files.items():
            site.routes[url.removeprefix("https:/")] = published(name, label)
    site.routes[PATH] = model(["rivers"], lambda text: 1 if "rivers" in text and "gsm8k" in text else -1)
    write("home/bhi.toml", f'[items]\nendpoint = "{site.url}/v1"\nendpoint_model = "judge"\n')
    monkeypatch.setenv("BHI_MIRROR", site.url)
    monkeypatch.setenv("BHI_ITEMS__MODEL", str(tmp_path / "no-model"))

    ran = bhi("items", "index", *(f"--download={name}" for name in SUITES), "--no-embed", *JSON)
    assert {row["input"]: row["added"] for row in ran.data} == {
        name: 2 * len(suite.files) for name, suite in SUITES.items()
    }
    with web_client() as client:
        hits = client.get("/api/v1/items/search", params={"q": "rivers", "k": 50}).json()["hits"]
    assert [(hit["item_id"], hit["grade"]) for hit in hits] == [("gsm8k/0", 1)]

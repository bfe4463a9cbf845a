"""A caller with only the write token learns nothing that is stored."""

import pytest

from monitor.errors import UserError
from monitor.ingest import corrections
from tests.support.product import bhi, start_with_rows

READ, WRITE = "a-token-for-reads", "a-token-for-writes"
HEAD = "model,benchmark,score\n"
STORED = ("93.7", "2026-01-05", "2026-02-03", "skunkworks", "vega")


@pytest.fixture
def post(connect):
    rows = [
        {"model": model, "benchmark": "Vault", "score": score, "evaluated": "2026-01-05"}
        for model, score in (("orion-7", 93.7), ("vega-2", 41.5))
    ]
    start_with_rows(rows, "--source", "skunkworks", "--seen-at", "2026-02-03")

    def send(rows, tokens=None, **query):
        client = connect(token=WRITE, **({"read_token": READ} if tokens is None else tokens))
        headers = {"Authorization": f"Bearer {WRITE}"}
        return client.post("/api/v1/scores", params=query, content=HEAD + rows, headers=headers)

    return send


def scores():
    return sorted((row["source"], row["model"], row["score"]) for row in bhi("scores"))


@pytest.mark.parametrize("tokens", [{}, {"read_token": WRITE}], ids=["no read token", "equal tokens"])
def test_a_caller_who_may_read_is_shown_the_stored_score(post, tokens):
    receipt = post("orion-7,Vault,50", tokens, source="ci", dry_run=True).json()
    assert "50 beside 93.7 (2026-01-05)" in " ".join(receipt["notes"])
    assert (receipt["added"], receipt["unknown_models"]) == (1, [])


@pytest.mark.parametrize(
    ("rows", "query", "status"),
    [
        ("orion-7,Vault,50", {"source": "ci", "dry_run": True}, 200),
        ("orion-7,Vault,50", {"source": "ci"}, 200),
        ("orion-7,Vault,50", {}, 200),
        ("orion-7,Vault,0.5", {}, 422),
        ("orion-7,Vault,50", {"seen_at": "2026-01-20"}, 422),
    ],
    ids=["dry run", "beside", "correction", "unit", "date"],
)
def test_no_reply_holds_a_stored_score_date_or_name(post, rows, query, status):
    reply = post(rows, **query)
    assert (reply.status_code, [text for text in STORED if text in reply.text]) == (status, [])


def test_a_correction_still_reaches_its_score_and_bad_rows_come_back(post):
    receipt = post("orion-7,Vault,50\nlumen,Vault,high").json()
    assert [receipt[key] for key in ("source", "outcome", "corrected", "scored")] == [None, "ok", 1, True]
    assert [reject["where"] for reject in receipt["rejects"]] == ["line 3"]
    assert scores() == [("skunkworks", "orion-7", 0.5), ("skunkworks", "vega-2", 0.415)]


@pytest.mark.parametrize(
    ("right", "wrong", "query"),
    [
        ("orion-7,Vault,93.7", "orion-7,Vault,93.6", {"dry_run": True}),
        ("orion-7,Vault,50", "orion-8,Vaults,50", {"dry_run": True, "replace": True}),
        ("orion-7,Vault,0.937", "orion-7,Vault,0.936", {}),
        ("orion-7,Vault,93.7", "orion-7,Vault,93.6", {"seen_at": "2026-01-20"}),
    ],
    ids=["score", "names", "by the unit", "by the date"],
)
def test_a_right_guess_gets_the_same_reply_as_a_wrong_one(post, right, wrong, query):
    assert post(wrong, source="skunkworks", **query).text == post(right, source="skunkworks", **query).text


def test_a_new_note_or_refusal_is_withheld_without_being_listed(post, monkeypatch):
    def refuse(*_, **__):
        raise UserError("93.7")

    monkeypatch.setattr(corrections.StoredScores, "describe_neighbours", lambda *_, **__: ["93.7"])
    noted = post("lumen,Vault,50")
    monkeypatch.setattr(corrections.StoredScores, "describe_neighbours", refuse)
    refused = post("lumen,Vault,51")
    assert (noted.status_code, refused.status_code, "93.7" in noted.text + refused.text) == (200, 422, False)


@pytest.mark.parametrize("tokens", [{}, None], ids=["reader", "writer"])
def test_an_upload_cannot_make_a_source_public(post, tokens):
    reply = post("gpt-4o,Vault,50", tokens, source="skunkworks", public=True)
    assert (reply.status_code, "bhi sources --public" in reply.json()["detail"]) == (422, True)
    assert [row["public"] for row in bhi("sources") if row["imported"]] == [False]

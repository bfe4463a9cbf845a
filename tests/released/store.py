"""The stores and backups that releases wrote, by schema, and the day on which the tests open each."""

import lzma
import os
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from unittest import mock

import time_machine

from tests.support.product import bhi, web_client
from tests.support.servers import Site

STORES = Path(__file__).parent / "stores"
LAST_RECORDED_DAY = {"0003": date(2026, 3, 5), "0010": date(2026, 3, 8)}


def unpack(schema, name, folder):
    file = folder / name
    file.write_bytes(lzma.decompress((STORES / schema / f"{name}.xz").read_bytes()))
    return file


def webhook(receiver):
    """The variable that makes `receiver` the target named team."""
    receiver.routes["/"] = b""
    return {"BHI_NOTIFY__TARGETS__TEAM__URL": receiver.url.replace("http", "json") + "/"}


@contextmanager
def next_morning(schema, folder, **variables):
    """Makes `folder` the home, with the store's settings, and stops the clock. Gives the target's server."""
    (folder / "bhi.toml").write_bytes((STORES / schema / "bhi.toml").read_bytes())
    (folder / "mirror").mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("BHI_")}
    environment |= {"BHI_HOME": str(folder), "BHI_MIRROR": str(folder / "mirror"), "COLUMNS": "160"}
    morning = datetime.combine(LAST_RECORDED_DAY[schema] + timedelta(1), time(8), UTC)
    with (
        closing(Site()) as receiver,
        mock.patch.dict(os.environ, environment | webhook(receiver) | variables, clear=True),
        time_machine.travel(morning, tick=False),
    ):
        yield receiver


def events(**parameters):
    with web_client() as client:
        return client.get("/api/v1/events", params=parameters).raise_for_status().json()


def only(fields, rows):
    return [{key: row[key] for key in fields.split()} for row in rows]


def kept_facts(schema):
    """What the commands say of the past, which no later method may change."""
    last_day = LAST_RECORDED_DAY[schema]
    recorded = ("--basis", "recorded", "--to", last_day)
    scores = sorted(bhi("scores"), key=lambda row: row["id"])
    facts = {
        "scores": only("id source printed_model printed_benchmark value first_seen", scores),
        "rejected": only("id counted", bhi("scores", "--benchmark", "Compass", "--model", "sable-6")),
        "decisions": bhi("review", "--decided"),
        "held": only("id", [item for item in bhi("review") if item["kind"] == "held run"]),
        "mutes": bhi("alerts", "mutes"),
        "events": only("id at name benchmark cohort condition started evidence", events(as_of=last_day)),
        "deliveries": bhi("alerts", "deliveries"),
    }
    if schema == "0003":
        return facts | {"history": bhi("history", "Abacus", "Helpdesk", "Quill", "Sprout", *recorded)}
    questions = sorted(bhi("items", "audit", "Quill"), key=lambda row: row["item_id"])
    return facts | {
        "history": bhi("history", *recorded),
        "history of small": bhi("history", "--cohort", "small", *recorded),
        "history of open": bhi("history", "--cohort", "open", *recorded),
        "events of small": only("id", events(cohort="small", as_of=last_day)),
        "runs": only("family benchmark checkpoint step score regression", bhi("runs")),
        "public marks": only("source public scores", [row for row in bhi("sources") if row["imported"]]),
        "resolved scores": only("id benchmark model tier", scores),
        "saved results": bhi("items", "suites"),
        "questions": only("item_id models pass_rate other_answer", questions),
        "audit": only("confirmed dismissed", [bhi("items", "audit", "Quill", "--summary")]),
        "ceiling": only("ceiling", [bhi("show", "Quill")["facts"]]),
        "saved suite": sorted(row["benchmark"] for row in bhi("watched")),
        "announcements": bhi("rising", "--announced"),
    }

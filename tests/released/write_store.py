"""How stores/ was made: `python -m tests.released.write_store SCHEMA`, on the release that had that schema.

Those files stand for what users have on disk, so later versions must never write them again.
"""

import json
import lzma
import math
import os
import random
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import time_machine

from tests.released.store import STORES, kept_facts, next_morning, unpack, webhook
from tests.support.product import as_csv, bhi, home, run_bhi
from tests.support.servers import Site

# The ability at which a model gets half of the questions right, and how fast scores rise with ability.
CURVES = {
    "Abacus": (-0.4, 2.6),
    "Compass": (1.3, 2.2),
    "Ledger": (0.2, 2.1),
    "Plateau": (0.5, 0.02),
    "Quill": (0.9, 2.4),
    "Tangram": (0.55, 3.0),
}
MAKERS = ("lumen", "ember", "sable")
REPORT = """# Wren

| Model | Quill | Ledger | Abacus |
|---|---|---|---|
| wren-2 | 41.5 | 74.0 | 90.5 |
| wren-1 | 30.5 | 66.0 | 86.0 |
"""
PAPERS = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:os="http://a9.com/-/spec/opensearch/1.1/">
<os:totalResults>2</os:totalResults>
<entry><id>http://arxiv.org/abs/2510.00001v1</id><title>Knots: A Benchmark of Tangled Prose</title>
<summary/><published>2025-10-01T17:00:00Z</published><updated>2025-10-01T17:00:00Z</updated></entry>
<entry><id>http://arxiv.org/abs/2602.00002v1</id><title>RopeBench: Can Agents Splice?</title>
<summary/><published>2026-02-20T17:00:00Z</published><updated>2026-02-20T17:00:00Z</updated></entry>
</feed>"""


def expected(benchmark, ability):
    middle, slope = CURVES[benchmark]
    return 1 / (1 + math.exp(-slope * (ability - middle)))


def field():
    noise = random.Random(7)
    rows = []
    for place in range(24):
        ability = place / 23 + noise.gauss(0, 0.06)
        released = date(2024, 5, 6) + timedelta(28 * place)
        model = {"model": f"{MAKERS[place % 3]}-{place // 3 + 1}", "released": released}
        for name in CURVES:
            score = expected(name, ability) + noise.gauss(0, 0.004)
            if (place + len(name)) % 7:
                rows.append(model | {"benchmark": name, "score": round(score, 3)})
        if place < 6:
            rows.append(model | {"benchmark": "Relic", "score": round(0.2 + place / 20, 3)})
        if place > 21:
            rows.append(model | {"benchmark": "Sprout", "score": round(place / 100, 3)})
    return rows


def own_rows():
    return [
        {"model": f"acorn-{place}", "benchmark": name, "score": base + place * 5, "released": day}
        for place in range(1, 7)
        for day in [date(2025, 9, 1) + timedelta(25 * place)]
        for name, base in (("Helpdesk", 30), ("Quill", 8))
    ]


def published_rows(places):
    """Open models of 1.5B to 7.5B parameters, from three makers."""
    rows = []
    for place in places:
        maker, ability = ("fern", "moss", "reed")[place % 3], place / 12 - 0.55
        model = {
            "model": f"{maker}-{place // 3 + 1}",
            "organization": maker.title(),
            "released": date(2025, 3, 3) + timedelta(25 * place),
            "params": 7.5 if place % 4 == 3 else 1.5 + place % 4,
            "open_weights": place != 4,
        }
        for name in ("Abacus", "Compass", "Ledger", "Quill", "Tangram"):
            rows.append(model | {"benchmark": name, "score": round(expected(name, ability), 3)})
        if place > 8:
            rows.append(model | {"benchmark": "Knots", "score": round(place / 40, 3)})
    return rows


def checkpoints(family, **curves):
    return [
        {"model": family, "step": 1000 * (place + 1), "benchmark": name, "score": score, "params": 3}
        for name, curve in curves.items()
        for place, score in enumerate(curve)
    ]


def nightly(*scores):
    model = {"model": "acorn-live", "benchmark": "Ledger", "stderr": 0.01}
    return [
        model | {"score": score, "evaluated": date(2026, 2, 28) + timedelta(place)}
        for place, score in enumerate(scores)
    ]


def answers():
    """Eight models on 30 questions. The keys of the first three are wrong."""
    noise = random.Random(11)
    return [
        {"benchmark": "Quill", "model": f"lumen-{model}", "item_id": f"part-{item % 2}/{item}"}
        | {"correct": int(right), "choice": "A" if right else "B" if item < 3 else noise.choice("BCD")}
        for model in range(1, 9)
        for item in range(30)
        for right in [item >= 3 and model / 8 + noise.gauss(0, 0.15) > item / 32]
    ]


def run(*arguments):
    result = run_bhi(*arguments)
    assert result.code == 0, result.err + result.out


def publish(address, content):
    file = Path(os.environ["BHI_MIRROR"], address)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return f"https://{address}"


def collect(**boards):
    for name, rows in boards.items():
        publish(f"{name}.example/scores.csv", as_csv(rows))
    run("collect", *boards)


def write(name, rows):
    Path(name).write_bytes(as_csv(rows))
    return name


def lowered(rows, benchmark):
    return [
        row | {"score": round(row["score"] / 2, 3)} if row["benchmark"] == benchmark else row for row in rows
    ]


def waiting(kind, source=None):
    items = [item for item in bhi("review") if item["kind"] == kind]
    return next(item["id"] for item in items if source in (None, item["source"]))


def four_days(clock):
    rows = field()
    north = [row for row in rows if row["benchmark"] != "Tangram"]
    south = [row for row in rows if row["benchmark"] in ("Tangram", "Abacus")]
    collect(north=north[:-6], south=south)
    run("import", write("lab.csv", own_rows()), "--source", "lab")
    run("alerts", "send")

    clock.shift(timedelta(days=1))
    north[40] |= {"score": round(north[40]["score"] + 0.01, 3)}
    del north[50]
    collect(north=north, south=lowered(south, "Abacus"))
    run("review", "reject", waiting("held run"))
    run("import", publish("papers.example/wren.md", REPORT.encode()), "--source", "papers")
    run("review", "accept", waiting("table"))

    clock.shift(timedelta(days=1))
    run("review", "reject", bhi("scores", "--benchmark", "Compass", "--model", "sable-6")[0]["id"])
    run("alerts", "mute", "Abacus", "--until", "2026-06-30")
    run("alerts", "mute", "EvidenceStale", "--until", "2026-04-30")
    run("alerts", "send")

    clock.shift(timedelta(days=1))
    collect(north=north, south=lowered(south, "Tangram"))


def three_more_days(clock, receiver):
    """What came with schemas 0004 to 0010, and the kinds of decision that the first days lack."""
    rows = field()
    east = [row | {"benchmark": "Mosaic"} for row in rows if row["benchmark"] == "Ledger"]
    east += [row | {"benchmark": "Lantern"} for row in rows if row["benchmark"] == "Quill"]
    orion = {"Ledger": [0.3, 0.36, 0.41, 0.47, 0.51, 0.56], "Compass": [0.03, 0.02, 0.04, 0.02, 0.03, 0.03]}
    vega = {"Abacus": [0.15, 0.22, 0.3, 0.35, 0.39], "Quill": [0.05, 0.08, 0.12, 0.15, 0.19]}

    clock.shift(timedelta(days=1))
    publish("export.arxiv.org/api/query", PAPERS.encode())
    collect(east=east)
    run("collect", "north", "arxiv")
    run("import", write("published.csv", published_rows(range(11))), "--public")
    runs = checkpoints("orion", **orion) + checkpoints("vega", **vega)
    run("import", write("runs.csv", runs), "--source", "training")
    run("import", write("nightly.csv", nightly(0.8, 0.81, 0.8, 0.79, 0.8, 0.81)), "--source", "nightly")
    run("items", "audit", write("answers.csv", answers()), "--save")
    run("alerts", "send")

    clock.shift(timedelta(days=1))
    collect(east=(east := lowered(east, "Mosaic")))
    run("review", "accept", waiting("held run", "east"), "--as-version", "v2")
    run("import", write("later.csv", published_rows(range(11, 14))), "--source", "survey")
    run("sources", "--public", "survey")
    lookalikes = [
        {"model": "sable-8-preview", "benchmark": "Ledger", "score": 0.84},
        {"model": "ember-8", "benchmark": "Tangrams", "score": 0.7},
        {"model": "lumen-1", "benchmark": "Compass", "score": 0.6},
    ]
    run("import", write("notes.csv", lookalikes), "--source", "notes", "--public")
    run("review", "accept", waiting("benchmark alias"), waiting("score"))
    run("review", "reject", waiting("model alias"))
    run("items", "confirm", "Quill", "part-0/0", "part-1/1")
    run("items", "dismiss", "Quill", "part-0/2")
    run("items", "accept", "Quill", bhi("items", "audit", "Quill", "--summary")["ceiling_high"])
    run("suite", "select", "--require", "Lantern", "--exclude", "Tangram", "--save")
    run("suite", "select", "--domain", "math", "--save")
    run("alerts", "mute", "source:south", "--until", "2026-05-31")
    run("alerts", "send")

    clock.shift(timedelta(days=1))
    collect(east=lowered(east, "Lantern"))
    run("review", "accept", waiting("held run", "east"))
    run("collect", "north", "arxiv")
    run("import", write("nightly.csv", nightly(0.8, 0.81, 0.8, 0.79, 0.8, 0.81, 0.6)), "--source", "nightly")
    run("alerts", "send")
    orion["Ledger"].append(0.25)
    run("import", write("runs.csv", checkpoints("orion", **orion)), "--source", "training")
    receiver.routes["/"] = (503, {}, b"")
    assert run_bhi("alerts", "send").code == 1


def main(schema):
    kept = STORES / schema
    with (
        TemporaryDirectory() as folder,
        closing(Site()) as receiver,
        time_machine.travel(datetime(2026, 3, 2, 9, tzinfo=UTC), tick=False) as clock,
    ):
        os.chdir(folder)
        os.environ.update(webhook(receiver), BHI_HOME=f"{folder}/home", BHI_MIRROR=f"{folder}/mirror")
        (home() / "bhi.toml").write_bytes((kept / "bhi.toml").read_bytes())
        four_days(clock)
        if schema >= "0010":
            three_more_days(clock, receiver)
        run("backup", home() / "bhi.backup")
        with closing(sqlite3.connect(home() / "bhi.sqlite")) as store:
            store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        for name in ("bhi.sqlite", "bhi.backup"):
            (kept / f"{name}.xz").write_bytes(lzma.compress((home() / name).read_bytes()))
        unpack(schema, "bhi.sqlite", Path(folder))
        with next_morning(schema, Path(folder)):
            facts = json.dumps(kept_facts(schema)).encode()
        (kept / "kept_facts.json.xz").write_bytes(lzma.compress(facts))


if __name__ == "__main__":
    main(sys.argv[1])

import json
import shutil
from typing import NamedTuple

import pytest

from monitor.items.embedder import Embedder, ModelError
from monitor.items.indexing import IndexRequest, add_to_index
from monitor.settings import ItemSettings, Settings
from monitor.surfaces.cli import main
from monitor.surfaces.question import Context
from tests.support.servers import require

ORGANS = ("heart", "liver", "kidney", "lung", "pancreas", "spleen", "thyroid", "stomach", "retina", "colon")
PLANETS = ("Mars", "Venus", "Jupiter", "Saturn", "Neptune", "Uranus", "Mercury", "Pluto", "Titan", "Europa")
DEALS = ("lease", "loan", "sale", "mortgage", "franchise", "licence", "merger", "gift", "pledge", "hire")
VERBS = ("sort", "reverse", "count", "merge", "split", "filter", "sum", "rotate", "shuffle", "flatten")

SUITES = {
    "clinic": [
        *(f"A patient has an inflamed {organ}. Which drug should the doctor give?" for organ in ORGANS),
        *(f"Which symptom shows a disease of the {organ}?" for organ in ORGANS),
    ],
    "sky": [
        *(f"How long does {planet} take to orbit the Sun?" for planet in PLANETS),
        *(f"What does a telescope show on the surface of {planet}?" for planet in PLANETS),
    ],
    "court": [
        f"The defendant breached a {deal} agreement. What damages will a court award?" for deal in DEALS
    ],
    "snippets": [
        *(
            f'def {verb}_{kind}(values):\n    """Return the {kind} after a {verb}."""'
            for verb in VERBS
            for kind in ("list", "text")
        ),
        *(f"// Return the list after a {verb}.\nfunc {verb}(values []int) []int {{" for verb in VERBS[:3]),
    ],
}


def scores_in(reading):
    """A reading's mean results, by suite, model and item."""
    means = reading.results.groupby(["suite", "model", "item_id"], observed=True)["score"].mean()
    nested = {}
    for (suite, model, item_id), score in means.items():
        nested.setdefault(suite, {}).setdefault(model, {})[item_id] = score
    return nested


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def data(self):
        return json.loads(self.out)


@pytest.fixture
def bhi(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["bhi", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or a list of records, as JSON Lines."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(f"{json.dumps(record)}\n" for record in content)
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


@pytest.fixture(scope="session")
def embedder():
    try:
        return Embedder(ItemSettings().model)
    except ModelError as error:
        return require(None, "the embedding model", str(error))


@pytest.fixture(scope="session")
def built(embedder, tmp_path_factory):
    home = tmp_path_factory.mktemp("built")
    records = [
        {"item_id": f"{suite}/{number}", "suite": suite, "text": text}
        for suite, texts in SUITES.items()
        for number, text in enumerate(texts)
    ]
    records.append({"item_id": "sky-two/0", "suite": "sky-two", "text": SUITES["sky"][0]})
    (home / "all.json").write_text(json.dumps(records))
    context = Context("json")
    context.settings = Settings.model_construct(home=home)
    add_to_index(context, IndexRequest(files=[home / "all.json"]))
    context.close()
    return home / "items"


@pytest.fixture
def indexed(built, tmp_path):
    """The test's own copy of a small index, embedded with the real model."""
    return shutil.copytree(built, tmp_path / "home" / "items")

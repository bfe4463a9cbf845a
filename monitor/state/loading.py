"""The store's dataset. Names are resolved on reading, so a new alias corrects all history."""

from dataclasses import replace
from datetime import datetime

import pandas as pd

from monitor import clock
from monitor.catalog import BenchmarkCatalog
from monitor.choices import Scope
from monitor.dataset import Dataset, build, group_checkpoints
from monitor.scoring import Method
from monitor.settings import Settings
from monitor.state.names import Names
from monitor.store import Store, notes, observations, sources


def load_dataset(
    store: Store, settings: Settings, known_at: datetime | None = None, scope: Scope = Scope.ALL
) -> Dataset:
    with store.read() as transaction:
        revision, imports = notes.revision(transaction), sources.imports(transaction)
        names = Names.read(transaction, known_at)
        shown = observations.shown(transaction, known_at)
    return replace(dataset_from(shown, names, imports, settings, scope), revision=revision)


def dataset_from(
    shown: pd.DataFrame, names: Names, imports: dict[str, bool], settings: Settings, scope: Scope = Scope.ALL
) -> Dataset:
    shown = group_checkpoints(shown, imports)
    benchmarks, models = names.benchmark_catalog(settings), names.model_catalog(settings, shown)
    method, today = _method(settings, benchmarks), clock.today()
    return build(
        shown, benchmarks, models, method, today, imports=imports, decisions=names.decisions, scope=scope
    )


def _method(settings: Settings, benchmarks: BenchmarkCatalog) -> Method:
    method = settings.scoring_method()
    own = {
        benchmarks.resolve(name).id: changed.over(method.thresholds)
        for name, changed in settings.watch.thresholds.items()
    }
    return replace(method, benchmark_thresholds=own)

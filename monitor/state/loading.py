"""The store's dataset. Names are resolved on reading, so a new alias corrects all history."""

from dataclasses import replace
from datetime import datetime

from monitor.catalog import BenchmarkCatalog
from monitor.choices import Scope
from monitor.dataset import Dataset, build, group_checkpoints
from monitor.scoring import Method
from monitor.service import Service
from monitor.settings import Settings
from monitor.state.names import Names
from monitor.store import notes, observations, sources


def load_dataset(service: Service, known_at: datetime | None = None, scope: Scope = Scope.ALL) -> Dataset:
    with service.store.read() as transaction:
        revision, imports = notes.revision(transaction), sources.imports(transaction)
        names = Names.read(transaction, known_at)
        shown = observations.shown(transaction, known_at)
    settings, shown = service.settings, group_checkpoints(shown, imports)
    benchmarks, models = names.benchmark_catalog(settings), names.model_catalog(settings, shown)
    method = _method(settings, benchmarks)
    built = build(shown, benchmarks, models, method, imports=imports, decisions=names.decisions, scope=scope)
    return replace(built, revision=revision)


def current_dataset(service: Service) -> Dataset:
    """`load_dataset`, kept until the store or the settings change. Callers must not alter it."""
    with service.store.read() as transaction:
        revision = notes.revision(transaction)
    return service.remember("dataset", revision, lambda: load_dataset(service))


def _method(settings: Settings, benchmarks: BenchmarkCatalog) -> Method:
    method = settings.scoring_method()
    own = {
        benchmarks.resolve(name).id: changed.over(method.thresholds)
        for name, changed in settings.watch.thresholds.items()
    }
    return replace(method, benchmark_thresholds=own)

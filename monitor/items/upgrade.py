"""Version 0.1.0 kept per-question results in a file of the item index. They move in after a migration."""

import pandas as pd

from monitor.items import results
from monitor.items.index import Index
from monitor.items.result_files import ResultSet, whole_of, with_benchmark_of_ids
from monitor.service import Service

_FILE = "results.json.gz"


def finish(service: Service) -> None:
    """What the store already has is newer. The file stays, since an old backup may yet be restored."""
    state, home = service.state(), service.settings.home
    # The release of schema 0010, whose refreshes were the first to name cohorts, renamed the file.
    is_older = state.refresh is not None and "cohorts" not in state.refresh.settings
    names = [_FILE, f"{_FILE}.moved"] if is_older else [_FILE]
    for name in (name for name in names if (Index.folder_in(home) / name).exists()):
        sets = []
        for set_name, by_model in Index.of(home).load(name, {}).items():
            cells = [(model, *result) for model, scores in by_model.items() for result in scores.items()]
            rows = pd.DataFrame(cells, columns=["model", "item_id", "score"])
            found = ResultSet(
                set_name, whole_of(state.catalog, set_name), rows.assign(trials=1, choice="", subject="")
            )
            sets.append(with_benchmark_of_ids(state.catalog, found))
        results.save(service, sets, replace=False)

"""Version 0.1.0 kept per-question results in a file of the item index. They move in after a migration."""

from pathlib import Path

import pandas as pd

from monitor.items import results
from monitor.items.index import Index
from monitor.items.result_files import ResultSet, whole_of, with_benchmark_of_ids
from monitor.service import Service


def move_in(service: Service, files: list[Path]) -> None:
    """What the store already has is newer. The file stays, since an old backup may yet be restored."""
    state, home = service.state(), service.settings.home
    for file in files:
        sets = []
        for set_name, by_model in Index.of(home).load(file.name, {}).items():
            cells = [(model, *result) for model, scores in by_model.items() for result in scores.items()]
            rows = pd.DataFrame(cells, columns=["model", "item_id", "score"])
            found = ResultSet(
                set_name, whole_of(state.catalog, set_name), rows.assign(trials=1, choice="", subject="")
            )
            sets.append(with_benchmark_of_ids(state.catalog, found))
        results.save(service, sets, replace=False)
